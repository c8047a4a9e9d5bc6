// Package claimcheck verifies what agents claim to have done on pull requests, and
// shows the outcome in a check run of its own. It never changes a verdict.
//
// Its only state is the ledger. An obligation is the [Step] events that name it,
// a score is a fold over [Claim] and [Incident] events, and a token is an HMAC.
// So any replica can take any part of the work, and any job may run twice.
package claimcheck

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/agents"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Checker takes agents' claims.
type Checker struct {
	*Records
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Results   *results.Store
	Poster    *posting.Poster
	Approvals *approval.Service
	Scrubber  *scrub.Scrubber
	Log       *slog.Logger
	Now       func() time.Time
	PublicURL string

	diffs diffCache
}

// Register adds the events, workers and tools of claims, and opens the agents' records.
func (c *Checker) Register(hooks *webhook.Receiver, tools *agents.Endpoint) {
	c.Records = &Records{ledger: c.Ledger}
	hooks.On(c.onReview)
	jobs.Handle(c.Queue, c.check)
	c.Approvals.OnButton(forge.ClaimsButton, c.press)
	c.offer(tools)
}

// A checkJob records the reviews that are new on a pull request, and brings the
// check up to date. Add one at any time.
type checkJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// Group is set for a merge group, and is its commit.
	Group string `json:"group,omitempty"`
}

func (checkJob) Kind() string { return "vet_claims" }

func (j checkJob) InsertOpts() river.InsertOpts { return jobs.Soon(j.Installation) }

func (c *Checker) revisit(ctx context.Context, repo *inventory.Repo, s results.Standing) error {
	return c.Queue.Add(ctx, checkJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: s.Pull, Group: s.MergeGroup})
}

// Follow hears where a pull request stands. It queues nothing for a repository that has never had an agent.
func (c *Checker) Follow(ctx context.Context, repo *inventory.Repo, s results.Standing, snapshot *fact.Snapshot) error {
	if snapshot == nil || !inUse(snapshot.Base.Policy) {
		if shown, err := c.wasShown(ctx, repo, ""); !shown {
			return err
		}
	}
	return c.revisit(ctx, repo, s)
}

func (c *Checker) onReview(ctx context.Context, event forge.Event) error {
	if event.Review == nil {
		return nil
	}
	return c.Queue.Add(ctx, checkJob{Installation: event.Installation.ID, Repo: event.Repository.ID, Pull: event.Review.Pull})
}

// check shows the check even if the reviews cannot be read, so that a person can answer it.
func (c *Checker) check(ctx context.Context, job *river.Job[checkJob]) error {
	return c.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		standing, err := c.Results.GroupStanding(ctx, repo, job.Args.Pull, job.Args.Group)
		if err != nil {
			return err
		}
		h, err := c.headOf(ctx, repo, standing)
		if h == nil {
			return err
		}
		unread := jobs.Guard(job.JobRow, func() error { return c.collect(ctx, h, job) })
		return errors.Join(unread, c.show(ctx, repo, h.Head, ""))
	})
}
