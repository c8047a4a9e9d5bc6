package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// field reads a member of one of the project's types.
func (e *evaluator) field(object value, name string) []value {
	if object.form == instance && !e.shallow {
		if given := e.given(object, name); len(given) > 0 {
			return e.either(append(given, e.assigned(object, name)...))
		}
	}
	for _, t := range e.lineage(object.scope) {
		fields := t.unit.fields(t.name(), name)
		exact := len(fields) > 0 && t.unit.Defs[fields[0]].Name == name
		if methods := e.methods(t, name); len(methods) > 0 && !exact && e.entered[methods[0]] == 0 {
			return bindMethods(object, methods)
		}
		if found := e.stored(object, t, name); found != nil {
			return found
		}
	}
	if property, ok := catalog.Getter(name); ok {
		return e.field(object, property)
	}
	if catalog.NamesContent(name) || catalog.NamesOwnType(name) {
		return []value{object}
	}
	if found := e.either(append(e.assigned(object, name), e.setOutside(object.scope, name)...)); len(found) > 0 {
		return found
	}
	return e.fromBase(object, name)
}

func bindMethods(object value, methods []ref) []value {
	var found []value
	for _, method := range methods {
		f := scopeValue(method)
		if f.form == function {
			f.self = &object
		}
		found = append(found, f)
	}
	return found
}

// fromBase is a member that a type inherits from a library, or does not have.
func (e *evaluator) fromBase(object value, name string) []value {
	for _, t := range e.lineage(object.scope) {
		for _, base := range t.unit.Scopes[t.index].Bases {
			if len(e.typesNamed(t.unit, base)) == 0 {
				return []value{{form: library, names: extend(object.names, name), qualified: extend(t.unit.qualifyType(base), name)}}
			}
		}
	}
	return unknownNamed(extend(object.names, name)...)
}

// given is the field as the object's construction names it.
func (e *evaluator) given(object value, name string) []value {
	if arg, ok := object.scope.fieldArgument(object.parts, name); ok {
		return e.eval(object.at, arg)
	}
	return nil
}

// fieldArgument finds the argument that sets a field with no constructor in
// between: by its name, or in a data class by its position.
func (t ref) fieldArgument(args []summary.Value, name string) (summary.Value, bool) {
	u, constructors := t.unit, t.unit.constructors(t.index)
	if arg, ok := argument(args, name); ok {
		return arg, !slices.ContainsFunc(constructors, func(i int) bool { return u.takes(i, arg.Key) })
	}
	fields := u.fields(t.name(), name)
	if len(args) == 0 || len(constructors) > 0 || len(fields) == 0 || len(u.Scopes[t.index].Bases) > 0 || u.Defs[fields[0]].Scope != t.index {
		return summary.Value{}, false
	}
	position := 0
	for i := fields[0] - 1; i >= 0 && u.Defs[i].Scope == t.index; i-- {
		position++
	}
	return argument(args, strconv.Itoa(position))
}

func (u *unit) constructors(t int) []int {
	var found []int
	for i := t + 1; i < len(u.Scopes) && u.encloses(t, i); i++ {
		if u.Scopes[i].Kind == summary.ConstructorScope && u.Scopes[i].Parent == t {
			found = append(found, i)
		}
	}
	return found
}

func (u *unit) takes(function int, name string) bool {
	return slices.ContainsFunc(u.Scopes[function].Params, func(param int) bool { return u.Defs[param].Name == name })
}

// stored gathers everything that can be in a field which a type declares or
// sets. It is nil if the type has no such field.
func (e *evaluator) stored(object value, t ref, name string) []value {
	var found []value
	var declared *summary.Def
	for _, u := range e.homes(t, name) {
		for _, index := range u.fields(t.name(), name) {
			if declared == nil {
				declared = &u.Defs[index]
			}
			found = append(found, e.definition(e.constructing(object, t, u), index)...)
		}
	}
	if declared == nil {
		return nil
	}
	if e.shallow && anyDefinite(found) {
		return withoutAbsent(found)
	}
	found = append(found, e.assigned(object, name)...)
	anyOfType := func(v value) bool { return v.form == instance && v.at.unit == nil }
	if slices.ContainsFunc(found, func(v value) bool { return v.definite() && !anyOfType(v) }) {
		found = slices.DeleteFunc(found, anyOfType) // the declaration says less than the assignment
	}
	if blank(declared.Value) || object.at.unit == nil && catalog.MayNameAddress(name) {
		found = append(found, e.setOutside(t, declared.Name)...)
	}
	return e.bound(object, t, *declared, e.either(found))
}

// constructing is a frame in which the constructors have the arguments that
// built an object, if those are known.
func (e *evaluator) constructing(object value, t ref, u *unit) frame {
	at := frame{unit: u}
	if object.at.unit == nil || object.form != instance || u != t.unit || t != object.scope && len(object.scope.unit.constructors(object.scope.index)) > 0 {
		return at
	}
	for _, constructor := range u.constructors(t.index) {
		at.bound = &binding{function: ref{u, constructor}, args: object.parts, caller: object.at, self: &object, outer: at.bound}
	}
	return at
}

// setOutside evaluates what other code puts in a type's field: by a literal of
// the type, an assignment, or a call that is handed the field.
func (e *evaluator) setOutside(t ref, name string) []value {
	if t.index == 0 {
		return nil
	}
	return e.once(question{ref: t, name: "set " + name}, func() []value {
		var found []value
		for _, u := range e.using(t.unit, catalog.Naming, t.name()) {
			found = slices.Concat(found, e.builtWith(u, t, name), e.overridden(u, t, name))
		}
		for _, u := range e.using(t.unit, catalog.Store, name) {
			found = append(found, e.definitions(frame{unit: u}, u.defsNamed(name, func(def summary.Def) bool {
				return def.Kind == summary.Field && def.Target.Kind != summary.Self && e.mayBe(frame{unit: u, scope: def.Scope}, def.Target, t)
			}))...)
			found = append(found, e.filled(u, name, func(call summary.Call, arg summary.Value) bool {
				return arg.Kind == summary.Member && e.mayBe(frame{unit: u, scope: call.Scope}, arg.Parts[0], t)
			})...)
		}
		return found
	})
}

// builtWith evaluates a field in the constructions of a type that name it.
func (e *evaluator) builtWith(u *unit, t ref, name string) []value {
	var found []value
	for _, index := range slices.Concat(u.callsTo[t.name()], u.callsTo[ownType]) {
		call := u.Calls[index]
		at := frame{unit: u, scope: call.Scope}
		if arg, ok := t.fieldArgument(call.Args, name); ok && e.mayBe(at, call.Callee, t) {
			supplied := u.step(call.Span, call.Scope, "sets "+name)
			supplied.supplies = []supply{{t, ref{u, index}}}
			found = append(found, through(supplied, e.eval(at, arg))...)
		}
	}
	return found
}

// overridden evaluates a field as the types that inherit from one set it.
func (e *evaluator) overridden(u *unit, t ref, name string) []value {
	return e.definitions(frame{unit: u}, u.defsNamed(name, func(def summary.Def) bool {
		return def.Kind == summary.Field && def.Target.Kind == summary.Self &&
			slices.ContainsFunc(u.scopes[u.ownerOf(def.Scope)], func(owner int) bool { return u.inherits(owner, t.name()) })
	}))
}

func (u *unit) inherits(scope int, base string) bool {
	return slices.ContainsFunc(u.Scopes[scope].Bases, func(written string) bool { return spell.Last(catalog.Segments(written)) == base })
}

// ownType is what a type's own code may call it.
const ownType = "Self"

// mayBe reports whether an expression can be a type, or an object of it.
func (e *evaluator) mayBe(at frame, v summary.Value, t ref) bool {
	if v.Kind == summary.Symbol && v.Text == ownType {
		return at.unit.ownerOf(at.scope) == t.name()
	}
	values := e.glance(at, v)
	if !slices.ContainsFunc(values, func(v value) bool { return v.form == instance || v.form == class }) {
		// A built-in allocation, or a type that we could not follow, still names it.
		return at.unit == t.unit && slices.ContainsFunc(values, func(v value) bool { return !v.built && v.form != record && v.client == nil }) ||
			slices.ContainsFunc(values, func(v value) bool { return strings.EqualFold(v.name(), t.name()) })
	}
	return slices.ContainsFunc(values, func(v value) bool { return v.scope.unit != nil && slices.Contains(e.lineage(v.scope), t) })
}
