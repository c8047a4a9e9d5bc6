package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// result evaluates what a call returns. One that shows nothing, and has one of the
// project's types for its only type argument, is taken to make that type.
func (e *evaluator) result(at frame, index int) []value {
	found, call := e.returned(at, index), at.unit.Calls[index]
	shows := func(v value) bool { return v.definite() && v.form != library || v.client != nil }
	if len(call.TypeArgs) == 1 && call.Form == summary.Invoke && !slices.ContainsFunc(found, shows) {
		if made := e.ofType(at.unit, summary.Def{Type: call.TypeArgs[0]}); made[0].form == instance {
			return made
		}
	}
	return found
}

func (e *evaluator) returned(at frame, index int) []value {
	u := at.unit
	call := u.Calls[index]
	at.scope = call.Scope
	e.follow(call.Args)
	if module, ok := u.loads(call); ok {
		if found := e.moduleValue(u, module, moduleName(module)); found != nil {
			return found
		}
		return []value{{form: library, names: []string{importedName(module, moduleName(module))}, qualified: catalog.Segments(module)}}
	}
	qualified := u.callee(call)
	if clients := u.clientCallsAs(at, index, qualified); len(clients) > 0 {
		return []value{{form: library, names: []string{spell.Last(qualified)}, qualified: qualified, client: clients[0]}}
	}
	if found, ok := e.builtIn(at, call, qualified, call.Callee.Kind != summary.Member); ok {
		return found
	}
	if call.Callee.Kind != summary.Member {
		return withoutAbsent(each(e.eval(at, call.Callee), func(callee value) []value { return e.call(at, index, callee) }))
	}
	return withoutAbsent(each(e.eval(at, call.Callee.Parts[0]), func(receiver value) []value { return e.method(at, index, receiver) }))
}

// method calls a receiver's method. The project's own comes before the rows
// that go by a method's name alone.
func (e *evaluator) method(at frame, index int, receiver value) []value {
	call := at.unit.Calls[index]
	name := call.Callee.Text
	var callees []value
	switch receiver.form {
	case class, instance, module, record:
		if receiver.form == class && (name == constructorMethod || catalog.NamesFiller(name) && len(call.Args) == 0) && len(e.methods(receiver.scope, name)) == 0 {
			return e.call(at, index, receiver)
		}
		callees = e.member(receiver, name)
		if slices.ContainsFunc(callees, func(v value) bool {
			return v.form == function || v.form == class || v.form == library && receiver.form == module
		}) {
			return each(callees, func(callee value) []value { return e.call(at, index, callee) })
		}
	}
	for match := range at.unit.table.Find(catalog.Called, extend(receiver.qualified, name)) {
		if u := newUse(at, call, match).on(receiver); u.fits() {
			if found := e.apply(u); found != nil {
				return found
			}
		}
	}
	switch {
	case receiver.form == text && len(call.Args) > 0:
		if catalog.NamesPort(name) {
			return withPort([]value{receiver}, e.textsOf(at, call.Args[0]))
		}
		return []value{receiver}
	case receiver.form == text || receiver.form == list || receiver.form == unset:
		property, _ := catalog.Getter(name)
		return e.member(receiver, property)
	case receiver.form == setting:
		return []value{receiver}
	case callees == nil:
		callees = e.member(receiver, name)
	}
	return each(callees, func(callee value) []value { return e.call(at, index, callee) })
}

// constructorMethod builds an object in languages that have no operator for it.
const constructorMethod = "new"

func (e *evaluator) call(at frame, index int, callee value) []value {
	call := at.unit.Calls[index]
	switch callee.form {
	case function:
		return e.invoke(callee, call.Args, at)
	case class:
		return []value{{form: instance, scope: callee.scope, names: callee.names, parts: call.Args, at: at}}
	case module:
		return each(e.exported(callee), func(v value) []value { return e.call(at, index, v) })
	case library, unknown, unsupplied:
		return e.foreign(at, index, callee)
	}
	// An accessor that is generated, and so read as its field.
	return []value{callee}
}

// invoke evaluates what one of the project's functions returns.
func (e *evaluator) invoke(f value, args []summary.Value, caller frame) []value {
	u, scope := f.scope.unit, f.scope.unit.Scopes[f.scope.index]
	if !u.accepts(f.scope.index, args) && len(u.scopes[scope.Name]) > 1 || e.entered[f.scope] > 1 {
		return nil
	}
	declared := summary.Def{Name: scope.Name, Type: scope.Type}
	if e.shallow && scope.Type != "" {
		return e.ofType(u, declared)
	}
	if e.tooDeep() {
		return unknownNamed(scope.Name)
	}
	e.entered[f.scope]++
	e.nested++
	defer func() { e.entered[f.scope]--; e.nested-- }()
	inside := frame{u, f.scope.index, &binding{function: f.scope, args: args, caller: caller, self: f.self, outer: f.at.bound}}
	found := e.either(e.evalAll(inside, scope.Returns))
	if bound := e.injected(u, summary.Def{Name: scope.Name, Annotations: scope.Annotations, Scope: f.scope.index}, nil); bound != nil && len(scope.Returns) == 0 {
		return bound
	}
	if len(scope.Returns) == 0 && u.ownerOf(f.scope.index) != "" && !e.shallow {
		found = e.implemented(f, args, caller)
	}
	if !slices.ContainsFunc(found, value.telling) && scope.Type != "" {
		found = e.typed(u, declared, found)
	}
	if len(found) == 0 {
		return unknownNamed(scope.Name)
	}
	return found
}

func (e *evaluator) tooDeep() bool {
	if e.nested < maxCalls || e.shallow && e.nested < 2*maxCalls {
		return false
	}
	e.cuts++
	return true
}

// implemented calls an abstract method in the types that inherit it.
func (e *evaluator) implemented(f value, args []summary.Value, caller frame) []value {
	name, owner := f.scope.name(), f.scope.unit.ownerOf(f.scope.index)
	var found []value
	for _, u := range e.using(f.scope.unit, catalog.Naming, name, owner) {
		for _, i := range u.scopes[name] {
			if u.inherits(u.Scopes[i].Parent, owner) {
				found = append(found, e.invoke(scopeValue(ref{u, i}), args, caller)...)
			}
		}
	}
	if property, _ := catalog.Getter(name); len(found) == 0 && f.self != nil && f.self.form == instance {
		found = e.bound(*f.self, f.self.scope, summary.Def{Name: property}, nil)
	}
	return found
}
