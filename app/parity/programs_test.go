package parity_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

// A desk is the real client in a checkout of the sample shop, beside the real server.
type desk struct {
	client string
	shop   gittest.Files
	repo   *gittest.Repo
	stage  *rehearsal.Stage
	server *rehearsal.Replica
	key    string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheRealPrograms(t *testing.T) {
	bin := replaytest.Programs(t)
	d := &desk{client: filepath.Join(bin, "plumbgate"), shop: gittest.Read(t, "../../testdata/shop")}
	var err error
	d.stage, err = rehearsal.NewStage("github", filepath.Join(bin, "plumbgate-server"), t.TempDir(), "DATABASE_URL="+pgtest.URL(t))
	must(t, err)
	defer d.stage.Close()
	org := d.stage.GitHub.App().Owner
	d.stage.GitHub.CreateRepo(org, "shop", d.shop)
	d.stage.GitHub.Install(org)
	d.server, err = d.stage.StartReplica(t.Context())
	must(t, err)
	eventually(t, "the server to learn of the shop", func() bool {
		out, _ := d.stage.Command(t.Context(), "keys", "create", "coder", "--tenant", org.Login, "--repo", "shop")
		d.key = regexp.MustCompile(`plumbgate_\w+`).FindString(out)
		return d.key != ""
	})
	d.repo = gittest.New(t, d.shop)
	d.repo.Git("remote", "add", "origin", d.stage.GitHub.URL+"/"+org.Login+"/shop.git")

	t.Run("the TypeScript client", d.callTools)
	t.Run("the reference example", d.playHook)
	if out, err := d.stage.Command(t.Context(), "ledger", "replay"); err != nil {
		t.Errorf("the attestations do not replay: %v: %s", err, out)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// run runs a program in the checkout, with nothing of the tester's own settings.
func (d *desk) run(t *testing.T, env []string, input, program string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = d.repo.Dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + d.stage.Dir}, env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errOut
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(t, err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errOut.String()
}

func (d *desk) callTools(t *testing.T) {
	node, err := exec.LookPath("node")
	if _, absent := os.Stat("../../testdata/node/node_modules/@modelcontextprotocol/sdk"); errors.Join(err, absent) != nil && os.Getenv("CI") != "true" {
		t.Skip("this needs Node, and npm install in testdata/node")
	}
	must(t, err)
	script, err := filepath.Abs("../../testdata/node/call-tools.mjs")
	must(t, err)
	checkChange := func(edit rehearsal.Edit) string {
		content, _ := json.Marshal(edit.Apply(d.shop)[edit.Path])
		return fmt.Sprintf(`{"name": "check_change", "arguments": {"files": [{"path": %q, "content": %s}]}}`, edit.Path, content)
	}
	calls := "[" + checkChange(rehearsal.LogTaxID) + "," + checkChange(rehearsal.AuditTrade) + "," + checkChange(rehearsal.CallFraudVendor) + `,
		{"name": "describe_path", "arguments": {"path": "services/orders-service/src/new.py"}},
		{"name": "explain_rule", "arguments": {"rule_id": "AR-REL-001"}},
		{"name": "check_change", "arguments": {"files": [{"path": "../outside.py", "content": ""}]}}]`
	// The client hands its server HOME, and none of our variables.
	config := filepath.Join(d.stage.Dir, ".gitconfig")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "[plumbgate]\nserver = %s\nkey = %s\n", d.server.URL, d.key), 0o600))
	defer os.Remove(config)
	var answers []string
	for _, server := range []string{d.client, d.server.URL + "/mcp"} {
		code, out, errOut := d.run(t, []string{"AGENT_KEY=" + d.key}, calls, node, script, server)
		var got struct {
			Tools   []string
			Results []struct {
				IsError           bool
				StructuredContent json.RawMessage
			}
		}
		if err := json.Unmarshal([]byte(out), &got); code != 0 || err != nil {
			t.Fatalf("%s: exit %d, %v: %s", server, code, err, errOut)
		}
		for i, want := range []fact.Decision{fact.Refused, fact.Allowed, fact.ReviewRequired} {
			var verdict fact.Verdict
			if err := json.Unmarshal(got.Results[i].StructuredContent, &verdict); err != nil || verdict.Decision != want {
				t.Errorf("%s: call %d gave %q, %v; want %s", server, i, verdict.Decision, err, want)
			}
		}
		if !slices.Contains(got.Tools, "describe_path") || got.Results[3].IsError || got.Results[4].IsError || !got.Results[5].IsError {
			t.Errorf("%s: %s", server, out)
		}
		answers = append(answers, fmt.Sprintf("%v", got.Results))
	}
	if answers[0] != answers[1] {
		t.Error("the two transports answer differently")
	}
	eventually(t, "the three verdicts of each transport to be recorded", func() bool {
		bundle, _ := d.stage.Command(t.Context(), "ledger", "export")
		return len(regexp.MustCompile(`via\\?":\\?"(remote )?mcp`).FindAllString(bundle, -1)) == 6
	})
	if code, _, _ := d.run(t, []string{"AGENT_KEY=plumbgate_WRONG"}, "[]", node, script, d.server.URL+"/mcp"); code == 0 {
		t.Error("a wrong key was let in")
	}
}

// playHook plays a host that writes unless it is denied. Its network hangs, then comes back.
func (d *desk) playHook(t *testing.T) {
	target, err := url.Parse(d.server.URL)
	must(t, err)
	var online atomic.Bool
	var delivered atomic.Int32
	hanging := make(chan struct{})
	network := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !online.Load() {
			<-hanging
			panic(http.ErrAbortHandler)
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		delivered.Add(1)
	}))
	defer network.Close()
	env := []string{"PLUMBGATE_SERVER=" + network.URL, "PLUMBGATE_KEY=" + d.key}
	write := func(edit rehearsal.Edit) (answer, reason string) {
		files := edit.Apply(d.shop)
		code, out, errOut := d.run(t, env, hooktest.Write("claude", d.repo.Dir, edit.Path, files[edit.Path]), d.client, "hook", "claude")
		if answer, reason = hooktest.Answer(t, "claude", code, out, errOut); answer == "" {
			d.repo.Write(files)
		}
		return answer, reason + errOut
	}
	answer, reason := write(rehearsal.LogTaxID)
	if answer != "deny" || !strings.Contains(reason, strings.TrimSpace(rehearsal.LogTaxID.Text)) || d.repo.Git("status", "--porcelain") != "" {
		t.Errorf("the leak: %q, %s", answer, reason)
	}
	if answer, reason = write(rehearsal.AuditTrade); answer != "" || reason != "" || !strings.Contains(d.repo.Git("diff"), "audit.record") {
		t.Errorf("the revision: %q, %s", answer, reason)
	}

	close(hanging)
	if code, out, _ := d.run(t, env, "", d.client, "report"); code != 2 || !strings.Contains(out, "0 sent, 2 waiting") {
		t.Errorf("offline: exit %d: %s", code, out)
	}
	online.Store(true)
	if code, _, errOut := d.run(t, env, "", d.client, "check"); code != 0 {
		t.Errorf("check: exit %d: %s", code, errOut)
	}
	eventually(t, "the spool to be sent along with the next verdict", func() bool { return delivered.Load() == 3 })
	if code, out, errOut := d.run(t, env, "", d.client, "report"); code != 0 || !strings.Contains(out, "0 sent, 0 waiting") {
		t.Errorf("online: exit %d: %s%s", code, out, errOut)
	}
	bundle, err := d.stage.Command(t.Context(), "ledger", "export")
	must(t, err)
	if strings.Count(bundle, "hook claude") != 2 || strings.Contains(bundle, "divergence") || strings.Contains(bundle, d.key) {
		t.Errorf("the ledger holds %d of the hook's verdicts, or an alarm, or the key", strings.Count(bundle, "hook claude"))
	}
}
