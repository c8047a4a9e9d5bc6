package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
)

func TestBacktestListsTheVerdictsThatADraftChanges(t *testing.T) {
	draft := gittest.Files{"a.calm.json": withControl(`"requirement-url": "plumbgate:control", "config-url": "plumbgate:pii"`)}
	repo := gittest.New(t, gittest.Files{"a.calm.json": twoNodes, "web/app.py": ""})
	repo.Commit(gittest.Files{"web/leak.py": leak})
	leaky := repo.Git("rev-parse", "HEAD")[:10]
	repo.Commit(gittest.Files{"web/other.py": "x = 1\n"})
	shallow := filepath.Join(t.TempDir(), "clone")
	repo.Git("clone", "--quiet", "--depth=2", "file://"+repo.Dir, shallow)

	if run := plumbgate(t, repo.Dir, "", "backtest"); run.out != "Of 3 commits, the draft refuses 0, sends 0 to review and allows 3.\n\nThe draft changes 0 of 3 verdicts.\n" {
		t.Errorf("with no draft: %+v", run)
	}
	folder := gittest.New(t, draft).Dir
	fromFolder := plumbgate(t, repo.Dir, "", "backtest", "--policy", folder)
	repo.Write(draft)
	run := plumbgate(t, repo.Dir, "", "backtest")
	if !strings.Contains(run.out, leaky+" allowed -> refused") || !strings.Contains(run.out, "+ error "+logRule+" web/leak.py:3") ||
		!strings.HasSuffix(run.out, "1 of 3 verdicts.\n") || !strings.Contains(run.err, "[3/3]") || run != fromFolder {
		t.Errorf("got %+v\nand %+v", run, fromFolder)
	}
	if run := plumbgate(t, repo.Dir, "", "backtest", "--commits", "1", "--format", "json"); run.out != `{"commits":1,"totals":{"allowed":1,"refused":0,"review_required":0},"groups":[],"changes":[]}`+"\n" {
		t.Errorf("one commit: %+v", run)
	}
	if run := plumbgate(t, shallow, "", "backtest", "--policy", folder); !strings.HasSuffix(run.out, "0 of 1 verdicts.\n") {
		t.Errorf("a shallow clone: %+v", run)
	}
	repo.Write(gittest.Files{"a.calm.json": "{"})
	if run := plumbgate(t, repo.Dir, "", "backtest"); run.code != 2 || !strings.Contains(run.err, "a.calm.json:1") {
		t.Errorf("a broken draft: %+v", run)
	}
}

// The draft is the policy in force, so no verdict changes, and only the totals say what enforcing it would do.
func TestBacktestLeadsWithTotalsAndTheEditsThatClearThem(t *testing.T) {
	t.Parallel()
	const architecture = `{"nodes": [{"unique-id": "web", "node-type": "service"}, {"unique-id": "billing", "node-type": "service"}], "relationships": []}`
	repo := gittest.New(t, gittest.Files{"a.calm.json": architecture, "web/app.py": ""})
	for _, name := range []string{"web/a.py", "web/b.py", "tools/x/c.py"} {
		repo.Commit(gittest.Files{name: "import requests\nrequests.get('http://billing/')\n"})
	}
	text := plumbgate(t, repo.Dir, "", "backtest").out
	if !strings.HasPrefix(text, "Of 4 commits, the draft refuses 2, sends 1 to review and allows 1.\n\nerror AR-REL-001 web -> billing: 2 commits") {
		t.Errorf("got\n%s", text)
	}
	var report struct {
		Totals map[string]int
		Groups []struct{ Edit string }
	}
	run := func() {
		if err := json.Unmarshal([]byte(plumbgate(t, repo.Dir, "", "backtest", "--format", "json").out), &report); err != nil {
			t.Fatal(err)
		}
	}
	if run(); report.Totals["refused"] != 2 || len(report.Groups) != 2 {
		t.Fatalf("got %+v", report)
	}
	var pasted string
	for line := range strings.Lines(report.Groups[0].Edit) {
		if strings.HasPrefix(line, "    ") {
			pasted += line
		}
	}
	repo.Write(gittest.Files{"a.calm.json": strings.Replace(architecture, "[]", "["+pasted+"]", 1)})
	if run(); report.Totals["refused"] != 0 || report.Totals["allowed"] != 3 {
		t.Errorf("after pasting %s: %+v", pasted, report)
	}
}
