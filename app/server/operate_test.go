package server_test

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestNoSecretReachesLogsChecksJobsOrTheCache(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Leak()), "failure")
	r.GitHub.Inject(githubsim.Fault{Path: "/info/refs", Times: -1, Status: http.StatusUnauthorized})
	kept := r.Expect(r.Open(r.Clean()), "failure").Summary + r.Logs()

	var jobs string
	r.Must(r.DB.QueryRow(r.Context(), `SELECT string_agg(j::text, '') FROM river_job j`).Scan(&jobs))
	kept += jobs
	r.Must(filepath.WalkDir(filepath.Join(r.Settings.DataDir, "git"), func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		kept += string(content)
		return err
	}))
	wantIn(t, kept, "job failed", "repositoryformatversion")

	app := r.GitHub.App()
	secrets := []string{app.WebhookSecret, app.ClientSecret, strings.Split(string(app.PrivateKey), "\n")[1]}
	for _, token := range r.GitHub.Tokens() {
		secrets = append(secrets, token, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	}
	for _, secret := range secrets {
		if strings.Contains(kept, secret) {
			t.Errorf("%.12s... was kept", secret)
		}
	}
}

func TestMetricsShowVerdictsQueuesAndDeliveries(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Leak()), "failure")
	metrics := r.Metrics()
	wantIn(t, metrics, `plumbgate_verdicts_total{decision="refused"} 1`, `plumbgate_queue_age_seconds{queue="installation-`,
		`plumbgate_deliveries_total{outcome="stored"}`, "plumbgate_verdict_seconds_count 1", `plumbgate_github_requests_total{status="201"}`)
	// Anyone can read them.
	for _, name := range []string{r.Org.Login, "shop", r.Alice.Login} {
		if strings.Contains(metrics, name) {
			t.Errorf("the metrics name %q", name)
		}
	}
}

func TestUnguardedLedgerIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	_, err := r.DB.Exec(r.Context(), `ALTER TABLE evidence DISABLE TRIGGER ALL`)
	r.Must(err)
	r.Start()
	alive, _ := r.Get("/healthz")
	ready, why := r.Get("/readyz")
	if alive != http.StatusOK || ready != http.StatusServiceUnavailable || !strings.Contains(why, "evidence") {
		t.Errorf("healthz %d, readyz %d: %s", alive, ready, why)
	}
}

func TestAReplicaWithAnUnregisteredKeyTakesNoJobs(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	first, folder := r.Replica, t.TempDir()
	stranger := r.Start(func(s *server.Server) { s.Settings.DataDir = folder })
	for range 4 {
		r.Expect(r.Open(r.Leak()), "failure")
	}
	if status, why := stranger.Get("/readyz"); status != http.StatusServiceUnavailable || !strings.Contains(why, "not registered") {
		t.Errorf("readyz %d: %s", status, why)
	}
	wantNone(t, r.Logs(), "job failed")

	signer, err := chain.LoadSigner((&settings.Storage{DataDir: folder}).KeyFile())
	r.Must(err)
	r.Must(first.Gate.Ledger.AddKey(r.Context(), signer, "operator"))
	first.Stop()
	r.Expect(r.Open(r.Unmapped()), "action_required")
}
