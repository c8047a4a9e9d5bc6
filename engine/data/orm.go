package data

import (
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// tableOf evaluates the names of a model's table. There is at least one.
func (e *evaluator) tableOf(m *model) []flow.Value {
	at := flow.Frame{File: m.File, Scope: m.Index}
	names := e.texts(e.Eval(at, m.table))
	if m.table.IsBlank() || len(names) == 0 {
		names = flow.Literal(m.conventional)
	}
	if schema := m.schema.LiteralText(); schema != "" {
		names = e.Concat(flow.Fixed(flow.Literal(schema+".")...), flow.Fixed(names...))
	}
	declared := m.Scope().Span
	declared.EndLine = declared.Line
	return flow.Through(flow.StepAt(m.File, declared, m.Index, "declares the model", m.Scope().Name), names)
}

// useModel records a read or a write of a model's table, and what the write stores.
func (e *evaluator) useModel(s sink, m *model, does verb, isGuess bool) {
	names := e.tableOf(m)
	e.addTables(s, names, does, isGuess)
	if does != writes || isGuess || spell.Among(" delete destroy remove ", spell.FirstWord(s.method())) {
		return
	}
	e.storeAttributes(m)
	// An object of the model holds what its attributes do, and those have been looked at.
	values := flow.Without(s.call.Args, func(arg summary.Value) bool {
		given, _ := models{e.Linker}.ofArgument(s.file, s.call.Scope, arg, byUse)
		return given != nil && given.Ref == m.Ref
	})
	e.keep(values, names[0].Text)
}

func (e *evaluator) addTables(s sink, names []flow.Value, does verb, isGuess bool) {
	for _, v := range names {
		a := e.located(s, v.Trail)
		a.Kind, a.Name, a.Direction, a.Guessed = fact.Table, assetName(fact.Table, v), does.direction(), a.Guessed || isGuess
		e.now.accesses = append(e.now.accesses, a)
	}
}

// useSession records a call that is given a model. A class is proof enough, whatever
// it is given to; an object could as well be added to a list.
func (e *evaluator) useSession(s sink, r *row, args arguments, p proof) (found bool) {
	if r.verb == refines {
		return false // the method that follows says what is done
	}
	for _, arg := range expressions(args, r.at) {
		m, from := models{e.Linker}.ofArgument(s.file, s.call.Scope, arg, modelBasis(p == bound))
		isGuess := p != bound && from != fromClass
		switch {
		case m == nil:
			found = e.useTableObject(s, r, args.at, arg, p) || found
		case !isGuess || r.isSuggestedBy(s.file.Name(s.call.Callee.Owner())):
			e.useModel(s, m, r.verb, isGuess)
			found = true
		}
	}
	return found
}

// useTableObject records a session's call that is given a table which no class stands for.
func (e *evaluator) useTableObject(s sink, r *row, at flow.Frame, arg summary.Value, p proof) bool {
	isTable := func(v flow.Value) bool { return v.Chain != nil && v.Chain.IsCall() && v.Chain.Name == "Table" }
	if p != bound || arg.Kind == summary.Literal {
		return false
	}
	tables := flow.Without(e.Peek(at, arg), func(v flow.Value) bool { return !isTable(v) })
	e.now.accesses = append(e.now.accesses, e.accessesTo(s, r, fact.Table, e.texts(tables), p)...)
	return len(tables) > 0
}

// storeAttributes records each restricted attribute that a model has or inherits.
func (e *evaluator) storeAttributes(m *model) {
	if e.stored.IsEmpty() {
		return
	}
	in := e.tableOf(m)[0].Text
	for _, t := range e.Lineage(m.Ref) {
		if t.Kind != link.Type {
			continue
		}
		for _, field := range e.Fields(t.Ref) {
			site := e.Open(field.File.Path).Site(field.Def().Span, field.Def().Scope)
			if owner := e.OwnerAt(site.Path, site.Symbol); owner != e.Node && owner != "" {
				continue
			}
			for _, name := range columnsOf(field.Ref) {
				e.store(fact.Classified{Site: site, Shape: m.Scope().Name}, name, fact.AsAttribute, in)
			}
		}
	}
}

// columnsOf returns the names that a field is kept under: its own, and any that it is
// given. A field that its ORM does not keep has none.
func columnsOf(field link.Ref) []string {
	f, def := field.File, field.Def()
	names, isMapped := []string{def.Name}, false
	for _, i := range def.Annotations {
		call := f.Calls[i]
		first := firstWritten(expressions(arguments{flow.Frame{File: f}, call.Args}, []string{"name", "0"})...).LiteralText()
		switch annotation := spell.Fold(f.Name(call.Callee)); {
		case spell.Among(" transient notmapped bsonignore dynamodbignore ", annotation), spell.Among(" gorm db bson ", annotation) && first == "-":
			return nil
		case containsAny(annotation, "column", "field", "prop"):
			names, isMapped = append(names, first), true
		}
	}
	if def.Value.Kind == summary.Result { // Column("door_pin", ...), or CharField(db_column=...)
		given := expressions(arguments{flow.Frame{File: f}, f.Calls[def.Value.Ref].Args}, []string{"dbcolumn", "0"})
		names, isMapped = append(names, firstWritten(given...).LiteralText()), true
	}
	isDeclared := f.Scopes[def.Scope].Kind == summary.TypeScope
	isDataField := f.Family == catalog.Python && def.Type != "" && def.Type != "ClassVar"
	needsMapping := f.Family == catalog.JavaScript || f.Family == catalog.Python && !isDataField
	switch {
	case f.Family == catalog.PHP && spell.Among(" fillable casts ", def.Name):
		return literalsIn(def.Value)
	case !isDeclared, needsMapping && !isMapped:
		return nil
	}
	return names
}

func literalsIn(collection summary.Value) (texts []string) {
	for _, part := range collection.Parts {
		texts = append(texts, part.Key, part.LiteralText())
	}
	return texts
}
