package fact

import "slices"

// Format is the version of the snapshot's stored form.
const Format = 1

// Engine is the version of the engine's meaning. It changes whenever the same
// input can get another verdict.
const Engine = "2.0.0"

// A Snapshot is all that a decision depends on. It holds evidence lines, never
// whole source files.
type Snapshot struct {
	Format int    `json:"format"`
	Engine string `json:"engine"`
	// Date is the UTC day, as 2006-01-02, against which waivers expire.
	Date string `json:"date"`
	// Repo is the repository's name in its account, as a central policy knows it.
	Repo    string  `json:"repo,omitempty"`
	Commits Commits `json:"commits"`
	// Inputs are the other repositories that were read.
	Inputs []Input `json:"inputs,omitempty"`
	// Standing asks for every violation in Head, rather than those that a
	// change adds. Base then holds the policy and no facts.
	Standing bool      `json:"standing,omitempty"`
	Changes  []Change  `json:"changes,omitempty"`
	Base     Side      `json:"base"`
	Head     Side      `json:"head"`
	Unread   []Unread  `json:"unread,omitempty"`
	Skipped  []Skipped `json:"skipped,omitempty"`
}

// Commits name what was compared. Head is empty for an uncommitted change.
type Commits struct {
	Base      string `json:"base,omitempty"`
	Head      string `json:"head,omitempty"`
	MergeBase string `json:"merge_base,omitempty"`
}

// An Input is another repository, at the commit that was read.
type Input struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
}

// A Change is one path that differs between the sides and is not skipped.
type Change struct {
	Path string `json:"path"`
	Role Role   `json:"role"`
	// BaseBlob is empty for an added file, HeadBlob for a deleted one.
	BaseBlob string `json:"base_blob,omitempty"`
	HeadBlob string `json:"head_blob,omitempty"`
	// Reached marks source that belongs to no node, and is judged as the code of the nodes that run it.
	Reached bool `json:"reached,omitempty"`
	// Added are the head's new or edited lines, in order. They are needed only
	// for a modified file that holds a fact or a step of a trace.
	Added []Hunk `json:"added,omitempty"`
}

// Deleted reports whether the head lacks the file.
func (c Change) Deleted() bool { return c.HeadBlob == "" && c.BaseBlob != "" }

// A Hunk is a run of new lines, and the base's lines that it replaces, if any.
type Hunk struct {
	Lines
	Replaces Lines `json:"replaces,omitzero"`
}

// Lines is a range of lines, counted from 1, with both ends included.
type Lines struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// A Role is the part that a file plays.
type Role string

// Only Source must belong to a node.
const (
	Source     Role = "source"   // code in a programming language
	Script     Role = "script"   // shell, SQL and Terraform: literal destinations only
	Manifest   Role = "manifest" // deployment, build and settings files
	PolicyFile Role = "policy"
)

// A Side is one tree: its policy, and its facts in the region that the change
// engages. Both sides cover the same region, so their findings subtract.
type Side struct {
	// Policy is nil when the side declares no architecture. On Head it is also
	// nil when the change leaves the policy alone; see [Snapshot.HeadPolicy].
	Policy        *Policy         `json:"policy,omitempty"`
	Endpoints     []Endpoint      `json:"endpoints,omitempty"`
	Logged        []Logged        `json:"logged,omitempty"`
	Uses          []Use           `json:"uses,omitempty"`
	Handlers      []Handler       `json:"handlers,omitempty"`
	Imports       []Import        `json:"imports,omitempty"`
	Accesses      []Access        `json:"accesses,omitempty"`
	Sent          []Sent          `json:"sent,omitempty"`
	Stored        []Stored        `json:"stored,omitempty"`
	Misconfigured []Misconfigured `json:"misconfigured,omitempty"`
	// Openings quote the first line of each changed file that may be a finding as
	// a whole, in the order of their paths.
	Openings []Site `json:"openings,omitempty"`
	// Searched lists the nodes of which Endpoints holds every call, so that a
	// missing call is known to be gone.
	Searched []string `json:"searched,omitempty"`
}

// TouchesPolicy reports whether the change edits any policy file.
func (s *Snapshot) TouchesPolicy() bool {
	return slices.ContainsFunc(s.Changes, func(change Change) bool { return change.Role == PolicyFile })
}

// HeadPolicy is the policy as it would be after the change, or nil for none.
func (s *Snapshot) HeadPolicy() *Policy {
	if s.TouchesPolicy() {
		return s.Head.Policy
	}
	return s.Base.Policy
}

// An Unread is a file that the change engages and that could not be read in full.
type Unread struct {
	// Repo is set, with no Path, for another repository that could not be opened.
	Repo string `json:"repo,omitempty"`
	Path string `json:"path"`
	Blob string `json:"blob,omitempty"`
	// Cause completes the sentence "This file cannot be judged: ...".
	Cause string `json:"cause"`
}

// A Skipped is a changed file that no rule applies to.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
