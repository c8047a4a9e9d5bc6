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
func (c *Checker) press(ctx context.Context, repo *inventory.Repo, named *chain.Event, request approval.Request) error {
	if !named.Is(chain.Verdict{}) {
		return nil
	}
	seen, err := chain.Decode[chain.Verdict](named)
	if err != nil {
		return err
	}
	h, err := c.headOfPull(ctx, repo, named.Subject.PR)
	if h == nil || !h.Open || h.Head != named.Subject.Commit || h.BaseRef != seen.BaseRef {
		return err
	}
	err = c.accept(ctx, h, request.Actor)
	denial, denied := errors.AsType[approval.Denial](err)
	if err != nil && !denied {
		return err
	}
	return c.show(ctx, repo, h.Head, string(denial))
}

func (c *Checker) accept(ctx context.Context, h *judgedHead, actor forge.Account) error {
	a, err := c.statusOf(ctx, h)
	if err != nil || !a.isWanting() {
		return err
	}
	acceptance := Acceptance{ActorID: actor.ID, BaseRef: h.BaseRef, Capabilities: a.pending()}
	if acceptance.Exception, acceptance.SelfApproved, err = c.Approvals.Qualify(ctx, h.repo, h.Pull, h.policy, actor); err != nil {
		return err
	}
	_, err = c.Ledger.Append(ctx, h.draft(actor.Login, fmt.Sprintf("%s/%s/%d", h.Head, h.BaseRef, actor.ID), acceptance))
	return err
}
