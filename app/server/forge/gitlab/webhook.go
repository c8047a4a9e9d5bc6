package gitlab

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// Parse implements [forge.Webhooks].
func (g *GitLab) Parse(header http.Header, body []byte) (forge.Event, error) {
	if !g.isAuthentic(header, body) {
		return forge.Event{}, forge.ErrBadSignature
	}
	var kind struct {
		Name string `json:"object_kind"`
	}
	if err := json.Unmarshal(body, &kind); err != nil {
		return forge.Event{}, err
	}
	read, known := readers[kind.Name]
	if !known {
		return forge.Event{}, forge.ErrIgnored
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return forge.Event{}, err
	}
	event := forge.Event{
		// X-Gitlab-Event-UUID would not do: events that cause one another share it.
		Key:    fmt.Sprintf("%x", sha256.Sum256(slices.Concat([]byte(header.Get("Idempotency-Key")), body))),
		Sender: account(p.User.ID, p.User.Username),
		Repository: forge.Repository{
			ID: firstID + p.Project.ID, FullName: p.Project.Path, DefaultBranch: p.Project.DefaultBranch,
			CloneURL: g.cloneURL(p.Project.Path, p.Project.CloneURL), Private: p.Project.Visibility != publicLevel,
		},
	}
	if p.Project.ID <= 0 || !read(p, &event) {
		return forge.Event{}, forge.ErrIgnored
	}
	return event, nil
}

// isAuthentic takes any of GitLab's three proofs: a webhook's signature, the
// secret itself where a release cannot sign, and an external status check's HMAC.
func (g *GitLab) isAuthentic(header http.Header, body []byte) bool {
	secret := []byte(g.config.WebhookSecret)
	if len(secret) == 0 {
		return false
	}
	if verifier, err := standardwebhooks.NewWebhook(g.signingToken()); err == nil && verifier.Verify(body, header) == nil {
		return true
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	return hmac.Equal([]byte(header.Get("X-Gitlab-Token")), secret) ||
		hmac.Equal([]byte(header.Get("X-Gitlab-Signature")), hex.AppendEncode(nil, mac.Sum(nil)))
}

// signingToken is the secret if that has the form which GitLab asks for, and is otherwise derived from it.
func (g *GitLab) signingToken() string {
	const prefix = "whsec_"
	encoded, prefixed := strings.CutPrefix(string(g.config.WebhookSecret), prefix)
	if key, err := base64.StdEncoding.DecodeString(encoded); prefixed && err == nil && len(key) == sha256.Size {
		return string(g.config.WebhookSecret)
	}
	key := sha256.Sum256([]byte("plumbgate signing token " + string(g.config.WebhookSecret)))
	return prefix + base64.StdEncoding.EncodeToString(key[:])
}

// Redeliver does nothing. GitLab logs nothing for a hook that it has turned off,
// so [forge.Reader.Missed] asks for the facts instead.
func (g *GitLab) Redeliver(context.Context, time.Time) error { return nil }

// publicLevel is a public project's visibility_level.
const publicLevel = 20

// A payload has only the fields that are read, so that no other can fail an
// event. The library's own types decode every one.
type payload struct {
	Project struct {
		ID            int64  `json:"id"`
		Path          string `json:"path_with_namespace"`
		DefaultBranch string `json:"default_branch"`
		CloneURL      string `json:"git_http_url"`
		Visibility    int    `json:"visibility_level"`
	} `json:"project"`
	User struct {
		ID       int64  `json:"id"`
		Username string `json:"username"`
	} `json:"user"`

	// Object is the merge request, the note or the pipeline.
	Object struct {
		mergeRequestFields
		ID     int64  `json:"id"`
		Action string `json:"action"`
		OldRev string `json:"oldrev"`

		Note      string `json:"note"`
		AuthorID  int64  `json:"author_id"`
		CreatedAt string `json:"created_at"`

		SHA    string `json:"sha"`
		Source any    `json:"source"` // a pipeline's is a word, and a merge request's an object
		Tag    bool   `json:"tag"`
	} `json:"object_attributes"`
	MergeRequest *mergeRequestFields `json:"merge_request"`
	Changes      struct {
		TargetBranch *struct {
			Previous string `json:"previous"`
		} `json:"target_branch"`
		Draft     *struct{ Current bool } `json:"draft"`
		Reviewers json.RawMessage         `json:"reviewers"`
	} `json:"changes"`
	// StatusCheck is set in the call of an external status check.
	StatusCheck *struct{} `json:"external_approval_rule"`

	Ref          string `json:"ref"`
	Before       string `json:"before"`
	After        string `json:"after"`
	UserID       int64  `json:"user_id"`
	UserUsername string `json:"user_username"`
	Commits      []struct {
		ID string `json:"id"`
	} `json:"commits"`
}

type mergeRequestFields struct {
	IID           int    `json:"iid"`
	TargetBranch  string `json:"target_branch"`
	TargetProject int64  `json:"target_project_id"`
	LastCommit    struct {
		ID string `json:"id"`
	} `json:"last_commit"`
}

func (m mergeRequestFields) ref() forge.PullRef {
	return forge.PullRef{Number: m.IID, Head: m.LastCommit.ID, BaseRef: m.TargetBranch}
}

// readers fill in an event of each object_kind, and report whether it is of interest.
var readers = map[string]func(payload, *forge.Event) bool{
	"merge_request": readMergeRequest, "push": readPush, "note": readNote, "pipeline": readPipeline,
}

var pullActions = map[string]forge.PullAction{"open": forge.Opened, "reopen": forge.Opened, "close": forge.Closed, "merge": forge.Merged}

func readMergeRequest(p payload, event *forge.Event) bool {
	ref, action := p.Object.ref(), p.Object.Action
	switch {
	case p.StatusCheck != nil && action == "":
		// Someone has pressed Retry on the external status check.
		event.Check = &forge.CheckWanted{Head: ref.Head, Pulls: []forge.PullRef{ref}, Rerun: true}
	case pullActions[action] != "":
		event.Pull = &forge.PullUpdated{PullRef: ref, Action: pullActions[action]}
	case action == "update" && p.Object.OldRev != "":
		event.Pull = &forge.PullUpdated{PullRef: ref, Action: forge.Pushed, Was: p.Object.OldRev}
	case action == "update" && p.Changes.TargetBranch != nil:
		event.Pull = &forge.PullUpdated{PullRef: ref, Action: forge.Retargeted, Was: p.Changes.TargetBranch.Previous}
	case action == "update" && p.Changes.Draft != nil && !p.Changes.Draft.Current:
		event.Pull = &forge.PullUpdated{PullRef: ref, Action: forge.Opened}
	case strings.Contains(action, "approv"), p.Changes.Reviewers != nil:
		event.Review = &forge.ReviewChanged{Pull: ref.Number}
	default:
		return false
	}
	return true
}

func readPush(p payload, event *forge.Event) bool {
	// A hook's Test button passes the last few commits off as a push, which would be
	// recorded as a bypass. Only such a sample lists the commit that it starts from.
	for _, commit := range p.Commits {
		if commit.ID == p.Before {
			return false
		}
	}
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	event.Sender = account(p.UserID, p.UserUsername)
	event.Push = &forge.BranchMoved{Branch: branch, Before: unlessZeros(p.Before), After: unlessZeros(p.After)}
	return isBranch
}

// unlessZeros is empty for the id that stands for a branch before it exists, and after.
func unlessZeros(commit string) string {
	if strings.Trim(commit, "0") == "" {
		return ""
	}
	return commit
}

// readNote takes a note only as its author first wrote it. A maintainer can edit
// anyone's, and the Test button sends one under the name of whoever pressed it.
func readNote(p payload, event *forge.Event) bool {
	note := p.Object
	byAnother := note.AuthorID != 0 && note.AuthorID != p.User.ID
	if p.MergeRequest == nil || note.Action == "update" || byAnother {
		return false
	}
	// A time in whole seconds may be from before the verdict that the note followed.
	written := parseTime(note.CreatedAt)
	if written.IsZero() {
		written = time.Now()
	} else if written.Nanosecond() == 0 {
		written = written.Add(time.Second)
	}
	describeNote(event, note.ID, p.MergeRequest.IID, written, note.Note)
	return true
}

// describeNote gives a note the same key whether it was delivered or swept up.
func describeNote(event *forge.Event, id int64, pull int, written time.Time, text string) {
	event.Key = fmt.Sprint("gitlab note ", id)
	if event.Accept = forge.ParseAcceptance(pull, written, text); event.Accept == nil {
		event.Review = &forge.ReviewChanged{Pull: pull}
	}
}

func readPipeline(p payload, event *forge.Event) bool {
	event.Check = &forge.CheckWanted{Head: p.Object.SHA, Pipeline: p.Object.ID}
	// A fork's pipeline names a merge request of another project.
	if mr := p.MergeRequest; mr != nil && (mr.TargetProject == 0 || mr.TargetProject == p.Project.ID) {
		event.Check.Pulls = []forge.PullRef{{Number: mr.IID}}
	}
	return !p.Object.Tag && p.Object.Source != "parent_pipeline"
}
