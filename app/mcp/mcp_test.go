package mcp_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/engine/lang"
)

type object = map[string]any

const leak = "def f(trade):\n    logger.info(trade.tax_id)\n"

// connect returns a function that calls a tool, and gives its answer or "error: " and its error.
func connect(t *testing.T, dir string) func(tool string, arguments object) string {
	near, far := sdk.NewInMemoryTransports()
	if _, err := mcp.Checkout(judge.New(lang.InProcess{}), dir, func(*judge.Checkout, judge.Edit) {}).Server().Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return func(tool string, arguments object) string {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatalf("%s %v: %v", tool, arguments, err)
		}
		return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*sdk.TextContent).Text
	}
}

func shop(t *testing.T) *gittest.Repo { return gittest.New(t, gittest.Read(t, "../../testdata/shop")) }

func writing(path, content string) object {
	return object{"files": []object{{"path": path, "content": content}}}
}

func TestNoPathLeavesTheRepository(t *testing.T) {
	const private = "logger.info(trade.tax_id, 'for my eyes only')\n"
	repo, outside := shop(t), gittest.New(t, gittest.Files{"private.py": "x = 1\n" + private}).Dir
	up, _ := filepath.Rel(repo.Dir, outside)
	for link, target := range map[string]string{
		"services/orders-service/away": outside, "services/orders-service/up": "../../" + up,
		"services/orders-service/link.py": outside + "/private.py", "services/orders-service/chain.py": "link.py",
	} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	call := connect(t, repo.Dir)
	for _, path := range []string{
		up + "/private.py", "services/../" + up + "/private.py", strings.ReplaceAll(up, "/", `\`) + `\private.py`, outside + "/private.py",
		"services/orders-service/away/private.py", "services/orders-service/up/private.py",
		"services/orders-service/link.py", "services/orders-service/chain.py",
	} {
		for name, answer := range map[string]string{
			"a file":        call("check_change", writing(path, leak)),
			"a description": call("describe_path", object{"path": path}),
			"an edit":       call("check_change", object{"diff": fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1,1 +1,1 @@\n-x = 1\n+x = 2\n", path)}),
		} {
			if !strings.HasPrefix(answer, "error: ") || strings.Contains(answer, "my eyes") {
				t.Errorf("%s at %s: %s", name, path, answer)
			}
		}
		copied := fmt.Sprintf("diff --git a/%s b/%s\nsimilarity index 100%%\ncopy from %[1]s\ncopy to %[2]s\n", path, "services/orders-service/copy.py")
		if answer := call("check_change", object{"diff": copied}); strings.Contains(answer, "my eyes") || strings.Contains(answer, `"allowed"`) {
			t.Errorf("a copy of %s: %s", path, answer)
		}
	}
	for _, path := range []string{"../new.py", "services/orders-service/away/new.py"} {
		if answer := call("check_change", object{"diff": "--- /dev/null\n+++ b/" + path + "\n@@ -0,0 +1 @@\n+x = 1\n"}); !strings.HasPrefix(answer, "error: ") {
			t.Errorf("a new file at %s: %s", path, answer)
		}
	}
}

func TestEachToolsAnswer(t *testing.T) {
	repo := shop(t)
	if err := os.Symlink("../services/orders-service/src", filepath.Join(repo.Dir, "docs", "alias")); err != nil {
		t.Fatal(err)
	}
	call, before := connect(t, filepath.Join(repo.Dir, "services")), repo.Git("status", "--porcelain")
	for _, c := range []struct {
		tool      string
		arguments object
		// wants are parted by "|". One that starts with "!" must be absent.
		wants string
	}{
		{"check_change", writing("./services//orders-service/src/new.py", leak), `"refused"|"services/orders-service/src/new.py"`},
		{"check_change", writing(`services\orders-service\src\new.py`, leak), `"refused"`},
		{"check_change", writing("docs/alias/new.py", leak), `"refused"|"services/orders-service/src/new.py"`},
		{"check_change", writing("services/orders-service/src/new.py", ""), `"allowed"|"findings":[]`},
		{"check_change", writing("services/orders-service", leak), "error: |is a folder"},
		{"check_change", object{"files": []object{{"path": ".plumbgate/config.yaml", "delete": true}}}, `AR-POLICY-001|!"allowed"`},
		{"check_change", object{"files": []object{{"path": "a.py"}}}, "error: |needs content"},
		{"check_change", object{}, "error: |either files or diff"},
		{"check_change", object{"diff": "some prose"}, "error: "},
		{"describe_path", object{"path": "services/orders-service/src/new.py"}, `belongs to orders-service|"node":"payments-service"|"protocol":"jdbc"|tax_id|!"node":"payments-db"`},
		{"describe_path", object{"path": "services/payments-service/"}, `belongs to payments-service|api.cards.example`},
		{"describe_path", object{"path": "."}, "belongs to no node"},
		{"describe_path", object{"path": "docs/shop.calm.json"}, "part of the policy"},
		{"describe_path", object{"path": "services/orders-service/tests/test_app.py"}, "not judged"},
		{"describe_path", object{"path": "jobs/export.py"}, "belongs to no node"},
		{"explain_rule", object{"rule_id": " ar-rel-001 "}, `"AR-REL-001"|"default_severity":"error"|relationship`},
		{"explain_rule", object{"rule_id": "AR-NONE"}, "error: |AR-NET-001"},
	} {
		answer := call(c.tool, c.arguments)
		for want := range strings.SplitSeq(c.wants, "|") {
			if text, absent := strings.CutPrefix(want, "!"); strings.Contains(answer, text) == absent {
				t.Errorf("%s %v does not meet %s: %s", c.tool, c.arguments, want, answer)
			}
		}
	}
	if after := repo.Git("status", "--porcelain"); after != before {
		t.Errorf("a tool wrote something:\n%s", after)
	}
}

func TestOutsideAPolicyTheToolsSaySo(t *testing.T) {
	if answer := connect(t, gittest.New(t).Dir)("describe_path", object{"path": "a.py"}); !strings.Contains(answer, "No architecture") {
		t.Errorf("with no policy: %s", answer)
	}
	if answer := connect(t, t.TempDir())("check_change", writing("a.py", leak)); !strings.Contains(answer, "not inside a git repository") {
		t.Errorf("with no repository: %s", answer)
	}
}

// Calls share a git process, which must not answer from what it saw before.
func TestEachCallSeesTheRepositoryAsItIsNow(t *testing.T) {
	repo := gittest.New(t)
	call := connect(t, repo.Dir)
	check := func(when, want string) {
		t.Helper()
		if got := call("check_change", writing("services/orders-service/src/new.py", leak)); !strings.Contains(got, `"decision":"`+want) {
			t.Errorf("%s: %s", when, got)
		}
	}
	check("with no policy", "allowed")
	repo.Commit(gittest.Read(t, "../../testdata/shop"))
	check("once a policy is committed", "refused")
	repo.Git("gc", "--quiet", "--prune=now")
	repo.Commit(gittest.Files{"services/orders-service/src/new.py": leak})
	check("once the leak is old, and git has repacked", "allowed")
	if err := cmp.Or(os.RemoveAll(repo.Dir), os.Rename(shop(t).Dir, repo.Dir)); err != nil {
		t.Fatal(err)
	}
	check("in a new clone at the same place", "refused")
}

func TestACloneWithNoBaseSaysSoAndTakesNoModeFromHead(t *testing.T) {
	const config, name = ".plumbgate/config.yaml", "services/orders-service/src/a.py"
	files := gittest.Read(t, "../../testdata/shop")
	remote, dir := gittest.New(t, files), filepath.Join(t.TempDir(), "clone")
	remote.Branch("work")
	remote.Commit(gittest.Files{config: files[config] + "mode: observe\n"})
	remote.Git("checkout", "--quiet", "main")
	remote.Git("clone", "--quiet", "--depth=1", "--branch=work", "file://"+remote.Dir, dir)
	call := connect(t, dir)
	verdict := call("check_change", writing(name, leak))
	if !strings.Contains(verdict, `"mode":"enforce"`) {
		t.Errorf("the mode is HEAD's: %s", verdict)
	}
	for _, answer := range []string{verdict, call("describe_path", object{"path": name})} {
		if !strings.Contains(answer, "git fetch") {
			t.Errorf("no fetch is named: %s", answer)
		}
	}

	// The change itself may be what deleted the policy.
	remote.Git("-C", dir, "rm", "--quiet", config, "docs/shop.calm.json")
	remote.Git("-C", dir, "commit", "--quiet", "--message=Delete the policy")
	if answer := call("check_change", writing(name, leak)); !strings.HasPrefix(answer, "error: ") || !strings.Contains(answer, "git fetch") {
		t.Errorf("with no policy at HEAD: %s", answer)
	}
}
