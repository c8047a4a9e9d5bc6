package store

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Position is a row's place in a chain. The zero Position is before the first.
type Position struct {
	Seq  int64
	Hash chain.Hash
}

func positionOf(seq int64, hash []byte) Position {
	at := Position{Seq: seq}
	copy(at.Hash[:], hash) // an edited row's may have any length
	return at
}

// Heads returns the last row of each chain, unverified.
func (l *Ledger) Heads(ctx context.Context) (map[string]Position, error) {
	rows, _ := l.pool.Query(ctx, `SELECT tenant, seq, hash FROM (`+selectTenants+`) chains,
		LATERAL (SELECT seq, hash FROM evidence WHERE tenant = chains.tenant ORDER BY seq DESC LIMIT 1) head`)
	heads := map[string]Position{}
	var tenant string
	var seq int64
	var hash []byte
	_, err := pgx.ForEachRow(rows, []any{&tenant, &seq, &hash}, func() error {
		heads[tenant] = positionOf(seq, hash)
		return nil
	})
	return heads, err
}

// Holds reports whether a chain has a row with that seq and hash.
func (l *Ledger) Holds(ctx context.Context, tenant string, at Position) (bool, error) {
	var hash []byte
	err := l.pool.QueryRow(ctx, "SELECT hash FROM evidence WHERE tenant = $1 AND seq = $2", tenant, at.Seq).Scan(&hash)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return err == nil && positionOf(at.Seq, hash) == at, err
}

// A Row is one that [Ledger.Tail] read. It has an Event if it verifies, and else a Fault.
type Row struct {
	Position
	Event *chain.Event
	Fault *chain.Fault
}

// Tail returns the first rows of a chain after a seq. It reads the chain itself, so
// no edit of the listing tables can hide an event from it. It loads no excerpt or
// snapshot, so an event that has an excerpt cannot be decoded.
func (l *Ledger) Tail(ctx context.Context, tenant string, after int64, limit int) ([]Row, error) {
	records, err := span{tenant, after + 1, math.MaxInt64, limit}.load(ctx, l.pool)
	if len(records) == 0 || err != nil {
		return nil, err
	}
	keyrings, err := l.loadKeyrings(ctx, l.pool, tenant)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(records))
	for i, record := range records {
		rows[i].Position = positionOf(record.Seq, record.Hash)
		event, err := keyrings.open(record)
		switch fault, isFault := errors.AsType[*chain.Fault](err); {
		case isFault:
			rows[i].Fault = fault
		case err != nil:
			return nil, err
		default:
			rows[i].Event = event
		}
	}
	return rows, nil
}
