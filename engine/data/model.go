package data

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A model is one of the project's types that an ORM keeps in a table.
type model struct {
	link.Ref
	// table and schema are as they are written, if they are. Otherwise the table's
	// name is conventional.
	table, schema summary.Value
	conventional  string
	// isActive says that its class and objects have the methods that query and save.
	isActive bool
}

// models finds them by binding alone.
type models struct{ *link.Linker }

// A modelBasis says whether a type must declare itself a model, or is one by being
// given to an ORM that needs no mark.
type modelBasis bool

const (
	byDeclaration modelBasis = false
	byUse         modelBasis = true
)

// of returns the model that a type is, or nil.
func (m models) of(t link.Ref, w modelBasis) *model {
	if t.File == nil || m.Open(t.File.Path) == nil {
		return nil
	}
	name := t.Scope().Name
	found := &model{Ref: t}
	isMarked := m.readAnnotations(found)
	found.table, found.schema = firstWritten(found.table, m.declaredTable(t)), firstWritten(found.schema, declaredSchema(t))
	switch base := m.libraryBases(t); {
	case strings.Contains(base, "djangodb"):
		found.isActive, found.conventional = true, djangoApp(t.File.Path)+"_"+strings.ToLower(name)
	case containsAny(base, "applicationrecord", "activerecordbase", "eloquent", "illuminatefoundationauth", "sequelmodel"):
		found.isActive, found.conventional = true, plural(snake(name))
	case containsAny(base, "sequelize", "mongoiddocument"):
		found.isActive, found.conventional = true, plural(name)
	case containsAny(base, "exposed", "peewee", "pynamodb", "objection", "tortoise", "flasksqlalchemy", "mongoengine", "beanie", "typeormbaseentity", "panacheentity"):
		found.isActive, found.conventional = true, snake(strings.TrimSuffix(name, "Table"))
	case t.File.Family == catalog.Go && (bool(w) || strings.Contains(base, "gorm")):
		found.conventional = plural(snake(name))
	case t.File.Family == catalog.CSharp && bool(w):
		found.conventional = plural(name) // as its DbSet is usually named
	case isMarked || bool(w) || !found.table.IsBlank() && t.File.Family != catalog.PHP:
		found.conventional = cmp.Or(found.conventional, snake(name))
	case strings.Contains(base, "sqlmodel") && slices.ContainsFunc(t.File.Words(), func(w summary.Word) bool { return w.Text == "table" && int(w.Line) == t.Scope().Line }):
		found.conventional = strings.ToLower(name)
	default:
		return nil
	}
	return found
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func firstWritten(values ...summary.Value) summary.Value {
	if i := slices.IndexFunc(values, func(v summary.Value) bool { return !v.IsBlank() }); i >= 0 {
		return values[i]
	}
	return summary.Value{}
}

// libraryBases are the folded names of what a type inherits from libraries, joined by spaces.
func (m models) libraryBases(t link.Ref) string {
	var names []string
	for _, base := range m.Lineage(t) {
		if base.Kind == link.Library {
			names = append(names, spell.Fold(strings.Join(base.Name, "")))
		}
	}
	return strings.Join(names, " ")
}

// readAnnotations reports whether an annotation makes the type a model, and takes its table from there.
func (m models) readAnnotations(found *model) (isMarked bool) {
	f := found.File
	for _, i := range found.Scope().Annotations {
		call := &f.Calls[i]
		name := spell.Fold(f.Name(call.Callee))
		isOurs := slices.ContainsFunc(m.Callees(link.Ref{File: f, Index: i}), link.Entity.IsOurs)
		if isOurs || !spell.Among(" entity table document tablename dynamodbtable schema mongoentity seaorm ", name) {
			continue
		}
		if name == "schema" { // NestJS's, for Mongoose. OpenAPI has one too.
			if f.Family != catalog.JavaScript {
				continue
			}
			found.conventional = plural(strings.ToLower(found.Scope().Name))
		}
		isMarked = true
		if name == "entity" && f.Family != catalog.JavaScript {
			continue // its name is for queries
		}
		args := arguments{flow.Frame{File: f}, call.Args}
		written := expressions(args, []string{"name", "tablename", "collection", "value", "0"})
		if len(written) > 0 && written[0].Kind != summary.Record {
			found.table = written[0]
		}
		found.schema = firstWritten(append(expressions(args, []string{"schema"}), found.schema)...)
	}
	return isMarked
}

// declaredTable finds the table that a type's own body names: in a field, in the field
// of a class within it, in a method, or in a call of its base or its initialiser.
func (m models) declaredTable(t link.Ref) summary.Value {
	f := t.File
	for _, def := range f.Defs {
		if namesTable(t, def) {
			return def.Value
		}
	}
	for _, method := range slices.Concat(m.OwnMembers(t, "TableName"), m.OwnMembers(t, "tableName")) {
		if method.Kind == link.Function && method.File == f && len(method.Scope().Returns) == 1 {
			return method.Scope().Returns[0]
		}
	}
	for _, call := range f.Calls {
		isBase := call.Form == summary.Construct && t.Scope().Holds(call.Start) && slices.Contains(t.Scope().Bases, f.Name(call.Callee))
		if isBase && strings.HasSuffix(f.Name(call.Callee), "Table") && len(call.Args) > 0 {
			return call.Args[0]
		}
		if tag := firstWritten(call.Args...).LiteralText(); f.Name(call.Callee) == "bun" && t.Scope().Holds(call.Start) && strings.HasPrefix(tag, "table:") {
			table, _, _ := strings.Cut(strings.TrimPrefix(tag, "table:"), ",")
			return summary.Value{Kind: summary.Literal, Text: table}
		}
		if call.Scope == t.Index && f.Name(call.Callee) == "store_in" { // Mongoid's
			return firstWritten(expressions(arguments{flow.Frame{File: f}, call.Args}, []string{"collection"})...)
		}
		if f.Dotted(call.Callee) == t.Scope().Name+".init" {
			return firstWritten(nestedExpressions(arguments{flow.Frame{File: f}, call.Args}, "tablename")...)
		}
	}
	return summary.Value{}
}

// declaredSchema finds the schema among SQLAlchemy's arguments of a table.
func declaredSchema(t link.Ref) summary.Value {
	for _, def := range t.File.Defs {
		if def.Scope != t.Index || def.Name != "__table_args__" {
			continue
		}
		for v := range t.File.Walk(def.Value) {
			if v.Key == "schema" {
				return v
			}
		}
	}
	return summary.Value{}
}

// namesTable reports a field that gives a type its table.
func namesTable(t link.Ref, def summary.Def) bool {
	holder := t.File.Scopes[def.Scope]
	switch {
	case def.Scope == t.Index && t.File.Family == catalog.PHP:
		return def.Name == "table"
	case def.Scope == t.Index:
		return spell.Among(" __tablename__ table_name ", def.Name)
	case holder.Parent == t.Index && holder.Name == "Meta":
		return spell.Among(" db_table table_name table ", def.Name)
	}
	return holder.Parent == t.Index && holder.Name == "Settings" && def.Name == "name" // Beanie's
}

// djangoApp is the folder that holds models.py, or the package of that name.
func djangoApp(file string) string {
	return path.Base(strings.TrimSuffix(path.Dir(file), "/models"))
}

// named returns the model that a type's name stands for, or nil.
func (m models) named(f *link.File, scope int, written string, w modelBasis) *model {
	for _, t := range m.TypeNamed(f, scope, written) {
		if t.Kind == link.Type {
			return m.of(t.Ref, w)
		}
	}
	return nil
}

func snake(name string) string { return strings.Join(spell.Words(name), "_") }

// plural follows the rules of English that the ORMs' inflectors share.
func plural(name string) string {
	lower := strings.ToLower(name)
	for singular, many := range map[string]string{"person": "people", "child": "children"} {
		if strings.HasSuffix(lower, singular) {
			return lower[:len(lower)-len(singular)] + many
		}
	}
	hasEnding := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(lower, ending) })
	}
	switch {
	case hasEnding("sis"):
		return name[:len(name)-2] + "es"
	case hasEnding("ss", "us", "x", "ch", "sh"):
		return name + "es"
	case hasEnding("s", "data", "information", "equipment"):
		return name
	case hasEnding("y") && !hasEnding("ay", "ey", "oy", "uy"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}
