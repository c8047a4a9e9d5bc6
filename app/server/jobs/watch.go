package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

const (
	watchInterval = time.Second
	pollInterval  = 200 * time.Millisecond
	// handover is ample time for River to start a job that it has taken, or to store its end.
	handover = 5 * time.Second
)

// watch keeps this replica in step with the others until ctx ends.
func (q *Queue) watch(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for healthy := true; ; {
		err := errors.Join(q.session.keepAlive(ctx), q.rescue(ctx), q.survey(ctx))
		if err != nil && healthy && ctx.Err() == nil {
			q.log.Error("the queue cannot reach the database", "error", err)
		}
		healthy = err == nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case name := <-q.newQueues:
			q.workOn(name)
		}
	}
}

// wakeQuery sends the notice of an insert, as River does, for each queue that has a job due.
const wakeQuery = `
	SELECT pg_notify(current_schema() || '.river_insert', json_build_object('queue', queue)::text)
	FROM river_job WHERE state = 'available' AND scheduled_at <= now() GROUP BY queue`

// poll wakes the queues that have work until ctx ends.
func (q *Queue) poll(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
			_, _ = q.db.Exec(ctx, wakeQuery) // the watch reports a database that cannot be reached
		}
	}
}

// rescue hands back the jobs that only seem to be running, which River alone
// would do after their timeout: those of a replica that no longer holds its
// lock, and our own whose start or end was lost with a connection.
func (q *Queue) rescue(ctx context.Context) error {
	rescued, err := q.db.Exec(ctx, `
		WITH running AS MATERIALIZED (
			SELECT id, attempt, attempted_at, attempted_by[cardinality(attempted_by)] AS replica
			FROM river_job WHERE state = 'running'
		), orphans AS MATERIALIZED (
			SELECT id, attempt FROM running WHERE CASE WHEN replica = $1
				THEN id <> ALL($2) AND attempted_at < now() - $3::interval
				ELSE pg_try_advisory_xact_lock_shared(hashtextextended(replica, 0)) END
		)
		UPDATE river_job job
		SET state = 'available', max_attempts = greatest(max_attempts, job.attempt + 1)
		FROM orphans WHERE job.id = orphans.id AND job.attempt = orphans.attempt AND job.state = 'running'`,
		q.session.replica, q.attempts.jobs(func(*attempt) bool { return true }), handover)
	if rescued.RowsAffected() > 0 {
		q.log.Warn("took over abandoned jobs", "jobs", rescued.RowsAffected())
	}
	return err
}

// survey measures the queues, and joins those that another replica started.
func (q *Queue) survey(ctx context.Context) error {
	rows, _ := q.db.Query(ctx, `
		SELECT queue, count(*), extract(epoch FROM now() - min(created_at)) FROM river_job
		WHERE state IN ('available', 'retryable', 'running', 'scheduled') GROUP BY queue`)
	type backlog struct{ jobs, age float64 }
	var name string
	var row backlog
	backlogs := map[string]backlog{}
	if _, err := pgx.ForEachRow(rows, []any{&name, &row.jobs, &row.age}, func() error {
		backlogs[name] = row
		return nil
	}); err != nil {
		return err
	}
	for name := range backlogs {
		q.workOn(name)
	}
	for key := range q.names.Range {
		name := key.(string)
		q.metrics.QueueDepth.WithLabelValues(name).Set(backlogs[name].jobs)
		q.metrics.QueueAge.WithLabelValues(name).Set(backlogs[name].age)
	}
	return nil
}

func (q *Queue) workOn(name string) {
	if _, known := q.names.LoadOrStore(name, true); known {
		return
	}
	err := q.river.Queues().Add(name, river.QueueConfig{MaxWorkers: workersPerQueue})
	if err != nil && !errors.Is(err, &river.QueueAlreadyAddedError{}) {
		q.log.Error("cannot work on a queue", "queue", name, "error", err)
		_ = q.river.Queues().Remove(context.Background(), name) // so that the next watch can add it
		q.names.Delete(name)
	}
}
