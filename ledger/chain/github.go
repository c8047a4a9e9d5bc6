package chain

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// The events that tell what happened on GitHub around a verdict. Each one's
// Subject names the repository and, where there is one, the verdict it refers to.

// A Check is a check run that was posted.
type Check struct {
	ID         int64  `json:"id"`
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
	Title      string `json:"title"`
}

// Type implements [Body].
func (Check) Type() Type { return Type{KindEnforcement, "check.published"} }

// Comments are what a pull request's conversation was brought to show.
type Comments struct {
	// Summary is the id of the one comment that is edited in place.
	Summary int64 `json:"summary"`
	// Inline holds the fingerprints of the findings that have a comment on their line.
	Inline []string `json:"inline,omitempty"`
	// Asked are all the approvers who have been asked to review the pull request so far.
	Asked []string `json:"asked,omitempty"`
}

// Type implements [Body].
func (Comments) Type() Type { return Type{KindEnforcement, "comments.published"} }

// An Explanation is a model's prose on findings. It decides nothing.
type Explanation struct {
	Notes []Note `json:"notes"`
}

// A Note is the Markdown under one finding. It may quote evidence, so it can be erased.
type Note struct {
	Fingerprint string       `json:"fingerprint"`
	Text        fact.Excerpt `json:"text"`
}

// Type implements [Body].
func (Explanation) Type() Type { return Type{KindEnforcement, "explanation.written"} }

// An Acceptance is a person's yes to findings that asked for review. The
// Subject's Actor is that person.
type Acceptance struct {
	ActorID int64 `json:"actor_id"`
	// BaseRef is the only branch for which it holds.
	BaseRef string `json:"base_ref"`
	// Via is "button", "comment" or "console".
	Via    string `json:"via"`
	Reason string `json:"reason,omitempty"`
	// Exception marks a repository admin whom the policy does not name as an approver.
	Exception bool `json:"exception,omitempty"`
	// SelfApproved marks someone with a hand in the change, as the policy allowed.
	SelfApproved bool       `json:"self_approved,omitempty"`
	Findings     []Accepted `json:"findings"`
}

// An Accepted is one finding that an acceptance covers.
type Accepted struct {
	Fingerprint string `json:"fingerprint"`
	RuleID      string `json:"rule_id"`
	Path        string `json:"path"`
	Summary     string `json:"summary"`
	// Lowered marks an error that the change's own policy edit permits.
	Lowered bool `json:"lowered,omitempty"`
}

// Type implements [Body].
func (Acceptance) Type() Type { return Type{KindChange, "findings.accepted"} }

// A Merge brought a change onto a governed branch. The Subject's Commit is the
// branch's new commit, and its Actor merged or pushed.
type Merge struct {
	Branch string `json:"branch"`
	// Head is the commit that was proposed.
	Head   string `json:"head"`
	Author string `json:"author,omitempty"`
	// Decision and Mode are the verdict's, if there was one.
	Decision fact.Decision `json:"decision,omitempty"`
	Mode     fact.Mode     `json:"mode,omitempty"`
	// Approvers are the people with write access who approved that head. Acceptors accepted its findings.
	Approvers []string `json:"approvers,omitempty"`
	Acceptors []string `json:"acceptors,omitempty"`
	// Strays are commits that were pushed with a pull request's merge, and are no part of it.
	Strays []string `json:"strays,omitempty"`
	// Edited are files that a merge commit changed beyond merging.
	Edited []string `json:"edited,omitempty"`
	// Gap is the seq of a [Gap] in which the verdict was lost. Its check still told how it ended.
	Gap int64 `json:"gap,omitempty"`
}

// Type implements [Body].
func (Merge) Type() Type { return Type{KindChange, "merge"} }

// A Bypass is a merge or a direct push that had no passing verdict.
type Bypass struct {
	Merge Merge  `json:"merge"`
	Cause string `json:"cause"`
}

// Type implements [Body].
func (Bypass) Type() Type { return Type{KindChange, "bypass"} }

// MergeOf returns the merge in an event that is a [Merge] or a [Bypass].
func MergeOf(event *Event) (Merge, error) {
	if event.Is(Merge{}) {
		return Decode[Merge](event)
	}
	bypass, err := Decode[Bypass](event)
	return bypass.Merge, err
}

// A PolicyChange put another policy in force on a branch. The Subject's Actor
// pushed or merged it.
type PolicyChange struct {
	Branch string `json:"branch"`
	// Before is the branch's earlier tip, if it is known.
	Before    string   `json:"before,omitempty"`
	Author    string   `json:"author,omitempty"`
	Approvers []string `json:"approvers,omitempty"`
	Acceptors []string `json:"acceptors,omitempty"`
	// Changes says in words what differs. Documents is empty once the policy is gone.
	Changes   []string        `json:"changes,omitempty"`
	Documents []fact.Document `json:"documents,omitempty"`
	// Policy is the one that came into force. It is nil if there is none, in an event
	// that came from a list, and in one from release 1.0.
	Policy *fact.Policy `json:"policy,omitempty"`
}

// Type implements [Body].
func (PolicyChange) Type() Type { return Type{KindChange, "policy.published"} }

// An Impact is what a proposed central policy would do to other repositories.
type Impact struct {
	Repos []fact.Affected `json:"repos,omitempty"`
	// Unmatched are the names and globs of the proposed policy that match no repository.
	Unmatched []fact.RepoPattern `json:"unmatched,omitempty"`
}

// Type implements [Body].
func (Impact) Type() Type { return Type{KindEnforcement, "impact.assessed"} }

// An Installation is a change in what the App may see of an account.
type Installation struct {
	ID      int64  `json:"id"`
	Account string `json:"account"`
	// Action is GitHub's word, such as "created", "suspend", "removed" or "renamed".
	Action string   `json:"action"`
	Repos  []string `json:"repos,omitempty"`
}

// Type implements [Body].
func (Installation) Type() Type { return Type{KindChange, "installation.changed"} }

// A Failure is a change that the server could not judge.
type Failure struct {
	Cause string `json:"cause"`
}

// Type implements [Body].
func (Failure) Type() Type { return Type{KindPlatform, "evaluation.failed"} }

// A Gap records that the chain has lost events, as it does when the database is
// restored from a backup. Later events reuse their seqs.
type Gap struct {
	// Checkpoint is the proof, as one of the server's own checks showed it: the
	// chain once had an event at Lost, which it no longer has.
	Checkpoint string `json:"checkpoint"`
	Lost       int64  `json:"lost"`
	// Passed says that the check passed the Subject's commit, and was about to be written over.
	Passed bool `json:"passed,omitempty"`
}

// Type implements [Body].
func (Gap) Type() Type { return Type{KindPlatform, "ledger.gap"} }

func (g Gap) String() string {
	return fmt.Sprintf("Events were lost, as in a restore: a signed checkpoint names seq %d, which the chain no longer has", g.Lost)
}

// A Redaction says what became of the posted copies of an erased excerpt. It
// refers to the [Erasure].
type Redaction struct {
	Replaced  []string `json:"replaced,omitempty"`
	Unreached []string `json:"unreached"`
}

// Type implements [Body].
func (Redaction) Type() Type { return Type{KindEnforcement, "excerpt.redacted"} }
