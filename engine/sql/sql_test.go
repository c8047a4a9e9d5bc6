package sql

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// outline writes a table that is written with a !, a column that is created with a
// +, and one that is filled with an =.
func outline(u Usage) string {
	var words []string
	for _, table := range u.Tables {
		words = append(words, map[fact.Direction]string{fact.Write: "!"}[table.Direction]+table.Name)
	}
	for _, column := range u.Columns {
		words = append(words, map[fact.Storage]string{fact.AsColumn: "+", fact.AsWrite: "="}[column.As]+column.Table+"."+column.Name)
	}
	return strings.Join(words, " ")
}

var statements = map[string]string{
	// Queries.
	"select id from orders where id = $1":                                            "orders",
	"SELECT * FROM a x, b AS y LEFT JOIN c ON c.id = f(x.id, 1), d ORDER BY e, f":    "a b c d",
	"SELECT * FROM (a JOIN b USING (id)) JOIN (SELECT 1 FROM c) AS d ON true":        "a b c",
	"SELECT (SELECT max(n) FROM a), x FROM b WHERE y IN (SELECT y FROM c)":           "a b c",
	"SELECT a FROM t UNION ALL SELECT b, c FROM u":                                   "t u",
	"SELECT extract(year FROM born), trim(both FROM name) FROM t":                    "t",
	"SELECT * FROM t WHERE a IS DISTINCT FROM orders":                                "t",
	"SELECT * FROM unnest($1) x, generate_series(1, 3), LATERAL (SELECT 1 FROM t) y": "t",
	"SELECT * FROM jobs FOR UPDATE OF jobs SKIP LOCKED":                              "jobs",
	"SELECT replace(a, 'x', 'y'), truncate(b, 2), copy FROM t":                       "t",
	"SELECT 1 FROM dual":                                      "",
	"SELECT * FROM user":                                      "user",
	"SELECT * FROM ledger JOIN ledger.fees f ON true":         "ledger ledger.fees",
	"SELECT o FROM Order o JOIN FETCH o.lines l JOIN o.buyer": "Order",
	"from Customer where id = :id":                            "Customer",
	"skipping the update from customers":                      "",
	"Please update your details":                              "",

	// Comments, strings and quotes.
	"SELECT 'it''s FROM a' -- JOIN b\nFROM c/* JOIN d */ JOIN e": "c e",
	"SELECT 'C:\\' FROM a":                                                    "a",
	"SELECT 'it\\'s FROM a' FROM b":                                           "b",
	"SELECT $$ FROM a $$ FROM b":                                              "b",
	"# FROM a isn't read\nSELECT 1 FROM b":                                    "b",
	`SELECT * FROM "Sales"."Order Lines" JOIN public."select" s JOIN "a".b`:   "Sales.Order Lines public.select a.b",
	"SELECT * FROM `shop`.`order` JOIN `my-project.data.t` JOIN shop.`x`":     "shop.order my-project.data.t shop.x",
	"SELECT tags[i] FROM [dbo].[Order Lines] WITH (NOLOCK), dbo.[b] (NOLOCK)": "dbo.Order Lines dbo.b",
	"\ufeffDELETE\x00FROM\r\n\tcafé":                                          "!café",

	// Common table expressions.
	"WITH a AS (SELECT * FROM t), b (n) AS MATERIALIZED (SELECT * FROM a) SELECT * FROM a, B, s.a": "t s.a",
	"WITH orders AS (SELECT * FROM orders) SELECT * FROM orders":                                   "orders",
	"WITH RECURSIVE up AS (SELECT * FROM t UNION SELECT * FROM up) SELECT * FROM up":               "t",
	"WITH up AS (SELECT * FROM t UNION ALL SELECT * FROM up JOIN u) SELECT * FROM up":              "t u",
	"WITH a AS (SELECT 1) SELECT * FROM a; SELECT * FROM a":                                        "a",
	"SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) x JOIN a":                                "a",
	"WITH gone AS (DELETE FROM a RETURNING *) INSERT INTO b SELECT * FROM gone":                    "!a !b",

	// Changes of rows.
	"INSERT INTO t(a, \"B\") VALUES (?, ?)":                                                                               "!t =t.a =t.B",
	"INSERT IGNORE t SET a = 1":                                                                                           "!t =t.a",
	"INSERT OR REPLACE INTO t VALUES (1); REPLACE INTO u VALUES (1)":                                                      "!t !u",
	"INSERT INTO t SELECT u.a, f(b) AS c FROM u":                                                                          "!t u =t.a =t.c",
	"INSERT INTO t (a) VALUES (1) ON CONFLICT (a) DO UPDATE SET b = EXCLUDED.b":                                           "!t =t.a =t.b",
	"INSERT INTO t (a) SELECT a FROM u ON DUPLICATE KEY UPDATE a = 1, orders = 2":                                         "!t u =t.a",
	"UPDATE t SET a = (SELECT a FROM u), b = NULL, (c, d) = (1, 2) WHERE e = 1":                                           "!t u =t.a =t.c =t.d",
	"UPDATE t SET a = CASE WHEN x THEN 1 END, b = 2":                                                                      "!t =t.a =t.b",
	"UPDATE ONLY t AS x SET a = u.a FROM u, v WHERE true":                                                                 "!t u v =t.a",
	"UPDATE x SET a = 1 FROM t x JOIN u ON true":                                                                          "!t u =t.a",
	"UPDATE t JOIN u y ON true SET y.a = t.a":                                                                             "t !u =u.a",
	"DELETE FROM t USING u WHERE t.id = u.id":                                                                             "!t u",
	"DELETE x FROM t x JOIN u USING (id)":                                                                                 "!t u",
	"DELETE FROM t WHERE id IN (SELECT id FROM t)":                                                                        "!t t",
	"MERGE INTO t x USING u ON true WHEN MATCHED THEN UPDATE SET a = 1 WHEN NOT MATCHED THEN INSERT (b, c) VALUES (1, 2)": "!t u =t.a =t.b =t.c",
	"SELECT * INTO backup FROM t":                                                                                         "!backup t",
	"TRUNCATE TABLE a, b CASCADE":                                                                                         "!a !b",
	"COPY t (a) FROM STDIN; COPY u TO STDOUT":                                                                             "!t u =t.a",
	"COPY (SELECT * FROM t) TO STDOUT":                                                                                    "t",
	"LOAD DATA INFILE 'a' REPLACE INTO TABLE t":                                                                           "!t",
	"DELETE FROM a\nGO\nUPDATE b SET c = 1\nSELECT * FROM d":                                                              "!a !b d =b.c",

	// Schemas.
	"CREATE TABLE IF NOT EXISTS s.t (id int PRIMARY KEY, n numeric(9, 2) REFERENCES u ON DELETE CASCADE, CONSTRAINT k UNIQUE (n))": "!s.t +s.t.id +s.t.n",
	"CREATE TABLE t AS SELECT a, b c FROM u":                                                 "!t u +t.a +t.c",
	"CREATE TEMP TABLE t (a int); INSERT INTO t SELECT a FROM u":                             "u",
	"SELECT a INTO #t FROM u; SELECT * FROM #t":                                              "u",
	"CREATE OR REPLACE VIEW v AS SELECT a FROM t":                                            "!v t",
	"ALTER TABLE ONLY t ADD COLUMN IF NOT EXISTS a text, DROP COLUMN b, ADD c int":           "!t +t.a +t.c",
	"ALTER TABLE t ADD a int, b int\nALTER TABLE u ADD (c int, d int)":                       "!t !u +t.a +t.b +u.c +u.d",
	"ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (a) REFERENCES u ON UPDATE SET NULL":         "!t",
	"ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE s.t RENAME TO u":                        "!t !s.t !s.u +t.b",
	"ALTER TABLE t CHANGE a a text, CHANGE COLUMN b c text, ALTER d SET NOT NULL":            "!t +t.c",
	"DROP TABLE IF EXISTS a, b; DROP SCHEMA s CASCADE; RENAME TABLE c TO d":                  "!a !b !s.* !c !d",
	"CREATE UNIQUE INDEX CONCURRENTLY i ON t USING btree (a); DROP INDEX i":                  "!t",
	"CREATE TRIGGER x AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()":         "!t",
	"GRANT SELECT, UPDATE ON t TO a; REVOKE SELECT ON t FROM b":                              "",
	"DO $$ BEGIN SELECT n INTO total FROM a; IF x THEN DELETE FROM b; END IF; END $$":        "a !b",
	"CREATE FUNCTION f() RETURNS int AS $body$ UPDATE t SET a = 1 RETURNING a INTO n $body$": "!t =t.a",
	"-- +goose Up\nALTER TABLE t DROP a;\n-- +goose Down\nALTER TABLE t ADD a text;":         "!t !t",

	// Holes.
	"SELECT {} FROM orders_{} JOIN {}.lines ON {}": "orders_{} {}.lines",
	"SELECT * FROM ${schema}.a, {table}, %s, ?":    "{}.a {}",
	"{} FROM a WHERE b IN ({}":                     "a",
	"UPDATE t {}":                                  "!t",
	"UPDATE t SET {} WHERE id = 1":                 "!t =t.{}",
	"UPDATE t SET %s":                              "!t",
}

func TestRead(t *testing.T) {
	for text, want := range statements {
		if got := outline(Read(text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAccessesLieOnTheLineOfTheName(t *testing.T) {
	text := "-- é\r\nSELECT *\r\n  FROM a\r\n  JOIN `b`;"
	got := Read(text).Accesses("q.sql", text)
	if len(got) != 2 || got[0].Line != 3 || got[1].Line != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestNestingPastTheLimitShows(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("(", depth) + "SELECT 1 FROM t" + strings.Repeat(")", depth)
	}
	if u := Read(nested(MaxDepth)); u.TooDeep || outline(u) != "t" {
		t.Errorf("at the limit: %+v", u)
	}
	if u := Read(nested(MaxDepth + 1)); !u.TooDeep {
		t.Errorf("past the limit: %+v", u)
	}
}

func FuzzRead(f *testing.F) {
	for text := range statements {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		u := Read(text)
		if accesses := u.Accesses("q.sql", text); len(accesses) != len(u.Tables) {
			t.Errorf("%d accesses of %d tables", len(accesses), len(u.Tables))
		}
		for _, table := range u.Tables {
			if table.Name == "" || table.Offset >= len(text) {
				t.Errorf("%+v", table)
			}
		}
	})
}
