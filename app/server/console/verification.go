package console

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// The states of a verification.
const (
	running     = "running"
	intact      = "intact"
	broken      = "broken"
	different   = "different"
	interrupted = "interrupted"
)

const (
	heartbeat = time.Second
	// abandoned is the silence after which a verification's replica is taken to have stopped.
	abandoned = 30 * time.Second
)

// A verification is a row of console_verification.
type verification struct {
	Actor            string
	Length, Verified int64
	State, Detail    string
	UpdatedAt        time.Time
}

func (c *Console) lastVerification(ctx context.Context, tenant string) (*verification, error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT actor, length, verified, CASE WHEN state = $2 AND updated_at < now() - $3::interval THEN $4 ELSE state END, detail, updated_at
		FROM console_verification WHERE tenant = $1`, tenant, running, abandoned, interrupted)
	found, err := pgx.CollectOneRow(rows, pgx.RowToAddrOfStructByPos[verification])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return found, err
}

// verify starts a verification, unless some replica is running one.
func (c *Console) verify(r *Request) error {
	length, err := c.Ledger.Length(r.Context(), r.Tenant)
	if err != nil {
		return err
	}
	run := &verifying{Console: c, tenant: r.Tenant, actor: r.Viewer.Account.Login, replays: r.Field("replay") != ""}
	started, err := c.DB.Exec(r.Context(), `
		INSERT INTO console_verification AS old (tenant, actor, length, verified, state, detail) VALUES ($1, $2, $3, 0, $4, '')
		ON CONFLICT (tenant) DO UPDATE SET actor = $2, length = $3, verified = 0, state = $4, detail = '', updated_at = now()
		WHERE old.state <> $4 OR old.updated_at < now() - $5::interval`, run.tenant, run.actor, length, running, abandoned)
	if err != nil {
		return err
	}
	if started.RowsAffected() > 0 {
		go run.watch(context.WithoutCancel(r.Context()))
	}
	return r.Redirect(r.Path("chain"))
}

// A verifying is a verification that this replica is running.
type verifying struct {
	*Console
	tenant, actor string
	replays       bool

	verified atomic.Int64
	tally    replay.Tally
}

// watch runs the verification, and stores its progress until it ends.
func (v *verifying) watch(ctx context.Context) {
	var state, detail string
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		state, detail = v.outcome(v.walk(ctx))
	}()
	for {
		select {
		case <-ended:
			v.note(ctx, state, detail)
			return
		case <-time.After(heartbeat):
			v.note(ctx, running, "")
		}
	}
}

func (v *verifying) note(ctx context.Context, state, detail string) {
	_, err := v.DB.Exec(ctx, `
		UPDATE console_verification SET verified = $2, length = greatest(length, $2), state = $3, detail = $4, updated_at = now()
		WHERE tenant = $1`, v.tenant, v.verified.Load(), state, visible(detail))
	if err != nil {
		v.Log.Warn("cannot store a verification's progress", "tenant", v.tenant, "error", err)
	}
}

// walk verifies the chain, and records the replays if there were any.
func (v *verifying) walk(ctx context.Context) (chain.Summary, error) {
	verifier := chain.Verifier{Tenant: v.tenant, Verified: func(page *chain.Page) error {
		v.verified.Add(int64(len(page.Records)))
		return nil
	}}
	if v.replays {
		verifier.Inspect = v.replayer.Inspector(ctx, &v.tally)
	}
	summary, err := v.Ledger.Verify(ctx, verifier)
	if err == nil && v.tally.Replay != (chain.Replay{}) {
		_, err = v.Ledger.Append(ctx, chain.Draft{Tenant: v.tenant, Subject: chain.Subject{Actor: v.actor}, Body: v.tally.Replay})
	}
	if err != nil {
		v.Log.Error("a chain did not verify", "tenant", v.tenant, "error", err)
	}
	return summary, err
}

func (v *verifying) outcome(summary chain.Summary, err error) (state, detail string) {
	switch {
	case isFault(err):
		return broken, problemOf(err).Detail
	case err != nil:
		return interrupted, problemOf(err).Detail
	}
	detail = v.Ledger.Checkpoint(v.tenant, summary.Seq, summary.Hash)
	if v.replays {
		detail = v.tally.String() + "\n\n" + detail
	}
	if v.tally.Different+v.tally.Failed > 0 {
		return different, detail
	}
	return intact, detail
}
