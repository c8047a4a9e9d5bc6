package gate

import (
	"context"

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
	if passes, err := a.showsPass(ctx); !passes {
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

// showsPass reports whether the required check that was last posted on the head lets a merge through.
func (a *attempt) showsPass(ctx context.Context) (bool, error) {
	checks, err := store.ListOf[chain.Check](ctx, a.Ledger, store.Query{Tenant: a.next.Tenant, Repos: []int64{a.repo.ID}, Commit: a.next.Head})
	for _, posted := range checks {
		if posted.Body.Name == RequiredCheck {
			return publish.Conclusion(posted.Body.Conclusion).Passes(), nil
		}
	}
	return false, err
}
