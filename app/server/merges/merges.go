// Package merges records what reaches a governed branch: each merge with its
// verdict, each bypass, and each change of policy.
package merges

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Recorder watches the branches behind a gate.
type Recorder struct {
	Gate *gate.Gate
}

// Register adds the recorder's events and workers.
func (r *Recorder) Register(hooks *webhook.Receiver) {
	hooks.On(r.onEvent)
	r.Gate.Estate.OnDropped = r.revisitIfCentral
	r.Gate.Followers = append(r.Gate.Followers, r.watchBase)
	jobs.Handle(r.Gate.Queue, r.revisit)
	jobs.Handle(r.Gate.Queue, r.closed)
	jobs.Handle(r.Gate.Queue, r.pushed)
}

func (r *Recorder) onEvent(ctx context.Context, event forge.Event) error {
	installation, repo, by := event.Installation.ID, event.Repository.ID, cmp.Or(event.Sender.Login, ghost)
	switch {
	case event.Pull != nil && event.Pull.Action == forge.Merged:
		return r.Gate.Queue.Add(ctx, Closed{Installation: installation, Repo: repo, Pull: event.Pull.Number, By: by})
	case event.Push != nil && event.Push.After != "":
		return r.Gate.Queue.Add(ctx, push{Installation: installation, Repo: repo, BranchMoved: *event.Push, By: by})
	case event.Access != nil:
		return r.onAccess(ctx, event)
	}
	return nil
}

// isAbsent knows a branch's tip before the branch exists, and after.
func isAbsent(commit string) bool { return strings.Trim(commit, "0") == "" }

// record appends a merge, as a bypass if there is a cause to call it one.
func (r *Recorder) record(ctx context.Context, repo *inventory.Repo, subject chain.Subject, merge chain.Merge, cause string) error {
	draft := chain.Draft{
		Tenant: repo.Tenant(), Once: fmt.Sprintf("%d/%d/%s/%s", repo.ID, subject.PR, subject.Commit, merge.Branch),
		Subject: subject, Body: merge,
	}
	if cause != "" {
		draft.Body = chain.Bypass{Merge: merge, Cause: cause}
	}
	receipt, err := r.Gate.Ledger.Append(ctx, draft)
	if err == nil && cause != "" && !receipt.Repeated {
		r.Gate.Metrics.Bypasses.Inc()
		r.Gate.Log.Warn("bypass", "repo", repo.FullName, "branch", merge.Branch, "commit", subject.Commit, "by", subject.Actor, "cause", cause)
	}
	return err
}
