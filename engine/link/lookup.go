package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Lookup returns the declarations that a free name refers to in a scope. A name
// that the project does not declare is a library's.
func (l *Linker) Lookup(f *File, scope int, name string) []Entity {
	key := lookup{Ref{f, scope}, name}
	found, known := l.lookups[key]
	if !known {
		l.lookups[key] = nil
		found = l.lookUp(f, scope, name)
		l.lookups[key] = found
	}
	return found
}

func (l *Linker) lookUp(f *File, scope int, name string) []Entity {
	declared := l.named(f, name)
	if found := l.enclosing(f, scope, name, declared); len(found) > 0 {
		return found
	}
	if f.Family == catalog.Ruby {
		return l.implicit(f, scope, name) // a file has no names of its own
	}
	var found []Entity
	if f.Family == catalog.Go { // its top level is its package's
		found = l.importedAs(f, name, declared.imports)
	} else {
		found = l.atTop(f, name, declared)
	}
	if len(found) > 0 {
		return found
	}
	return l.implicit(f, scope, name)
}

// atTop lists what a file declares under a name, or else imports. Python may
// have both, as when a stand-in is defined for a library that is not installed.
func (l *Linker) atTop(f *File, name string, declared *declarations) []Entity {
	found := f.topLevel(name, declared)
	switch {
	case len(found) == 0:
		return l.importedAs(f, name, declared.imports)
	case f.Family == catalog.Python:
		return union(l.importedAs(f, name, f.importsIn(0, declared)), found)
	}
	return found
}

// importsIn lists the imports of a name that stand directly in a scope.
func (f *File) importsIn(scope int, declared *declarations) []int {
	return slices.DeleteFunc(slices.Clone(declared.imports), func(i int) bool { return f.Imports[i].Scope != scope })
}

// enclosing looks in the functions and types around a scope, from the inside out.
func (l *Linker) enclosing(f *File, scope int, name string, declared *declarations) []Entity {
	onSelf := func(e *Entity) { e.OnSelf = true }
	for at := scope; at > 0; at = f.Scopes[at].Parent {
		s := &f.Scopes[at]
		var found []Entity
		switch {
		case s.Kind != summary.TypeScope:
			if found = f.scopesIn(at, name, declared); len(found) == 0 {
				found = l.importedAs(f, name, f.importsIn(at, declared))
			}
		case hasImplicitSelf(f.Family) && !isConstant(f, name), at == scope:
			self := Entity{Kind: Instance, Ref: Ref{f, at}}
			if f.isStatic(scope) {
				self.Kind = Type
			}
			found = marked(l.declaredMember(self, name, true), onSelf)
		}
		if len(found) == 0 && s.Owner != "" && f.Family != catalog.Go && hasImplicitSelf(f.Family) {
			found = marked(each(l.Self(f, at), func(self Entity) []Entity { return l.declaredMember(self, name, true) }), onSelf)
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// hasImplicitSelf reports the languages in which a method names its type's members without a receiver.
func hasImplicitSelf(family catalog.Family) bool {
	return slices.Contains([]catalog.Family{catalog.JVM, catalog.CSharp, catalog.Ruby, catalog.C, catalog.Other}, family)
}

// scopesIn lists the functions and types of a name that are declared directly in a scope.
func (f *File) scopesIn(parent int, name string, declared *declarations) (found []Entity) {
	for _, i := range declared.scopes {
		s := &f.Scopes[i]
		isMember := s.Keyed || s.Kind == summary.ConstructorScope || s.Owner != "" && parent == 0
		if s.Parent == parent && s.Name == name && !isMember {
			found = append(found, scopeEntity(Ref{f, i}))
		}
	}
	return found
}

// topLevel lists a file's globals of a name, or else its functions and types.
func (f *File) topLevel(name string, declared *declarations) (found []Entity) {
	for _, i := range declared.defs {
		if def := &f.Defs[i]; def.Kind == summary.Global && def.Name == name {
			found = append(found, Entity{Kind: Variable, Ref: Ref{f, i}})
		}
	}
	if len(found) > 0 {
		return found
	}
	// A method of an object literal is named after its key, and is no top-level name.
	return slices.DeleteFunc(f.scopesIn(0, name, declared), func(e Entity) bool {
		def, inValue := f.outerDefAt(e.Scope().Start)
		return inValue && f.Defs[def].Value.Kind != summary.Symbol // as in export default function name
	})
}

// importedAs returns what some of a file's imports call by a name.
func (l *Linker) importedAs(f *File, name string, imports []int) (found []Entity) {
	for _, i := range imports {
		imported := f.Imports[i]
		if first, _, isDotted := strings.Cut(imported.As, "."); isDotted && first == name {
			imported.Module, imported.As = first, first // import a.b.c binds a
		}
		if imported.As == name {
			found = union(found, l.Imported(f, imported))
		}
	}
	return found
}

// Imported returns what one import brings in.
func (l *Linker) Imported(f *File, imported summary.Import) []Entity {
	name := imported.Name
	if name == "*" || name == defaultExport {
		name = ""
	}
	if isNamespaced(f, imported) {
		if found := l.qualified(f, join(dotted(imported.Module), name)); len(found) > 0 {
			return found
		}
	} else if module := l.Module(f, imported.Module); module.Exists() {
		if name == "" {
			return []Entity{{Kind: Package, Module: &module}}
		}
		return l.Export(module, name)
	}
	if strings.HasPrefix(imported.Module, ".") && !strings.HasSuffix(imported.Module, ".json") {
		return unknown(imported.As) // our own, and not here: it may be generated
	}
	qualified := catalog.Segments(imported.Module)
	if name != "" {
		qualified = append(qualified, name)
	}
	return []Entity{{Kind: Library, Name: qualified, Ref: l.openName(f, 0, imported)}}
}

// openName is the Ref of a library name that may yet be one of the project's namespaces.
func (l *Linker) openName(f *File, scope int, imported summary.Import) Ref {
	if isNamespaced(f, imported) || f.Family == catalog.Ruby {
		return Ref{f, scope}
	}
	return Ref{}
}

// A module's own value is summarised as a global called default, or as
// assignments to an object called exports.
const (
	defaultExport = "default"
	exportsObject = "exports"
)

func isExport(f *summary.Code, def *summary.Def) bool {
	isWhole := def.Name == exportsObject && def.Target.Kind == summary.Symbol
	return def.Kind == summary.Field && (isWhole || f.Name(def.Target) == exportsObject)
}

// Export returns the declarations behind a module's member, through any re-exports.
func (l *Linker) Export(module Module, name string) []Entity {
	if module.File == "" && module.Dir != "" && module.Family == catalog.Go {
		return l.inPackage(module.Dir, name)
	}
	if found := l.exportedBy(module, name); len(found) > 0 {
		return found
	}
	if inner := l.submodule(module, name); inner.Exists() {
		return []Entity{{Kind: Package, Module: &inner}}
	}
	return []Entity{{Kind: Picked, Module: &module, Name: []string{name}}}
}

func (l *Linker) exportOf(f *File, name string) (found []Entity) {
	key := lookup{Ref{f, -1}, name}
	if known, ok := l.lookups[key]; ok {
		return known
	}
	l.lookups[key] = nil
	declared := l.named(f, name)
	for _, i := range declared.defs {
		if def := &f.Defs[i]; def.Name == name && isExport(&f.Code, def) {
			found = append(found, Entity{Kind: Variable, Ref: Ref{f, i}})
		}
	}
	if len(found) == 0 {
		found = l.atTop(f, name, declared)
	}
	if len(found) == 0 {
		found = f.attached(name, declared)
	}
	l.lookups[key] = found
	return found
}

// attached lists the functions of a name that a file's top level sets on some object, which it may then export.
func (f *File) attached(name string, declared *declarations) (found []Entity) {
	for _, i := range declared.defs {
		if def := &f.Defs[i]; def.Name == name && def.Scope == 0 && def.Value.Kind == summary.Function {
			found = append(found, scopeEntity(Ref{f, def.Value.Ref}))
		}
	}
	return found
}

// Whole returns the variables that hold a module's own value, as a default export does.
func (l *Linker) Whole(module Module) (found []Entity) {
	f := l.file(module.File)
	if f == nil {
		return nil
	}
	for _, i := range l.named(f, exportsObject).defs {
		if def := &f.Defs[i]; def.Name == exportsObject && isExport(&f.Code, def) {
			found = append(found, Entity{Kind: Variable, Ref: Ref{f, i}})
		}
	}
	return append(found, l.exportOf(f, defaultExport)...)
}
