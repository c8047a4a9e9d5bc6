package fact

import "slices"

// A Decision is the answer to a change.
type Decision string

// The three answers.
const (
	Allowed        Decision = "allowed"
	ReviewRequired Decision = "review_required"
	Refused        Decision = "refused"
)

// Rank orders decisions: the higher, the worse. The empty one is lowest.
func (d Decision) Rank() int {
	return slices.Index([]Decision{Allowed, ReviewRequired, Refused}, d) + 1
}

// A Severity says what a finding does to the decision.
type Severity string

// An error refuses, a review asks a person, a warning only shows.
const (
	Error   Severity = "error"
	Review  Severity = "review"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Rank orders severities: the higher, the more severe.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Warning, Review, Error}, s) + 1
}

// A Mode says whether a decision blocks.
type Mode string

// Observe records and shows the same decision as Enforce, and never blocks.
const (
	Enforce Mode = "enforce"
	Observe Mode = "observe"
)

// A Verdict is what Decide concludes from a snapshot.
type Verdict struct {
	Decision Decision  `json:"decision"`
	Findings []Finding `json:"findings"`
	Mode     Mode      `json:"mode"`
	// Governed is false when the base declares no architecture.
	Governed bool      `json:"governed"`
	Skipped  []Skipped `json:"skipped,omitempty"`
	// Inputs are the other repositories that were read.
	Inputs []Input `json:"inputs,omitempty"`
	Engine string  `json:"engine"`
}

// A Finding is one rule tripped at one place.
type Finding struct {
	RuleID         string   `json:"rule_id"`
	Severity       Severity `json:"severity"`
	NodeID         string   `json:"node_id"`
	RelationshipID string   `json:"relationship_id,omitempty"`
	// ControlID is the control that a finding on logs breaks. For the other keys of
	// a control, RuleID is the control's id.
	ControlID string `json:"control_id,omitempty"`
	// Target is the node or host at the far end of an offending edge.
	Target string `json:"target,omitempty"`
	// Repo is set where Path lies in another repository.
	Repo            string  `json:"repo,omitempty"`
	Path            string  `json:"path"`
	Line            int     `json:"line"`
	EndLine         int     `json:"end_line,omitempty"`
	Summary         string  `json:"summary"`
	EvidenceExcerpt Excerpt `json:"evidence_excerpt"`
	// FixGuidance is prose. Lines indented by four spaces are text to paste.
	FixGuidance string `json:"fix_guidance"`
	// Fingerprint is unique within a verdict, and survives moved lines,
	// reformatting and renames within a node. For a finding about a whole file
	// it follows the content, so an acceptance covers nothing new.
	Fingerprint string `json:"fingerprint"`
	Trace       []Step `json:"trace"`
	// Clauses are those that a finding under a pack bears on.
	Clauses []Clause `json:"clauses,omitempty"`
	// Lowered marks an error that the change's own policy edit would permit.
	Lowered bool `json:"lowered,omitempty"`
	// Approvers are those of the scoped entries that match a finding which asks for
	// review. One of them must accept it. With none, the policy's plain approvers do.
	Approvers []string `json:"approvers,omitempty"`
	// Waiver is the live waiver that made this finding a warning.
	Waiver *Waiver `json:"waiver,omitempty"`
	// SuggestedWaiver is the config text that would lower an error, for an
	// urgent fix.
	SuggestedWaiver string `json:"suggested_waiver,omitempty"`
}

// NeedsOthersThan reports whether someone who could accept the finding while it had those
// Approvers no longer can, as when its code has moved to a path with approvers of its own.
func (f Finding) NeedsOthersThan(former []string) bool {
	isDropped := func(who string) bool { return !slices.Contains(f.Approvers, who) }
	return len(f.Approvers) > 0 && (len(former) == 0 || slices.ContainsFunc(former, isDropped))
}
