package claimcheck

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// press accepts only the head and the base that its presser saw. It puts a denial on the check run.
func (d *Checker) press(ctx context.Context, repo *inventory.Repo, named *chain.Event, request approval.Request) error {
	if !named.Is(chain.Verdict{}) {
		return nil
	}
	seen, err := chain.Decode[chain.Verdict](named)
	if err != nil {
		return err
	}
	k, err := d.headOfPull(ctx, repo, named.Subject.PR)
	if k == nil || !k.Open || k.Head != named.Subject.Commit || k.BaseRef != seen.BaseRef {
		return err
	}
	err = d.accept(ctx, k, request.Actor)
	denial, denied := errors.AsType[approval.Denial](err)
	if err != nil && !denied {
		return err
	}
	return d.show(ctx, repo, k.Head, string(denial))
}

func (d *Checker) accept(ctx context.Context, k *judgedHead, actor forge.Account) error {
	a, err := d.statusOf(ctx, k)
	if err != nil || !a.isWanting() {
		return err
	}
	acceptance := Acceptance{ActorID: actor.ID, BaseRef: k.BaseRef, Capabilities: a.pending()}
	if acceptance.Exception, acceptance.SelfApproved, err = d.Approvals.Qualify(ctx, k.repo, k.Pull, k.policy, actor); err != nil {
		return err
	}
	_, err = d.Ledger.Append(ctx, k.draft(actor.Login, fmt.Sprintf("%s/%s/%d", k.Head, k.BaseRef, actor.ID), acceptance))
	return err
}
