package merges

import (
	"cmp"
	"context"
	"fmt"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Closed is the job of recording a pull request's merge, if it was merged.
type Closed struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// By is who closed it, if that is known.
	By string `json:"by,omitempty"`
}

// Kind implements [river.JobArgs].
func (Closed) Kind() string { return "closed" }

// InsertOpts implements [river.JobArgsWithInsertOpts].
func (j Closed) InsertOpts() river.InsertOpts { return jobs.Soon(j.Installation) }

func (r *Recorder) closed(ctx context.Context, job *river.Job[Closed]) error {
	return r.Gate.Estate.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		_, err := r.recordMerge(ctx, repo, job.Args.Pull, job.Args.By)
		return err
	})
}

// A landing is how a commit came to be on a branch.
type landing struct {
	subject chain.Subject
	merge   chain.Merge
}

// recordMerge leaves a merge as it was first recorded, whatever has been judged or accepted since.
func (r *Recorder) recordMerge(ctx context.Context, repo *inventory.Repo, number int, by string) (landing, error) {
	pull, err := repo.Pull(ctx, number)
	if err != nil || !pull.IsMerged() {
		return landing{}, err
	}
	if l, err := r.recorded(ctx, repo, pull.Target(), pull.MergeCommitSHA, number); l.subject.PR != 0 || err != nil {
		return l, err
	}
	report, err := r.reportAtMerge(ctx, repo, pull)
	if err != nil {
		return landing{}, err
	}
	l, err := landingOf(ctx, repo, pull, report)
	if err != nil {
		return landing{}, err
	}
	l.subject.Actor = cmp.Or(pull.MergedBy.Login, by)
	verdict, err := r.governing(ctx, repo, pull.Target(), report)
	if err != nil || !verdict.Governed {
		return l, err
	}
	l.merge.Mode = verdict.Mode
	return l, r.record(ctx, repo, l.subject, l.merge, bypassCause(report, verdict.Mode))
}

func landingOf(ctx context.Context, repo *inventory.Repo, pull github.Pull, report publish.Report) (landing, error) {
	approvers, err := repo.GitHub.Approvers(ctx, repo.FullName, pull.Number)
	if err != nil && !github.Unavailable(err) {
		return landing{}, fmt.Errorf("list reviews: %w", err)
	}
	subject := repo.Subject(pull.Number, pull.MergeCommitSHA)
	subject.Refers = report.Record.Seq
	return landing{subject, chain.Merge{
		Branch: pull.Target(), Head: pull.Head.SHA, Author: pull.User.Login,
		Decision: report.Verdict.Decision, Approvers: approvers, Acceptors: report.Acceptors(),
	}}, nil
}

// recorded looks in the ledger for the merge that made a commit a branch's tip:
// that of one pull request or, for zero, of any.
func (r *Recorder) recorded(ctx context.Context, repo *inventory.Repo, branch, commit string, pull int) (landing, error) {
	events, err := r.landings(ctx, repo, commit)
	for _, event := range events {
		if event.Subject.PR == 0 || pull != 0 && event.Subject.PR != pull {
			continue
		}
		if merge, err := chain.MergeOf(event); err != nil || merge.Branch == branch {
			return landing{event.Subject, merge}, err
		}
	}
	return landing{}, err
}

// reportAtMerge is that of the merge group that landed, or else of the head
// that was merged. It has no Record if neither had a verdict.
func (r *Recorder) reportAtMerge(ctx context.Context, repo *inventory.Repo, pull github.Pull) (publish.Report, error) {
	standing, err := r.Gate.GroupStanding(ctx, repo, pull.Number, pull.MergeCommitSHA)
	if err == nil && standing.VerdictSeq == 0 {
		standing, err = r.Gate.Standing(ctx, repo, pull.Number)
	}
	judged := standing.VerdictSeq != 0 && standing.BaseRef == pull.Target() && standing.CheckName == gate.RequiredCheck
	if err != nil || !judged || standing.MergeGroup == "" && standing.Head != pull.Head.SHA {
		return publish.Report{}, err
	}
	verdict, err := store.GetOf[chain.Verdict](ctx, r.Gate.Ledger, repo.Tenant(), standing.VerdictSeq)
	if err != nil {
		return publish.Report{}, err
	}
	// A head that was judged only once it had landed was judged as no change at all.
	if commits := verdict.Body.Snapshot.Commits; commits.MergeBase == commits.Head {
		return publish.Report{}, nil
	}
	return r.Gate.Report(ctx, standing)
}

// governing is a verdict that shows whether a policy governs a branch, and in which
// mode: the report's, or for want of one, that on the branch's tip if it is guarded.
func (r *Recorder) governing(ctx context.Context, repo *inventory.Repo, name string, report publish.Report) (fact.Verdict, error) {
	if report.Record.Seq != 0 {
		return report.Verdict, nil
	}
	branch, err := guarded(ctx, repo, name)
	if !branch.Guarded {
		return fact.Verdict{}, err
	}
	result, err := r.judgeAt(ctx, repo, branch.Tip)
	return result.Verdict, err
}

// guarded takes a branch that is gone as unguarded.
func guarded(ctx context.Context, repo *inventory.Repo, name string) (inventory.Branch, error) {
	branch, err := repo.Branch(ctx, name)
	if github.Unavailable(err) && name != repo.DefaultBranch {
		return branch, nil
	}
	return branch, err
}

// bypassCause is empty for a merge that the gate let through, as it does all in observe mode.
func bypassCause(report publish.Report, mode fact.Mode) string {
	switch {
	case mode == fact.Observe:
		return ""
	case report.Record.Seq == 0:
		return "merged without a verdict"
	case !report.Blocks():
		return ""
	case report.Verdict.Decision == fact.Refused:
		return "merged although refused"
	}
	return "merged with findings that nobody accepted"
}
