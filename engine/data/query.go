package data

import (
	"slices"
	"strconv"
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
func (e *evaluator) useSQL(s sink, r *row, args arguments) bool {
	written := expressions(args, r.at)
	if len(written) == 0 {
		return false
	}
	own := sketch(s.file, written[0], maxDepth)
	spelled := e.addSQL(s, own, definitionOf(s.file, written[0]), nil)
	found := len(spelled) > 0
	e.keepParameters(s, own, args, written[0])
	if !strings.Contains(own, fact.Hole) {
		return found
	}
	for _, v := range e.texts(e.Eval(args.at, written[0])) {
		text := strings.ReplaceAll(v.Text, address.Hole, fact.Hole)
		if len(e.addSQL(s, text, v.Trail, spelled)) > 0 && len(spelled) == 0 {
			found = true
			e.keepParameters(s, text, args, written[0])
		}
	}
	return found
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

// keepParameters notes the values that a statement stores: those that it has in its
// text, and its parameters. Neither counts once its WHERE has begun.
func (e *evaluator) keepParameters(s sink, text string, args arguments, written summary.Value) {
	columns := sql.Read(text).Columns
	if len(columns) == 0 || columns[0].As != fact.AsWrite {
		return
	}
	var parameters []summary.Value
	if made := flow.MadeBy(s.file, written); made.Kind == summary.Concat {
		parameters = flow.Without(made.Parts, func(part summary.Value) bool { return part.Kind == summary.Literal })
	}
	isText := func(arg summary.Value) bool { return s.file.Shape(arg) == s.file.Shape(written) }
	for _, arg := range args.list[slices.IndexFunc(args.list, isText)+1:] {
		if made := flow.MadeBy(s.file, arg); made.Kind == summary.List {
			parameters = append(parameters, made.Parts...)
		} else {
			parameters = append(parameters, arg)
		}
	}
	if before, _, hasCondition := strings.Cut(strings.ToUpper(text), "WHERE"); hasCondition {
		parameters = storedBefore(before, parameters)
	}
	e.keep(parameters, columns[0].Table)
}

// storedBefore picks the parameters that the start of a statement has a placeholder
// for: by number, by name, or else by their order.
func storedBefore(start string, parameters []summary.Value) (stored []summary.Value) {
	inOrder := strings.Count(start, "?") + strings.Count(start, "%S") + strings.Count(start, fact.Hole)
	for i, parameter := range parameters {
		if i < inOrder || strings.Contains(start, "$"+strconv.Itoa(i+1)) {
			stored = append(stored, parameter)
			continue
		}
		for _, named := range append([]summary.Value{parameter}, parameter.Parts...) {
			key := strings.ToUpper(named.Key)
			if key != "" && slices.ContainsFunc([]string{":", "@", "%("}, func(mark string) bool { return strings.Contains(start, mark+key) }) {
				named.Key = ""
				stored = append(stored, named)
			}
		}
	}
	return stored
}
