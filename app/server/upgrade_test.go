package server_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/command"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/kms/kmstest"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

// releasedSchema is the last migration of release 1.0.0.
const releasedSchema = 4

// loadRelease gives the rig the database and the signing key of a server of release 1.0.0.
func loadRelease(r *servertest.Rig) {
	address := pgtest.Empty(r.T)
	r.Settings.DatabaseURL, r.DB = settings.Secret(address), pgtest.Connect(r.T, address)
	queue, err := rivermigrate.New(riverpgxv5.New(r.DB), nil)
	r.Must(err)
	_, err = queue.Migrate(r.Context(), rivermigrate.DirectionUp, nil)
	r.Must(err)
	schema, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(r.DB), os.DirFS("../../migrations"))
	r.Must(err)
	defer schema.Close()
	_, err = schema.UpTo(r.Context(), releasedSchema)
	r.Must(err)

	rows, err := os.ReadFile("../../testdata/database/1.0.0.sql")
	r.Must(err)
	// The account and the branch are those of today's simulator.
	_, err = r.DB.Exec(r.Context(), string(rows)+fmt.Sprintf(`UPDATE installation SET account_id = %d; UPDATE branch_tip SET tip = '%s'`, r.Org.ID, r.Shop.Tip("main")))
	r.Must(err)

	key, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	r.Must(err)
	r.Settings.SigningKeyFile = filepath.Join(r.T.TempDir(), "signing-key.pem")
	r.Must(os.WriteFile(r.Settings.SigningKeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

func TestADatabaseOfTheFirstReleaseGoesOn(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	store := r.NewRepo(r.Org, "store", r.ShopFiles())
	loadRelease(r)
	var length int64
	r.Must(r.DB.QueryRow(r.Context(), `SELECT max(seq) FROM evidence WHERE tenant = 'acme'`).Scan(&length))
	rows, _ := r.DB.Query(r.Context(), `SELECT tenant, repo_id, pull, head, base_ref, verdict_seq FROM standing ORDER BY pull`)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByNameLax[results.Standing])
	r.Must(err)
	r.Start()

	pull := store.Open(githubsim.Proposal{Change: r.Clean()})
	r.Expect(pull, "success")
	pull.Squash(r.Bob)
	r.Settle()
	merges := servertest.Entries[chain.Merge](r)
	if len(merges) != 2 || merges[0].Seq > length || merges[1].Seq <= length || len(servertest.Entries[chain.Gap](r)) > 0 {
		t.Errorf("the chain had %d events, and its merges are now %+v", length, merges)
	}

	for i, want := range []forge.Conclusion{forge.Success, forge.Failure, forge.Success} {
		if report, err := r.Results.Report(r.Context(), stored[i]); err != nil || report.Conclusion() != want {
			t.Errorf("the stored #%d concludes %q, want %q: %v", stored[i].Pull, report.Conclusion(), want, err)
		}
	}

	_, err = r.Ledger.Verify(r.Context(), chain.Verifier{Tenant: "acme"})
	r.Must(err)
	var stuck []string
	r.Must(r.DB.QueryRow(r.Context(), `SELECT coalesce(array_agg(kind), '{}') FROM river_job WHERE finalized_at IS NULL AND kind = 'delivery'`).Scan(&stuck))
	if len(stuck) > 0 {
		t.Errorf("jobs are left: %s", strings.Join(stuck, ", "))
	}
}

func TestALedgerOfTheFirstReleaseMovesToKMS(t *testing.T) {
	service, r, dir := kmstest.Start(t), servertest.Prepare(t), t.TempDir()
	store := r.NewRepo(r.Org, "store", r.ShopFiles())
	loadRelease(r)
	t.Chdir(dir)
	execute := func(line string) (code int, output string) {
		var out strings.Builder
		if args := strings.Fields(line); args[0] == "plumbgate" {
			code = cli.Main(&cli.Session{Context: r.Context(), Out: &out, Err: &out, Dir: dir}, args[1:])
		} else {
			code = command.Main(&command.Session{Context: r.Context(), Out: &out, Err: &out}, args[1:])
		}
		return code, out.String()
	}
	run := func(line, says string) string {
		t.Helper()
		code, out := execute(line)
		if code != 0 || !strings.Contains(out, says) {
			t.Fatalf("%s: exit %d: %s", line, code, out)
		}
		return out
	}
	t.Setenv("DATABASE_URL", string(r.Settings.DatabaseURL))
	t.Setenv("PLUMBGATE_DATA_DIR", r.Settings.DataDir)
	t.Setenv("PLUMBGATE_SIGNING_KEY_FILE", r.Settings.SigningKeyFile)
	old, kept := run("plumbgate-server ledger key", "ed25519:"), run("plumbgate-server ledger checkpoint --tenant acme", "")
	run("plumbgate-server ledger export -o all.jsonl", "")
	_, before := execute("plumbgate verify all.jsonl --key " + old)
	run("plumbgate-server ledger add-key --kms "+kmstest.Alias, service.Public.String()+" may now sign")
	r.Must(os.Remove(r.Settings.SigningKeyFile))
	r.Settings.SigningKeyFile, r.Settings.SigningKMSKey = "", kmstest.ARN
	t.Setenv("PLUMBGATE_SIGNING_KEY_FILE", "")
	t.Setenv("PLUMBGATE_SIGNING_KMS_KEY", kmstest.Alias)
	r.Start()
	second := r.Start()
	run("plumbgate-server ledger retire-key "+old, "is retired")

	service.Disabled.Store(true)
	pull := store.Open(githubsim.Proposal{Change: r.Leak()})
	check := r.Expect(pull, "failure")
	_, report := r.SignIn(r.Dana).Post("/report/acme", url.Values{"format": {"csv"}})
	r.Await("the key's metric", func() bool {
		return strings.Contains(second.Metrics(), "plumbgate_signing_key_expiry_timestamp_seconds 1")
	})
	service.Disabled.Store(false)
	if _, err := os.Stat(r.Settings.KeyFile()); err == nil {
		t.Error("a key lies in the data folder")
	}

	r.Must(os.WriteFile("kept.txt", []byte(kept+check.Summary), 0o600))
	r.Must(os.WriteFile("report.csv", []byte(report), 0o600))
	root := run("plumbgate-server ledger key", service.Public.String())
	run("plumbgate-server ledger verify --checkpoint kept.txt", "checkpoints met: 2")
	run("plumbgate-server ledger export -o all.jsonl", "")
	run("plumbgate verify report.csv --key "+root, "verified the report")
	// The stored verdicts have no kernel, so today's engine replays them and differs, as it did before the move.
	_, verified := execute("plumbgate verify all.jsonl --checkpoint kept.txt --key " + root)
	if !strings.Contains(verified, "checkpoints met: 2") || strings.Contains(verified, "BROKEN") || strings.Count(verified, " differs") != strings.Count(before, " differs") {
		t.Errorf("the bundle gave:\n%s\nand before the move:\n%s", verified, before)
	}
	run("plumbgate-server ledger export --tenant _platform -o platform.jsonl", "")
	run("plumbgate verify platform.jsonl --key "+root, "_platform: verified")
	run("plumbgate-server ledger verify --key "+old, "acme: verified")
}
