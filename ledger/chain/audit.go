package chain

import "fmt"

// The events that answer an auditor's questions about the others.

// A Break is the alarm that a chain failed verification. It goes into that
// chain, or into the platform's if that one can no longer be extended.
type Break struct {
	Tenant string `json:"tenant"`
	Seq    int64  `json:"seq"`
	Cause  string `json:"cause"`
}

// LabelChain names the chain that a [Break] is about.
const LabelChain = "chain"

// Type implements [Body].
func (Break) Type() Type { return Type{KindPlatform, "chain.broken"} }

// Labels gives the chain.
func (b Break) Labels() []Label { return []Label{{LabelChain, b.Tenant}} }

func (b Break) String() string { return fmt.Sprintf("At event %d of %s: %s", b.Seq, b.Tenant, b.Cause) }

// A Verification records that a chain held up to a seq: because the Subject's
// Actor asked, or for the first time since a [Break].
type Verification struct {
	Seq      int64 `json:"seq"`
	Hash     Hash  `json:"hash"`
	Restored bool  `json:"restored,omitempty"`
}

// Type implements [Body].
func (Verification) Type() Type { return Type{KindAccess, "chain.verified"} }

// Commits are those that a merge or a bypass brought onto a branch, under the
// ids that they have there. The Subject refers to that event.
type Commits struct {
	IDs []string `json:"ids"`
}

// LabelCommit is one of those ids.
const LabelCommit = "commit"

// Type implements [Body].
func (Commits) Type() Type { return Type{KindChange, "commits.landed"} }

// Labels gives each commit.
func (c Commits) Labels() (labels []Label) {
	for _, id := range c.IDs {
		labels = append(labels, Label{LabelCommit, id})
	}
	return labels
}

// A Reason is given afterwards for an [Acceptance] that had none, by the person
// who accepted. The Subject refers to the acceptance.
type Reason struct {
	Text string `json:"text"`
}

// Type implements [Body].
func (Reason) Type() Type { return Type{KindChange, "acceptance.explained"} }
