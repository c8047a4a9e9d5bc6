package link

import (
	"maps"
	"slices"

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

// Visit lets the caller look at all that is written in a scope: it enters a
// function, and opens the file of what stands in none.
func (l *Linker) Visit(scope Ref) {
	if outermost := scope.File.OutermostFunction(scope.Index); outermost > 0 {
		l.dependOnInside(Ref{scope.File, outermost})
	} else {
		l.Cite(scope.File.Path)
	}
}

// EnterType lets the caller look at a type's own fields and constructors. For the
// file's scope that is all of it.
func (l *Linker) EnterType(t Ref) {
	if t.Index == 0 {
		l.Cite(t.File.Path)
	}
	l.dependOnInside(t)
}

// Offset is where a place stands in the outermost function around it, which edits
// elsewhere leave as it is. It is 0 for a place in none.
func (f *File) Offset(scope int, span summary.Span) int {
	if outermost := f.OutermostFunction(scope); outermost > 0 {
		return span.Start - f.Scopes[outermost].Start
	}
	return 0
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

// A look is how much of a file an answer depends on.
type look uint8

const (
	declared look = iota // the names that were looked up
	entered              // those, and the insides of some functions and types
	opened               // all of it
)

func insideKey(f *File, name string) index.Key { return f.key.And("inside").And(name) }

// dependOnInside depends on a version of one function or type. Those of a file are
// worked out when the first is needed, and then kept up to date.
func (l *Linker) dependOnInside(scope Ref) {
	f := scope.File
	if l.looked[f] == declared {
		l.looked[f] = entered
		l.insides.Peek(l.Reader, f.Path)
	}
	if l.looked[f] == entered {
		l.Reader.Depend(insideKey(f, scope.Scope().Name))
	}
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

// digestInsides has a version for each name of an outermost function or a type in a
// file: a digest of the function's body, or of the type's fields.
func digestInsides(r *index.Reader, path string) (versions []index.Label) {
	parsed := inventory.Code(r.File(path))
	if parsed == nil {
		return nil
	}
	f, all := indexed.Of(parsed), map[string]index.Key{}
	d := newDigester(f)
	add := func(scope int, span summary.Span, digest index.Key) {
		if outermost := f.OutermostFunction(scope); outermost > 0 {
			s := &f.Scopes[outermost]
			all[s.Name] = all[s.Name].With(uint64(digest)).With(uint64(span.Start - s.Start)).With(uint64(span.End - s.Start))
		}
	}
	for i := range f.Scopes {
		s := &f.Scopes[i]
		if add(i, s.Span, d.scope(i)); s.Kind == summary.TypeScope {
			all[s.Name] = d.fields(all[s.Name], i)
		}
	}
	for i := range f.Defs {
		add(f.Defs[i].Scope, f.Defs[i].Span, d.def(i))
	}
	for i := range f.Calls {
		call := &f.Calls[i]
		add(call.Scope, call.Span, d.call(i))
		// The call that runs a closure, or is handed it, says what its parameters are.
		for _, v := range append([]summary.Value{call.Callee}, call.Args...) {
			if v.Kind == summary.Function {
				add(v.Ref, f.Scopes[v.Ref].Span, d.call(i))
			}
		}
	}
	for _, s := range f.Statements {
		add(s.Scope, s.Span, d.value(index.Key(s.Kind), &s.Value))
	}
	for _, catch := range f.Catches {
		add(catch.Scope, catch.Tried, and(0, catch.Types))
		add(catch.Scope, catch.Span, 0)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		versions = append(versions, index.Label{Key: insideKey(f, name), Version: uint64(all[name]) + 1})
	}
	return versions
}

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
