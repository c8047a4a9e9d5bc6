package rehearsal_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

// TestCommandsInTheDocsRun gives bash every script that is not the client's alone,
// which app/cli runs. The server that they work on has seen a pull request merged.
func TestCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	need(t, "psql", "pg_dump", "jq", "openssl")
	server(t) // the build does not count against the deadline
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	pg := startPostgres(t)
	addServerRole(t, pg, "password")
	stage, shop := newStage(t, "DATABASE_URL="+pg.URL)
	startReplica(t, stage)
	mergeOnABotsWord(ctx, t, stage, shop)
	check(t, awaitIdle(ctx, pg.URL))

	runOn(t, pg, "", "psql", "--no-psqlrc", "--command=CREATE DATABASE restored", pg.URL)
	empty := pg.URL + "&dbname=restored"
	root, dir, app := judgetest.Root(t), t.TempDir(), stage.GitHub.App()
	check(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS(filepath.Join(root, "deploy"))))
	check(t, settings.Credentials{AppID: app.ID, PrivateKey: "key", WebhookSecret: "secret", ClientID: "id", ClientSecret: "secret"}.Save(dir))
	for _, page := range judgetest.Pages(t) {
		for _, script := range page.Scripts() {
			if strings.HasPrefix(script, "plumbgate ") && !strings.HasPrefix(script, "plumbgate verify") {
				continue
			}
			cmd := exec.CommandContext(ctx, "bash", "-euxo", "pipefail", "-c", script)
			cmd.Dir, cmd.Env = dir, append(slices.Clone(stage.Env), "PATH="+filepath.Dir(server(t))+":"+os.Getenv("PATH"), "ROOT="+root,
				"BASH_ENV="+filepath.Join(root, "app/dev/rehearsal/testdata/standins.sh"), "SERVER_DATABASE_URL="+pg.URL, "OWNER_DATABASE_URL="+pg.URL,
				"EMPTY_DATABASE_URL="+empty)
			run := cmd.CombinedOutput
			if strings.HasSuffix(script, " serve") {
				run = func() ([]byte, error) { return serveUntilSetup(cmd) }
			}
			if out, err := run(); err != nil {
				t.Errorf("%s: %v\n%s", page.Name(), err, out)
			}
		}
	}
}

func mergeOnABotsWord(ctx context.Context, t *testing.T, stage *rehearsal.Stage, shop githubsim.Files) {
	acme, bot := stage.GitHub.App().Owner, stage.GitHub.Bot("review")
	shop[".plumbgate/config.yaml"] += fmt.Sprintf("agents: [{account: %d, capabilities: [style-review]}]\n", bot.ID)
	stage.GitHub.Install(acme)
	pr := stage.GitHub.CreateRepo(acme, "shop", shop).Open(githubsim.Proposal{Change: githubsim.Change{Files: rehearsal.AuditTrade.Apply(shop)}})
	pr.Approve(bot)
	check(t, stage.GitHub.Await(ctx, func() bool { return strings.HasPrefix(pr.Check("plumbgate claims").Title, "Claims") }))
	pr.Merge(stage.GitHub.User("developer"))
}

// serveUntilSetup runs a server with no App, and stops it once it has printed its link.
func serveUntilSetup(cmd *exec.Cmd) (out []byte, err error) {
	cmd.Env = append(cmd.Env, "PLUMBGATE_LISTEN=127.0.0.1:0", "PLUMBGATE_APP_ID=", "PLUMBGATE_APP_KEY_FILE=", "PLUMBGATE_WEBHOOK_SECRET=")
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if out = fmt.Appendln(out, lines.Text()); strings.Contains(lines.Text(), "https://plumbgate.example.com/setup?") {
			_ = cmd.Process.Signal(syscall.SIGTERM) // Wait tells how it went
		}
	}
	return out, cmd.Wait()
}
