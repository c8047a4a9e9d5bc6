package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxReach is how many calls deep shared code is followed from a component.
const maxReach = 4

// home is the scope whose use runs a call: the type that it annotates, or else
// the outermost function around it.
func (u *unit) home(call summary.Call) int {
	for i, scope := range u.Scopes {
		if scope.Kind == summary.TypeScope && slices.ContainsFunc(scope.Annotations, func(annotation int) bool {
			return u.Calls[annotation].Start <= call.Start && call.End <= u.Calls[annotation].End
		}) {
			return i
		}
	}
	scope := call.Scope
	for u.isFunction(scope) && u.isFunction(u.Scopes[scope].Parent) {
		scope = u.Scopes[scope].Parent
	}
	return scope
}

func (u *unit) isFunction(scope int) bool {
	return u.Scopes[scope].Kind == summary.FunctionScope || u.Scopes[scope].Kind == summary.ConstructorScope
}

// usedAt finds the first place where the component runs a scope of shared code,
// or names it for a framework to run.
func (e *evaluator) usedAt(scope ref, reach int) (fact.Site, bool) {
	u := scope.unit
	scope.index = u.named(scope.index)
	e.begin()
	if scope.index == 0 {
		return e.importedAt(u)
	}
	var callers []ref
	if u.Scopes[scope.index].Kind != summary.TypeScope {
		callers = e.callers(scope)
	}
	for _, caller := range callers {
		if call := caller.unit.Calls[caller.index]; e.owns(caller.unit) {
			return caller.unit.site(call.Span, call.Scope), true
		}
	}
	if u.Scopes[scope.index].Kind == summary.ConstructorScope {
		scope.index = u.Scopes[scope.index].Parent
	}
	if site, ok := e.namedAt(scope); ok {
		return site, true
	}
	for _, caller := range callers[:min(len(callers), reach*reach)] {
		if site, ok := e.usedAt(ref{caller.unit, caller.unit.home(caller.unit.Calls[caller.index])}, reach-1); ok {
			return site, true
		}
	}
	return fact.Site{}, false
}

// importedAt finds where the component imports a file, which runs its top level,
// or takes one of its globals from a package that passes them on.
func (e *evaluator) importedAt(shared *unit) (fact.Site, bool) {
	for _, u := range e.units(shared, e.corpus(e.component).mentioning(lastIdentifier(moduleName(shared.path)))) {
		for _, imported := range u.Imports {
			for _, module := range []string{imported.Module, imported.Module + "." + imported.Name} {
				if files := e.moduleFiles(u, module); len(files) == 1 && files[0] == shared.path {
					return u.site(imported.Span, 0), true
				}
			}
		}
	}
	for _, def := range shared.Defs {
		if def.Kind != summary.Global || def.Value.Kind != summary.Result {
			continue
		}
		for _, u := range e.units(shared, e.corpus(e.component).mentioning(def.Name)) {
			if imported := u.imports[def.Name]; imported.Name == def.Name && inPackage(shared.path, imported.Module) {
				return u.site(imported.Span, 0), true
			}
		}
	}
	return fact.Site{}, false
}

// namedAt finds where the component names a shared type or function without
// calling it: as a type, as a base, or as a value that it hands on.
func (e *evaluator) namedAt(shared ref) (fact.Site, bool) {
	name := shared.name()
	if shared.unit.Scopes[shared.index].Kind == summary.FunctionScope && shared.unit.ownerOf(shared.index) != "" {
		return fact.Site{}, false
	}
	for _, u := range e.units(shared.unit, e.corpus(e.component).mentioning(name)) {
		if site, ok := u.typeNamed(name); ok && slices.Contains(e.typesNamed(u, name), shared) {
			return site, true
		}
		for _, call := range u.Calls {
			isShared := func(v summary.Value) bool {
				return slices.ContainsFunc(e.glance(frame{unit: u, scope: call.Scope}, v), func(found value) bool {
					return found.scope == shared && found.form != instance
				})
			}
			for part := range u.Walk(summary.Value{Parts: call.Args}) {
				if u.Name(part) == name && isShared(part) {
					return u.site(call.Span, call.Scope), true
				}
			}
		}
	}
	return fact.Site{}, false
}

// typeNamed finds where a file declares something of a type, extends it, or gives
// it to a call as a type argument.
func (u *unit) typeNamed(name string) (fact.Site, bool) {
	for _, def := range u.Defs {
		if def.Type == name {
			return u.site(def.Span, def.Scope), true
		}
	}
	for i, scope := range u.Scopes {
		if u.inherits(i, name) {
			return u.site(summary.Span{Line: scope.Line, EndLine: scope.Line}, i), true
		}
	}
	for _, call := range u.Calls {
		if slices.Contains(call.TypeArgs, name) {
			return u.site(call.Span, call.Scope), true
		}
	}
	return fact.Site{}, false
}
