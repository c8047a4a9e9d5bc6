package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A CountQuery asks how many events of a type bore each value of a label.
type CountQuery struct {
	Tenant string
	// Repos is as in [Query].
	Repos []int64
	// Type is of any kind but enforcement.
	Type string
	// Label is a label's name. With none, the events that have no labels are counted.
	Label string
	// From is included and To is not. Both are UTC days, and may be zero.
	From, To time.Time
	// Daily gives a count for each day, rather than one for the period.
	Daily bool
	// ByRepo gives a count for each repository.
	ByRepo bool
}

// A Count is a number of events with one value of a label.
type Count struct {
	// Day is zero unless the query was Daily.
	Day time.Time
	// RepoID is zero unless the query was ByRepo.
	RepoID int64
	Value  string
	Events int64
	// Last is the seq of the last of them.
	Last int64
}

// Counts returns counts by day, and within a day largest first. They come from
// the listing tables alone, so they are for overviews and are not evidence.
func (l *Ledger) Counts(ctx context.Context, q CountQuery) ([]Count, error) {
	w := &where{}
	w.add(true, "tenant = $%d AND type = $%d AND name = $%d", indexed(q.Tenant), indexed(q.Type), indexed(q.Label))
	addOneOf(w, q.Repos != nil, "repo_id", q.Repos)
	w.add(q.Repos == nil && !q.ByRepo, "repo_id = 0")
	w.add(q.Repos == nil && q.ByRepo, "repo_id = ANY (ARRAY("+countedRepos+"))")
	w.addDays(q)
	day, repo := "date '0001-01-01'", "0::bigint"
	if q.Daily {
		day = "day"
	}
	if q.ByRepo {
		repo = "repo_id"
	}
	rows, _ := l.pool.Query(ctx, "SELECT "+day+", "+repo+", value, sum(events)::bigint, max(last) FROM listing_count WHERE "+
		w.String()+" GROUP BY 1, 2, 3 ORDER BY 1, 4 DESC, 2, 3", w.args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Count])
}

// LastByRepo gives the seq of each repository's last event of the query's type
// in its period, whatever its labels.
func (l *Ledger) LastByRepo(ctx context.Context, q CountQuery) (map[int64]int64, error) {
	w := &where{}
	w.add(true, "tenant = $%d AND type = $%d", indexed(q.Tenant), indexed(q.Type))
	addOneOf(w, q.Repos != nil, "repo_id", q.Repos)
	w.add(q.Repos == nil, "repo_id = ANY (ARRAY("+countedRepos+"))")
	w.addDays(q)
	rows, _ := l.pool.Query(ctx, "SELECT repo_id, max(last) FROM listing_count WHERE "+w.String()+" GROUP BY 1", w.args...)
	var repo, seq int64
	last := map[int64]int64{}
	_, err := pgx.ForEachRow(rows, []any{&repo, &seq}, func() error { last[repo] = seq; return nil })
	return last, err
}

func (w *where) addDays(q CountQuery) {
	w.add(!q.From.IsZero(), "day >= $%d", q.From.UTC())
	w.add(!q.To.IsZero(), "day < $%d", q.To.UTC())
}

// countedRepos skips from each repository to the next in the index, rather than reading every row.
const countedRepos = `WITH RECURSIVE r (id) AS (
		SELECT 0::bigint UNION ALL
		SELECT (SELECT min(repo_id) FROM listing_count WHERE tenant = $1 AND repo_id > r.id) FROM r WHERE id IS NOT NULL)
	SELECT id FROM r WHERE id > 0`
