package claimcheck

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A submission is how an agent ended an obligation, with the evidence that its
// way of working gives. What the ledger knows is added when it is recorded.
type submission struct {
	Agent      fact.Agent
	Capability string
	Ending     claims.Ending
	Evidence   claims.Evidence
	Name, Text string
	Review     int64
	// made is when, by the forge's clock or ours.
	made time.Time
}

// record judges a submission and appends the claim. A repeat gives the first one
// again. An agent's claims take turns, so each is judged on all those before it.
func (c *Checker) record(ctx context.Context, h *judgedHead, s submission) (claim store.Entry[Claim], err error) {
	o := h.obligation(s.Agent, s.Capability)
	err = c.Queue.InTurn(ctx, fmt.Sprintf("trust %s %s", h.Tenant, o.Agent), func(ctx context.Context) error {
		earlier, err := claimsOn(ctx, c.Ledger, h.under(o))
		if err != nil {
			return err
		}
		snapshot, err := c.snapshotOf(ctx, h, s, earlier)
		if err != nil {
			return err
		}
		receipt, err := c.Ledger.Append(ctx, h.draft(o.Agent, s.once(o, earlier), Claim{
			Snapshot: snapshot, Verdict: claims.Judge(snapshot), Obligation: o, At: snapshot.At,
			Name: s.Name, Review: s.Review, Text: fact.Excerpt(s.Text),
		}))
		if err == nil {
			claim, err = store.GetOf[Claim](ctx, c.Ledger, h.Tenant, receipt.Seq)
		}
		return err
	})
	return claim, err
}

// once makes a review one claim for good. A call to a tool repeats only the
// obligation's last claim, so that an agent can return to an earlier opinion.
func (s submission) once(o claims.Obligation, earlier []store.Entry[Claim]) string {
	if s.Review != 0 {
		return fmt.Sprintf("review %d/%s", s.Review, s.Capability)
	}
	encoded, _ := json.Marshal(s) // plain data, which always encodes
	digest, place := chain.Sum(encoded).String(), len(earlier)
	if place > 0 && strings.HasSuffix(earlier[place-1].Once, digest) {
		place--
	}
	return fmt.Sprintf("%s/%d/%s", o.Head, place, digest)
}

func (c *Checker) snapshotOf(ctx context.Context, h *judgedHead, s submission, earlier []store.Entry[Claim]) (*claims.Snapshot, error) {
	agents, err := c.agents(ctx, h.Tenant)
	if err != nil {
		return nil, err
	}
	o, now := h.obligation(s.Agent, s.Capability), c.Now().UTC()
	s.Evidence.Failed = slices.ContainsFunc(earlier, func(e store.Entry[Claim]) bool { return e.Body.Snapshot.Ending == claims.Failure })
	s.Evidence.Refused, err = c.wasRefused(ctx, h, s.made)
	return &claims.Snapshot{
		Format: claims.Format, Engine: fact.Engine, At: now, Obligation: o, Mode: s.Agent.SeenAs(), Ending: s.Ending,
		Policy:   claims.PolicyFor(o.Capability, h.policy.Claims),
		Trust:    claims.Assess(agents[o.Agent].history, o.Agent, o.Capability, now),
		Evidence: s.Evidence,
	}, err
}

// wasRefused reports whether the head stood refused at a moment. A bot that was
// quicker than the verdict is not blamed for it. GitHub's times are whole seconds.
func (c *Checker) wasRefused(ctx context.Context, h *judgedHead, moment time.Time) (refused bool, err error) {
	verdicts, err := every[chain.Verdict](ctx, c.Ledger, h.events())
	for _, v := range verdicts {
		if !v.Time.Truncate(time.Second).After(moment) {
			refused = v.Body.Verdict.Decision == fact.Refused
		}
	}
	return refused, err
}
