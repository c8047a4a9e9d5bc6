// Package sql finds the tables that SQL reads and writes, and the columns that it
// creates or fills.
//
// It needs no dialect and no valid statement. It splits the text into tokens, nests
// them by their parentheses, and walks each level once, looking for the keywords
// that a table's name follows. What it does not understand it passes over, so
// fragments and procedural code yield the tables that they plainly name. Take
//
//	WITH due AS (SELECT * FROM visits) UPDATE bills b SET paid = true FROM due
//
// The group is walked by itself, and its FROM reads visits. WITH then makes due a
// name that is no table. UPDATE notes its target, and SET makes that a write of
// bills, which fills the column paid.
package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// MaxDepth is how deeply parentheses and quoted bodies may nest.
const MaxDepth = 200

// A Usage is what some SQL does. Its lists are in the order of the text.
type Usage struct {
	Tables  []Table
	Columns []Column
	// TooDeep says that a part of the text is nested past [MaxDepth], and was not read.
	TooDeep bool
}

// A Table is one mention of a table that is read or written. The names of common
// table expressions, temporary tables and functions are not among them.
type Table struct {
	// Name is as written, with any schema and without quotes. It may hold a [fact.Hole].
	Name string
	// Direction is Write for a change of rows or of the schema, and otherwise Read.
	// The condition of an UPDATE or a DELETE is part of that write.
	Direction fact.Direction
	// Offset is where the name starts in the text, in bytes.
	Offset int
}

// A Column is one that is created, or given a value other than NULL. Those in a
// migration's section for rolling back are left out.
type Column struct {
	Table, Name string
	// As is [fact.AsColumn] for one that is created, and [fact.AsWrite] for one that is filled.
	As     fact.Storage
	Offset int
}

// Read finds what one or many statements use. A [fact.Hole] in the text stands for
// a part that is known only at run time, and so does a placeholder such as ${schema}.
func Read(text string) Usage {
	script := lex(text)
	r := &reader{Usage: Usage{TooDeep: script.tooDeep}, temporary: map[string]bool{}}
	r.walk(script.tokens, nil, false)
	r.Columns = slices.DeleteFunc(r.Columns, func(c Column) bool { return c.Offset >= script.rollback })
	slices.SortStableFunc(r.Tables, func(a, b Table) int { return cmp.Compare(a.Offset, b.Offset) })
	slices.SortStableFunc(r.Columns, func(a, b Column) int { return cmp.Compare(a.Offset, b.Offset) })
	return r.Usage
}

// Accesses returns the tables of a file of SQL as facts, each on the line of its name.
// The caller is the file itself.
func (u Usage) Accesses(path, text string) []fact.Access {
	var accesses []fact.Access
	line, counted := 1, 0
	for _, table := range u.Tables {
		line, counted = line+strings.Count(text[counted:table.Offset], "\n"), table.Offset
		accesses = append(accesses, fact.Access{
			Site: fact.Site{Path: path, Line: line}, Caller: fact.Party{Path: path},
			Kind: fact.Table, Name: table.Name, Direction: table.Direction, Shape: strings.ToLower(table.Name),
		})
	}
	return accesses
}
