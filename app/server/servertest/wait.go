package servertest

import (
	"context"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Await waits until done reports true. Meanwhile it brings forward the jobs
// that wait to be tried again, so that no test sits through a back-off.
func (r *Rig) Await(what string, done func() bool) {
	r.T.Helper()
	ctx, pause := r.Context(), shortestPoll
	for hastened := time.Now(); !done(); pause = min(pause+pause/2, longestPoll) {
		if ctx.Err() != nil {
			r.T.Fatalf("gave up waiting for %s", what)
		}
		if time.Since(hastened) > hastenInterval {
			r.hasten(ctx)
			hastened = time.Now()
		}
		time.Sleep(pause)
	}
}

const (
	shortestPoll   = 2 * time.Millisecond
	longestPoll    = 20 * time.Millisecond
	hastenInterval = 100 * time.Millisecond
)

// hasten leaves late attempts their time, or a job would use them all up at once.
func (r *Rig) hasten(ctx context.Context) {
	_, _ = r.DB.Exec(ctx, `
		WITH due AS (
			UPDATE river_job SET state = 'available', scheduled_at = now()
			WHERE state IN ('available', 'retryable') AND scheduled_at > now() AND attempt BETWEEN 1 AND 5 RETURNING queue)
		SELECT pg_notify(current_schema() || '.river_insert', json_build_object('queue', queue)::text) FROM due`)
}

// Settle waits until no job is left, but for those that have been given up on for now.
func (r *Rig) Settle() {
	r.T.Helper()
	r.Await("the queue to empty", func() bool {
		for _, replica := range r.replicas {
			if replica.Parts != nil && (replica.Queue.IsWorking() || replica.Queue.Flush(r.T.Context()) != nil) {
				return false
			}
		}
		var busy bool
		err := r.DB.QueryRow(r.T.Context(), `
			SELECT EXISTS (SELECT FROM river_job WHERE finalized_at IS NULL AND (attempt <= 5 OR state = 'running'))`).Scan(&busy)
		return err == nil && !busy
	})
}

// Sweep runs the periodic sweeps now, and settles.
func (r *Rig) Sweep() {
	r.T.Helper()
	r.Must(r.Sweeper.Now(r.Context()))
	r.Settle()
}

// Expect settles, and ends the test unless the pull request's required check has this conclusion.
func (r *Rig) Expect(pull *githubsim.Pull, conclusion string) githubsim.CheckRun {
	r.T.Helper()
	r.Settle()
	run := pull.Check("plumbgate")
	if run.Conclusion != conclusion {
		r.T.Fatalf("the check of #%d concluded %q, want %q:\n%s", pull.Number, run.Conclusion, conclusion, run.Summary)
	}
	return run
}

// Entries returns the Org's events of one type, oldest first, without their snapshots.
func Entries[B chain.Body](r *Rig) (entries []store.Entry[B]) {
	r.T.Helper()
	for entry, err := range store.AllOf[B](r.Context(), r.Ledger, store.Query{Tenant: r.Org.Login, Oldest: true}) {
		r.Must(err)
		entries = append(entries, entry)
	}
	return entries
}
