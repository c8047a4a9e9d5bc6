package merges_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

var mergeMethods = map[string]func(*githubsim.Pull, *githubsim.Account) string{
	"merge": (*githubsim.Pull).Merge, "squash": (*githubsim.Pull).Squash, "rebase": (*githubsim.Pull).Rebase,
}

func TestAMergeIsHeldToThePolicyBeforeIt(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	for method, merge := range mergeMethods {
		for i, change := range []githubsim.Change{
			r.Append(servertest.Config, "mode: observe\n"), {By: r.Alice, Delete: []string{servertest.Config, "docs/shop.calm.json"}},
		} {
			repo := r.NewRepo(r.Org, fmt.Sprint(method, i), r.ShopFiles())
			r.Settle()
			r.GitHub.Hold()
			pull := repo.Open(githubsim.Proposal{Change: change})
			pull.Push(r.Leak())
			merge(pull, r.Dana)
			r.GitHub.Send(r.GitHub.Release()...)
		}
	}
	for _, got := range want[chain.Bypass](r, 6) {
		if got.Body.Cause != "merged without a verdict" || got.Body.Merge.Mode != fact.Enforce {
			t.Errorf("%s: %+v", got.Subject.Repo, got.Body)
		}
	}
	want[chain.Merge](r, 0)
}

// awaitPatience waits until each push has been looked at again, after the wait that any gets.
func awaitPatience(r *servertest.Rig, pushes int) {
	r.Await("the pushes to wait", func() bool {
		var waiting int
		r.Must(r.DB.QueryRow(r.Context(), `
			SELECT count(*) FROM river_job WHERE kind = 'push' AND args ? 'waiting' AND ((metadata->>'snoozes')::int > 1 OR finalized_at IS NOT NULL)`).Scan(&waiting))
		return waiting >= pushes
	})
}

func TestAMergeThatShowsLateIsNoBypass(t *testing.T) {
	t.Parallel()
	for _, logged := range []bool{true, false} {
		t.Run(fmt.Sprint("logged=", logged), func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			if !logged {
				r.GitHub.Inject(githubsim.Fault{Path: "/activity", Times: -1, Status: http.StatusNotFound})
			}
			pulls := map[string]*githubsim.Pull{}
			for method := range mergeMethods {
				pulls[method] = r.Open(r.Append("docs/"+method+".md", "One.\n"))
				pulls[method].Push(r.Append("docs/"+method+".md", "Two.\n"))
			}
			r.Settle()
			show := r.GitHub.LagMerges()
			for method, merge := range mergeMethods {
				merge(pulls[method], r.Bob)
			}
			awaitPatience(r, 3)
			show()
			want[chain.Merge](r, 3)
			want[chain.Bypass](r, 0)
		})
	}
}

func TestALateMergeKeepsTheVerdictThatItWasMergedOn(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	run := r.Expect(pull, "failure")
	show := r.GitHub.LagMerges()
	pull.Squash(r.Dana)
	r.Shop.Rerun(run, r.Alice) // nothing is left of it to refuse
	_, err := pull.AwaitCheck(r.Context(), "plumbgate", "success")
	r.Must(err)
	show()
	if got := want[chain.Bypass](r, 1)[0].Body; got.Cause != "merged although refused" {
		t.Errorf("body = %+v", got)
	}
	want[chain.Merge](r, 0)
}

func TestAMergeOnAPassThatWasNotYetWithdrawnIsNoBypass(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n")
	r.Start()
	pull := r.Open(r.Leak())
	r.Expect(pull, "success")
	mend := r.GitHub.Inject(githubsim.Fault{Method: http.MethodPatch, Path: "/check-runs/", Times: -1, Status: http.StatusBadGateway})
	r.Configure("")
	r.Settle()
	pull.Squash(r.Bob)
	want[chain.Merge](r, 1)
	mend()
}

func TestAMergeOnAPassIsNoBypassIfTheFailureToJudgeItAgainWasNeverShown(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	run := r.Expect(pull, "success")
	mendReads := r.GitHub.Inject(githubsim.Fault{Path: "/branches/main", Times: -1, Status: http.StatusBadGateway})
	mendWrites := r.GitHub.Inject(githubsim.Fault{Path: "/check-runs", Times: -1, Status: http.StatusBadGateway})
	r.Shop.Rerun(run, r.Alice)
	r.Await("the failure", func() bool { return len(servertest.Entries[chain.Failure](r)) > 0 })
	time.Sleep(100 * time.Millisecond) // it is stored just after it is recorded
	pull.Squash(r.Bob)
	mendReads()
	mendWrites()
	r.Await("the merge", func() bool {
		return len(servertest.Entries[chain.Merge](r))+len(servertest.Entries[chain.Bypass](r)) > 0
	})
	want[chain.Merge](r, 1)
}

func TestAPushUnderANamingRuleIsNoBypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Shop.CreateBranch("feature/x", "main")
	r.Shop.AddRuleset("feature/x")
	r.Shop.Push("feature/x", r.Leak())
	want[chain.Bypass](r, 0)
}

func TestEditsInAMergeCommit(t *testing.T) {
	t.Parallel()
	const resolved = "    logger.info(\"saved\")\n    logger.info(\"done\")\n"
	for name, c := range map[string]struct {
		conflict bool
		text     string
		want     fact.Decision // of the bypass, if it is one
	}{
		"a leak":                 {false, servertest.LeakLine, fact.Refused},
		"anything":               {false, servertest.AuditLine, fact.Allowed},
		"a resolved conflict":    {true, resolved, ""},
		"a leak in a resolution": {true, resolved + servertest.LeakLine, fact.Refused},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := servertest.Prepare(t)
			pull := r.Open(r.Append("README.md", "More.\n"))
			if c.conflict {
				pull.Push(r.Append(servertest.Persist, "    logger.info(\"done\")\n"))
				r.Shop.Push("main", r.Append(servertest.Persist, "    logger.info(\"saved\")\n"))
			}
			r.Start()
			r.Expect(pull, "success")
			commit := pull.MergeWithEdits(githubsim.Change{By: r.Dana, Files: r.Append(servertest.Persist, c.text).Files})
			if c.want == "" {
				want[chain.Merge](r, 1)
				want[chain.Bypass](r, 0)
				return
			}
			got := want[chain.Bypass](r, 1)[0]
			if merge := got.Body.Merge; merge.Decision != c.want || !slices.Equal(merge.Edited, []string{servertest.Persist}) || got.Subject.Commit != commit {
				t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
			}
			want[chain.Merge](r, 0)
		})
	}
}

func TestOnlyAWritersApprovalOfTheMergedHeadCounts(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	bot, reader := r.GitHub.Bot("rubber-stamp"), r.GitHub.User("reader")
	r.Shop.Grant(bot, githubsim.Write)
	r.Shop.Grant(reader, githubsim.Read)
	pull := r.Open(r.Append("README.md", "More.\n"))
	pull.Approve(r.Carol)
	pull.Push(r.Clean())
	for _, by := range []*githubsim.Account{bot, reader, r.GitHub.User("stranger"), r.Bob} {
		pull.Approve(by)
	}
	r.Settle()
	pull.Merge(r.Dana)
	if got := want[chain.Merge](r, 1)[0].Body.Approvers; !slices.Equal(got, []string{"bob"}) {
		t.Errorf("approvers = %v", got)
	}
}

func TestARestoreIsRecordedAsAGapAndAccusesNobody(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	accepted := r.Open(r.Unmapped())
	r.Settle()
	restore := r.Backup()
	r.Accept(accepted)
	passed, refused, waiting := r.Open(r.Append("README.md", "More.\n")), r.Open(r.Leak()), r.Open(r.Append("docs/news.md", "News.\n"))
	r.Settle()
	for _, pull := range []*githubsim.Pull{accepted, passed, refused} {
		pull.Squash(r.Dana)
	}
	r.Settle()

	restore()
	r.Expect(waiting, "success")
	for _, merge := range want[chain.Merge](r, 2) {
		if merge.Body.Gap == 0 || merge.Subject.Refers != 0 {
			t.Errorf("subject %+v, body %+v", merge.Subject, merge.Body)
		}
	}
	if got := want[chain.Bypass](r, 1)[0]; got.Subject.PR != refused.Number || !strings.Contains(got.Body.Cause, "did not pass") {
		t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
	}
	if _, err := r.Ledger.Verify(r.Context(), chain.Verifier{Tenant: "acme"}); err != nil {
		t.Errorf("the restored chain does not verify: %v", err)
	}
}

func TestARestoreIsNoticedAtOnceAndOnlyIfItLostSomething(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Clean()), "success")
	r.Backup()()
	want[chain.Gap](r, 0)

	restore := r.Backup()
	lost := r.Open(r.Leak())
	run := r.Expect(lost, "failure")
	lost.Close()
	restore()
	if gap := want[chain.Gap](r, 1)[0].Body; !strings.Contains(run.Summary, gap.Checkpoint) {
		t.Errorf("gap = %+v", gap)
	}
}
