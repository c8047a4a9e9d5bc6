package chain

import "github.com/plumbgate/plumbgate/engine/fact"

// A Survey is what stood on a repository's default branch, at the Subject's
// Commit. It replays as a verdict does, and blocks nothing.
type Survey struct {
	// Snapshot is nil in an event that came from a list.
	Snapshot *fact.Snapshot `json:"snapshot"`
	Verdict  fact.Verdict   `json:"verdict"`
	Branch   string         `json:"branch"`
	// Cause is "first", "push", "weekly", "policy change", "waiver" or "request".
	Cause string `json:"cause"`
	// Since gives, by fingerprint, the UTC day of the first survey that had each finding.
	Since map[string]string `json:"since,omitempty"`
	Check Requirement       `json:"check"`
	// Loopholes are the settings that let a change round the check, each with its remedy.
	Loopholes []string `json:"loopholes,omitempty"`
	// Unrecorded are the moves of the branch, since the last survey, that the
	// ledger had no merge or bypass for. Each is recorded afterwards.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// Home is the repository that holds the architecture, and Sources are all the
	// others that the survey tells of.
	Home    string   `json:"home,omitempty"`
	Sources []string `json:"sources,omitempty"`
	Links   []Link   `json:"links,omitempty"`
	// Named are the names and globs of repositories in a central policy. Only its own survey has them.
	Named []fact.RepoPattern `json:"named,omitempty"`
}

// Type implements [Body].
func (Survey) Type() Type { return Type{KindVerdict, "survey"} }

// Labels gives the policy, if there is one.
func (s Survey) Labels() []Label { return []Label{policyLabel(s.Branch, s.Snapshot)} }

// PolicyID is empty if the branch has no policy. It needs the snapshot.
func (s Survey) PolicyID() string { return policyLabel(s.Branch, s.Snapshot).Value }

// A Requirement says whether a branch's protection asks for the check.
type Requirement string

// The requirements.
const (
	Required    Requirement = "required"
	AnySource   Requirement = "any source" // so anyone who can write can post a pass
	NotRequired Requirement = "not required"
)

// A Link is a call, a declared relationship, or both.
type Link struct {
	From     End  `json:"from"`
	To       End  `json:"to"`
	Declared bool `json:"declared,omitempty"`
	Observed bool `json:"observed,omitempty"`
	// Doubtful marks a call whose far end is a guess, or is no node.
	Doubtful bool `json:"doubtful,omitempty"`
}

// An End is a node with its type, or a host with none.
type End struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
}
