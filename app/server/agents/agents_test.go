package agents_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/agents"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestMain(m *testing.M) { servertest.Main(m) }

type file struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type proposal struct {
	Repo   string `json:"repo,omitempty"`
	Commit string `json:"commit,omitempty"`
	Files  []file `json:"files"`
}

func appending(r *servertest.Rig, line string) []file {
	return []file{{servertest.Persist, r.ShopFiles()[servertest.Persist] + line}}
}

func TestToolsJudgeAtAPlaceUnderTheDefaultBranchsPolicy(t *testing.T) {
	r := servertest.New(t)
	lax := r.Open(r.Append(servertest.Config, "rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n"))
	leaky := r.Open(r.Leak())
	agent := r.Connect(r.IssueKey("coder", "shop"))
	for name, c := range map[string]struct {
		proposal
		want fact.Decision
	}{
		"the key's only repository":  {proposal{Files: appending(r, servertest.LeakLine)}, fact.Refused},
		"a clean change":             {proposal{Repo: strings.ToUpper(r.Org.Login) + "/Shop", Files: appending(r, servertest.AuditLine)}, fact.Allowed},
		"a named branch":             {proposal{Commit: githubsim.DefaultBranch, Files: appending(r, servertest.LeakLine)}, fact.Refused},
		"the fix of a pushed leak":   {proposal{Commit: leaky.Head(), Files: appending(r, "")}, fact.Allowed},
		"a pushed leak that stays":   {proposal{Commit: leaky.Head(), Files: appending(r, servertest.LeakLine)}, fact.Refused},
		"a commit with a lax policy": {proposal{Commit: lax.Head(), Files: appending(r, servertest.LeakLine)}, fact.ReviewRequired},
	} {
		var verdict fact.Verdict
		if err := agent.Call("check_change", c.proposal, &verdict); err != nil || verdict.Decision != c.want {
			t.Errorf("%s: %q, %v; want %s", name, verdict.Decision, err, c.want)
		}
	}
	for _, commit := range []string{strings.Repeat("a", 40), "no-such-branch", leaky.Head()[:7], "../../shop/branches/main", "a?b#c", "--upload-pack=x"} {
		err := agent.Call("check_change", proposal{Commit: commit, Files: appending(r, "")}, new(fact.Verdict))
		if err == nil || !strings.Contains(err.Error(), "has no commit or branch") {
			t.Errorf("commit %q: %v", commit, err)
		}
	}
}

func TestExcerptsAreMaskedAgain(t *testing.T) {
	r := servertest.New(t)
	secret := "dp.pt." + strings.Repeat("a1b2c3d4e5f6g7h8i9j0k", 2) + "z"
	var verdict fact.Verdict
	r.Must(r.Connect(r.IssueKey("coder")).Call("check_change", proposal{Files: appending(r, `    logger.info(f"{trade.tax_id} `+secret+` ")`+"\n")}, &verdict))
	if excerpt := string(verdict.Findings[0].EvidenceExcerpt); strings.Contains(excerpt, secret) || !strings.Contains(excerpt, "tax_id") {
		t.Errorf("the excerpt is %q", excerpt)
	}
}

func TestAKeyLearnsNothingOfOtherRepositories(t *testing.T) {
	r := servertest.Prepare(t)
	rival := r.GitHub.Org("rival")
	r.NewRepo(rival, "vault", r.ShopFiles())
	r.NewRepo(r.Org, "payroll", r.ShopFiles())
	r.GitHub.Install(rival)
	r.Settings.Accounts = []string{r.Org.Login, rival.Login}
	r.Start()
	r.Settle()
	ask := func(agent *servertest.Agent, repo string) error {
		return agent.Call("describe_path", map[string]string{"repo": repo, "path": servertest.Persist}, &struct{}{})
	}
	one, all := r.Connect(r.IssueKey("one", "shop")), r.Connect(r.IssueKey("all"))
	for _, repo := range []string{"rival/vault", "vault", "rival/absent", "rival/shop", r.Org.Login + "/absent", "%", "shop\x00"} {
		for _, agent := range []*servertest.Agent{one, all} {
			if err := ask(agent, repo); err == nil || err.Error() != keys.ErrNoRepo.Error() {
				t.Errorf("%q: %v", repo, err)
			}
		}
	}
	if err := ask(one, "payroll"); err == nil || err.Error() != keys.ErrNoRepo.Error() {
		t.Errorf("a repository outside the key's scope: %v", err)
	}
	r.Must(ask(all, "payroll"))
	if err := ask(all, ""); err == nil || !strings.Contains(err.Error(), "give repo") {
		t.Errorf("no repository named: %v", err)
	}
}

func TestAProposedConfigReadsNoOtherRepository(t *testing.T) {
	r := servertest.Prepare(t)
	r.NewRepo(r.Org, "payroll", githubsim.Files{"a.calm.json": `{"nodes": [{"unique-id": "bonus-pool", "node-type": "service", "name": "n", "description": "d"}], "relationships": []}`})
	r.Start()
	r.Settle()
	propose := func(agent *servertest.Agent, repo string) string {
		config := strings.Replace(r.ShopFiles()[servertest.Config], "file: docs/shop.calm.json",
			"sources: [{id: shop, file: docs/shop.calm.json}, {id: other, repo: "+repo+", file: a.calm.json}]", 1)
		var verdict fact.Verdict
		r.Must(agent.Call("check_change", proposal{Repo: "shop", Files: []file{{servertest.Config, config}}}, &verdict))
		var said []string
		for _, f := range verdict.Findings {
			said = append(said, f.RuleID, f.Summary, f.FixGuidance)
		}
		return strings.ReplaceAll(strings.Join(said, "\n"), repo, "REPO")
	}
	narrow := r.Connect(r.IssueKey("narrow", "shop"))
	if present, absent := propose(narrow, "payroll"), propose(narrow, "nowhere"); present != absent {
		t.Errorf("the key can tell a repository:\n%s\nfrom none:\n%s", present, absent)
	}
	if said := propose(r.Connect(r.IssueKey("wide")), "payroll"); !strings.Contains(said, "bonus-pool") {
		t.Errorf("a key for both repositories got:\n%s", said)
	}
}

func TestACentralPolicyGovernsAKeyThatCannotReadIt(t *testing.T) {
	r := servertest.Prepare(t)
	r.NewRepo(r.Org, ".plumbgate", githubsim.Files{
		"shop.calm.json":  r.ShopFiles()["docs/shop.calm.json"],
		servertest.Config: "version: 1\ngovernance: {file: shop.calm.json}\nmapping: [{repo: orders, path: ., node: orders-service}]\ndeployments: [manifests]\n",
	})
	r.NewRepo(r.Org, "manifests", githubsim.Files{"compose.yaml": "services:\n  orders-service:\n    image: orders-service\n    environment:\n      FRONT_URL: http://storefront:3000/hidden-path\n"})
	r.NewRepo(r.Org, "orders", githubsim.Files{"app.py": "x = 1\n"})
	r.Start()
	r.Settle()
	call := proposal{Repo: "orders", Files: []file{{"app.py", "import os, requests\nrequests.get(os.environ['FRONT_URL'])\n"}}}
	for key, quotes := range map[string]bool{r.IssueKey("narrow", "orders"): false, r.IssueKey("wide"): true} {
		var verdict fact.Verdict
		r.Must(r.Connect(key).Call("check_change", call, &verdict))
		said := fmt.Sprintf("%+v", verdict)
		if verdict.Decision != fact.Refused || !strings.Contains(said, "storefront") || strings.Contains(said, "compose.yaml") != quotes {
			t.Errorf("quotes %v: %s", quotes, said)
		}
	}
}

func TestAddedToolsKnowTheirCallerAndCannotEndTheServer(t *testing.T) {
	r := servertest.New(t)
	type identity struct{ Name string }
	agents.AddTool(r.Agents, &sdk.Tool{Name: "whoami"}, func(_ context.Context, caller keys.Caller, _ struct{}) (identity, error) {
		if caller.Name == "clumsy" {
			panic("a detail")
		}
		return identity{caller.Name}, nil
	})
	if err := r.Connect(r.IssueKey("clumsy")).Call("whoami", nil, new(identity)); err == nil || strings.Contains(err.Error(), "a detail") {
		t.Errorf("a panic gave %v", err)
	}
	for _, name := range []string{"first", "second"} {
		var got identity
		if err := r.Connect(r.IssueKey(name)).Call("whoami", nil, &got); err != nil || got.Name != name {
			t.Errorf("%s is taken for %q, %v", name, got.Name, err)
		}
	}
}

func TestTheEndpointWorksBehindAProxyAndKeepsItsLimits(t *testing.T) {
	r := servertest.New(t)
	target, err := url.Parse(r.URL)
	r.Must(err)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	post := func(address, secret, body string) int {
		request, err := http.NewRequest(http.MethodPost, address+"/mcp", strings.NewReader(body))
		r.Must(err)
		request.Host = "plumbgate.example.com"
		request.Header = http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		status, _ := r.Do(request)
		return status
	}
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	eager, calm := r.IssueKey("eager"), r.IssueKey("calm")
	if status := post(proxy.URL, eager, ping); status != http.StatusOK {
		t.Errorf("behind a proxy: %d", status)
	}
	if status := post(r.URL, eager, strings.Repeat(" ", 4<<20)+ping); status != http.StatusRequestEntityTooLarge {
		t.Errorf("an outsize request: %d", status)
	}
	r.Await("the rate limit", func() bool {
		for range 100 {
			post(r.URL, eager, ping)
		}
		return post(r.URL, eager, ping) == http.StatusTooManyRequests
	})
	if status := post(r.URL, calm, ping); status != http.StatusOK {
		t.Errorf("another key: %d", status)
	}
}
