package resolve

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// baseCalls are what a constructor calls its base's by.
var baseCalls = [...]string{"super", "base", "__init__", "__construct"}

// callers lists the calls of a function, or the constructions of a type.
func (e *evaluator) callers(function ref) []ref {
	if known, ok := e.calling[function]; ok {
		return known
	}
	target := function
	if s := function.unit.Scopes[function.index]; s.Kind == summary.ConstructorScope {
		target.index = s.Parent
	}
	found := e.callersIn(e.mayCall(e.corpus(e.component), target), function, target)
	if e.component != "" && (len(found) == 0 || !e.owns(function.unit)) {
		found = append(found, e.callersIn(e.mayCall(e.corpus(""), target), function, target)...)
	}
	e.calling[function] = found
	return found
}

// mayCall lists the files that name a function, or the module that exports it whole.
func (e *evaluator) mayCall(c *corpus, target ref) []*unit {
	var files []string
	if name := target.name(); name != "" {
		files = c.using(catalog.Naming, name)
	}
	if target.unit.exportsWhole(target.index) {
		files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, c.mentioning(lastIdentifier(moduleName(target.unit.path)))))))
	}
	return e.units(target.unit, files)
}

func moduleName(file string) string {
	if name := path.Base(stem(file)); name != "index" {
		return name
	}
	return path.Base(path.Dir(file))
}

// exportsWhole reports whether a scope may be its module's own value.
func (u *unit) exportsWhole(scope int) bool {
	return slices.ContainsFunc(slices.Concat(u.globals(defaultExport), u.defs[catalog.Fold(exportsObject)]), func(def int) bool {
		v := u.Defs[def].Value
		return v.Kind == summary.Function && v.Ref == scope || u.Name(v) != "" && u.Name(v) == u.Scopes[scope].Name
	})
}

func (e *evaluator) callersIn(units []*unit, function, target ref) []ref {
	var found []ref
	for _, u := range units {
		for _, index := range u.candidates(target) {
			caller := ref{u, index}
			overloaded := len(function.unit.scopes[function.name()]) > 1 && function == target ||
				function != target && len(function.unit.constructors(target.index)) > 1
			isCall := u.Calls[index].Form != summary.Annotation || target.unit.isFunction(target.index) // a decorator is one
			if isCall && (!overloaded || function.unit.accepts(function.index, u.Calls[index].Args)) &&
				e.calls(caller, target) {
				found = append(found, caller)
			}
		}
	}
	return found
}

// candidates lists the calls that are spelled as if they called a target.
func (u *unit) candidates(target ref) []int {
	names := []string{target.name()}
	for _, imported := range u.Imports {
		whole := imported.Name == "" || imported.Name == defaultExport
		if imported.Name == target.name() || whole && spell.Last(catalog.Segments(relativeModule(u.path, "./"+imported.Module))) == spell.Last(catalog.Segments(moduleName(target.unit.path))) {
			names = append(names, imported.As)
		}
	}
	if target.unit.Scopes[target.index].Kind == summary.TypeScope {
		names = append(append(names, constructorMethod), baseCalls[:]...)
	}
	var calls []int
	for _, name := range names {
		if name != "" {
			calls = append(calls, u.callsTo[name]...)
		}
	}
	slices.Sort(calls)
	return slices.Compact(calls)
}

// calls reports whether a call reaches a target. Where the receiver's type
// cannot be told, a name that is not a common verb is enough.
func (e *evaluator) calls(caller, target ref) bool {
	if !e.shallow {
		// A caller must not go unseen because the ones before it used up the budget.
		defer func(left int) { e.left = left }(e.left)
		e.left = allowance
	}
	u := caller.unit
	call := u.Calls[caller.index]
	at, name := frame{unit: u, scope: call.Scope}, u.Name(call.Callee)
	if target.unit.Scopes[target.index].Kind == summary.TypeScope {
		return e.constructs(at, call, target)
	}
	callees := each(e.glance(at, call.Callee), e.unwrapped)
	if slices.ContainsFunc(callees, func(f value) bool { return f.form == function && (f.scope == target || e.overrides(target, f.scope)) }) {
		return true
	}
	if call.Callee.Kind != summary.Member || name != target.name() {
		return false
	}
	if target.unit.Scopes[target.index].Owner != "" && len(e.typesNamed(target.unit, target.unit.ownerOf(target.index))) == 0 {
		return true
	}
	if slices.ContainsFunc(callees, func(v value) bool { return v.definite() && (v.form != library || v.client != nil || u.isLibrary(v)) }) {
		return false
	}
	receiver := u.Name(call.Callee.Parts[0])
	return !catalog.NamesRequest("", name) && !catalog.NamesCommonMethod(name) || catalog.NamesWebClient(receiver) && len(u.clientCallsAs(at, caller.index, u.callee(call))) == 0 ||
		catalog.Fold(receiver) == catalog.Fold(target.unit.ownerOf(target.index)) || len(call.Args) > 0 && u.seemsAddress(call.Args[0], call.Scope)
}

// isLibrary reports a value that is known to come from a library, rather than
// merely not found in the project.
func (u *unit) isLibrary(v value) bool {
	return len(v.qualified) > 2 && v.qualified[0] != opaque || len(v.names) > 0 && u.isImported(v.names[0]) && v.qualified[0] != opaque
}

func (e *evaluator) unwrapped(v value) []value {
	if v.form == module {
		return e.exported(v)
	}
	return []value{v}
}

func (e *evaluator) constructs(at frame, call summary.Call, t ref) bool {
	u, callee := at.unit, call.Callee
	switch name := u.Name(callee); {
	case slices.Contains(baseCalls[:], name):
		return slices.ContainsFunc(e.typesNamed(u, u.ownerOf(call.Scope)), func(own ref) bool { return slices.Contains(e.lineage(own)[1:], t) })
	case name == constructorMethod && callee.Kind == summary.Member:
		callee = callee.Parts[0]
	case name == constructorMethod:
		return u.ownerOf(call.Scope) == t.name()
	}
	return slices.ContainsFunc(each(e.glance(at, callee), e.unwrapped), func(v value) bool { return v.form == class && v.scope == t })
}

// overrides reports whether calling one method may run another: it is declared
// in a base type, or in an interface that nothing needs to name.
func (e *evaluator) overrides(method, declared ref) bool {
	if method.name() != declared.name() || method.unit.ownerOf(method.index) == "" {
		return false
	}
	owner := declared.unit.ownerOf(declared.index)
	for _, t := range e.typesNamed(method.unit, method.unit.ownerOf(method.index)) {
		if slices.ContainsFunc(e.lineage(t)[1:], func(base ref) bool { return base.name() == owner }) {
			return true
		}
	}
	return method.unit.Scopes[method.index].Owner != "" && declared.unit.Scopes[declared.index].Owner == "" && owner != ""
}
