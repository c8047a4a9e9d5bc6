package flow

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Trail is how a value was found.
type Trail struct {
	steps *steps
	// Supplies are the calls that were chosen to fill parameters, innermost first.
	Supplies []Supply
	// pick is the first item that was chosen from a collection.
	pick pick
	// Guessed marks what rests on a name, and Configured what comes from a setting, be it set or not.
	Guessed, Configured bool
	// InLongTable marks any one of many items, where nothing says which is meant.
	InLongTable bool
}

// A Supply is the choice of one caller of a function.
type Supply struct {
	Function link.ID
	Call     link.Ref
}

// A pick is the choice of one item, so that a loop joins no host with another
// item's port. A collection is told by its file and size, which its views share.
type pick struct {
	file        *link.File
	size, index int32
}

// steps are a rope, so that to join two trails copies nothing. A leaf is a place
// in code, or the trace of a setting.
type steps struct {
	first, second *steps
	count         int

	file       *link.File
	span       summary.Span
	scope      int
	verb, name string
	trace      []fact.Step
}

// StepAt is a trail of one place, whose note is a verb and a name.
func StepAt(f *link.File, span summary.Span, scope int, verb, name string) Trail {
	return Trail{steps: &steps{count: 1, file: f, span: span, scope: scope, verb: verb, name: name}}
}

// maxSteps is how many a trace shows. The ends matter most: they are the call and the setting.
const maxSteps = 12

// Steps run from the use towards the source.
func (t Trail) Steps() []fact.Step {
	if t.steps == nil {
		return nil
	}
	var all []fact.Step
	for i := range min(t.steps.count, maxSteps) {
		if i >= maxSteps/2 {
			i += max(t.steps.count-maxSteps, 0)
		}
		all = append(all, t.steps.at(i))
	}
	return all
}

func (s *steps) at(i int) fact.Step {
	for s.first != nil {
		if i < s.first.count {
			s = s.first
		} else {
			i, s = i-s.first.count, s.second
		}
	}
	if s.file == nil {
		return s.trace[i]
	}
	return fact.Step{Site: s.file.Site(s.span, s.scope), Note: s.verb + " " + s.name}
}

// Then continues a trail towards the source.
func (t Trail) Then(next Trail) Trail {
	const longest = 1 << 20 // a text that is doubled again and again must not overflow the count
	if t.steps != nil && next.steps != nil && t.steps.count < longest {
		t.steps = &steps{first: t.steps, second: next.steps, count: t.steps.count + next.steps.count}
	}
	if len(t.Supplies) == 0 {
		t.Supplies = next.Supplies
	} else if len(next.Supplies) > 0 {
		own := t.Supplies
		t.Supplies = append(make([]Supply, 0, len(own)+len(next.Supplies)), own...)
		for _, supply := range next.Supplies {
			if !slices.Contains(own, supply) {
				t.Supplies = append(t.Supplies, supply)
			}
		}
	}
	return Trail{cmp.Or(t.steps, next.steps), t.Supplies, cmp.Or(t.pick, next.pick), t.Guessed || next.Guessed, t.Configured || next.Configured, t.InLongTable || next.InLongTable}
}

// agrees reports whether two trails assume the same callers.
func (t Trail) agrees(other Trail) bool {
	for _, a := range t.Supplies {
		for _, b := range other.Supplies {
			if a.Function == b.Function && a.Call != b.Call {
				return false
			}
		}
	}
	return true
}

// partners are the values that can be part of one text with a trail's: those of
// the same callers and, where there are any, of the same item.
func (t Trail) partners(values []Value) []Value {
	var ofCallers, ofItem []Value
	for _, v := range values {
		if !t.agrees(v.Trail) {
			continue
		}
		ofCallers = append(ofCallers, v)
		isOtherCollection := v.pick.file != t.pick.file || v.pick.size != t.pick.size
		if t.pick.file != nil && (v.pick == t.pick || isOtherCollection) {
			ofItem = append(ofItem, v)
		}
	}
	if ofItem != nil {
		return ofItem
	}
	return ofCallers
}

// Through returns values as reached by way of a trail.
func Through(t Trail, values []Value) []Value {
	if t.steps == nil && t.Supplies == nil && t.pick.file == nil && !t.Guessed && !t.Configured {
		return values
	}
	reached := make([]Value, 0, len(values))
	for _, v := range values {
		if t.agrees(v.Trail) {
			v.Trail = t.Then(v.Trail)
			reached = append(reached, v)
		}
	}
	return reached
}
