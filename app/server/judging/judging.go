// Package judging runs the engine on commits of a repository that the server looks after.
package judging

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Timeout leaves a job that judges the time to report that it ran out.
const Timeout = 8 * time.Minute

// A Judge fetches and judges. It records nothing.
type Judge struct {
	Engine   *judge.Judge
	Scrubber *scrub.Scrubber
	// Now is the clock by which waivers expire.
	Now func() time.Time
}

// slots bounds the process's judging of changes. It is taken in order of
// arrival, and no installation has more in line than it has workers.
var slots = sync.OnceValue(func() *semaphore.Weighted {
	return semaphore.NewWeighted(2 * int64(runtime.GOMAXPROCS(0)))
})

// Judge fetches and judges commits, all three of which it needs by their full
// ids; a head alone asks for all that stands in it. The result is masked, and
// is recorded nowhere.
func (j *Judge) Judge(ctx context.Context, repo *inventory.Repo, commits fact.Commits) (judge.Result, error) {
	neighbours := repo.Neighbours(ctx)
	defer neighbours.Close()
	return j.Among(ctx, repo, neighbours, commits, func(*judge.Case) {})
}

// Reobserve takes a recorded snapshot again, for a deep replay: from its commits
// in every repository that it read, with its date and the repository's name then.
func (j *Judge) Reobserve(ctx context.Context, repo *inventory.Repo, recorded *fact.Snapshot) (*fact.Snapshot, error) {
	neighbours := repo.NeighboursAt(ctx, recorded.Inputs)
	defer neighbours.Close()
	result, err := j.Among(ctx, repo, neighbours, recorded.Commits, func(c *judge.Case) { c.Repo, c.Date = recorded.Repo, recorded.Date })
	return result.Snapshot, err
}

// Among judges with these other repositories, and lets adjust have the last word on the case.
func (j *Judge) Among(ctx context.Context, repo *inventory.Repo, neighbours *inventory.Neighbours, commits fact.Commits, adjust func(*judge.Case)) (result judge.Result, err error) {
	whole := commits.Base == ""
	if whole {
		commits.Base, commits.MergeBase = commits.Head, commits.Head
	}
	err = repo.Read(ctx, []string{commits.Base, commits.Head, commits.MergeBase}, func(objects *git.Repo) error {
		if !repo.IsCentral() {
			_, _, _ = neighbours.Open(policy.CentralRepo) // now, so that no slot waits on the network
		}
		// Reading a whole tree is slow, and takes no slot from a pull request.
		if !whole {
			if err := slots().Acquire(ctx, 1); err != nil {
				return err
			}
			defer slots().Release(1)
		}
		change, err := caseOf(objects, commits, whole)
		if err != nil {
			return err
		}
		change.Repo, change.Date, change.Elsewhere = repo.Name(), judge.Day(j.Now()), neighbours.Open
		change.Account = strconv.FormatInt(repo.Installation.ID, 10)
		adjust(&change)
		result, err = j.Engine.Judge(ctx, change)
		return err
	})
	if err = neighbours.Err(err); err != nil {
		return judge.Result{}, err
	}
	if whole { // a list of every asset would dwarf the findings
		result.Snapshot.Skipped, result.Verdict.Skipped = nil, nil
	}
	result.Snapshot, result.Verdict = j.Scrubber.Evidence(result.Snapshot, result.Verdict)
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
