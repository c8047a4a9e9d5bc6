package server_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

func wantNotReady(t *testing.T, r *servertest.Rig, cause string) {
	t.Helper()
	if status, why := r.Get("/readyz"); status != http.StatusServiceUnavailable || !strings.Contains(why, cause) {
		t.Errorf("readyz %d: %s; want 503 with %q", status, why, cause)
	}
}

func TestReadinessNeedsADiskAndTheRightTime(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Settle()
	if status, why := r.Get("/readyz"); status != http.StatusOK {
		t.Fatalf("readyz %d: %s", status, why)
	}

	r.Gate.Metrics.NoteGitHubClock(http.Header{"Date": {time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat)}})
	wantNotReady(t, r, "clock differs from that of GitHub")
	r.Expect(r.Open(r.Clean()), "success") // whose answers have the right time
	if status, why := r.Get("/readyz"); status != http.StatusOK {
		t.Errorf("readyz %d: %s", status, why)
	}

	r.Must(os.Rename(r.Settings.DataDir, r.Settings.DataDir+".gone"))
	wantNotReady(t, r, "the data folder cannot be written")
	r.Must(os.Rename(r.Settings.DataDir+".gone", r.Settings.DataDir))
}

func TestDatabaseWithAnotherTimeIsNotReady(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	_, err := r.DB.Exec(r.Context(), `
		CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + '5 minutes';
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$`)
	r.Must(err)
	r.Start()
	wantNotReady(t, r, "clock differs from that of the database by 5m0s")
}

func TestMetricsAreNotPublic(t *testing.T) {
	t.Parallel()
	if _, page := servertest.New(t).Get("/metrics"); strings.Contains(page, "plumbgate_cache_bytes") {
		t.Error("the public port serves the metrics")
	}
}

func TestSlowFetchHoldsUpNoOtherRepository(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	other := r.NewRepo(r.Org, "other", r.ShopFiles())
	r.Settle()
	stalled := make(chan struct{})
	finish := sync.OnceFunc(func() { close(stalled) })
	defer finish()
	r.GitHub.Inject(githubsim.Fault{Path: "/shop.git/info/refs", Times: -1, Before: func() { <-stalled }})
	var waiting []*githubsim.Pull
	for i := range 9 { // one more than the account has workers
		waiting = append(waiting, r.Open(r.Append(servertest.Persist, fmt.Sprintf("# %d\n", i))))
	}
	quick := other.Open(githubsim.Proposal{Change: r.Clean()})
	r.Await("the other repository's check", func() bool { return quick.Check("plumbgate").Conclusion == "success" })
	finish()
	for _, pull := range waiting {
		r.Expect(pull, "success")
	}
}
