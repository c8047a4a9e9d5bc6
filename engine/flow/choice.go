package flow

import (
	"math"
	"slices"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// either joins the values of several paths. Where one reads a setting and the
// others are written in the code, they are its fallback: that is how a default
// is spelled with an if.
func (e *Evaluator) either(values []Value) []Value {
	if len(values) < 2 {
		return values
	}
	isWritten := func(v Value) bool { return v.Form != Setting && !v.Configured }
	if !slices.ContainsFunc(values, func(v Value) bool { return !isWritten(v) }) {
		return withoutAbsent(values)
	}
	configured := Without(values, isWritten)
	var written, apart []Value
	for _, v := range values {
		switch {
		case !isWritten(v):
		case slices.ContainsFunc(configured, func(c Value) bool { return c.agrees(v.Trail) }):
			written = append(written, v)
		default:
			apart = append(apart, v) // what one caller passes is no default for what another does
		}
	}
	if len(written) == 0 || slices.ContainsFunc(written, func(v Value) bool { return v.Form != Text && !v.absent() }) {
		return withoutAbsent(values)
	}
	return withoutAbsent(slices.Concat(e.firstSet(Fixed(configured...), Fixed(withoutAbsent(written)...)), apart))
}

// switches reports a choice whose condition is about something other than its
// alternatives, so that each of them may be taken whatever is deployed. A
// condition that tests a value must name it again.
func (e *Evaluator) switches(at Frame, choice summary.Value) bool {
	f, scope := at.File, link.Ref{File: at.File, Index: at.Scope}
	for i, part := range choice.Parts {
		if choice.Text != "" && part.Kind == summary.Local {
			def := &f.Defs[part.Ref]
			if i > 0 && e.isTested(scope, choice.Text, f.Defs[choice.Parts[i-1].Ref].End, def.Start) {
				return false
			}
			part = def.Value
		}
		if word := keyWord(f, part); word != "" && (part.Kind == summary.Local || e.isTested(scope, word, 0, math.MaxInt)) {
			return false
		}
	}
	return true
}

// keyWord is the key or the name that a value is read by, or "" for plain text.
func keyWord(f *link.File, v summary.Value) string {
	switch {
	case v.Kind == summary.Result && len(f.Calls[v.Ref].Args) > 0:
		v = f.Calls[v.Ref].Args[0]
	case v.Kind == summary.Result:
		v = f.Calls[v.Ref].Callee
	case v.Kind == summary.Index || v.Kind == summary.Concat:
		for _, part := range slices.Backward(v.Parts) {
			if part.Kind != summary.Literal || v.Kind == summary.Index {
				return keyWord(f, part) + part.LiteralText()
			}
		}
	case v.Kind == summary.Literal:
		return ""
	}
	return f.Name(v) + v.LiteralText()
}

// isTested reports whether a condition in the function around a scope has a word, between two offsets.
func (e *Evaluator) isTested(scope link.Ref, word string, start, end int) bool {
	e.Visit(scope)
	f := scope.File
	return slices.ContainsFunc(tests.Of(f.File)[word], func(s *summary.Statement) bool {
		return start <= s.Start && s.Start < end && f.OutermostFunction(s.Scope) == f.OutermostFunction(scope.Index)
	})
}

// withoutAbsent drops nulls and what nothing supplies, unless there is nothing else.
func withoutAbsent(values []Value) []Value {
	if len(values) < 2 || !anyOfForm(values, Unset, Unsupplied) {
		return distinct(values)
	}
	if kept := Without(values, Value.absent); len(kept) > 0 {
		return distinct(kept)
	}
	return distinct(values)
}

// firstSet evaluates a chain of fallbacks. Run-time data may or may not be set,
// so it stays beside what follows it.
func (e *Evaluator) firstSet(pieces ...Piece) []Value {
	var found []Value
	missed, isEmpty := Value{Form: Unset}, false
	for _, next := range pieces {
		isOpen, values := false, Each(next(), e.settle)
		for _, v := range values {
			if !e.missing(v) {
				isOpen, found = isOpen || v.Form == Unknown, append(found, instead(missed, v))
				continue
			}
			isOpen, isEmpty = true, isEmpty || v.Form == Text && v.Text == ""
			if missed.Names == nil && v.Names != nil {
				missed = Value{Form: Unset, Names: v.Names, Trail: v.Trail}
			}
		}
		if !isOpen && len(values) > 0 {
			break
		}
	}
	if len(found) > 0 {
		return distinct(found)
	}
	if isEmpty {
		missed.Form, missed.Gap = Text, Unset
	}
	return []Value{missed}
}

// missing reports a value for which a fallback steps in.
func (e *Evaluator) missing(v Value) bool {
	switch {
	case v.absent(), v.Form == Text && v.Text == "", v.Gap == Unset && !v.HasHost():
		return true
	}
	return v.Form == Unknown && e.Configurable(v)
}

// instead marks a value as the default of a setting that is not set.
func instead(missed, v Value) Value {
	if missed.Configured && v.Form == Text && v.Names == nil {
		v.Names, v.Trail = missed.Names, Trail{steps: missed.steps}.Then(v.Trail)
	}
	return v
}

// Configurable reports a lost value that seems to be taken from configuration.
func (e *Evaluator) Configurable(v Value) bool {
	return v.ofSettings && len(v.Names) > 1 || e.program.Hints.Configurable(v.Names)
}
