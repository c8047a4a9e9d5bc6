// Package gitlab_test runs the CI component's script as a runner would.
package gitlab_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
)

// script reads the job's commands, from the document after the component's header.
func script(t *testing.T) string {
	text, err := os.ReadFile("plumbgate.yml")
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(text), "\n---\n")
	var jobs map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(body), &jobs); err != nil {
		t.Fatal(err)
	}
	return strings.Join(jobs["plumbgate"].Script, "\n")
}

// reportedRules lists the rules in a job's Code Quality report.
func reportedRules(t *testing.T, dir string) (rules string) {
	text, _ := os.ReadFile(filepath.Join(dir, "gl-code-quality-report.json"))
	if len(text) == 0 {
		return "no report"
	}
	var report []struct {
		Rule string `json:"check_name"`
	}
	if err := json.Unmarshal(text, &report); err != nil {
		t.Fatal(err)
	}
	for _, item := range report {
		rules += item.Rule
	}
	return rules
}

func TestComponent(t *testing.T) {
	bin := replaytest.Programs(t)
	const persist, config = "services/orders-service/src/persist.py", ".plumbgate/config.yaml"
	shop := gittest.Read(t, "../../testdata/shop")
	leak := gittest.Files{persist: shop[persist] + "    logger.info(f\"tax_id={trade.tax_id}\")\n"}
	unmapped := gittest.Files{"jobs/export.py": "print(1)\n"}
	for name, test := range map[string]struct {
		change, onTarget gittest.Files
		fork             bool
		env              string
		status           int
		rules            string
	}{
		"allowed":               {change: gittest.Files{"README.md": "new\n"}},
		"refused":               {change: leak, env: "FAIL_ON_REVIEW=false", status: 1, rules: "AR-CTRL-SENSITIVE-LOG-001"},
		"review":                {change: unmapped, status: 3, rules: "AR-MAP-001"},
		"review, passed":        {change: unmapped, env: "FAIL_ON_REVIEW=false", rules: "AR-MAP-001"},
		"the target has moved":  {change: unmapped, onTarget: gittest.Files{config: shop[config] + "rules: {AR-MAP-001: error}\n"}, status: 1, rules: "AR-MAP-001"},
		"a fork with lax rules": {change: leak, fork: true, status: 1, rules: "AR-CTRL-SENSITIVE-LOG-001"},
		"no such target":        {change: leak, env: "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=gone", status: 128, rules: "no report"},
	} {
		t.Run(name, func(t *testing.T) {
			project, dir := gittest.New(t, shop), t.TempDir()
			target, clone := filepath.Join(dir, "target"), filepath.Join(dir, "clone")
			project.Branch("topic")
			project.Commit(test.change)
			project.Commit(gittest.Files{"NOTES.md": "a later commit, which is all that the clone has\n"})
			head := strings.TrimSpace(project.Git("rev-parse", "HEAD"))
			project.Git("clone", "--quiet", "--depth=1", "--branch=topic", "file://"+project.Dir, clone)
			project.Git("checkout", "--quiet", "main")
			project.Commit(test.onTarget, gittest.Files{"MOVED.md": "on the target\n"})
			project.Git("clone", "--quiet", "--bare", project.Dir, target+".git")
			projectID := "CI_PROJECT_ID=1"
			if test.fork {
				project.Git("reset", "--quiet", "--hard", "topic")
				projectID = "CI_PROJECT_ID=2"
			}

			job := exec.Command("bash", "-eo", "pipefail", "-c", script(t))
			job.Dir, job.Env = clone, append([]string{
				"PATH=" + bin + ":" + os.Getenv("PATH"), "TMPDIR=" + dir, "FAIL_ON_REVIEW=true", "CI_PROJECT_DIR=" + clone, "CI_COMMIT_SHA=" + head, projectID,
				"CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_PROJECT_URL=file://" + target, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
			}, strings.Fields(test.env)...)
			log, _ := job.CombinedOutput()
			if status, rules := job.ProcessState.ExitCode(), reportedRules(t, clone); status != test.status || rules != test.rules {
				t.Errorf("status %d with %q, want %d with %q:\n%s", status, rules, test.status, test.rules, log)
			}
		})
	}
}
