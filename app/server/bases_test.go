package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestOnlyABranchThatRequiresTheCheckEarnsItsName(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	for branch, c := range map[string]struct {
		guard func(branch string)
		want  string
	}{
		"named":     {func(b string) { r.Shop.AddRuleset(b) }, "plumbgate (advisory)"},
		"other":     {func(b string) { r.Shop.AddRuleset(b, "build") }, "plumbgate (advisory)"},
		"reviewed":  {func(b string) { r.Shop.Protect(b) }, "plumbgate (advisory)"},
		"ruled":     {func(b string) { r.Shop.AddRuleset(b, "build", "plumbgate") }, "plumbgate"},
		"protected": {func(b string) { r.Shop.Protect(b, "plumbgate") }, "plumbgate"},
	} {
		r.Shop.CreateBranch(branch, "main")
		r.Shop.Push(branch, r.Append(servertest.Config, "mode: observe\n"))
		c.guard(branch)
		pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: branch})
		if r.Settle(); only(t, r.Shop.Checks(pull.Head())).Name != c.want {
			t.Errorf("into %s: got %+v, want %s", branch, r.Shop.Checks(pull.Head()), c.want)
		}
	}
}

// callRates has the payments service call RATES_URL. That is allowed until
// [ratesAt] points it at a service with which it has no relationship.
func callRates(r *servertest.Rig) githubsim.Change {
	return r.Append("services/payments-service/rates.go", "package main\n\nimport (\n\t\"net/http\"\n\t\"os\"\n)\n\nfunc rates() { http.Get(os.Getenv(\"RATES_URL\") + \"/rates\") }\n")
}

func ratesAt(r *servertest.Rig, address string) githubsim.Change {
	const database = "      DATABASE_URL: postgres://payments@"
	compose := strings.Replace(r.ShopFiles()["compose.yaml"], database, "      RATES_URL: "+address+"\n"+database, 1)
	return githubsim.Change{By: r.Alice, Files: githubsim.Files{"compose.yaml": compose}}
}

func TestTwoPullRequestsThatViolateOnlyTogether(t *testing.T) {
	t.Parallel()
	for _, heard := range []bool{true, false} {
		t.Run(fmt.Sprint("heard=", heard), func(t *testing.T) {
			t.Parallel()
			r := servertest.Prepare(t)
			r.Shop.Push("main", ratesAt(r, "http://payments-service:8080"))
			r.Start()
			call, redirect, bystander := r.Open(callRates(r)), r.Open(ratesAt(r, "http://inventory-service:8081")), r.Open(r.Clean())
			r.Expect(call, "success")
			r.Expect(redirect, "success")
			before := r.Expect(bystander, "success")

			if heard {
				redirect.Squash(r.Bob)
			} else {
				r.GitHub.Lose(func() { redirect.Squash(r.Bob) })
				r.Sweep()
			}
			wantIn(t, r.Expect(call, "failure").Summary, "AR-REL-001")
			if after := bystander.Check("plumbgate"); after.Writes != before.Writes || len(servertest.Entries[chain.Verdict](r)) != 4 {
				t.Errorf("the move was posted or recorded where it changed nothing: %+v", after)
			}
			r.Shop.Push("main", ratesAt(r, "http://payments-service:8080"))
			r.Expect(call, "success")
		})
	}
}

func TestABaseThatMovesDuringAJudgementIsCaughtUpWith(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Shop.Push("main", ratesAt(r, "http://payments-service:8080"))
	r.Start()
	r.Settle()
	stalled, resume := make(chan struct{}), make(chan struct{})
	r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Before: func() { close(stalled); <-resume }})
	call := r.Open(callRates(r))
	<-stalled
	r.Shop.Push("main", ratesAt(r, "http://inventory-service:8081"))
	r.Await("the move to be followed", func() bool {
		var done bool
		r.Must(r.DB.QueryRow(r.Context(), `SELECT EXISTS (SELECT FROM river_job WHERE kind = 'follow_base' AND state = 'completed')`).Scan(&done))
		return done
	})
	close(resume)
	r.Expect(call, "failure")
}

func TestAMoveCostsNoRequestForEachPullRequest(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	for range 4 {
		r.Open(r.Clean())
	}
	r.Open(r.Append("README.md", "One.\n")).Squash(r.Bob)
	next := r.Open(r.Append("docs/news.md", "Two.\n"))
	r.Settle()
	r.GitHub.ResetCalls()
	next.Squash(r.Bob)
	r.Settle()
	comparisons := slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return !strings.Contains(c.Route, "/compare/") })
	if len(comparisons) > 2 || slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return strings.HasSuffix(c.Path, "/pulls/1") }) {
		t.Errorf("calls = %+v", r.GitHub.Calls())
	}
}

func TestALostPolicyPushToAGuardedBranchIsSweptUp(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	r.Start()
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "release"})
	r.Expect(pull, "success")
	r.GitHub.Lose(func() { r.Shop.Push("release", r.Append(servertest.Config, "")) })
	r.Sweep()
	r.Expect(pull, "failure")
	if got := only(t, servertest.Entries[chain.PolicyChange](r)); got.Body.Branch != "release" || got.Subject.Actor != "alice" {
		t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
	}
}

func TestAQueueDoesNotCarryARefusedEntryThrough(t *testing.T) {
	t.Parallel()
	for _, firstHeard := range []bool{true, false} {
		t.Run(fmt.Sprint("heard=", firstHeard), func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			leak, second, third := r.Open(r.Leak()), r.Open(r.Append("README.md", "More.\n")), r.Open(r.Append("docs/news.md", "News.\n"))
			if firstHeard {
				leak.Enqueue(r.Bob)
			} else {
				r.GitHub.Lose(func() { leak.Enqueue(r.Bob) })
			}
			for _, group := range []*githubsim.MergeGroup{second.Enqueue(r.Bob), third.Enqueue(r.Bob)} {
				r.Settle()
				if !group.Blocked() || slices.ContainsFunc(r.Shop.Checks(group.SHA), githubsim.CheckRun.Passed) {
					t.Errorf("a group that holds a refused one passed: %+v", r.Shop.Checks(group.SHA))
				}
				wantIn(t, r.Shop.Check(group.SHA, "plumbgate").Summary, "#1", "ahead in the queue", "AR-CTRL-SENSITIVE-LOG-001")
			}
		})
	}
}

func TestAnAcceptedEntryHoldsUpNoneBehindIt(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	unmapped := r.Open(r.Unmapped())
	unmapped.Enqueue(r.Bob)
	behind := r.Open(r.Clean()).Enqueue(r.Bob)
	if r.Settle(); !behind.Blocked() {
		t.Fatal("the group passed before the acceptance")
	}
	if r.Accept(unmapped); behind.Blocked() {
		t.Errorf("check = %+v", r.Shop.Check(behind.SHA, "plumbgate"))
	}
}

func TestALostMergeGroupIsSweptUp(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	var group *githubsim.MergeGroup
	r.GitHub.Lose(func() { group = pull.Enqueue(r.Bob) })
	if r.Sweep(); group.Blocked() {
		t.Errorf("check = %+v", r.Shop.Check(group.SHA, "plumbgate"))
	}
}

func TestABriefRefusalOfATokenCancelsNothing(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Status: http.StatusUnauthorized})
	r.GitHub.Inject(githubsim.Fault{Path: "/access_tokens", Times: 3, Status: http.StatusForbidden})
	r.Expect(r.Open(r.Leak()), "failure")
}

func TestANewTokenIsGivenTimeToWork(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.WarmUpTokens(time.Minute)
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Status: http.StatusUnauthorized})
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1"})
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Before: func() { r.GitHub.WarmUpTokens(0); r.GitHub.Advance(time.Minute) }})
	before := len(r.GitHub.Tokens())
	r.Expect(r.Open(r.Clean()), "success")
	if made := len(r.GitHub.Tokens()) - before; made != 1 {
		t.Errorf("%d tokens were made, and each would be refused at first", made)
	}
}

func TestABriefRefusalIsNotTakenForALackOfRules(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Shop.CreateBranch("release", "main")
	r.Shop.AddRuleset("release", "plumbgate")
	r.Start()
	r.Settle()
	r.GitHub.Inject(githubsim.Fault{Path: "/rules/branches/", Times: 2, Status: http.StatusForbidden})
	r.Expect(r.Shop.Open(githubsim.Proposal{Change: r.Clean(), Base: "release"}), "success")
}

func TestAnEnterprisesAppServesItsOrganisations(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.GitHub.GiveAppTo("acme-holdings")
	r.Start()
	r.Expect(r.Open(r.Leak()), "failure")
}
