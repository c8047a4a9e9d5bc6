// Package merges records what reaches a governed branch: each merge with its
// verdict, each bypass, and each change of policy.
package merges

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/gaps"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Recorder watches the guarded branches.
type Recorder struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Judge     *judging.Judge
	Results   *results.Store
	Gaps      *gaps.Detector
	Metrics   *metrics.Metrics
	Log       *slog.Logger
	Gate      Reevaluator
}

// A Reevaluator has a repository's open pull requests judged again.
type Reevaluator interface {
	// Reevaluate asks the forge which those are.
	Reevaluate(ctx context.Context, repo *inventory.Repo, cause string) error
	// ReevaluateUnaware is for those that will not be rechecked anyway, since they never read source.
	ReevaluateUnaware(ctx context.Context, repo, source *inventory.Repo, cause string) error
}

// Register adds the recorder's events and workers.
func (r *Recorder) Register(hooks *webhook.Receiver) {
	hooks.On(r.onEvent)
	r.Inventory.OnDropped = r.revisitIfCentral
	jobs.Handle(r.Queue, r.revisit)
	jobs.Handle(r.Queue, r.closed)
	jobs.Handle(r.Queue, r.pushed)
}

func (r *Recorder) onEvent(ctx context.Context, event forge.Event) error {
	installation, repo, by := event.Installation.ID, event.Repository.ID, cmp.Or(event.Sender.Login, ghost)
	switch {
	case event.Pull != nil && event.Pull.Action == forge.Merged:
		return r.Queue.Add(ctx, Closed{Installation: installation, Repo: repo, Pull: event.Pull.Number, By: by})
	case event.Push != nil && event.Push.After != "":
		return r.Queue.Add(ctx, push{Installation: installation, Repo: repo, BranchMoved: *event.Push, By: by})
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
	receipt, err := r.Ledger.Append(ctx, draft)
	if err == nil && cause != "" && !receipt.Repeated {
		r.Metrics.Bypasses.Inc()
		r.Log.Warn("bypass", "repo", repo.FullName, "branch", merge.Branch, "commit", subject.Commit, "by", subject.Actor, "cause", cause)
	}
	return err
}
