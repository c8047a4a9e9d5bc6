package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (e *Evaluator) definitions(at Frame, defs []int) (all []Value) {
	for _, def := range defs {
		all = append(all, e.definition(at, def)...)
	}
	return all
}

// definition evaluates one declaration, assignment or parameter.
func (e *Evaluator) definition(at Frame, index int) []Value {
	ref := link.Ref{File: at.File, Index: index}
	def := ref.Def()
	if at.Scope = def.Scope; def.Scope == 0 {
		at.bound = nil
	}
	return e.once(question{Ref: ref, bound: at.bound}, func() []Value {
		if def.Kind == summary.Global || def.Kind == summary.Field {
			e.Definitions(at.File, def.Name)
		} else {
			e.Visit(link.Ref{File: at.File, Index: def.Scope})
		}
		if e.Passing != nil {
			e.Passing(at.File, def.Line, def.Value)
		}
		if e.holdsNoText(at.File, def) {
			return []Value{{Form: Library, Names: []string{def.Name}, Qualified: catalog.Segments(def.Type)}}
		}
		values := e.assignedValue(at, ref)
		if found := e.injected(at.File, def, values); found != nil {
			values = found
		} else if found := e.provided(ref); found != nil && !slices.ContainsFunc(values, Value.isInformative) {
			values = found
		}
		if def.Type != "" && !slices.ContainsFunc(values, Value.isInformative) {
			values = e.typed(at.File, def, values)
		} else if def.Type != "" && anyOfForm(values, Instance) {
			values = e.narrowed(at.File, def, values)
		}
		return e.held(ref, values)
	})
}

// reaching evaluates a definition that reaches a use, and the later ones that may replace it first.
// Of those it keeps only what is definite: the next page's link, which a loop takes from a
// response, says nothing new about where the loop calls.
func (e *Evaluator) reaching(at Frame, index int) []Value {
	values := e.definition(at, index)
	if later := at.File.Defs[index].Later; len(later) > 0 {
		return distinct(withoutAbsent(slices.Concat(values, Without(e.definitions(at, later), Value.isVague))))
	}
	return values
}

// holdsNoText reports a definition whose type says all that matters, so that its many sources need not be followed.
func (e *Evaluator) holdsNoText(f *link.File, def *summary.Def) bool {
	return def.Type != "" && catalog.HoldsNoText(catalog.Segments(def.Type)) &&
		!slices.ContainsFunc(e.OfType(f, def.Scope, def.Type, nil), link.Entity.IsOurs)
}

func (e *Evaluator) assignedValue(at Frame, ref link.Ref) (values []Value) {
	f, def := at.File, ref.Def()
	if position := slices.Index(f.Scopes[def.Scope].Params, ref.Index); position >= 0 {
		return e.parameter(at, def, position)
	}
	if !def.Value.IsBlank() {
		values = e.Eval(at, def.Value)
	}
	hasContent := func(v Value) bool { return v.Definite() && (v.Form != Text || v.Text != "") }
	if def.Kind != summary.Field && !slices.ContainsFunc(values, hasContent) {
		values = withoutAbsent(slices.Concat(values, e.filledVariable(ref)))
	}
	if len(values) == 0 && def.Value.IsBlank() {
		values = []Value{{Form: Unsupplied}}
	}
	if def.Kind == summary.Var {
		values = e.edited(at, ref, values)
	}
	if def.Kind == summary.Var && def.Value.Kind != summary.Literal || def.Value.IsBlank() {
		return values
	}
	return Through(StepAt(f, def.Span, def.Scope, "defines", def.Name), values)
}

// held notes which definition holds each value, and names the nameless after it.
func (e *Evaluator) held(holder link.Ref, values []Value) []Value {
	name := holder.Def().Name
	values = slices.Clone(values)
	for i := range values {
		v := &values[i]
		isObject := v.Form == Record || v.Form == List || v.Form == Instance || v.Form == Library
		if isObject && (v.holder.File == nil || len(e.mutationsOf(holder)) > 0) {
			v.holder = holder
		}
		if isLost := !v.Definite() || v.Form == Library; isLost && name != "" && e.namesBetter(name, v) {
			v.Names = []string{name}
		}
	}
	return values
}

// namesBetter reports whether a variable's name says more about a lost value than its own does.
func (e *Evaluator) namesBetter(variable string, v *Value) bool {
	if v.Names == nil {
		return true
	}
	hints := e.program.Hints
	isKey := v.Configured || v.ofSettings && len(v.Names) > 1
	if isKey || hints.Address(v.Name()) > 0 {
		return false
	}
	return hints.IsSettings(variable) || hints.Address(variable) == 2 && !hints.Configurable(v.Names)
}

// typed lets a declared type speak where the value says nothing.
func (e *Evaluator) typed(f *link.File, def *summary.Def, values []Value) []Value {
	if catalog.IsPlainType(def.Type) && len(def.TypeArgs) == 0 {
		return values
	}
	found := e.declared(Frame{File: f}, e.OfType(f, def.Scope, def.Type, def.TypeArgs), def.Name)
	if !anyDefinite(found) || catalog.IsPlainType(def.Type) && found[0].Form == Library {
		return values
	}
	if len(found) == 1 && found[0].Form == Library && len(values) > 0 && !values[0].absent() {
		found[0].Names = values[0].Names
	}
	return found
}

// narrowed takes any object of a wider type than a definition's own for one of that type, as after a cast.
func (e *Evaluator) narrowed(f *link.File, def *summary.Def, values []Value) []Value {
	declared := e.OfType(f, def.Scope, def.Type, def.TypeArgs)
	if len(declared) != 1 || declared[0].Kind != link.Instance {
		return values
	}
	values = slices.Clone(values)
	for i := range values {
		if v := &values[i]; v.isAnyOfType() && v.Scope.Index > 0 && e.Inherits(declared[0].Ref, v.Scope) {
			v.Scope = declared[0].Ref
		}
	}
	return distinct(values)
}

// edited applies what later statements do to a variable's text: they append to
// a builder, or set the host of a parsed URL.
func (e *Evaluator) edited(at Frame, variable link.Ref, values []Value) []Value {
	isOther := func(v Value) bool { return v.Form != Text && !v.absent() }
	if appended := appends.Of(at.File.File)[variable.Index]; len(appended) > 0 && !slices.ContainsFunc(values, isOther) {
		start := Without(values, Value.absent)
		if len(start) == 0 {
			start = Literal("")
		}
		return e.Concat(append([]Piece{Fixed(start...)}, e.pieces(at, appended)...)...)
	}
	if !anyOfForm(values, Text) {
		return values
	}
	for _, m := range slices.Backward(e.mutationsOf(variable)) {
		if catalog.KeyOf(m.name) != catalog.HostKey {
			continue
		}
		if hosts := AsHosts(Each(e.mutated(at, m), e.Texts)); len(hosts) > 0 {
			return hosts
		}
	}
	return values
}

// mutationsOf lists those of the object that a definition holds.
func (e *Evaluator) mutationsOf(holder link.Ref) []mutation {
	if holder.File == nil || holder.File.IsMinified() {
		return nil
	}
	f, held := holder.File, holder.Def()
	all := mutations.Of(f.File)[held.Name]
	if held.Kind == summary.Field || held.Kind == summary.Global {
		if !e.handled[f] {
			e.handled[f] = true
			e.program.handling.Peek(e.Reader, f.Path)
		}
		e.Reader.Depend(handlingKey(f.Path, held.Name))
		return all
	}
	return Without(all, func(m mutation) bool { return !f.Encloses(held.Scope, m.scope) })
}

// assigned evaluates what is later put in an object's field, or in any of them
// if the name is empty.
func (e *Evaluator) assigned(object Value, name string) (found []Value) {
	at := Frame{File: object.holder.File}
	if object.at.File == at.File {
		at = object.at
	}
	for _, m := range e.mutationsOf(object.holder) {
		if name == "" || sameName(m.name, name) {
			found = append(found, e.mutated(at, m)...)
		}
	}
	return found
}

func (e *Evaluator) mutated(at Frame, m mutation) []Value {
	e.Visit(link.Ref{File: at.File, Index: m.scope})
	if m.def >= 0 {
		return e.definition(at, m.def)
	}
	at.Scope = m.scope
	return e.once(question{Ref: link.Ref{File: at.File, Index: m.call}, name: "given " + m.name, bound: at.bound}, e.piece(at, *m.given))
}
