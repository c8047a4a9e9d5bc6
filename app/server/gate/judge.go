package gate

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// benches bounds the process's judging of changes. It is taken in order of
// arrival, and no installation has more in line than it has workers.
var benches = sync.OnceValue(func() *semaphore.Weighted {
	return semaphore.NewWeighted(2 * int64(runtime.GOMAXPROCS(0)))
})

// Judge fetches and judges commits, all three of which it needs by their full
// ids; a head alone asks for all that stands in it. The result is masked, and
// is recorded nowhere.
func (g *Gate) Judge(ctx context.Context, repo *inventory.Repo, commits fact.Commits) (judge.Result, error) {
	neighbours := repo.Neighbours(ctx)
	defer neighbours.Close()
	return g.judgeAmong(ctx, repo, neighbours, commits, func(*judge.Case) {})
}

// Reobserve takes a recorded snapshot again, for a deep replay: from its commits
// in every repository that it read, with its date and the repository's name then.
func (g *Gate) Reobserve(ctx context.Context, repo *inventory.Repo, recorded *fact.Snapshot) (*fact.Snapshot, error) {
	neighbours := repo.NeighboursAt(ctx, recorded.Inputs)
	defer neighbours.Close()
	result, err := g.judgeAmong(ctx, repo, neighbours, recorded.Commits, func(c *judge.Case) { c.Repo, c.Date = recorded.Repo, recorded.Date })
	return result.Snapshot, err
}

// judgeAmong lets adjust have the last word on the case.
func (g *Gate) judgeAmong(ctx context.Context, repo *inventory.Repo, neighbours *inventory.Neighbours, commits fact.Commits, adjust func(*judge.Case)) (result judge.Result, err error) {
	whole := commits.Base == ""
	if whole {
		commits.Base, commits.MergeBase = commits.Head, commits.Head
	}
	err = repo.Read(ctx, []string{commits.Base, commits.Head, commits.MergeBase}, func(objects *git.Repo) error {
		if !repo.IsCentral() {
			_, _, _ = neighbours.Open(policy.CentralRepo) // now, so that no bench waits on the network
		}
		// Reading a whole tree is slow, and takes no bench from a pull request.
		if !whole {
			if err := benches().Acquire(ctx, 1); err != nil {
				return err
			}
			defer benches().Release(1)
		}
		change, err := caseOf(objects, commits, whole)
		if err != nil {
			return err
		}
		change.Repo, change.Date, change.Elsewhere = repo.Name(), judge.Day(g.Now()), neighbours.Open
		adjust(&change)
		result, err = g.Engine.Judge(ctx, change)
		return err
	})
	if err = neighbours.Err(err); err != nil {
		return judge.Result{}, err
	}
	if whole { // a list of every asset would dwarf the findings
		result.Snapshot.Skipped, result.Verdict.Skipped = nil, nil
	}
	result.Snapshot, result.Verdict = g.Scrubber.Evidence(result.Snapshot, result.Verdict)
	return result, nil
}

func caseOf(objects *git.Repo, commits fact.Commits, whole bool) (judge.Case, error) {
	work, err := judge.At(objects, commits)
	switch {
	case err != nil:
		return judge.Case{}, err
	case whole:
		return work.Whole(observe.Standing), nil
	}
	return work.Case()
}
