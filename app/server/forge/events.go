package forge

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// Webhooks turns a forge's deliveries into events.
type Webhooks interface {
	// Parse authenticates and decodes a delivery. It calls nothing, since the
	// sender is waiting. The error is [ErrBadSignature] if the forge did not send
	// it, and [ErrIgnored] if it is of no interest.
	Parse(header http.Header, body []byte) (Event, error)
	// Complete fills in what only the API can tell. It runs once the event is
	// stored, before any handler, and may also return [ErrIgnored].
	Complete(ctx context.Context, event Event) (Event, error)
	// Redeliver asks again for the deliveries since a time that never got
	// through, as far as the forge keeps them.
	Redeliver(ctx context.Context, since time.Time) error
}

// The errors of [Webhooks].
var (
	ErrBadSignature = errors.New("bad signature")
	ErrIgnored      = errors.New("ignored")
)

// An Event says what to look at, never how things are: events come late, twice
// and out of order. Exactly one of its pointers is set. Its JSON is stored in the queue.
type Event struct {
	// Key is the same for every repeat of an event, and for nothing else.
	Key          string       `json:"key"`
	Installation Installation `json:"installation"`
	// Repository is empty in an event about a whole installation.
	Repository Repository `json:"repository"`
	Sender     Account    `json:"sender"`

	Pull   *PullUpdated     `json:"pull,omitempty"`
	Review *ReviewChanged   `json:"review,omitempty"`
	Group  *MergeGroup      `json:"group,omitempty"`
	Push   *BranchMoved     `json:"push,omitempty"`
	Check  *CheckWanted     `json:"check,omitempty"`
	Accept *AcceptanceAsked `json:"accept,omitempty"`
	Access *AccessChanged   `json:"access,omitempty"`
}

// A PullRef is as much of a pull request as an event is believed about.
type PullRef struct {
	Number  int    `json:"number"`
	Head    string `json:"head,omitempty"`
	BaseRef string `json:"base_ref,omitempty"`
}

// PullUpdated tells of something that may call for a new verdict, or for none any more.
type PullUpdated struct {
	PullRef
	Action PullAction `json:"action"`
	// Was is the head that a push replaced, or the base before a retargeting.
	Was string `json:"was,omitempty"`
}

// A PullAction is what the sender did to a pull request.
type PullAction string

// Opened also stands for one that is reopened, leaves draft or joins a stack.
const (
	Opened     PullAction = "opened"
	Pushed     PullAction = "pushed"
	Retargeted PullAction = "retargeted"
	Closed     PullAction = "closed"
	Merged     PullAction = "merged"
)

// ReviewChanged tells that a review was asked for, given or dismissed.
type ReviewChanged struct {
	Pull int `json:"pull"`
}

// A MergeGroup is a pull request merged on top of those ahead of it in a queue.
type MergeGroup struct {
	// Pull is zero if the forge does not say which it is.
	Pull int `json:"pull"`
	// Head is the commit to report on, and Base its first parent.
	Head    string `json:"head"`
	Base    string `json:"base"`
	BaseRef string `json:"base_ref"`
	// Ended marks one that has merged or left the queue. Only Head is then sure to be set.
	Ended bool `json:"ended,omitempty"`
}

// BranchMoved tells of a push or a merge. Tags and a queue's own branches raise none.
type BranchMoved struct {
	Branch string `json:"branch"`
	// Before is empty for a new branch, and After for a deleted one.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Forced bool   `json:"forced,omitempty"`
}

// CheckWanted asks for the checks on a commit to be posted again, whatever is
// believed to be shown.
type CheckWanted struct {
	Head string `json:"head"`
	// Pulls are those into this repository that the forge names. There may be others.
	Pulls []PullRef `json:"pulls,omitempty"`
	// Rerun marks a person's request, which is for judging again as well.
	// Otherwise a pipeline has begun that lacks the checks.
	Rerun bool `json:"rerun,omitempty"`
	// Pipeline is the forge's id of that pipeline.
	Pipeline int64 `json:"pipeline,omitempty"`
}

// AcceptanceAsked tells that the sender pressed a [Button], or wrote a comment
// that [ParseAcceptance] understands.
type AcceptanceAsked struct {
	// Button is the Name of the button, or of the one that the comment stands for.
	Button string `json:"button"`
	// Verdict is the seq that a pressed button named. It is zero for a comment.
	Verdict int64 `json:"verdict,omitempty"`
	// Head is the commit whose check had the button.
	Head string `json:"head,omitempty"`

	// The rest describe a comment. It can answer only a verdict from before At.
	Pull   int       `json:"pull,omitempty"`
	At     time.Time `json:"at,omitzero"`
	Reason string    `json:"reason,omitempty"`
}

// The names of the buttons.
const (
	FindingsButton = "accept"
	ClaimsButton   = "claims"
)

var acceptCommand = regexp.MustCompile(`(?is)^\s*plumbgate[ \t]+accept([ \t]+claims)?[ \t]*:(.*)`)

// ParseAcceptance reads a comment that starts "plumbgate accept: REASON", or
// "plumbgate accept claims: REASON". It returns nil for any other comment.
func ParseAcceptance(pull int, at time.Time, comment string) *AcceptanceAsked {
	match := acceptCommand.FindStringSubmatch(comment)
	if match == nil {
		return nil
	}
	asked := &AcceptanceAsked{Button: FindingsButton, Pull: pull, At: at, Reason: strings.TrimSpace(match[2])}
	if match[1] != "" {
		asked.Button = ClaimsButton
	}
	return asked
}

// AccessChanged tells of a change in what an installation can see.
type AccessChanged struct {
	// Action is the forge's own word for it, which the ledger keeps.
	Action string `json:"action"`
	// Started and Ended are about the installation as a whole.
	Started bool `json:"started,omitempty"`
	Ended   bool `json:"ended,omitempty"`
	// Added can be read from now on, or has another name. Removed is hidden or
	// archived, and Deleted is gone.
	Added   []Repository `json:"added,omitempty"`
	Removed []Repository `json:"removed,omitempty"`
	Deleted []Repository `json:"deleted,omitempty"`
	// FormerName is the name within the account of a repository that was renamed.
	FormerName string `json:"former_name,omitempty"`
}
