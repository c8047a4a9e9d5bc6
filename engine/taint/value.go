package taint

import (
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A use says how a value is met, and so how much an unknown function is suspected.
type use bool

const (
	// shown is an argument of the sink itself. A function around a field
	// there is taken to return it, unless its name says otherwise.
	shown use = true
	// stored is a value that was put in a variable first. Most functions given a
	// field return a record, a status or an error, so only known carriers count.
	stored use = false
)

// flows returns what a value holds.
func (r *frame) flows(v summary.Value, u use) []flow {
	switch v.Kind {
	case summary.Local:
		return r.variable(v.Ref)
	case summary.Symbol:
		return r.symbol(v)
	case summary.Self:
		return r.self()
	case summary.Member:
		return r.member(v)
	case summary.Index:
		return r.index(v, u)
	case summary.Result:
		return r.result(v.Ref, u)
	case summary.Record:
		return r.record(v.Parts, u)
	case summary.List:
		return r.list(v.Parts, u)
	case summary.Concat:
		return r.text(v.Parts, u)
	case summary.Function:
		return r.closure(v.Ref, u)
	case summary.OneOf, summary.Fallback:
		return r.anyOf(v.Parts, u)
	case summary.Unknown:
		return r.operation(v, u)
	}
	return nil
}

func (r *frame) anyOf(values []summary.Value, u use) []flow {
	var all []flow
	for _, v := range values {
		all = append(all, r.flows(v, u)...)
	}
	return distinct(all)
}

// closure returns what a closure gives, as a lazy message does.
func (r *frame) closure(scope int, u use) []flow {
	r.linker.Enter(r.ref(scope))
	return where(r.returnedBy(scope, u), func(f flow) bool { return !r.isParamOf(scope, f) })
}

func (r *frame) operation(v summary.Value, u use) []flow {
	switch {
	case isComparison(v), len(v.Parts) > 1 && spell.Among(" - * / // ", v.Text): // an age is not a date of birth
		return nil
	case (v.Text == "&&" || v.Text == "and") && len(v.Parts) > 0:
		return r.flows(v.Parts[len(v.Parts)-1], u)
	case v.Text == "%" && len(v.Parts) == 2 && v.Parts[1].Kind == summary.List:
		return r.rendered(catalog.Text, r.arguments(append(v.Parts[:1:1], v.Parts[1].Parts...), message, u))
	case v.Text == "%":
		return r.rendered(catalog.Text, r.arguments(v.Parts, message, u))
	}
	return r.anyOf(v.Parts, u)
}

func isComparison(v summary.Value) bool {
	return v.Kind == summary.Unknown && spell.Among(" == != === !== <> < > <= >= <=> =~ !~ ! not in !in is !is not in is not instanceof typeof defined? ", v.Text)
}

func (r *frame) record(parts []summary.Value, u use) []flow {
	var all []flow
	for _, part := range parts {
		if part.Key != "" && len(all) > 0 {
			all = without(part.Key, all) // a key overrides what a spread brought
		}
		all = append(all, under(part.Key, r.keyed(part.Key, part, u))...)
	}
	return distinct(all)
}

func (r *frame) list(parts []summary.Value, u use) []flow {
	var all []flow
	for i, part := range parts {
		all = append(all, under(strconv.Itoa(i), r.keyed(part.Key, part, u))...)
	}
	return distinct(all)
}

// masked notes that flows passed through a masking function, if a value is the
// result of one.
func (r *frame) masked(flows []flow, v summary.Value) []flow {
	if len(flows) == 0 {
		return nil
	}
	if v.Kind == summary.Local {
		v = r.Defs[v.Ref].Value
	}
	if v.Kind == summary.Result {
		v = r.Calls[v.Ref].Callee
	}
	mask, ok := r.mask(v)
	if !ok {
		return flows
	}
	return each(flows, func(f *flow) {
		if !slices.Contains(f.masks, mask) {
			f.masks = append(slices.Clip(f.masks), mask)
		}
	})
}
