// Package integrity has the server verify its own chains, and raises the alarm
// when one is broken.
//
// Each chain is verified when a replica starts, and again whenever it is due. One
// replica takes a chain at a time, and rests between pages. A break is recorded in
// the ledger for good, and is part of the chain's [Health] until a verification passes.
package integrity

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// pollInterval is how often a replica looks for a chain that is due.
const pollInterval = 5 * time.Second

// A Monitor is one replica's part in verifying the chains.
type Monitor struct {
	db       *pgxpool.Pool
	ledger   *store.Ledger
	log      *slog.Logger
	replayer *replay.Replayer
	broken   prometheus.Gauge

	// requests has the runs that people asked for.
	requests chan *run
}

// New returns a monitor, which does nothing before [Monitor.Run].
func New(db *pgxpool.Pool, ledger *store.Ledger, m *metrics.Metrics, log *slog.Logger) *Monitor {
	return &Monitor{
		db: db, ledger: ledger, log: log, replayer: replay.New(ledger.Kernel), requests: make(chan *run),
		broken: m.Gauge("chains_broken", "Chains that fail verification.").WithLabelValues(),
	}
}

// Run verifies chains until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	_, err := m.db.Exec(ctx, `UPDATE chain_health SET due_at = now()`)
	m.warn(ctx, err)
	running.Go(func() { every(ctx, pollInterval, func() { m.warn(ctx, m.verifyDue(ctx)) }) })
	running.Go(func() { every(ctx, pollInterval, func() { m.warn(ctx, m.countBroken(ctx)) }) })
	for {
		select {
		case r := <-m.requests:
			running.Go(func() { m.warn(ctx, r.perform(ctx)) })
		case <-ctx.Done():
			return
		}
	}
}

// every does something now and after each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for ; ctx.Err() == nil; sleep(ctx, interval) {
		do()
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (m *Monitor) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		m.log.Warn("cannot verify the ledger", "error", err)
	}
}

// verifyDue takes the chains that are due and that no other replica has, one after another.
func (m *Monitor) verifyDue(ctx context.Context) error {
	tenants, err := m.ledger.Tenants(ctx)
	if err != nil {
		return err
	}
	// The table also remembers a chain whose every row was removed.
	if tenants, err = m.enrol(ctx, tenants); err != nil {
		return err
	}
	for _, tenant := range tenants {
		r := m.newRun(tenant, "", false)
		claimed, failure := r.claim(ctx)
		if claimed {
			failure = r.perform(ctx)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// Verify starts on a chain at full speed, for a person, unless someone else has just
// asked for the same. It can replay every verdict too.
func (m *Monitor) Verify(ctx context.Context, tenant, actor string, replays bool) error {
	if _, err := m.enrol(ctx, []string{tenant}); err != nil {
		return err
	}
	r := m.newRun(tenant, actor, replays)
	if claimed, err := r.claim(ctx); !claimed {
		return err
	}
	select {
	case m.requests <- r:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
