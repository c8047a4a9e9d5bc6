package store

import (
	"context"
	"iter"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// An Entry is an event with its body decoded.
type Entry[B chain.Body] struct {
	*chain.Event
	Body B
}

// ListOf is [Ledger.List] for the events of one type.
func ListOf[B chain.Body](ctx context.Context, l *Ledger, q Query) ([]Entry[B], error) {
	var zero B
	q.Types = chain.Types(zero)
	events, err := l.List(ctx, q)
	if err != nil {
		return nil, err
	}
	return EntriesOf[B](events)
}

// EntriesOf decodes events that are all of one type.
func EntriesOf[B chain.Body](events []*chain.Event) (entries []Entry[B], err error) {
	entries = make([]Entry[B], len(events))
	for i, event := range events {
		if entries[i], err = entryOf[B](event); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// AllOf is [Ledger.All] for the events of one type.
func AllOf[B chain.Body](ctx context.Context, l *Ledger, q Query) iter.Seq2[Entry[B], error] {
	var zero B
	q.Types = chain.Types(zero)
	return func(yield func(Entry[B], error) bool) {
		for event, err := range l.All(ctx, q) {
			var entry Entry[B]
			if err == nil {
				entry, err = entryOf[B](event)
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// GetOf is [Ledger.Get] for an event whose type is known.
func GetOf[B chain.Body](ctx context.Context, l *Ledger, tenant string, seq int64) (Entry[B], error) {
	event, err := l.Get(ctx, tenant, seq)
	if err != nil {
		return Entry[B]{}, err
	}
	return entryOf[B](event)
}

func entryOf[B chain.Body](event *chain.Event) (Entry[B], error) {
	body, err := chain.Decode[B](event)
	return Entry[B]{event, body}, err
}
