package gate

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// withdraw takes back a pass that the head earned as another pull request, against
// another base, or before it was closed. GitHub would honour it for as long as judging takes.
func (a *attempt) withdraw(ctx context.Context) error {
	if a.next.CheckName != forge.RequiredCheck {
		return nil
	}
	if passed, err := a.PassedAt(ctx, a.repo, a.next.Head); passed == 0 {
		return err
	}
	stale := false
	err := a.settle(ctx, func(_ context.Context, last Standing) (bool, error) {
		stale = !last.Open || last.Head != a.next.Head || last.BaseRef != a.next.BaseRef || last.CheckName != forge.RequiredCheck
		return stale, nil
	})
	if err != nil || !stale {
		return err
	}
	return a.show(ctx, a.repo, a.next.check(), false)
}

// PassedAt is the seq at which the required check on a commit was last posted,
// if it then let a merge through. Otherwise it is zero.
func (g *Gate) PassedAt(ctx context.Context, repo *inventory.Repo, commit string) (int64, error) {
	checks, err := store.ListOf[chain.Check](ctx, g.Ledger, store.Query{Tenant: repo.Tenant(), Repos: []int64{repo.ID}, Commit: commit})
	last := slices.IndexFunc(checks, func(posted store.Entry[chain.Check]) bool { return posted.Body.Name == forge.RequiredCheck })
	if last < 0 || !forge.Conclusion(checks[last].Body.Conclusion).Passes() {
		return 0, err
	}
	return checks[last].Seq, nil
}

// hold has a head that is new blocked while it is judged, on a forge where a
// check that is missing blocks nothing.
func (a *attempt) hold(ctx context.Context) error {
	last, err := a.GroupStanding(ctx, a.repo, a.next.Pull, a.next.MergeGroup)
	if err != nil || last.check() == a.next.check() {
		return err
	}
	pending := forge.Check{Name: a.next.CheckName, Head: a.next.Head, Pulls: pullsOf([]Standing{a.next}), Title: publish.JudgingTitle}
	return a.Queue.InTurn(ctx, a.next.check().turn(a.repo), func(ctx context.Context) error { return a.repo.Forge.HoldCheck(ctx, pending) })
}
