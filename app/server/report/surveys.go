package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
)

func (r *Report) violations(_ context.Context, emit emitter) error {
	records, err := r.surveys()
	if err != nil {
		return err
	}
	for _, v := range branchscan.Violations(records, r.Until(r.Produced).To.Add(-time.Second)) {
		line := r.lineOf(v.In)
		line.Subject, line.Outcome, line.clauses = fmt.Sprintf("%s in %s:%d", v.RuleID, v.Path, v.Line), v.Outcome(), v.Clauses
		line.Detail = fmt.Sprintf("%s First seen on %s; age in days: %d.", v.Summary, v.Since, v.Days)
		if err := emit(line); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) repositories(_ context.Context, emit emitter) error {
	records, err := r.surveys()
	if err != nil {
		return err
	}
	records = slices.SortedStableFunc(slices.Values(records), func(a, b branchscan.Record) int { return cmp.Compare(a.Protection(), b.Protection()) })
	for _, record := range records {
		if err := emit(r.repositoryLine(record)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) repositoryLine(record branchscan.Record) Line {
	line := r.lineOf(record.Event)
	line.Subject, line.Outcome = "No policy", string(record.Governance())
	if record.Verdict.Governed {
		line.Subject = "Policy from " + record.Home
	}
	line.Detail = fmt.Sprintf("Check on %s: %s. Violations: %d.", record.Branch, record.Check, len(record.Verdict.Findings))
	if unrecorded := len(record.Unrecorded); unrecorded > 0 {
		line.Detail += fmt.Sprintf(" Pushes found unrecorded: %d.", unrecorded)
	}
	if record.Governance() == branchscan.Enforced && record.IsUnguarded() {
		line.Outcome = string(record.Check)
	}
	return line
}
