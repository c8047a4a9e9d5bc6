package claimcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// show makes the check on a commit say the worst of the pull requests that have
// it as their head. The note, if any, says why an acceptance was turned down.
func (c *Checker) show(ctx context.Context, repo *inventory.Repo, head, note string) error {
	return c.Queue.InTurn(ctx, fmt.Sprintf("claims %d %s", repo.ID, head), func(ctx context.Context) error {
		standings, err := c.Results.Sharing(ctx, repo, head, forge.RequiredCheck)
		if err != nil {
			return err
		}
		var statuses []*status
		for _, standing := range standings {
			if a, err := c.statusFor(ctx, repo, standing); err != nil {
				return err
			} else if a != nil {
				statuses = append(statuses, a)
			}
		}
		if len(statuses) == 0 {
			return nil
		}
		order := []forge.Conclusion{forge.Success, forge.Neutral, forge.ActionRequired}
		worst := slices.MaxFunc(statuses, func(a, b *status) int {
			return cmp.Compare(slices.Index(order, a.conclusion()), slices.Index(order, b.conclusion()))
		})
		run := worst.check(head, c.PublicURL, note)
		run.Pulls = results.Pulls(standings)
		if confidential, err := c.Results.Confidential(ctx, standings...); err != nil {
			return err
		} else if confidential {
			run.Summary = "The policy draws on a private repository that not every reader here may see, so the claims are only in the console.\n"
		}
		return c.Poster.Post(ctx, repo, repo.Subject(worst.Pull, head), run, false, func(posted chain.Check) chain.Body { return Shown(posted) })
	})
}

// statusFor is nil where there is nothing to say. A merge group has no reviews
// of its own, and answers as its pull request does.
func (c *Checker) statusFor(ctx context.Context, repo *inventory.Repo, s results.Standing) (*status, error) {
	h, err := c.headOf(ctx, repo, s)
	if h == nil {
		return nil, err
	}
	if !inUse(&h.policy) {
		// Agents that were removed leave a check to put right on this head. With a
		// policy that cannot be read, a check that was ever posted may be required.
		head := s.Head
		if h.broken() {
			head = ""
		}
		if shown, err := c.wasShown(ctx, repo, head); !shown {
			return nil, err
		}
	}
	if s.MergeGroup != "" {
		queued, err := c.headOfPull(ctx, repo, s.Pull)
		if err != nil {
			return nil, err
		}
		h = cmp.Or(queued, h)
	}
	return c.statusOf(ctx, h)
}

// wasShown reports whether the check was ever posted on a head, or on any if head is empty.
func (c *Checker) wasShown(ctx context.Context, repo *inventory.Repo, head string) (bool, error) {
	shown, err := store.ListOf[Shown](ctx, c.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Commit: head, Limit: 1})
	return len(shown) > 0, err
}
