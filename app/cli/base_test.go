package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// leakyBranch returns a remote whose branch commits a leak and switches to observe mode.
func leakyBranch(t *testing.T, branch string) (*gittest.Repo, gittest.Files) {
	remote, shop := shopRepo(t)
	remote.Branch(branch)
	remote.Commit(gittest.Files{persistPath: shop[persistPath] + leakLine, ".plumbgate/config.yaml": shop[".plumbgate/config.yaml"] + "mode: observe\n"})
	remote.Commit()
	remote.Git("checkout", "--quiet", "main")
	return remote, shop
}

func cloneOf(t *testing.T, remote *gittest.Repo, options ...string) string {
	dir := filepath.Join(t.TempDir(), "clone")
	remote.Git(append(append([]string{"clone", "--quiet"}, options...), "file://"+remote.Dir, dir)...)
	return dir
}

// mendedByItsAdvice runs the fetch that check names, after which the leak must be refused.
func mendedByItsAdvice(t *testing.T, remote *gittest.Repo, dir string) {
	t.Helper()
	run := plumbgate(t, dir, "", "check")
	advice := regexp.MustCompile("`git (fetch [^`]*)`").FindStringSubmatch(run.err)
	if run.code != 2 || advice == nil {
		t.Fatalf("with no base: %+v", run)
	}
	remote.Git(append([]string{"-C", dir}, strings.Fields(advice[1])...)...)
	if verdict := checked(t, dir); verdict.Decision != fact.Refused || verdict.Mode != fact.Enforce {
		t.Errorf("after %s: %s in %s mode", advice[1], verdict.Decision, verdict.Mode)
	}
}

func TestWorkIsNeverItsOwnBase(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		branch  string
		options []string
	}{
		"shallow":        {"work", []string{"--depth=1"}},
		"single branch":  {"work", []string{"--single-branch"}},
		"develop alone":  {"develop", []string{"--single-branch"}},
		"another remote": {"work", []string{"--single-branch", "--origin=forge"}},
		"no ancestor":    {"work", []string{"--depth=1", "--no-single-branch"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			remote, shop := leakyBranch(t, c.branch)
			dir := cloneOf(t, remote, append(c.options, "--branch="+c.branch)...)
			if run := plumbgate(t, dir, "", "backtest"); run.code != 2 || !strings.Contains(run.err, "git fetch") {
				t.Errorf("backtest: %+v", run)
			}
			if run := plumbgate(t, dir, "", "check", "--all"); !strings.Contains(run.out, logRule) {
				t.Errorf("check --all needs no base: %+v", run)
			}
			const added = "services/orders-service/src/new.py"
			got, reason := hookSays(t, "claude", dir, hooktest.Write("claude", dir, added, shop[persistPath]+leakLine))
			if got != "deny" || !strings.Contains(reason, logRule) || !strings.Contains(reason, "policy of HEAD") {
				t.Errorf("a leak through the hook: %q (%s)", got, reason)
			}
			if run := plumbgate(t, dir, hooktest.Write("claude", dir, added, "x = 1\n"), "hook", "claude"); run.out != "" || !strings.Contains(run.err, "policy of HEAD") {
				t.Errorf("a clean edit through the hook: %+v", run)
			}
			mendedByItsAdvice(t, remote, dir)
		})
	}
}

func TestBaseInCIIsTheTargetBranch(t *testing.T) {
	for _, variable := range []string{"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "release/1")
			remote, _ := leakyBranch(t, "work")
			remote.Git("branch", "release/1")
			remote.Git("merge", "--quiet", "work") // so the default branch would pass it
			dir := cloneOf(t, remote, "--depth=1")
			remote.Git("-C", dir, "checkout", "--quiet", "--detach")
			mendedByItsAdvice(t, remote, dir)
			if run := plumbgate(t, dir, "", "check"); !strings.HasPrefix(run.out, "Base: origin/release/1 at ") {
				t.Errorf("the verdict does not name its base: %s", run.out)
			}
		})
	}
}

func TestLoneBranchIsItsOwnBase(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	repo.Git("branch", "--move", "production")
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	if verdict := checked(t, repo.Dir); verdict.Decision != fact.Refused {
		t.Errorf("on the only branch: %s", verdict.Decision)
	}
	repo.Branch("work")
	repo.Commit()
	if run := plumbgate(t, repo.Dir, "", "check"); run.code != 2 || !strings.Contains(run.err, "--base") {
		t.Errorf("on a second branch: %+v", run)
	}
}

func TestHookFailsClosedWhenGitDoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files gittest.Files
		want  string
	}{
		"a lone architecture": {gittest.Files{"docs/a.calm.json": twoNodes}, "deny"},
		"an installed hook":   {gittest.Files{".claude/settings.json": `{"command": "plumbgate hook claude"}`}, "deny"},
		"no policy":           {gittest.Files{"README.md": ""}, ""},
	} {
		repo := gittest.New(t, c.files)
		if err := os.WriteFile(filepath.Join(repo.Dir, ".git", "config"), []byte("[broken"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, reason := hookSays(t, "claude", repo.Dir, hooktest.Write("claude", repo.Dir, "web/a.py", leak)); got != c.want {
			t.Errorf("%s: %q (%s), want %q", name, got, reason, c.want)
		}
	}
}
