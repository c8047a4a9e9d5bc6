package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/results"
)

// Evaluate implements [posting.Evaluator].
func (g *Gate) Evaluate(ctx context.Context, repo *inventory.Repo, pull forge.PullRef, cause string) error {
	return g.Queue.Add(ctx, evaluationOf(repo, pull, cause))
}

// Withdrawing implements [posting.Evaluator]. It leaves out evaluations that have failed, which may go on failing.
func (g *Gate) Withdrawing(ctx context.Context, installation int64) (waiting bool, err error) {
	err = g.DB.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM river_job WHERE kind = $1 AND state IN ('available', 'running', 'scheduled') AND errors IS NULL
			AND args @> jsonb_build_object('installation', $2::bigint, 'withdraws', true))`, Evaluation{}.Kind(), installation).Scan(&waiting)
	return waiting, err
}

// Reevaluate queues an evaluation of each open pull request, those that pass
// first. Jobs with the same cause merge, so a cause names what happened, such as "policy 3f2a9c1".
func (g *Gate) Reevaluate(ctx context.Context, repo *inventory.Repo, cause string) error {
	pulls, believed, err := g.openPulls(ctx, repo)
	for _, pull := range pulls {
		evaluation := evaluationOf(repo, pull.Ref(), cause)
		evaluation.Withdraws = believed[pull.Number].Passing
		err = errors.Join(err, g.Queue.Add(ctx, evaluation))
	}
	return err
}

// ReevaluateUnaware queues an evaluation of each open pull request whose verdict did not
// read source. It makes no request. The others are rechecked whenever source moves.
func (g *Gate) ReevaluateUnaware(ctx context.Context, repo, source *inventory.Repo, cause string) error {
	standings, err := g.Results.OpenPulls(ctx, repo)
	for _, s := range standings {
		if !slices.Contains(s.Inputs, strings.ToLower(source.Name())) {
			evaluation := evaluationFor(repo.Installation.ID, s)
			evaluation.Cause, evaluation.Withdraws = cause, s.Passing
			err = errors.Join(err, g.Queue.Add(ctx, evaluation))
		}
	}
	return err
}

// openPulls lists those that the forge has, and by number the standings of those believed open.
func (g *Gate) openPulls(ctx context.Context, repo *inventory.Repo) (pulls []forge.Pull, believed map[int]results.Standing, err error) {
	standings, err := g.Results.OpenPulls(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	if pulls, err = repo.Forge.OpenPulls(ctx); err != nil {
		return nil, nil, fmt.Errorf("list open pull requests: %w", err)
	}
	believed = map[int]results.Standing{}
	for _, s := range standings {
		believed[s.Pull] = s
	}
	return pulls, believed, nil
}

func evaluationOf(repo *inventory.Repo, pull forge.PullRef, cause string) Evaluation {
	evaluation := pullEvaluation(repo.Installation.ID, repo.ID, pull)
	evaluation.Cause = cause
	return evaluation
}

// The causes of the evaluations that a sweep asks for.
const (
	sweepCause = "sweep"
	// gapCause is for a pull request whose result a restore has lost.
	gapCause = "gap"
	// unlisted is for a pull request that the forge no longer lists as open.
	unlisted = "unlisted"
)

// CatchUp has each pull request and merge group judged whose result is missing or
// out of date, given the branches' tips, or nil if those could not be read. It returns
// the numbers of the pull requests that have closed unnoticed.
func (g *Gate) CatchUp(ctx context.Context, repo *inventory.Repo, tips map[string]string) (closed []int, err error) {
	pulls, believed, err := g.openPulls(ctx, repo)
	if err != nil {
		return nil, err
	}
	names, moved := checkNames(ctx, repo, believed), map[string]bool{}
	for _, pull := range pulls {
		s := believed[pull.Number]
		delete(believed, pull.Number)
		outdated := s.Head != pull.Head || s.BaseRef != pull.BaseRef || s.CheckName != names[s.BaseRef]
		if outdated || s.VerdictSeq == 0 || s.Shown == "" {
			err = errors.Join(err, g.Queue.Add(ctx, evaluationOf(repo, pull.Ref(), sweepCause)))
		} else if tips != nil && tips[s.BaseRef] != s.Base {
			moved[s.BaseRef] = true
		}
	}
	// Other repositories may read the default branch, even if nothing here goes into it.
	if tip := tips[repo.DefaultBranch]; tip != "" {
		known, readErr := g.baseTip(ctx, repo, repo.DefaultBranch)
		if err = errors.Join(err, readErr); known != tip {
			moved[repo.DefaultBranch] = true
		}
	}
	for branch := range moved {
		err = errors.Join(err, g.Queue.Add(ctx, baseJob{Installation: repo.Installation.ID, Repo: repo.ID, Branch: branch}))
	}
	for number, s := range believed {
		closed = append(closed, number)
		err = errors.Join(err, g.revisit(ctx, repo, s, unlisted))
	}
	if tips == nil {
		return closed, err
	}
	return closed, errors.Join(err, g.catchUpGroups(ctx, repo, tips))
}

// checkNames gives the name of the check that each base calls for now, since no event
// tells of a change in its rules. One that cannot be read is left to the next sweep.
func checkNames(ctx context.Context, repo *inventory.Repo, standings map[int]results.Standing) map[string]string {
	names := map[string]string{repo.DefaultBranch: forge.RequiredCheck}
	for _, s := range standings {
		if names[s.BaseRef] != "" {
			continue
		}
		names[s.BaseRef] = s.CheckName
		if branch, err := repo.Branch(ctx, s.BaseRef); err == nil {
			names[s.BaseRef] = checkNameFor(branch)
		}
	}
	return names
}

// ExpireWaivers queues an evaluation of everything that stands on an expired waiver.
func (g *Gate) ExpireWaivers(ctx context.Context) error {
	standings, err := g.Results.WaivedBefore(ctx, judge.Day(g.Now()))
	for _, s := range standings {
		err = errors.Join(err, g.Inventory.Work(ctx, s.RepoID, func(repo *inventory.Repo) error {
			if !repo.Active || repo.Tenant() != s.Tenant {
				return nil
			}
			return g.revisit(ctx, repo, s, "waiver")
		}))
	}
	return err
}

func (g *Gate) revisit(ctx context.Context, repo *inventory.Repo, s results.Standing, cause string) error {
	evaluation := evaluationFor(repo.Installation.ID, s)
	evaluation.Cause = cause
	return g.Queue.Add(ctx, evaluation)
}

// auditedPulls is how many of a repository's latest pull requests an audit looks at.
const auditedPulls = 5

// Audit holds the checks of a repository's latest pull requests against the ledger.
// An open one whose result was lost is judged again.
func (g *Gate) Audit(ctx context.Context, repo *inventory.Repo) error {
	pulls, err := repo.Forge.RecentPulls(ctx, auditedPulls)
	for _, pull := range pulls {
		gap, _, err := g.Gaps.Witness(ctx, repo, pull.Number, pull.Head)
		if gap != 0 && !pull.Closed {
			again := evaluationOf(repo, pull.Ref(), gapCause)
			again.Rerun = true
			err = g.Queue.Add(ctx, again)
		}
		if err != nil {
			return err
		}
	}
	return err
}
