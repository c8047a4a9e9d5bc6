package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A walker binds every name in one file.
type walker struct {
	*Linker
	f     *File
	found References
	// places has the position of each declaration and each file in found.
	declarations map[ID]int32
	paths        map[string]int32
	seen         map[Reference]bool
}

// A place is where a value is written, and what is done with it.
type place struct {
	scope      int
	from       int32
	line       int32
	use        Use
	at, offset int32
	// isOwner marks a value of which only a member is taken.
	isOwner bool
}

func (p *Program) findReferences(r *index.Reader, path string) References {
	l, f := p.LinkerOf(r, path)
	if f == nil {
		return References{}
	}
	w := &walker{Linker: l, f: f, declarations: map[ID]int32{}, paths: map[string]int32{}, seen: map[Reference]bool{}}
	if f.Family != catalog.Script {
		w.walk()
	}
	if p.Mark != nil {
		w.found.Marked = p.Mark(l, f)
	}
	return w.found
}

func (w *walker) walk() {
	f := w.f
	w.pathIndex(f.Path)
	w.declare(Init(f.Path), "")
	w.imports()
	for i := 1; i < len(f.Scopes); i++ {
		w.scope(i)
	}
	w.values(f.Scopes[0].Returns, w.placeOf(0, summary.Span{Line: 1, Start: -1}))
	for i := range f.Defs {
		w.definition(i)
	}
	for i := range f.Calls {
		w.call(i)
	}
	for i := range f.Statements {
		s := &f.Statements[i]
		w.value(s.Value, w.placeOf(s.Scope, s.Span))
	}
}

func (w *walker) declare(id ID, symbol string) int32 {
	at, known := w.declarations[id]
	if !known {
		at = int32(len(w.found.Declarations))
		w.declarations[id], w.found.Declarations = at, append(w.found.Declarations, Declaration{ID: id, Symbol: symbol})
	}
	return at
}

func (w *walker) pathIndex(path string) int32 {
	at, known := w.paths[path]
	if !known {
		at = int32(len(w.found.Files))
		w.paths[path], w.found.Files = at, append(w.found.Files, path)
	}
	return at
}

func (w *walker) placeOf(scope int, span summary.Span) place {
	return place{scope: scope, from: w.declare(w.f.Declaration(scope, span.Start)), line: int32(span.Line), at: -1, offset: int32(w.f.Offset(scope, span))}
}

func (w *walker) add(at place, file string, to ID, implicit string) {
	reference := Reference{Use: at.use, From: at.from, File: w.pathIndex(file), To: to, Line: at.line, At: at.at, Implicit: implicit}
	if at.use != Calls && at.use != Passes && at.use != Stores && at.use != Dispatches {
		reference.At = -1
	}
	if reference.At != -1 {
		reference.Offset = at.offset
	}
	if !w.seen[reference] {
		w.seen[reference], w.found.All = true, append(w.found.All, reference)
	}
}

func (at place) as(use Use) place {
	at.use = use
	return at
}

func (w *walker) imports() {
	for _, imported := range w.f.Imports {
		at := place{use: Loads, line: int32(imported.Line)}
		if w.f.IsFunction(w.f.ScopeAt(imported.Start)) {
			at.from = w.placeOf(w.f.ScopeAt(imported.Start), imported.Span).from
		}
		for _, file := range w.loaded(imported) {
			w.add(at, file, Init(file), "")
		}
	}
}

// loaded lists the code files that an import brings in.
func (w *walker) loaded(imported summary.Import) []string {
	if w.f.Family == catalog.Go {
		if module := w.Module(w.f, imported.Module); module.Exists() {
			return []string{module.Target} // which loads the rest of its package
		}
		return nil
	}
	if imported.Name == "*" && isNamespaced(w.f, imported) {
		return nil
	}
	files := []string{w.Target(w.f, imported)}
	if w.f.Family == catalog.Python {
		files = append(files, w.Module(w.f, imported.Module).File)
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" || !w.Of(file).IsCode() })
}

func (w *walker) scope(i int) {
	f, s := w.f, &w.f.Scopes[i]
	at := w.placeOf(i, s.Span)
	if s.Kind == summary.TypeScope {
		w.typeScope(Ref{f, i})
		return
	}
	if own := &w.found.Declarations[at.from]; s.Name != "" && own.ID == f.ScopeID(i) {
		own.IsFunction = true
	}
	w.typeNames(at, s.Type, s.TypeArgs)
	w.values(s.Returns, at)
	if f.IsFunction(s.Parent) || s.Kind == summary.ConstructorScope {
		return
	}
	for _, owner := range w.Self(f, i) {
		if owner.Kind == Instance || owner.Kind == Type {
			w.method(Ref{f, i}, owner.Ref)
		}
	}
}

// typeScope says what comes with a type, and with making an object of it.
func (w *walker) typeScope(t Ref) {
	f, s := w.f, t.Scope()
	id, line := f.ScopeID(t.Index), int32(s.Line)
	named := place{scope: s.Parent, from: w.declare(id, f.Symbol(t.Index)), line: line}
	made := place{scope: s.Parent, from: w.declare(id.Constructed(), f.Symbol(t.Index)), line: line}
	w.add(made, f.Path, id, "")
	if s.Name == "" || f.IsFunction(s.Parent) { // it is made where it is written
		w.add(w.placeOf(s.Parent, s.Span), f.Path, id.Constructed(), "")
	}
	for _, written := range slices.Concat(s.Bases, f.mixins[t.Index]) {
		for _, base := range w.typeDeclarations(f, s.Parent, written) {
			w.note(named, base)
		}
	}
	for _, base := range w.bases(t) {
		if base.Kind == Type {
			w.add(named.as(Extends), base.File.Path, base.File.ScopeID(base.Index), "")
			w.add(made, base.File.Path, base.File.ScopeID(base.Index).Constructed(), "")
		}
	}
	for _, part := range w.parts(t)[1:] {
		w.add(made, part.File.Path, part.File.ScopeID(part.Index).Constructed(), "")
	}
	for _, other := range w.extending(t, "") {
		w.add(made.as(Loads), other.Path, Init(other.Path), "")
	}
	if len(s.Annotations) > 0 {
		w.add(named, f.Path, id.Constructed(), "")
	}
	if s.Name != "" && f.Family != catalog.Go && f.Family != catalog.Ruby {
		for _, component := range w.components(t) {
			w.add(named, component.File.Path, component.File.ScopeID(component.Index).Constructed(), "")
		}
	}
}

// method says how a method of a type is reached without being named.
func (w *walker) method(method, t Ref) {
	f, s := w.f, method.Scope()
	if s.Name == "" || s.Owner == "" && s.Parent != t.Index {
		return
	}
	if isInterface := f.Family == catalog.Go && s.Owner == ""; isInterface {
		w.add(w.placeOf(method.Index, s.Span).as(Dispatches), f.Path, VirtualSlot(method), "")
		return
	}
	made := t.File.ScopeID(t.Index).Constructed()
	if w.isCallback(method, t) {
		w.found.Methods = append(w.found.Methods, Method{Type: made, Slot: made, Method: f.ScopeID(method.Index), Dispatch: OnSelf})
	} else if w.mayBeCallback(t) {
		w.found.Methods = append(w.found.Methods, Method{Type: made, Slot: made, Method: f.ScopeID(method.Index), Dispatch: ByName})
	}
	for _, slot := range w.Slots(method) {
		slot.Type = made
		w.found.Methods = append(w.found.Methods, slot)
	}
}

// isCallback reports a method that a framework calls: one that an annotation or the
// catalog marks so, or that a call in the type's body names.
func (w *walker) isCallback(method, t Ref) bool {
	f, s, table := w.f, method.Scope(), w.Table(w.f)
	extendsLibrary := slices.ContainsFunc(w.Lineage(t), func(base Entity) bool { return base.Kind == Library })
	isOperator := strings.HasPrefix(s.Name, "__") // which the language itself calls
	if table.Knows(s.Name, catalog.Callback) && (extendsLibrary || isOperator || f.Family == catalog.Go) {
		return true
	}
	for _, at := range s.Annotations {
		name := f.Name(f.Calls[at].Callee)
		overridesLibrary := name == "Override" && extendsLibrary && len(w.Slots(method)) == 1
		if overridesLibrary || table.Has(catalog.Annotated, name, catalog.Callback) {
			return true
		}
	}
	return f.Family == catalog.Ruby && slices.ContainsFunc(f.Calls, func(call summary.Call) bool {
		namesIt := func(arg summary.Value) bool { return arg.LiteralText() == s.Name }
		return f.isStatic(call.Scope) && call.Callee.Kind == summary.Symbol && slices.ContainsFunc(call.Args, namesIt)
	})
}

// mayBeCallback reports a type of which a library may call any method: one that extends
// the library's, in a language where nothing that is summarised marks an override.
func (w *walker) mayBeCallback(t Ref) bool {
	hidesOverrides := w.f.Family == catalog.CSharp || w.f.Family == catalog.PHP || w.f.Family == catalog.JavaScript || w.f.Language == "Kotlin"
	return hidesOverrides && slices.ContainsFunc(w.Lineage(t), func(base Entity) bool { return base.Kind == Library && !catalog.IsMarkerType(spell.Last(base.Name)) })
}

func (w *walker) typeNames(at place, written string, args []string) {
	for _, name := range append(slices.Clip(args), written) {
		if name == "" || IsText(name) {
			continue
		}
		for _, t := range w.typeDeclarations(w.f, at.scope, name) {
			w.note(at.as(Names), t)
		}
	}
}

func (w *walker) definition(i int) {
	f, def := w.f, &w.f.Defs[i]
	at := w.placeOf(def.Scope, def.Span)
	w.typeNames(at, def.Type, def.TypeArgs)
	if holder, isOuter := f.outerDefAt(def.Start); isOuter && holder == i && !f.IsFunction(def.Scope) {
		w.outerDefinition(i, at)
	} else {
		w.value(def.Value, at)
	}
	if def.Kind == summary.Field && def.Target.Kind != summary.Self {
		at.isOwner = true
		w.value(def.Target, at)
		at.at = int32(i)
		w.stores(at, def.Target, def.Name)
	}
	// A Go struct needs no constructor: to declare one is to make it.
	if f.Family == catalog.Go && def.Kind != summary.Param && def.Value.IsBlank() {
		w.constructs(at.as(Names), w.OfType(f, def.Scope, def.Type, nil))
	}
}

// outerDefinition walks a global, or a field that a type declares. The functions
// in a record are reached one by one, unless the record is handed on whole.
func (w *walker) outerDefinition(i int, at place) {
	f, def := w.f, &w.f.Defs[i]
	id := f.DefID(i)
	if def.Kind == summary.Field && def.Target.Kind == summary.Self {
		made := place{from: w.declare(f.ScopeID(def.Scope).Constructed(), f.Symbol(def.Scope)), line: at.line}
		w.add(made, f.Path, id, "")
	}
	if f.Family == catalog.Go && def.Name == "" { // var _ = register()
		w.add(place{line: at.line}, f.Path, id, "")
	}
	if def.Value.Kind != summary.Record {
		w.value(def.Value, at)
		return
	}
	whole := at
	whole.from = w.declare(id.whole(), def.Name)
	for _, part := range def.Value.Parts {
		if part.Kind == summary.Function && f.Scopes[part.Ref].Name != "" {
			w.found.Methods = append(w.found.Methods, Method{Type: id, Slot: NameSlot(part.Key), Method: f.ScopeID(part.Ref), Dispatch: ByName})
		}
		if part.Key != "" && (part.Kind == summary.Function || f.Name(part) != "") {
			w.value(part, whole)
		} else {
			w.value(part, at)
		}
	}
}

// stores notes that a field of an object is set.
func (w *walker) stores(at place, object summary.Value, field string) {
	for _, target := range w.Bind(w.f, at.scope, object) {
		switch target.Kind {
		case Instance, Type:
			for _, t := range w.Lineage(target.Ref) {
				if t.Kind == Type {
					w.add(at.as(Stores), t.File.Path, t.File.ScopeID(t.Index).Field(field), "")
				}
			}
		case Unknown:
			w.add(at.as(Stores), w.f.Path, StoreSlot(field), "")
		}
	}
}

func (w *walker) constructs(at place, types []Entity) {
	for _, t := range types {
		if t.Kind == Type || t.Kind == Instance {
			w.add(at, t.File.Path, t.File.ScopeID(t.Index).Constructed(), "")
		}
	}
}
