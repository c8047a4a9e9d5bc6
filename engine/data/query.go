package data

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/sql"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// useSQL reads the text that a call is given, twice. What the call's own file spells
// out is the call's, whoever fills in the rest. A table that only evaluation shows
// belongs to the caller that supplies it.
func (e *evaluator) useSQL(s sink, r *row, args arguments, p proof) bool {
	written, own := statementOf(args, r)
	if written.IsBlank() || p == byKeys && !startsStatement(own) {
		return false
	}
	spelled := e.addSQL(s, own, definitionOf(s.file, written), nil)
	found := len(spelled) > 0
	e.keepParameters(s, own, args, written)
	if !strings.Contains(own, fact.Hole) {
		return found
	}
	for _, v := range e.texts(e.Eval(args.at, written)) {
		text := strings.ReplaceAll(v.Text, address.Hole, fact.Hole)
		if len(e.addSQL(s, text, v.Trail, spelled)) > 0 && len(spelled) == 0 {
			found = true
			e.keepParameters(s, text, args, written)
		}
	}
	return found
}

// statementOf returns the argument that holds a call's SQL, and its sketch. Some calls take
// a connection first, so a later one counts if it plainly starts a statement.
func statementOf(args arguments, r *row) (written summary.Value, text string) {
	for i, arg := range expressions(args, r.at) {
		own := sketch(args.at.File, arg, maxDepth)
		if strings.ContainsAny(own, " \n") && (i == 0 || startsStatement(own)) {
			return arg, own
		}
		if i == 0 {
			written, text = arg, own
		}
	}
	return written, text
}

func startsStatement(text string) bool {
	verb, _, _ := strings.Cut(strings.Join(strings.Fields(text[:min(len(text), 200)]), " "), " ")
	return spell.Among(" SELECT INSERT UPDATE DELETE MERGE WITH CREATE ALTER DROP TRUNCATE ", strings.ToUpper(verb))
}

// sketch is a text as far as its own file spells it, with a hole for the rest.
func sketch(f *link.File, v summary.Value, depth int) string {
	switch made := flow.MadeBy(f, v); {
	case depth == 0, v.Kind == summary.Local && f.Defs[v.Ref].Kind == summary.Param:
	case v.Kind == summary.Literal:
		return v.Text
	case v.Kind == summary.Concat:
		var text strings.Builder
		for _, part := range v.Parts {
			if text.Len() < maxSQL {
				text.WriteString(sketch(f, part, depth/2))
			}
		}
		return text.String()
	case v.Kind == summary.Local, v.Kind == summary.Symbol && made.Kind != summary.Symbol:
		return sketch(f, made, depth-1)
	}
	return fact.Hole
}

// maxSQL bounds a text that is built from others.
const maxSQL = 1 << 20

// definitionOf is the step to the variable or constant that holds a text, if one does.
func definitionOf(f *link.File, v summary.Value) flow.Trail {
	for i, def := range f.Defs {
		isGlobal := v.Kind == summary.Symbol && def.Kind == summary.Global && def.Name == v.Text
		if isGlobal || v.Kind == summary.Local && v.Ref == i {
			return flow.StepAt(f, def.Span, def.Scope, "defines", def.Name)
		}
	}
	return flow.Trail{}
}

type tableUse struct {
	name      string
	direction fact.Direction
}

// addSQL records the tables and columns of a text, but for some, and returns the tables that it names in full.
func (e *evaluator) addSQL(s sink, text string, trail flow.Trail, except []tableUse) (named []tableUse) {
	usage := sql.Read(text)
	e.found.TooDeep = e.found.TooDeep || usage.TooDeep
	for _, table := range usage.Tables {
		use := tableUse{table.Name, table.Direction}
		if table.Name == fact.Hole || slices.Contains(named, use) {
			continue
		}
		if named = append(named, use); !slices.Contains(except, use) {
			a := e.located(s, trail)
			a.Kind, a.Name, a.Direction = fact.Table, e.entityTable(s, table.Name), table.Direction
			e.now.accesses, e.now.isSQL = append(e.now.accesses, a), true
		}
	}
	for _, column := range usage.Columns {
		if !slices.Contains(except, tableUse{column.Table, fact.Write}) && !undoes(s) {
			a := e.located(s, trail)
			e.store(fact.Classified{Site: a.Site, Shape: a.Shape, Trace: a.Trace}, column.Name, column.As, column.Table)
		}
	}
	return named
}

// entityTable gives the table of a name in JPQL, HQL or DQL, which is a model's.
func (e *evaluator) entityTable(s sink, name string) string {
	if s.file.Family != catalog.JVM && s.file.Family != catalog.PHP || !spell.IsCapitalised(name) {
		return name
	}
	if m := (models{e.Linker}).named(s.file, s.call.Scope, name, byDeclaration); m != nil {
		return e.tableOf(m)[0].Text
	}
	return name
}
