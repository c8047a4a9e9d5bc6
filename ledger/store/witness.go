package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// HasLost reports whether a checkpoint from one of the server's own checks is
// this ledger's, and names an event that its chain no longer has.
func (l *Ledger) HasLost(ctx context.Context, c chain.Checkpoint) (bool, error) {
	held, err := l.Holds(ctx, c.Tenant, Position{c.Seq, c.Hash})
	if held || err != nil {
		return false, err
	}
	ring, err := l.Keys(ctx)
	return c.SignedByAny(ring.All()) || c.IsAbridgedFromAny(ring.All()), err
}

// Quoting lists the seqs of the events that quote any of these excerpts outside
// their snapshots. It reads the whole chain.
func (l *Ledger) Quoting(ctx context.Context, tenant string, excerpts []chain.Hash) ([]int64, error) {
	references := make([][]byte, len(excerpts))
	for i, digest := range excerpts {
		references[i] = []byte("excerpt:" + digest.String())
	}
	rows, _ := l.pool.Query(ctx, `
		SELECT seq FROM evidence WHERE tenant = $1
			AND EXISTS (SELECT FROM unnest($2::bytea[]) AS reference WHERE position(reference IN body) > 0)
		ORDER BY seq`, tenant, references)
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}
