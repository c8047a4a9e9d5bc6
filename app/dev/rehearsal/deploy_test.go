package rehearsal_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

// need skips a test whose tools are missing, except in CI.
func need(t *testing.T, tools ...string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "true" {
			t.Skip(tool, "is not installed")
		}
	}
}

func runOn(t *testing.T, pg *postgres, password string, args ...string) {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "DATABASE_URL=" + pg.URL, "PLUMBGATE_DB_PASSWORD=" + password}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", args[0], err, out)
	}
}

func addServerRole(t *testing.T, pg *postgres, password string) {
	runOn(t, pg, password, "psql", "--no-psqlrc", "--file=../../../deploy/server-role.sql", pg.URL)
}

// TestComposeSteps takes the steps of deploy/compose.yaml without its containers.
func TestComposeSteps(t *testing.T) {
	t.Parallel()
	need(t, "psql")
	const password = `it's "odd": 100%@/`
	pg := startPostgres(t)
	addServerRole(t, pg, password)
	runOn(t, pg, "", server(t), "migrate", "--grant", "plumbgate_server")
	address, err := url.Parse(pg.URL)
	check(t, err)
	address.User = url.User("plumbgate_server")
	stage, shop := newStage(t, "DATABASE_URL="+address.String(), "PGPASSWORD="+password)
	startReplica(t, stage)

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	acme := stage.GitHub.App().Owner
	stage.GitHub.Install(acme)
	pr := stage.GitHub.CreateRepo(acme, "shop", shop).Open(githubsim.Proposal{Change: githubsim.Change{Files: rehearsal.AuditTrade.Apply(shop)}})
	_, err = pr.AwaitCheck(ctx, rehearsal.CheckName, rehearsal.Allowed)
	check(t, err)

	address.User = url.UserPassword("plumbgate_server", password)
	db, err := pgx.Connect(ctx, address.String())
	check(t, err)
	defer db.Close(ctx)
	if _, err := db.Exec(ctx, "ALTER TABLE evidence DISABLE TRIGGER USER"); err == nil {
		t.Error("the server's role can turn off the ledger's triggers")
	}
}

func TestDeploymentsNameRealSettings(t *testing.T) {
	t.Parallel()
	help, err := exec.Command(server(t), "serve", "--help").Output()
	check(t, err)
	more, err := exec.Command(server(t), "--help").Output()
	check(t, err)
	variable := regexp.MustCompile(`PLUMBGATE_[A-Z_]+`)
	for _, path := range []string{"deploy/Dockerfile", "deploy/compose.yaml", "deploy/helm/plumbgate/templates/deployment.yaml", "docs/deploy.md"} {
		text, err := os.ReadFile("../../../" + path)
		check(t, err)
		for _, name := range variable.FindAllString(string(text), -1) {
			ofCompose := strings.HasPrefix(name, "PLUMBGATE_DB_")
			if !ofCompose && !strings.Contains(string(help)+string(more), name) {
				t.Errorf("%s sets %s, which the server does not read", path, name)
			}
		}
	}
}
