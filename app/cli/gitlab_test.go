package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

func TestCodeQualityReport(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	if run := plumbgate(t, repo.Dir, "", "check", "--format", "gitlab"); run.code != 0 || run.out != "[]\n" {
		t.Errorf("with no findings: %+v", run)
	}
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine, "elsewhere/a.py": "x = 1\n"})
	var issues []struct {
		Description, Fingerprint, Severity string
		Check                              string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	run := plumbgate(t, repo.Dir, "", "check", "--format", "gitlab")
	if err := json.Unmarshal([]byte(run.out), &issues); err != nil || run.code != 1 || len(issues) != 2 {
		t.Fatalf("%v: %+v", err, run)
	}
	for i, f := range checked(t, repo.Dir).Findings {
		got, severity := issues[i], []string{"blocker", "major"}[i]
		if got.Check != f.RuleID || got.Fingerprint != f.Fingerprint || got.Description != f.Summary || got.Severity != severity ||
			got.Location.Path != f.Path || got.Location.Lines.Begin != max(f.Line, 1) {
			t.Errorf("got %+v for %+v", got, f)
		}
	}
}

func TestProjectInASubgroupFindsItsGroupsPolicy(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	_, shop := shopRepo(t)
	repos, group := judgetest.Split(shop), filepath.Join(t.TempDir(), "acme")
	central := repos[policy.CentralRepo]
	central[policy.ConfigPath] = strings.ReplaceAll(central[policy.ConfigPath], "repo: orders-service", "repo: shop/back/orders-service")
	publish := func(name string, files gittest.Files) *gittest.Repo {
		repo := gittest.New(t, files)
		repo.Git("clone", "--quiet", "--bare", repo.Dir, filepath.Join(group, name+".git"))
		repo.Git("remote", "add", "origin", "file://"+filepath.Join(group, name+".git"))
		return repo
	}
	publish("plumbgate-policy", central)
	publish("shop/plumbgate-policy", gittest.Files{policy.ConfigPath: "mode: observe\n"}) // no server reads this one
	publish(judgetest.Deploy, repos[judgetest.Deploy])
	orders, namesake := publish("shop/back/orders-service", repos["orders-service"]), publish("labs/orders-service", repos["orders-service"])
	topLevel := publish("orders-service", repos["orders-service"])
	for _, repo := range []*gittest.Repo{orders, namesake, topLevel} {
		repo.Write(gittest.Files{"src/persist.py": shop[persistPath] + leakLine})
	}
	if run := plumbgate(t, orders.Dir, "", "check"); run.code != 2 || !strings.Contains(run.err, "plumbgate pull") {
		t.Errorf("before a pull: %+v", run)
	}
	if run := plumbgate(t, orders.Dir, "", "pull"); run.code != 0 {
		t.Fatalf("pull: %+v", run)
	}
	if got := ruleIDs(checked(t, orders.Dir)); got != logRule {
		t.Errorf("after a pull: %q", got)
	}
	for _, other := range []*gittest.Repo{namesake, topLevel} {
		plumbgate(t, other.Dir, "", "pull")
		if verdict := checked(t, other.Dir); verdict.Governed {
			t.Errorf("a project of the same name in another group is governed: %+v", verdict)
		}
	}
}
