package branchscan

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A record is a survey as the ledger has it. Its Event is nil where there is none.
type record struct {
	Event *chain.Event
	chain.Survey
}

// latest finds each repository's last survey in a period, by the repository's id.
func (s *Surveyor) latest(ctx context.Context, among store.CountQuery) (map[int64]record, error) {
	among.Type, among.ByRepo = chain.Survey{}.Type().Name, true
	counts, err := s.Gate.Ledger.Counts(ctx, among)
	if err != nil {
		return nil, err
	}
	q := store.Query{Tenant: among.Tenant, Repos: among.Repos, Seqs: []int64{}}
	for _, count := range counts {
		q.Seqs = append(q.Seqs, count.Last)
	}
	found := map[int64]record{}
	for survey, err := range store.AllOf[chain.Survey](ctx, s.Gate.Ledger, q) {
		if err != nil {
			return nil, err
		}
		found[survey.Subject.RepoID] = record{survey.Event, survey.Body}
	}
	return found, nil
}

// The words of [record.Governance].
const (
	enforced   = "enforced"
	observed   = "observe"
	ungoverned = "ungoverned"
)

// Governance says in a word or two what the policy does in the repository.
func (r record) Governance() string {
	switch {
	case r.Event == nil:
		return "not surveyed"
	case !r.Verdict.Governed:
		return ungoverned
	case r.Verdict.Mode == fact.Observe:
		return observed
	}
	return enforced
}

// A violation is a finding of a survey.
type violation struct {
	fact.Finding
	In    *chain.Event
	Since string
	// Days is its age on the day for which it is shown.
	Days int
}

// Outcome is the finding's severity, unless a waiver holds.
func (v violation) Outcome() string {
	if v.Waiver != nil {
		return "waived"
	}
	return string(v.Severity)
}

// violations lists the findings of surveys, oldest first, with their age at a moment.
func violations(records []record, at time.Time) []violation {
	var all []violation
	for _, r := range records {
		for _, f := range r.Verdict.Findings {
			first, _ := time.Parse(time.DateOnly, r.Since[f.Fingerprint])
			all = append(all, violation{f, r.Event, r.Since[f.Fingerprint], max(0, int(at.Sub(first).Hours()/24))})
		}
	}
	slices.SortStableFunc(all, func(a, b violation) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(b.Severity.Rank(), a.Severity.Rank()))
	})
	return all
}
