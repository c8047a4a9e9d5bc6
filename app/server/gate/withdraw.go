package gate

import (
	"context"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/results"
)

// withdraw takes back a pass that the head earned as another pull request, against
// another base, or before it was closed. The forge would honour it for as long as judging takes.
func (a *attempt) withdraw(ctx context.Context) error {
	if a.next.CheckName != forge.RequiredCheck {
		return nil
	}
	if passes, err := a.Results.MayPass(ctx, a.repo, a.next.Head); !passes {
		return err
	}
	err := a.settle(ctx, func(_ context.Context, last results.Standing) (bool, error) {
		return !last.Open || last.Head != a.next.Head || last.BaseRef != a.next.BaseRef || last.CheckName != forge.RequiredCheck, nil
	})
	if err != nil {
		return err
	}
	// An attempt that failed, or that runs beside this one, may have stored the withdrawal and not yet posted it.
	now, err := a.Results.GroupStanding(ctx, a.repo, a.next.Pull, a.next.MergeGroup)
	if err != nil || now.VerdictSeq != 0 {
		return err
	}
	return a.Poster.Show(ctx, a.repo, a.next.Check(), false)
}

// hold is for a head that has no result yet.
func (a *attempt) hold(ctx context.Context) error {
	last, err := a.Results.GroupStanding(ctx, a.repo, a.next.Pull, a.next.MergeGroup)
	if err != nil || last.Check() == a.next.Check() {
		return err
	}
	return a.Poster.Hold(ctx, a.repo, a.next)
}
