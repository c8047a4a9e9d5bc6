package rollup

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
	"unique"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Key names a change: a pull request, or a push that had none.
type Key struct {
	RepoID int64
	Pull   int
	// Push is the seq of a push's first event.
	Push int64
}

// KeyOf names the change that a verdict, an acceptance, a merge or a bypass is about.
func KeyOf(event *chain.Event) Key {
	key := Key{RepoID: event.Subject.RepoID, Pull: event.Subject.PR}
	if key.Pull == 0 {
		key.Push = cmp.Or(event.Subject.Refers, event.Seq)
	}
	return key
}

func changeTypes() []string {
	return chain.Types(chain.Verdict{}, chain.Acceptance{}, chain.Merge{}, chain.Bypass{})
}

// A State is where a change stands.
type State string

// The states of a change.
const (
	Open     State = "open"
	Merged   State = "merged"
	Bypassed State = "bypassed"
	// Closed is also the state of one that went into a branch that no policy governs.
	Closed State = "closed"
)

// A Change is a pull request or a push, with all that happened to it.
type Change struct {
	Key
	Repo, Title, Author, Branch string
	State                       State
	// Began is the time of its first event, and Updated that of its last.
	Began, Updated time.Time
	// Verdict is the seq of its latest verdict, if it has one, and Decision that one's.
	Verdict  int64
	Decision fact.Decision
	// Landing is the seq of its merge or bypass, if it has one.
	Landing  int64
	LandedBy string
	Findings []Finding

	head string
	// isGated says that its branch is one on which the check is required, if any is.
	isGated bool
	// isUnjudged says that it landed at a commit that had no verdict.
	isUnjudged bool
	judgements []judgement
	accepted   map[acceptedKey]accepted
}

// A judgement is a run of verdicts under one policy, which is nil for an ungoverned branch.
type judgement struct {
	policy      *Policy
	first, last time.Time
}

// An acceptance holds only for the branch for which it was given.
type acceptedKey struct{ branch, fingerprint string }

// An accepted has the approvers that its finding had then.
type accepted struct {
	resolution
	approvers []string
}

func (c *Change) clone() *Change {
	copied := *c
	copied.Findings, copied.judgements, copied.accepted = slices.Clone(c.Findings), slices.Clone(c.judgements), maps.Clone(c.accepted)
	return &copied
}

// ReadChange folds the one change that an event is about, straight from the
// ledger. It cannot tell a closed pull request from an open one.
func (r *Rollups) ReadChange(ctx context.Context, about *chain.Event) (*Change, error) {
	change, policies := &Change{Key: KeyOf(about)}, newPolicies(r.Ledger)
	q := store.Query{Tenant: about.Tenant, Types: changeTypes(), Repos: []int64{change.RepoID}, PR: change.Pull, Oldest: true, Damaged: func(*chain.Fault) {}}
	queries := []store.Query{q}
	if change.Pull == 0 {
		queries = []store.Query{q, q}
		queries[0].Seqs, queries[1].Refers = []int64{change.Push}, change.Push
	}
	for _, q := range queries {
		for event, err := range r.Ledger.All(ctx, q) {
			if err != nil {
				return nil, err
			}
			policy, err := policies.of(ctx, event)
			if err == nil {
				err = change.apply(event, policy)
			}
			if _, isDamaged := errors.AsType[*chain.Fault](err); err != nil && !isDamaged {
				return nil, err
			}
		}
	}
	return change, nil
}

// apply takes the change's next event. A verdict comes with the policy that judged.
func (c *Change) apply(event *chain.Event, policy *Policy) error {
	if c.Began.IsZero() {
		c.Began, c.State = event.Time, Open
	}
	c.Repo, c.Updated = intern(event.Subject.Repo), event.Time
	switch {
	case event.Is(chain.Merge{}), event.Is(chain.Bypass{}):
		merge, err := chain.MergeOf(event)
		c.land(event, merge)
		return err
	case c.Landing != 0:
		return nil // what comes after the merge has no bearing on what was merged
	case event.Is(chain.Verdict{}):
		verdict, err := chain.Decode[chain.Verdict](event)
		c.judge(event, verdict, policy)
		return err
	}
	acceptance, err := chain.Decode[chain.Acceptance](event)
	c.accept(event, acceptance)
	return err
}

// intern makes the many changes of one repository or one person share its name.
func intern(name string) string { return unique.Make(name).Value() }

func (c *Change) judge(event *chain.Event, verdict chain.Verdict, policy *Policy) {
	c.Title, c.Author = cmp.Or(verdict.Title, c.Title), intern(cmp.Or(verdict.Author, c.Author, event.Subject.Actor))
	c.Branch, c.isGated = intern(verdict.BaseRef), verdict.Check != forge.AdvisoryCheck
	c.track(event, verdict.Verdict.Findings, policy)
	c.State, c.Verdict, c.Decision, c.head = Open, event.Seq, verdict.Verdict.Decision, event.Subject.Commit
	if last := len(c.judgements) - 1; last >= 0 && c.judgements[last].policy == policy {
		c.judgements[last].last = event.Time
	} else {
		c.judgements = append(c.judgements, judgement{policy, event.Time, event.Time})
	}
}

func (c *Change) accept(event *chain.Event, acceptance chain.Acceptance) {
	if c.accepted == nil {
		c.accepted = map[acceptedKey]accepted{}
	}
	for _, f := range acceptance.Findings {
		approvers := cmp.Or(c.Finding(f.Fingerprint), &Finding{}).approvers
		c.accepted[acceptedKey{acceptance.BaseRef, f.Fingerprint}] = accepted{resolution{Accepted, event.Seq, event.Subject.Actor}, approvers}
	}
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Outcome == Unresolved {
			c.grade(f, event)
		}
	}
}

func (c *Change) land(event *chain.Event, merge chain.Merge) {
	c.Landing, c.LandedBy, c.isUnjudged = event.Seq, intern(event.Subject.Actor), event.Subject.Refers == 0
	c.Branch, c.Author = intern(merge.Branch), intern(cmp.Or(c.Author, merge.Author, event.Subject.Actor))
	outcome := MergedAnyway
	switch c.State = Merged; {
	case event.Is(chain.Bypass{}):
		c.State, outcome = Bypassed, MergedByBypass
	case merge.Mode == fact.Observe:
		outcome = MergedInObserveMode
	}
	for i := range c.Findings {
		if f := &c.Findings[i]; f.Outcome == Unresolved {
			f.resolution = resolution{outcome, event.Seq, c.LandedBy}
		}
	}
	c.head, c.accepted = "", nil // neither is needed again
}

// Acceptors are those who accepted any of its findings, by name.
func (c *Change) Acceptors() (logins []string) {
	for _, f := range c.Findings {
		if f.Outcome == Accepted {
			logins = append(logins, f.By)
		}
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// Unresolved counts the findings that still refuse it or wait for review.
func (c *Change) Unresolved() (count int) {
	for _, f := range c.Findings {
		if f.Outcome == Unresolved {
			count++
		}
	}
	return count
}

// IsAccepted reports whether it asked for review, and people have accepted all that it asked about.
func (c *Change) IsAccepted() bool {
	unaccepted := func(f Finding) bool { return f.Last == c.Verdict && f.Severity == fact.Review && f.Outcome != Accepted }
	return c.Decision == fact.ReviewRequired && !slices.ContainsFunc(c.Findings, unaccepted)
}
