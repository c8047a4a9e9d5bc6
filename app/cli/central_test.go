package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/policy"
)

const ordersCode = "src/persist.py"

// An account is checkouts whose remotes lie side by side, none of them pulled.
type account struct {
	dir       string
	checkouts map[string]*gittest.Repo
	files     map[string]gittest.Files
}

func splitShop(t *testing.T) account {
	return newAccount(t, judgetest.Split(gittest.Read(t, filepath.Join(judgetest.Root(t), "testdata", "shop"))))
}

func newAccount(t *testing.T, repos map[string]gittest.Files) account {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	a := account{t.TempDir(), map[string]*gittest.Repo{}, repos}
	for name, files := range a.files {
		repo, remote := gittest.New(t, files), filepath.Join(a.dir, name)
		repo.Git("clone", "--quiet", "--bare", ".", remote)
		repo.Git("remote", "add", "origin", remote)
		a.checkouts[name] = repo
	}
	return a
}

func pull(t *testing.T, repo *gittest.Repo) {
	t.Helper()
	if run := plumbgate(t, repo.Dir, "", "pull"); run.code != 0 {
		t.Fatalf("pull: %+v", run)
	}
}

func edgesOf(t *testing.T, repo *gittest.Repo) (edges []string) {
	t.Helper()
	var graph adopt.Graph
	if run := plumbgate(t, repo.Dir, "", "graph", "--format", "json"); json.Unmarshal([]byte(run.out), &graph) != nil || len(graph.Unresolved) > 0 {
		t.Fatalf("graph: %+v", run)
	}
	for _, edge := range graph.Edges {
		edges = append(edges, edge.From+" "+edge.To)
	}
	return edges
}

func TestASplitSystemHasTheEdgesOfTheWhole(t *testing.T) {
	a := splitShop(t)
	pull(t, a.checkouts["storefront"])
	whole, _ := shopRepo(t)
	want := edgesOf(t, whole)
	for name, repo := range a.checkouts {
		own := slices.DeleteFunc(slices.Clone(want), func(edge string) bool { return !strings.HasPrefix(edge, name+" ") })
		if got := edgesOf(t, repo); name != judgetest.Deploy && !slices.Equal(got, own) {
			t.Errorf("%s:\n%s", name, cmp.Diff(own, got))
		}
	}
	if len(want) < 5 {
		t.Errorf("the whole has only %v", want)
	}
}

// overMCP returns the text of check_change's answer, and whether that is an error.
func overMCP(t *testing.T, dir, path, content string) (string, bool) {
	t.Helper()
	near, far := sdk.NewInMemoryTransports()
	if _, err := mcp.Checkout(judge.New(lang.InProcess{}), dir, func(*judge.Checkout, judge.Edit) {}).Server().Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	files := []map[string]string{{"path": path, "content": content}}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "check_change", Arguments: map[string]any{"files": files}})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func TestEverySurfaceAsksForAPullAndThenRefuses(t *testing.T) {
	a := splitShop(t)
	orders, leak := a.checkouts["orders-service"], a.files["orders-service"][ordersCode]+leakLine
	write := hooktest.Write("claude", orders.Dir, ordersCode, leak)
	if answer, _ := hookSays(t, "claude", orders.Dir, write); answer != "" {
		t.Errorf("a hook that the repository does not carry says %q", answer)
	}
	plumbgate(t, orders.Dir, "", "hook", "install", "claude")
	orders.Commit()

	// Each says whether it let the change through, and in what words.
	surfaces := map[string]func() (bool, string){
		"hook": func() (bool, string) {
			answer, reason := hookSays(t, "claude", orders.Dir, write)
			return answer == "", reason
		},
		"MCP": func() (bool, string) {
			text, failed := overMCP(t, orders.Dir, ordersCode, leak)
			return !failed && strings.Contains(text, `"allowed"`), text
		},
	}
	for _, command := range []string{"check", "check --all", "hook pre-commit"} {
		surfaces[command] = func() (bool, string) {
			orders.Write(gittest.Files{ordersCode: leak})
			orders.Git("add", "--all")
			defer orders.Git("reset", "--quiet", "--hard")
			run := plumbgate(t, orders.Dir, "", strings.Fields(command)...)
			return run.code == 0, run.out + run.err
		}
	}
	expect := func(when string, words ...string) {
		for name, try := range surfaces {
			if passed, said := try(); passed || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) }) {
				t.Errorf("%s, %s: passed %v, and said: %s", name, when, passed, said)
			}
		}
	}
	expect("before a pull", "plumbgate pull")
	pull(t, orders)
	commit := strings.TrimSpace(a.checkouts[policy.CentralRepo].Git("rev-parse", "HEAD"))
	expect("after a pull", logRule, commit)
	orders.Commit(gittest.Files{policy.ConfigPath: "mode: observe\n"})
	expect("after a local switch to observe", logRule)
}

func TestRepointingADatabaseIsRefusedWhereItIsDeployed(t *testing.T) {
	a := splitShop(t)
	deploy := a.checkouts[judgetest.Deploy]
	pull(t, deploy)
	deploy.Write(gittest.Files{"compose.yaml": strings.Replace(a.files[judgetest.Deploy]["compose.yaml"], "orders@orders-db", "orders@payments-db", 1)})
	verdict := checked(t, deploy.Dir)
	if verdict.Decision != fact.Refused || ruleIDs(verdict) != "AR-CTRL-DB-BOUNDARY-001" {
		t.Fatalf("%+v", verdict)
	}
	central, waiver := a.checkouts[policy.CentralRepo], verdict.Findings[0].SuggestedWaiver
	central.Commit(gittest.Files{policy.ConfigPath: a.files[policy.CentralRepo][policy.ConfigPath] + waiver})
	central.Git("push", "--quiet", "origin", "main")
	pull(t, deploy)
	if verdict := checked(t, deploy.Dir); verdict.Decision != fact.Allowed || !strings.Contains(waiver, `repo: "deploy"`) {
		t.Errorf("with %s: %+v", waiver, verdict)
	}
}

func TestACallNeverPassesForLackOfTheDeployments(t *testing.T) {
	a := splitShop(t)
	if err := os.RemoveAll(filepath.Join(a.dir, judgetest.Deploy)); err != nil {
		t.Fatal(err)
	}
	orders := a.checkouts["orders-service"]
	if run := plumbgate(t, orders.Dir, "", "pull"); run.code != 2 || !strings.Contains(run.err, "no repository deploy") {
		t.Errorf("pull: %+v", run)
	}
	orders.Write(gittest.Files{"src/more.py": "import os, requests\nrequests.get(os.environ.get('X_URL', 'http://payments-service:8080'))\n"})
	verdict := checked(t, orders.Dir)
	if ruleIDs(verdict) != "AR-INPUT-001" || verdict.Findings[0].Path != "src/more.py" || !strings.Contains(verdict.Findings[0].Summary, "deploy") {
		t.Errorf("%+v", verdict)
	}
}

func TestAManifestThatThePolicyNamesIsStillReadForCalls(t *testing.T) {
	t.Parallel()
	_, shop := shopRepo(t)
	const architecture = "docs/shop.calm.json"
	named := strings.ReplaceAll(shop[architecture], "https://controls.myorg.io/no-pii-in-logs.schema.json", "../compose.yaml")
	repo, _ := shopRepo(t, gittest.Files{architecture: named})
	repo.Write(gittest.Files{"compose.yaml": strings.Replace(shop["compose.yaml"], "orders@orders-db", "orders@payments-db", 1)})
	if got := ruleIDs(checked(t, repo.Dir)); got != "AR-CTRL-DB-BOUNDARY-001 AR-POLICY-001" {
		t.Errorf("got %s", got)
	}
}

func TestAnAppHostInTheDeploymentRepositoryIsRead(t *testing.T) {
	a := splitShop(t)
	deploy, orders := a.checkouts[judgetest.Deploy], a.checkouts["orders-service"]
	deploy.Commit(gittest.Files{"AppHost/Program.cs": `var builder = DistributedApplication.CreateBuilder(args);
builder.AddProject<Projects.Orders>("orders-service").WithEnvironment("REPORTS_URL", "postgres://payments-db/reports");
`})
	deploy.Git("push", "--quiet", "origin", "main")
	pull(t, orders)
	orders.Write(gittest.Files{"src/more.py": "import os, psycopg\npsycopg.connect(os.environ['REPORTS_URL'])\n"})
	if verdict := checked(t, orders.Dir); ruleIDs(verdict) != "AR-CTRL-DB-BOUNDARY-001" {
		t.Errorf("%+v", verdict)
	}
}

func TestACentralRepositoryThatCannotBeSeenPassesNothing(t *testing.T) {
	orders := splitShop(t).checkouts["orders-service"]
	forge := httptest.NewServer(http.NotFoundHandler()) // as for any private repository
	defer forge.Close()
	orders.Git("remote", "set-url", "origin", forge.URL+"/acme/orders-service.git")
	for _, command := range []string{"pull", "check"} {
		if run := plumbgate(t, orders.Dir, "", command); run.code != 2 || !strings.Contains(run.err, "pull --no-central") {
			t.Errorf("%s: %+v", command, run)
		}
	}
	for _, command := range []string{"pull --no-central", "check", "pull"} {
		if run := plumbgate(t, orders.Dir, "", strings.Fields(command)...); run.code != 0 {
			t.Errorf("%s: %+v", command, run)
		}
	}
}
