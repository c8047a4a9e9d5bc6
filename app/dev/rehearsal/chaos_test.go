package rehearsal_test

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

var (
	chaosEvents = flag.Int("events", 60, "how many pull request events TestChaos sends")
	chaosForges = flag.String("forges", "github", "the forges that TestChaos runs on, comma-separated")
	chaosSeed   = flag.Uint64("seed", 1, "the seed of TestChaos's people and faults")
)

// TestChaos has people work on pull requests while everything else fails, then
// lets the faults end and expects every pull request to come right by itself.
func TestChaos(t *testing.T) {
	t.Parallel()
	for forge := range strings.SplitSeq(*chaosForges, ",") {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			runChaos(t, forge)
		})
	}
}

func runChaos(t *testing.T, forge string) {
	server(t)                                                    // the build does not count against the deadline
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt) // so that Ctrl-C leaves nothing running
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 8*time.Minute+time.Duration(*chaosEvents)*time.Second)
	defer cancel()
	pg := startPostgres(t)
	stage, shop := newStageOf(t, forge, "DATABASE_URL="+pg.URL, "PLUMBGATE_SWEEP_INTERVAL=3s")
	victim := startReplica(t, stage)
	replicas := []*rehearsal.Replica{startReplica(t, stage)}
	sim, dice := stage.Forge, rand.New(rand.NewPCG(*chaosSeed, 0))
	people := newCrowd(sim, shop, dice)

	sim.SetChaos(mishap.Chaos{
		Seed: *chaosSeed, ServerError: 0.02, RateLimit: 0.01, DoneButFailed: 0.1,
		Drop: 0.05, Lose: 0.02, Repeat: 0.1, Delay: 0.15,
	})
	shutOut, letBackIn := lockout(sim)
	acts := []func(){
		func() { killMidJob(ctx, t, people, victim) },
		func() { replicas = append(replicas, startReplica(t, stage)) },
		func() { people.repos[0].Rename("store") },
		shutOut,
		letBackIn,
		func() { restartPostgres(t, people, pg); people.market.insist(ctx, t) },
		func() { restorePostgres(t, stage, pg, replicas) },
		func() {},
	}
	for i, act := range acts {
		for people.events < *chaosEvents*(i+1)/len(acts) {
			check(t, ctx.Err())
			people.act()
			people.pace(ctx)
		}
		act()
	}
	people.market.showMerges()
	late := sim.Release()
	dice.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	deliver(late)
	people.pace(ctx)
	sim.SetChaos(mishap.Chaos{})
	deliver(sim.Release())

	// Right once is not enough: a job that is still waiting could undo it.
	calm := time.Now()
	ledger := store.New(pgtest.Connect(t, pg.URL), store.Options{})
	problems := func() []string { return append(people.problems(), people.market.falseRecords(t, ledger)...) }
	slowest := awaitRest(ctx, problems)
	t.Logf("waited %.1f s after the last fault, in the end for %q", time.Since(calm).Seconds(), slowest)
	if err := awaitIdle(ctx, pg.URL); err != nil {
		t.Errorf("the queue did not drain: %v", err)
	}
	for _, problem := range append(problems(), people.wrongPasses()...) {
		t.Error(problem)
	}
	for _, verb := range []string{"verify", "replay"} {
		printed, err := stage.Command(t.Context(), "ledger", verb)
		check(t, err)
		t.Log(printed)
	}
	reportFaults(t, people)
}

func deliver(events []func()) {
	for _, send := range events {
		send()
	}
}

// lockout takes the server's access away for a while: on GitHub by suspending an
// installation, and on GitLab by refusing its token.
func lockout(sim anyforge.Forge) (begin, end func()) {
	if github, ok := sim.(*anyforge.GitHub); ok {
		installation := github.Installations[rehearsal.Tenants[1]]
		return installation.Suspend, installation.Unsuspend
	}
	var withdraw func()
	return func() { withdraw = sim.Inject(mishap.Fault{Times: -1, Status: http.StatusUnauthorized}) }, func() { withdraw() }
}

// threadRoute is where the server begins threads on lines.
func threadRoute(sim anyforge.Forge) string {
	return map[string]string{"GitHub": "/reviews", "GitLab": "/discussions"}[sim.Name()]
}

// awaitRest waits until no problem is left, or none has gone for a minute and a half.
// It returns the last that it saw.
func awaitRest(ctx context.Context, problems func() []string) (last []string) {
	fewest, since := math.MaxInt, time.Now()
	for ; fewest > 0 && ctx.Err() == nil && time.Since(since) < 90*time.Second; time.Sleep(200 * time.Millisecond) {
		left := problems()
		if len(left) > 0 {
			last = left
		}
		if len(left) < fewest {
			fewest, since = len(left), time.Now()
		}
	}
	return last
}

// longestRequest is when a forge cuts a request off. None is carried out after its
// sender has given up on it and sent another.
const longestRequest = 10 * time.Second

// killMidJob kills a replica while jobs wait on the forge for a write that will be
// carried out with nobody to hear of it.
func killMidJob(ctx context.Context, t *testing.T, people *crowd, victim *rehearsal.Replica) {
	const jobs = 4 // on either replica
	arrived, killed := make(chan struct{}, jobs), make(chan struct{})
	defer close(killed)
	defer people.sim.Inject(mishap.Fault{Method: "POST", Path: threadRoute(people.sim), Times: jobs, Before: func() {
		arrived <- struct{}{}
		select {
		case <-killed:
		case <-time.After(longestRequest):
		}
	}})()
	for range jobs {
		people.open(rehearsal.LogTaxID)
	}
	for range jobs {
		select {
		case <-arrived:
		case <-ctx.Done():
			t.Fatal("no reviews were posted")
		}
	}
	victim.Kill()
}

// restartPostgres also takes a backup, while Postgres is down.
func restartPostgres(t *testing.T, people *crowd, pg *postgres) {
	people.open(rehearsal.CrashParser)
	check(t, pg.Close())
	for range 3 {
		people.act()
	}
	pg.backup = filepath.Join(t.TempDir(), "backup")
	copyFolder(t, pg.dir, pg.backup)
	pg.start(t)
}

func restorePostgres(t *testing.T, stage *rehearsal.Stage, pg *postgres, replicas []*rehearsal.Replica) {
	for _, replica := range replicas {
		replica.Kill()
	}
	check(t, pg.Close())
	check(t, os.RemoveAll(pg.dir))
	copyFolder(t, pg.backup, pg.dir)
	pg.start(t)
	for range replicas {
		startReplica(t, stage)
	}
}

// copyFolder keeps owners and modes, which Postgres insists on.
func copyFolder(t *testing.T, from, to string) {
	if out, err := exec.Command("cp", "-Rp", from, to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// awaitIdle waits until the jobs that exist now have ended. Sweeps add more for ever.
func awaitIdle(ctx context.Context, database string) error {
	db, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer db.Close(context.Background())
	for range 3 { // a job can add another, which can add another
		var last int64
		if err := db.QueryRow(ctx, "SELECT max(id) FROM river_job").Scan(&last); err != nil {
			return err
		}
		for busy := true; busy; time.Sleep(100 * time.Millisecond) {
			if err := db.QueryRow(ctx, "SELECT EXISTS (SELECT FROM river_job WHERE id <= $1 AND finalized_at IS NULL)", last).Scan(&busy); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportFaults fails a run in which the faults never struck.
func reportFaults(t *testing.T, people *crowd) {
	statuses := map[int]int{}
	for _, call := range people.sim.Calls() {
		statuses[call.Status]++
		// A push can take a review's commit or lines away just before it is posted.
		invalid := call.Status == http.StatusUnprocessableEntity || call.Status == http.StatusBadRequest
		if invalid && !strings.HasSuffix(call.Route, threadRoute(people.sim)) {
			t.Errorf("%s %s was refused as invalid", call.Method, call.Route)
		}
	}
	failed := len(slices.DeleteFunc(people.sim.Deliveries(), func(d anyforge.Delivery) bool { return d.Status/100 == 2 }))
	t.Logf("seed %d: %d events on %d pull requests; %d deliveries failed; the forge's answers by status: %v",
		*chaosSeed, people.events, len(people.pulls), failed, statuses)
	if failed == 0 || statuses[502] == 0 || statuses[429] == 0 {
		t.Error("some kind of fault never struck")
	}
}
