package data

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/sql"
)

// isSchema reports a file that is no code, and may describe, query or change a database:
// SQL, Prisma's schema, a mapper of MyBatis or a changelog of Liquibase.
func isSchema(file string) bool {
	switch name := strings.ToLower(file); path.Ext(name) {
	case ".sql", ".prisma":
		return true
	case ".xml":
		return path.Base(name) != "pom.xml"
	case ".yaml", ".yml", ".json":
		return containsAny(name, "changelog", "changeset", "liquibase", "/db/")
	}
	return false
}

// readSchema reads a file that [isSchema].
func (e *evaluator) readSchema(name string) {
	text := string(e.Reader.Text(name))
	keep := func(line int, column string, as fact.Storage, table string) {
		for _, field := range e.stored.Named(column) {
			at := fact.Classified{Site: fact.Site{Path: name, Line: line}, Field: field, Shape: strings.ToLower(table)}
			e.found.Stored = append(e.found.Stored, found[fact.Stored]{Fact: fact.Stored{Classified: at, As: as, In: table}})
		}
	}
	if path.Ext(name) == ".prisma" {
		for _, m := range readPrisma(text) {
			for _, field := range m.fields {
				keep(field.line, field.name, fact.AsAttribute, m.table)
				keep(field.line, field.column, fact.AsAttribute, m.table)
			}
		}
		return
	}
	if !strings.EqualFold(path.Ext(name), ".sql") {
		text = sql.FromDocument(name, text)
	}
	usage := sql.Read(text)
	e.found.TooDeep = usage.TooDeep
	for _, a := range usage.Accesses(name, text) {
		e.found.Accesses = append(e.found.Accesses, found[fact.Access]{Fact: a})
	}
	if isRollback(name) {
		return
	}
	line, counted := 1, 0
	for _, column := range usage.Columns {
		line, counted = line+strings.Count(text[counted:column.Offset], "\n"), column.Offset
		keep(line, column.Name, column.As, column.Table)
	}
}

// isRollback knows the files that undo a migration: golang-migrate's, Diesel's and Flyway's.
func isRollback(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix("."+name, ".down.sql") || strings.HasPrefix(name, "U") && strings.Contains(name, "__")
}
