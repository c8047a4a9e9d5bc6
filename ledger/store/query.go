package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
)

// A Query selects events of one chain. A zero field selects everything.
type Query struct {
	Tenant string
	Kind   chain.Kind
	Types  []string
	// Repos are repository ids. An empty list that is not nil selects nothing,
	// as for a user who may see no repository.
	Repos []int64
	PR    int
	// Commit may be cut short, to no fewer than seven digits.
	Commit string
	// Merged selects the verdict behind a commit that landed: the one that its
	// merge or bypass event refers to. It may be cut short too.
	Merged string
	Actor  string
	Refers int64
	// Seqs, unless nil, are the only events wanted.
	Seqs []int64
	// Once is an idempotency key. Keys are scoped by type, so it needs Types.
	Once string
	// Labels must all be present.
	Labels []chain.Label
	// From is included and To is not.
	From, To time.Time

	// Before and After bound the seq, exclusively. For the next page, pass the
	// last seq as Before, or as After with Oldest.
	Before, After int64
	// Oldest lists from the start rather than from the end.
	Oldest bool
	// Limit defaults to 50, and is at most 1,000.
	Limit int
}

// List returns one page of events, newest first, without their snapshots.
func (l *Ledger) List(ctx context.Context, q Query) ([]*chain.Event, error) {
	records, err := l.find(ctx, q)
	if err != nil {
		return nil, err
	}
	events, err := l.open(ctx, q.Tenant, records, false)
	if err != nil {
		return nil, err
	}
	for _, event := range events {
		if !q.selects(&event.Header) {
			return nil, Misled(q.Tenant, event.Seq)
		}
	}
	return events, nil
}

// Misled is the error for an event that is not what the listing tables say it is.
func Misled(tenant string, seq int64) error {
	return fmt.Errorf(`the listing of %s is wrong about event %d: run "ledger rebuild"`, tenant, seq)
}

// All yields every event that q selects, reading a page at a time.
func (l *Ledger) All(ctx context.Context, q Query) iter.Seq2[*chain.Event, error] {
	return func(yield func(*chain.Event, error) bool) {
		q.Limit = cmp.Or(q.Limit, maxLimit)
		for {
			events, err := l.List(ctx, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, event := range events {
				if !yield(event, nil) {
					return
				}
			}
			if len(events) < q.limit() {
				return
			}
			if last := events[len(events)-1].Seq; q.Oldest {
				q.After = last
			} else {
				q.Before = last
			}
		}
	}
}

func (q *Query) limit() int { return min(cmp.Or(max(q.Limit, 0), defaultLimit), maxLimit) }

// selects holds the listing, which anyone with the database could edit, to what was signed.
func (q *Query) selects(h *chain.Header) bool {
	about := h.Subject
	return cmp.Or(q.Kind, h.Kind) == h.Kind &&
		(len(q.Types) == 0 || slices.Contains(q.Types, h.Type)) &&
		(q.Repos == nil || slices.Contains(q.Repos, about.RepoID)) &&
		cmp.Or(q.PR, about.PR) == about.PR &&
		strings.HasPrefix(about.Commit, q.Commit) &&
		cmp.Or(q.Actor, about.Actor) == about.Actor &&
		cmp.Or(q.Refers, about.Refers) == about.Refers &&
		cmp.Or(q.Once, h.Once) == h.Once &&
		!slices.ContainsFunc(q.Labels, func(label chain.Label) bool { return !slices.Contains(h.Labels, label) })
}
