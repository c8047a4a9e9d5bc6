// Package inspect finds what the rules ask about in the summary of one file:
// forbidden fields that reach a log, breaches of authored constraints, and the
// guards of handlers.
//
// An [Inspector] is built from controls and is then a pure function of a
// summary. It names what it finds; package rules decides what that means.
package inspect

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// An Inspector looks for all that a set of controls names. It is safe for
// concurrent use.
type Inspector struct {
	fields    []field
	fieldGate *gate
	// logCalls and masks are patterns for [fact.MatchSpelling].
	logCalls, masks []string
	constraints
}

// New returns the inspector for a set of controls.
func New(controls []fact.Control) *Inspector {
	in := &Inspector{constraints: newConstraints(controls)}
	var ends []string
	for _, name := range union(controls, func(c fact.Control) []string { return c.ForbiddenInLogs }) {
		if f := newField(name); f.folded != "" {
			in.fields, ends = append(in.fields, f), append(ends, f.folded)
		}
	}
	in.fieldGate = newGate(ends)
	in.logCalls = union(controls, func(c fact.Control) []string { return c.LogCallPatterns })
	in.masks = union(controls, func(c fact.Control) []string { return c.MaskingFunctions })
	return in
}

// MayLog is a quick test on a source file's text. False means that
// [Inspector.Logged] would find nothing, so the file need not be parsed.
func (in *Inspector) MayLog(language string, text []byte) bool {
	if !in.fieldGate.opens(text) {
		return false
	}
	hints := catalog.LogHints(language)
	if hints == nil {
		return true
	}
	for _, pattern := range in.logCalls {
		hints = append(hints, anchor(pattern))
	}
	return newGate(hints).opens(text)
}

// union returns the items that any control has in one of its lists, sorted.
func union(controls []fact.Control, list func(fact.Control) []string) []string {
	var all []string
	for _, control := range controls {
		all = append(all, list(control)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func siteOf(path string, code *summary.Code, scope int, span summary.Span) fact.Site {
	return fact.Site{Path: path, Line: span.Line, EndLine: span.EndLine, Symbol: code.Symbol(scope)}
}

// quote returns the text of a call that stands on one line, which may be a very
// long one. A call over several lines is left to be quoted by its lines.
func quote(text []byte, span summary.Span) fact.Excerpt {
	if span.EndLine > span.Line || span.End > len(text) {
		return ""
	}
	return fact.Excerpt(text[span.Start:span.End])
}
