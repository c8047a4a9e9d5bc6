package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/plumbgate/plumbgate/migrations"
)

// attempt catches the refusal inside Postgres, to keep it out of the log. It does
// not wait behind a backup for TRUNCATE's lock, as appends would queue behind it;
// the catalog has shown that the trigger is there.
const attempt = `DO $$ BEGIN
	SET LOCAL lock_timeout = '20ms';
	%s;
	RAISE SQLSTATE '%s';
EXCEPTION
	WHEN insufficient_privilege OR lock_not_available THEN NULL;
	WHEN raise_exception THEN IF NOT starts_with(SQLERRM, 'evidence is append-only') THEN RAISE; END IF;
END $$`

// notRefused is a SQLSTATE that Postgres itself does not use.
const notRefused = "PG001"

// readCatalog compares a table, its trigger and our grants with what the
// migrations made. For a role that may not even attempt a change, this is the proof.
func (l *Ledger) readCatalog(ctx context.Context, g guard) (problems []string, err error) {
	var columns, source string
	var plain, keyed, always, canAppend, canChange bool
	err = l.pool.QueryRow(ctx, `SELECT
			(SELECT string_agg(attname || ' ' || format_type(atttypid, NULL), ', ' ORDER BY attnum)
			 FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
			c.relkind = 'r' AND c.relpersistence = 'p' AND NOT c.relrowsecurity
				AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid)
				AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
				AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgname NOT IN ('append_only', 'erase_only')),
			EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
			coalesce(t.tgenabled = 'A' AND t.tgtype = $3 AND t.tgqual IS NULL AND t.tgattr::text = '' AND p.proname = $4, false),
			coalesce(p.prosrc, ''),
			has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT'),
			NOT pg_has_role(c.relowner, 'MEMBER') AND has_table_privilege(c.oid, 'UPDATE, DELETE, TRUNCATE, TRIGGER')
		FROM pg_class c
		LEFT JOIN pg_trigger t ON t.tgrelid = c.oid AND t.tgname = $2
		LEFT JOIN pg_proc p ON p.oid = t.tgfoid
		WHERE c.oid = to_regclass($1)`, g.table, g.trigger, g.fires, g.function).
		Scan(&columns, &plain, &keyed, &always, &source, &canAppend, &canChange)
	if errors.Is(err, pgx.ErrNoRows) {
		return []string{"table " + g.table + " is missing"}, nil
	}
	if err != nil {
		return nil, err
	}
	report := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	report(!always, "trigger %s on %s is missing, altered, or not enabled ALWAYS (as by ALTER TABLE %[2]s ENABLE ALWAYS TRIGGER %[1]s)", g.trigger, g.table)
	report(always && !migrations.Defines(g.function, source), "function %s was replaced", g.function)
	if g.columns != "" {
		report(!strings.HasPrefix(columns, g.columns) || !keyed, "the columns or the primary key of %s were altered", g.table)
		report(!plain, "%s is unlogged, or has a rule, row policy, child table or trigger that is not ours", g.table)
		report(!canAppend, "our role may not read and insert into %s", g.table)
		report(canChange, `our role may change %s: run "plumbgate-server migrate --grant"`, g.table)
	}
	return problems, nil
}

// probe attempts each statement, in replica mode too if our role may enter it,
// and undoes any that succeeds.
func (l *Ledger) probe(ctx context.Context, statements []string) (problems []string, err error) {
	for _, mode := range []string{"", "SET LOCAL session_replication_role = replica; "} {
		for _, statement := range statements {
			_, err := l.pool.Exec(ctx, fmt.Sprintf(attempt, mode+statement, notRefused))
			if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == notRefused {
				problems = append(problems, fmt.Sprintf("%q was not refused", mode+statement))
			} else if err != nil {
				return nil, err
			}
		}
	}
	return problems, nil
}
