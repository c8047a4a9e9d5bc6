package taint

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Tracker follows some fields. It is safe for concurrent use.
type Tracker struct {
	fields []field
	// masks are patterns for [fact.MatchSpelling].
	masks []string
}

// New returns the tracker of some fields, spelled as their controls spell them.
// It notes each of the masking functions that a field passes through.
func New(fields, masks []string) *Tracker {
	t := &Tracker{masks: masks}
	for _, name := range fields {
		if f := newField(name); f.folded != "" {
			t.fields = append(t.fields, f)
		}
	}
	return t
}

// IsEmpty reports that there is no field to follow.
func (t *Tracker) IsEmpty() bool { return len(t.fields) == 0 }

// Named returns the fields that a name stands for, such as that of a column:
// customer_tax_id is a tax_id, and has_tax_id is not.
func (t *Tracker) Named(name string) (fields []string) {
	words := wordsOf(name)
	for _, f := range t.fields {
		if f.namedBy(words) {
			fields = append(fields, f.name)
		}
	}
	return fields
}

// A Carried is a field that a value holds.
type Carried struct {
	// Field, Routes and Trace are as in [fact.Logged].
	Field  string
	Routes [][]string
	Trace  []fact.Step
	// Guess marks one that may not be there, such as a field of a raw body. It can
	// ask for review, and must not refuse.
	Guess bool
}

// carriedBy sums flows up, field by field.
func (a *analysis) carriedBy(flows []flow) (all []Carried) {
	flows = slices.DeleteFunc(slices.Clone(flows), func(f flow) bool { return !f.isField() })
	// The worst route comes first, and gives the trace.
	slices.SortStableFunc(flows, func(a, b flow) int {
		return cmp.Or(cmp.Compare(a.field, b.field), len(a.masks)-len(b.masks), a.doubt()-b.doubt())
	})
	for _, f := range flows {
		last := len(all) - 1
		switch {
		case last < 0 || all[last].Field != f.field:
			carried := Carried{Field: f.field, Trace: a.trace(f.steps), Guess: f.guess}
			if len(f.masks) > 0 {
				carried.Routes = [][]string{f.masks}
			}
			all = append(all, carried)
		case all[last].Routes != nil:
			all[last].Routes = append(all[last].Routes, f.masks)
		}
	}
	return all
}

// trace opens the file of each step, since its line depends on all that is above it.
func (a *analysis) trace(steps []step) (trace []fact.Step) {
	for _, s := range steps {
		a.linker.Open(s.file.Path)
		trace = append(trace, fact.Step{Site: s.file.Site(s.span, s.scope), Note: s.verb + " " + s.name})
	}
	return trace
}
