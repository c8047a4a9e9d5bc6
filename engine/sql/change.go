package sql

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// change reads the start of a statement that changes rows.
func (w *walker) change(verb string) {
	switch {
	case w.verb == "MERGE" && w.peek(-2).word == "THEN":
		if verb == "INSERT" {
			w.columnList()
		}
		return
	case verb != "UPDATE" && w.peek(0).isGroup(), w.peek(0).word == "=":
		return // a function such as replace(), or a column
	case verb == "REPLACE" && w.peek(0).word != "INTO":
		return
	}
	ctes := w.ctes
	w.finish()
	w.ctes, w.verb = ctes, verb
	w.skip("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE", "OR", "REPLACE", "ROLLBACK", "ABORT", "FAIL", "ONLY")
	if w.peek(0).word == "TOP" && w.peek(1).isGroup() {
		w.at += 2
	}
	switch verb {
	case "UPDATE":
		w.update()
	case "DELETE":
		w.delete()
	default:
		w.insert()
	}
}

func (w *walker) insert() {
	w.skip("INTO", "OVERWRITE", "TABLE")
	table, ok := w.name()
	if !ok {
		return
	}
	w.target, w.written = table, append(w.written, table)
	if w.verb == "MERGE" || w.peek(0).word == "AS" {
		w.alias(table)
	}
	if w.verb != "MERGE" && !w.columnList() {
		w.selectFills = fact.AsWrite
	}
}

// columnList reads the columns that are filled in target, if a list of them is next.
func (w *walker) columnList() bool {
	list := w.peek(0).group
	if len(list) == 0 || list[0].word == "SELECT" || list[0].word == "WITH" {
		return false
	}
	w.next()
	for item := range items(list) {
		w.addColumn(w.target, item.next(), fact.AsWrite)
	}
	return true
}

// update leaves it to SET to say which table is written: MySQL can join several
// before it, and T-SQL can name an alias that a later FROM defines.
func (w *walker) update() {
	table, ok := w.name()
	if !ok {
		w.verb = "" // prose, and no statement
		return
	}
	w.target, w.listsTables = table, true
	if w.peek(0).word != "SET" {
		w.alias(table)
	}
	if isJoin := spell.Among(" JOIN INNER LEFT RIGHT CROSS , ", w.peek(0).word); isJoin {
		w.read = append(w.read, table)
	} else if w.peek(-1).name == fact.Hole || w.peek(0).name == fact.Hole {
		w.written = append(w.written, table) // the rest of the statement is unknown
	}
}

// delete reads DELETE FROM t, and DELETE t FROM a join that has t.
func (w *walker) delete() {
	w.accept("FROM")
	w.accept("ONLY")
	for more := true; more; more = w.accept(",") {
		table, ok := w.name()
		if !ok {
			return
		}
		table.name = strings.TrimSuffix(table.name, ".")
		w.accept("*")
		w.written = append(w.written, table)
		if !slices.Contains([]string{"FROM", "USING", ","}, w.peek(0).word) {
			w.alias(table)
		}
	}
}

// set notes the columns on the left of each =. It only looks ahead, since their
// values may hold subqueries.
func (w *walker) set() {
	if w.target.name == "" {
		return
	}
	w.listsTables = false
	list := w.cursor
	for item := range items(list.until(" FROM WHERE RETURNING MATCHED SET ; ")) {
		columns := item.tokens[:1]
		if columns[0].isGroup() {
			columns = columns[0].group
		}
		isNull := len(item.tokens) == 3 && item.peek(2).word == "NULL"
		for _, column := range columns {
			if column.name != "" {
				w.assigned = append(w.assigned, assignment{column, isNull})
			}
		}
	}
	if len(w.assigned) == 0 {
		w.written = append(w.written, w.target)
	}
}
