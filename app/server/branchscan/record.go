package branchscan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Record is a survey as the ledger has it, without its snapshot. Its Event is
// nil where there is none. Records are shared, and must not be changed.
type Record struct {
	Event *chain.Event
	chain.Survey
}

// AtEnd returns each repository's last survey by the end of a period, by name. A
// period can be shorter than the time between two.
func (s *Surveyor) AtEnd(ctx context.Context, tenant string, from, to time.Time) ([]Record, error) {
	from = slices.MinFunc([]time.Time{from, to.Add(-2 * week)}, time.Time.Compare)
	records, err := s.latest(ctx, store.CountQuery{Tenant: tenant, From: from, To: to})
	return slices.SortedFunc(maps.Values(records), func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Event.Subject.Repo, b.Event.Subject.Repo), cmp.Compare(a.Event.Seq, b.Event.Seq))
	}), err
}

// latest finds each repository's last survey in a period, by the repository's id.
// One that does not verify counts as none.
func (s *Surveyor) latest(ctx context.Context, among store.CountQuery) (map[int64]Record, error) {
	among.Type = chain.Survey{}.Type().Name
	last, err := s.Ledger.LastByRepo(ctx, among)
	if err != nil {
		return nil, err
	}
	found := map[int64]Record{}
	unread := store.Query{Tenant: among.Tenant, Repos: among.Repos, Damaged: func(*chain.Fault) {}}
	for repo, seq := range last {
		if known, ok := s.remembered(among.Tenant, repo, seq); ok {
			found[repo] = known
		} else {
			unread.Seqs = append(unread.Seqs, seq)
		}
	}
	if unread.Seqs == nil {
		return found, nil
	}
	for survey, err := range store.AllOf[chain.Survey](ctx, s.Ledger, unread) {
		if err != nil {
			return nil, err
		}
		found[survey.Subject.RepoID] = Record{survey.Event, survey.Body}
		s.decoded.Store(survey.Subject.RepoID, found[survey.Subject.RepoID])
	}
	return found, nil
}

func (s *Surveyor) remembered(tenant string, repo, seq int64) (Record, bool) {
	stored, _ := s.decoded.Load(repo)
	known, ok := stored.(Record)
	return known, ok && known.Event.Tenant == tenant && known.Event.Seq == seq
}

// A Governance says in a word or two what a policy does in a repository.
type Governance string

// The kinds of governance.
const (
	Unsurveyed Governance = "not surveyed"
	Ungoverned Governance = "ungoverned"
	Observed   Governance = "observe"
	Enforced   Governance = "enforced"
)

// Governance is the repository's at the survey.
func (r Record) Governance() Governance {
	switch {
	case r.Event == nil:
		return Unsurveyed
	case !r.Verdict.Governed:
		return Ungoverned
	case r.Verdict.Mode == fact.Observe:
		return Observed
	}
	return Enforced
}

// IsUnguarded reports whether a policy governs a branch that does not require our check.
func (r Record) IsUnguarded() bool { return r.Verdict.Governed && r.Check != chain.Required }

// Protection ranks a repository: 0 for one that is not surveyed, and highest for one that enforces and requires the check.
func (r Record) Protection() int {
	rank := slices.Index([]Governance{Unsurveyed, Ungoverned, Observed, Enforced}, r.Governance())
	if r.Governance() == Enforced && !r.IsUnguarded() {
		rank++
	}
	return rank
}

// A Violation is a finding of a survey.
type Violation struct {
	fact.Finding
	In    *chain.Event
	Since string
	// Days is its age on the day for which it is shown.
	Days int
}

// Outcome is the finding's severity, unless a waiver holds.
func (v Violation) Outcome() string {
	if v.Waiver != nil {
		return "waived"
	}
	return string(v.Severity)
}

// Violations lists the findings of surveys, oldest first, with their age at a moment.
func Violations(records []Record, at time.Time) []Violation {
	var all []Violation
	for _, r := range records {
		for _, f := range r.Verdict.Findings {
			first, _ := time.Parse(time.DateOnly, r.Since[f.Fingerprint])
			all = append(all, Violation{f, r.Event, r.Since[f.Fingerprint], max(0, int(at.Sub(first).Hours()/24))})
		}
	}
	slices.SortStableFunc(all, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(b.Severity.Rank(), a.Severity.Rank()))
	})
	return all
}
