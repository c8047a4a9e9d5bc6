package claimcheck

import (
	"context"

	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// every returns each event of one type that q selects, oldest first.
func every[B chain.Body](ctx context.Context, ledger *store.Ledger, q store.Query) (entries []store.Entry[B], err error) {
	q.Oldest = true
	for entry, err := range store.AllOf[B](ctx, ledger, q) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// claimsOn returns the claims that q selects, with their snapshots.
func claimsOn(ctx context.Context, ledger *store.Ledger, q store.Query) ([]store.Entry[Claim], error) {
	entries, err := every[Claim](ctx, ledger, q)
	for i, listed := range entries {
		if entries[i], err = store.GetOf[Claim](ctx, ledger, q.Tenant, listed.Seq); err != nil {
			return nil, err
		}
	}
	return entries, err
}

// judged is a whole claim as the engine takes it.
func (c Claim) judged() claims.Claim { return claims.Claim{Snapshot: *c.Snapshot, Result: c.Verdict} }
