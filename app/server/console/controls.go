package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/rollup"
)

type controlsPage struct {
	rollup.Period
	// Own are the architecture's controls, and BuiltIn the rules.
	Own, BuiltIn []*rollup.Operation
	// Control is the one that the request names, and Rows are its repositories.
	Control *rollup.Operation
	Rows    []coverageRow
	Pager   pager
}

// LastDay is the last day that the period includes.
func (p controlsPage) LastDay() time.Time { return p.To.AddDate(0, 0, -1) }

type coverageRow struct {
	*rollup.Coverage
	Timeline []mark
}

// controls answers whether each operated all through a period: for all, or for one by repository.
func (c *console) controls(r *request) error {
	page := controlsPage{Period: r.closedPeriod()}
	view, err := r.rollup()
	if err != nil {
		return err
	}
	var operations []*rollup.Operation
	elapsed, id := page.Until(c.Now()), r.text("id")
	if r.faulty() == nil {
		operations = view.Operations(elapsed)
	}
	for _, operation := range operations {
		switch {
		case operation.ID == id:
			page.Control = operation
		case operation.BuiltIn:
			page.BuiltIn = append(page.BuiltIn, operation)
		default:
			page.Own = append(page.Own, operation)
		}
	}
	if id == "" {
		return r.show("controls", "Controls", page)
	}
	if page.Control != nil {
		var shown []*rollup.Coverage
		shown, page.Pager = paginate(r, gapsFirst(page.Control.Repos))
		for _, coverage := range shown {
			page.Rows = append(page.Rows, coverageRow{coverage, timeline(coverage.Spans, elapsed)})
		}
	}
	return r.show("control", id, page)
}

func gapsFirst(repos []*rollup.Coverage) []*rollup.Coverage {
	order := rollup.Continuities()
	return slices.SortedStableFunc(slices.Values(repos), func(a, b *rollup.Coverage) int {
		return cmp.Compare(slices.Index(order, a.Continuity()), slices.Index(order, b.Continuity()))
	})
}

// thinnest is the width at which even a gap of a minute can be seen in a year.
const thinnest = 0.6

// timeline lays spans out along a period. The gaps come last, so that they are drawn on top.
func timeline(spans []rollup.Span, p rollup.Period) []mark {
	percent := func(d time.Duration) float64 { return round(100 * d.Seconds() / p.To.Sub(p.From).Seconds()) }
	var enforcing, gaps []mark
	for _, span := range spans {
		m := mark{Width: max(percent(span.To.Sub(span.From)), thinnest), Tone: toneOf(span.Status), Text: string(span.Status)}
		if m.X = min(percent(span.From.Sub(p.From)), 100-m.Width); span.Status == rollup.Enforcing || span.Status == rollup.Unrecorded {
			enforcing = append(enforcing, m)
		} else {
			gaps = append(gaps, m)
		}
	}
	return append(enforcing, gaps...)
}
