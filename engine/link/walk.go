package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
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
	scope int
	from  int32
	line  int32
	use   Use
	at    int32
	// isOwner marks a value of which only a member is taken.
	isOwner bool
}

func (p *Program) findReferences(r *index.Reader, path string) References {
	l := p.Linker(r)
	f := l.Open(path)
	if f == nil || f.Family == catalog.Script {
		return References{}
	}
	w := &walker{Linker: l, f: f, declarations: map[ID]int32{}, paths: map[string]int32{}, seen: map[Reference]bool{}}
	w.pathIndex(path)
	w.declare(Init(path), "")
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
	return w.found
}

func (w *walker) declare(id ID, symbol string) int32 {
	at, known := w.declarations[id]
	if !known {
		at = int32(len(w.found.Declarations))
		w.declarations[id], w.found.Declarations = at, append(w.found.Declarations, Declaration{id, symbol})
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
	return place{scope: scope, from: w.declare(w.f.Declaration(scope, span.Start)), line: int32(span.Line), at: -1}
}

func (w *walker) add(at place, file string, to ID, implicit string) {
	reference := Reference{Use: at.use, From: at.from, File: w.pathIndex(file), To: to, Line: at.line, At: at.at, Implicit: implicit}
	if at.use != Calls && at.use != Passes && at.use != Stores && at.use != Dispatches {
		reference.At = -1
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
	made := t.File.ScopeID(t.Index).Constructed()
	if w.isCallback(method, t) {
		w.found.Methods = append(w.found.Methods, Method{Type: made, Slot: made, Method: f.ScopeID(method.Index), Dispatch: OnSelf})
	}
	for _, slot := range w.Slots(method) {
		slot.Type = made
		w.found.Methods = append(w.found.Methods, slot)
	}
	if isInterface := f.Family == catalog.Go && s.Owner == ""; isInterface {
		w.add(w.placeOf(method.Index, s.Span).as(Dispatches), f.Path, VirtualSlot(method), "")
	}
}

// isCallback reports a method that a framework calls: one that an annotation or the
// catalog marks so, or that a call in the type's body names.
func (w *walker) isCallback(method, t Ref) bool {
	f, s, table := w.f, method.Scope(), w.Table(w.f)
	extendsLibrary := slices.ContainsFunc(w.Lineage(t), func(base Entity) bool { return base.Kind == Library })
	if table.Knows(s.Name, catalog.Callback) && (extendsLibrary || f.Family == catalog.Go) {
		return true
	}
	for _, at := range s.Annotations {
		name := f.Name(f.Calls[at].Callee)
		if name == "Override" && extendsLibrary && len(w.Slots(method)) == 1 || table.Has(catalog.Annotated, name, catalog.Callback) {
			return true
		}
	}
	return f.Family == catalog.Ruby && slices.ContainsFunc(f.Calls, func(call summary.Call) bool {
		namesIt := func(arg summary.Value) bool { return arg.LiteralText() == s.Name }
		return f.isStatic(call.Scope) && call.Callee.Kind == summary.Symbol && slices.ContainsFunc(call.Args, namesIt)
	})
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

func (w *walker) call(i int) {
	f, call := w.f, &w.f.Calls[i]
	at := w.placeOf(call.Scope, call.Span)
	at.at = int32(i)
	for _, written := range call.TypeArgs { // a container makes what it is told of
		w.typeNames(at, written, nil)
		w.constructs(at, w.OfType(f, call.Scope, written, nil))
	}
	w.value(call.Callee, at.as(Calls))
	if call.Callee.Line > 0 {
		at.line = call.Callee.Line
	}
	for _, callee := range w.Callees(Ref{f, i}) {
		callee.Implicit = false
		w.note(at.as(Calls), callee)
	}
	w.values(call.Args, at.as(Passes))
	// A field is also set by a setter that is generated, and by a call that is handed it.
	if field, isSetter := Setter(call.Callee.Text); isSetter && call.Callee.Kind == summary.Member && len(call.Args) == 1 {
		at.at = -at.at - 2
		w.stores(at, call.Callee.Parts[0], field)
		return
	}
	if f.Family != catalog.Go || len(call.Args) < 2 {
		return
	}
	for position, arg := range call.Args {
		if arg.Kind == summary.Member && w.mayFill(Ref{f, i}, position) {
			stored := at
			stored.at = -at.at - 2
			w.stores(stored, arg.Parts[0], arg.Text)
		}
	}
}

// StoringCall returns the call that makes a reference of the use Stores, if a call does.
func (r Reference) StoringCall() (call int, ok bool) { return int(-r.At - 2), r.At < -1 }

// mayFill reports a call that may write through its argument at a position: one of
// the project's functions, or a library's whose row says so.
func (w *walker) mayFill(call Ref, position int) bool {
	return slices.ContainsFunc(w.Callees(call), func(callee Entity) bool {
		match, known := w.Table(call.File).First(catalog.Called, callee.Name, catalog.Flag)
		return callee.Kind == Function && callee.Scope().Owner == "" || known && match.Out != nil && position == 0
	})
}

func (w *walker) values(values []summary.Value, at place) {
	for i := range values {
		w.value(values[i], at)
	}
}

// value notes what the names in a value refer to. Calls are walked by themselves.
func (w *walker) value(v summary.Value, at place) {
	at.line = cmp.Or(v.Line, at.line)
	switch v.Kind {
	case summary.Symbol:
		w.name(v, at)
	case summary.Member:
		w.value(v.Parts[0], place{scope: at.scope, from: at.from, line: at.line, at: -1, isOwner: true})
		w.name(v, at)
	case summary.Local:
		w.note(at, Entity{Kind: Variable, Ref: Ref{w.f, v.Ref}})
	case summary.Function:
		if w.f.Scopes[v.Ref].Name != "" {
			w.note(at, scopeEntity(Ref{w.f, v.Ref}))
		}
	default:
		if at.isOwner = false; at.use == Calls {
			at.use = Names
		}
		w.values(v.Parts, at)
	}
}

func (w *walker) name(v summary.Value, at place) {
	found := w.Declarations(w.f, at.scope, v)
	// In Ruby and Python to name a method or a property may be to call it.
	runs := at.use == Calls || w.f.Family == catalog.Ruby || w.f.Family == catalog.Python || at.use == Passes
	for _, e := range found {
		if e.Kind == Function && w.f.Family == catalog.Ruby && at.use != Calls {
			at.use, at.at = Calls, -1
		}
		if w.note(at, e); e.Kind == Function && e.OnSelf {
			w.add(at.as(Dispatches), e.File.Path, SelfSlot(e.Ref), "")
		}
	}
	if v.Kind == summary.Member {
		w.dispatch(v, found, at, runs)
	} else if runs && w.f.Family == catalog.Ruby && len(found) == 1 && found[0].Kind == Library && !isConstant(w.f, v.Text) {
		w.add(at.as(Dispatches), w.f.Path, NameSlot(v.Text), "") // a method that a subclass or an includer has
	}
}

// dispatch notes what else a member may be than the declaration that was found for it.
func (w *walker) dispatch(v summary.Value, found []Entity, at place, runs bool) {
	dispatches := at.as(Dispatches)
	for _, owner := range w.Bind(w.f, at.scope, v.Parts[0]) {
		onSelf := v.Parts[0].Kind == summary.Self || owner.OnSelf && owner.Kind == Instance
		if owner.Kind == Function { // in Ruby, what it returns
			owner = firstOf(w.Returned(owner))
		}
		for _, member := range found {
			isMethod := member.Kind == Function && (owner.Kind == Instance || owner.Kind == Type)
			switch {
			case isMethod && onSelf:
				w.add(dispatches, member.File.Path, SelfSlot(member.Ref), "")
			case isMethod && owner.Declared:
				w.add(dispatches, member.File.Path, VirtualSlot(member.Ref), "")
			case member.Kind == Unknown && runs, member.Kind == Library && runs && w.mayBeOurs(owner):
				w.add(dispatches, w.f.Path, NameSlot(v.Text), "")
			}
			// A class method that is inherited may make objects of the class that it is called on.
			if inherited := member.Kind == Library || isMethod && member.File != owner.File; inherited && owner.Kind == Type {
				w.constructs(at.as(Names), []Entity{owner})
			}
		}
	}
}

func firstOf(entities []Entity) Entity {
	if len(entities) == 0 {
		return Entity{}
	}
	return entities[0]
}

// mayBeOurs reports a receiver that a library returned, where no declared type
// says that it is the library's own: a model that an ORM loaded, for one.
func (w *walker) mayBeOurs(receiver Entity) bool {
	isDynamic := w.f.Family == catalog.Ruby || w.f.Family == catalog.Python || w.f.Family == catalog.PHP
	return isDynamic && (receiver.Kind == Library && len(receiver.Name) > 1 || receiver.Kind == Instance)
}

// note adds the reference to one declaration.
func (w *walker) note(at place, e Entity) {
	switch e.Kind {
	case Function:
		w.add(at, e.File.Path, e.File.ScopeID(e.Index), implicitName(e))
	case Type:
		id := e.File.ScopeID(e.Index)
		if at.use == Calls || at.use == Passes {
			w.add(at, e.File.Path, id.Constructed(), "")
		}
		// To take a constant or an inner type from a class runs nothing of it.
		if at.use = Names; at.isOwner && e.File != w.f {
			at.use, id = Loads, Init(e.File.Path)
		}
		w.add(at, e.File.Path, id, implicitName(e))
	case Variable:
		w.noteVariable(at, e)
	case Package:
		if !at.isOwner {
			for _, whole := range w.Whole(*e.Module) {
				w.note(at, whole)
			}
		}
	case Picked:
		for _, whole := range w.Whole(*e.Module) {
			w.note(place{scope: at.scope, from: at.from, line: at.line, isOwner: true}, whole)
			for _, member := range each(w.Held(whole), func(of Entity) []Entity { return w.Member(of, e.Name[0]) }) {
				if member.Kind != Picked {
					w.note(at, member)
				}
			}
		}
	}
}

func (w *walker) noteVariable(at place, e Entity) {
	def := e.Def()
	isOuter := def.Kind == summary.Global || def.Kind == summary.Field && !e.File.IsFunction(def.Scope)
	if !isOuter {
		return
	}
	id := e.File.DefID(e.Index)
	if def.Value.Kind != summary.Function && at.use == Calls {
		at.use = Names
	}
	if w.add(at, e.File.Path, id, implicitName(e)); def.Value.Kind == summary.Record && !at.isOwner {
		w.add(at.as(Names), e.File.Path, id.whole(), "")
	}
}

// implicitName is the name of a declaration that is seen without an import, or "".
func implicitName(e Entity) string {
	switch {
	case !e.Implicit:
		return ""
	case e.Kind == Variable:
		return e.File.defSymbol(e.Index)
	}
	return strings.TrimPrefix(e.File.Symbol(e.Index), ".")
}
