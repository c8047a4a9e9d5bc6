package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNoSessions means that connections to the database do not keep their state.
var ErrNoSessions = errors.New("DATABASE_URL delivers no notifications, as a pooler in transaction mode does not: " +
	"the queue needs a direct connection, or a pooler in session mode")

// CheckSessions proves that a connection is a session of its own, which the
// queue's locks and notifications rely on: it listens on one, and notifies on another.
func CheckSessions(ctx context.Context, db *pgxpool.Pool) error {
	listener, err := pgx.ConnectConfig(ctx, db.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	defer listener.Close(ctx)
	channel := pgx.Identifier{"probe " + rand.Text()}.Sanitize()
	if _, err := listener.Exec(ctx, "LISTEN "+channel); err != nil {
		return fmt.Errorf("listen for notifications: %w", err)
	}
	if _, err := db.Exec(ctx, "NOTIFY "+channel); err != nil {
		return fmt.Errorf("send a notification: %w", err)
	}
	waiting, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if _, err = listener.WaitForNotification(waiting); err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return ErrNoSessions
	}
	return err
}
