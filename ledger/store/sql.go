package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A querier is the pool, or the connection of a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

const recordColumns = "e.tenant, e.seq, e.kind, e.type, e.body, e.prev, e.hash, e.signature"

func scanRecord(row pgx.CollectableRow) (r chain.Record, err error) {
	err = row.Scan(&r.Tenant, &r.Seq, &r.Kind, &r.Type, &r.Body, &r.Prev, &r.Hash, &r.Signature)
	return r, err
}

// into returns a batch callback that collects records.
func into(records *[]chain.Record) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*records, err = pgx.CollectRows(rows, scanRecord)
		return err
	}
}

func scanDigest(row pgx.CollectableRow) (digest chain.Hash, err error) {
	raw, err := pgx.RowTo[[]byte](row)
	copy(digest[:], raw)
	return digest, err
}

// column takes one value from each item, as an array for unnest. One statement
// can so write any number of rows, and pgx encodes this type without reflection.
func column[Item, Value any](items []Item, of func(Item) Value) pgtype.FlatArray[Value] {
	values := make(pgtype.FlatArray[Value], len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	return values
}

func rawDigests(digests []chain.Hash) pgtype.FlatArray[[]byte] {
	return column(digests, func(digest chain.Hash) []byte { return digest[:] })
}
