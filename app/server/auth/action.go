package auth

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// outcomeLife is how long the outcome of an action can be read. It may hold a new key.
const outcomeLife = 10 * time.Minute

// An ActionID names one sending of one form by one session. It is no secret.
type ActionID string

// Once runs the action of a form, unless the session has sent that very form
// before, as after a double click or a reload. Such a repeat, on any replica, waits
// for the first and gets the same id, by which to read the [Authenticator.Outcome].
// An action that fails may be tried again.
//
// The context must outlive the request: at a double click the browser abandons the first.
func (a *Authenticator) Once(ctx context.Context, v *Viewer, form string, act func() (outcome []byte, err error)) (ActionID, error) {
	id := v.derive("action " + form)[:16]
	for {
		isFirst, isDone, err := a.claim(ctx, v, id)
		switch {
		case err != nil:
			return "", err
		case isFirst:
			return ActionID(hex.EncodeToString(id)), a.perform(ctx, v, id, act)
		case isDone:
			return ActionID(hex.EncodeToString(id)), nil
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// claim also empties the outcomes that are past their life.
func (a *Authenticator) claim(ctx context.Context, v *Viewer, id []byte) (isFirst, isDone bool, err error) {
	err = a.db.QueryRow(ctx, `
		WITH emptied AS (UPDATE console_action SET outcome = '' WHERE created < $4 AND outcome IS DISTINCT FROM ''),
			added AS (INSERT INTO console_action (id, session_id, created) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id)
		SELECT EXISTS (SELECT FROM added), EXISTS (SELECT FROM console_action WHERE id = $1 AND outcome IS NOT NULL)`,
		id, v.derive("id"), a.now(), a.now().Add(-outcomeLife)).Scan(&isFirst, &isDone)
	return isFirst, isDone, err
}

func (a *Authenticator) perform(ctx context.Context, v *Viewer, id []byte, act func() ([]byte, error)) error {
	outcome, err := act()
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		_, forgetErr := a.db.Exec(ctx, `DELETE FROM console_action WHERE id = $1`, id)
		return errors.Join(err, forgetErr)
	}
	sealed := v.cipher().Seal(nil, nil, outcome, id)
	_, err = a.db.Exec(ctx, `UPDATE console_action SET outcome = $2, created = $3 WHERE id = $1`, id, sealed, a.now())
	return err
}

// Outcome is what one of the session's actions returned. It is nil for any other
// id, and after ten minutes.
func (a *Authenticator) Outcome(ctx context.Context, v *Viewer, action ActionID) ([]byte, error) {
	id, _ := hex.DecodeString(string(action)) // what is left of a malformed one names nothing
	var sealed []byte
	err := a.db.QueryRow(ctx, `SELECT outcome FROM console_action WHERE id = $1 AND created >= $2`, id, a.now().Add(-outcomeLife)).Scan(&sealed)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	outcome, _ := v.cipher().Open(nil, nil, sealed, id) // another session's does not open
	return outcome, nil
}
