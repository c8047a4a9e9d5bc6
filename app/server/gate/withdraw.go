package gate

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// withdraw takes back a pass that the head earned as another pull request, against
// another base, or before it was closed. GitHub would honour it for as long as judging takes.
func (a *attempt) withdraw(ctx context.Context) error {
	if a.next.CheckName != RequiredCheck {
		return nil
	}
	if passed, err := a.PassedAt(ctx, a.repo, a.next.Head); passed == 0 {
		return err
	}
	stale := false
	err := a.settle(ctx, func(_ context.Context, last Standing) (bool, error) {
		stale = !last.Open || last.Head != a.next.Head || last.BaseRef != a.next.BaseRef || last.CheckName != RequiredCheck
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
	last := slices.IndexFunc(checks, func(posted store.Entry[chain.Check]) bool { return posted.Body.Name == RequiredCheck })
	if last < 0 || !publish.Conclusion(checks[last].Body.Conclusion).Passes() {
		return 0, err
	}
	return checks[last].Seq, nil
}
