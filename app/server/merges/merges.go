// Package merges records what reaches a governed branch: each merge with its
// verdict, each bypass, and each change of policy.
package merges

import (
	"context"
	"fmt"
	"strings"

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
	webhook.On(hooks, "pull_request", r.onPullRequest)
	webhook.On(hooks, "push", r.onPush)
	webhook.On(hooks, "installation_repositories", r.onAccess)
	webhook.On(hooks, "repository", r.onAccess)
	r.Gate.Estate.OnDropped = r.revisitIfCentral
	r.Gate.Followers = append(r.Gate.Followers, r.watchBase)
	jobs.Handle(r.Gate.Queue, r.revisit)
	jobs.Handle(r.Gate.Queue, r.closed)
	jobs.Handle(r.Gate.Queue, r.pushed)
}

type pullEvent struct {
	Pull struct {
		Number int  `json:"number"`
		Merged bool `json:"merged"`
	} `json:"pull_request"`
}

func (r *Recorder) onPullRequest(ctx context.Context, envelope webhook.Envelope, event pullEvent) error {
	if envelope.Action != "closed" || !event.Pull.Merged {
		return nil
	}
	return r.Gate.Queue.Add(ctx, Closed{
		Installation: envelope.Installation.ID, Repo: envelope.Repository.ID, Pull: event.Pull.Number, By: envelope.Sender.Login,
	})
}

type pushEvent struct {
	Ref    string `json:"ref"`
	Before string `json:"before"`
	After  string `json:"after"`
	Forced bool   `json:"forced"`
}

func (r *Recorder) onPush(ctx context.Context, envelope webhook.Envelope, event pushEvent) error {
	branch, isBranch := strings.CutPrefix(event.Ref, "refs/heads/")
	if !isBranch || isAbsent(event.After) || strings.HasPrefix(branch, "gh-readonly-queue/") {
		return nil
	}
	return r.Gate.Queue.Add(ctx, push{
		Installation: envelope.Installation.ID, Repo: envelope.Repository.ID,
		Branch: branch, Before: event.Before, After: event.After, Forced: event.Forced, By: envelope.Sender.Login,
	})
}

// isAbsent knows the zeros that stand for a branch before it exists, and after.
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
