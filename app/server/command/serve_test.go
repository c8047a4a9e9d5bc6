package command

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func execute(ctx context.Context, args ...string) (code int, output string) {
	var out bytes.Buffer
	code = Main(&Session{Context: ctx, Out: &out, Err: &out, HasKernel: true}, args)
	return code, out.String()
}

func TestBuildWithNoKernelDoesNotServe(t *testing.T) {
	t.Setenv("PLUMBGATE_DATA_DIR", t.TempDir())
	t.Setenv("PLUMBGATE_LISTEN", "127.0.0.1:0")
	var out bytes.Buffer
	if code := Main(&Session{Context: t.Context(), Out: &out, Err: &out}, []string{"serve"}); code != 2 || !strings.Contains(out.String(), "make build") {
		t.Errorf("exit code %d: %s", code, &out)
	}
}

func TestWrongSettingIsNamed(t *testing.T) {
	database := pgtest.URL(t)
	for name, value := range map[string]string{
		"PLUMBGATE_LISTEN":            "8080",
		"PLUMBGATE_GITHUB_URL":        "git.example.com",
		"PLUMBGATE_PUBLIC_URL":        "plumbgate",
		"PLUMBGATE_APP_ID":            "12",
		"PLUMBGATE_WEBHOOK_SECRET":    "hunter2",
		"PLUMBGATE_SWEEP_INTERVAL":    "0s",
		"PLUMBGATE_CACHE_MB":          "lots",
		"PLUMBGATE_BEDROCK_MODEL":     "acme=",
		"PLUMBGATE_SIGNING_KEY_FILE":  filepath.Join(t.TempDir(), "unmounted", "key.pem"),
		"PLUMBGATE_FEED_URL":          "http://127.0.0.1:1/hunter2",
		"PLUMBGATE_FEED_SECRET":       "whsec_hunter2",
		"PLUMBGATE_SLACK_WEBHOOK_URL": "127.0.0.1/services/hunter2",
		"DATABASE_URL":                "postgres://user:hunter2@127.0.0.1:port",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PLUMBGATE_DATA_DIR", t.TempDir())
			t.Setenv("PLUMBGATE_LISTEN", "127.0.0.1:0")
			t.Setenv("DATABASE_URL", database)
			t.Setenv(name, value)
			if code, output := execute(t.Context(), "serve"); code != 2 || !strings.Contains(output, name) || strings.Contains(output, "hunter2") {
				t.Errorf("exit code %d: %s", code, output)
			}
		})
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/server.md")
	_, help := execute(t.Context(), "serve", "--help")
	_, overview := execute(t.Context(), "--help")
	names := regexp.MustCompile(`PLUMBGATE_\w+|DATABASE_URL`).FindAllString(help+overview, -1)
	if err != nil || len(names) < 10 {
		t.Fatalf("found %v, %v", names, err)
	}
	for _, name := range names {
		if !bytes.Contains(docs, []byte("| `"+name+"` |")) {
			t.Errorf("docs/server.md lacks %s", name)
		}
	}
}

func TestServeMigratesAndJudgesWhatIsOpen(t *testing.T) {
	r := servertest.Prepare(t)
	for name, value := range map[string]string{
		"DATABASE_URL": pgtest.Empty(t), "PLUMBGATE_DATA_DIR": r.Settings.DataDir, "PLUMBGATE_LISTEN": "127.0.0.1:0",
		"PLUMBGATE_GITHUB_URL": r.GitHub.URL + "/", "PLUMBGATE_APP_ID": strconv.FormatInt(r.Settings.AppID, 10),
		"PLUMBGATE_APP_KEY_FILE": r.Settings.AppKeyFile, "PLUMBGATE_WEBHOOK_SECRET": string(r.Settings.WebhookSecret),
		"PLUMBGATE_GITHUB_ACCOUNTS": "", "PLUMBGATE_CACHE_MB": "", "PLUMBGATE_BEDROCK_MODEL": "",
	} {
		t.Setenv(name, value+"\r\n") // as from a file
	}
	pull := r.Open(r.Leak())
	ctx, stop := context.WithCancel(r.Context())
	go func() {
		defer stop()
		_ = r.GitHub.Await(ctx, func() bool { return len(pull.Comments()) > 0 })
	}()
	if code, output := execute(ctx, "serve"); code != 0 || pull.Check("plumbgate").Conclusion != "failure" {
		t.Errorf("exit code %d: %s", code, output)
	}
}

func TestANamedSigningKeyIsMadeOnlyForAnEmptyLedger(t *testing.T) {
	r := servertest.Prepare(t)
	r.Settings.SigningKeyFile = filepath.Join(t.TempDir(), "first.pem")
	r.Start()
	r.Expect(r.Open(r.Leak()), "failure")

	second := filepath.Join(t.TempDir(), "second.pem")
	t.Setenv("DATABASE_URL", string(r.Settings.DatabaseURL))
	code, output := execute(r.Context(), "serve", "--listen=127.0.0.1:0", "--data-dir", t.TempDir(), "--signing-key-file", second)
	if _, err := os.Stat(second); err == nil || code != 2 || !strings.Contains(output, "PLUMBGATE_SIGNING_KEY_FILE") {
		t.Errorf("exit code %d, the file's error %v: %s", code, err, output)
	}
}

func TestTheLedgersCommandsAreAsDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/ledger.md")
	rows := regexp.MustCompile("(?m)^\\| `([a-z]+) [^`]*--[^`]*`").FindAllStringSubmatch(string(docs), -1)
	if err != nil || len(rows) < 5 {
		t.Fatalf("found %v, %v", rows, err)
	}
	for _, row := range rows {
		_, help := execute(t.Context(), "ledger", row[1], "--help")
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(row[0], -1) {
			if !strings.Contains(help, flag+"=") {
				t.Errorf("ledger %s has no %s", row[1], flag)
			}
		}
	}
}
