// Package feed posts the ledger's events to receivers outside the server: all of
// them to a webhook, and those that need a person to Slack.
//
// The ledger is the queue. For each [Sink] and tenant, a cursor in the database names
// the last event that was delivered, and moves only once the receiver has taken the
// next. So an append does nothing for the feed and cannot wait for it, delivery is in
// order and at least once, and an outage of any length costs no memory or disk.
//
// One replica at a time serves a sink: the one that holds its advisory lock. It
// delivers each tenant's chain on a goroutine of its own, so that an event which the
// receiver refuses holds up no other tenant.
package feed

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Sink is a receiver of events.
type Sink interface {
	// Name tells it from the others in cursors, logs and metrics.
	Name() string
	// Backfill is how far back a new cursor starts. Zero means from the first event.
	Backfill() time.Duration
	// Wants reports whether a row is one to send.
	Wants(store.Row) bool
	// Send returns nil once the receiver has the row. It is called for several tenants at once.
	Send(ctx context.Context, tenant string, row store.Row) error
}

// A Feed is one replica's part in delivering to the sinks.
type Feed struct {
	DB      *pgxpool.Pool
	Ledger  *store.Ledger
	Metrics *metrics.Metrics
	Log     *slog.Logger
	Sinks   []Sink
	// Interval is how often it looks for new events, and the first wait after a failure.
	Interval time.Duration
}

// DefaultInterval is the [Feed.Interval] of a server.
const DefaultInterval = 500 * time.Millisecond

// maxRequests bounds the requests to one sink that are under way together.
const maxRequests = 8

// Run delivers until ctx ends, and the requests that are under way have been answered.
func (f *Feed) Run(ctx context.Context) {
	attempts := f.Metrics.Counter("feed_deliveries_total", "Attempts to deliver an event.", "sink", "outcome")
	backlog := f.Metrics.Gauge("feed_backlog_events", "Events that are yet to be delivered or passed over.", "sink")
	stalled := f.Metrics.Gauge("feed_stalled_seconds", "The longest that a chain has had a backlog without progress.", "sink")
	var running sync.WaitGroup
	defer running.Wait()
	for _, sink := range f.Sinks {
		name := sink.Name()
		d := &dispatcher{
			Feed: f, sink: sink, log: f.Log.With("sink", name), requests: make(chan struct{}, maxRequests),
			delivered: attempts.WithLabelValues(name, "delivered"), failed: attempts.WithLabelValues(name, "failed"),
			backlog: backlog.WithLabelValues(name), stalled: stalled.WithLabelValues(name),
		}
		running.Go(func() { d.run(ctx) })
	}
}

// A dispatcher serves one sink while its replica is the leader.
type dispatcher struct {
	*Feed
	sink Sink
	log  *slog.Logger
	// requests is a semaphore.
	requests chan struct{}
	// workers has a *worker for each tenant that is being delivered.
	workers sync.Map

	delivered, failed prometheus.Counter
	backlog, stalled  prometheus.Gauge
}

func (d *dispatcher) run(ctx context.Context) {
	for retry := d.newBackoff(); ctx.Err() == nil; {
		began := time.Now()
		if err := d.lead(ctx); ctx.Err() == nil {
			d.log.Warn("the feed has lost the database", "error", err)
		}
		if time.Since(began) > longestRetry {
			retry = d.newBackoff()
		}
		sleep(ctx, retry.next())
	}
}

// lead waits to become the leader, and then delivers until ctx ends or the lock's connection fails.
func (d *dispatcher) lead(ctx context.Context) error {
	lock, err := pgx.ConnectConfig(ctx, d.DB.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer lock.Close(context.WithoutCancel(ctx))
	if err := d.acquire(ctx, lock); err != nil {
		return err
	}
	var workers sync.WaitGroup
	leading, resign := context.WithCancel(ctx)
	defer func() {
		resign()
		workers.Wait()
		d.backlog.Set(0)
		d.stalled.Set(0)
	}()
	for {
		if err := d.poll(leading, lock, &workers); err != nil {
			return err
		}
		sleep(ctx, d.Interval)
	}
}

// acquire polls, since a statement that waited would keep Postgres from vacuuming.
func (d *dispatcher) acquire(ctx context.Context, lock *pgx.Conn) error {
	// The leader uses the connection at each poll, so a replica that hangs or vanishes loses the lock.
	_, err := lock.Exec(ctx, "SET idle_session_timeout = '1min'")
	for isLeader := false; err == nil; sleep(ctx, d.Interval) {
		err = lock.QueryRow(ctx, "SELECT pg_try_advisory_lock(hashtext('plumbgate feed'), hashtext($1))", d.sink.Name()).Scan(&isLeader)
		if isLeader {
			return nil
		}
	}
	return err
}

// pollTimeout is well within the time after which Postgres would give the lock to another replica.
const pollTimeout = 20 * time.Second

// poll starts a worker for each chain whose cursor is not at its head, unless it has one.
func (d *dispatcher) poll(ctx context.Context, lock *pgx.Conn, workers *sync.WaitGroup) error {
	// A query that is cancelled closes its connection, which would release the lock under the workers.
	polling, cancel := context.WithTimeout(context.WithoutCancel(ctx), pollTimeout)
	defer cancel()
	cursors, cursorsErr := loadCursors(polling, lock, d.sink.Name())
	heads, headsErr := d.Ledger.Heads(polling)
	if err := errors.Join(cursorsErr, headsErr, ctx.Err()); err != nil {
		return err
	}
	var backlog int64
	var stalled time.Duration
	for tenant, head := range heads {
		at := cursors[tenant].Position
		if at == head {
			continue
		}
		known, isRunning := d.workers.LoadOrStore(tenant, d.newWorker(tenant))
		w := known.(*worker)
		if !isRunning {
			workers.Go(func() {
				defer d.workers.Delete(tenant)
				w.run(ctx)
			})
		}
		backlog, stalled = backlog+max(head.Seq-at.Seq, 0), max(stalled, w.sinceProgress())
	}
	d.backlog.Set(float64(backlog))
	d.stalled.Set(stalled.Seconds())
	return nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
