package store

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const shortestCommit = 7

// find reads the page of records that the listing tables give for a query.
func (l *Ledger) find(ctx context.Context, q Query) ([]chain.Record, error) {
	page, args, err := l.selection(ctx, q, q.limit())
	if err != nil {
		return nil, err
	}
	statement := fmt.Sprintf("SELECT %s FROM (%s) page JOIN evidence e USING (tenant, seq) ORDER BY e.seq %s", recordColumns, page, q.order())
	rows, _ := l.pool.Query(ctx, statement, args...)
	return pgx.CollectRows(rows, scanRecord)
}

// Count says how many events a query selects on all its pages, and stops at most.
// It comes from the listing tables alone, so it is no evidence.
func (l *Ledger) Count(ctx context.Context, q Query, most int) (count int, err error) {
	q.Before, q.After = 0, 0
	page, args, err := l.selection(ctx, q, most)
	if err != nil {
		return 0, err
	}
	err = l.pool.QueryRow(ctx, "SELECT count(*) FROM ("+page+") page", args...).Scan(&count)
	return count, err
}

// selection is the SQL for the tenant and seq of a query's first events.
func (l *Ledger) selection(ctx context.Context, q Query, limit int) (sql string, args []any, err error) {
	first, last, err := l.seqRange(ctx, q)
	if err != nil {
		return "", nil, err
	}
	w, cut := q.conditions(first, last), fmt.Sprintf(" ORDER BY seq %s LIMIT %d", q.order(), limit)
	sql = "SELECT tenant, seq FROM listing_event WHERE " + w.String() + cut
	if q.takesReposInTurn() {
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

// takesReposInTurn holds for a few repositories. Asked for all at once, Postgres
// walks the whole chain for a page of them, which is slow if they are quiet.
func (q *Query) takesReposInTurn() bool {
	const few = 50
	return len(q.Repos) > 1 && len(q.Repos) <= few && len(q.Labels) == 0 && q.Seqs == nil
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
	addOneOf(w, q.Repos != nil && !q.takesReposInTurn(), "repo_id", q.Repos)
	w.add(q.takesReposInTurn(), "repo_id = wanted.id")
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
		// ">=" is "=" here, but the planner would take "=" to match next to nothing, and sort all that does.
		w.add(true, `seq IN (SELECT seq FROM listing_label
			WHERE tenant = $1 AND label = $%d AND seq BETWEEN $2 AND $3 AND mask & $%d >= $%[2]d)`, indexedLabel(label), q.mask())
	}
	return w
}

// mask has the bits that the mask of each selected event has.
func (q *Query) mask() int64 {
	if len(q.Repos) == 1 {
		return maskOf(q.Labels, q.Repos[0])
	}
	return maskOf(q.Labels, 0)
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
