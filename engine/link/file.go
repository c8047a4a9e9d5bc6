package link

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A File is a code file, with a table of the names that it declares.
type File struct {
	*index.File
	Family catalog.Family
	Dir    string

	// key starts the keys of the file's versions, and id its IDs.
	key, id index.Key
	names   map[uint64]*declarations
	// wildcards index the imports that bring in all of a module.
	wildcards []int
	// mixins has, for each type, the modules that calls in its body include.
	mixins map[int][]string
	// outer are the definitions of the file and of its types, ordered by where they start.
	outer []int
	// annotations are those of its functions and types, ordered by where they start.
	annotations []annotation
	// extendsPath is set for a Python file that edits sys.path.
	extendsPath bool
	// main is the block that a Python file runs only as a script.
	main summary.Span
}

type annotation struct {
	summary.Span
	scope int
}

// declarations index what a file declares under one name.
type declarations struct{ defs, scopes, imports []int }

func nameHash(name string) uint64 { return spell.Hash(name) }

var indexed = index.Derivation[*File]{Compute: newFile}

func newFile(parsed *index.File) *File {
	f := &File{
		File: parsed, Family: catalog.FamilyOf(parsed.Language), Dir: path.Dir(parsed.Path),
		key: versionsOf(parsed.Path, parsed.Abridged), id: index.KeyOf(parsed.Path), names: map[uint64]*declarations{},
	}
	declared := func(name string) *declarations {
		hash := nameHash(name)
		if f.names[hash] == nil {
			f.names[hash] = &declarations{}
		}
		return f.names[hash]
	}
	for i := range f.Imports {
		switch imported := &f.Imports[i]; {
		case imported.Name == "*":
			f.wildcards = append(f.wildcards, i)
		case imported.As != "" && imported.As != summary.Qualified:
			first, _, _ := strings.Cut(imported.As, ".")
			declared(first).imports = append(declared(first).imports, i)
		}
	}
	for i := range f.Defs {
		if def := &f.Defs[i]; def.Kind == summary.Global || def.Kind == summary.Field {
			declared(def.Name).defs = append(declared(def.Name).defs, i)
			if !f.IsFunction(def.Scope) {
				f.outer = append(f.outer, i)
			}
		}
	}
	for i := range f.Scopes {
		if name := f.Scopes[i].Name; name != "" {
			declared(lastName(name)).scopes = append(declared(lastName(name)).scopes, i)
		}
		for _, call := range f.Scopes[i].Annotations {
			f.annotations = append(f.annotations, annotation{f.Calls[call].Span, i})
		}
	}
	slices.SortStableFunc(f.annotations, func(a, b annotation) int { return a.Start - b.Start })
	slices.SortStableFunc(f.outer, func(a, b int) int { return f.Defs[a].Start - f.Defs[b].Start })
	f.findMixins()
	f.findMain()
	f.extendsPath = f.Family == catalog.Python && slices.ContainsFunc(f.Calls, func(call summary.Call) bool { return editsPath(&call) })
	return f
}

// editsPath reports a call of a method of Python's sys.path.
func editsPath(call *summary.Call) bool {
	return call.Callee.Owner().Text == "path" && call.Callee.Owner().Owner().Text == "sys"
}

// isMixin reports a call by which Ruby mixes a module into a type.
func isMixin(call *summary.Call) bool {
	return call.Callee.Kind == summary.Symbol && spell.Among(" include extend prepend ", call.Callee.Text)
}

func (f *File) findMixins() {
	if f.Family != catalog.Ruby {
		return
	}
	f.mixins = map[int][]string{}
	for i := range f.Calls {
		call := &f.Calls[i]
		if !isMixin(call) {
			continue
		}
		for _, arg := range call.Args {
			f.mixins[f.TypeAround(call.Scope)] = append(f.mixins[f.TypeAround(call.Scope)], f.Dotted(arg))
		}
	}
}

func (f *File) findMain() {
	for _, s := range f.Statements {
		testsName := slices.ContainsFunc(s.Value.Parts, func(v summary.Value) bool { return v.Text == "__name__" })
		if s.Kind != summary.Condition || s.Scope != 0 || !testsName {
			continue
		}
		for _, arms := range f.Ifs {
			if arms[0].Start >= s.End && (f.main.End == 0 || arms[0].Start < f.main.Start) {
				f.main = arms[0]
			}
		}
	}
}

// lastName is C for A.B.C.
func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// IsFunction reports whether a scope is a function or a constructor.
func (f *File) IsFunction(scope int) bool {
	kind := f.Scopes[scope].Kind
	return kind == summary.FunctionScope || kind == summary.ConstructorScope
}

// Encloses reports whether a scope is another, or lies around it.
func (f *File) Encloses(outer, inner int) bool {
	for inner > outer {
		inner = f.Scopes[inner].Parent
	}
	return inner == outer
}

// TypeAround is the innermost type that a scope is or lies in, or 0.
func (f *File) TypeAround(scope int) int {
	for scope > 0 && f.Scopes[scope].Kind != summary.TypeScope {
		scope = f.Scopes[scope].Parent
	}
	return scope
}

// ownerOutside names the type of the method around a scope, if that method is
// declared outside its type, as in Go and Rust.
func (f *File) ownerOutside(scope int) string {
	for ; scope > 0 && f.Scopes[scope].Kind != summary.TypeScope; scope = f.Scopes[scope].Parent {
		if owner := f.Scopes[scope].Owner; owner != "" && f.Scopes[scope].Parent == 0 {
			return lastName(owner)
		}
	}
	return ""
}

// isStatic reports whether a scope runs on a type rather than on an instance,
// where a language tells the two apart by more than their names.
func (f *File) isStatic(scope int) bool {
	method := 0
	for ; scope > 0 && f.Scopes[scope].Kind != summary.TypeScope; scope = f.Scopes[scope].Parent {
		if f.Scopes[scope].Name != "" {
			method = scope
		}
	}
	return f.Family == catalog.Ruby && (method == 0 || f.Scopes[method].Static)
}

// Constructors lists those of a type.
func (f *File) Constructors(t int) (found []int) {
	for i := t + 1; i < len(f.Scopes) && f.Encloses(t, i); i++ {
		if f.Scopes[i].Kind == summary.ConstructorScope && f.Scopes[i].Parent == t {
			found = append(found, i)
		}
	}
	return found
}

// Accepts reports whether a function can be called with some arguments, which
// tells overloads apart.
func (f *File) Accepts(function int, args []summary.Value) bool {
	params := f.Scopes[function].Params
	required, most := 0, len(params)
	for _, param := range params {
		if def := &f.Defs[param]; def.Variadic {
			most = len(args)
		} else if def.Value.IsBlank() {
			required++
		}
	}
	return required <= len(args) && len(args) <= most
}

// OnlyGlobal returns the one global of a name. The caller must have looked the name up, or opened the file.
func (f *File) OnlyGlobal(name string) (only *summary.Def, ok bool) {
	count := 0
	for _, i := range cmp.Or(f.names[nameHash(name)], &undeclared).defs {
		if def := &f.Defs[i]; def.Kind == summary.Global && def.Name == name {
			only, count = def, count+1
		}
	}
	return only, count == 1
}

// IsMinified reports a bundled library, whose short names would lead everywhere.
func (f *File) IsMinified() bool {
	const bytesPerLine, leastSize = 400, 20_000
	file := f.Scopes[0]
	return file.End > leastSize && file.End > bytesPerLine*file.EndLine
}

// Site is a place in the file.
func (f *File) Site(span summary.Span, scope int) fact.Site {
	return fact.Site{Path: f.Path, Line: span.Line, EndLine: span.EndLine, Symbol: f.Symbol(scope)}
}

// An ID identifies a declaration wherever it stands in its file.
type ID uint64

// Init is the ID of a file's top-level statements, which run when it is loaded.
func Init(path string) ID { return idOf(index.KeyOf(path), "") }

func idOf(file index.Key, symbol string) ID { return ID(file.And(symbol)) }

func (id ID) variant(name string) ID { return ID(index.Key(id).And(name)) }

// Constructed stands for the making of an object of the type with this ID.
func (id ID) Constructed() ID { return id.variant("new") }

// whole stands for all the functions in the record with this ID.
func (id ID) whole() ID { return id.variant("*") }

// Field stands for a field of the type with this ID, in any spelling.
func (id ID) Field(name string) ID { return ID(index.Key(id).With(nameHash(name))) }

// ScopeID is the ID of a function or a type. A constructor's is that of making its type.
func (f *File) ScopeID(scope int) ID {
	s := &f.Scopes[scope]
	switch {
	case s.Kind == summary.ConstructorScope && s.Parent > 0:
		return f.ScopeID(s.Parent).Constructed()
	case f.Family == catalog.Go && s.Name == "init" && s.Parent == 0 && s.Owner == "":
		return idOf(f.id, "")
	case s.Static:
		return idOf(f.id, f.Symbol(scope)).variant("static")
	case s.Kind == summary.TypeScope && s.Name == "":
		return idOf(f.id, f.Symbol(scope)).variant(strings.Join(s.Bases, " "))
	}
	return idOf(f.id, f.Symbol(scope))
}

// DefID is the ID of a global, or of a field that a type declares.
func (f *File) DefID(def int) ID { return idOf(f.id, f.defSymbol(def)) }

func (f *File) defSymbol(index int) string {
	def := &f.Defs[index]
	if def.Kind == summary.Global {
		return def.Name
	}
	return strings.TrimPrefix(f.Symbol(def.Scope)+"."+def.Name, ".")
}

// Declaration returns the unit of reach that holds a place, and its symbol: the
// outermost named function around it, else the global or field whose value it is
// part of, else the type, else the file's top level.
func (f *File) Declaration(scope, offset int) (ID, string) {
	function, holder := 0, 0
	for at := scope; at > 0; at = f.Scopes[at].Parent {
		switch s := &f.Scopes[at]; {
		case s.Kind == summary.ConstructorScope, s.Kind == summary.FunctionScope && s.Name != "":
			function = at
		case s.Kind == summary.TypeScope && s.Name != "":
			holder = cmp.Or(holder, at)
		}
	}
	if function > 0 {
		return f.ScopeID(function), f.Symbol(function)
	}
	// An annotation is evaluated outside what it annotates, and still belongs to it.
	if after := sort.Search(len(f.annotations), func(i int) bool { return f.annotations[i].Start > offset }); after > 0 && f.annotations[after-1].Holds(offset) {
		at := f.annotations[after-1].scope
		return f.ScopeID(at), f.Symbol(at)
	}
	if def, ok := f.outerDefAt(offset); ok {
		return f.DefID(def), f.defSymbol(def)
	}
	if holder == 0 && f.main.Holds(offset) {
		return idOf(f.id, "__main__"), ""
	}
	return f.ScopeID(holder), f.Symbol(holder)
}

// DeclarationAt is [File.Declaration] for a site in the file.
func (f *File) DeclarationAt(site fact.Site) ID {
	holds := func(span summary.Span) bool { return span.Line <= site.Line && site.Line <= span.EndLine }
	scope, offset := 0, -1
	for i, s := range f.Scopes {
		if i > 0 && holds(s.Span) && f.Symbol(i) == site.Symbol {
			scope, offset = i, s.Start
		}
	}
	if at := slices.IndexFunc(f.Calls, func(call summary.Call) bool { return call.Scope == scope && holds(call.Span) }); at >= 0 {
		offset = f.Calls[at].Start
	} else if at := slices.IndexFunc(f.Defs, func(def summary.Def) bool { return def.Scope == scope && holds(def.Span) }); at >= 0 {
		offset = f.Defs[at].Start
	}
	id, _ := f.Declaration(scope, offset)
	return id
}

func (f *File) outerDefAt(offset int) (def int, ok bool) {
	after := sort.Search(len(f.outer), func(i int) bool { return f.Defs[f.outer[i]].Start > offset })
	if after == 0 || !f.Defs[f.outer[after-1]].Holds(offset) {
		return 0, false
	}
	def = f.outer[after-1]
	// To set a field of some other object is a statement like any other.
	return def, f.Defs[def].Kind == summary.Global || f.Defs[def].Target.Kind == summary.Self || isExport(&f.Code, &f.Defs[def])
}
