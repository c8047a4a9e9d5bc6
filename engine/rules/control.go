package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// broken returns the controls that a test finds broken, one for each id: the most
// severe of its requirements, with the clauses of them all.
func broken(controls []fact.Control, isBroken func(fact.Control) bool) []fact.Control {
	var found []fact.Control
	for _, control := range controls {
		if !isBroken(control) {
			continue
		}
		i := slices.IndexFunc(found, func(other fact.Control) bool { return other.ID == control.ID })
		if i < 0 {
			found = append(found, control)
		} else {
			found[i] = strictest([]fact.Control{found[i], control})
		}
	}
	return found
}

// strictest returns the most severe of some controls, so that a lenient control on
// a node cannot soften its container's. It gets the clauses of them all.
func strictest(controls []fact.Control) fact.Control {
	rank := func(c fact.Control) int { return cmp.Or(c.Severity, fact.Error).Rank() }
	worst := slices.MaxFunc(controls, func(a, b fact.Control) int { return cmp.Compare(rank(a), rank(b)) })
	worst.Clauses = nil
	for _, control := range controls {
		for _, clause := range control.Clauses {
			if !slices.Contains(worst.Clauses, clause) {
				worst.Clauses = append(worst.Clauses, clause)
			}
		}
	}
	return worst
}

// reportUnder reports a violation under a control's id, severity, guidance and clauses.
func (p *Pass) reportUnder(control fact.Control, v Violation) {
	v.Rule, v.Severity, v.Clauses = control.ID, control.Severity, control.Clauses
	v.Guidance = cmp.Or(control.FixGuidance, v.Guidance)
	p.Report(v)
}

// cite is a sentence that names some clauses, such as " See PCI DSS 4.0.1: 3.3.1, 3.5.1.", or nothing.
func cite(clauses []fact.Clause) string {
	if len(clauses) == 0 {
		return ""
	}
	var text strings.Builder
	for i, clause := range clauses {
		switch {
		case i == 0:
			text.WriteString(" See " + clause.Standard + ": ")
		case clause.Standard != clauses[i-1].Standard:
			text.WriteString("; " + clause.Standard + ": ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(clause.ID)
	}
	return text.String() + "."
}
