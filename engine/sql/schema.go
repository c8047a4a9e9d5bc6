package sql

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// define reads a statement that changes a schema or moves rows in bulk, if the word
// just read starts one.
func (w *walker) define(verb string) {
	switch verb {
	case "CREATE":
		w.finish()
		w.create()
	case "ALTER":
		if w.accept("TABLE") {
			w.finish()
			w.alterTable()
		}
	case "DROP":
		w.drop()
	case "TRUNCATE":
		w.skip("TABLE", "ONLY")
		w.writeEach("")
	case "RENAME":
		if w.accept("TABLE") {
			w.writeEach("")
		}
	case "COPY":
		w.copy()
	}
}

// writeEach reads a list of names that are written, such as a, b or a TO b.
func (w *walker) writeEach(suffix string) {
	for more := true; more; more = w.accept(",", "TO") {
		table, ok := w.name()
		if !ok {
			return
		}
		table.name += suffix
		w.record(table, fact.Write)
	}
}

func (w *walker) drop() {
	w.accept("MATERIALIZED")
	switch {
	case w.accept("TABLE", "VIEW"):
		w.skip("IF", "EXISTS")
		w.writeEach("")
	case w.accept("SCHEMA"):
		w.skip("IF", "EXISTS")
		w.writeEach(".*")
	case w.accept("INDEX", "TRIGGER", "POLICY"):
		w.onTable()
	}
}

func (w *walker) create() {
	w.skip("OR", "REPLACE", "ALTER", "GLOBAL", "LOCAL", "UNLOGGED", "EXTERNAL", "FOREIGN", "VIRTUAL", "MATERIALIZED",
		"UNIQUE", "CLUSTERED", "NONCLUSTERED", "FULLTEXT", "SPATIAL", "CONSTRAINT")
	isTemporary := w.accept("TEMP", "TEMPORARY")
	switch kind := w.peek(0).word; {
	case w.accept("TABLE", "VIEW"):
		w.skip("IF", "NOT", "EXISTS")
		table, _ := w.name()
		if isTemporary {
			w.temporary[strings.ToLower(table.name)] = true
		}
		if w.record(table, fact.Write); kind == "TABLE" {
			w.createTable(table)
		}
	case w.accept("INDEX", "POLICY"):
		w.onTable()
	case w.accept("TRIGGER"):
		w.inRoutine = true
		w.onTable()
	case w.accept("FUNCTION", "PROCEDURE", "PROC"):
		w.inRoutine = true
	}
}

// onTable reads the table that an index, a trigger or a policy is on.
func (w *walker) onTable() {
	if w.until(" ON AS BEGIN GO CREATE ALTER DROP ; "); w.accept("ON") {
		w.accept("ONLY")
		table, _ := w.name()
		w.record(table, fact.Write)
	}
}

func (w *walker) createTable(table token) {
	list := w.peek(0).group
	if len(list) == 0 || list[0].word == "SELECT" {
		w.target, w.selectFills = table, fact.AsColumn
		return
	}
	w.next()
	for item := range items(list) {
		w.columnDefinition(table, item)
	}
}

// notColumns start the entries of a table that are not columns.
const notColumns = " CONSTRAINT PRIMARY FOREIGN UNIQUE CHECK KEY INDEX FULLTEXT SPATIAL EXCLUDE LIKE PERIOD PARTITION "

func (w *walker) columnDefinition(table token, item *cursor) {
	if column, ok := item.name(); ok && !spell.Among(notColumns, column.word) {
		w.addColumn(table, column, fact.AsColumn)
	}
}

func (w *walker) alterTable() {
	w.skip("IF", "EXISTS", "ONLY")
	table, _ := w.name()
	w.record(table, fact.Write)
	adding := false // in T-SQL one ADD can have several columns
	for action := range items(w.alterations()) {
		switch {
		case action.accept("ADD"):
			adding = true
			w.addColumns(table, action)
		case action.accept("RENAME"):
			w.rename(table, action)
		case action.accept("CHANGE"):
			action.accept("COLUMN")
			if old := action.next(); !strings.EqualFold(old.name, action.peek(0).name) {
				w.columnDefinition(table, action)
			}
		case action.accept("DROP", "ALTER", "MODIFY", "SET", "OWNER", "ENABLE", "DISABLE", "ALGORITHM", "LOCK"):
			adding = false
		case adding:
			w.columnDefinition(table, action)
		}
	}
}

// alterations moves to the end of an ALTER TABLE, and returns what it passed.
func (w *walker) alterations() []token {
	start := min(w.at, len(w.tokens))
	for ; !w.done(); w.at++ {
		word := w.peek(0).word
		isVerb := spell.Among(" SELECT INSERT UPDATE DELETE ", word) && w.peek(-1).word != "ON"
		if isVerb || spell.Among(" ; GO CREATE ", word) || w.peek(1).word == "TABLE" {
			break
		}
	}
	return w.tokens[start:min(w.at, len(w.tokens))]
}

func (w *walker) addColumns(table token, action *cursor) {
	action.skip("COLUMN", "COLUMNS", "IF", "NOT", "EXISTS")
	if !action.peek(0).isGroup() {
		w.columnDefinition(table, action)
		return
	}
	for item := range items(action.peek(0).group) {
		w.columnDefinition(table, item)
	}
}

// rename reads RENAME TO table, and RENAME COLUMN old TO new.
func (w *walker) rename(table token, action *cursor) {
	if action.accept("TO", "AS") {
		renamed, _ := action.name()
		// The table stays in its schema.
		if dot := strings.LastIndexByte(table.name, '.'); renamed.name != "" && !strings.Contains(renamed.name, ".") {
			renamed.name = table.name[:dot+1] + renamed.name
		}
		w.record(renamed, fact.Write)
		return
	}
	action.accept("COLUMN")
	if action.next(); action.accept("TO") {
		w.columnDefinition(table, action)
	}
}

// copy reads COPY t FROM, which writes, and COPY t TO, which reads.
func (w *walker) copy() {
	direction := 1
	if w.peek(1).isGroup() {
		direction = 2
	}
	switch table := w.peek(0); w.peek(direction).word {
	case "FROM":
		if w.verb == "" && table.name != "" {
			w.record(w.next(), fact.Write)
			w.target = table
			w.columnList()
			w.next()
		}
	case "TO":
		if table.name != "" {
			w.record(w.next(), fact.Read)
		}
	}
}
