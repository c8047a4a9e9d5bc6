package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// ofReceiver returns the model whose table a method acts on, or nil.
func (m models) ofReceiver(f *link.File, call *summary.Call) *model {
	if call.Callee.Kind != summary.Member {
		return nil
	}
	found, source := m.behind(f, call.Scope, call.Callee.Owner(), maxDepth)
	switch {
	case found == nil:
		return nil
	case source == fromObject:
		// An object's other methods read its fields, and a list of them is no table.
		isSaving := spell.Among(" save asave update updatecolumn updatecolumns updateattribute destroy delete adelete forcedelete touch increment decrement remove ", spell.Fold(call.Callee.Text))
		if !found.isActive || !isSaving {
			return nil
		}
	case source == fromClass && !found.isActive:
		return nil
	}
	return found
}

// loadedInto returns the model of the object that a query gives a variable, or nil.
func (m models) loadedInto(f *link.File, variable summary.Def) *model {
	for v := variable.Value; v.Kind == summary.Result; v = f.Calls[v.Ref].Callee.Owner() {
		call := &f.Calls[v.Ref]
		if verbOf(f.Name(call.Callee)) != fetches {
			continue
		}
		if found := m.ofReceiver(f, call); found != nil {
			return found
		}
		for inner := range f.Walk(v) { // session.execute(select(Visit)).scalar_one()
			if inner.Kind != summary.Result {
				continue
			}
			if found := m.given(f, inner.Ref); found != nil {
				return found
			}
		}
	}
	return nil
}

// A source is what an expression holds of a model.
type source uint8

const (
	fromClass  source = iota
	fromQuery         // a repository, a set of entities, or a query that has not run
	fromObject        // one row
)

// behind follows an expression back through a chain of refinements to a model.
func (m models) behind(f *link.File, scope int, v summary.Value, depth int) (*model, source) {
	if depth == 0 {
		return nil, 0
	}
	if found, from := m.bound(f, scope, v); found != nil {
		return found, from
	}
	method, owner := v.Text, v.Owner()
	switch v.Kind {
	case summary.Local, summary.Symbol:
		return m.behindVariable(f, scope, v, depth)
	case summary.Index: // as a loop takes each row
		found, from := m.behind(f, scope, v.Parts[0], depth-1)
		if from == fromClass {
			return nil, 0
		}
		return found, fromObject
	case summary.Result:
		call := &f.Calls[v.Ref]
		if found := m.given(f, v.Ref); found != nil {
			if name := f.Name(call.Callee); verbOf(name) == fetches && !isRepositoryName(name) {
				return found, fromObject
			}
			return found, fromQuery
		}
		method, owner = f.Name(call.Callee), call.Callee.Owner()
	case summary.Member:
		if found, from := m.behindVariable(f, scope, v, depth); found != nil {
			return found, from
		}
	default:
		return nil, 0
	}
	does := verbOf(method)
	if isMaker := method == link.Construct || spell.Fold(method) == "create"; isMaker {
		does = fetches
	}
	found, from := m.behind(f, scope, owner, depth-1)
	switch {
	case found == nil, from == fromClass && !found.isActive:
		return nil, 0
	case from == fromObject && found.isActive:
		return m.associated(found, method), fromQuery
	case from == fromObject:
		return nil, 0
	case does == refines, m.hasScope(found, method):
		return found, fromQuery
	case does == fetches && !strings.Contains(spell.Fold(method), "all"):
		return found, fromObject
	}
	return nil, 0
}

// bound returns the model that an expression is the class, an object or a repository of.
func (m models) bound(f *link.File, scope int, v summary.Value) (*model, source) {
	for _, entity := range m.Bind(f, scope, v) {
		if entity.Kind != link.Type && entity.Kind != link.Instance {
			continue
		}
		if found := m.ofRepository(entity.Ref); found != nil {
			return found, fromQuery
		}
		switch found := m.of(entity.Ref, byDeclaration); {
		case found != nil && entity.Kind == link.Type:
			return found, fromClass
		case found != nil:
			return found, fromObject
		}
	}
	// SeaORM generates both of these beside a Model.
	if f.Family == catalog.Rust && v.Kind == summary.Member && spell.Among(" Entity ActiveModel ", v.Text) {
		return m.named(f, scope, f.Dotted(v.Owner())+".Model", byDeclaration), fromQuery
	}
	return nil, 0
}

// behindVariable reads a variable's declared type, as in DbSet<Visit>, or else its value.
func (m models) behindVariable(f *link.File, scope int, v summary.Value, depth int) (*model, source) {
	for _, declared := range m.Declarations(f, scope, v) {
		if declared.Kind != link.Variable {
			continue
		}
		def := declared.Def()
		if injected := m.injected(declared.Ref); injected != nil {
			return injected, fromQuery
		}
		switch holder := def.Type[strings.LastIndexByte(def.Type, '.')+1:]; {
		case len(def.TypeArgs) > 0 && holder == "DbSet":
			return m.inContext(declared.Ref), fromQuery
		case len(def.TypeArgs) > 0 && (isRepositoryName(holder) || holder == "Model"):
			return m.named(declared.File, def.Scope, def.TypeArgs[0], byDeclaration), fromQuery
		case def.Kind == summary.Param && declared.File == f && def.Type == "":
			return m.iterated(f, def.Scope, depth), fromObject
		case def.Kind != summary.Param && m.Open(declared.File.Path) != nil:
			return m.behind(declared.File, def.Scope, def.Value, depth/2)
		}
	}
	return nil, 0
}

// iterated returns the model of the query whose rows a block is given, as in Visit.find_each { |visit| ... }.
func (m models) iterated(f *link.File, block, depth int) *model {
	if f.Scopes[block].Name != "" {
		return nil
	}
	for _, call := range f.Calls {
		takesBlock := len(call.Args) > 0 && call.Args[len(call.Args)-1].Kind == summary.Function && call.Args[len(call.Args)-1].Ref == block
		if takesBlock && spell.Among(" each find_each map forEach ", call.Callee.Text) {
			found, _ := m.behind(f, call.Scope, call.Callee.Owner(), depth/2)
			return found
		}
	}
	return nil
}

// injected returns the model that NestJS is asked for, as by @InjectModel(Visit.name).
func (m models) injected(variable link.Ref) *model {
	f := variable.File
	for _, i := range variable.Def().Annotations {
		if call := f.Calls[i]; spell.Among(" InjectModel InjectRepository ", f.Name(call.Callee)) && len(call.Args) > 0 {
			return m.named(f, call.Scope, f.Name(call.Args[0].Root()), byDeclaration)
		}
	}
	return nil
}

// inContext returns the model of a DbSet, whose table has the set's name unless the
// type, the context or a class that configures the type says otherwise.
func (m models) inContext(set link.Ref) *model {
	f, def := m.Open(set.File.Path), set.Def()
	found := m.named(f, def.Scope, def.TypeArgs[0], byUse)
	if found == nil {
		return nil
	}
	found.conventional = def.Name
	referring := m.Referring(m.Reader, found.File.ScopeID(found.Index))
	for _, path := range m.Mentioning(m.Reader, "ToTable") {
		if path != f.Path && !slices.Contains(referring, path) {
			continue
		}
		other := m.Open(path)
		for _, call := range other.Calls {
			if call.Callee.Text == "ToTable" && len(call.Args) > 0 && slices.Equal(configured(other, call), def.TypeArgs) {
				args := arguments{list: call.Args}
				found.table, found.conventional = summary.Value{}, firstWritten(expressions(args, []string{"name", "0"})...).LiteralText()
				found.schema = firstWritten(expressions(args, []string{"schema", "1"})...)
			}
		}
	}
	return found
}

// configured returns the T of the EntityTypeBuilder<T> that a call is made on, or of the
// Entity<T> that it follows or lies in a closure of.
func configured(f *link.File, call summary.Call) []string {
	if builder := call.Callee.Owner(); builder.Kind == summary.Local && f.Defs[builder.Ref].Type == "EntityTypeBuilder" {
		return f.Defs[builder.Ref].TypeArgs
	}
	for _, other := range f.Calls {
		if other.Callee.Text == "Entity" && other.Holds(call.Start) {
			return other.TypeArgs
		}
	}
	return nil
}

// ofRepository returns the model that a type is declared a library's repository of, as
// by extends JpaRepository<Visit, Long>.
func (m models) ofRepository(t link.Ref) *model {
	if t.File == nil || !slices.ContainsFunc(t.Scope().Bases, isRepositoryName) || !containsAny(m.libraryBases(t), "repository", "basemapper") {
		return nil
	}
	words := m.Open(t.File.Path).Words()
	for i, word := range words[:max(len(words)-1, 0)] {
		if t.Scope().Holds(int(word.Start)) && isRepositoryName(word.Text) && word.Text != t.Scope().Name {
			return m.named(t.File, t.Scope().Parent, words[i+1].Text, byDeclaration)
		}
	}
	return nil
}

// given returns the model that a session's call starts a query on, as session.query(Visit) does.
func (m models) given(f *link.File, index int) *model {
	call := &f.Calls[index]
	for _, r := range rowsOf(f.Name(call.Callee)) {
		if r.kind != sessionKind || r.verb == writes {
			continue
		}
		isBound := slices.ContainsFunc(m.Callees(link.Ref{File: f, Index: index}), func(callee link.Entity) bool {
			return callee.Kind == link.Library && r.isFor(f, callee.Name)
		})
		if len(call.TypeArgs) == 1 && isBound {
			return m.named(f, call.Scope, call.TypeArgs[0], byUse)
		}
		if len(call.Args) > 0 {
			if found, from := m.ofArgument(f, call.Scope, call.Args[0], modelBasis(isBound)); isBound || from == fromClass {
				return found
			}
		}
	}
	return nil
}

// ofArgument returns the model that an argument is the class, a column, an object or a list of.
func (m models) ofArgument(f *link.File, scope int, v summary.Value, w modelBasis) (*model, source) {
	isList, isUnary := v.Kind == summary.List && len(v.Parts) > 0, v.Kind == summary.Unknown && len(v.Parts) == 1
	if isList || isUnary {
		v = v.Parts[0]
	}
	if v.Kind == summary.Member {
		if found, from := m.bound(f, scope, v.Owner()); found != nil && from == fromClass {
			return found, from
		}
	}
	if needsNoMark := f.Family == catalog.Go || f.Family == catalog.CSharp; !needsNoMark || w == byDeclaration {
		return m.behind(f, scope, v, maxDepth/2)
	}
	for _, entity := range m.Bind(f, scope, v) {
		for _, held := range append([]link.Entity{entity}, entity.Items...) {
			if held.Kind == link.Instance {
				return m.of(held.Ref, byUse), fromObject
			}
		}
	}
	return nil, 0
}
