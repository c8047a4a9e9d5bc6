package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	ordersCode = "src/persist.py"
	logRule    = "AR-CTRL-SENSITIVE-LOG-001"
	logWaiver  = "waivers: [{rule: " + logRule + ", repo: orders-service, reason: Until the audit, expires: 2999-01-01}]\n"
	// reportsCall needs the deployment repository to resolve.
	reportsCall = "    psycopg.connect(os.environ[\"REPORTS_URL\"])\n"
)

func split(t *testing.T, configure ...func(*server.Server)) (*servertest.Rig, servertest.Split) {
	t.Parallel()
	r := servertest.Prepare(t)
	s := r.Split()
	r.Start(configure...)
	r.Settle()
	return r, s
}

func apiCalls(r *servertest.Rig) []githubsim.Call {
	return slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Route == "git" })
}

func TestCentralPolicyGovernsARepositoryWithNoFiles(t *testing.T) {
	r, s := split(t)
	before := s.Central.Tip("main")
	pull := s.Orders.Propose(s.Orders.Append(ordersCode, servertest.LeakLine))
	wantIn(t, r.Expect(pull, "failure").Summary, logRule, "tax_id", before[:12])

	s.Orders.Push("main", s.Orders.Append(servertest.Config, "mode: observe\nignore: [src/**]\n"))
	wantIn(t, r.Expect(pull, "failure").Summary, logRule)
	refusals := servertest.Entries[chain.Verdict](r)

	s.Central.Push("main", s.Central.Append(servertest.Config, logWaiver))
	r.Expect(pull, "success")
	changes := servertest.Entries[chain.PolicyChange](r)
	if last := changes[len(changes)-1]; last.Subject.RepoID != s.Central.ID || !strings.Contains(fmt.Sprint(last.Body.Changes), logRule) {
		t.Errorf("the last change of policy is %+v, %+v", last.Subject, last.Body)
	}

	dana := r.SignIn(r.Dana)
	for _, verdict := range refusals {
		for _, form := range []url.Values{nil, {"deep": {"1"}}} {
			_, page := dana.Post(fmt.Sprintf("/verdicts/acme/%d/replay", verdict.Seq), form)
			wantIn(t, page, "Identical.")
			if deep := strings.Contains(page, "observed again too"); deep != (form != nil) {
				t.Errorf("with %v, the replay was deep: %v", form, deep)
			}
		}
	}
}

func TestModeAndApproversComeFromTheCentralPolicy(t *testing.T) {
	r, s := split(t)
	s.Orders.Push("main", s.Orders.Append(servertest.Config, "approvers: ['@bob']\n"))
	s.Central.Push("main", s.Central.Append(servertest.Config, "approvers: ['@carol']\nmode: observe\n"))
	pull := s.Orders.Propose(s.Orders.Append("src/clients.py", "    requests.get('https://elsewhere.example/x')\n"))
	r.Expect(pull, "neutral")

	s.Central.Push("main", s.Central.Append(servertest.Config, "approvers: ['@carol']\nmode: observe\nrollout: {orders-service: enforce}\n"))
	run := r.Expect(pull, "action_required")
	s.Orders.Press(run, r.Bob, run.Actions[0].Identifier)
	run = r.Expect(pull, "action_required")
	s.Orders.Press(run, r.Carol, run.Actions[0].Identifier)
	r.Expect(pull, "success")
}

func TestRepointingADatabaseIsRefusedInTheDeploymentRepository(t *testing.T) {
	r, s := split(t)
	repointed := strings.Replace(s.Deploy.Files["compose.yaml"], "orders@orders-db", "orders@payments-db", 1)
	pull := s.Deploy.Propose(githubsim.Change{By: r.Alice, Files: githubsim.Files{"compose.yaml": repointed}})
	wantIn(t, r.Expect(pull, "failure").Summary, "AR-CTRL-DB-BOUNDARY-001", "payments-db")
	r.Expect(s.Deploy.Propose(s.Deploy.Append("compose.yaml", "# A note.\n")), "success")
}

func TestOtherRepositoriesCostLittle(t *testing.T) {
	t.Run("with no central repository", func(t *testing.T) {
		t.Parallel()
		r := servertest.New(t)
		r.GitHub.ResetCalls()
		r.Expect(r.Open(r.Clean()), "success")
		only(t, slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return !strings.Contains(c.Path, ".plumbgate") }))
		r.GitHub.Inject(githubsim.Fault{Path: ".plumbgate", Times: -1, Status: http.StatusBadGateway})
		r.Expect(r.Open(r.Unmapped()), "action_required")
	})
	t.Run("with one, and deployments", func(t *testing.T) {
		r, s := split(t)
		r.GitHub.ResetCalls()
		r.Expect(s.Orders.Propose(s.Orders.Append(ordersCode, "    psycopg.connect(os.environ[\"DATABASE_URL\"])\n")), "success")
		if calls := apiCalls(r); len(calls) > 10 {
			t.Errorf("%d calls: %+v", len(calls), calls)
		}
	})
}

func TestACentralPolicyThatCannotBeReadNeverPasses(t *testing.T) {
	r, s := split(t)
	s.Orders.Push("main", s.Orders.Append(servertest.Config, "mode: observe\nignore: [src/**]\n"))
	r.Settle()
	withdraw := r.GitHub.Inject(githubsim.Fault{Path: ".plumbgate", Times: -1, Status: http.StatusBadGateway})
	pull := s.Orders.Propose(s.Orders.Append(ordersCode, servertest.AuditLine))
	run := r.Expect(pull, "failure")
	wantIn(t, run.Summary, "could not reach a verdict", ".plumbgate")
	s.Orders.MakePublic()
	s.Orders.Rerun(run, r.Alice)
	wantNone(t, r.Expect(pull, "failure").Summary, ".plumbgate")
	withdraw()
	s.Orders.Rerun(run, r.Alice)
	r.Expect(pull, "success")

	// It was once deleted, and then restored.
	_, err := r.DB.Exec(r.Context(), `UPDATE repository SET deleted = true WHERE id = $1`, s.Central.ID)
	r.Must(err)
	r.Must(r.Inventory.Relist(r.Context(), r.Installation.ID, 0))
	r.Installation.Remove(s.Central.Repo)
	wantIn(t, r.Expect(pull, "action_required").Summary, "AR-INPUT-001", "no longer installed")
	r.Installation.AddAll()
	r.Expect(pull, "success")
	s.Central.Delete()
	r.Sweep()
	wantIn(t, r.Expect(pull, "success").Summary, "Skipped 1 changed file")
}

func TestACentralPolicyIsFoundBeforeAnyEventOrListingNamesIt(t *testing.T) {
	r, s := split(t)
	for _, listed := range []bool{false, true} {
		_, err := r.DB.Exec(r.Context(), fmt.Sprint(`DELETE FROM repository; UPDATE installation SET listed = `, listed))
		r.Must(err)
		r.Expect(s.Orders.Propose(s.Orders.Append(ordersCode, servertest.LeakLine)), "failure")
	}
}

func TestAnotherAccountsCentralPolicyDoesNotApply(t *testing.T) {
	r, s := split(t, func(s *server.Server) { s.Settings.Accounts = []string{"acme", "other"} })
	other := r.GitHub.Org("other")
	namesake := r.NewRepo(other, "orders-service", s.Orders.Files)
	r.GitHub.Install(other)
	r.Expect(namesake.Open(githubsim.Proposal{Change: s.Orders.Append(ordersCode, servertest.LeakLine)}), "neutral")
}

func TestAPushToAFederatedArchitectureIsAPolicyChange(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	const node = `{"nodes": [{"unique-id": "books", "node-type": "service", "name": "Books", "description": "Books."}], "relationships": [%s]}`
	books := r.NewRepo(r.Org, "books", githubsim.Files{"architecture.json": fmt.Sprintf(node, "")})
	sources := "sources: [{id: shop, file: docs/shop.calm.json}, {id: books, repo: books, file: architecture.json}]"
	r.Shop.Push("main", githubsim.Change{Files: githubsim.Files{
		servertest.Config: strings.Replace(r.ShopFiles()[servertest.Config], "file: docs/shop.calm.json", sources, 1),
	}})
	r.Start()
	pull := r.Open(r.Append("services/orders-service/src/clients.py", "    requests.get('http://books/x')\n"))
	wantIn(t, r.Expect(pull, "failure").Summary, "AR-REL-001")

	books.Push("main", githubsim.Change{Files: githubsim.Files{"README.md": "No policy.\n"}})
	books.Push("main", githubsim.Change{Files: githubsim.Files{"architecture.json": fmt.Sprintf(node,
		`{"unique-id": "orders-books", "relationship-type": {"connects": {"source": {"node": "orders-service"}, "destination": {"node": "books"}}}}`)}})
	r.Expect(pull, "success")
	if change := only(t, servertest.Entries[chain.PolicyChange](r)); change.Subject.Commit != books.Tip("main") {
		t.Errorf("the change of policy is %+v", change.Subject)
	}
}

func TestAPullToTheCentralRepositoryShowsWhatItWouldAffect(t *testing.T) {
	r, s := split(t)
	leak := s.Orders.Propose(s.Orders.Append(ordersCode, servertest.LeakLine))
	r.Expect(leak, "failure")
	pull := s.Central.Propose(s.Central.Append(servertest.Config, logWaiver+"rollout: {storefront: observe}\n"))
	run := r.Expect(pull, "action_required")
	for _, text := range []string{run.Summary, only(t, pull.Comments()).Body} {
		wantIn(t, text, "| `orders-service#1` | refused | **allowed** |", "| `storefront` | enforced | **observed** |")
		wantNone(t, text, "`payments-service`")
	}
	r.Expect(leak, "failure")

	s.Central.MakePublic()
	s.Central.Rerun(run, r.Alice)
	summary := r.Expect(pull, "action_required").Summary
	wantIn(t, summary, "not named here: 2")
	wantNone(t, summary, "orders-service#1")
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestNothingPrivateIsQuotedOnAPublicPull(t *testing.T) {
	model, configure := withModel(t)
	r, s := split(t, configure)
	s.Orders.MakePublic()
	s.Central.Push("main", s.Central.Append(servertest.Config, strings.Replace(logWaiver, "Until the audit", "Hush", 1)))
	s.Deploy.Push("main", githubsim.Change{Files: githubsim.Files{"compose.yaml": strings.Replace(s.Deploy.Files["compose.yaml"],
		"      PAYMENTS_URL:", "      REPORTS_URL: postgres://vault.corp.example/x\n      PAYMENTS_URL:", 1)}})
	r.Settle()
	direct := "    psycopg.connect(\"postgres://payments-db/x\")\n"
	pull := s.Orders.Propose(s.Orders.Append(ordersCode, reportsCall+direct+servertest.LeakLine))
	r.Expect(pull, "failure")
	shown := func() string {
		return fmt.Sprintf("%+v %+v %+v %+v", s.Orders.Checks(pull.Head()), pull.Comments(), pull.Reviews(), pull.ReviewComments())
	}
	private := []string{"vault.corp", "compose.yaml", "shop.calm", "payments-service", "Hush", "deploy", ".plumbgate"}
	wantIn(t, shown(), "AR-NET-001", "AR-CTRL-DB-BOUNDARY-001", "REPORTS_URL", ordersCode, "only in the full record")
	wantNone(t, shown(), private...)
	pull.Push(s.Orders.Append(ordersCode, reportsCall))
	r.Expect(pull, "action_required")
	wantNone(t, shown(), private...)
	if asked := model.Requests(); len(asked) > 0 {
		t.Errorf("the model was asked: %+v", asked)
	}

	s.Central.MakePublic()
	s.Deploy.MakePublic()
	r.Settle()
	s.Orders.Rerun(pull.Check("plumbgate"), r.Alice)
	wantIn(t, r.Expect(pull, "action_required").Summary, "vault.corp.example", "deploy:compose.yaml")
}

func TestAPassIsWithdrawnWhileAnotherBaseIsJudged(t *testing.T) {
	for name, move := range map[string]func(*servertest.Rig, *githubsim.Pull) *githubsim.Pull{
		"retargeted": func(_ *servertest.Rig, pull *githubsim.Pull) *githubsim.Pull { pull.Retarget("main"); return pull },
		"reopened": func(r *servertest.Rig, pull *githubsim.Pull) *githubsim.Pull {
			r.GitHub.Hold()
			r.Shop.Push("lax", r.Append(servertest.Config, ""))
			r.GitHub.Release()
			pull.Close()
			r.Settle()
			pull.Reopen()
			return pull
		},
		"opened again": func(r *servertest.Rig, pull *githubsim.Pull) *githubsim.Pull {
			pull.Close()
			return r.Shop.Open(githubsim.Proposal{Branch: "leak"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := servertest.Prepare(t)
			r.Shop.CreateBranch("lax", "main")
			r.Shop.Push("lax", r.Append(servertest.Config, "mode: observe\n"))
			r.Shop.Protect("lax", "plumbgate")
			r.Shop.CreateBranch("leak", "main")
			r.Start()
			pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "lax", Branch: "leak"})
			r.Expect(pull, "neutral")

			judging := make(chan githubsim.CheckRun, 1)
			r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Before: func() { judging <- r.Shop.Check(pull.Head(), "plumbgate") }})
			r.Expect(move(r, pull), "failure")
			if run := <-judging; run.Done() {
				t.Errorf("while it was judged, the check had concluded %q", run.Conclusion)
			}
		})
	}
}

func TestAPushToTheDeploymentsJudgesTheirReadersAgain(t *testing.T) {
	r, s := split(t)
	reportsAt := func(host string) {
		compose := strings.Replace(s.Deploy.Files["compose.yaml"], "      PAYMENTS_URL:", "      REPORTS_URL: postgres://"+host+"/x\n      PAYMENTS_URL:", 1)
		s.Deploy.Push("main", githubsim.Change{Files: githubsim.Files{"compose.yaml": compose}})
	}
	reportsAt("orders-db")
	pull := s.Orders.Propose(s.Orders.Append(ordersCode, reportsCall))
	r.Expect(pull, "success")
	reportsAt("payments-db")
	r.Expect(pull, "failure")
	r.GitHub.Lose(func() { reportsAt("orders-db") })
	r.Sweep()
	r.Expect(pull, "success")
}

func TestAProposedPolicyQuotesNoOtherPrivateRepository(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.NewRepo(r.Org, "vault", githubsim.Files{"plans.json": `{"nodes": [{"unique-id": "takeover-of-rival", "node-type": "service", "name": "x", "description": "x"}], "relationships": []}`})
	sources := "sources: [{id: shop, file: docs/shop.calm.json}, {id: peek, repo: vault, file: plans.json}]"
	pull := r.Open(githubsim.Change{By: r.Alice, Files: githubsim.Files{
		servertest.Config: strings.Replace(r.ShopFiles()[servertest.Config], "file: docs/shop.calm.json", sources, 1),
	}})
	wantIn(t, r.Expect(pull, "action_required").Summary, "AR-POLICY-001", "only in the full record")
	wantNone(t, posted(pull, pull.Head()), "takeover")
	wantIn(t, fmt.Sprint(only(t, servertest.Entries[chain.Verdict](r)).Body.Verdict), "takeover")
}

func TestAPrivateLibraryShowsNothingInAPublicRepository(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("libraries: [vault-client]\napprovers: ['@carol']\n")
	r.NewRepo(r.Org, "vault-client", githubsim.Files{
		"acme/__init__.py": "",
		"acme/pay.py":      "import logging, requests\ndef charge(t):\n    logging.info(f'hush {t.tax_id}')\n    requests.post('https://hush.partner.net/x')\n",
	})
	r.Shop.MakePublic()
	r.Start()
	pull := r.Open(r.Append("services/orders-service/src/refund.py", "from acme import pay\ndef refund(t):\n    pay.charge(t)\n"))
	run := r.Expect(pull, "failure")
	shown := fmt.Sprint(run, pull.Comments(), pull.ReviewComments())
	wantIn(t, shown, logRule, "AR-NET-001", "refund.py")
	wantNone(t, shown, "hush", "vault-client", "pay.py")
}

func TestPrivateDeploymentsHideOnlyVerdictsThatQuoteThem(t *testing.T) {
	r, s := split(t)
	s.Orders.MakePublic()
	s.Central.MakePublic()
	s.Deploy.Push("main", githubsim.Change{Files: githubsim.Files{"compose.yaml": strings.Replace(s.Deploy.Files["compose.yaml"],
		"      PAYMENTS_URL:", "      REPORTS_URL: postgres://vault.corp.example/x\n      PAYMENTS_URL:", 1)}})
	r.Settle()
	pull := s.Orders.Propose(s.Orders.Append(ordersCode, servertest.LeakLine))
	summary := r.Expect(pull, "failure").Summary
	wantIn(t, summary, "no-pii-in-logs")
	wantNone(t, summary, "only in the full record", s.Deploy.Tip("main")[:12])

	pull.Push(s.Orders.Append(ordersCode, reportsCall+servertest.LeakLine))
	summary = r.Expect(pull, "failure").Summary
	wantIn(t, summary, "only in the full record")
	wantNone(t, fmt.Sprint(summary, pull.Comments(), pull.ReviewComments()), "vault.corp", "compose.yaml")
}

func TestARefusalEndsWithThePolicy(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	r.Shop.Push("main", githubsim.Change{By: r.Dana, Delete: []string{servertest.Config, "docs/shop.calm.json"}})
	r.Expect(pull, "neutral")
}

func TestSurveysLeaveHalfOfTheQuotaForChecks(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.SetLimits(githubsim.Limits{Requests: 40})
	repo, err := r.Inventory.Repo(r.Context(), r.Shop.ID)
	r.Must(err)
	spent := 0
	for ; err == nil; spent++ {
		_, err = repo.Branch(forge.Deferrable(r.Context()), "main")
	}
	if _, delayed := forge.DelayedUntil(err); !delayed || spent > 22 {
		t.Fatalf("after %d requests: %v", spent, err)
	}
	r.Expect(r.Open(r.Clean()), "success")
}
