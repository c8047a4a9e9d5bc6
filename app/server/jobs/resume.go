package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// suspendedRetention is how long a job waits for the access that it lost.
	suspendedRetention = 30 * 24 * time.Hour
	// A job that has used up its attempts gets one more each hour, for a week.
	lateRetryInterval = time.Hour
	lateRetrySpan     = 7 * 24 * time.Hour

	uniqueViolation = "23505"
)

// Resume queues again the unfinished jobs of repositories that are in reach: those
// that ended when access was lost, and those that an outage outlasted. Sweeps
// compare heads and tips, so they would never notice a missing comment or record.
//
// A job names its repository in the argument "repo". One that asked for fewer
// attempts than usual is left alone, since something else will ask for it again.
func (q *Queue) Resume(ctx context.Context, repos []int64) error {
	rows, _ := q.db.Query(ctx, `
		SELECT id FROM river_job
		WHERE state IN ('cancelled', 'discarded') AND max_attempts >= $2 AND args->>'repo' = ANY ($1::bigint[]::text[])
			AND (state = 'cancelled' OR finalized_at < now() - $3::interval AND created_at > now() - $4::interval)
		ORDER BY id`, repos, maxAttempts, lateRetryInterval, lateRetrySpan)
	unfinished, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	for _, id := range unfinished {
		err = errors.Join(err, q.resume(ctx, id))
	}
	return err
}

func (q *Queue) resume(ctx context.Context, id int64) error {
	_, err := q.river.JobRetry(ctx, id)
	if conflict, ok := errors.AsType[*pgconn.PgError](err); ok && conflict.Code == uniqueViolation {
		_, err = q.river.JobDelete(ctx, id) // an equal job is waiting
	}
	if err != nil {
		return fmt.Errorf("resume job %d: %w", id, err)
	}
	return nil
}
