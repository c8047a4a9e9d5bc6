package resolve

import (
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A unit is one source file, indexed by name.
type unit struct {
	*summary.File
	path    string
	catalog *catalog.Catalog
	table   *catalog.Table

	imports map[string]summary.Import
	// defs are the globals and fields by the Fold of their names, since
	// accessors spell them in other cases.
	defs    map[uint64][]int
	scopes  map[string][]int
	callsTo map[string][]int

	// entries are the values that are written under a key, by its Fold.
	entries func() map[uint64][]entry
	// handed lists the calls that are given a variable or field, by its name.
	handed func() map[string][]int
	// mutations lists what is put in each object, by the object's name.
	mutations func() map[string][]mutation
	// preset lists the calls that give a key its value, by the key's Fold.
	preset func() map[uint64][]use
	// closures gives the call that each closure is an argument of.
	closures func() map[int]int
	// offsets lists where each word stands.
	offsets func() map[string][]int
	// appends lists what is appended to each variable.
	appends func() map[int][]summary.Value
}

// An entry is a value written under a key, in a record or as a keyword argument.
type entry struct {
	value summary.Value
	// parent is the key or name of what holds it.
	parent string
	scope  int
	summary.Span
}

func newUnit(path string, file *summary.File, c *catalog.Catalog) *unit {
	u := &unit{
		File: file, path: path, catalog: c, table: c.Table(file.Language),
		imports: map[string]summary.Import{}, defs: map[uint64][]int{}, scopes: map[string][]int{}, callsTo: map[string][]int{},
	}
	for _, imported := range u.Imports {
		u.imports[imported.As] = imported
	}
	for i, def := range u.Defs {
		if def.Kind == summary.Global || def.Kind == summary.Field {
			u.defs[catalog.Fold(def.Name)] = append(u.defs[catalog.Fold(def.Name)], i)
		}
	}
	for i, scope := range u.Scopes {
		if scope.Name != "" {
			u.scopes[scope.Name] = append(u.scopes[scope.Name], i)
		}
	}
	for i, call := range u.Calls {
		u.callsTo[u.Name(call.Callee)] = append(u.callsTo[u.Name(call.Callee)], i)
	}
	u.entries, u.handed = sync.OnceValue(u.indexEntries), sync.OnceValue(u.indexHanded)
	u.mutations, u.preset = sync.OnceValue(u.indexMutations), sync.OnceValue(u.indexPresets)
	u.appends = sync.OnceValue(u.indexAppends)
	u.closures, u.offsets = sync.OnceValue(u.indexClosures), sync.OnceValue(u.indexOffsets)
	return u
}

func (u *unit) indexEntries() map[uint64][]entry {
	entries := map[uint64][]entry{}
	var add func(e entry)
	add = func(e entry) {
		if key := e.value.Key; key != "" {
			entries[catalog.Fold(key)] = append(entries[catalog.Fold(key)], e)
			e.parent = key
		}
		for _, part := range e.value.Parts {
			e.value = part
			add(e)
		}
	}
	for _, def := range u.Defs {
		add(entry{def.Value, def.Name, def.Scope, def.Span})
	}
	for _, call := range u.Calls {
		for _, arg := range call.Args {
			add(entry{arg, u.Name(call.Callee), call.Scope, call.Span})
		}
	}
	for i, scope := range u.Scopes {
		for _, returned := range scope.Returns {
			add(entry{returned, scope.Name, i, scope.Span})
		}
	}
	return entries
}

func (u *unit) indexHanded() map[string][]int {
	handed := map[string][]int{}
	for i, call := range u.Calls {
		for _, arg := range call.Args {
			if name := u.Name(arg); name != "" {
				handed[name] = append(handed[name], i)
			}
		}
	}
	return handed
}

// defsNamed lists the globals or fields of a name that pass a test. One spelled
// exactly so hides those that differ in case.
func (u *unit) defsNamed(name string, keep func(summary.Def) bool) []int {
	var exact, alike []int
	for _, i := range u.defs[catalog.Fold(name)] {
		if def := u.Defs[i]; keep(def) && def.Name == name {
			exact = append(exact, i)
		} else if keep(def) {
			alike = append(alike, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}

func (u *unit) globals(name string) []int {
	return u.defsNamed(name, func(def summary.Def) bool { return def.Kind == summary.Global && def.Name == name })
}

// fields lists where a type declares or sets its own field.
func (u *unit) fields(owner, name string) []int {
	return u.defsNamed(name, func(def summary.Def) bool {
		return def.Kind == summary.Field && def.Target.Kind == summary.Self && u.ownerOf(def.Scope) == owner
	})
}

// ownerOf names the type that a scope is or belongs to.
func (u *unit) ownerOf(scope int) string {
	for ; scope > 0; scope = u.Scopes[scope].Parent {
		switch s := u.Scopes[scope]; {
		case s.Owner != "":
			return spell.Last(catalog.Segments(s.Owner))
		case s.Kind == summary.TypeScope && s.Name != "":
			return s.Name
		}
	}
	return ""
}

// named is the innermost scope with a name, or the file.
func (u *unit) named(scope int) int {
	for scope > 0 && u.Scopes[scope].Name == "" && u.Scopes[scope].Kind != summary.ConstructorScope {
		scope = u.Scopes[scope].Parent
	}
	return scope
}

// encloses reports whether a scope is another, or lies around it.
func (u *unit) encloses(outer, inner int) bool {
	for inner > outer {
		inner = u.Scopes[inner].Parent
	}
	return inner == outer
}

// visible lists the functions and types of a name that a scope can see.
func (u *unit) visible(name string, from int) []int {
	return slices.DeleteFunc(slices.Clone(u.scopes[name]), func(i int) bool {
		s := u.Scopes[i]
		return s.Kind == summary.ConstructorScope || s.Owner != "" || s.Kind != summary.TypeScope && !u.encloses(s.Parent, from)
	})
}

func (u *unit) site(span summary.Span, scope int) fact.Site {
	return fact.Site{Path: u.path, Line: span.Line, EndLine: span.EndLine, Symbol: u.Symbol(scope)}
}

// step is a trail of one step.
func (u *unit) step(span summary.Span, scope int, note string) trail {
	return trail{steps: []fact.Step{{Site: u.site(span, scope), Note: note}}}
}

// blank reports a declaration without a value.
func blank(v summary.Value) bool {
	return v.Kind == summary.Unknown && v.Text == "" && len(v.Parts) == 0
}
