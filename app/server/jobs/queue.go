// Package jobs runs the server's work on River, in Postgres.
//
// Each installation has a queue and workers of its own, so a busy or
// rate-limited account delays nobody else. Any job may run twice.
package jobs

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/plumbgate/plumbgate/app/server/metrics"
)

const (
	workersPerQueue = 8
	jobTimeout      = 10 * time.Minute
	// drainTimeout is below the 30 seconds that Kubernetes allows a pod.
	drainTimeout = 20 * time.Second
)

// A Queue is one replica's view of all the queues.
type Queue struct {
	db      *pgxpool.Pool
	river   *river.Client[pgx.Tx]
	workers *river.Workers
	session *session
	metrics *metrics.Metrics
	log     *slog.Logger

	// newQueues asks the watch to join a queue now. A job cannot do that itself:
	// while River drains, it holds the lock that adding a queue needs.
	newQueues chan string

	attempts attempts
	names    sync.Map // the queues that this replica works on
	turns    sync.Map // the turns that it holds, each with a channel that closes on release
}

// New prepares a queue. Nothing runs before [Queue.Run].
func New(db *pgxpool.Pool, m *metrics.Metrics, log *slog.Logger) (*Queue, error) {
	replica := "replica-" + rand.Text()
	q := &Queue{db: db, workers: river.NewWorkers(), metrics: m, log: log, session: &session{db: db, replica: replica}, newQueues: make(chan string, 16)}
	var err error
	q.river, err = river.NewClient(riverpgxv5.New(db), &river.Config{
		ID:      replica,
		Workers: q.workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workersPerQueue}},
		// An insert wakes the workers through NOTIFY. River drops the notices
		// that fall within the cooldown, and our one poll for all queues catches
		// those. River's own costs a transaction for each queue, idle or not.
		FetchCooldown:               river.FetchCooldownMin,
		FetchPollInterval:           10 * time.Minute,
		FetchOnlyKnownKinds:         true,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + time.Minute,
		SoftStopTimeout:             drainTimeout,
		MaxAttempts:                 maxAttempts,
		CancelledJobRetentionPeriod: suspendedRetention,
		ReindexerSchedule:           river.NeverSchedule(), // only a table's owner may reindex it
		RetryPolicy:                 backoff{},
		Middleware:                  []rivertype.Middleware{river.WorkerMiddlewareFunc(q.supervise)},
		Logger:                      slog.New(warningsOnly{log.Handler()}),
	})
	return q, err
}

// Handle makes work the worker for jobs of type T. Call it before [Queue.Run].
func Handle[T river.JobArgs](q *Queue, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(q.workers, river.WorkFunc(work))
}

// Every adds a job at each interval, once for all replicas.
func (q *Queue) Every(interval time.Duration, job river.JobArgs) {
	q.river.PeriodicJobs().Add(river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return job, nil }, nil))
}

// Add stores a job durably. Its InsertOpts method, if any, says where it runs.
func (q *Queue) Add(ctx context.Context, job river.JobArgs) error {
	stored, err := q.river.Insert(ctx, job, nil)
	if err != nil {
		return fmt.Errorf("queue a job of kind %s: %w", job.Kind(), err)
	}
	q.announce(stored.Job.Queue)
	return nil
}

// AddTx is like [Queue.Add] for a job that must exist if and only if tx commits.
func (q *Queue) AddTx(ctx context.Context, tx pgx.Tx, job river.JobArgs) error {
	stored, err := q.river.InsertTx(ctx, tx, job, nil)
	if err != nil {
		return fmt.Errorf("queue a job of kind %s: %w", job.Kind(), err)
	}
	q.announce(stored.Job.Queue)
	return nil
}

func (q *Queue) announce(queue string) {
	if _, known := q.names.Load(queue); known {
		return
	}
	select {
	case q.newQueues <- queue:
	default: // the next survey finds it
	}
}

// Run works on jobs until ctx ends, then lets the running ones finish.
func (q *Queue) Run(ctx context.Context) error {
	defer q.session.close()
	if err := q.session.keepAlive(ctx); err != nil {
		return err
	}
	if err := q.river.Start(ctx); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	var polling sync.WaitGroup
	polling.Go(func() { q.poll(ctx) })
	q.watch(ctx)
	polling.Wait()
	<-q.river.Stopped()
	return nil
}

// Urgent places a job that someone is waiting for on its installation's queue.
func Urgent(installation int64) river.InsertOpts {
	return river.InsertOpts{Queue: fmt.Sprintf("installation-%d", installation)}
}

// Soon places a job behind its installation's urgent ones.
func Soon(installation int64) river.InsertOpts {
	opts := Urgent(installation)
	opts.Priority = 2
	return opts
}

// Background places a job behind all the others of its installation.
func Background(installation int64) river.InsertOpts {
	opts := Urgent(installation)
	opts.Priority = 3
	return opts
}

// Once drops a job while an equal one is waiting or running. That suits only
// work that will be asked for again if it is still needed.
func Once(opts river.InsertOpts) river.InsertOpts {
	opts.UniqueOpts = river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
	return opts
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
