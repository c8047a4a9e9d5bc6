package merges

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/app/server/results"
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
	// By is who merged it, if an event said that it was merged.
	By string `json:"by,omitempty"`
}

// Kind implements [river.JobArgs].
func (Closed) Kind() string { return "closed" }

// InsertOpts implements [river.JobArgsWithInsertOpts].
func (j Closed) InsertOpts() river.InsertOpts { return jobs.Soon(j.Installation) }

func (r *Recorder) closed(ctx context.Context, job *river.Job[Closed]) error {
	return r.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		l, err := r.recordMerge(ctx, repo, job.Args.Pull, job.Args.By)
		if job.Args.By == "" && errors.Is(err, forge.ErrNotFound) {
			return nil // it was deleted, not closed
		}
		if outran := l.subject.PR == 0 && job.Args.By != ""; outran && err == nil {
			return awaitLateMerge(job.CreatedAt)
		}
		return err
	})
}

// A landing is how a commit came to be on a branch.
type landing struct {
	subject chain.Subject
	merge   chain.Merge
}

// recordMerge leaves a merge as it was first recorded, whatever has been judged or
// accepted since. The landing is zero for a pull request that is not merged.
func (r *Recorder) recordMerge(ctx context.Context, repo *inventory.Repo, number int, by string) (landing, error) {
	pull, err := repo.Pull(ctx, number)
	if err != nil || !pull.Merged {
		return landing{}, err
	}
	if l, err := r.recorded(ctx, repo, pull.BaseRef, pull.MergeCommit, number); l.subject.PR != 0 || err != nil {
		return l, err
	}
	m := &merged{Recorder: r, repo: repo, pull: pull, landing: landing{
		subject: repo.Subject(number, pull.MergeCommit),
		merge:   chain.Merge{Branch: pull.BaseRef, Head: pull.Head, Author: pull.Author.Login},
	}}
	m.subject.Actor = cmp.Or(pull.MergedBy.Login, by)
	if m.merge.Approvers, err = approvers(ctx, repo, pull); err != nil {
		return landing{}, err
	}
	governed, cause, err := m.assess(ctx)
	if err != nil || !governed {
		return m.landing, err
	}
	return m.landing, r.record(ctx, repo, m.subject, m.merge, cause)
}

// A merged is a pull request whose merge is being looked into. Its landing fills in as it is.
type merged struct {
	*Recorder
	landing
	repo *inventory.Repo
	pull forge.Pull
	// parents are the merge commit's. It has none if it is gone.
	parents []string
}

// assess says whether a policy governed the merge, and if so why it was a bypass, if it was.
func (m *merged) assess(ctx context.Context) (governed bool, cause string, err error) {
	if m.parents, err = parentsOf(ctx, m.repo, m.pull.MergeCommit); err != nil {
		return false, "", err
	}
	report, err := m.reportAtMerge(ctx)
	if err != nil {
		return false, "", err
	}
	governing, err := m.governing(ctx, report)
	if err != nil || !governing.Governed {
		return false, "", err
	}
	m.merge.Mode = governing.Mode
	gap, passed, err := m.lostVerdict(ctx, cmp.Or(report.Head, m.pull.Head))
	if err != nil {
		return false, "", err
	}
	if m.merge.Gap = gap; gap == 0 {
		m.subject.Refers, m.merge.Decision, m.merge.Acceptors = report.Record.Seq, report.Verdict.Decision, report.Acceptors()
		cause = bypassCause(report)
	} else if !passed {
		cause = "merged although its check did not pass"
	}
	switch {
	case governing.Mode == fact.Observe:
		return true, "", nil // the gate lets everything through
	case cause == "":
		cause, err = m.handEdits(ctx, report.Verdict)
	}
	return true, cause, err
}

// lostVerdict returns the gap that stands for a head's verdict, if a restore has lost that, and whether it passed.
func (m *merged) lostVerdict(ctx context.Context, head string) (gap int64, passed bool, err error) {
	gap, shown, err := m.Gaps.Witness(ctx, m.repo, m.pull.Number, head)
	if gap != 0 || err != nil {
		return gap, shown.Conclusion.Passes(), err
	}
	gap, err = m.Gaps.PassAt(ctx, m.repo, m.pull.Number, head, m.pull.MergedAt)
	return gap, true, err
}

func bypassCause(report publish.Report) string {
	switch {
	case report.Record.Seq == 0:
		return "merged without a verdict"
	case !report.Blocks():
		return ""
	case report.Verdict.Decision == fact.Refused:
		return "merged although refused"
	}
	return "merged with findings that nobody accepted"
}

// reportAtMerge is that of the merge group that landed, or else of the head
// that was merged. It is zero if neither had a verdict.
func (m *merged) reportAtMerge(ctx context.Context) (publish.Report, error) {
	standing, err := m.Results.GroupStanding(ctx, m.repo, m.pull.Number, m.pull.MergeCommit)
	if err == nil && standing.VerdictSeq == 0 {
		standing, err = m.Results.Standing(ctx, m.repo, m.pull.Number)
	}
	if otherHead := standing.MergeGroup == "" && standing.Head != m.pull.Head; err != nil || otherHead {
		return publish.Report{}, err
	}
	passedAt, err := m.Results.PassedAt(ctx, m.repo, standing.Head)
	// A failure to judge takes no verdict from a merge if it came afterwards, or had yet to replace a pass.
	failedBefore := standing.VerdictSeq == 0 && standing.DecidedAt.Before(cmp.Or(m.pull.MergedAt, time.Now()).Add(time.Second))
	if err != nil || failedBefore && passedAt == 0 {
		return publish.Report{}, err
	}
	if standing.VerdictSeq, err = m.verdictAtMerge(ctx, standing, passedAt); standing.VerdictSeq == 0 {
		return publish.Report{}, err
	}
	standing.Failure = ""
	return m.Results.Report(ctx, standing)
}

// verdictAtMerge goes back from the head's last verdict to the one that whoever merged
// could have seen. It passes over any that was made once the change had landed,
// and any whose check had yet to replace a pass.
func (m *merged) verdictAtMerge(ctx context.Context, s results.Standing, passedAt int64) (seq int64, err error) {
	verdicts, err := store.ListOf[chain.Verdict](ctx, m.Ledger, store.Query{Tenant: s.Tenant, Repos: []int64{s.RepoID}, PR: s.Pull, Commit: s.Head})
	for _, verdict := range verdicts {
		if verdict.Body.BaseRef != m.pull.BaseRef || verdict.Body.Check != forge.RequiredCheck {
			break
		}
		if passedAt != 0 && verdict.Seq > passedAt {
			continue
		}
		switch late, err := m.isAfterLanding(ctx, verdict.Seq); {
		case err != nil:
			return 0, err
		case !late:
			return verdict.Seq, nil
		}
	}
	return 0, err
}

// isAfterLanding knows a verdict against a base that already held the change, which it judged as no change at all.
func (m *merged) isAfterLanding(ctx context.Context, seq int64) (bool, error) {
	_, verdict, err := m.Results.Verdict(ctx, m.repo.Tenant(), seq)
	if err != nil {
		return false, err
	}
	switch commits := verdict.Snapshot.Commits; {
	case commits.MergeBase == commits.Head:
		return true, nil
	case len(m.parents) == 0, slices.Contains(m.parents, commits.Base):
		return false, nil
	default:
		ancestor, err := m.repo.MergeBase(ctx, commits.Base, m.pull.MergeCommit)
		if errors.Is(err, mirror.ErrNoCommit) {
			return false, nil // a base that was force-pushed away
		}
		return ancestor == m.pull.MergeCommit, err
	}
}

// parentsOf finds none for a commit that the repository no longer has.
func parentsOf(ctx context.Context, repo *inventory.Repo, id string) (parents []string, err error) {
	if id == "" {
		return nil, nil
	}
	err = repo.Read(ctx, []string{id}, func(objects *git.Repo) error {
		commit, err := objects.Commit(id)
		parents = commit.Parents
		return err
	})
	if errors.Is(err, mirror.ErrNoCommit) {
		return nil, nil
	}
	return parents, err
}

// guarded takes a branch that is gone as unguarded.
func guarded(ctx context.Context, repo *inventory.Repo, name string) (forge.Branch, error) {
	branch, err := repo.Branch(ctx, name)
	if errors.Is(err, forge.ErrUnavailable) && name != repo.DefaultBranch {
		return branch, nil
	}
	return branch, err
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
