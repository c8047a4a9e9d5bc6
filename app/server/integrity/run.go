package integrity

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	// A scheduled run rests nine times as long as it works, so it takes a tenth of one core.
	restFactor = 9
	// A chain is due again after a hundred times its last run's work, within these bounds.
	waitFactor   = 100
	shortestWait = time.Minute
	longestWait  = 24 * time.Hour

	heartbeat = time.Second
	// abandoned is the silence after which a run's replica is taken to have stopped.
	abandoned = 30 * time.Second
)

// A run is one verification of one chain.
type run struct {
	*Monitor
	id, tenant string
	// actor is empty for a scheduled run.
	actor   string
	replays bool

	progress atomic.Int64
	rested   time.Duration
	tally    replay.Tally
}

func (m *Monitor) newRun(tenant, actor string, replays bool) *run {
	return &run{Monitor: m, id: rand.Text(), tenant: tenant, actor: actor, replays: replays}
}

// claim takes the chain if no other run has it. A person's run also takes it from a scheduled one.
func (r *run) claim(ctx context.Context) (bool, error) {
	claimed, err := r.db.Exec(ctx, `
		UPDATE chain_health SET run = $2, actor = $3, progress = 0, heartbeat = now(), failure = ''
		WHERE tenant = $1 AND ($3 <> '' OR due_at <= now())
			AND (run = '' OR heartbeat < now() - $4::interval OR $3 <> '' AND actor = '')`, r.tenant, r.id, r.actor, abandoned)
	return err == nil && claimed.RowsAffected() > 0, err
}

// perform verifies the chain that it has claimed, and stores the outcome.
func (r *run) perform(ctx context.Context) error {
	began := time.Now()
	err := r.whileClaimed(ctx, r.verify)
	wait := min(max((time.Since(began)-r.rested)*waitFactor, shortestWait), longestWait)
	if fault, isBroken := errors.AsType[*chain.Fault](err); isBroken {
		err = r.raise(ctx, fault)
	}
	var failure string
	switch {
	case errors.Is(err, context.Canceled):
		failure, wait, err = "its server stopped", 0, nil
	case err != nil:
		failure, wait = "the cause is in the server's log", shortestWait
	}
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, releaseErr := r.db.Exec(releasing, `
		UPDATE chain_health SET run = '', failure = $3, due_at = now() + $4::interval WHERE tenant = $1 AND run = $2`, r.tenant, r.id, failure, wait)
	return errors.Join(err, releaseErr)
}

// whileClaimed stores the progress of some work, and cancels it if another run takes over.
func (r *run) whileClaimed(ctx context.Context, work func(context.Context) error) error {
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- work(working) }()
	for {
		select {
		case err := <-ended:
			return err
		case <-time.After(heartbeat):
			held, err := r.db.Exec(ctx, `UPDATE chain_health SET progress = $3, heartbeat = now() WHERE tenant = $1 AND run = $2`, r.tenant, r.id, r.progress.Load())
			if err == nil && held.RowsAffected() == 0 {
				cancel()
			}
		}
	}
}

func (r *run) verify(ctx context.Context) error {
	before, err := r.Health(ctx, r.tenant)
	if err != nil {
		return err
	}
	verifier := chain.Verifier{Tenant: r.tenant, Verified: func(page *chain.Page) error {
		r.progress.Add(int64(len(page.Records)))
		return nil
	}}
	if verifier.Checkpoints, err = r.lastCheckpoint(ctx, before); err != nil {
		return err
	}
	if r.actor == "" {
		verifier.Rest = func(worked time.Duration) {
			r.rested += worked * restFactor
			sleep(ctx, worked*restFactor)
		}
	}
	if r.replays {
		verifier.Inspect = r.replayer.Inspector(ctx, &r.tally)
	}
	summary, err := r.ledger.Verify(ctx, verifier)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return r.pass(ctx, summary, before)
}

// lastCheckpoint shows up a chain that was cut short or written again since it last
// held. It no longer binds once an operator has accepted a loss by a rebuild.
func (r *run) lastCheckpoint(ctx context.Context, before Health) ([]chain.Checkpoint, error) {
	if before.VerifiedTo() == 0 {
		return nil, nil
	}
	rebuilds, err := r.ledger.List(ctx, store.Query{
		Tenant: r.tenant, Types: chain.Types(chain.Rebuild{}), From: *before.VerifiedAt, Limit: 1, Damaged: func(*chain.Fault) {},
	})
	if err != nil || len(rebuilds) > 0 {
		return nil, err
	}
	return chain.FindCheckpoints(before.Checkpoint)
}

// pass records that the chain held, where that is news, and ends any break that the run began with.
func (r *run) pass(ctx context.Context, summary chain.Summary, before Health) error {
	var news []chain.Body
	if r.actor != "" || before.IsBroken() {
		news = append(news, chain.Verification{Seq: summary.Seq, Hash: summary.Hash, Restored: before.IsBroken()})
	}
	if r.tally.Replay != (chain.Replay{}) {
		news = append(news, r.tally.Replay)
	}
	for _, body := range news {
		if _, err := r.ledger.Append(ctx, chain.Draft{Tenant: r.tenant, Subject: chain.Subject{Actor: r.actor}, Body: body}); err != nil {
			return err
		}
	}
	replays, differed := before.Replays, before.Differed
	if r.replays {
		replays, differed = canon.Escape(r.tally.String()), r.tally.Different+r.tally.Failed > 0
	}
	_, err := r.db.Exec(ctx, `
		UPDATE chain_health SET verified_at = now(), checkpoint = $2, replays = $3, differed = $4, broken_at = nullif(broken_at, $5)
		WHERE tenant = $1`, r.tenant, r.ledger.Checkpoint(r.tenant, summary.Seq, summary.Hash), replays, differed, before.BrokenAt)
	return errors.Join(err, r.countBroken(ctx))
}
