package claimcheck

import (
	"context"
	"errors"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A status is where the claims on one head stand, all read from the ledger.
type status struct {
	*judgedHead
	// claims holds the last word on each obligation, and waiting those with none yet.
	claims    []store.Entry[Claim]
	waiting   []store.Entry[Step]
	dismissed map[int64]bool
	// outdated has the seqs of the claims on a diff against another base.
	outdated map[int64]bool

	unmet   []fact.RequiredClaim
	doubted []string
	// trouble says why there is no telling what is unmet.
	trouble string
	// acceptor gave their word for the head.
	acceptor string
}

func (c *Checker) statusOf(ctx context.Context, h *judgedHead) (*status, error) {
	a := &status{judgedHead: h, dismissed: map[int64]bool{}, outdated: map[int64]bool{}}
	acceptances, err := every[Acceptance](ctx, c.Ledger, h.events())
	if err != nil {
		return nil, err
	}
	for _, acceptance := range acceptances {
		if acceptance.Body.BaseRef == h.BaseRef {
			a.acceptor = acceptance.Subject.Actor
		}
	}
	err = c.load(ctx, a)
	if _, broken := errors.AsType[*chain.Fault](err); broken {
		a.trouble, err = "The ledger's record of these claims does not verify.", nil
	} else if h.broken() && !inUse(&h.policy) {
		a.trouble = "The base branch's policy cannot be read, and it may require a claim."
	}
	return a, err
}

func (c *Checker) load(ctx context.Context, a *status) error {
	openings := a.events()
	openings.Labels = []chain.Label{opening()}
	opened, openErr := every[Step](ctx, c.Ledger, openings)
	made, claimErr := claimsOn(ctx, c.Ledger, a.events())
	dismissals, dismissErr := every[Dismissal](ctx, c.Ledger, a.events())
	retargeted, baseErr := c.retargeted(ctx, a.judgedHead)
	if err := errors.Join(openErr, claimErr, dismissErr, baseErr); err != nil {
		return err
	}
	for _, dismissal := range dismissals {
		a.dismissed[dismissal.Body.Review] = true
	}
	var judged []claims.Claim
	for _, e := range made {
		a.outdated[e.Seq] = e.Seq < retargeted || slices.ContainsFunc(opened, func(step store.Entry[Step]) bool {
			return step.Body.Action == Begun && step.Seq < retargeted && isUnder(e, step)
		})
		claim := e.Body.judged()
		claim.Dismissed = a.dismissed[e.Body.Review] || a.outdated[e.Seq]
		judged = append(judged, claim)
	}
	for _, last := range claims.Latest(judged, a.Head) {
		a.claims = append(a.claims, made[slices.IndexFunc(made, func(e store.Entry[Claim]) bool {
			return e.Body.Obligation == last.Snapshot.Obligation && e.Body.At.Equal(last.Snapshot.At)
		})])
	}
	a.waiting = slices.DeleteFunc(opened, func(step store.Entry[Step]) bool {
		return slices.ContainsFunc(made, func(e store.Entry[Claim]) bool { return isUnder(e, step) })
	})
	a.unmet = claims.Unmet(a.policy.Claims, a.touched(), a.Head, judged)
	a.doubted = claims.Doubted(a.policy.Claims, a.Head, judged)
	return nil
}

// isUnder reports a claim that ends the obligation which a step opened.
func isUnder(claim store.Entry[Claim], step store.Entry[Step]) bool {
	return claim.Subject.Actor == step.Subject.Actor && claim.Body.Obligation.Capability == step.Body.Capability
}

// retargeted is the seq of the verdict with which the head got its present base, or 0 if it had no other.
func (c *Checker) retargeted(ctx context.Context, h *judgedHead) (seq int64, err error) {
	verdicts, err := every[chain.Verdict](ctx, c.Ledger, h.events())
	for i := 1; i < len(verdicts); i++ {
		if verdicts[i].Body.BaseRef != verdicts[i-1].Body.BaseRef {
			seq = verdicts[i].Seq
		}
	}
	return seq, err
}

// pending lists the capabilities that wait for a sound claim or for a person.
func (a *status) pending() []string {
	pending := slices.Clone(a.doubted)
	for _, required := range a.unmet {
		pending = append(pending, required.Capability)
	}
	slices.Sort(pending)
	return slices.Compact(pending)
}

func (a *status) isWanting() bool { return a.trouble != "" || len(a.unmet)+len(a.doubted) > 0 }

// conclusion is never a failure, since a person can always answer for a head.
func (a *status) conclusion() forge.Conclusion {
	switch {
	case !a.isWanting(), a.acceptor != "":
		return forge.Success
	case a.verdict.Mode == fact.Observe:
		return forge.Neutral
	}
	return forge.ActionRequired
}
