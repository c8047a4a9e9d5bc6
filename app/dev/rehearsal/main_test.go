package rehearsal_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal/demo"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/ledger/localpg"
)

const shopDir = "../../../testdata/shop"

func TestMain(m *testing.M) {
	os.Setenv("DATABASE_URL", "a database that no rehearsal may touch")
	m.Run()
}

func server(t testing.TB) string { return filepath.Join(replaytest.Programs(t), "plumbgate-server") }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A postgres is a test's own, and comes back on the same port. Its machine never fails, so it needs no fsync.
type postgres struct {
	*localpg.Server
	dir, backup string
	port        int
}

func startPostgres(t testing.TB) *postgres {
	t.Helper()
	port, err := rehearsal.FreePort()
	check(t, err)
	pg := &postgres{dir: t.TempDir(), port: port}
	pg.start(t)
	t.Cleanup(func() { check(t, pg.Close()) })
	return pg
}

func (pg *postgres) start(t testing.TB) {
	t.Helper()
	started, err := localpg.Start(t.Context(), pg.dir, fmt.Sprint("port=", pg.port), "fsync=off")
	check(t, err)
	pg.Server = started
}

var forges = []string{"github", "gitlab"}

func newStage(t testing.TB, settings ...string) (*rehearsal.Stage, githost.Files) {
	t.Helper()
	return newStageOf(t, "github", settings...)
}

func newStageOf(t testing.TB, forge string, settings ...string) (*rehearsal.Stage, githost.Files) {
	t.Helper()
	shop, err := githost.ReadFiles(shopDir)
	check(t, err)
	stage, err := rehearsal.NewStage(forge, server(t), t.TempDir(), settings...)
	check(t, err)
	t.Cleanup(func() { check(t, stage.Close()) })
	return stage, shop
}

func startReplica(t testing.TB, stage *rehearsal.Stage) *rehearsal.Replica {
	t.Helper()
	replica, err := stage.StartReplica(t.Context())
	check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s ends:\n%s", filepath.Base(replica.Log), replica.LastWords())
		}
	})
	return replica
}

func TestDemo(t *testing.T) {
	t.Parallel()
	for _, forge := range forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			var out bytes.Buffer
			err := demo.Run(t.Context(), demo.Options{Forge: forge, Server: server(t), Shop: shopDir, Once: true}, &out)
			if err != nil || !strings.Contains(out.String(), `logger.info(f"tax_id={trade.tax_id}")`) {
				t.Fatalf("%v\n%s", err, &out)
			}
		})
	}
}
