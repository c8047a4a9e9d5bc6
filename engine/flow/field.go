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

// setOutside evaluates what other code puts in a type's field: by a literal of
// the type, in a subtype, by an assignment, or by a call that is handed the field.
// The object is of some type that inherits it, and gets nothing from that type's siblings.
func (e *Evaluator) setOutside(t, objectType link.Ref, name string) []Value {
	if t.Index == 0 {
		return nil
	}
	return e.once(question{Ref: objectType, name: "set " + name}, func() []Value {
		id := t.File.ScopeID(t.Index)
		found := e.builtWith(t, name)
		for _, subtype := range e.subtypesWith(objectType, name) {
			_, fields := e.MethodsAndFields(subtype, name)
			found = append(found, e.declared(Frame{File: subtype.File}, fields, name)...)
		}
		for use := range e.uses(t.File, id.Field(name), link.Stores) {
			if at, target := use.target(); objectType != t && e.isOfOtherType(at, target, objectType) {
				continue
			}
			if found = append(found, e.storedBy(use, name)...); e.isSpent() {
				return e.cutOff(found, name)
			}
		}
		for use := range e.uses(t.File, link.StoreSlot(name), link.Stores) {
			if e.isSpent() {
				return e.cutOff(found, name)
			}
			if use.At >= 0 && e.mayBeObjectOf(use.file, &use.file.Defs[use.At], t) {
				found = append(found, e.storedBy(use, name)...)
			}
		}
		return found
	})
}

// isOfOtherType reports an expression whose type rules out that it is an object of some type.
func (e *Evaluator) isOfOtherType(at Frame, v summary.Value, t link.Ref) bool {
	types := e.Bind(at.File, at.Scope, v)
	return len(types) > 0 && !slices.ContainsFunc(types, func(other link.Entity) bool {
		return other.Kind != link.Instance || !e.areSiblings(other.Ref, t)
	})
}

// areSiblings reports two types with a base in common, of which neither extends the other.
func (e *Evaluator) areSiblings(a, b link.Ref) bool {
	if e.Inherits(a, b) || e.Inherits(b, a) {
		return false
	}
	return slices.ContainsFunc(e.Lineage(a), func(base link.Entity) bool { return base.Kind == link.Type && e.Inherits(b, base.Ref) })
}

// target is the object whose field a reference stores in.
func (use reference) target() (Frame, summary.Value) {
	at := Frame{File: use.file, Scope: use.Scope(use.file)}
	if call, isCall := use.StoringCall(); isCall {
		return at, use.file.Calls[call].Callee.Owner()
	}
	return at, use.file.Defs[use.At].Target
}

func (e *Evaluator) storedBy(use reference, name string) []Value {
	index, isCall := use.StoringCall()
	if !isCall {
		return e.definition(Frame{File: use.file}, int(use.At))
	}
	call := link.Ref{File: use.file, Index: index}
	if args := call.Call().Args; len(args) == 1 {
		if callees := e.Callees(call); len(callees) == 1 && callees[0].Kind == link.Function {
			return nil // a setter that is written out has its own assignment
		}
		return Through(StepAt(use.file, call.Call().Span, call.Call().Scope, "sets", name), e.Eval(FrameOf(call), args[0]))
	}
	return e.filledBy(call, name)
}

// mayBeObjectOf reports an assignment to a field of an object that the linker cannot tell, and that is of a type.
func (e *Evaluator) mayBeObjectOf(f *link.File, assignment *summary.Def, t link.Ref) bool {
	if f == t.File && f.Family == catalog.Go { // as made by new(T)
		return true
	}
	objects := Each(e.Peek(Frame{File: f, Scope: assignment.Scope}, assignment.Target), e.gotten)
	return slices.ContainsFunc(objects, func(v Value) bool { return v.Form == Instance && e.Inherits(v.Scope, t) })
}

// builtWith evaluates a field in the constructions of a type that name it.
func (e *Evaluator) builtWith(t link.Ref, name string) (found []Value) {
	made := t.File.ScopeID(t.Index).Constructed()
	shares := e.share(made)
	defer shares.close()
	for use := range e.uses(t.File, made, link.Calls) {
		call := link.Ref{File: use.file, Index: int(use.At)}
		if arg, ok := e.fieldArgument(t, call.Call().Args, name); ok {
			if found = append(found, shares.from(call, "sets", name, e.piece(FrameOf(call), arg))...); shares.isSpent {
				return e.cutOff(found, name)
			}
		}
	}
	return found
}
