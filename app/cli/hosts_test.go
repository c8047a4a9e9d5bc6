package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
)

func TestVSCodeEditsAreJudged(t *testing.T) {
	t.Parallel()
	const saved = "    logger.info(\"trade %s saved\", trade.id)\n"
	repo, shop := shopRepo(t)
	file, readme := filepath.Join(repo.Dir, persistPath), filepath.Join(repo.Dir, "NOTES.md")
	type input = map[string]any
	swap := func(from, to string) input { return input{"filePath": file, "oldString": from, "newString": to} }
	for _, c := range []struct {
		tool  string
		input input
		want  string
	}{
		{"create_file", input{"filePath": file, "content": shop[persistPath] + leakLine}, "deny"},
		{"create_file", input{"filePath": file, "content": shop[persistPath] + auditLine}, ""},
		{"replace_string_in_file", swap(saved, saved+leakLine), "deny"},
		{"multi_replace_string_in_file", input{"replacements": []input{swap(saved, "    X\n"), swap("    X\n", leakLine)}}, "deny"},
		{"multi_replace_string_in_file", input{"replacements": []input{swap(saved, auditLine)}}, ""},
		{"apply_patch", input{"input": "*** Begin Patch\n" + hooktest.AddFile(file, shop[persistPath]+leakLine) + "*** End Patch"}, "deny"},
		{"insert_edit_into_file", input{"filePath": file, "code": "# ...existing code...\n" + leakLine}, "ask"},
		{"insert_edit_into_file", input{"filePath": readme, "code": "More."}, ""},
		{"editFiles", input{"files": []string{persistPath}}, "ask"},
		{"read_file", input{"filePath": file}, ""},
	} {
		request, _ := json.Marshal(input{"hookEventName": "PreToolUse", "cwd": repo.Dir, "tool_name": c.tool, "tool_input": c.input})
		// VS Code runs the hooks of both hosts, and reads Claude Code's form of answer.
		for _, host := range []string{"copilot", "claude"} {
			run := plumbgate(t, repo.Dir, string(request), "hook", host)
			if got, reason := hooktest.Answer(t, "claude", run.code, run.out, run.err); got != c.want {
				t.Errorf("%s through the hook for %s: %q (%s), want %q", c.tool, host, got, reason, c.want)
			}
		}
	}
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	if run := plumbgate(t, repo.Dir, `{"hookEventName": "Stop"}`, "hook", "copilot"); !strings.Contains(run.out, `"hookEventName":"Stop","decision":"block"`) {
		t.Errorf("stopping on a leak: %+v", run)
	}
}

func TestStraightQuotesMatchCurlyOnes(t *testing.T) {
	t.Parallel()
	const file = "services/orders-service/src/quoted.py"
	repo, _ := shopRepo(t, gittest.Files{file: "def f(trade):  # é “it’s” saved\n    pass\n"})
	for added, want := range map[string]string{auditLine: "", leakLine: "deny"} {
		edit := map[string]any{"file_path": file, "old_string": "\"it's\" saved\n", "new_string": "saved\n" + added}
		if got, reason := hookSays(t, "claude", repo.Dir, toolCall(repo.Dir, "Edit", edit)); got != want || strings.Contains(reason, "does not fit") {
			t.Errorf("adding %s: %q (%s)", added, got, reason)
		}
	}
}

func TestCursorIsAlwaysAnswered(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t).Dir
	if run := plumbgate(t, dir, hooktest.Write("cursor", dir, "a.py", leak), "hook", "cursor"); run.out != `{"permission":"allow"}`+"\n" {
		t.Errorf("with no policy: %+v", run)
	}
}

func TestInstallFollowsTheHosts(t *testing.T) {
	t.Parallel()
	const copilot, devin = ".github/hooks/plumbgate.json", ".devin/hooks.json"
	installed := func(files gittest.Files) gittest.Files {
		repo := gittest.New(t, files)
		for _, host := range []string{"copilot", "windsurf"} {
			if run := plumbgate(t, repo.Dir, "", "hook", "install", host); run.code != 0 {
				t.Fatalf("%s: %+v", host, run)
			}
		}
		return gittest.Read(t, repo.Dir)
	}
	fresh := installed(nil)
	used := installed(gittest.Files{copilot: `{"hooks": {"preToolUse": [{"bash": "plumbgate hook copilot"}]}}`, devin: `{"hooks": {}}`})
	for _, files := range []gittest.Files{fresh, used} {
		if text := files[copilot]; strings.Count(text, `"matcher": "create|edit|str_replace_editor|apply_patch"`) != 1 || strings.Count(text, `"bash"`) != 2 {
			t.Errorf("Copilot's hook needs one matcher:\n%s", text)
		}
	}
	if _, made := fresh[devin]; made || !strings.Contains(used[devin], "plumbgate hook windsurf") {
		t.Errorf("%s must get the hook if it exists, and only then:\n%s", devin, used[devin])
	}
}
