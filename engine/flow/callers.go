package flow

import (
	"iter"
	"slices"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A reference is one of a file's.
type reference struct {
	link.Reference
	file *link.File
}

// uses yields the references of some kinds to a declaration of a file, or to a slot, from the code that the node runs.
func (e *Evaluator) uses(home *link.File, id link.ID, kinds ...link.Use) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		for _, path := range e.referrers(home, id) {
			for r, from := range e.Uses(e.Reader, path, id) {
				if !slices.Contains(kinds, r.Use) || !e.runs(path, from) {
					continue
				}
				f := e.Header(path)
				if f == nil || f.Family != home.Family {
					continue
				}
				e.Visit(link.Ref{File: f, Index: r.Scope(f)})
				if !yield(reference{r, f}) {
					return
				}
			}
		}
	}
}

// referrers lists the files that may refer to an ID. Those of another node count
// only for that node's own declarations.
func (e *Evaluator) referrers(home *link.File, id link.ID) []string {
	owners := slices.Compact([]string{"", e.Owner(home.Path), e.Node})
	return slices.Concat(e.ReferringIn(e.Reader, id, owners...), e.program.Ignored(e.Reader, e.Node))
}

// A caller is a call of a function, or one that is handed it.
type caller struct {
	link.Ref
	handsOn bool
	// guessed marks one that only the method's name ties to it.
	guessed bool
}

// callers lists those of a function, or the constructions of a type.
func (e *Evaluator) callers(function link.Ref) []caller {
	found, known := e.calling[function]
	if known {
		return found
	}
	e.calling[function] = nil // while receivers are evaluated
	add := func(c caller) {
		if !slices.ContainsFunc(found[max(0, len(found)-4):], func(other caller) bool { return other.Ref == c.Ref }) {
			found = append(found, c)
		}
	}
	for use := range e.uses(function.File, function.File.ScopeID(function.Index), link.Calls, link.Passes) {
		call := link.Ref{File: use.file, Index: int(use.At)}
		switch {
		case use.Use == link.Passes && function.Scope().Kind != summary.ConstructorScope:
			add(caller{Ref: call, handsOn: true})
		case use.Use == link.Calls && e.binds(call, function):
			add(caller{Ref: call})
		}
	}
	for _, slot := range e.Slots(function) {
		for use := range e.uses(function.File, slot.Slot, link.Dispatches) {
			if c, ok := e.dispatched(use, function, slot.Dispatch); ok {
				add(c)
			}
		}
	}
	e.calling[function] = found
	return found
}

// binds reports whether a call is of one function, among all that share its ID.
func (e *Evaluator) binds(call, function link.Ref) bool {
	s := function.Scope()
	if s.Kind != summary.ConstructorScope {
		callees := e.Callees(call)
		isIt := func(callee link.Entity) bool { return callee.Kind == link.Function && callee.Ref == function }
		return slices.ContainsFunc(callees, isIt) && (len(callees) == 1 || !e.isOtherOverload(function, call.Call().Args, FrameOf(call)))
	}
	t := link.Ref{File: function.File, Index: s.Parent}
	return call.Call().Form != summary.Annotation && !e.isOtherOverload(function, call.Call().Args, FrameOf(call)) &&
		slices.ContainsFunc(e.Callees(call), func(callee link.Entity) bool { return callee.Kind == link.Type && callee.Ref == t })
}

// dispatched reports whether a call of a slot may run a method. Where the linker
// could not tell its receiver, evaluation may.
func (e *Evaluator) dispatched(use reference, method link.Ref, dispatch link.Dispatch) (caller, bool) {
	c := caller{Ref: link.Ref{File: use.file, Index: int(use.At)}}
	if c.File.Name(c.Call().Callee) != method.Scope().Name || e.isOtherOverload(method, c.Call().Args, FrameOf(c.Ref)) {
		return c, false
	}
	if dispatch != link.ByName {
		return c, true
	}
	// Only an object can stand behind a receiver that is not known, and a static method has none.
	mayBeGuessed := !method.Scope().Static
	if c.Call().Callee.Kind != summary.Member {
		c.guessed = true
		return c, mayBeGuessed
	}
	if e.depth > nearDepth {
		e.cuts++
		return c, false
	}
	left := e.left
	e.left = callerShare
	callees := e.Eval(FrameOf(c.Ref), c.Call().Callee)
	e.left = left
	if slices.ContainsFunc(callees, func(v Value) bool { return v.Form == Function && v.Scope == method }) {
		return c, true
	}
	c.guessed = true
	return c, mayBeGuessed && !slices.ContainsFunc(callees, Value.isInformative)
}

// subtypesWith lists the types that extend one, directly or through each other, in the files that have a word.
func (e *Evaluator) subtypesWith(t link.Ref, word string) (found []link.Ref) {
	const most = 256
	ids := []link.ID{t.File.ScopeID(t.Index)}
	for i := 0; i < len(ids) && len(ids) <= most; i++ {
		for _, path := range e.referrers(t.File, ids[i]) {
			for use, from := range e.Uses(e.Reader, path, ids[i]) {
				if use.Use != link.Extends || slices.Contains(ids, from.ID) || !e.runs(path, from) {
					continue
				}
				ids = append(ids, from.ID)
				if !e.Of(path).IsJudged() || e.program.mentioned.Ask(e.Reader, path+separator+word) {
					found = append(found, typesAt(e.Header(path), from.ID)...)
				}
			}
		}
	}
	return found
}

func typesAt(f *link.File, id link.ID) (types []link.Ref) {
	for i := range f.Scopes {
		if f.Scopes[i].Kind == summary.TypeScope && f.ScopeID(i) == id {
			types = append(types, link.Ref{File: f, Index: i})
		}
	}
	return types
}

func (e *Evaluator) runs(path string, d link.Declaration) bool {
	return e.program.Mode(e.Reader, e.Node, path, d.ID, d.Symbol) != reach.Unreached
}

// maxImplementations is how many of a method are followed. What more of them return is anything.
const maxImplementations = 24

// implementations lists the methods that the node runs in place of an abstract one.
func (e *Evaluator) implementations(abstract link.Ref) (found []link.Ref, tooMany bool) {
	slot := link.VirtualSlot(abstract)
	var paths []string
	for _, path := range e.Implementing(e.Reader, slot) {
		if e.program.Runs(e.Reader, e.Node, path) {
			paths = append(paths, path)
		}
		if len(paths) > maxImplementations {
			return nil, true
		}
	}
	for _, path := range paths {
		f := e.Header(path)
		for _, i := range e.ScopesNamed(f, abstract.Scope().Name) {
			method, s := link.Ref{File: f, Index: i}, &f.Scopes[i]
			fills := func(m link.Method) bool { return m.Slot == slot }
			if s.Name != abstract.Scope().Name || len(s.Returns) == 0 || !slices.ContainsFunc(e.Slots(method), fills) {
				continue
			}
			if e.runs(path, link.Declaration{ID: f.ScopeID(i), Symbol: f.Symbol(i)}) {
				found = append(found, method)
			}
		}
	}
	return found, false
}
