package merges

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// mergeLag is how long GitHub may take, after a push, to show its pull request as merged.
const mergeLag = 3 * time.Second

// A push is the job of examining a branch's move.
type push struct {
	Installation int64  `json:"installation"`
	Repo         int64  `json:"repo"`
	Branch       string `json:"branch"`
	Before       string `json:"before"`
	After        string `json:"after"`
	Forced       bool   `json:"forced,omitempty"`
	// By is empty for a move that a sweep noticed.
	By string `json:"by,omitempty"`
}

func (push) Kind() string { return "push" }

func (p push) InsertOpts() river.InsertOpts { return jobs.Once(jobs.Soon(p.Installation)) }

func (r *Recorder) pushed(ctx context.Context, job *river.Job[push]) error {
	p := job.Args
	if wait := time.Until(job.CreatedAt.Add(eventLag)); p.By == "" && wait > 0 {
		return river.JobSnooze(wait)
	}
	patience := job.CreatedAt.Add(mergeLag)
	return r.Gate.Estate.Work(ctx, p.Repo, func(repo *inventory.Repo) error { return r.follow(ctx, repo, p, patience) })
}

// follow examines a push to a branch that is guarded, or is the base of an open pull request.
func (r *Recorder) follow(ctx context.Context, repo *inventory.Repo, p push, patience time.Time) error {
	if overtaken, err := r.overtaken(ctx, repo, p); overtaken || err != nil {
		return err
	}
	branch, err := guarded(ctx, repo, p.Branch)
	if err != nil {
		return err
	}
	standings, err := r.Gate.OpenPulls(ctx, repo)
	isBase := slices.ContainsFunc(standings, func(s gate.Standing) bool { return s.BaseRef == p.Branch })
	if err != nil || !branch.Guarded && !isBase {
		return err
	}
	if err := r.examine(ctx, repo, p, branch.Guarded, patience); err != nil {
		return err
	}
	if p.By != "" && p.After != branch.Tip {
		return nil // a late event must not set the tip back
	}
	return r.noteTip(ctx, repo, p.Branch, p.After)
}

// examine is patient until then with a push that no pull request accounts for.
func (r *Recorder) examine(ctx context.Context, repo *inventory.Repo, p push, isGuarded bool, patience time.Time) error {
	m, err := r.measure(ctx, repo, p)
	if err != nil {
		return err
	}
	if err := r.rejudge(ctx, m); err != nil {
		return err
	}
	governed := isGuarded && m.Verdict.Governed && !isAbsent(p.Before)
	if !m.changesPolicy() && !governed {
		return nil
	}
	l, err := r.mergeOf(ctx, repo, p)
	switch {
	case err != nil:
	case l.subject.PR == 0 && time.Now().Before(patience) && !isAbsent(p.Before):
		return river.JobSnooze(max(time.Until(patience), 0))
	case governed && l.subject.PR == 0:
		err = r.recordDirect(ctx, m, l.subject, p.cause())
	case governed && m.compared:
		err = r.recordStrays(ctx, m, l)
	}
	if err != nil || !m.changesPolicy() {
		return err
	}
	return r.recordPolicy(ctx, m, l)
}

// mergeOf finds the pull request whose merge a push was, and records that merge
// in case its own event is lost. Failing that, the landing names only the pusher.
func (r *Recorder) mergeOf(ctx context.Context, repo *inventory.Repo, p push) (landing, error) {
	if l, err := r.recorded(ctx, repo, p.Branch, p.After, 0); l.subject.PR != 0 || err != nil {
		return l, err
	}
	pulls, err := repo.GitHub.LatelyClosedPulls(ctx, repo.FullName, p.Branch)
	if err != nil && !github.Unavailable(err) {
		return landing{}, fmt.Errorf("list merged pull requests: %w", err)
	}
	for _, pull := range pulls {
		if pull.IsMerged() && pull.MergeCommitSHA == p.After {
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
		receipt, err := r.Gate.Ledger.Append(ctx, chain.Draft{
			Tenant: m.repo.Tenant(), Once: m.once(), Subject: subject,
			Body: chain.Verdict{Snapshot: m.Snapshot, Verdict: m.Verdict, BaseRef: m.Branch, Trigger: "push"},
		})
		if err != nil {
			return err
		}
		subject.Refers, merge.Decision = receipt.Seq, m.Verdict.Decision
	}
	return r.record(ctx, m.repo, subject, merge, cause)
}

func (p push) cause() string {
	if p.Forced {
		return "force-pushed"
	}
	return "pushed without a pull request"
}

func (p push) commits() fact.Commits {
	return fact.Commits{Base: p.Before, Head: p.After, MergeBase: p.Before}
}

func (p push) once() string { return fmt.Sprintf("%d/%s/%s/%s", p.Repo, p.Before, p.After, p.Branch) }
