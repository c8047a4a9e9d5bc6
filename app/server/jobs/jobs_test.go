package jobs

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

func TestMain(m *testing.M) {
	defer pgtest.Hold()()
	m.Run()
}

func replica(t *testing.T, db *pgxpool.Pool) *Queue {
	t.Helper()
	q, err := New(db, metrics.New(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(q.session.close)
	return q
}

func TestTurnsExcludeGoroutinesAndReplicas(t *testing.T) {
	db := pgtest.Pool(t)
	replicas := []*Queue{replica(t, db), replica(t, db)}
	var inside atomic.Int32
	var group errgroup.Group
	for i := range 16 {
		group.Go(func() error {
			return replicas[i%2].InTurn(t.Context(), "one", func(ctx context.Context) error {
				defer inside.Add(-1)
				if inside.Add(1) > 1 {
					return errors.New("two have the turn")
				}
				time.Sleep(5 * time.Millisecond)
				return replicas[0].InTurn(ctx, "another", func(context.Context) error { return nil })
			})
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestLostSessionEndsItsTurns(t *testing.T) {
	db := pgtest.Pool(t)
	q := replica(t, db)
	err := q.InTurn(t.Context(), "one", func(ctx context.Context) error {
		if _, err := db.Exec(ctx, `SELECT pg_terminate_backend($1, 10000)`, q.session.conn.PgConn().PID()); err != nil {
			return err
		}
		_ = q.session.keepAlive(ctx)
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, errSessionLost) {
		t.Errorf("got %v", err)
	}
	if err := q.InTurn(t.Context(), "one", func(context.Context) error { return nil }); err != nil {
		t.Errorf("with a new session: %v", err)
	}
}

type testJob struct{ Installation int64 }

func (testJob) Kind() string { return "test" }

func (j testJob) InsertOpts() river.InsertOpts { return Urgent(j.Installation) }

func TestDrainingReplicaKeepsItsJobAndMayAddToANewQueue(t *testing.T) {
	db := pgtest.Pool(t)
	q, other := replica(t, db), replica(t, db)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	Handle(q, func(ctx context.Context, _ *river.Job[testJob]) error {
		stop()
		time.Sleep(100 * time.Millisecond)
		return errors.Join(other.rescue(ctx), q.Add(ctx, testJob{Installation: 2}))
	})
	if err := errors.Join(q.Add(ctx, testJob{Installation: 1}), q.Run(ctx)); err != nil {
		t.Fatal(err)
	}
	wantStates(t, db, "completed available")
}

func TestOwnJobIsRescuedOnlyIfNobodyIsRunningIt(t *testing.T) {
	db := pgtest.Pool(t)
	q := replica(t, db)
	q.attempts.begin(&rivertype.JobRow{ID: 1}, nil)
	_, err := db.Exec(t.Context(), `
		INSERT INTO river_job (kind, args, state, attempt, max_attempts, attempted_by, attempted_at)
		SELECT 'test', '{}', 'running', 1, 1, ARRAY[$1], now() - age FROM unnest('{1m, 1m, 0s}'::interval[]) age`, q.session.replica)
	if err := errors.Join(err, q.rescue(t.Context())); err != nil {
		t.Fatal(err)
	}
	wantStates(t, db, "running available running")
}

func wantStates(t *testing.T, db *pgxpool.Pool, want string) {
	t.Helper()
	var states string
	err := db.QueryRow(t.Context(), `SELECT string_agg(state::text, ' ' ORDER BY id) FROM river_job`).Scan(&states)
	if err != nil || states != want {
		t.Errorf("states %q, %v; want %q", states, err, want)
	}
}

func TestPanicIsAnError(t *testing.T) {
	err := Guard(&rivertype.JobRow{Attempt: 1}, func() error { panic("a fault") })
	if err == nil || !strings.HasPrefix(err.Error(), "internal error: a fault\n") {
		t.Errorf("got %v", err)
	}
}

func TestOneSlowAttemptIsALastingFailure(t *testing.T) {
	for took, want := range map[time.Duration]bool{time.Second: false, 8 * time.Minute: true} {
		job := &rivertype.JobRow{Attempt: 1, AttemptedAt: new(time.Now().Add(-took))}
		if Failing(job, context.DeadlineExceeded) != want || Failing(job, ErrNotYet) {
			t.Errorf("after %s, want failing = %v", took, want)
		}
	}
}
