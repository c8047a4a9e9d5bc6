package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// result evaluates what a call returns. One that shows nothing, and has one of the
// project's types for its only type argument, is taken to make that type.
func (e *Evaluator) result(at Frame, index int) []Value {
	ref := link.Ref{File: at.File, Index: index}
	call := ref.Call()
	at.Scope = call.Scope
	if e.Passing != nil && len(call.Args) > 1 {
		e.Passing(at.File, call.Line, call.Args[1:]...)
	}
	found := e.returned(at, ref)
	if slices.ContainsFunc(found, func(v Value) bool { return v.InLongTable }) {
		if key := e.keyGiven(at, call); key != "" {
			return Through(Trail{Guessed: true}, e.LookUp(Property(key)))
		}
	}
	if len(call.TypeArgs) == 1 && call.Form == summary.Invoke && !slices.ContainsFunc(found, Value.isInformative) {
		if made := e.AskedFor(ref); len(made) > 0 && made[0].Kind == link.Instance {
			return e.declared(at, made, "")
		}
	}
	return found
}

// keyGiven is the constant key that a call, or the one before it in its chain, is
// given. Where such a call yields any item of a long table, that table is a
// program's registry of settings, and the key says which is meant.
func (e *Evaluator) keyGiven(at Frame, call *summary.Call) string {
	args := call.Args
	if receiver := call.Callee.Owner(); receiver.Kind == summary.Result && len(args) == 0 {
		args = at.File.Calls[receiver.Ref].Args
	}
	if len(args) == 0 {
		return ""
	}
	defer func(left int) { e.left = left }(e.left)
	e.left = callerShare
	keys := e.Eval(at, args[len(args)-1])
	if len(keys) != 1 || keys[0].InLongTable || keys[0].Configured || !spell.IsKey(keys[0].Text) {
		return ""
	}
	return keys[0].Text
}

func (e *Evaluator) returned(at Frame, ref link.Ref) []Value {
	call := ref.Call()
	if imported, ok := e.Loaded(ref); ok {
		return e.declared(at, e.Imported(at.File, imported), spell.Stem(imported.Module))
	}
	isMethod := call.Callee.Kind == summary.Member
	for _, callee := range e.Callees(ref) {
		if found := e.builtIn(at, ref, callee.Name, !isMethod); found != nil {
			return found
		}
		if isMethod && isDeclaredOutside(callee) && at.File.Language != "Go" && at.File.Family != catalog.Rust {
			return Each(e.Eval(at, call.Callee.Owner()), func(receiver Value) []Value { return e.invokeOn(receiver, callee.Ref, call.Args, at) })
		}
	}
	if !isMethod {
		return withoutAbsent(Each(e.Eval(at, call.Callee), func(callee Value) []Value { return e.call(at, ref, callee) }))
	}
	receivers := e.Eval(at, call.Callee.Owner())
	if anyOfForm(receivers, Library) { // perhaps only the start of a name in full
		switch callees := e.Callees(ref); {
		case len(callees) == 0 || !callees[0].IsOurs():
		case slices.ContainsFunc(receivers, Value.isAnyOfType): // which stands for what a library made, too
			receivers = Without(receivers, func(v Value) bool { return v.Form == Library })
		default:
			return withoutAbsent(Each(e.declared(at, callees, call.Callee.Text), func(callee Value) []Value { return e.call(at, ref, callee) }))
		}
	}
	return withoutAbsent(Each(receivers, func(receiver Value) []Value { return e.method(at, ref, receiver) }))
}

// gotten is the result of a function that takes nothing, as a getter or a lazy value's does. Any other value is itself.
func (e *Evaluator) gotten(v Value) []Value {
	if v.Form == Function && len(v.Scope.Scope().Params) == 0 {
		return e.invoke(v, nil, v.at)
	}
	return []Value{v}
}

// isDeclaredOutside reports an extension, or a method of Go or Rust.
func isDeclaredOutside(method link.Entity) bool {
	return method.Kind == link.Function && method.Scope().Owner != ""
}

func (e *Evaluator) invokeOn(receiver Value, method link.Ref, args []summary.Value, caller Frame) []Value {
	f := scopeValue(method)
	f.self = &receiver
	return e.invoke(f, args, caller)
}

// method calls a receiver's method. The project's own comes before the rows
// that go by a method's name alone.
func (e *Evaluator) method(at Frame, ref link.Ref, receiver Value) []Value {
	call := ref.Call()
	name := call.Callee.Text
	invoke := func(callee Value) []Value { return e.call(at, ref, callee) }
	var callees []Value
	switch receiver.Form {
	case Class, Instance, Module, Record:
		isFactory := name == link.Construct || catalog.IsFiller(name) && len(call.Args) == 0
		if receiver.Form == Class && isFactory && len(e.OwnMembers(receiver.Scope, name)) == 0 {
			return invoke(receiver)
		}
		callees = e.Member(receiver, name)
		if anyOfForm(callees, Function, Class) || receiver.Form == Module && anyOfForm(callees, Library, Module) {
			return Each(callees, invoke)
		}
	case Text, Setting: // as a value of Go's type Key string is
		if methods := e.Callees(ref); len(methods) == 1 && isDeclaredOutside(methods[0]) {
			return e.invokeOn(receiver, methods[0].Ref, call.Args, at)
		}
	}
	for use := range boundRows(e.Linker, at, call, catalog.Called, link.Extend(receiver.Qualified, name)) {
		if found := e.apply(use.on(receiver)); found != nil {
			return found
		}
	}
	switch {
	case receiver.Form == Text && len(call.Args) > 0:
		if spell.LastWord(name) == "port" {
			return WithPort([]Value{receiver}, e.TextsOf(at, call.Args[0]))
		}
		return []Value{receiver}
	case receiver.Form == Text || receiver.Form == List || receiver.Form == Unset:
		property, _ := link.Getter(name)
		return e.Member(receiver, property)
	case receiver.Form == Setting:
		if property, isGetter := link.Getter(name); isGetter && len(call.Args) == 0 && e.program.Hints.Address(property) > 0 {
			receiver = receiver.below(property)
		}
		return []Value{receiver}
	case callees == nil:
		callees = e.Member(receiver, name)
	}
	return Each(callees, invoke)
}

func (e *Evaluator) call(at Frame, ref link.Ref, callee Value) []Value {
	call := ref.Call()
	switch callee.Form {
	case Function:
		return e.invoke(callee, call.Args, at)
	case Class:
		object := e.anyObjectOf(callee.Scope)
		object.parts, object.at = call.Args, at
		return []Value{object}
	case Module:
		return Each(e.unwrapped(callee), func(v Value) []Value {
			return e.step(callee.Name(), func() []Value { return e.call(at, ref, v) })
		})
	case Library, Unknown, Unsupplied:
		return e.foreign(at, ref, callee)
	}
	return []Value{callee} // an accessor that is generated, and so read as its field
}

// A bindingKey is all that tells two bindings apart, so that what was evaluated under one is found again.
type bindingKey struct {
	function  link.Ref
	args      *summary.Value
	caller    Frame
	self      identity
	outer     *binding
	isAnyCall bool
}

func (e *Evaluator) bind(b binding) *binding {
	key := bindingKey{function: b.function, outer: b.outer, isAnyCall: b.isAnyCall}
	if len(b.args) > 0 {
		key.args, key.caller = &b.args[0], b.caller
	}
	if b.self != nil {
		key.self = b.self.identity()
		key.self.supplier = b.self.holder
	}
	if e.bindings[key] == nil {
		e.bindings[key] = &b
	}
	return e.bindings[key]
}

// invoke evaluates what one of the project's functions returns.
func (e *Evaluator) invoke(function Value, args []summary.Value, caller Frame) []Value {
	f, scope := function.Scope.File, function.Scope.Scope()
	if e.entered[function.Scope] > 1 || e.isOtherOverload(function.Scope, args, caller) {
		return nil
	}
	if e.tooDeep() {
		return unknownNamed(scope.Name)
	}
	e.entered[function.Scope]++
	e.nested++
	defer func() { e.entered[function.Scope]--; e.nested-- }()

	declared := &summary.Def{Name: scope.Name, Type: scope.Type, TypeArgs: scope.TypeArgs, Annotations: scope.Annotations, Scope: function.Scope.Index}
	inside := Frame{f, function.Scope.Index, e.bind(binding{function: function.Scope, args: args, caller: caller, self: function.self, outer: function.at.bound})}
	found := e.either(e.evalAll(inside, scope.Returns))
	if len(scope.Returns) == 0 {
		if found = e.injected(f, declared, nil); found == nil {
			found = e.implemented(function, args, caller)
		}
	}
	if !slices.ContainsFunc(found, Value.isInformative) && scope.Type != "" {
		found = e.typed(f, declared, found)
	}
	if len(found) == 0 {
		return unknownNamed(scope.Name)
	}
	return found
}

func (e *Evaluator) tooDeep() bool {
	if e.nested < maxCalls {
		return false
	}
	e.cuts++
	return true
}

// implemented calls an abstract method in the types that have it. In a type that
// nothing implements, it may be the accessor of a setting.
func (e *Evaluator) implemented(abstract Value, args []summary.Value, caller Frame) (found []Value) {
	methods, tooMany := e.implementations(abstract.Scope)
	if tooMany {
		return unknownNamed(abstract.Scope.Scope().Name)
	}
	for _, method := range methods {
		found = append(found, e.invoke(scopeValue(method), args, caller)...)
	}
	if self := abstract.self; len(found) == 0 && self != nil && self.Form == Instance {
		property, _ := link.Getter(abstract.Scope.Scope().Name)
		return e.boundField(*self, self.Scope.File, &summary.Def{Name: property}, nil)
	}
	return found
}
