package claimcheck

import (
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/replay/rerun"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// The names of the labels on these events.
const (
	LabelAgent      = "agent"
	labelCapability = "capability"
	LabelOutcome    = "outcome"
	labelStep       = "step"
)

// A Claim is the judgement of how an agent ended an obligation. It replays like
// a verdict. Its Subject's Actor is the agent, and it refers to the change's verdict.
type Claim struct {
	// Snapshot is nil in an event that came from a list, so what a score needs of
	// it is repeated in Obligation and At.
	Snapshot   *claims.Snapshot  `json:"snapshot"`
	Verdict    claims.Result     `json:"verdict"`
	Obligation claims.Obligation `json:"obligation"`
	At         time.Time         `json:"at"`
	// Name is what the agent was called at the time.
	Name string `json:"name"`
	// Review is the id of an observed bot's review.
	Review int64 `json:"review,omitempty"`
	// Text is what a protocol agent said.
	Text fact.Excerpt `json:"text,omitempty"`
}

// Type implements [chain.Body].
func (Claim) Type() chain.Type { return chain.Type{Kind: chain.KindVerdict, Name: rerun.Claim} }

// Labels gives the capability and the outcome.
func (c Claim) Labels() []chain.Label {
	return []chain.Label{{Name: labelCapability, Value: c.Obligation.Capability}, {Name: LabelOutcome, Value: string(c.Verdict.Outcome)}}
}

// Violations says what the claim's checks found wrong, if anything.
func (c Claim) Violations() string {
	var found []string
	for _, check := range c.Verdict.Checks {
		if check.Status == claims.Violation {
			found = append(found, check.ID+": "+check.Detail)
		}
	}
	return strings.Join(found, " ")
}

// A Step is one thing that happened under an obligation. Its Subject names the
// agent, the pull request and the head.
type Step struct {
	Capability string `json:"capability"`
	Action     Action `json:"action"`
	// Base and Pages fix the diff when the work is begun.
	Base  string `json:"base,omitempty"`
	Pages int    `json:"pages,omitempty"`
	// Page is the one that was fetched.
	Page int          `json:"page,omitempty"`
	Note fact.Excerpt `json:"note,omitempty"`
}

// An Action is the sort of a step.
type Action string

// The first two open an obligation. Only the others are the agent's own activity.
const (
	Requested Action = "requested"
	Begun     Action = "begun"
	Fetched   Action = "fetched"
	Noted     Action = "noted"
)

// Type implements [chain.Body].
func (Step) Type() chain.Type { return chain.Type{Kind: chain.KindAccess, Name: "claim.step"} }

// Labels gives the capability, and marks the steps that open an obligation.
func (s Step) Labels() []chain.Label {
	labels := []chain.Label{{Name: labelCapability, Value: s.Capability}}
	if s.Action == Requested || s.Action == Begun {
		labels = append(labels, opening())
	}
	return labels
}

func opening() chain.Label { return chain.Label{Name: labelStep, Value: "opening"} }

// A Dismissal records that a review which made claims was dismissed.
type Dismissal struct {
	Review int64 `json:"review"`
}

// Type implements [chain.Body].
func (Dismissal) Type() chain.Type {
	return chain.Type{Kind: chain.KindChange, Name: "claim.dismissed"}
}

// An Acceptance is a person's word for one head, in place of the claims that it
// lacks. The Subject's Actor is that person.
type Acceptance struct {
	ActorID int64 `json:"actor_id"`
	// BaseRef is the only branch for which it holds.
	BaseRef string `json:"base_ref"`
	// Capabilities are those that were waiting.
	Capabilities []string `json:"capabilities,omitempty"`
	// Exception and SelfApproved are as in [chain.Acceptance].
	Exception    bool `json:"exception,omitempty"`
	SelfApproved bool `json:"self_approved,omitempty"`
}

// Type implements [chain.Body].
func (Acceptance) Type() chain.Type {
	return chain.Type{Kind: chain.KindChange, Name: "claims.accepted"}
}

// Shown is a check run of claims that was posted.
type Shown chain.Check

// Type implements [chain.Body].
func (Shown) Type() chain.Type {
	return chain.Type{Kind: chain.KindEnforcement, Name: "claims.published"}
}

// An Incident is a fault in a merged pull request, with what it cost the agents
// that vouched for it. The Subject's Actor reported it.
type Incident struct {
	Incident claims.Incident      `json:"incident"`
	Summary  fact.Excerpt         `json:"summary,omitempty"`
	Flags    []claims.Attestation `json:"flags"`
}

// Type implements [chain.Body].
func (Incident) Type() chain.Type {
	return chain.Type{Kind: chain.KindChange, Name: "incident.reported"}
}

// Agents lists those that the incident counts against.
func (i Incident) Agents() (ids []string) {
	for _, flag := range i.Flags {
		ids = append(ids, flag.Obligation.Agent)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Labels gives those agents.
func (i Incident) Labels() (labels []chain.Label) {
	for _, id := range i.Agents() {
		labels = append(labels, chain.Label{Name: LabelAgent, Value: id})
	}
	return labels
}
