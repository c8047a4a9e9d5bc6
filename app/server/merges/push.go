package merges

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A push is the job of examining a branch's move.
type push struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	forge.BranchMoved
	// By is empty for a move that a sweep noticed.
	By string `json:"by,omitempty"`
	// Waiting marks one that has been followed, and of which only the record is
	// left to make. Guarded is what its branch then was.
	Waiting bool `json:"waiting,omitempty"`
	Guarded bool `json:"guarded,omitempty"`
}

func (push) Kind() string { return "push" }

func (p push) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Soon(p.Installation)) }

func (r *Recorder) pushed(ctx context.Context, job *river.Job[push]) error {
	p := job.Args
	if wait := time.Until(job.CreatedAt.Add(eventLag)); p.By == "" && !p.Waiting && wait > 0 {
		return river.JobSnooze(wait)
	}
	return r.Inventory.Work(ctx, p.Repo, func(repo *inventory.Repo) error {
		if p.Waiting {
			return r.conclude(ctx, repo, p, job.CreatedAt)
		}
		return r.follow(ctx, repo, p)
	})
}

// follow examines a push to a branch that is guarded, or is the base of an open pull request.
func (r *Recorder) follow(ctx context.Context, repo *inventory.Repo, p push) error {
	branch, err := guarded(ctx, repo, p.Branch)
	if err != nil {
		return err
	}
	if overtaken, err := r.overtaken(ctx, repo, p, branch.Tip); overtaken || err != nil {
		return err
	}
	standings, err := r.Results.OpenPulls(ctx, repo)
	if err != nil {
		return err
	}
	if !branch.Guarded && !slices.ContainsFunc(standings, func(s results.Standing) bool { return s.BaseRef == p.Branch }) {
		return r.forgetTip(ctx, repo, p.Branch)
	}
	p.Guarded = branch.Guarded
	m, err := r.measure(ctx, repo, p)
	if err != nil {
		return err
	}
	if err := r.rejudge(ctx, m); err != nil {
		return err
	}
	if err = r.examine(ctx, m, false); errors.Is(err, errUnaccounted) {
		p.Waiting = true
		err = r.Queue.Add(ctx, p)
	}
	if late := p.By != "" && p.After != branch.Tip; late || err != nil {
		return err // a late event must not set the tip back
	}
	return r.noteTip(ctx, repo, p.Branch, p.After)
}

// conclude records a push that had to wait, once it is accounted for or no longer can be.
func (r *Recorder) conclude(ctx context.Context, repo *inventory.Repo, p push, since time.Time) error {
	if wait := time.Until(since.Add(shortLag)); wait > 0 {
		return river.JobSnooze(wait)
	}
	// Asked first, or a merge that showed in between would be in neither answer.
	looksMerged, err := r.looksMerged(ctx, repo, p)
	if err != nil {
		return err
	}
	var snooze error
	if looksMerged {
		snooze = awaitLateMerge(since)
	}
	m, err := r.measure(ctx, repo, p)
	if err == nil {
		err = r.examine(ctx, m, snooze == nil)
	}
	if errors.Is(err, errUnaccounted) {
		return snooze
	}
	return err
}

// examine records what a move did. Unless final, it gives [errUnaccounted] where
// it would record commits as belonging to no pull request.
func (r *Recorder) examine(ctx context.Context, m move, final bool) error {
	governed := m.Guarded && m.Verdict.Governed && !isAbsent(m.Before)
	if !m.changesPolicy() && !governed {
		return nil
	}
	l, err := r.mergeOf(ctx, m.repo, m.push)
	switch direct := l.subject.PR == 0; {
	case err != nil:
	case direct && !final && !isAbsent(m.Before):
		return errUnaccounted
	case governed && direct:
		err = r.recordDirect(ctx, m, l.subject, m.cause())
	case governed && m.compared:
		err = r.recordStrays(ctx, m, l, final)
	}
	if err == nil && m.changesPolicy() {
		err = r.recordPolicy(ctx, m, l)
	}
	if err == nil && governed && m.compared {
		err = r.recordCommits(ctx, m)
	}
	return err
}

// mergeOf finds the pull request whose merge a push was, and records that merge
// in case its own event is lost. Failing that, the landing names only the pusher.
func (r *Recorder) mergeOf(ctx context.Context, repo *inventory.Repo, p push) (landing, error) {
	if l, err := r.recorded(ctx, repo, p.Branch, p.After, 0); l.subject.PR != 0 || err != nil {
		return l, err
	}
	pulls, err := latelyMerged(ctx, repo, p.Branch)
	if err != nil {
		return landing{}, err
	}
	for _, pull := range pulls {
		if pull.MergeCommit == p.After {
			return r.recordMerge(ctx, repo, pull.Number, p.By)
		}
	}
	direct := landing{subject: repo.Subject(0, p.After)}
	direct.subject.Actor = p.By
	return direct, nil
}

// recordDirect records a push that went round the gate, with the verdict that it
// would have got. Strays are named where the rest of it was a pull request's.
func (r *Recorder) recordDirect(ctx context.Context, m move, subject chain.Subject, cause string, strays ...string) error {
	merge := chain.Merge{Branch: m.Branch, Head: m.After, Mode: m.Verdict.Mode, Strays: strays}
	if m.compared {
		seq, err := r.recordVerdict(ctx, m, subject)
		if err != nil {
			return err
		}
		subject.Refers, merge.Decision = seq, m.Verdict.Decision
	}
	return r.record(ctx, m.repo, subject, merge, cause)
}

func (r *Recorder) recordVerdict(ctx context.Context, m move, subject chain.Subject) (seq int64, err error) {
	receipt, err := r.Ledger.Append(ctx, chain.Draft{
		Tenant: m.repo.Tenant(), Once: m.once(), Subject: subject,
		Body: chain.Verdict{Snapshot: m.Snapshot, Verdict: m.Verdict, BaseRef: m.Branch, Trigger: "push"},
	})
	return receipt.Seq, err
}

func (m move) cause() string {
	if m.Forced {
		return "force-pushed"
	}
	return "pushed without a " + m.repo.Site.PullNoun
}

func (p push) commits() fact.Commits {
	return fact.Commits{Base: p.Before, Head: p.After, MergeBase: p.Before}
}

func (p push) once() string { return fmt.Sprintf("%d/%s/%s/%s", p.Repo, p.Before, p.After, p.Branch) }
