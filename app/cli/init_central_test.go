package cli_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/engine/policy"
)

const callsLibrary = "from acme import pay\n\ndef refund():\n    pay.charge()\n"

// services are an account with no policy yet. Only its library shows that orders calls billing.
func services() map[string]gittest.Files {
	return map[string]gittest.Files{
		policy.CentralRepo: {"README.md": "Our policy.\n"},
		"orders":           {"requirements.txt": "acme\n", "main.py": callsLibrary},
		"billing":          {"requirements.txt": "", "main.py": "print('billing')\n", "tools/seed.py": "print(1)\n"},
		"web":              {"requirements.txt": "", "main.py": "import os, requests\nrequests.get(os.environ['ORDERS_URL'])\n"},
		"common":           {"pyproject.toml": "[project]\nname = 'acme'\n", "acme/__init__.py": "", "acme/pay.py": "import requests\ndef charge():\n    requests.post('http://billing/x')\n"},
		"handbook":         {"README.md": "Words.\n"},
		"ops": {"compose.yaml": `services:
  orders: {image: acme/orders}
  billing: {image: acme/billing, environment: {DATABASE_URL: "postgres://db/billing"}}
  web: {image: acme/web, environment: {ORDERS_URL: "http://orders"}}
  db: {image: postgres}
`},
	}
}

func TestACentralDraftRefusesNothingThatStands(t *testing.T) {
	a := newAccount(t, services())
	central, args := a.checkouts[policy.CentralRepo], []string{"init", "--central"}
	for _, repo := range a.checkouts {
		args = append(args, repo.Dir)
	}
	if run := plumbgate(t, central.Dir, "", args...); run.code != 0 || !strings.Contains(run.out, "deployment:\n  handbook\n") {
		t.Fatalf("init: %+v", run)
	}
	config, _ := os.ReadFile(filepath.Join(central.Dir, policy.ConfigPath))
	for _, line := range []string{"  - {repo: orders, path: ., node: orders}\n", "deployments: [ops]\n", "libraries: [common]\n"} {
		if !strings.Contains(string(config), line) {
			t.Errorf("the config lacks %q:\n%s", line, config)
		}
	}
	if run := plumbgate(t, central.Dir, "", args...); run.code != 2 || !strings.Contains(run.err, "nothing was written") {
		t.Errorf("a second init: %+v", run)
	}
	central.Commit()
	central.Git("push", "--quiet", "origin", "HEAD")
	pull(t, a.checkouts["orders"])
	for name, want := range map[string][]string{"orders": {"orders billing"}, "web": {"web orders"}, "ops": {"billing db", "web orders"}, "common": nil} {
		if run := plumbgate(t, a.checkouts[name].Dir, "", "check", "--all"); run.code != 0 || !slices.Equal(edgesOf(t, a.checkouts[name]), want) {
			t.Errorf("%s has the edges %q: %+v", name, edgesOf(t, a.checkouts[name]), run)
		}
	}
	web := a.checkouts["web"].Dir
	if answer, reason := hookSays(t, "claude", web, hooktest.Write("claude", web, "refund.py", callsLibrary)); answer != "deny" || !strings.Contains(reason, "common:acme/pay.py") {
		t.Errorf("the hook says %q: %s", answer, reason)
	}
	if text, _ := overMCP(t, web, "refund.py", callsLibrary); !strings.Contains(text, "AR-REL-001") {
		t.Errorf("MCP says %s", text)
	}

	t.Run("backtest", func(t *testing.T) {
		architecture, _ := os.ReadFile(filepath.Join(central.Dir, "docs", "architecture.calm.json"))
		central.Write(gittest.Files{
			"docs/architecture.calm.json": strings.Replace(string(architecture), `"node": "web"`, `"node": "billing"`, 1),
			policy.ConfigPath:             string(config) + "baseline: [handbook, gone]\n",
		})
		for want, clones := range map[string][]string{"billing common handbook ops orders web, gone": nil, "web, ": {web}} {
			var result struct {
				Repos   map[string]struct{ Refused int }
				Missing []string
				Groups  []struct{ Repo, Target string }
			}
			run := plumbgate(t, central.Dir, "", append([]string{"backtest", "--format", "json"}, clones...)...)
			err := json.Unmarshal([]byte(run.out), &result)
			got := strings.Join(slices.Sorted(maps.Keys(result.Repos)), " ") + ", " + strings.Join(result.Missing, " ")
			if err != nil || got != want || result.Repos["web"].Refused != 1 || result.Repos["orders"].Refused != 0 || result.Groups[0].Target != "orders" {
				t.Errorf("replayed %q, and want %q: %+v", got, want, run)
			}
		}
	})
}

func TestInitCentralNamesWhatIsWrongWithItsFolders(t *testing.T) {
	t.Parallel()
	first, second := gittest.New(t), gittest.New(t)
	first.Git("remote", "add", "origin", "git@gitlab.example:acme/team/app.git")
	second.Git("remote", "add", "origin", "https://gitlab.example/acme/team/App")
	for want, args := range map[string][]string{
		"needs the clones":        {"--central"},
		"it has no .git":          {"--central", t.TempDir()},
		"both clones of team/App": {"--central", first.Dir, second.Dir},
		"folders are for":         {first.Dir},
	} {
		if run := plumbgate(t, t.TempDir(), "", append([]string{"init"}, args...)...); run.code != 2 || !strings.Contains(run.err, want) {
			t.Errorf("%v: %+v", args, run)
		}
	}
}
