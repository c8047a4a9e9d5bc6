package sql

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A reader gathers the usage of one text.
type reader struct {
	Usage
	// temporary are the temporary tables made so far, in lower case.
	temporary map[string]bool
	// inRoutine is set from the first function or procedure on. There SELECT INTO
	// fills a variable, and makes no table.
	inRoutine bool
}

// A scope holds the names that are no tables in one statement or subquery, in lower case.
type scope struct {
	outer *scope
	ctes  map[string]bool
	// aliases lead to the mention of the table that they stand for.
	aliases map[string]token
}

func (s *scope) hasCTE(name string) bool {
	return s != nil && (s.ctes[strings.ToLower(name)] || s.outer.hasCTE(name))
}

func (s *scope) hasAlias(name string) bool {
	return s != nil && (s.aliases[strings.ToLower(name)].name != "" || s.outer.hasAlias(name))
}

// A walker reads the statements at one level of parentheses.
type walker struct {
	*reader
	cursor
	statement
}

// A statement is what is known so far of the one that is being read.
type statement struct {
	scope
	// verb is the last of SELECT, INSERT, UPDATE, DELETE and MERGE.
	verb string
	// listsTables is set within a FROM clause, where a comma leads to another table.
	listsTables bool
	// target is the table that SET fills. It may yet turn out to be an alias.
	target token
	// written and read are the tables named so far.
	written, read []token
	assigned      []assignment
	// selectFills says what the next select list does to the columns of target, if anything.
	selectFills fact.Storage
}

// An assignment is one column of SET.
type assignment struct {
	column token
	isNull bool
}

// walk reads one level. With isJoin the tokens are a join in parentheses.
func (r *reader) walk(tokens []token, outer *scope, isJoin bool) {
	w := &walker{reader: r, cursor: cursor{tokens: tokens}}
	w.begin(outer)
	if isJoin {
		w.verb = "SELECT"
		w.sources()
	}
	for !w.done() {
		w.step()
	}
	w.finish()
}

func (w *walker) begin(outer *scope) { w.statement = statement{scope: scope{outer: outer}} }

func (w *walker) finish() {
	for _, a := range w.assigned {
		w.fill(a)
	}
	covered := map[int]bool{}
	for _, table := range w.written {
		table = w.resolve(table)
		if !covered[table.offset] {
			w.record(table, fact.Write)
		}
		covered[table.offset] = true
	}
	for _, table := range w.read {
		if !covered[table.offset] {
			w.record(table, fact.Read)
		}
	}
	w.begin(w.outer)
}

// resolve returns the table that an alias stands for, and any other name as it is.
func (w *walker) resolve(name token) token {
	if table, isAlias := w.aliases[strings.ToLower(name.name)]; isAlias {
		return table
	}
	return name
}

// fill records a column of SET. In a join, its qualifier says which table is written.
func (w *walker) fill(a assignment) {
	table := w.target
	if qualifier, _, isQualified := strings.Cut(a.column.name, "."); isQualified && w.aliases[strings.ToLower(qualifier)].name != "" {
		table = token{name: qualifier}
	}
	table = w.resolve(table)
	w.written = append(w.written, table)
	if !a.isNull {
		w.addColumn(table, a.column, fact.AsWrite)
	}
}

func (w *walker) record(table token, direction fact.Direction) {
	if w.isTable(table) {
		w.Tables = append(w.Tables, Table{Name: table.name, Direction: direction, Offset: table.offset})
	}
}

func (w *walker) isTable(t token) bool {
	isTemporary := w.hasCTE(t.name) || w.temporary[strings.ToLower(t.name)] || strings.HasPrefix(t.name, "#")
	return t.name != "" && t.word != "DUAL" && !isTemporary
}

func (w *walker) addColumn(table, column token, as fact.Storage) {
	if name := column.name[strings.LastIndexByte(column.name, '.')+1:]; w.isTable(table) && name != "" {
		w.Columns = append(w.Columns, Column{Table: table.name, Name: name, As: as, Offset: column.offset})
	}
}

// notBeforeVerb are the words after which INSERT, UPDATE and DELETE name an event, a
// privilege or a lock, and start no statement.
const notBeforeVerb = " AFTER BEFORE DO FOR KEY OF ON OR DENY , "

// endsTables are the words that end a FROM clause.
const endsTables = " WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH UNION INTERSECT EXCEPT MINUS WINDOW QUALIFY RETURNING FOR WHEN LOOP CONFLICT DUPLICATE "

// step reads one token, and whatever that introduces.
func (w *walker) step() {
	before, t := w.peek(-1), w.next()
	startsStatement := !spell.Among(notBeforeVerb, before.word)
	switch t.word {
	case ";", "GO":
		w.finish()
	case "(":
		w.walk(t.group, &w.scope, false)
	case "WITH":
		w.with()
	case "SELECT":
		w.selectList()
	case "FROM":
		// The verb may be in a hole, and HQL can leave it out.
		isClause := w.verb != "" || w.outer == nil && (w.at == 1 || before.name == fact.Hole)
		if isClause && before.word != "DISTINCT" {
			w.sources()
		}
	case "JOIN", "STRAIGHT_JOIN":
		if before.word != "SELECT" {
			w.sources()
		}
	case "USING":
		if (w.verb == "DELETE" || w.verb == "MERGE") && !w.listsTables {
			w.sources()
		}
	case ",":
		if w.listsTables {
			w.sources()
		}
	case "INTO":
		w.into()
	case "SET":
		w.set()
	case "INSERT", "REPLACE", "UPSERT", "UPDATE", "DELETE", "MERGE":
		if startsStatement {
			w.change(t.word)
		}
	case "GRANT", "REVOKE":
		w.until(" ; GO ")
	case "DO", "DECLARE":
		w.inRoutine = w.inRoutine || w.verb == ""
	default:
		w.listsTables = w.listsTables && !spell.Among(endsTables, t.word)
		if startsStatement {
			w.define(t.word)
		}
	}
}

// with reads common table expressions. Within its own body a name still means the
// table, unless the expression is recursive: some dialects say so, and in the rest
// it shows by a UNION.
func (w *walker) with() {
	recursive := w.accept("RECURSIVE")
	for more := true; more; more = w.accept(",") {
		name, ok := w.name()
		if !ok {
			return
		}
		if w.peek(1).word == "AS" {
			w.accept("(")
		}
		if !w.accept("AS") {
			return
		}
		w.skip("NOT", "MATERIALIZED")
		if !w.peek(0).isGroup() {
			return
		}
		body := cursor{tokens: w.next().group}
		if !recursive {
			w.walk(body.until(" UNION "), &w.scope, false)
		}
		if w.ctes == nil {
			w.ctes = map[string]bool{}
		}
		w.ctes[strings.ToLower(name.name)] = true
		w.walk(body.tokens[body.at:], &w.scope, false)
	}
}

// sources reads the next table of a FROM clause.
func (w *walker) sources() {
	w.listsTables = true
	w.skip("ONLY", "LATERAL")
	if w.peek(0).word == "FETCH" && w.peek(-1).word == "JOIN" { // JPQL
		w.next()
	}
	if w.peek(0).isGroup() {
		group := w.next().group
		w.walk(group, &w.scope, len(group) > 0 && !spell.Among(" SELECT WITH VALUES ", group[0].word))
		return
	}
	table, ok := w.name()
	hint := cursor{tokens: w.peek(0).group}
	isCall := w.peek(0).isGroup() && hint.peek(0).word != "NOLOCK"
	qualifier, _, isQualified := strings.Cut(table.name, ".")
	// In FROM orders o, o.lines the second is a field of the first.
	isField := isQualified && w.hasAlias(qualifier) && !strings.EqualFold(w.resolve(token{name: qualifier}).name, qualifier)
	if ok && !isCall && !isField {
		w.read = append(w.read, table)
		w.alias(table)
	}
}

// alias reads the other name that a table may be given.
func (w *walker) alias(table token) {
	if w.aliases == nil {
		w.aliases = map[string]token{}
	}
	w.accept("AS")
	name := table
	if !spell.Among(" CREATE ALTER DROP TRUNCATE MERGE ", w.peek(0).word) { // T-SQL needs no semicolon
		if alias, ok := w.name(); ok {
			name = alias
		}
	}
	if key := strings.ToLower(name.name); w.aliases[key].name == "" {
		w.aliases[key] = table
	}
}

// selectList records the columns that CREATE TABLE AS and INSERT take from a query.
func (w *walker) selectList() {
	w.verb, w.listsTables = "SELECT", false
	if w.selectFills == "" {
		return
	}
	list := w.cursor
	for item := range items(list.until(" FROM SELECT ; ")) {
		if last := item.tokens[len(item.tokens)-1]; last.word != "NULL" {
			w.addColumn(w.target, last, w.selectFills)
		}
	}
	w.selectFills = ""
}

// into reads the table of SELECT INTO, OUTPUT INTO and LOAD DATA ... INTO TABLE. In
// a routine, and after FETCH or EXECUTE, INTO names a variable.
func (w *walker) into() {
	isTemporary, isLoad := w.accept("TEMP", "TEMPORARY"), w.accept("TABLE")
	isVariable := !isLoad && (w.inRoutine || w.verb == "")
	if isVariable || w.accept("OUTFILE", "DUMPFILE") {
		return
	}
	table, _ := w.name()
	if isTemporary {
		w.temporary[strings.ToLower(table.name)] = true
	}
	w.record(table, fact.Write)
}
