package store

import (
	"cmp"
	"context"
	"errors"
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
	// Merged selects the verdict behind a commit that landed: the one that the merge
	// or bypass which brought it refers to. Landed selects that merge or bypass
	// itself. Both may be cut short too.
	Merged, Landed string
	Actor          string
	Refers         int64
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

	// Damaged, if set, is told of each event that does not verify, which is then
	// left out. Otherwise such an event is the query's error.
	Damaged func(*chain.Fault)
}

// List returns one page of events, newest first, without their snapshots.
func (l *Ledger) List(ctx context.Context, q Query) ([]*chain.Event, error) {
	page, err := l.Page(ctx, q)
	return page.Events, err
}

// A Page is what one query found.
type Page struct {
	Events []*chain.Event
	// Found has the seq of each event in order, those that were damaged included.
	Found []int64
}

// Page is [Ledger.List] for a caller who turns pages and sets [Query.Damaged].
func (l *Ledger) Page(ctx context.Context, q Query) (Page, error) {
	records, err := l.find(ctx, q)
	if err != nil {
		return Page{}, err
	}
	events, err := l.open(ctx, q.Tenant, records, false, q.Damaged)
	if err != nil {
		return Page{}, err
	}
	for _, event := range events {
		if !q.selects(&event.Header) {
			return Page{}, listingMismatch(q.Tenant, event.Seq)
		}
	}
	return Page{events, column(records, func(r chain.Record) int64 { return r.Seq })}, nil
}

// ErrListingMismatch means that an event is not what the listing tables say it is.
var ErrListingMismatch = errors.New(`run "plumbgate-server ledger rebuild"`)

func listingMismatch(tenant string, seq int64) error {
	return fmt.Errorf("the listing of %s is wrong about event %d: %w", tenant, seq, ErrListingMismatch)
}

// All yields every event that q selects, reading a page at a time.
func (l *Ledger) All(ctx context.Context, q Query) iter.Seq2[*chain.Event, error] {
	return func(yield func(*chain.Event, error) bool) {
		q.Limit = cmp.Or(q.Limit, maxLimit)
		for {
			page, err := l.Page(ctx, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, event := range page.Events {
				if !yield(event, nil) {
					return
				}
			}
			if len(page.Found) < q.limit() {
				return
			}
			if last := page.Found[len(page.Found)-1]; q.Oldest {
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
