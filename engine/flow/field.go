package flow

import (
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// field reads a member of one of the project's types.
func (e *Evaluator) field(object Value, name string) []Value {
	if arg, ok := e.fieldArgument(object.Scope, object.parts, name); ok && object.Form == Instance {
		return e.either(slices.Concat(e.Eval(object.at, arg), e.assigned(object, name)))
	}
	for _, t := range e.Lineage(object.Scope) {
		if t.Kind != link.Type {
			continue
		}
		methods, fields := e.MethodsAndFields(t.Ref, name)
		// A Ruby method is often named as the variable that it caches its result in.
		hidesMethods := len(fields) > 0 && fields[0].Def().Name == name && t.File.Family != catalog.Ruby
		if len(methods) > 0 && !hidesMethods && (e.entered[methods[0].Ref] == 0 || len(fields) == 0) {
			return bindMethods(object, methods)
		}
		if len(fields) > 0 {
			return e.stored(object, t.Ref, fields)
		}
	}
	if property, isGetter := link.Getter(name); isGetter {
		if found := e.field(object, property); !anyOfForm(found, Library) {
			return found
		}
	}
	if catalog.IsContent(name) || catalog.IsOwnType(name) {
		return []Value{object}
	}
	if found := e.either(slices.Concat(e.assigned(object, name), e.setOutside(object.Scope, object.Scope, name))); len(found) > 0 {
		return found
	}
	return e.undeclared(object, name)
}

// bindMethods keeps those of the object's own side, where a type has both.
func bindMethods(object Value, methods []link.Entity) (found []Value) {
	isOtherSide := func(m link.Entity) bool { return m.Scope().Static != (object.Form == Class) }
	if own := Without(methods, isOtherSide); len(own) > 0 {
		methods = own
	}
	for _, method := range methods {
		f := scopeValue(method.Ref)
		if f.Form == Function {
			f.self = &object
		}
		found = append(found, f)
	}
	return found
}

// undeclared is a member that a type inherits from a library, keeps in another file, or does not have.
func (e *Evaluator) undeclared(object Value, name string) []Value {
	declared := e.Linker.Member(link.Entity{Kind: link.Type, Ref: object.Scope}, name)
	switch {
	case len(declared) == 0 || declared[0].Kind == link.Unknown:
		return object.lost(name)
	case declared[0].Kind == link.Library:
		return []Value{{Form: Library, Names: link.Extend(object.Names, name), Qualified: declared[0].Name, ofSettings: object.ofSettings}}
	}
	return e.declared(Frame{File: object.Scope.File}, declared, name)
}

// fieldArgument finds the argument that sets a field with no constructor in
// between: by its name, or in a data class by its position.
func (e *Evaluator) fieldArgument(t link.Ref, args []summary.Value, name string) (summary.Value, bool) {
	if len(args) == 0 {
		return summary.Value{}, false
	}
	e.EnterType(t)
	f, constructors := t.File, t.File.Constructors(t.Index)
	if arg, ok := Argument(args, name); ok {
		isParameter := func(param int) bool { return f.Defs[param].Name == arg.Key }
		return arg, !slices.ContainsFunc(constructors, func(i int) bool { return slices.ContainsFunc(f.Scopes[i].Params, isParameter) })
	}
	fields := defsNamed(e.Linker, f, name, func(def *summary.Def) bool { return def.Scope == t.Index })
	if len(constructors) > 0 || len(fields) == 0 || len(t.Scope().Bases) > 0 {
		return summary.Value{}, false
	}
	position := 0
	for i := fields[0] - 1; i >= 0 && f.Defs[i].Scope == t.Index; i-- {
		position++
	}
	return Argument(args, strconv.Itoa(position))
}

// stored gathers everything that can be in a field which a type declares or sets.
func (e *Evaluator) stored(object Value, t link.Ref, fields []link.Entity) []Value {
	var found []Value
	for _, field := range fields {
		at := e.constructing(object, t, field.File)
		setter := link.Ref{File: field.File, Index: field.Def().Scope}
		isUnbound := setter.Scope().Kind == summary.FunctionScope || setter.Scope().Kind == summary.ConstructorScope && at.bound == nil
		if object.Scope != t && isUnbound { // it runs on this subtype, and not on any
			at.bound = e.bind(binding{function: setter, self: &object, outer: at.bound, isAnyCall: true})
		}
		found = append(found, e.definition(at, field.Index)...)
	}
	declared := fields[0].Def()
	found = append(found, e.assigned(object, declared.Name)...)
	if declared.Value.IsBlank() || object.at.File == nil && !fields[0].File.IsFunction(declared.Scope) {
		found = append(found, e.setOutside(t, object.Scope, declared.Name)...)
	}
	if slices.ContainsFunc(found, func(v Value) bool { return v.isInformative() && !v.isAnyOfType() }) {
		found = slices.DeleteFunc(found, Value.isAnyOfType) // the declaration says less than the assignment
	}
	return e.boundField(object, fields[0].File, declared, e.either(found))
}

// constructing is a frame in which the constructors have the arguments that
// built an object, if those are known.
func (e *Evaluator) constructing(object Value, t link.Ref, f *link.File) Frame {
	at := Frame{File: f}
	if object.at.File == nil || object.Form != Instance || f != t.File {
		return at
	}
	e.EnterType(object.Scope)
	if t != object.Scope && len(object.Scope.File.Constructors(object.Scope.Index)) > 0 {
		return at
	}
	e.EnterType(t)
	for _, constructor := range f.Constructors(t.Index) {
		at.bound = e.bind(binding{function: link.Ref{File: f, Index: constructor}, args: object.parts, caller: object.at, self: &object, outer: at.bound})
	}
	return at
}
