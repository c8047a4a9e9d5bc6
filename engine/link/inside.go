package link

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Enter lets the caller look at all that is written in a function, and in those
// around it, without opening their file. The answer then depends on that function
// alone, and not on where it stands: open the file before reporting a line of it.
func (l *Linker) Enter(function Ref) {
	if outermost := function.File.OutermostFunction(function.Index); outermost > 0 {
		l.dependOnInside(Ref{function.File, outermost})
	}
}

// Fields lists the fields that a type declares or its methods set, without those
// that it inherits. The caller may also look at its constructors' parameters.
func (l *Linker) Fields(t Ref) (fields []Entity) {
	for _, part := range l.parts(t) {
		l.dependOnInside(part.Ref)
		for _, def := range ownFields.Of(part.File.File)[part.Index] {
			fields = append(fields, Entity{Kind: Variable, Ref: Ref{part.File, def}})
		}
	}
	return fields
}

// OutermostFunction is the outermost function that a scope is or lies in, or 0.
func (f *File) OutermostFunction(scope int) (outermost int) {
	for ; scope > 0; scope = f.Scopes[scope].Parent {
		if f.IsFunction(scope) {
			outermost = scope
		}
	}
	return outermost
}

// dependOnInside asks for a stored digest, so that an edit elsewhere in the file
// recomputes that digest and nothing that depends on it.
func (l *Linker) dependOnInside(scope Ref) {
	key := scope.File.Path + "\x00" + scope.Scope().Name
	if !l.opened[scope.File.Path] && !l.opened[key] {
		l.opened[key] = true
		l.insides.Ask(l.Reader, key)
	}
}

// digestInside digests the functions and types of one name in a file.
func digestInside(r *index.Reader, key string) uint64 {
	path, name, _ := strings.Cut(key, "\x00")
	file := inventory.Code(r.File(path))
	if file == nil {
		return 0
	}
	return uint64(insides.Of(file)[name])
}

// ownFields holds the definitions of each type's fields, by its scope.
var ownFields = index.Derivation[map[int][]int]{Compute: func(parsed *index.File) map[int][]int {
	f, fields := indexed.Of(parsed), map[int][]int{}
	for i := range f.Defs {
		if def := &f.Defs[i]; def.Kind == summary.Field && def.Target.Kind == summary.Self {
			t := f.TypeAround(def.Scope)
			fields[t] = append(fields[t], i)
		}
	}
	return fields
}}

// insides holds, by name, a digest of the body of each outermost function and of
// the fields of each type. Offsets count from the function's start.
var insides = index.Derivation[map[string]index.Key]{Compute: func(parsed *index.File) map[string]index.Key {
	f, all := indexed.Of(parsed), map[string]index.Key{}
	d := digester{File: f, defs: make([]index.Key, len(f.Defs)), scopes: make([]index.Key, len(f.Scopes))}
	add := func(scope int, span summary.Span, digest index.Key) {
		if outermost := f.OutermostFunction(scope); outermost > 0 {
			s := &f.Scopes[outermost]
			all[s.Name] = all[s.Name].With(uint64(digest)).With(uint64(span.Start - s.Start)).With(uint64(span.End - s.Start))
		}
	}
	for i, s := range f.Scopes {
		add(i, s.Span, d.scope(i))
		if s.Kind == summary.TypeScope {
			all[s.Name] = d.fields(all[s.Name], i)
		}
	}
	for i := range f.Defs {
		add(f.Defs[i].Scope, f.Defs[i].Span, d.def(i))
	}
	for i := range f.Calls {
		add(f.Calls[i].Scope, f.Calls[i].Span, d.value(0, &summary.Value{Kind: summary.Result, Ref: i}))
	}
	for _, s := range f.Statements {
		add(s.Scope, s.Span, d.value(index.Key(s.Kind), &s.Value))
	}
	for _, catch := range f.Catches {
		add(catch.Scope, catch.Tried, and(0, catch.Types))
		add(catch.Scope, catch.Span, 0)
	}
	return all
}}

// fields digests a type, its fields and its constructors.
func (d *digester) fields(digest index.Key, t int) index.Key {
	digest = digest.With(uint64(d.scope(t)))
	if d.Scopes[t].Data {
		digest = digest.And("data")
	}
	for _, def := range ownFields.Of(d.File.File)[t] {
		if digest = digest.With(uint64(d.def(def))); d.Defs[def].Pointer {
			digest = digest.And("*")
		}
	}
	for _, constructor := range d.Constructors(t) {
		digest = digest.With(uint64(d.scope(constructor)))
	}
	return digest
}
