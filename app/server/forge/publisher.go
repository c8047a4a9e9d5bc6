package forge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// A Publisher shows results in a repository. Callers take turns on any one check
// or pull request. A write that returns an error may still have been made, and
// is never repeated here, so callers list what is there before they add to it.
type Publisher interface {
	// HoldCheck is called before a head is judged. Where a check that is missing
	// blocks nothing, it posts c, which is undecided. It leaves any result alone.
	HoldCheck(ctx context.Context, c Check) error
	// PostCheck brings the check to be c wherever it counts, and returns its id.
	// It writes only what differs, but for again, which answers a re-run.
	PostCheck(ctx context.Context, c Check, again bool) (int64, error)
	// Checks lists what we have posted on a commit under any name, oldest first.
	Checks(ctx context.Context, commit string) ([]PostedCheck, error)
	// ReplaceSummary changes the summary of a check that was posted, and nothing else of it.
	ReplaceSummary(ctx context.Context, c PostedCheck, summary string) error

	// Comments lists our own comments on a pull request as a whole, oldest first.
	Comments(ctx context.Context, pull int) ([]Comment, error)
	// PutComment adds a comment if its ID is zero, and otherwise edits that one. It returns the id.
	PutComment(ctx context.Context, pull int, c Comment) (int64, error)
	// DeleteComment removes a comment with its earlier versions.
	DeleteComment(ctx context.Context, pull int, id int64) error

	// AskForReview notifies people and "account/team" teams that their review is wanted.
	// One whom the forge will not ask, such as a stranger, is left out and is no error.
	AskForReview(ctx context.Context, pull int, names []string) error

	// Diffs returns those of the paths that the forge shows as changed.
	Diffs(ctx context.Context, pull int, paths []string) ([]FileDiff, error)
	// Threads lists the threads that we began on lines.
	Threads(ctx context.Context, pull int) ([]Thread, error)
	// AddThreads begins threads on the lines of a head, under a heading where the
	// forge groups them. It returns those that it began, with an error too. One
	// that the forge will not place, as when the head has moved, is left out and is no error.
	AddThreads(ctx context.Context, pull int, head, heading string, threads []NewThread) ([]NewThread, error)
	// EditThread replaces a thread's first comment. Where the forge lets us, it
	// also resolves or reopens the thread.
	EditThread(ctx context.Context, pull int, t Thread) error
	// DeleteThread removes a thread's first comment with its earlier versions.
	DeleteThread(ctx context.Context, pull int, t Thread) error
}

// A check belongs to a commit, not to a pull request. Anyone can make a branch
// with a lax policy, so a pass against one must not carry the required name.
const (
	RequiredCheck = "plumbgate"
	AdvisoryCheck = "plumbgate (advisory)"
	// ClaimsCheck shows what agents claim to have done.
	ClaimsCheck = "plumbgate claims"
)

// A Check is a named result on a commit. Title is plain text, and Summary Markdown.
// A forge shows as much of it as it has room for.
type Check struct {
	Name, Head string
	// Pulls are the open pull requests that have this head. A merge group has none.
	Pulls          []int `json:"-"`
	Conclusion     Conclusion
	Title, Summary string
	DetailsURL     string
	// Checkpoint is the signed note that ends Summary, for a forge that keeps no summary.
	Checkpoint  string `json:"-"`
	Annotations []Annotation
	Button      *Button
}

// Digest differs between any two checks that look different, but for the signature of
// their checkpoint, since each replica may sign with a key of its own.
func (c Check) Digest() string {
	if _, signature, isSigned := strings.Cut(c.Checkpoint, "\n\n"); isSigned {
		c.Summary = strings.Replace(c.Summary, signature, "", 1)
	}
	encoded, _ := json.Marshal(c) // plain data, which always encodes
	return fmt.Sprintf("%.12x", sha256.Sum256(encoded))
}

// A PostedCheck is as much of a [Check] as the forge kept.
type PostedCheck struct {
	Check
	ID int64
	At time.Time
}

// A Conclusion is how a check ends. The ledger stores these words.
type Conclusion string

// Success and Neutral let a merge through.
const (
	Success        Conclusion = "success"
	Neutral        Conclusion = "neutral"
	ActionRequired Conclusion = "action_required"
	Failure        Conclusion = "failure"
	// Undecided is that of a check which has not ended.
	Undecided Conclusion = ""
)

// Passes reports whether a merge is let through.
func (c Conclusion) Passes() bool { return c == Success || c == Neutral }

// An Annotation marks lines in plain text. It cannot be taken back, so it quotes no code.
type Annotation struct {
	Path          string
	Line, EndLine int
	// Level is "notice", "warning" or "failure".
	Level          string
	Title, Message string
}

// A Button lets a person accept. It names its verdict, so that it accepts only
// what its presser saw.
type Button struct {
	// Name is [FindingsButton] or [ClaimsButton].
	Name        string
	Description string
	Verdict     int64
}

// A Comment has a Body in Markdown. An adapter that must alter it to post it safely
// undoes that when it lists it, so a body that is unchanged compares equal.
type Comment struct {
	ID   int64
	Body string
}

// A FileDiff is one file of a pull request.
type FileDiff struct {
	// OldPath equals Path unless the file was renamed.
	Path, OldPath string
	// Hunks is a unified diff with no header. It is empty for a large or binary file.
	Hunks string
}

// A Thread is a discussion that we began on a line. Its Comment is the first.
type Thread struct {
	Comment
	// Key is the forge's name for the thread, where it has one apart from the comment's.
	Key string
	// Resolved is always false on a forge that does not let us resolve.
	Resolved bool
}

// A NewThread is a comment for a line that a [FileDiff] shows.
type NewThread struct {
	Path, OldPath string
	// Line is in the head. OldLine is the same line before the change, and zero for one that was added.
	Line, OldLine int
	Body          string
}
