package link

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// implicit returns what a name refers to that no import of the file names.
func (l *Linker) implicit(f *File, scope int, name string) []Entity {
	if found := l.visible(f, scope, name); len(found) > 0 {
		return found
	}
	for _, wildcard := range f.wildcards {
		if found := l.throughWildcard(f, f.Imports[wildcard], name); len(found) > 0 {
			return found
		}
	}
	if f.Family == catalog.Rust { // mod name;
		if inner := l.Module(f, "self::"+name); inner.Exists() {
			return []Entity{{Kind: Package, Module: &inner}}
		}
		if crate := l.Module(f, name); crate.Exists() {
			return []Entity{{Kind: Package, Module: &crate}}
		}
	}
	return []Entity{{Kind: Library, Name: []string{name}, Ref: l.openName(f, scope, summary.Import{})}}
}

// visible states, for each language, which other files' names a file sees with
// no import. The name may be dotted.
func (l *Linker) visible(f *File, scope int, name string) []Entity {
	switch f.Family {
	case catalog.Go: // the rest of its package
		return l.inPackage(f.Dir, name)
	case catalog.JVM, catalog.PHP: // its package, and any name in full
		return l.inNamespaces(f, name, dotted(f.Package), "")
	case catalog.CSharp: // its namespace and those around it, then its own usings, then the project's global ones
		if found := l.inNamespaces(f, name, outwards(f.Package)...); len(found) > 0 {
			return found
		}
		for _, wildcard := range f.wildcards {
			if found := l.throughWildcard(f, f.Imports[wildcard], name); len(found) > 0 {
				return found
			}
		}
		return l.throughGlobalUsings(f, name)
	case catalog.Ruby:
		return l.visibleInRuby(f, scope, name)
	case catalog.C, catalog.Other: // whatever is linked with it
		return l.inNamespaces(f, name, "")
	case catalog.JavaScript: // the globals of the other scripts of its page
		if len(f.Imports) == 0 {
			return l.inNamespaces(f, name, "")
		}
	}
	return nil
}

// visibleInRuby looks in each module around a scope, then among its ancestors: all are autoloaded. The
// variables of another file's top level are its own, and its methods are taken to be for other scripts.
func (l *Linker) visibleInRuby(f *File, scope int, name string) (found []Entity) {
	around := f.TypeAround(scope)
	if isConstant(f, name) || strings.HasPrefix(name, "$") {
		found = l.inNamespaces(f, name, outwards(f.Symbol(around))...)
	} else if around == 0 {
		found = slices.DeleteFunc(l.inNamespaces(f, name, ""), func(e Entity) bool { return e.Kind != Function })
	}
	if len(found) > 0 || around == 0 {
		return found
	}
	return each(l.Self(f, scope), func(self Entity) []Entity { return l.declaredMember(self, name, true) })
}

// outwards lists a namespace and each one around it, ending with the global one.
func outwards(namespace string) (all []string) {
	for ; namespace != ""; namespace = qualifier(namespace) {
		all = append(all, namespace)
	}
	return append(all, "")
}

// isConstant reports a name that Ruby looks up among constants, and not among methods.
func isConstant(f *File, name string) bool {
	return f.Family == catalog.Ruby && spell.IsCapitalised(name)
}

func isNamespaced(f *File, imported summary.Import) bool {
	byName := f.Family == catalog.JVM || f.Family == catalog.CSharp || f.Family == catalog.PHP
	return byName && !strings.HasPrefix(imported.Module, ".")
}

func (l *Linker) inPackage(dir, name string) (found []Entity) {
	namespace := strings.ReplaceAll(dir, ".", "\x00")
	for _, file := range l.outlines.Having(l.Reader, declaresLabel(catalog.Go, namespace, name)) {
		if f := l.file(file); f != nil {
			found = append(found, f.topLevel(name, l.named(f, name))...)
		}
	}
	if len(found) > 0 || l.isOutlined(path.Join(dir, "_.go")) {
		return found
	}
	for _, file := range GoFiles(l.Reader, dir) { // an ignored package has no outlines
		if f := l.file(file); f != nil {
			found = append(found, f.topLevel(name, l.named(f, name))...)
		}
	}
	return found
}

// inNamespaces returns the declarations of a name in the first of some namespaces that has it.
func (l *Linker) inNamespaces(from *File, name string, namespaces ...string) []Entity {
	if from.Family != catalog.Ruby && !l.isDeclared(from.Family, lastName(name)) {
		return nil
	}
	for _, namespace := range namespaces {
		// What is spelled with no namespace at all is not looked for in other programs.
		inOthers := join(namespace, name) != lastName(name) || from.Family == catalog.Ruby
		found := l.declaredIn(from, join(namespace, name), func(file string) bool {
			return inOthers && (name != lastName(name) && from.Family != catalog.Ruby || l.sameBuild(from.Path, file))
		})
		if len(found) > 0 {
			return marked(found, func(e *Entity) { e.Implicit = e.File != from })
		}
	}
	return nil
}

// isDeclared is one question that rules out most of a library's names.
func (l *Linker) isDeclared(family catalog.Family, name string) bool {
	return len(l.outlines.Having(l.Reader, declaresLabel(family, anywhere, name))) > 0 || len(l.IgnoredSources(l.Reader, name)) > 0
}

// qualified returns the declarations that a name in full refers to. Its last parts
// may be members of a type.
func (l *Linker) qualified(from *File, name string) []Entity {
	var members []string
	for ; name != ""; name = qualifier(name) {
		var found []Entity
		if l.isDeclared(from.Family, lastName(name)) {
			found = l.declaredIn(from, name, func(string) bool { return true })
		}
		if len(found) > 0 {
			for _, member := range slices.Backward(members) {
				found = each(found, func(e Entity) []Entity { return l.Member(e, member) })
			}
			return found
		}
		if members = append(members, lastName(name)); !spell.IsCapitalised(lastName(qualifier(name))) {
			break
		}
	}
	return nil
}

// declaredIn returns the declarations of a name in full, from the files that a
// build would use. Those of another node count only if a test allows.
func (l *Linker) declaredIn(from *File, name string, allows func(file string) bool) (found []Entity) {
	files := l.outlines.Having(l.Reader, declaresLabel(from.Family, qualifier(name), lastName(name)))
	if !l.isOutlined(from.Path) {
		files = append(slices.Clip(files), from.Path)
	}
	if len(files) == 0 && from.Family != catalog.Ruby && from.Family != catalog.JavaScript {
		files = l.IgnoredSources(l.Reader, lastName(name))
	}
	for _, file := range l.preferred(from.Path, files, allows) {
		if f := l.file(file); f != nil && f.Family == from.Family {
			found = append(found, l.declarationsOf(f, name)...)
		}
	}
	return found
}

// declarationsOf lists what one file declares under a name in full.
func (l *Linker) declarationsOf(f *File, name string) (found []Entity) {
	declared := l.named(f, lastName(name))
	isIt := func(scope int, own string) bool {
		namespace, visible := f.namespaceOf(scope)
		return visible && join(namespace, own) == name
	}
	for _, i := range declared.defs {
		def := &f.Defs[i]
		// The variables of C#'s top-level statements are the locals of one method.
		isLocal := f.IsFunction(def.Scope) || def.Scope == 0 && f.Family == catalog.CSharp
		isDeclared := def.Kind == summary.Global || def.Target.Kind == summary.Self
		if isDeclared && !isLocal && isIt(def.Scope, def.Name) {
			found = append(found, Entity{Kind: Variable, Ref: Ref{f, i}})
		}
	}
	for _, i := range declared.scopes {
		s := &f.Scopes[i]
		isType := s.Kind == summary.TypeScope && !f.isMereNamespace(i)
		isFirstFunction := s.Kind == summary.FunctionScope && s.Parent == 0 && len(found) == 0
		if (isType || isFirstFunction) && isIt(s.Parent, s.Name) {
			found = append(found, scopeEntity(Ref{f, i}))
		}
	}
	return found
}

// preferred picks among files that declare one name: those of the same node, else
// the shared ones, else those of the one other node that has any. A copy that
// several others keep, such as generated code, is nobody's.
func (l *Linker) preferred(from string, files []string, allows func(file string) bool) []string {
	ownedBy := func(node string) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return l.Owner(file) != node })
	}
	if own := ownedBy(l.Owner(from)); len(own) > 0 {
		return nearest(from, own)
	}
	if shared := ownedBy(""); len(shared) > 0 {
		return nearest(from, shared)
	}
	if files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !allows(file) }); len(files) == 0 {
		return nil
	}
	if others := ownedBy(l.Owner(files[0])); len(others) == len(files) {
		return others
	}
	return nil
}

// nearest keeps the files that share the most folders with one.
func nearest(to string, files []string) (kept []string) {
	most := -1
	for _, file := range files {
		shared := 0
		for i := 0; i < min(len(to), len(file)) && to[i] == file[i]; i++ {
			if to[i] == '/' {
				shared++
			}
		}
		if shared > most {
			kept, most = nil, shared
		}
		if shared == most {
			kept = append(kept, file)
		}
	}
	return kept
}

// sameBuild reports whether two files are built together, as the modules of a monolith are.
func (l *Linker) sameBuild(a, b string) bool {
	return l.configs.buildRoot.Get(l.Reader, path.Dir(a)) == l.configs.buildRoot.Get(l.Reader, path.Dir(b))
}

func (l *Linker) throughWildcard(f *File, wildcard summary.Import, name string) []Entity {
	if f.Family == catalog.JavaScript { // there it only passes the names on
		return nil
	}
	if !isNamespaced(f, wildcard) {
		module := l.Module(f, wildcard.Module)
		if !module.Exists() {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(l.Export(module, name)), func(e Entity) bool { return e.Kind == Picked })
	}
	namespace := dotted(wildcard.Module)
	if l.isDeclared(f.Family, name) {
		if found := l.declaredIn(f, join(namespace, name), func(string) bool { return true }); len(found) > 0 {
			return marked(found, func(e *Entity) { e.Implicit = e.File != f })
		}
	}
	if f.Family != catalog.JVM || !spell.IsCapitalised(lastName(namespace)) {
		return nil
	}
	return each(l.qualified(f, namespace), func(t Entity) []Entity { return l.declaredMember(t, name, true) })
}

func (l *Linker) throughGlobalUsings(f *File, name string) []Entity {
	if !l.isDeclared(f.Family, lastName(name)) {
		return nil
	}
	for _, file := range l.outlines.Having(l.Reader, usingsLabel(l.Owner(f.Path))) {
		usings := l.file(file)
		if usings == nil || !l.sameBuild(f.Path, file) {
			continue
		}
		for _, wildcard := range usings.wildcards {
			if found := l.throughWildcard(f, usings.Imports[wildcard], name); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// findHomes answers with one file for each node that has any in a namespace.
// The key is a family and the namespace.
func (p *Program) findHomes(r *index.Reader, key string) (homes []string) {
	family, namespace, _ := strings.Cut(key, " ")
	seen := map[string]bool{}
	for _, file := range p.outlines.Having(r, namespaceLabel(catalog.Family(family), namespace)) {
		if owner := p.Owner(file); !seen[owner] {
			seen[owner], homes = true, append(homes, file)
		}
	}
	return homes
}
