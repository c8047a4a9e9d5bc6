package claimcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// show makes the check on a commit say the worst of the pull requests that have
// it as their head. The note, if any, says why an acceptance was turned down.
func (d *desk) show(ctx context.Context, repo *inventory.Repo, head, note string) error {
	return d.gate.Queue.InTurn(ctx, fmt.Sprintf("claims %d %s", repo.ID, head), func(ctx context.Context) error {
		standings, err := d.gate.Sharing(ctx, repo, head, forge.RequiredCheck)
		if err != nil {
			return err
		}
		var accounts []*account
		for _, standing := range standings {
			if a, err := d.accountFor(ctx, repo, standing); err != nil {
				return err
			} else if a != nil {
				accounts = append(accounts, a)
			}
		}
		if len(accounts) == 0 {
			return nil
		}
		order := []forge.Conclusion{forge.Success, forge.Neutral, forge.ActionRequired}
		worst := slices.MaxFunc(accounts, func(a, b *account) int {
			return cmp.Compare(slices.Index(order, a.conclusion()), slices.Index(order, b.conclusion()))
		})
		run := worst.check(head, d.gate.PublicURL, note)
		for _, s := range standings {
			if s.MergeGroup == "" {
				run.Pulls = append(run.Pulls, s.Pull)
			}
		}
		if confidential, err := d.gate.Confidential(ctx, standings...); err != nil {
			return err
		} else if confidential {
			run.Summary = "This repository is public and is judged with the help of a private one, so the claims are only in the console.\n"
		}
		return d.gate.Post(ctx, repo, repo.Subject(worst.Pull, head), run, false, func(posted chain.Check) chain.Body { return Shown(posted) })
	})
}

// accountFor is nil where there is nothing to say. A merge group has no reviews
// of its own, and answers as its pull request does.
func (d *desk) accountFor(ctx context.Context, repo *inventory.Repo, s gate.Standing) (*account, error) {
	k, err := d.docketOf(ctx, repo, s)
	if k == nil {
		return nil, err
	}
	if !inUse(&k.policy) {
		// Agents that were removed leave a check to put right on this head. With a
		// policy that cannot be read, a check that was ever posted may be required.
		head := s.Head
		if k.broken() {
			head = ""
		}
		if shown, err := d.wasShown(ctx, repo, head); !shown {
			return nil, err
		}
	}
	if s.MergeGroup != "" {
		queued, err := d.docketOfPull(ctx, repo, s.Pull)
		if err != nil {
			return nil, err
		}
		k = cmp.Or(queued, k)
	}
	return d.accountOf(ctx, k)
}

// wasShown reports whether the check was ever posted on a head, or on any if head is empty.
func (d *desk) wasShown(ctx context.Context, repo *inventory.Repo, head string) (bool, error) {
	shown, err := store.ListOf[Shown](ctx, d.gate.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Commit: head, Limit: 1})
	return len(shown) > 0, err
}
