package server_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/ledger/chain"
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
