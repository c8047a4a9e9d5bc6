package posting

import (
	"context"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
)

const siblingLookup = 3 * time.Second

// awaitSiblings holds back a pass while it could unlock a pull request
// with the same head whose result is not among those counted.
func (p *Poster) awaitSiblings(ctx context.Context, repo *inventory.Repo, c results.Check, counted []results.Standing) (wait error) {
	for _, pull := range siblings(ctx, repo, c.Head) {
		if slices.ContainsFunc(counted, func(s results.Standing) bool { return s.Pull == pull.Number }) {
			continue
		}
		standing, err := p.Results.Standing(ctx, repo, pull.Number)
		if err != nil {
			return err
		}
		if standing.Head == c.Head && (!standing.Open || standing.CheckName != c.Name) {
			continue // judged, and not under this check
		}
		if err := p.Evaluator.Evaluate(ctx, repo, pull.Ref(), "shared head"); err != nil {
			return err
		}
		wait = jobs.ErrNotYet
	}
	return wait
}

// siblings are the open pull requests with this head. Those that the forge will not
// name, as it may not for a fork, are left to their own events.
func siblings(ctx context.Context, repo *inventory.Repo, head string) []forge.Pull {
	ctx, cancel := context.WithTimeout(ctx, siblingLookup)
	defer cancel()
	pulls, _ := repo.Forge.PullsWith(ctx, head)
	return slices.DeleteFunc(pulls, func(pull forge.Pull) bool {
		return pull.Closed || pull.Head != head
	})
}
