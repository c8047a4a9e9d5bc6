package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river/rivertype"
)

// slowWorkers is how many of a queue's workers may be busy with slow work at once.
const slowWorkers = workersPerQueue / 2

// attempts are those that a replica is making, or has ended within [handover].
type attempts struct {
	mu  sync.Mutex
	all map[*attempt]bool
}

// An attempt is one run of a job.
type attempt struct {
	among  *attempts
	job    *rivertype.JobRow
	cancel context.CancelCauseFunc

	// These are guarded by among's lock.
	running, slow bool
	// unflushed marks a success that the database may not know of yet.
	unflushed bool
}

type attemptKey struct{}

func (s *attempts) begin(job *rivertype.JobRow, cancel context.CancelCauseFunc) *attempt {
	a := &attempt{among: s, job: job, cancel: cancel, running: true}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		s.all = map[*attempt]bool{}
	}
	s.all[a] = true
	return a
}

func (a *attempt) end(succeeded bool) {
	s := a.among
	s.mu.Lock()
	defer s.mu.Unlock()
	a.running, a.slow, a.unflushed = false, false, succeeded
	time.AfterFunc(handover, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.all, a)
	})
}

// jobs returns the ids of the jobs of the attempts that pick chooses. Pick runs under the lock.
func (s *attempts) jobs(pick func(*attempt) bool) []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := []int64{}
	for a := range s.all {
		if pick(a) {
			ids = append(ids, a.job.ID)
		}
	}
	return ids
}

// StepAside ends the attempt of the job that ctx belongs to, as [ErrNotYet] does,
// so that its worker can do other work. It is for code too deep to return an
// error that is sure to be passed on. Outside a job it does nothing.
func StepAside(ctx context.Context) {
	if a, inJob := ctx.Value(attemptKey{}).(*attempt); inJob {
		a.cancel(ErrNotYet)
	}
}

// MarkSlow tells that the job which ctx belongs to will hold its worker for long.
// If half of its queue's workers are already held like that, it steps aside.
func MarkSlow(ctx context.Context) {
	if a, inJob := ctx.Value(attemptKey{}).(*attempt); inJob && !a.takeSlowWorker() {
		a.cancel(ErrNotYet)
	}
}

func (a *attempt) takeSlowWorker() bool {
	a.among.mu.Lock()
	defer a.among.mu.Unlock()
	taken := 0
	for other := range a.among.all {
		if other != a && other.slow && other.job.Queue == a.job.Queue {
			taken++
		}
	}
	a.slow = taken < slowWorkers
	return a.slow
}

// IsWorking reports whether this replica is running a job.
func (q *Queue) IsWorking() bool {
	return len(q.attempts.jobs(func(a *attempt) bool { return a.running })) > 0
}

// Flush stores now that this replica's jobs have succeeded, and wakes the queues that
// have work. Either happens by itself within a quarter of a second, which is
// long only for a caller that waits for the queues to empty again and again.
func (q *Queue) Flush(ctx context.Context) error {
	succeeded := q.attempts.jobs(func(a *attempt) bool {
		unflushed := a.unflushed
		a.unflushed = false
		return unflushed
	})
	if len(succeeded) == 0 {
		return nil
	}
	_, err := q.db.Exec(ctx, `
		WITH flushed AS (
			UPDATE river_job SET state = 'completed', finalized_at = now()
			WHERE id IN (SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED))`+wakeQuery, succeeded)
	return err
}
