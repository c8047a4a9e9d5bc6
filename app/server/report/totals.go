package report

import "github.com/plumbgate/plumbgate/app/server/rollup"

// Totals count the changes that had any event in the period, and their findings,
// by how they stood when the report was produced.
type Totals struct {
	Changes int `json:"changes"`
	// Tripped counts the changes that had a finding.
	Tripped  int `json:"tripped"`
	Merged   int `json:"merged"`
	Bypassed int `json:"bypassed"`
	// Findings has each once, however many verdicts repeated it.
	Findings int                    `json:"findings"`
	Outcomes map[rollup.Outcome]int `json:"outcomes"`
}

// Totals are the same in every view.
func (r *Report) Totals() Totals {
	t := Totals{Outcomes: map[rollup.Outcome]int{}}
	for change := range r.Rollup.ChangesIn(r.Period) {
		t.Changes++
		if r.Has(change.Updated) && change.State == rollup.Merged {
			t.Merged++
		}
		if r.Has(change.Updated) && change.State == rollup.Bypassed {
			t.Bypassed++
		}
		before := t.Findings
		for i := range change.Findings {
			if f := &change.Findings[i]; r.Overlaps(f.Raised, f.LastSeen) {
				t.Findings++
				t.Outcomes[change.OutcomeOf(f)]++
			}
		}
		if t.Findings > before {
			t.Tripped++
		}
	}
	return t
}
