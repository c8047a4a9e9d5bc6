// Package parity_test sends every change case through every surface.
package parity_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/mcp"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestMain(m *testing.M) { servertest.Main(m) }

var judging = judge.New(lang.InProcess{})

// gist is what every surface must agree on.
func gist(verdict fact.Verdict) []string {
	lines := []string{string(verdict.Decision)}
	for _, f := range verdict.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s:%d %s", f.Severity, f.RuleID, f.Path, f.Line, f.Fingerprint))
	}
	return lines
}

func agree(t *testing.T, surface string, want, got fact.Verdict) {
	t.Helper()
	if diff := cmp.Diff(gist(want), gist(got)); diff != "" {
		t.Errorf("%s disagrees:\n%s", surface, diff)
	}
}

func inMemory(t *testing.T, c judgetest.Case) judge.Result {
	t.Helper()
	result, err := judging.Judge(t.Context(), judge.Case{Landing: c.Landing(t)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLocalSurfaces(t *testing.T) {
	t.Parallel()
	for _, c := range judgetest.Own(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			want, repo := inMemory(t, c), gittest.New(t, c.Base)
			agree(t, "MCP with files", want.Verdict, overMCP(t, repo.Dir, map[string]any{"files": proposedFiles(c.Change)}))
			for _, host := range hook.Hosts {
				throughHook(t, host, repo.Dir, editRequest(host.Name, repo.Dir, c.Change), want)
			}

			repo.Branch("change")
			repo.Write(c.Change)
			agree(t, "check on the working tree", want.Verdict, check(t, repo.Dir, ""))
			repo.Commit()
			agree(t, "check on commits", want.Verdict, check(t, repo.Dir, "", "--base", "main", "--head", "change"))
			diff := repo.Git("diff", "--text", "main", "change")
			agree(t, "check --diff", want.Verdict, check(t, repo.Dir, diff, "--diff", "-"))
			repo.Git("checkout", "--quiet", "main")
			agree(t, "MCP with a diff", want.Verdict, overMCP(t, repo.Dir, map[string]any{"diff": diff}))
		})
	}
}

func TestWebhook(t *testing.T) {
	t.Parallel()
	rig, cases := servertest.New(t), judgetest.Own(t)
	pulls := make([]*githubsim.Pull, len(cases))
	for i, c := range cases {
		change := githubsim.Change{By: rig.Alice, Files: githubsim.Files{}}
		for name, text := range c.Change {
			if text == gittest.Deleted {
				change.Delete = append(change.Delete, name)
			} else {
				change.Files[name] = text
			}
		}
		pulls[i] = rig.NewRepo(rig.Org, fmt.Sprint("case", i), c.Base).Open(githubsim.Proposal{Change: change})
	}
	// Not for the comments, which are paced.
	for _, pull := range pulls {
		rig.Await("a check", func() bool { return pull.Check("plumbgate").Done() })
	}
	recorded := map[string]fact.Verdict{}
	for _, entry := range servertest.Entries[chain.Verdict](rig) {
		recorded[entry.Subject.Repo] = entry.Body.Verdict
	}
	for i, c := range cases {
		want := inMemory(t, c).Verdict
		agree(t, "the ledger's verdict on "+c.Name, want, recorded[fmt.Sprint(rig.Org.Login, "/case", i)])
		conclusion := map[fact.Decision]string{fact.Allowed: "success", fact.Refused: "failure", fact.ReviewRequired: "action_required"}[want.Decision]
		if got := pulls[i].Check("plumbgate").Conclusion; got != conclusion && want.Mode == fact.Enforce && want.Governed {
			t.Errorf("the check on %s concluded %q, want %q", c.Name, got, conclusion)
		}
	}
}

func check(t *testing.T, dir, input string, args ...string) (verdict fact.Verdict) {
	t.Helper()
	var out, errOut strings.Builder
	cli.Main(&cli.Session{Context: t.Context(), In: strings.NewReader(input), Out: &out, Err: &errOut, Dir: dir}, append([]string{"check", "--format=json"}, args...))
	if err := json.Unmarshal([]byte(out.String()), &verdict); err != nil {
		t.Fatalf("check %v: %s", args, errOut.String())
	}
	return verdict
}

func proposedFiles(change gittest.Files) (files []map[string]any) {
	for name, text := range change {
		if text == gittest.Deleted {
			files = append(files, map[string]any{"path": name, "delete": true})
		} else {
			files = append(files, map[string]any{"path": name, "content": text})
		}
	}
	return files
}

func overMCP(t *testing.T, dir string, arguments any) (verdict fact.Verdict) {
	t.Helper()
	near, far := sdk.NewInMemoryTransports()
	if _, err := mcp.Checkout(judging, dir, func(*judge.Checkout, judge.Edit) {}).Server().Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "check_change", Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	if text := result.Content[0].(*sdk.TextContent).Text; json.Unmarshal([]byte(text), &verdict) != nil {
		t.Fatalf("check_change: %s", text)
	}
	return verdict
}

// editRequest returns a host's request for the whole change. Only a patch can
// hold several files; the other hosts, which write one at a time, take it too.
func editRequest(host, dir string, change gittest.Files) string {
	var patch strings.Builder
	for _, name := range slices.Sorted(maps.Keys(change)) {
		switch text := change[name]; {
		case text == gittest.Deleted:
			patch.WriteString("*** Delete File: " + name + "\n")
		case len(change) == 1:
			return hooktest.Write(host, dir, name, text)
		default:
			patch.WriteString(hooktest.AddFile(name, text))
		}
	}
	return hooktest.Patch(dir, patch.String())
}

func throughHook(t *testing.T, host *hook.Host, dir, request string, want judge.Result) {
	t.Helper()
	got := fact.Verdict{Decision: fact.Allowed}
	gate := hook.Gate{Judge: judging, Dir: dir, Judged: func(_ *judge.Checkout, edit judge.Edit) { got = edit.Verdict }}
	var out, errOut strings.Builder
	code := gate.Serve(t.Context(), host, strings.NewReader(request), &out, &errOut)
	agree(t, "the hook of "+host.Name, want.Verdict, got)

	blocks := want.Verdict.Mode == fact.Enforce && want.Verdict.Decision != fact.Allowed || want.Verdict.Governed && want.Snapshot.TouchesPolicy()
	if answer, reason := hooktest.Answer(t, host.Name, code, out.String(), errOut.String()); (answer != "") != blocks {
		t.Errorf("%s was told %q for %s: %s", host.Name, answer, want.Verdict.Decision, reason)
	}
}
