package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Member returns the declarations that a member of an entity refers to.
func (l *Linker) Member(of Entity, name string) []Entity {
	switch of.Kind {
	case Package:
		return l.Export(*of.Module, name)
	case Type, Instance:
		return l.typeMember(of, name)
	case Record:
		return l.recordMember(of, name)
	case Library:
		return l.libraryMember(of, name)
	case Variable, Picked:
		return each(l.Held(of), func(e Entity) []Entity { return l.Member(e, name) })
	case Function: // a property, or a call that needs no brackets
		return each(l.Returned(of), func(e Entity) []Entity {
			if e.Kind == Function {
				return unknown(name)
			}
			return l.Member(e, name)
		})
	case Data: // a method that a library adds to texts may be a client's
		return library([]string{"string", name})
	}
	return []Entity{{Name: Extend(of.Name, name)}}
}

func (l *Linker) libraryMember(of Entity, name string) []Entity {
	member := Entity{Kind: Library, Name: Extend(of.Name, name), Items: of.Items}
	if of.File == nil || of.File.Family == catalog.Ruby && !isConstant(of.File, name) {
		return []Entity{member}
	}
	if spell.IsCapitalised(name) || of.File.Family == catalog.PHP {
		if found := l.visible(of.File, of.Index, strings.Join(member.Name, ".")); len(found) > 0 {
			return found
		}
	}
	member.Ref = of.Ref
	return []Entity{member}
}

// recordMember reads an object literal, in which a later key or spread overrides an earlier one.
func (l *Linker) recordMember(of Entity, name string) []Entity {
	if l.depth++; l.depth > maxDepth {
		l.depth--
		return unknown(name)
	}
	defer func() { l.depth-- }()
	for _, part := range slices.Backward(of.Parts) {
		if part.Key == name {
			return l.Declarations(of.File, of.Index, part)
		}
		if part.Key != "" {
			continue
		}
		spread := each(l.Bind(of.File, of.Index, part), func(e Entity) []Entity {
			if e.Kind != Record && e.Kind != Package || e.same(of) {
				return nil
			}
			return l.Member(e, name)
		})
		if slices.ContainsFunc(spread, func(e Entity) bool { return e.Kind != Unknown }) {
			return spread
		}
	}
	return unknown(name)
}

func (l *Linker) typeMember(of Entity, name string) []Entity {
	if found := l.declaredMember(of, name, false); len(found) > 0 {
		return found
	}
	if isConstant(of.File, name) {
		if found := l.declaredIn(of.File, join(of.File.Symbol(of.Index), name), func(string) bool { return true }); len(found) > 0 {
			return marked(found, func(e *Entity) { e.Implicit = true })
		}
		return []Entity{{Kind: Library, Name: catalog.Segments(join(of.File.Symbol(of.Index), name)), Ref: Ref{File: of.File}}}
	}
	switch {
	case spell.Among(" class __class__ constructor ", name):
		return []Entity{{Kind: Type, Ref: of.Ref}}
	case name == Construct && of.Kind == Type:
		return []Entity{of}
	}
	if field, isGetter := Getter(name); isGetter {
		if found := l.declaredMember(of, field, false); len(found) > 0 {
			return found
		}
	}
	return l.inherited(of, name)
}

// Construct is the method that makes an object in languages with no operator for it.
const Construct = "new"

// inherited is a member that a type can have only from a library's type.
func (l *Linker) inherited(of Entity, name string) (found []Entity) {
	for _, base := range l.Lineage(of.Ref) {
		if base.Kind == Library && !isMarkerBase(base.Name) {
			found = append(found, Entity{Kind: Library, Name: Extend(base.Name, name)})
		}
	}
	if len(found) == 0 {
		return unknown(name)
	}
	return found
}

// isMarkerBase reports a base of Python's that says what kind of class this is, and gives it no member.
func isMarkerBase(name []string) bool {
	return spell.Among(" typing.Protocol typing_extensions.Protocol typing.Generic abc.ABC object ", strings.Join(name, "."))
}

// declaredMember returns a member from the nearest type of a lineage that has it.
// Unless exact is set, a field's name may be spelled otherwise, as its accessor's is.
func (l *Linker) declaredMember(of Entity, name string, exact bool) []Entity {
	for _, t := range l.Lineage(of.Ref) {
		if t.Kind != Type {
			continue
		}
		found := slices.DeleteFunc(slices.Clone(l.OwnMembers(t.Ref, name)), func(e Entity) bool {
			return exact && e.Kind == Variable && e.Def().Name != name
		})
		// Only a module's methods can come to be on either side.
		if len(found) > 1 || len(found) == 1 && found[0].Kind == Function && found[0].Scope().Static {
			found = onSide(found, of.Kind == Type)
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// onSide keeps the methods of a type, or those of its instances, where it has both.
func onSide(members []Entity, static bool) []Entity {
	isStatic := func(e Entity) bool { return e.Kind == Function && e.Scope().Static }
	if !slices.ContainsFunc(members, isStatic) {
		return members
	}
	return slices.DeleteFunc(members, func(e Entity) bool { return isStatic(e) != static })
}

// OwnMembers returns a type's methods and inner types of a name, or else its
// fields, each wherever it is declared or set by the type's own code.
func (l *Linker) OwnMembers(t Ref, name string) []Entity {
	methods, fields := l.MethodsAndFields(t, name)
	isExact := slices.ContainsFunc(fields, func(e Entity) bool { return e.Def().Name == name })
	// A Ruby method is often named as the variable that it caches its result in.
	if len(methods) > 0 && (!isExact || t.File.Family == catalog.Ruby) {
		return methods
	}
	if isExact && t.File.Family != catalog.JavaScript {
		return append(slices.Clip(fields), methods...)
	}
	return fields
}

// MethodsAndFields returns both kinds of a type's own members of a name.
func (l *Linker) MethodsAndFields(t Ref, name string) (methods, fields []Entity) {
	key := lookup{t, name}
	all, known := l.members[key]
	if !known {
		for _, part := range l.parts(t) {
			all = append(all, l.membersIn(part.File, name, func(scope int) bool { return part.File.TypeAround(scope) == part.Index })...)
		}
		owner := t.Scope().Name
		for _, f := range l.extending(t, name) {
			all = append(all, l.membersIn(f, name, func(scope int) bool { return f.ownerOutside(scope) == owner })...)
		}
		slices.SortStableFunc(all, func(a, b Entity) int { return int(a.Kind) - int(b.Kind) })
		l.members[key] = all
	}
	first := slices.IndexFunc(all, func(e Entity) bool { return e.Kind == Variable })
	if first < 0 {
		return slices.Clip(all), nil
	}
	return all[:first:first], exactFields(all[first:], name)
}

// exactFields lets the fields that are spelled as a name hide those that differ in case.
func exactFields(fields []Entity, name string) []Entity {
	if exact := slices.DeleteFunc(slices.Clone(fields), func(e Entity) bool { return e.Def().Name != name }); len(exact) > 0 {
		return exact
	}
	return slices.Clip(fields)
}

func (l *Linker) membersIn(f *File, name string, belongs func(scope int) bool) (found []Entity) {
	declared := l.named(f, name)
	for _, i := range declared.scopes {
		s := &f.Scopes[i]
		isDeclaredOutside := s.Owner != "" && s.Parent == 0
		isMethod := isDeclaredOutside && belongs(i) || f.Scopes[s.Parent].Kind == summary.TypeScope && belongs(s.Parent)
		if s.Name == name && s.Kind != summary.ConstructorScope && isMethod {
			found = append(found, scopeEntity(Ref{f, i}))
		}
	}
	for _, i := range declared.defs {
		if def := &f.Defs[i]; def.Kind == summary.Field && def.Target.Kind == summary.Self && belongs(def.Scope) {
			found = append(found, Entity{Kind: Variable, Ref: Ref{f, i}})
		}
	}
	return found
}

// parts are all the declarations of a type: C#'s may be partial, and Ruby's reopened.
func (l *Linker) parts(t Ref) []Entity {
	parts := []Entity{{Kind: Type, Ref: t}}
	namespace, visible := t.File.namespaceOf(t.Scope().Parent)
	if mayReopen := t.File.Family == catalog.CSharp || t.File.Family == catalog.Ruby; !mayReopen || !visible || t.Scope().Name == "" {
		return parts
	}
	key := lookup{t, "\x00parts"}
	if l.members[key] == nil {
		others := l.declaredIn(t.File, join(namespace, t.Scope().Name), func(string) bool { return false })
		l.members[key] = union(parts, slices.DeleteFunc(others, func(e Entity) bool { return e.Kind != Type }))
	}
	return l.members[key]
}

// extending lists the files that may add a member to a type from outside it. With
// no name it lists those that add any.
func (l *Linker) extending(t Ref, name string) (files []*File) {
	switch t.File.Family {
	case catalog.Go, catalog.Rust, catalog.C, catalog.Other, catalog.JVM:
	default:
		return nil
	}
	if t.File.Language == "Java" {
		return nil
	}
	paths := l.outlines.Having(l.Reader, memberLabel(t.File, t.Scope().Name, name))
	if !l.isOutlined(t.File.Path) {
		paths = []string{t.File.Path}
	}
	for _, path := range paths {
		if f := l.file(path); f != nil && l.Owner(path) == l.Owner(t.File.Path) {
			files = append(files, f)
		}
	}
	return files
}

// Extensions returns the extension methods of a name, which C# and Kotlin let a
// project add to any type.
func (l *Linker) Extensions(from *File, name string) (found []Entity) {
	if from.Family != catalog.CSharp && from.Language != "Kotlin" {
		return nil
	}
	files := l.outlines.Having(l.Reader, extensionLabel(from.Family, name))
	isVisible := func(file string) bool { return l.Owner(file) == l.Owner(from.Path) || l.Owner(file) == "" }
	for _, path := range slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isVisible(file) }) {
		f := l.file(path)
		if f == nil {
			continue
		}
		for _, i := range l.named(f, name).scopes {
			if s := &f.Scopes[i]; s.Name == name && s.Owner != "" {
				found = append(found, Entity{Kind: Function, Ref: Ref{f, i}})
			}
		}
	}
	return found
}

// maxLineage is how many types one inherits from, at most.
const maxLineage = 32

// Lineage lists a type and all that it extends, implements or mixes in, nearest
// first. Each is a Type, or a Library.
func (l *Linker) Lineage(t Ref) []Entity {
	if t.File == nil { // the receiver of an extension of a library's type
		return unknown()
	}
	lineage, known := l.lineages[t]
	if known {
		return lineage
	}
	lineage = []Entity{{Kind: Type, Ref: t}}
	l.lineages[t] = lineage // while its bases are looked up
	for i := 0; i < len(lineage) && len(lineage) < maxLineage; i++ {
		if lineage[i].Kind == Type {
			for _, base := range l.bases(lineage[i].Ref) {
				if !slices.ContainsFunc(lineage, base.same) {
					lineage = append(slices.Clip(lineage), base)
				}
			}
		}
	}
	l.lineages[t] = lineage
	return lineage
}

func (l *Linker) bases(t Ref) (bases []Entity) {
	for _, part := range l.parts(t) {
		f, s := part.File, part.Scope()
		l.named(f, lastName(s.Name))
		for _, written := range slices.Concat(f.mixins[part.Index], s.Bases) {
			scope := s.Parent
			if !slices.Contains(s.Bases, written) {
				scope = part.Index
			} else if f.Family == catalog.Ruby && written == s.Name && scope > 0 {
				scope = f.Scopes[scope].Parent // the class does not exist yet when its base is looked up
			}
			for _, base := range l.TypeNamed(f, scope, written) {
				if base.Kind == Type || base.Kind == Library {
					bases = append(bases, Entity{Kind: base.Kind, Ref: refOfType(base), Name: base.Name})
				}
			}
		}
	}
	return bases
}

func refOfType(e Entity) Ref {
	if e.Kind != Type {
		return Ref{}
	}
	return e.Ref
}

// Inherits reports whether a type is another, or has it in its lineage.
func (l *Linker) Inherits(t, base Ref) bool {
	return slices.ContainsFunc(l.Lineage(t), func(e Entity) bool { return e.Kind == Type && e.Ref == base })
}

// Getter returns the field that an accessor such as getBaseUrl reads.
func Getter(name string) (field string, ok bool) { return accessed("get", name) }

// Setter returns the field that an accessor such as setBaseUrl writes.
func Setter(name string) (field string, ok bool) { return accessed("set", name) }

func accessed(verb, name string) (field string, ok bool) {
	bare := strings.TrimLeft(name, "_")
	if len(bare) <= len(verb) || !strings.EqualFold(bare[:len(verb)], verb) || spell.IsLower(bare[len(verb)]) {
		return name, false
	}
	if field = strings.TrimLeft(bare[len(verb):], "_"); field == "" {
		return name, false
	}
	return strings.ToLower(field[:1]) + field[1:], true
}
