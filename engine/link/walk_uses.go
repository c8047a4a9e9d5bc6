package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (w *walker) call(i int) {
	f, call := w.f, &w.f.Calls[i]
	at := w.placeOf(call.Scope, call.Span)
	at.at = int32(i)
	for _, written := range call.TypeArgs { // a container makes what it is told of
		w.typeNames(at, written, nil)
		w.constructs(at, w.OfType(f, call.Scope, written, nil))
	}
	w.value(call.Callee, at.as(Calls))
	if call.Callee.Line > 0 {
		at.line = call.Callee.Line
	}
	for _, callee := range w.Callees(Ref{f, i}) {
		callee.Implicit = false
		w.note(at.as(Calls), callee)
	}
	w.values(call.Args, at.as(Passes))
	// A field is also set by a setter that is generated, and by a call that is handed it.
	if field, isSetter := Setter(call.Callee.Text); isSetter && call.Callee.Kind == summary.Member && len(call.Args) == 1 {
		at.at = -at.at - 2
		w.stores(at, call.Callee.Parts[0], field)
		return
	}
	if f.Family != catalog.Go || len(call.Args) < 2 {
		return
	}
	for position, arg := range call.Args {
		if arg.Kind == summary.Member && w.mayFill(Ref{f, i}, position) {
			stored := at
			stored.at = -at.at - 2
			w.stores(stored, arg.Parts[0], arg.Text)
		}
	}
}

// StoringCall returns the call that makes a reference of the use Stores, if a call does.
func (r Reference) StoringCall() (call int, ok bool) { return int(-r.At - 2), r.At < -1 }

// mayFill reports a call that may write through its argument at a position: one of
// the project's functions, or a library's whose row says so.
func (w *walker) mayFill(call Ref, position int) bool {
	return slices.ContainsFunc(w.Callees(call), func(callee Entity) bool {
		match, known := w.Table(call.File).First(catalog.Called, callee.Name, catalog.Flag)
		isOwnFunction, isFlagsTarget := callee.Kind == Function && callee.Scope().Owner == "", known && match.Out != nil && position == 0
		return isOwnFunction || isFlagsTarget
	})
}

func (w *walker) values(values []summary.Value, at place) {
	for i := range values {
		w.value(values[i], at)
	}
}

// value notes what the names in a value refer to. Calls are walked by themselves.
func (w *walker) value(v summary.Value, at place) {
	at.line = cmp.Or(v.Line, at.line)
	switch v.Kind {
	case summary.Symbol:
		w.name(v, at)
	case summary.Member:
		w.value(v.Parts[0], place{scope: at.scope, from: at.from, line: at.line, at: -1, isOwner: true})
		w.name(v, at)
	case summary.Local:
		w.note(at, Entity{Kind: Variable, Ref: Ref{w.f, v.Ref}})
	case summary.Function:
		if w.f.Scopes[v.Ref].Name != "" {
			w.note(at, scopeEntity(Ref{w.f, v.Ref}))
		}
	default:
		if at.isOwner = false; at.use == Calls {
			at.use = Names
		}
		w.values(v.Parts, at)
	}
}

func (w *walker) name(v summary.Value, at place) {
	found := w.Declarations(w.f, at.scope, v)
	// In Ruby and Python to name a method or a property may be to call it.
	runs := at.use == Calls || w.f.Family == catalog.Ruby || w.f.Family == catalog.Python || at.use == Passes
	for _, e := range found {
		if e.Kind == Function && w.f.Family == catalog.Ruby && at.use != Calls {
			at.use, at.at = Calls, -1
		}
		if w.note(at, e); e.Kind == Function && e.OnSelf {
			w.add(at.as(Dispatches), e.File.Path, SelfSlot(e.Ref), "")
		}
	}
	if v.Kind == summary.Member {
		w.dispatch(v, found, at, runs)
	} else if runs && w.f.Family == catalog.Ruby && len(found) == 1 && found[0].Kind == Library && !isConstant(w.f, v.Text) {
		w.add(at.as(Dispatches), w.f.Path, NameSlot(v.Text), "") // a method that a subclass or an includer has
	}
}

// dispatch notes what else a member may be than the declaration that was found for it.
func (w *walker) dispatch(v summary.Value, found []Entity, at place, runs bool) {
	dispatches := at.as(Dispatches)
	for _, owner := range w.Bind(w.f, at.scope, v.Parts[0]) {
		onSelf := v.Parts[0].Kind == summary.Self || owner.OnSelf && owner.Kind == Instance
		if owner.Kind == Function { // in Ruby, what it returns
			owner = firstOf(w.Returned(owner))
		}
		for _, member := range found {
			isMethod := member.Kind == Function && (owner.Kind == Instance || owner.Kind == Type)
			switch {
			case isMethod && onSelf:
				w.add(dispatches, member.File.Path, SelfSlot(member.Ref), "")
			case isMethod && owner.Declared:
				w.add(dispatches, member.File.Path, VirtualSlot(member.Ref), "")
				if IsOfProtocol(member.Ref) {
					w.add(dispatches, w.f.Path, NameSlot(v.Text), "")
				}
			case member.Kind == Unknown && owner.Kind == Instance && owner.Declared && IsNominal(w.f.Family):
				// It is generated, as Lombok's accessors are, and so no method of another type.
			case member.Kind == Unknown && runs, member.Kind == Library && runs && w.mayBeOurs(owner):
				w.add(dispatches, w.f.Path, NameSlot(v.Text), "")
			}
			// A class method that is inherited may make objects of the class that it is called on.
			if inherited := member.Kind == Library || isMethod && member.File != owner.File; inherited && owner.Kind == Type {
				w.constructs(at.as(Names), []Entity{owner})
			}
		}
	}
}

// IsNominal reports the languages in which an object has only the types that it names.
func IsNominal(family catalog.Family) bool { return family == catalog.JVM || family == catalog.CSharp }

func firstOf(entities []Entity) Entity {
	if len(entities) == 0 {
		return Entity{}
	}
	return entities[0]
}

// mayBeOurs reports a receiver that a library returned, where no declared type
// says that it is the library's own: a model that an ORM loaded, for one.
func (w *walker) mayBeOurs(receiver Entity) bool {
	isDynamic := w.f.Family == catalog.Ruby || w.f.Family == catalog.Python || w.f.Family == catalog.PHP
	isResult := receiver.Kind == Library && len(receiver.Name) > 1
	return isDynamic && (isResult || receiver.Kind == Instance)
}

// note adds the reference to one declaration.
func (w *walker) note(at place, e Entity) {
	switch e.Kind {
	case Function:
		w.add(at, e.File.Path, e.File.ScopeID(e.Index), implicitName(e))
	case Type:
		id := e.File.ScopeID(e.Index)
		if at.use == Calls || at.use == Passes {
			w.add(at, e.File.Path, id.Constructed(), "")
		}
		// To take a constant or an inner type from a class runs nothing of it.
		if at.use = Names; at.isOwner && e.File != w.f {
			at.use, id = Loads, Init(e.File.Path)
		}
		w.add(at, e.File.Path, id, implicitName(e))
	case Variable:
		w.noteVariable(at, e)
	case Package:
		if !at.isOwner {
			for _, whole := range w.Whole(*e.Module) {
				w.note(at, whole)
			}
		}
	case Picked:
		for _, whole := range w.Whole(*e.Module) {
			w.note(place{scope: at.scope, from: at.from, line: at.line, isOwner: true}, whole)
			for _, member := range each(w.Held(whole), func(of Entity) []Entity { return w.Member(of, e.Name[0]) }) {
				if member.Kind != Picked {
					w.note(at, member)
				}
			}
		}
	}
}

func (w *walker) noteVariable(at place, e Entity) {
	def := e.Def()
	isOuter := def.Kind == summary.Global || def.Kind == summary.Field && !e.File.IsFunction(def.Scope)
	if !isOuter {
		return
	}
	id := e.File.DefID(e.Index)
	if def.Value.Kind != summary.Function && at.use == Calls {
		at.use = Names
	}
	if w.add(at, e.File.Path, id, implicitName(e)); def.Value.Kind == summary.Record && !at.isOwner {
		w.add(at.as(Names), e.File.Path, id.whole(), "")
	}
}

// implicitName is the name of a declaration that is seen without an import, or "".
func implicitName(e Entity) string {
	switch {
	case !e.Implicit:
		return ""
	case e.Kind == Variable:
		return e.File.defSymbol(e.Index)
	}
	return strings.TrimPrefix(e.File.Symbol(e.Index), ".")
}
