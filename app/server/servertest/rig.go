// Package servertest runs real servers in the test's process, on a real
// Postgres and against the GitHub simulator.
//
// A package that uses it has
//
//	func TestMain(m *testing.M) { servertest.Main(m) }
package servertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

// Main runs a package's tests. The test binary is also the parser's child process.
func Main(m *testing.M) {
	lang.ServeIfChild()
	debug.SetGCPercent(400) // a test's heap is small, and would be collected all the time
	defer pgtest.Hold()()
	m.Run()
}

// patience is far above what anything should take, for a busy machine's sake.
const patience = 90 * time.Second

// A Rig is a GitHub with the sample shop on it, a database, and the servers between them.
type Rig struct {
	// Replica is the first server that was started.
	*Replica
	T  testing.TB
	DB *pgxpool.Pool

	GitHub *githubsim.Sim
	// Org owns the App and the Shop, whose default branch requires the check.
	Org          *githubsim.Account
	Shop         *githubsim.Repo
	Installation *githubsim.Installation
	// Alice, Bob and Carol may write to the Shop. Dana owns the Org.
	Alice, Bob, Carol, Dana *githubsim.Account

	// Settings are those of the next server to start. Its sweeps come only when asked for.
	Settings settings.Settings

	replicas []*Replica
	ahead    atomic.Int64
	logs     logBuffer
}

// New returns a rig with one server running and the App installed.
func New(t testing.TB, configure ...func(*server.Server)) *Rig {
	t.Helper()
	r := Prepare(t)
	r.Start(configure...)
	r.Settle()
	return r
}

// Prepare returns a rig whose App is installed, with no server yet.
func Prepare(t testing.TB) *Rig {
	t.Helper()
	sim, address := githubsim.New(t), pgtest.URL(t)
	r := &Rig{
		T: t, DB: pgtest.Connect(t, address), GitHub: sim, Org: sim.App().Owner,
		Alice: sim.User("alice"), Bob: sim.User("bob"), Carol: sim.User("carol"), Dana: sim.User("dana"),
	}
	r.Org.AddOwner(r.Dana)
	r.Shop = r.NewRepo(r.Org, "shop", r.ShopFiles())
	r.Installation = sim.Install(r.Org)

	app, dir := sim.App(), t.TempDir()
	r.Settings = settings.Settings{
		Storage:   settings.Storage{DatabaseURL: settings.Secret(address), DataDir: filepath.Join(dir, "data")},
		GitHubURL: sim.URL, AppID: app.ID, AppKeyFile: filepath.Join(dir, "app.pem"), ClientID: app.ClientID,
		WebhookSecret: settings.Secret(app.WebhookSecret), ClientSecret: settings.Secret(app.ClientSecret),
		CacheMB: 1024, SweepInterval: time.Hour,
	}
	r.Must(os.WriteFile(r.Settings.AppKeyFile, app.PrivateKey, 0o600))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the servers logged:\n%s", r.Logs())
		}
	})
	return r
}

// NewRepo makes a repository that is set up like the Shop.
func (r *Rig) NewRepo(owner *githubsim.Account, name string, files githubsim.Files) *githubsim.Repo {
	repo := r.GitHub.CreateRepo(owner, name, files)
	for _, person := range []*githubsim.Account{r.Alice, r.Bob, r.Carol} {
		repo.Grant(person, githubsim.Write)
	}
	repo.Protect(githubsim.DefaultBranch, "plumbgate")
	return repo
}

// ShopFiles returns a fresh copy of the sample shop's files.
func (r *Rig) ShopFiles() githubsim.Files {
	_, here, _, _ := runtime.Caller(0)
	files, err := githubsim.ReadFiles(filepath.Join(filepath.Dir(here), "..", "..", "..", "testdata", "shop"))
	r.Must(err)
	return files
}

// Advance moves the clock by which the servers expire waivers.
func (r *Rig) Advance(d time.Duration) { r.ahead.Add(int64(d)) }

// Now reads that clock.
func (r *Rig) Now() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }

// Context ends with the test, or when the rig's patience does.
func (r *Rig) Context() context.Context {
	ctx, cancel := context.WithTimeout(r.T.Context(), patience)
	r.T.Cleanup(cancel)
	return ctx
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Backup dumps the database as the docs say to. The function it returns stops the
// first server, restores the dump into a new database, and starts a server on that.
func (r *Rig) Backup() (restore func()) {
	r.T.Helper()
	if _, err := exec.LookPath("pg_dump"); err != nil {
		r.T.Skip("pg_dump is not installed")
	}
	run := func(program string, args ...string) {
		if out, err := exec.CommandContext(r.Context(), program, args...).CombinedOutput(); err != nil {
			r.T.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	dump := filepath.Join(r.T.TempDir(), "plumbgate.dump")
	run("pg_dump", "--format=custom", "--file="+dump, string(r.Settings.DatabaseURL))
	return func() {
		r.Stop()
		address := pgtest.Empty(r.T)
		run("pg_restore", "--single-transaction", "--dbname="+address, dump)
		r.Settings.DatabaseURL, r.DB = settings.Secret(address), pgtest.Connect(r.T, address)
		r.Start()
	}
}
