package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// An Evaluation is the job of judging a pull request as it now is, or a merge
// group. Add one to the queue at any time: if nothing differs, nothing is posted.
type Evaluation struct {
	Installation int64 `json:"installation"`
	Repo         int64 `json:"repo"`
	Pull         int   `json:"pull"`
	// Head and BaseRef are as last heard of. For a pull request they serve only
	// to place a failed check when it cannot even be read.
	Head    string `json:"head"`
	BaseRef string `json:"base_ref"`
	// Was is the head or the base that an event said is no more.
	Was string `json:"was,omitempty"`
	// GroupBase is set for a merge group, and is the parent of Head.
	GroupBase string `json:"group_base,omitempty"`
	// Rerun has the check written even if it is unchanged.
	Rerun bool `json:"rerun,omitempty"`
	// Cause is set when no event of the pull request asked for this, such as
	// "sweep". It then yields to those that one did, and equal jobs merge.
	Cause string `json:"cause,omitempty"`
	// Withdraws marks one with a cause that may take back a pass. It goes before
	// the others with a cause, and before comments.
	Withdraws bool `json:"withdraws,omitempty"`
}

// Kind implements [river.JobArgs].
func (Evaluation) Kind() string { return "evaluate" }

// InsertOpts implements [river.JobArgsWithInsertOpts].
func (e Evaluation) InsertOpts() river.InsertOpts {
	switch {
	case e.Withdraws:
		return jobs.Once(jobs.Soon(e.Installation))
	case e.GroupBase != "":
		return jobs.Once(jobs.Urgent(e.Installation)) // it cannot change, and may be told of twice
	case e.Cause != "":
		return jobs.Once(jobs.Background(e.Installation))
	}
	return jobs.Urgent(e.Installation)
}

// An attempt is one run of an evaluation. Its standing fills in as it learns.
type attempt struct {
	*Gate
	job  *river.Job[Evaluation]
	repo *inventory.Repo
	next results.Standing
	// snapshot is the one that was judged, if any was.
	snapshot *fact.Snapshot
	// read says that next's Head and BaseRef come from the forge, not from the job.
	read bool
	// pull is zero for a merge group.
	pull forge.Pull
}

func (g *Gate) evaluate(ctx context.Context, job *river.Job[Evaluation]) error {
	return g.Inventory.Work(ctx, job.Args.Repo, func(repo *inventory.Repo) error {
		a := &attempt{Gate: g, job: job, repo: repo, next: results.Standing{
			Tenant: repo.Tenant(), RepoID: repo.ID, Pull: job.Args.Pull, Head: job.Args.Head, BaseRef: job.Args.BaseRef, Open: true,
		}}
		if err := g.drawTicket(ctx, &a.next.Ticket); err != nil {
			return err
		}
		switch err := jobs.Guard(job.JobRow, func() error { return a.decide(ctx) }); {
		case errors.Is(err, errCheckIsEvidence):
			return nil
		case err != nil:
			return errors.Join(err, a.fail(ctx, err))
		}
		return a.publish(ctx)
	})
}

// drawTicket comes before anything is read. Of two readings, the one with the
// higher ticket then saw the later state.
func (g *Gate) drawTicket(ctx context.Context, ticket *int64) error {
	return g.DB.QueryRow(ctx, `SELECT nextval('ticket')`).Scan(ticket)
}

// An event can outrun the forge's own API, and no other would follow it.
var errOutrun = errors.New("the forge still shows the pull request as it was before the event")

func (a *attempt) publish(ctx context.Context) error {
	if a.next.Open {
		if err := a.Poster.Show(ctx, a.repo, a.next.Check(), a.job.Args.Rerun); err != nil {
			return err
		}
		a.Metrics.VerdictSeconds.Observe(time.Since(a.job.CreatedAt).Seconds())
		if err := a.catchUpWithBase(ctx); err != nil {
			return err
		}
	}
	if err := a.tellFollowers(ctx, a.repo, a.next, a.snapshot); err != nil {
		return err
	}
	if a.isOutrun() && !jobs.Failing(a.job.JobRow, errOutrun) { // or else it was changed back
		return errOutrun
	}
	return nil
}

func (a *attempt) isOutrun() bool {
	told := a.job.Args
	hasOldHead, hasOldBase := a.next.Head == told.Was && told.Was != told.Head, a.next.BaseRef == told.Was && told.Was != told.BaseRef
	return a.next.Open && (hasOldHead || hasOldBase)
}

// decide brings the standing up to date.
func (a *attempt) decide(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, judging.Timeout)
	defer cancel()
	find := a.findPull
	if a.job.Args.GroupBase != "" {
		find = a.findGroup
	}
	commits, err := find(ctx)
	if err != nil {
		return err
	}
	if !a.next.Open {
		return a.close(ctx)
	}
	result, err := a.Judge.Judge(ctx, a.repo, commits)
	if err != nil {
		return err
	}
	if err := a.witness(ctx, result.Snapshot); err != nil {
		return err
	}
	a.snapshot, a.next.MergeBase = result.Snapshot, commits.MergeBase
	if err := a.repo.Rely(ctx, result.Snapshot.Base.Policy); err != nil {
		return err
	}
	return a.record(ctx, result)
}

// errCheckIsEvidence ends an evaluation that must leave the check as it is.
var errCheckIsEvidence = errors.New("the check is all that is left of the verdict on a change that has landed")

// witness reads the check before the checkpoint of a result that a restore has lost is
// written over. An empty change may be a merge that the forge has yet to show. If its
// pass was lost, only the check can keep that merge from being recorded as a bypass.
func (a *attempt) witness(ctx context.Context, snapshot *fact.Snapshot) error {
	told, mayHaveLanded := a.job.Args, isEmpty(snapshot)
	if told.Cause != sweepCause && !told.Rerun && !mayHaveLanded {
		return nil
	}
	gap, shown, err := a.Gaps.Witness(ctx, a.repo, a.next.Pull, a.next.Head)
	if lostPass := gap != 0 && shown.Conclusion.Passes(); lostPass && mayHaveLanded {
		return errCheckIsEvidence
	}
	return err
}

func (a *attempt) findPull(ctx context.Context) (commits fact.Commits, err error) {
	pull, err := a.repo.Pull(ctx, a.next.Pull)
	if a.job.Args.Cause == unlisted && errors.Is(err, forge.ErrNotFound) {
		a.read, a.next.Open = true, false // deleted, as GitHub does with spam
		return commits, nil
	} else if err != nil {
		return commits, err
	}
	a.read, a.next.Head, a.next.BaseRef, a.next.Open = true, pull.Head, pull.BaseRef, !pull.Closed
	if pull.Closed {
		return commits, nil
	}
	a.pull = pull
	branch, err := a.repo.Branch(ctx, a.next.BaseRef)
	if err != nil {
		return commits, err
	}
	a.next.Base, a.next.CheckName = branch.Tip, checkNameFor(branch)
	if err := a.hold(ctx); err != nil {
		return commits, err
	}
	if err := a.withdraw(ctx); err != nil {
		return commits, err
	}
	ancestor, err := a.repo.MergeBase(ctx, branch.Tip, pull.Head)
	return fact.Commits{Base: branch.Tip, Head: pull.Head, MergeBase: ancestor}, err
}

func checkNameFor(base forge.Branch) string {
	if base.Guarded {
		return forge.RequiredCheck
	}
	return forge.AdvisoryCheck
}

// trigger says in the ledger what brought a verdict about.
func (e Evaluation) trigger() string {
	switch {
	case e.GroupBase != "":
		return "merge_group"
	case e.Rerun:
		return "rerun"
	}
	return cmp.Or(e.Cause, "pull_request")
}
