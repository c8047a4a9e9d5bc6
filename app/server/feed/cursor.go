package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A cursor is the last row of a chain that a sink has been sent, or did not want.
type cursor struct {
	store.Position
	// Time is that of the last event up to there that verified.
	Time time.Time
}

func cursorAt(e *chain.Event) cursor { return cursor{store.Position{Seq: e.Seq, Hash: e.Hash}, e.Time} }

func (c cursor) movedTo(row store.Row) cursor {
	if row.Event == nil {
		return cursor{row.Position, c.Time}
	}
	return cursorAt(row.Event)
}

// cursorBefore is at a chain's last event before a time, or else at its start.
func cursorBefore(ctx context.Context, ledger *store.Ledger, tenant string, t time.Time) (cursor, error) {
	for event, err := range ledger.All(ctx, store.Query{Tenant: tenant, To: t, Limit: 1, Damaged: func(*chain.Fault) {}}) {
		if err != nil {
			return cursor{}, err
		}
		return cursorAt(event), nil
	}
	return cursor{}, nil
}

func scanCursor(row pgx.Row, more ...any) (c cursor, err error) {
	var hash []byte
	err = row.Scan(append([]any{&c.Seq, &hash, &c.Time}, more...)...)
	copy(c.Hash[:], hash)
	return c, err
}

// loadCursors returns a sink's, by tenant.
func loadCursors(ctx context.Context, conn *pgx.Conn, sink string) (map[string]cursor, error) {
	rows, _ := conn.Query(ctx, "SELECT seq, hash, time, tenant FROM feed_cursor WHERE sink = $1", sink)
	defer rows.Close()
	cursors := map[string]cursor{}
	for rows.Next() {
		var tenant string
		c, err := scanCursor(rows, &tenant)
		if err != nil {
			return nil, err
		}
		cursors[tenant] = c
	}
	return cursors, rows.Err()
}

// loadCursor fails with [pgx.ErrNoRows] if there is none yet.
func loadCursor(ctx context.Context, db *pgxpool.Pool, sink, tenant string) (cursor, error) {
	return scanCursor(db.QueryRow(ctx, "SELECT seq, hash, time FROM feed_cursor WHERE sink = $1 AND tenant = $2", sink, tenant))
}

var errCursorMoved = errors.New("the cursor was moved by someone else")

// moveCursor is a compare-and-swap, so that it undoes neither a [Resend] nor another leader's work.
func moveCursor(ctx context.Context, db *pgxpool.Pool, sink, tenant string, from, to cursor) error {
	moved, err := db.Exec(ctx, `
		INSERT INTO feed_cursor AS old (sink, tenant, seq, hash, time) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (sink, tenant) DO UPDATE SET seq = $3, hash = $4, time = $5 WHERE old.seq = $6`,
		sink, tenant, to.Seq, to.Hash[:], to.Time, from.Seq)
	if err == nil && moved.RowsAffected() == 0 {
		return errCursorMoved
	}
	return err
}

// Resend has the webhook sent a chain again, from a seq that it has been sent before.
func Resend(ctx context.Context, db *pgxpool.Pool, ledger *store.Ledger, tenant string, from int64) error {
	if from < 1 {
		return errors.New("the first event of a chain has seq 1")
	}
	var to cursor
	if from > 1 {
		event, err := ledger.Get(ctx, tenant, from-1)
		if err != nil {
			return err
		}
		to = cursorAt(event)
	}
	moved, err := db.Exec(ctx, "UPDATE feed_cursor SET seq = $3, hash = $4, time = $5 WHERE sink = $1 AND tenant = $2 AND seq > $3",
		webhookName, tenant, to.Seq, to.Hash[:], to.Time)
	if err == nil && moved.RowsAffected() == 0 {
		return fmt.Errorf("the feed has not yet delivered event %d of %s", from, tenant)
	}
	return err
}
