package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
)

func violationsSection(s *branchscan.Surveyor) Section {
	return Section{
		ID: "standing", Topic: Coverage, Title: "Standing violations",
		About: "What stood on each default branch at its last survey by the end of the period, oldest first.",
		Lines: func(ctx context.Context, scope Scope, emit Emit) error {
			records, err := s.AtEnd(ctx, scope.Tenant, scope.From, scope.To)
			end := slices.MinFunc([]time.Time{scope.To.Add(-time.Second), s.Now()}, time.Time.Compare)
			for _, v := range branchscan.Violations(records, end) {
				line := LineOf(v.In)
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

func repositoriesSection(s *branchscan.Surveyor) Section {
	return Section{
		ID: "repositories", Topic: Coverage, Title: "Repositories",
		About: "Whether a policy governed each repository, and whether its default branch required the check, at the same surveys. Gaps come first.",
		Lines: func(ctx context.Context, scope Scope, emit Emit) error {
			records, err := s.AtEnd(ctx, scope.Tenant, scope.From, scope.To)
			slices.SortStableFunc(records, func(a, b branchscan.Record) int { return cmp.Compare(a.Protection(), b.Protection()) })
			for _, r := range records {
				if err := emit(repositoryLine(r)); err != nil {
					return err
				}
			}
			return err
		},
	}
}

func repositoryLine(r branchscan.Record) Line {
	line := LineOf(r.Event)
	line.Subject, line.Outcome = "No policy", string(r.Governance())
	if r.Verdict.Governed {
		line.Subject = "Policy from " + r.Home
	}
	line.Detail = fmt.Sprintf("Check on %s: %s. Standing violations: %d. Pushes found unrecorded: %d.",
		r.Branch, r.Check, len(r.Verdict.Findings), len(r.Unrecorded))
	if r.Governance() == branchscan.Enforced && r.IsUnguarded() {
		line.Outcome = string(r.Check)
	}
	return line
}
