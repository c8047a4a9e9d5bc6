package branchscan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// atEnd returns each repository's last survey by the end of a period, by name. A
// period can be shorter than the time between two.
func (s *Surveyor) atEnd(ctx context.Context, scope report.Scope) ([]record, error) {
	from := slices.MinFunc([]time.Time{scope.From, scope.To.Add(-2 * week)}, time.Time.Compare)
	records, err := s.latest(ctx, store.CountQuery{Tenant: scope.Tenant, From: from, To: scope.To})
	return slices.SortedFunc(maps.Values(records), func(a, b record) int {
		return cmp.Or(cmp.Compare(a.Event.Subject.Repo, b.Event.Subject.Repo), cmp.Compare(a.Event.Seq, b.Event.Seq))
	}), err
}

func (s *Surveyor) violationsSection() report.Section {
	return report.Section{
		ID: "standing", Topic: report.Coverage, Title: "Standing violations",
		About: "What stood on each default branch at its last survey by the end of the period, oldest first.",
		Lines: func(ctx context.Context, scope report.Scope, emit report.Emit) error {
			records, err := s.atEnd(ctx, scope)
			end := slices.MinFunc([]time.Time{scope.To.Add(-time.Second), s.Gate.Now()}, time.Time.Compare)
			for _, v := range violations(records, end) {
				line := report.LineOf(v.In)
				line.Subject, line.Outcome = fmt.Sprintf("%s in %s:%d", v.RuleID, v.Path, v.Line), v.Outcome()
				line.Detail = fmt.Sprintf("%s First seen on %s; age in days: %d.", v.Summary, v.Since, v.Days)
				if err := emit(line); err != nil {
					return err
				}
			}
			return err
		},
	}
}

func (s *Surveyor) repositoriesSection() report.Section {
	return report.Section{
		ID: "repositories", Topic: report.Coverage, Title: "Repositories",
		About: "Whether a policy governed each repository, and whether its default branch required the check, at the same surveys. Gaps come first.",
		Lines: func(ctx context.Context, scope report.Scope, emit report.Emit) error {
			records, err := s.atEnd(ctx, scope)
			slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.cover(), b.cover()) })
			for _, r := range records {
				if err := emit(r.line()); err != nil {
					return err
				}
			}
			return err
		},
	}
}

// cover is the higher, the less can go round the gate.
func (r record) cover() int {
	if r.Governance() == enforced && r.Check == chain.Required {
		return 3
	}
	return slices.Index([]string{ungoverned, observed, enforced}, r.Governance())
}

func (r record) line() report.Line {
	line := report.LineOf(r.Event)
	line.Subject, line.Outcome = "No policy", r.Governance()
	if r.Verdict.Governed {
		line.Subject = "Policy from " + r.Home
	}
	line.Detail = fmt.Sprintf("Check on %s: %s. Standing violations: %d. Pushes found unrecorded: %d.",
		r.Branch, r.Check, len(r.Verdict.Findings), len(r.Unrecorded))
	if line.Outcome == enforced && r.Check != chain.Required {
		line.Outcome = string(r.Check)
	}
	return line
}
