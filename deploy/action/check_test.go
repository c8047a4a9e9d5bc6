// Package action_test runs the GitHub Action's script as a runner would.
package action_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
)

// A step is what the runner makes of one run of the script.
type step struct {
	status          int
	output, summary string
	// commands are the workflow commands that the runner would obey.
	commands []string
}

func runStep(t *testing.T, bin, dir string, env ...string) step {
	t.Helper()
	script, err := filepath.Abs("check.sh")
	check(t, err)
	output, summary := filepath.Join(t.TempDir(), "output"), filepath.Join(t.TempDir(), "summary")
	cmd := exec.Command("bash", script)
	cmd.Dir = dir
	cmd.Env = append([]string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GITHUB_OUTPUT=" + output, "GITHUB_STEP_SUMMARY=" + summary,
		"BASE=main", "HEAD=HEAD", "FAIL_ON_REVIEW=true",
	}, env...)
	log, _ := cmd.CombinedOutput()
	t.Logf("%s", log)
	outputText, _ := os.ReadFile(output)
	summaryText, _ := os.ReadFile(summary)
	return step{cmd.ProcessState.ExitCode(), string(outputText), string(summaryText), obeyed(string(log))}
}

func obeyed(log string) (commands []string) {
	resume := ""
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		token, stops := strings.CutPrefix(line, "::stop-commands::")
		switch {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case strings.HasPrefix(line, "::") || strings.Contains(line, "##["):
			commands = append(commands, line)
		}
	}
	return commands
}

func TestAction(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("jq is not installed")
	}
	bin := replaytest.Programs(t)
	shop, err := githubsim.ReadFiles("../../testdata/shop")
	check(t, err)
	const (
		persist = "services/orders-service/src/persist.py"
		leak    = "    logger.info(f\"tax_id={trade.tax_id}\")\n"
	)
	unmapped := gittest.Files{"jobs/export.py": "print(1)\n"}
	for name, test := range map[string]struct {
		change            gittest.Files
		env               []string
		status            int
		decision, command string
	}{
		"allowed":        {gittest.Files{"README.md": "new\n"}, nil, 0, "allowed", ""},
		"refused":        {gittest.Files{persist: shop[persist] + leak}, []string{"FAIL_ON_REVIEW=false"}, 1, "refused", "::error file=" + persist + ",line=20,title=AR-CTRL-SENSITIVE-LOG-001::"},
		"review":         {unmapped, nil, 3, "review_required", "::warning file=jobs/export.py,line=1,title=AR-MAP-001::"},
		"review, passed": {unmapped, []string{"FAIL_ON_REVIEW=false"}, 0, "review_required", "::warning "},
		"a name that looks like commands": {
			gittest.Files{"a,line=9%0A\n::notice::hello $(id).py": "print(1)\n"}, nil, 3, "review_required",
			"::warning file=a%2Cline=9%250A%0A%3A%3Anotice%3A%3Ahello $(id).py,line=1,",
		},
		"no such base":  {nil, []string{"BASE=refs/remotes/origin/gone"}, 2, "", "::error::plumbgate could not judge"},
		"another event": {nil, []string{"HEAD="}, 2, "", "::error::plumbgate runs on"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t, shop)
			repo.Branch("topic")
			repo.Commit(test.change)
			got := runStep(t, bin, repo.Dir, test.env...)
			decision := strings.TrimPrefix(strings.TrimSpace(got.output), "decision=")
			if got.status != test.status || decision != test.decision || (got.summary == "") != (decision == "") {
				t.Errorf("status %d, output %q, summary %q", got.status, got.output, got.summary)
			}
			if len(got.commands) > 1 || !strings.HasPrefix(strings.Join(got.commands, ""), test.command) || test.command == "" && got.commands != nil {
				t.Errorf("the runner would obey %q", got.commands)
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
