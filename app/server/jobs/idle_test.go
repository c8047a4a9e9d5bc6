package jobs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

// running starts a queue that does work for each testJob, until the test ends.
func running(t *testing.T, db *pgxpool.Pool, work func(context.Context, *river.Job[testJob]) error) *Queue {
	q := replica(t, db)
	Handle(q, work)
	ended := make(chan error)
	go func() { ended <- q.Run(t.Context()) }()
	t.Cleanup(func() { <-ended })
	return q
}

func add(t *testing.T, q *Queue, installations ...int64) {
	t.Helper()
	for _, id := range installations {
		if err := q.Add(t.Context(), testJob{Installation: id}); err != nil {
			t.Fatal(err)
		}
	}
}

func await(t *testing.T, done <-chan int64, count int) {
	t.Helper()
	for range count {
		select {
		case <-done:
		case <-time.After(time.Minute):
			t.Fatal("a job never ran")
		}
	}
}

// queryCounter counts all queries, and apart from them the polls.
type queryCounter struct{ all, polls atomic.Int64 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if c.all.Add(1); query.SQL == wakeQuery {
		c.polls.Add(1)
	}
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestIdleQueuesCostNothingAndStillWake(t *testing.T) {
	const installations, polls = 60, 5
	config, counter := pgtest.Pool(t).Config(), &queryCounter{}
	config.ConnConfig.Tracer = counter
	db, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	done := make(chan int64, installations)
	q := running(t, db, func(_ context.Context, job *river.Job[testJob]) error { done <- job.ID; return nil })
	for id := range int64(installations) {
		add(t, q, id)
	}
	await(t, done, installations)
	afterPolls := func() int64 {
		for until := counter.polls.Load() + polls; counter.polls.Load() < until; {
			time.Sleep(10 * time.Millisecond)
		}
		return counter.all.Load()
	}
	settled := afterPolls()
	if queries := afterPolls() - settled; queries >= installations {
		t.Errorf("%d idle queues made %d queries during %d polls", installations, queries, polls)
	}
	// No notification announces a job that becomes due, as a snoozed one does.
	if _, err := db.Exec(t.Context(), `UPDATE river_job SET state = 'available', finalized_at = NULL, scheduled_at = now() + '0.3s' WHERE id = 7`); err != nil {
		t.Fatal(err)
	}
	await(t, done, 1)
}

func TestJobsThatStepAsideFreeTheirWorkersAndSpendNoAttempt(t *testing.T) {
	var blocked atomic.Bool
	blocked.Store(true)
	done := make(chan int64, 2*workersPerQueue)
	q := running(t, pgtest.Pool(t), func(ctx context.Context, job *river.Job[testJob]) error {
		if job.ID <= workersPerQueue && blocked.Load() {
			StepAside(ctx)
			<-ctx.Done()
			return nil // even work that takes no notice is run again
		}
		if blocked.Store(false); job.Attempt == 1 {
			done <- job.ID
		}
		return nil
	})
	for range workersPerQueue + 1 {
		add(t, q, 1)
	}
	await(t, done, workersPerQueue+1)
}

// behindPooler returns a pool that reaches the test's database through pgbouncer.
func behindPooler(t *testing.T, mode string) *pgxpool.Pool {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		t.Skip("pgbouncer is not installed")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, direct := free.Addr().String(), pgtest.Pool(t).Config().ConnConfig
	free.Close()
	_, port, _ := strings.Cut(address, ":")
	config := fmt.Sprintf("[databases]\npooled = host=%s port=%d dbname=%s user=%s password=%s\n"+
		"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = %s\n",
		direct.Host, direct.Port, direct.Database, direct.User, direct.Password, port, mode)
	if os.Geteuid() == 0 {
		config += "user = nobody\n"
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	pooler := exec.CommandContext(t.Context(), program, file)
	if err := errors.Join(os.WriteFile(file, []byte(config), 0o600), pooler.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pooler.Wait() })
	db, err := pgxpool.New(t.Context(), "postgres://any@"+address+"/pooled?sslmode=disable")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	for tries := 0; db.Ping(t.Context()) != nil; tries++ {
		if time.Sleep(50 * time.Millisecond); tries > 400 {
			t.Fatal("pgbouncer did not start")
		}
	}
	return db
}

func TestOnlyAPoolerInSessionModeWillDo(t *testing.T) {
	for mode, want := range map[string]error{"session": nil, "transaction": ErrNoSessions} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			if err := CheckSessions(t.Context(), behindPooler(t, mode)); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}
