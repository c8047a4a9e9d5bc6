package chain

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Verdict is a decision on a change, with all that it depended on.
type Verdict struct {
	// Snapshot is nil in an event that came from a list.
	Snapshot *fact.Snapshot `json:"snapshot"`
	Verdict  fact.Verdict   `json:"verdict"`
	// BaseRef is the branch that the change would land on.
	BaseRef string `json:"base_ref,omitempty"`
	// Check is the name of the check run that shows it.
	Check string `json:"check,omitempty"`
	// Trigger is what asked for it, such as "pull_request" or "merge_group".
	Trigger string `json:"trigger,omitempty"`
	// Title and Author are the pull request's, as they were then.
	Title  string `json:"title,omitempty"`
	Author string `json:"author,omitempty"`
}

// The names of a verdict's labels.
const (
	LabelDecision = "decision"
	LabelMode     = "mode"
	LabelRule     = "rule"
	LabelNode     = "node"
	// LabelPolicy tells apart the policies that judged, so that a report need
	// open only one snapshot of each.
	LabelPolicy = "policy"
)

// Type implements [Body].
func (Verdict) Type() Type { return Type{KindVerdict, "verdict"} }

// Labels gives the decision, the policy, each rule and node that has a finding,
// and the mode if the verdict could not block.
func (v Verdict) Labels() []Label {
	labels := []Label{{LabelDecision, string(v.Verdict.Decision)}}
	if v.Verdict.Mode == fact.Observe {
		labels = append(labels, Label{LabelMode, string(fact.Observe)})
	}
	for _, finding := range v.Verdict.Findings {
		labels = append(labels, Label{LabelRule, finding.RuleID}, Label{LabelNode, finding.NodeID})
	}
	return append(labels, policyLabel(v.BaseRef, v.Snapshot))
}

// policyLabel has no value if the snapshot's base has no policy.
func policyLabel(branch string, s *fact.Snapshot) Label {
	if s == nil || s.Base.Policy == nil {
		return Label{Name: LabelPolicy}
	}
	return Label{LabelPolicy, PolicyID(branch, s.Base.Policy)}
}

// PolicyID is the value of [LabelPolicy] for a policy on a branch.
func PolicyID(branch string, p *fact.Policy) string {
	return Sum(fmt.Appendf(nil, "%q %s %q", branch, p.Mode, p.Documents)).String()[:16]
}

// Keys says which keys may sign the events after it. Every chain starts with one.
type Keys struct {
	Active []PublicKey `json:"active"`
	// Previous is the hash of the chain's last Keys event, so that these events
	// can be followed without reading those between them.
	Previous Hash `json:"previous,omitzero"`
}

// Type implements [Body].
func (Keys) Type() Type { return Type{KindChange, "keys"} }

// An Erasure records that excerpts were destroyed.
type Erasure struct {
	Excerpts []Hash `json:"excerpts"`
	Reason   string `json:"reason"`
}

// Type implements [Body].
func (Erasure) Type() Type { return Type{KindChange, "excerpt.erased"} }

// A Rebuild records that the listing tables were made again from the chain.
type Rebuild struct {
	// Listed is the last seq that the old tables knew. If it is above the seq
	// before this event's, the chain had lost its tail.
	Listed int64 `json:"listed"`
	// Skipped counts the rows that were left out because they do not verify.
	Skipped int `json:"skipped,omitempty"`
}

// Type implements [Body].
func (Rebuild) Type() Type { return Type{KindChange, "listing.rebuilt"} }

// A SelfCheck records whether the database still guards the evidence.
type SelfCheck struct {
	Role string `json:"role"`
	// Owner is set if that role could remove the triggers.
	Owner    bool     `json:"owner"`
	Problems []string `json:"problems,omitempty"`
}

// Type implements [Body].
func (SelfCheck) Type() Type { return Type{KindPlatform, "self_check"} }

// Labels gives the outcome, "passed" or "failed".
func (c SelfCheck) Labels() []Label {
	if len(c.Problems) > 0 {
		return []Label{{"outcome", "failed"}}
	}
	return []Label{{"outcome", "passed"}}
}

// A Replay records that decisions were run again: the one that its subject
// refers to, or else all of the chain's.
type Replay struct {
	Deep      bool `json:"deep,omitempty"`
	Identical int  `json:"identical"`
	Different int  `json:"different"`
	// Failed counts those that could not be run.
	Failed int `json:"failed,omitempty"`
}

// Type implements [Body].
func (Replay) Type() Type { return Type{KindAccess, "replay"} }

// An Export records that evidence left the ledger.
type Export struct {
	// Form is "bundle", "statement", or the format of a report.
	Form string `json:"form"`
	// View, From and To are a report's. Both days are included.
	View string `json:"view,omitempty"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Type implements [Body].
func (Export) Type() Type { return Type{KindAccess, "export"} }
