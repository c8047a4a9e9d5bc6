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

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/agents"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// A desk takes agents' claims for a gate.
type desk struct {
	*Records
	gate     *gate.Gate
	approval *approval.Desk
	diffs    diffCache
}

// Register adds the events, workers and tools of claims, and returns the agents' records.
func Register(hooks *webhook.Receiver, approvals *approval.Desk, tools *agents.Endpoint) *Records {
	d := &desk{Records: &Records{ledger: approvals.Gate.Ledger}, gate: approvals.Gate, approval: approvals}
	d.gate.Followers = append(d.gate.Followers, d.follow)
	hooks.On(d.onReview)
	jobs.Handle(d.gate.Queue, d.vet)
	approvals.OnButton(forge.ClaimsButton, d.press)
	d.offer(tools)
	return d.Records
}

// A vetJob records the reviews that are new on a pull request, and brings the
// check up to date. Add one at any time.
type vetJob struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// Group is set for a merge group, and is its commit.
	Group string `json:"group,omitempty"`
}

func (vetJob) Kind() string { return "vet_claims" }

func (j vetJob) InsertOpts() river.InsertOpts { return jobs.Soon(j.Installation) }

func (d *desk) revisit(ctx context.Context, repo *inventory.Repo, s gate.Standing) error {
	return d.gate.Queue.Add(ctx, vetJob{Installation: repo.Installation.ID, Repo: repo.ID, Pull: s.Pull, Group: s.MergeGroup})
}

// follow queues nothing for a repository that has never had an agent.
func (d *desk) follow(ctx context.Context, repo *inventory.Repo, s gate.Standing, snapshot *fact.Snapshot) error {
	if snapshot == nil || !inUse(snapshot.Base.Policy) {
		if shown, err := d.wasShown(ctx, repo, ""); !shown {
			return err
		}
	}
	return d.revisit(ctx, repo, s)
}

func (d *desk) onReview(ctx context.Context, event forge.Event) error {
	if event.Review == nil {
		return nil
	}
	return d.gate.Queue.Add(ctx, vetJob{Installation: event.Installation.ID, Repo: event.Repository.ID, Pull: event.Review.Pull})
}

// vet shows the check even if the reviews cannot be read, so that a person can answer it.
func (d *desk) vet(ctx context.Context, job *river.Job[vetJob]) error {
	return d.gate.Estate.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		standing, err := d.gate.GroupStanding(ctx, repo, job.Args.Pull, job.Args.Group)
		if err != nil {
			return err
		}
		k, err := d.docketOf(ctx, repo, standing)
		if k == nil {
			return err
		}
		unread := jobs.Guard(job.JobRow, func() error { return d.collect(ctx, k, job) })
		return errors.Join(unread, d.show(ctx, repo, k.Head, ""))
	})
}
