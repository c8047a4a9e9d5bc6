package jobs

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// A job is tried after half a second, then twice as late each time, for about
// an hour and a half. People hear of its failure after about a quarter of a minute.
const (
	firstRetry    = 500 * time.Millisecond
	longestRetry  = 10 * time.Minute
	maxAttempts   = 20
	quietAttempts = 5
	// slowAttempt is how long one attempt may take and still fail quietly.
	slowAttempt = time.Minute
)

type backoff struct{}

func (backoff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(firstRetry<<min(max(job.Attempt-1, 0), maxAttempts), longestRetry))
}

// Failing reports whether err has outlasted a passing fault, so that whoever
// waits for the job should be told.
func Failing(job *rivertype.JobRow, err error) bool {
	_, limited := forge.DelayedUntil(err)
	slow := job.AttemptedAt != nil && time.Since(*job.AttemptedAt) > slowAttempt
	return err != nil && (job.Attempt > quietAttempts || slow) && !limited && !errors.Is(err, forge.ErrUninstalled) && !errors.Is(err, ErrNotYet)
}

// ErrNotYet has a job run again, at no cost in attempts. The older the job, the
// longer it waits, so that a long wait does not use up GitHub's quota.
var ErrNotYet = errors.New("waiting for another job")

func pause(job *rivertype.JobRow) time.Duration {
	return min(max(time.Since(job.CreatedAt)/4, 250*time.Millisecond), 15*time.Second)
}

// maxDeaths is more than restarts alone are likely to inflict on one job.
const maxDeaths = 4

// Guard runs a job's work, and turns a panic into an error. It refuses work
// during which several replicas have died, so that it cannot take down the rest.
func Guard(job *rivertype.JobRow, work func() error) (err error) {
	// Any other attempt has left an error behind.
	if deaths := job.Attempt - 1 - len(job.Errors); deaths > maxDeaths {
		return fmt.Errorf("the server stopped abruptly %d times while working on this", deaths)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// supervise gives every job the same answer to a forge's refusals.
func (q *Queue) supervise(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a := q.attempts.begin(job, cancel)
	succeeded := false // as it stays in a panic
	defer func() { a.end(succeeded) }()
	err := work(context.WithValue(ctx, attemptKey{}, a))
	if cause := context.Cause(ctx); errors.Is(cause, ErrNotYet) {
		err = cause
	}
	outcome := "failed"
	until, limited := forge.DelayedUntil(err)
	switch {
	case err == nil:
		outcome, succeeded = "done", true
	case limited:
		// A snooze spends no attempt and frees the worker.
		outcome, err = "waiting", river.JobSnooze(max(time.Until(until), firstRetry))
	case errors.Is(err, ErrNotYet):
		outcome, err = "waiting", river.JobSnooze(pause(job))
	case errors.Is(err, &river.JobSnoozeError{}):
		outcome = "waiting"
	case errors.Is(err, forge.ErrUninstalled):
		// It waits for [Queue.Resume].
		outcome, err = "dropped", river.JobCancel(err)
	default:
		q.log.Warn("job failed", "kind", job.Kind, "job", job.ID, "attempt", job.Attempt, "error", err)
	}
	q.metrics.Jobs.WithLabelValues(job.Kind, outcome).Inc()
	return err
}
