package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A thrown is an exception whose message holds something.
type thrown struct {
	// types are the names of its type and of those that it extends.
	types []string
	flows []flow
}

// caught returns what the exceptions hold that a handler takes.
func (r *frame) caught(catch *summary.Catch) (all []flow) {
	for _, t := range r.thrownIn(catch.Scope, catch.Tried) {
		if takes(catch, t) && r.firstToTake(catch, t) {
			all = append(all, t.flows...)
		}
	}
	return distinct(all)
}

func takes(catch *summary.Catch, t thrown) bool {
	return len(catch.Types) == 0 || slices.ContainsFunc(catch.Types, func(name string) bool {
		return slices.Contains(t.types, name) || spell.Among(" Exception BaseException Throwable RuntimeException StandardError ", name)
	})
}

// firstToTake reports that no earlier handler of the same code takes an exception.
func (r *frame) firstToTake(catch *summary.Catch, t thrown) bool {
	return !slices.ContainsFunc(r.Catches, func(other summary.Catch) bool {
		return other.Tried == catch.Tried && other.Start < catch.Start && takes(&other, t)
	})
}

// thrownIn returns the exceptions that leave a range of a scope's code, from its own
// statements and from the functions that it calls.
func (r *frame) thrownIn(scope int, span summary.Span) (all []thrown) {
	add := func(offset int, t thrown) {
		isHandled := slices.ContainsFunc(r.Catches, func(inner summary.Catch) bool {
			return inner.Scope == scope && span.Holds(inner.Start) && inner.Tried.Holds(offset) && takes(&inner, t)
		})
		if len(t.flows) > 0 && !isHandled {
			all = append(all, t)
		}
	}
	for _, i := range r.bodies[scope].statements {
		if s := &r.Statements[i]; s.Kind == summary.Thrown && span.Holds(s.Start) {
			held := r.at(scope, s.Start, func() []flow { return r.message(s.Value) })
			add(s.Start, thrown{r.typesThrown(scope, s.Value), through(r.step(s.Span, scope, "throws", "it"), held)})
		}
	}
	// Go returns its errors, and they pass on only where code hands them on.
	if r.Family == catalog.Go {
		return all
	}
	for _, i := range r.bodies[scope].calls {
		if call := &r.Calls[i]; call.Form == summary.Invoke && span.Holds(call.Start) {
			for _, t := range r.thrownByCall(i) {
				add(call.Start, t)
			}
		}
	}
	return all
}

// message returns what the message of a thrown value holds.
func (r *frame) message(v summary.Value) []flow {
	if v.Kind == summary.Result && r.Family != catalog.Go && !slices.ContainsFunc(r.calleesOf(v.Ref), link.Entity.IsOurs) {
		return r.rendered(catalog.Text, r.arguments(r.Calls[v.Ref].Args, keys, stored))
	}
	return r.rendered(catalog.Text, r.flows(v, stored))
}

func (r *frame) typesThrown(scope int, v summary.Value) (names []string) {
	if v.Kind == summary.Result {
		if call := &r.Calls[v.Ref]; call.Callee.Text == "raise" && len(call.Args) > 0 { // Ruby's raise Type, message
			v = call.Args[0]
		}
	}
	for _, e := range r.linker.Bind(r.File, scope, v) {
		if e.Kind != link.Type && e.Kind != link.Instance {
			names = append(names, e.Name...)
			continue
		}
		for _, base := range r.linker.Lineage(e.Ref) {
			names = append(names, nameOf(base))
		}
	}
	return names
}

func nameOf(t link.Entity) string {
	if t.Kind == link.Type {
		return t.Scope().Name
	}
	return spell.Last(t.Name)
}

func (r *frame) thrownByCall(call int) (all []thrown) {
	for _, function := range r.called(call, link.Function) {
		callee := r.enter(function)
		if callee == nil {
			continue
		}
		if _, known := callee.throws[function.Index]; !known {
			callee.throws[function.Index] = nil
			callee.throws[function.Index] = merged(callee.thrownIn(function.Index, function.Scope().Span))
		}
		for _, t := range callee.throws[function.Index] {
			t.flows = r.at(r.Calls[call].Scope, r.Calls[call].Start, func() []flow { return r.filledIn(t.flows, function, call, stored) })
			all = append(all, t)
		}
	}
	return all
}

// merged makes one of the exceptions of each type.
func merged(all []thrown) (kept []thrown) {
	for _, t := range all {
		if i := slices.IndexFunc(kept, func(other thrown) bool { return slices.Equal(other.types, t.types) }); i >= 0 {
			kept[i].flows = distinct(slices.Concat(kept[i].flows, t.flows))
		} else {
			kept = append(kept, t)
		}
	}
	return kept
}

// failedCall returns the call whose second result a variable is, as err is in Go's v, err := f().
func (r *frame) failedCall(index int) (call int, ok bool) {
	def := &r.Defs[index]
	if r.Family != catalog.Go || def.Kind != summary.Var || !def.Value.IsBlank() {
		return 0, false
	}
	for _, i := range slices.Backward(r.bodies[def.Scope].calls) {
		if at := r.Calls[i].Span; def.Start < at.Start && at.End == def.End {
			return i, true
		}
	}
	return 0, false
}

// errorsOf returns what the errors hold that a Go call returns beside its value.
func (r *frame) errorsOf(call int) (all []flow) {
	for _, t := range r.thrownByCall(call) {
		all = append(all, t.flows...)
	}
	return all
}

func (a *analysis) isError(t link.Ref) bool {
	return slices.ContainsFunc(a.linker.Lineage(t), func(base link.Entity) bool { return base.Kind == link.Library && isErrorName(nameOf(base)) })
}

// errorMessage returns what a new exception of one of the project's types says:
// what its constructor hands to its base's, or else its arguments.
func (r *frame) errorMessage(call int, t link.Ref) (held []flow) {
	r.linker.Fields(t) // depends on its constructors
	constructors, args := t.File.Constructors(t.Index), r.Calls[call].Args
	if len(constructors) == 0 {
		return r.rendered(catalog.Text, r.arguments(args, keys, stored))
	}
	for _, index := range constructors {
		constructor := link.Ref{File: t.File, Index: index}
		inner := r.enter(constructor)
		if inner == nil || !t.File.Accepts(index, args) {
			continue
		}
		for _, i := range inner.bodies[index].calls {
			if base := &inner.Calls[i]; spell.Among(" super base __init__ __construct ", base.Callee.Text) {
				said := inner.at(index, base.Start, func() []flow { return inner.rendered(catalog.Text, inner.arguments(base.Args, keys, stored)) })
				held = append(held, r.filledIn(said, constructor, call, stored)...)
			}
		}
	}
	return held
}
