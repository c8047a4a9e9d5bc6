package store

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const shortestCommit = 7

// A where is the terms of a WHERE clause, with their arguments.
type where struct {
	terms []string
	args  []any
}

// add adds a term if it applies. Each %d in it becomes an argument's number.
func (w *where) add(applies bool, term string, args ...any) {
	if !applies {
		return
	}
	var numbers []any
	for _, arg := range args {
		w.args = append(w.args, arg)
		numbers = append(numbers, len(w.args))
	}
	w.terms = append(w.terms, fmt.Sprintf(term, numbers...))
}

func (w *where) String() string { return strings.Join(w.terms, " AND ") }

// addOneOf spells a single value as an equality, which keeps an index's order.
func addOneOf[T any](w *where, applies bool, column string, values []T) {
	if len(values) == 1 {
		w.add(applies, column+" = $%d", values[0])
	} else {
		w.add(applies, column+" = ANY ($%d)", values)
	}
}

func (l *Ledger) conditions(ctx context.Context, q Query) (*where, error) {
	var types []string
	var onces []pgtype.UUID
	for _, name := range q.Types {
		types = append(types, indexed(name))
		onces = append(onces, onceOf(&chain.Header{Tenant: q.Tenant, Type: name, Once: q.Once}))
	}
	first, last, err := l.seqRange(ctx, q)
	w := &where{}
	w.add(true, "tenant = $%d AND seq BETWEEN $%d AND $%d", indexed(q.Tenant), first, last)
	w.add(q.Kind != "", "kind = $%d", indexed(string(q.Kind)))
	addOneOf(w, len(types) > 0, "type", types)
	addOneOf(w, q.Repos != nil && !q.takesReposInTurn(), "repo_id", q.Repos)
	w.add(q.takesReposInTurn(), "repo_id = wanted.id")
	w.add(q.PR != 0, "pr = $%d", q.PR)
	w.add(q.Commit != "", "commit BETWEEN $%d AND $%d", commitRange(q.Commit)...)
	w.add(q.Merged != "", `seq = ANY (ARRAY(SELECT refers FROM listing_event
		WHERE tenant = $1 AND type IN ('merge', 'bypass') AND commit BETWEEN $%d AND $%d))`, commitRange(q.Merged)...)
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
	return w, err
}

// mask has the bits that the mask of each selected event has.
func (q *Query) mask() int64 {
	if len(q.Repos) == 1 {
		return maskOf(q.Labels, q.Repos[0])
	}
	return maskOf(q.Labels, 0)
}

func commitRange(commit string) []any {
	if commit = indexed(commit); len(commit) < shortestCommit {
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
