package store

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	shortestCommit = 7
	// Up to fewRepos, a query looks for each repository by itself. More than that fill a page soon enough.
	fewRepos = 50
)

// find reads the page of records that the listing tables give for a query.
func (l *Ledger) find(ctx context.Context, q Query) ([]chain.Record, error) {
	page, args, err := l.selection(ctx, q, q.limit())
	if err != nil {
		return nil, err
	}
	statement := fmt.Sprintf("SELECT %s FROM (%s) page JOIN evidence e USING (tenant, seq) ORDER BY e.seq %s", recordColumns, page, q.order())
	return collect(ctx, l.pool, q, statement, args, scanRecord)
}

// beginStreaming leaves Postgres only the plans that stop at the end of a page. It
// takes labels to be independent, as a rule and a decision are not. So it expects
// too few rows to fill the page, and would otherwise join and sort them all.
const beginStreaming = "BEGIN READ ONLY; SET LOCAL enable_hashjoin = off; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off"

// collect runs a statement that holds q's selection.
func collect[T any](ctx context.Context, pool *pgxpool.Pool, q Query, statement string, args []any, scan pgx.RowToFunc[T]) (found []T, err error) {
	run := func(db querier) error {
		rows, _ := db.Query(ctx, statement, args...)
		found, err = pgx.CollectRows(rows, scan)
		return err
	}
	if len(q.Labels) == 0 {
		err = run(pool)
	} else {
		err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: beginStreaming}, func(tx pgx.Tx) error { return run(tx) })
	}
	return found, err
}

// Count says how many events a query selects on all its pages, and stops at most.
// It comes from the listing tables alone, so it is no evidence.
func (l *Ledger) Count(ctx context.Context, q Query, most int) (int, error) {
	q.Before, q.After = 0, 0
	page, args, err := l.selection(ctx, q, most)
	if err != nil {
		return 0, err
	}
	counts, err := collect(ctx, l.pool, q, "SELECT count(*) FROM ("+page+") page", args, pgx.RowTo[int])
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// selection is the SQL for the tenant and seq of a query's first events.
func (l *Ledger) selection(ctx context.Context, q Query, limit int) (sql string, args []any, err error) {
	first, last, err := l.seqRange(ctx, q)
	if err != nil {
		return "", nil, err
	}
	w, cut := q.conditions(first, last), fmt.Sprintf(" ORDER BY seq %s LIMIT %d", q.order(), limit)
	sql = "SELECT tenant, seq FROM listing_event WHERE " + w.String() + cut
	if q.queriesEachRepo() {
		w.args = append(w.args, q.Repos)
		sql = fmt.Sprintf("SELECT tenant, seq FROM (SELECT DISTINCT unnest($%d::bigint[])) wanted (id), LATERAL (%s) one", len(w.args), sql) + cut
	}
	// The best plan depends on how rare the values are, so none is cached.
	return sql, append([]any{pgx.QueryExecModeCacheDescribe}, w.args...), nil
}

func (q *Query) order() string {
	if q.Oldest {
		return "ASC"
	}
	return "DESC"
}

// landings selects the seqs of the merges and bypasses that brought a commit:
// those that made it a branch's tip, and those whose list of commits has it.
const landings = `ARRAY(
	SELECT seq FROM listing_event WHERE tenant = $1 AND type IN ('merge', 'bypass') AND commit BETWEEN $%[1]d AND $%[2]d
	UNION ALL SELECT refers FROM listing_event WHERE tenant = $1 AND seq = ANY (ARRAY(
		SELECT seq FROM listing_label WHERE tenant = $1 AND label BETWEEN 'commit=' || $%[1]d AND 'commit=' || $%[2]d)))`

// queriesEachRepo holds for a few repositories. Asked for all at once, Postgres
// walks the whole chain for a page of them, which is slow if they are quiet.
func (q *Query) queriesEachRepo() bool {
	hasFew := len(q.Repos) > 1 && len(q.Repos) <= fewRepos
	return hasFew && len(q.Labels) == 0 && q.Seqs == nil
}

// conditions are on listing_event. Their first three arguments are the tenant and the seqs.
func (q *Query) conditions(first, last int64) *where {
	types := []string(column(q.Types, indexed))
	onces := column(q.Types, func(name string) pgtype.UUID {
		return onceOf(&chain.Header{Tenant: q.Tenant, Type: name, Once: q.Once})
	})
	w := &where{}
	w.add(true, "tenant = $%d AND seq BETWEEN $%d AND $%d", indexed(q.Tenant), first, last)
	w.add(q.Seqs != nil, "seq = ANY ($%d)", q.Seqs)
	w.add(q.Kind != "", "kind = $%d", indexed(string(q.Kind)))
	addOneOf(w, len(types) > 0, "type", types)
	addOneOf(w, q.Repos != nil && !q.queriesEachRepo(), "repo_id", q.Repos)
	w.add(q.queriesEachRepo(), "repo_id = wanted.id")
	w.add(q.PR != 0, "pr = $%d", q.PR)
	w.add(q.Commit != "", "commit BETWEEN $%d AND $%d", commitRange(q.Commit)...)
	w.add(q.Landed != "", "seq = ANY ("+landings+")", commitRange(q.Landed)...)
	w.add(q.Merged != "", "seq = ANY (ARRAY(SELECT refers FROM listing_event WHERE tenant = $1 AND seq = ANY ("+landings+")))", commitRange(q.Merged)...)
	w.add(q.Actor != "", "actor = $%d", indexed(q.Actor))
	w.add(q.Refers != 0, "refers = $%d", q.Refers)
	w.add(q.Once != "", "once = ANY ($%d)", onces)
	w.add(!q.From.IsZero(), "time >= $%d", q.From)
	w.add(!q.To.IsZero(), "time < $%d", q.To)
	for _, label := range q.Labels {
		w.add(true, `seq IN (SELECT seq FROM listing_label
			WHERE tenant = $1 AND label = $%d AND seq BETWEEN $2 AND $3 AND (`+q.maskTest()+`))`, indexedLabel(label))
	}
	return w
}

// maskTest is the SQL by which a label's Bloom filter shows that its event may have all of the labels, and one of the repositories.
func (q *Query) maskTest() string {
	repos := q.Repos
	if len(repos) == 0 || len(repos) > fewRepos {
		repos = []int64{0}
	}
	// ">=" is "=" here, but the planner would take "=" to match next to nothing, and sort all that does.
	test := func(repo int64) string { return fmt.Sprintf("mask & %d >= %[1]d", maskOf(q.Labels, repo)) }
	return strings.Join(column(repos, test), " OR ")
}

func commitRange(commit string) []any {
	commit = indexed(commit)
	if len(commit) < shortestCommit {
		return []any{commit, commit}
	}
	return []any{commit, commit + "g"}
}

// seqRange bounds the seq, which the indexes are ordered by, to the query's page
// and to the whole days of its period.
func (l *Ledger) seqRange(ctx context.Context, q Query) (first, last int64, err error) {
	first, last = q.After+1, math.MaxInt64
	if q.Before != 0 {
		last = q.Before - 1
	}
	if q.From.IsZero() && q.To.IsZero() {
		return first, last, nil
	}
	days := &where{}
	days.add(true, "tenant = $%d AND repo_id = 0 AND type = '' AND name = ''", indexed(q.Tenant))
	days.add(!q.From.IsZero(), "day >= $%d", q.From.UTC())
	days.add(!q.To.IsZero(), "day <= $%d", q.To.UTC().Add(-time.Nanosecond))
	var from, to int64
	err = l.pool.QueryRow(ctx, "SELECT coalesce(min(first), 0), coalesce(max(last), 0) FROM listing_count WHERE "+days.String(), days.args...).Scan(&from, &to)
	return max(first, from), min(last, to), err
}
