// Package logs finds the log calls that receive a field which a control forbids.
package logs

import (
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Finder looks for the fields that a set of controls forbids in logs. It is safe for concurrent use.
type Finder struct {
	fields []field
	// logCalls and masks are patterns for [fact.MatchSpelling].
	logCalls, masks []string
}

// New returns the finder for a set of controls.
func New(controls []fact.Control) *Finder {
	in := &Finder{}
	for _, name := range fact.Union(controls, func(c fact.Control) []string { return c.ForbiddenInLogs }) {
		if f := newField(name); f.folded != "" {
			in.fields = append(in.fields, f)
		}
	}
	in.logCalls = fact.Union(controls, func(c fact.Control) []string { return c.LogCallPatterns })
	in.masks = fact.Union(controls, func(c fact.Control) []string { return c.MaskingFunctions })
	return in
}

// IsEmpty reports that no control forbids a field.
func (in *Finder) IsEmpty() bool { return len(in.fields) == 0 }

func siteOf(path string, code *summary.Code, scope int, span summary.Span) fact.Site {
	return fact.Site{Path: path, Line: span.Line, EndLine: span.EndLine, Symbol: code.Symbol(scope)}
}
