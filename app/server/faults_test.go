package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// leaks is a change with n findings, each on its own line.
func leaks(r *servertest.Rig, n int) githubsim.Change {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "    logger.info(f\"step %d of the long reconciliation of a trade: {trade.tax_id}\")\n", i)
	}
	return r.Append(servertest.Persist, lines.String())
}

func TestEachWriteMayFailDoneOrUndone(t *testing.T) {
	t.Parallel()
	for _, done := range []bool{false, true} {
		t.Run(fmt.Sprint("done=", done), func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			for _, write := range []string{
				"POST /check-runs", "PATCH /check-runs/", "POST /reviews", "POST /issues/", "PATCH /issues/comments/", "PATCH /pulls/comments/",
			} {
				method, path, _ := strings.Cut(write, " ")
				r.GitHub.Inject(githubsim.Fault{Method: method, Path: path, Status: http.StatusBadGateway, Done: done})
			}
			pull := r.Open(leaks(r, 120))
			r.Expect(pull, "failure")
			if n := len(only(t, r.Shop.Checks(pull.Head())).Annotations); n != 120 {
				t.Errorf("%d annotations, want 120", n)
			}
			only(t, servertest.Entries[chain.Verdict](r))
			only(t, servertest.Entries[chain.Check](r))

			pull.Push(r.Clean())
			r.Expect(pull, "success")
			only(t, pull.Reviews())
			wantIn(t, only(t, pull.Comments()).Body, "Allowed")
			for _, comment := range pull.ReviewComments() {
				if strings.Count(comment.Body, "**Fixed.**") != 1 {
					t.Errorf("comment = %s", comment.Body)
				}
			}
			if failed := slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Status != http.StatusBadGateway }); len(failed) != 6 {
				t.Errorf("only these faults struck: %+v", failed)
			}
		})
	}
}

func TestEachReadMayFail(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	for _, path := range []string{"/pulls/1", "/branches/", "/compare/", "/info/refs", "/commits/", "/files", "/issues/1/comments"} {
		r.GitHub.Inject(githubsim.Fault{Method: http.MethodGet, Path: path, Status: http.StatusServiceUnavailable})
	}
	pull := r.Open(r.Leak())
	wantIn(t, r.Expect(pull, "failure").Summary, "AR-CTRL-SENSITIVE-LOG-001")
	only(t, pull.Comments())
	only(t, pull.ReviewComments())
}

func TestExpiredTokenIsReplaced(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Status: http.StatusUnauthorized})
	before := len(r.GitHub.Tokens())
	r.Expect(r.Open(r.Clean()), "success")
	if after := len(r.GitHub.Tokens()); after != before+1 {
		t.Errorf("%d tokens, then %d", before, after)
	}
}

func TestLastingFailureIsAFailedCheckThatCanBeRerun(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]string{"fetch the commits": "/info/refs", "read the pull request": "/pulls/1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			mend := r.GitHub.Inject(githubsim.Fault{Path: path, Times: -1, Status: http.StatusInternalServerError})
			pull := r.Open(r.Clean())
			run := r.Expect(pull, "failure")
			wantIn(t, run.Summary, name, "500", "Re-run")
			wantIn(t, only(t, servertest.Entries[chain.Failure](r)).Body.Cause, name)
			mend()
			r.Shop.Rerun(run, r.Alice)
			r.Expect(pull, "success")
		})
	}
}

func TestFailureToJudgeANewBaseWithdrawsThePass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "release"})
	r.Expect(pull, "success")
	r.GitHub.Inject(githubsim.Fault{Path: "/branches/main", Times: -1, Status: http.StatusInternalServerError})
	pull.Retarget("main")
	r.Expect(pull, "failure")
}

func TestVerdictDoesNotDependOnComments(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/reviews", Times: -1, Status: http.StatusInternalServerError})
	pull := r.Open(r.Leak())
	wantIn(t, r.Expect(pull, "failure").Summary, "AR-CTRL-SENSITIVE-LOG-001")
	only(t, pull.Comments())
}

func TestRepositoryLargerThanTheCacheIsToldWhy(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Settings.CacheMB = 1
	r.Start()
	pull := r.Open(r.Append("assets/noise.bin", noise(2<<20)))
	wantIn(t, r.Expect(pull, "failure").Summary, "PLUMBGATE_CACHE_MB")
	r.Expect(r.Open(r.Clean()), "success")
}

func TestRateLimitIsWaitedOutWithoutDelayingAnotherTenant(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			r, other := twoTenants(t)
			r.GitHub.Inject(githubsim.Fault{Path: "/acme/shop/pulls/1", Status: status, RetryAfter: time.Hour})
			limited := r.Open(r.Leak())
			r.Await("the limit", func() bool {
				return slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Status == status })
			})
			r.GitHub.ResetCalls()
			r.Open(r.Clean())
			_, err := other.Open(githubsim.Proposal{Change: r.Clean()}).AwaitCheck(r.Context(), "plumbgate", "success")
			r.Must(err)
			if slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Installation == r.Installation.ID }) || limited.Check("plumbgate").Done() {
				t.Errorf("the limit was not waited out: %+v", r.GitHub.Calls())
			}
		})
	}
}

func TestWorkResumesWhenTheQuotaReturns(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.SetLimits(githubsim.Limits{Requests: 6, Window: time.Second, Writes: 1, WriteWindow: time.Second})
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	only(t, pull.Comments())
	only(t, pull.ReviewComments())
	metrics := r.Metrics()
	wantIn(t, metrics, `outcome="waiting"`, fmt.Sprintf(`plumbgate_github_quota_remaining{installation="%d"}`, r.Installation.ID))
}

func TestBusyTenantDoesNotStarveAnother(t *testing.T) {
	t.Parallel()
	r, other := twoTenants(t)
	resume := make(chan struct{})
	defer close(resume)
	r.GitHub.Inject(githubsim.Fault{Path: "/acme/shop/pulls/1", Times: -1, Before: func() { <-resume }})
	r.Open(r.Clean())
	for range 100 {
		r.Must(r.Queue.Add(r.Context(), gate.Evaluation{Installation: r.Installation.ID, Repo: r.Shop.ID, Pull: 1}))
	}
	_, err := other.Open(githubsim.Proposal{Change: r.Clean()}).AwaitCheck(r.Context(), "plumbgate", "success")
	r.Must(err)
}

func twoTenants(t *testing.T) (*servertest.Rig, *githubsim.Repo) {
	r := servertest.Prepare(t)
	r.Settings.Accounts = []string{"acme", "globex"}
	other := r.NewRepo(r.GitHub.Org("globex"), "shop", r.ShopFiles())
	r.GitHub.Install(r.GitHub.Org("globex"))
	r.Start()
	r.Settle()
	return r, other
}

func TestShutdownFinishesTheJobsUnderWay(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	stalled, resume := make(chan struct{}), make(chan struct{})
	r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Before: func() { close(stalled); <-resume }})
	pull := r.Open(r.Leak())
	<-stalled
	time.AfterFunc(300*time.Millisecond, func() { close(resume) })
	r.Stop()
	if run := pull.Check("plumbgate"); run.Conclusion != "failure" {
		t.Errorf("check = %+v", run)
	}
	r.Start()
	r.Settle()
	only(t, pull.Comments())
}

func TestServerOutlivesTheLossOfItsConnections(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/check-runs", Before: func() {
		_, _ = r.DB.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	}})
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	only(t, r.Shop.Checks(pull.Head()))
	only(t, pull.Comments())
}

func TestJobsOfADeadReplicaAreTakenOver(t *testing.T) {
	t.Parallel()
	for deaths, conclusion := range map[int]string{1: "success", 5: "failure"} {
		t.Run(conclusion, func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			r.GitHub.Hold()
			pull := r.Open(r.Clean())
			_, err := r.DB.Exec(r.Context(), `
				INSERT INTO river_job (kind, queue, args, state, attempt, max_attempts, attempted_at, attempted_by)
				VALUES ('evaluate', 'installation-7', $1, 'running', $2, 20, now(), '{replica-gone}')`,
				gate.Evaluation{Installation: r.Installation.ID, Repo: r.Shop.ID, Pull: 1, Head: pull.Head(), BaseRef: "main"}, deaths)
			r.Must(err)
			_, err = pull.AwaitCheck(r.Context(), "plumbgate", conclusion)
			r.Must(err)
		})
	}
}

func TestOutageAfterAMergeMakesNoBypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	r.Expect(pull, "success")
	mend := r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Times: -1, Status: http.StatusInternalServerError})
	pull.Merge(r.Bob)
	r.Expect(pull, "success")
	mend()
	r.Sweep()
	if only(t, servertest.Entries[chain.Merge](r)); len(servertest.Entries[chain.Bypass](r)) > 0 {
		t.Error("the merge is recorded as a bypass")
	}
}

func TestLedgerEndsOnWhatTheCheckSays(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	run := r.Expect(pull, "success")
	mend := r.GitHub.Inject(githubsim.Fault{Path: "/branches/", Times: -1, Status: http.StatusInternalServerError})
	r.Shop.Rerun(run, r.Alice)
	r.Expect(pull, "failure")
	mend()
	r.Shop.Rerun(run, r.Alice)
	r.Expect(pull, "success")
	if posted := servertest.Entries[chain.Check](r); posted[len(posted)-1].Body.Conclusion != "success" {
		t.Errorf("the last record is %+v", posted[len(posted)-1].Body)
	}
}

func TestComparisonThatGitHubCannotMakeIsLeftToGit(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Times: -1, Status: http.StatusGatewayTimeout})
	r.Expect(r.Open(r.Clean()), "success")
}

func TestPassIsNotLeftStandingBetweenBatchesOfAnnotations(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n")
	r.Start()
	pull := r.Open(leaks(r, 60))
	r.Expect(pull, "success")
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPatch, Path: "/check-runs/", Before: func() {
		if !pull.Blocked() {
			t.Error("the pull request can be merged while its refusal is being posted")
		}
	}})
	r.Configure("")
	r.Expect(pull, "failure")
}
