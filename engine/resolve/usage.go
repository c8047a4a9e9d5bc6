package resolve

import (
	"cmp"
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

// runAt finds the first place where the component runs a call of shared code, or
// names what holds it for a framework to run.
func (e *evaluator) runAt(u *unit, shared summary.Call, reach int) (fact.Site, bool) {
	scope := ref{u, u.named(u.home(shared))}
	e.begin()
	if scope.index == 0 {
		return e.importedAt(u, u.holderOf(shared))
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
		if site, ok := e.runAt(caller.unit, caller.unit.Calls[caller.index], reach-1); ok {
			return site, true
		}
	}
	return fact.Site{}, false
}

// holderOf names the global or export whose value has a call in it, or is "".
func (u *unit) holderOf(call summary.Call) string {
	for _, def := range u.Defs {
		if def.Scope == 0 && def.Start <= call.Start && call.End <= def.End {
			return def.Name
		}
	}
	return ""
}

// importedAt finds where the component takes what a shared file's top level makes:
// by the name of its holder, or with the file. A holder that the file only exports
// does not come with an import of other names.
func (e *evaluator) importedAt(shared *unit, holder string) (fact.Site, bool) {
	own, names := e.corpus(e.component), shared.leadingTo(holder)
	for _, name := range names {
		for _, u := range e.units(shared, own.mentioning(name)) {
			for _, imported := range u.Imports {
				if (imported.Name == name || imported.Name == "") && e.isFrom(shared, u, imported) && len(u.offsets()[name]) > 0 {
					return u.site(imported.Span, 0), true
				}
			}
		}
	}
	onlyExported := len(names) == 1 && holder != defaultExport && holder != exportsObject
	for _, u := range e.units(shared, own.mentioning(lastIdentifier(moduleName(shared.path)))) {
		for _, imported := range u.Imports {
			if e.isFile(shared, u, imported.Module+"."+imported.Name) || e.isFile(shared, u, imported.Module) && (!onlyExported || imported.Name == "") {
				return u.site(imported.Span, 0), true
			}
		}
	}
	return fact.Site{}, false
}

// leadingTo lists a global, and the globals and functions whose calls use it.
func (u *unit) leadingTo(global string) []string {
	if global == "" {
		return nil
	}
	names := []string{global}
	for i, call := range u.Calls {
		if u.receiverName(call) == global || u.Name(call.Callee) == global || slices.Contains(u.handed()[global], i) {
			if name := cmp.Or(u.Scopes[u.home(call)].Name, u.holderOf(call)); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isFrom reports an import of a shared file, or of a package that holds it.
func (e *evaluator) isFrom(shared, u *unit, imported summary.Import) bool {
	return inPackage(shared.path, imported.Module) || e.isFile(shared, u, imported.Module)
}

func (e *evaluator) isFile(shared, u *unit, module string) bool {
	return slices.Equal(e.moduleFiles(u, module), []string{shared.path})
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
