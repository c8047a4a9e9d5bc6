package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Receipt is an event's place in its chain.
type Receipt struct {
	Seq  int64
	Hash chain.Hash
	// Repeated is set if the chain already had an event with the draft's
	// idempotency key. Seq and Hash are then that event's.
	Repeated bool
}

// Append signs a draft into its tenant's chain, and returns once that is durable.
// After an error the event may or may not be stored; an idempotency key makes
// it safe to try again.
//
// Drafts that arrive while a commit is under way share the next one.
func (l *Ledger) Append(ctx context.Context, draft chain.Draft) (Receipt, error) {
	if name := draft.Body.Type().Name; slices.Contains(chain.Types(chain.Keys{}, chain.Erasure{}), name) {
		return Receipt{}, fmt.Errorf("only the ledger itself writes %q events", name)
	}
	pending, err := l.prepare(draft)
	if err != nil {
		return Receipt{}, err
	}
	req := &request{pending: pending, done: make(chan error, 1)}
	l.enqueue(req)
	select {
	case err = <-req.done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("appending to the chain of %s: %w", draft.Tenant, err)
	}
	return req.slot.receipt(), nil
}

func (l *Ledger) prepare(draft chain.Draft) (*chain.Pending, error) {
	if l.signer.Load() == nil {
		return nil, ErrNoKey
	}
	pending, err := l.signer.Load().Prepare(draft)
	if err == nil && pending.HasSnapshot {
		pending.Kernel = l.kernel
	}
	return pending, err
}
