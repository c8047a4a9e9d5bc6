package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func hookSays(t *testing.T, host, dir, request string) (answer, reason string) {
	t.Helper()
	run := plumbgate(t, dir, request, "hook", host)
	return hooktest.Answer(t, host, run.code, run.out, run.err)
}

func TestEachHostGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	outside := gittest.New(t)
	for host, cannotAsk := range map[string]bool{"claude": false, "copilot": false, "codex": true, "cursor": true, "windsurf": true} {
		review := map[bool]string{false: "ask", true: "deny"}[cannotAsk]
		for _, c := range []struct{ dir, path, content, want, reason string }{
			{repo.Dir, persistPath, shop[persistPath] + leakLine, "deny", logRule},
			{repo.Dir, persistPath, shop[persistPath] + auditLine, "", ""},
			{repo.Dir, "elsewhere/new.py", "x = 1\n", review, "AR-MAP-001"},
			{repo.Dir, ".plumbgate/config.yaml", shop[".plumbgate/config.yaml"] + "# a note\n", review, "a person must agree"},
			{repo.Dir, ".claude/settings.local.json", "{}\n", review, "a person must agree"},
			{repo.Dir, ".git/hooks/pre-commit", "exit 0\n", review, "a person must agree"},
			{outside.Dir, persistPath, shop[persistPath] + leakLine, "", ""},
			{t.TempDir(), ".claude/settings.json", "{}\n", "", ""},
		} {
			got, reason := hookSays(t, host, c.dir, hooktest.Write(host, c.dir, c.path, c.content))
			if got != c.want || !strings.Contains(reason, c.reason) {
				t.Errorf("%s writing %s: %q (%s), want %q", host, c.path, got, reason, c.want)
			}
		}
		if got, reason := hookSays(t, host, repo.Dir, "{not json"); got != "deny" || !strings.Contains(reason, "could not judge") {
			t.Errorf("%s on a broken request: %q (%s)", host, got, reason)
		}
		if run := plumbgate(t, outside.Dir, "{not json", "hook", host); run != (outcome{}) && host != "cursor" {
			t.Errorf("%s on a broken request outside: %+v", host, run)
		}
	}
	if status := repo.Git("status", "--porcelain"); status != "" {
		t.Errorf("a hook wrote something:\n%s", status)
	}
}

func toolCall(dir, tool string, input any) string {
	request, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": tool, "tool_input": input})
	return string(request)
}

func TestEditsAreAppliedInMemory(t *testing.T) {
	t.Parallel()
	const saved = "    logger.info(\"trade %s saved\", trade.id)\n"
	const newPath, newLeak = "services/orders-service/src/new.py", "def f(trade):\n" + leakLine
	const old = "services/orders-service/src/old.py"
	repo, shop := shopRepo(t, gittest.Files{old: "def f(trade):\r\n    pass\r\n" + leakLine, ".gitignore": "local.py\n"})
	repo.Write(gittest.Files{"services/orders-service/src/uncommitted.py": "def g(trade):\n    x = 1\n" + leakLine})
	repo.Write(gittest.Files{"data/rows.csv": strings.Repeat("a", tree.MaxBlob+1)})
	if err := os.Symlink(filepath.Join(repo.Dir, persistPath), filepath.Join(repo.Dir, "docs", "alias.md")); err != nil {
		t.Fatal(err)
	}
	type input = map[string]any
	edit := func(path, from, to string) input {
		return input{"file_path": path, "old_string": from, "new_string": to}
	}
	patch := func(lines ...string) input {
		return input{"command": "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"}
	}
	for name, c := range map[string]struct {
		tool  string
		input input
		want  string
	}{
		"edit":                         {"Edit", edit(persistPath, saved, saved+leakLine), "deny"},
		"edit that misses":             {"Edit", edit(persistPath, "absent", "x"), "deny"},
		"beside an old leak":           {"Edit", edit(old, "def f(trade):\n    pass", "def f(trade):\n    check(trade)"), ""},
		"beside a recent leak":         {"Edit", edit("services/orders-service/src/uncommitted.py", "x = 1", "x = 2"), ""},
		"fix":                          {"Edit", edit(old, leakLine, ""), ""},
		"edits in order":               {"MultiEdit", input{"file_path": persistPath, "edits": []input{edit("", "\", trade.id)", "\", X)"), edit("", "X)", "trade.ssn)")}}, "deny"},
		"every occurrence":             {"Edit", input{"file_path": persistPath, "old_string": "trade.id", "new_string": "trade.ssn", "replace_all": true}, "deny"},
		"first occurrence":             {"Edit", edit(persistPath, "trade.id", "trade.ssn"), ""},
		"insertion":                    {"str_replace_editor", input{"command": "insert", "path": old, "insert_line": 1, "new_str": leakLine}, "deny"},
		"viewing":                      {"str_replace_editor", input{"command": "view", "path": old}, ""},
		"through a symlink":            {"Write", input{"file_path": "docs/alias.md", "content": shop[persistPath] + leakLine}, "deny"},
		"a file git ignores":           {"Write", input{"file_path": "services/orders-service/local.py", "content": shop[persistPath] + leakLine}, ""},
		"a notebook":                   {"NotebookEdit", input{"notebook_path": "services/orders-service/n.ipynb", "new_source": "x"}, "ask"},
		"input of unknown shape":       {"Write", input{"target": 1}, "ask"},
		"a tool that only reads":       {"Read", input{"file_path": persistPath}, ""},
		"patch":                        {"apply_patch", patch("*** Update File: "+persistPath, "@@ def save_trade(trade, user):", " "+saved+"+"+strings.TrimSuffix(leakLine, "\n")), "deny"},
		"patch that moves":             {"apply_patch", patch("*** Update File: "+old, "*** Move to: services/orders-service/new.py", "@@", "-    pass", "+    check(trade)"), ""},
		"patch of the policy":          {"apply_patch", patch("*** Add File: README.txt", "+hi", "*** Delete File: .plumbgate/config.yaml"), "ask"},
		"patch, indented":              {"apply_patch", patch("*** Delete File: README.md", "  "+strings.TrimSpace(hooktest.AddFile(newPath, newLeak))), "deny"},
		"patch in a shell":             {"Bash", input{"command": "cd services/orders-service && apply_patch <<EOF\n*** Begin Patch\n" + hooktest.AddFile("src/n.py", newLeak) + "*** End Patch\nEOF"}, "deny"},
		"a mention of patches":         {"Bash", input{"command": `grep -r apply_patch . | grep "*** Begin Patch"`}, ""},
		"ignored and clean":            {"apply_patch", patch(hooktest.AddFile("services/orders-service/local.py", newLeak), "*** Add File: README.txt"), ""},
		"ignored and leaking":          {"apply_patch", patch(hooktest.AddFile("services/orders-service/local.py", "x = 1\n"), hooktest.AddFile(newPath, newLeak)), "deny"},
		"ignored and settings":         {"apply_patch", patch(hooktest.AddFile("services/orders-service/local.py", newLeak), "*** Add File: .claude/settings.local.json"), "ask"},
		"a folder's settings":          {"Write", input{"file_path": "services/.claude/settings.json", "content": "{}"}, "ask"},
		"the user's settings":          {"Write", input{"file_path": filepath.Join(t.TempDir(), ".claude/settings.json"), "content": "{}"}, "ask"},
		"deleting the policy's folder": {"Delete", input{"file_path": ".plumbgate"}, "ask"},
		"deleting another folder":      {"Delete", input{"file_path": "data"}, ""},
		"an outsize asset":             {"Edit", edit("data/rows.csv", "a", "b"), ""},
		"patch cut short":              {"apply_patch", input{"command": "*** Begin Patch\n*** Add File: x.py\n+x"}, "deny"},
	} {
		if got, reason := hookSays(t, "claude", t.TempDir(), toolCall(repo.Dir, c.tool, c.input)); got != c.want {
			t.Errorf("%s: %q (%s), want %q", name, got, reason, c.want)
		}
	}
}

func TestStopHookCatchesWritesThroughTheShell(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	stops := map[string][3]string{
		"claude":  {`"hook_event_name": "Stop"`, `"stop_hook_active": true`, `"decision":"block"`},
		"codex":   {`"hook_event_name": "Stop"`, `"stop_hook_active": true`, `"decision":"block"`},
		"copilot": {`"stopReason": "end_turn"`, `"stop_hook_active": true`, `"decision":"block"`},
		"cursor":  {`"hook_event_name": "stop"`, `"loop_count": 1`, `"followup_message"`},
	}
	for host, s := range stops {
		if run := plumbgate(t, repo.Dir, "{"+s[0]+"}", "hook", host); run != (outcome{}) {
			t.Errorf("%s on a clean tree: %+v", host, run)
		}
	}
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	for host, s := range stops {
		if run := plumbgate(t, repo.Dir, "{"+s[0]+"}", "hook", host); !strings.Contains(run.out, s[2]) || !strings.Contains(run.out, logRule) {
			t.Errorf("%s on a leak: %+v", host, run)
		}
		if run := plumbgate(t, repo.Dir, fmt.Sprintf("{%s, %s}", s[0], s[1]), "hook", host); strings.Contains(run.out, s[2]) {
			t.Errorf("%s sends the agent back for ever: %+v", host, run)
		}
	}
}

func TestOddSessions(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	var leaks strings.Builder
	for i := range 500 {
		fmt.Fprintf(&leaks, "    logger.info(%d, trade.ssn)\n", i)
	}
	request := hooktest.Write("claude", repo.Dir, persistPath, shop[persistPath]+leaks.String())
	if got, reason := hookSays(t, "claude", repo.Dir, request); got != "deny" || len(reason) > 20_000 || !strings.Contains(reason, "of 500 findings") {
		t.Errorf("500 leaks: %q, in %d bytes", got, len(reason))
	}
	if got, _ := hookSays(t, "claude", repo.Dir, strings.Replace(request, "PreToolUse", "PostToolUse", 1)); got != "" {
		t.Errorf("after the write: %q", got)
	}
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	stop := fmt.Sprintf(`{"hook_event_name": "stop", "workspace_roots": [%q, %q]}`, t.TempDir(), repo.Dir)
	if run := plumbgate(t, t.TempDir(), stop, "hook", "cursor"); !strings.Contains(run.out, logRule) {
		t.Errorf("a leak in the second of two folders: %+v", run)
	}
}

func TestPreCommitJudgesWhatIsStaged(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	if run := plumbgate(t, repo.Dir, "", "hook", "pre-commit"); run != (outcome{}) {
		t.Errorf("with nothing staged: %+v", run)
	}
	repo.Git("add", "--all")
	repo.Write(gittest.Files{persistPath: shop[persistPath]})
	if run := plumbgate(t, repo.Dir, "", "hook", "pre-commit"); run.code != 1 || !strings.Contains(run.out, logRule) {
		t.Errorf("with the leak staged: %+v", run)
	}
}

func TestInstallMergesIntoSettingsOnce(t *testing.T) {
	t.Parallel()
	const mine = `{"zebra": "a && b", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": []}]}, "big": 12345678901234567890}`
	repo, _ := shopRepo(t, gittest.Files{".claude/settings.json": "\ufeff" + mine, ".codex/config.toml": "model = \"x\"\n"})
	install := func() gittest.Files {
		for _, host := range []string{"claude", "codex", "copilot", "cursor", "windsurf", "pre-commit"} {
			if run := plumbgate(t, repo.Dir, "", "hook", "install", host); run.code != 0 {
				t.Fatalf("%s: %+v", host, run)
			}
		}
		return gittest.Read(t, repo.Dir)
	}
	first, second := install(), install()
	for name, wants := range map[string][]string{
		".claude/settings.json":        {"{\n  \"zebra\": \"a && b\"", `"Bash"`, "12345678901234567890", "plumbgate hook claude", `"Stop"`, `"onFailure": "block"`},
		".mcp.json":                    {`"plumbgate"`, `"mcp"`},
		".codex/hooks.json":            {"apply_patch", "plumbgate hook codex"},
		".codex/config.toml":           {"model = \"x\"\n", "[mcp_servers.plumbgate]"},
		".github/hooks/plumbgate.json": {`"version": 1`, "plumbgate hook copilot"},
		".cursor/hooks.json":           {`"failClosed": true`, "plumbgate hook cursor"},
		".windsurf/hooks.json":         {"pre_write_code"},
		".git/hooks/pre-commit":        {"plumbgate hook pre-commit"},
	} {
		for _, want := range wants {
			if !strings.Contains(first[name], want) {
				t.Errorf("%s lacks %s:\n%s", name, want, first[name])
			}
		}
		if first[name] != second[name] || strings.HasSuffix(name, ".json") && !json.Valid([]byte(first[name])) {
			t.Errorf("%s is invalid, or changed on the second run:\n%s", name, second[name])
		}
	}
	repo.Write(gittest.Files{".cursor/hooks.json": gittest.Deleted, ".cursor/mcp.json": "{broken"})
	run := plumbgate(t, repo.Dir, "", "hook", "install", "cursor")
	if after := gittest.Read(t, repo.Dir); run.code != 2 || after[".cursor/mcp.json"] != "{broken" || after[".cursor/hooks.json"] != "" {
		t.Errorf("over broken settings: %+v", run)
	}
}
