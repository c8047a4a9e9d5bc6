package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// groupGrace spares a merge group that is newer than the list of branches that lacks it.
const groupGrace = 5 * time.Minute

// findGroup judges a group against its parent. If that is a group too, the check
// answers for both (see [results.Store.Sharing]).
func (a *attempt) findGroup(ctx context.Context) (commits fact.Commits, err error) {
	a.read, a.next.MergeGroup, a.next.Base = true, a.next.Head, a.job.Args.GroupBase
	branch, err := a.repo.Branch(ctx, a.next.BaseRef)
	if err != nil {
		return commits, err
	}
	a.next.CheckName = checkNameFor(branch)
	if err := a.hold(ctx); err != nil {
		return commits, err
	}
	landed := a.next.Base
	if landed != branch.Tip {
		if landed, err = a.repo.MergeBase(ctx, branch.Tip, a.next.Base); err != nil {
			return commits, err
		}
	}
	if landed != a.next.Base {
		if a.next.Behind, err = a.awaitGroupAhead(ctx); err != nil {
			return commits, err
		}
	}
	if !a.next.Behind {
		a.next.Base = landed // all that would land, if nothing else answers for the parent
	}
	return fact.Commits{Base: a.next.Base, Head: a.next.Head, MergeBase: a.next.Base}, nil
}

// groupLag is how long a group waits to hear of the one ahead of it, if the forge does not list that.
const groupLag = 5 * time.Second

// awaitGroupAhead reports whether the group's parent has a result of its own.
// The error is [jobs.ErrNotYet] while one is to be expected.
func (a *attempt) awaitGroupAhead(ctx context.Context) (judged bool, err error) {
	if ahead, err := a.Results.OpenGroups(ctx, a.repo, a.next.Base); len(ahead) > 0 || err != nil {
		return len(ahead) > 0, err
	}
	tips, err := a.repo.Tips(ctx)
	if err != nil {
		return false, err
	}
	queued, err := queueOf(ctx, a.repo, tips)
	if err != nil {
		return false, err
	}
	if ahead, ok := queued[a.next.Base]; ok {
		return false, cmp.Or(a.Queue.Add(ctx, ahead), jobs.ErrNotYet)
	}
	if time.Since(a.job.CreatedAt) < groupLag {
		return false, jobs.ErrNotYet
	}
	return false, nil
}

// queueOf gives the evaluation of each live merge group, by its commit.
func queueOf(ctx context.Context, repo *inventory.Repo, tips map[string]string) (map[string]Evaluation, error) {
	groups, err := repo.Forge.MergeGroups(ctx, tips)
	queued := map[string]Evaluation{}
	for _, group := range groups {
		queued[group.Head] = groupEvaluation(repo.Installation.ID, repo.ID, group)
	}
	return queued, err
}

// catchUpGroups judges the merge groups that no event told of, and ends those that are gone.
func (g *Gate) catchUpGroups(ctx context.Context, repo *inventory.Repo, tips map[string]string) error {
	known, err := g.Results.OpenGroups(ctx, repo, "")
	if err != nil {
		return err
	}
	queued, err := queueOf(ctx, repo, tips)
	if err != nil {
		return err
	}
	for _, s := range known {
		if _, live := queued[s.Head]; !live && time.Since(s.DecidedAt) > groupGrace {
			err = errors.Join(err, g.endGroup(ctx, repo.Installation.ID, repo.ID, s.Head))
		}
		if s.VerdictSeq != 0 && s.Shown != "" {
			delete(queued, s.Head)
		}
	}
	for _, evaluation := range queued {
		err = errors.Join(err, g.Queue.Add(ctx, evaluation))
	}
	return err
}

// endGroup takes a merge group out of its check. One that landed shares that
// with any pull request from its branch into another.
func (g *Gate) endGroup(ctx context.Context, installation, repo int64, head string) error {
	return pgx.BeginFunc(ctx, g.DB, func(tx pgx.Tx) error {
		left, err := g.Results.EndGroup(ctx, tx, repo, head)
		if err != nil {
			return err
		}
		return g.Poster.QueueChecks(ctx, tx, installation, repo, left...)
	})
}
