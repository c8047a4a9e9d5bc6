package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
)

// Reevaluate queues an evaluation of each open pull request into a branch, or
// into any if branch is empty. Jobs with the same cause merge, so a cause names
// what happened, such as "policy 3f2a9c1".
func (g *Gate) Reevaluate(ctx context.Context, repo *inventory.Repo, branch, cause string) error {
	pulls, err := repo.GitHub.OpenPulls(ctx, repo.FullName)
	if err != nil {
		return fmt.Errorf("list open pull requests: %w", err)
	}
	for _, pull := range pulls {
		if branch == "" || pull.Target() == branch {
			if err := g.Queue.Add(ctx, evaluationOf(repo, pull, cause)); err != nil {
				return err
			}
		}
	}
	return nil
}

func evaluationOf(repo *inventory.Repo, pull github.Pull, cause string) Evaluation {
	return Evaluation{
		Installation: repo.Installation.ID, Repo: repo.ID, Pull: pull.Number,
		Head: pull.Head.SHA, BaseRef: pull.Target(), Cause: cause,
	}
}

// unlisted is the cause for a pull request that GitHub no longer lists as open.
const unlisted = "unlisted"

// CatchUp queues an evaluation of each pull request whose result is missing or
// out of date. It returns the numbers of those that have closed unnoticed.
func (g *Gate) CatchUp(ctx context.Context, repo *inventory.Repo) (closed []int, err error) {
	standings, err := g.OpenPulls(ctx, repo)
	if err != nil {
		return nil, err
	}
	pulls, err := repo.GitHub.OpenPulls(ctx, repo.FullName)
	if err != nil {
		return nil, fmt.Errorf("list open pull requests: %w", err)
	}
	believed := map[int]Standing{}
	for _, s := range standings {
		believed[s.Pull] = s
	}
	guarded := newlyGuarded(ctx, repo, standings)
	for _, pull := range pulls {
		s := believed[pull.Number]
		delete(believed, pull.Number)
		misnamed := s.CheckName == AdvisoryCheck && guarded[s.BaseRef]
		if s.Head != pull.Head.SHA || s.BaseRef != pull.Target() || s.VerdictSeq == 0 || s.Shown == "" || misnamed {
			err = errors.Join(err, g.Queue.Add(ctx, evaluationOf(repo, pull, "sweep")))
		}
	}
	for number, s := range believed {
		closed = append(closed, number)
		err = errors.Join(err, g.revisit(ctx, repo, s, unlisted))
	}
	return closed, errors.Join(err, g.endGroups(ctx, repo.Installation.ID, repo.ID, `decided_at < now() - $2::interval`, groupLife))
}

// newlyGuarded finds the bases of advisory checks that now call for the required
// one, which no event tells. One that cannot be read is left to the next sweep.
func newlyGuarded(ctx context.Context, repo *inventory.Repo, standings []Standing) map[string]bool {
	guarded := map[string]bool{}
	for _, s := range standings {
		if _, asked := guarded[s.BaseRef]; !asked && s.CheckName == AdvisoryCheck {
			branch, _ := repo.Branch(ctx, s.BaseRef)
			guarded[s.BaseRef] = branch.Guarded
		}
	}
	return guarded
}

// ExpireWaivers queues an evaluation of everything that stands on an expired waiver.
func (g *Gate) ExpireWaivers(ctx context.Context) error {
	standings, err := g.standings(ctx, `open AND waived_until <> '' AND waived_until < $1`, judge.Day(g.Now()))
	for _, s := range standings {
		err = errors.Join(err, g.Estate.Work(ctx, s.RepoID, func(repo *inventory.Repo) error {
			if !repo.Active || repo.Tenant() != s.Tenant {
				return nil
			}
			return g.revisit(ctx, repo, s, "waiver")
		}))
	}
	return err
}

func (g *Gate) revisit(ctx context.Context, repo *inventory.Repo, s Standing, cause string) error {
	evaluation := s.evaluation(repo.Installation.ID)
	evaluation.Cause = cause
	return g.Queue.Add(ctx, evaluation)
}
