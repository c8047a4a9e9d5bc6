package server_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const waiver = "waivers:\n  - {rule: AR-CTRL-SENSITIVE-LOG-001, path: services/**, reason: Being removed, expires: "

func waiverUntil(day time.Time) string { return waiver + day.UTC().Format(time.DateOnly) + "}\n" }

// laxBranch makes a branch whose policy lets the leak through.
func laxBranch(r *servertest.Rig, name string) {
	r.Shop.CreateBranch(name, "main")
	r.Shop.Push(name, r.Append(servertest.Config, "rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n"))
}

func TestEachEventOfAPullRequestGetsAVerdict(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Clean(), Draft: true})
	r.Expect(pull, "success")
	pull.ForcePush(r.Leak())
	r.Expect(pull, "failure")

	unheard := func(change githubsim.Change) {
		r.GitHub.Hold()
		pull.Push(change)
		r.GitHub.Release()
	}
	unheard(r.Clean())
	pull.MarkReady()
	r.Expect(pull, "success")
	unheard(r.Leak())
	pull.Close()
	if r.Settle(); pull.Check("plumbgate").ID != 0 {
		t.Error("a closed pull request was judged")
	}
	pull.Reopen()
	r.Expect(pull, "failure")
}

func TestForkIsJudgedAndRerunEvenOnceDeleted(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	change := r.Leak()
	change.By = r.GitHub.User("stranger")
	r.GitHub.Hold()
	pull := r.Shop.Open(githubsim.Proposal{Change: change, Fork: true})
	pull.DeleteFork()
	r.GitHub.Send(r.GitHub.Release()...)
	first := r.Expect(pull, "failure")

	r.Shop.Rerun(first, r.Bob)
	second := r.Expect(pull, "failure")
	r.Shop.RerunAll(pull.Head(), r.Bob)
	third := r.Expect(pull, "failure")
	if first.Writes >= second.Writes || second.Writes >= third.Writes || len(third.Annotations) != 1 {
		t.Errorf("writes %d, %d, %d, with %d annotations", first.Writes, second.Writes, third.Writes, len(third.Annotations))
	}
}

func TestPassAgainstAnUnguardedBaseDoesNotCarryOver(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "lax/branch#1")
	r.Shop.CreateBranch("feature", "main")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "lax/branch#1", Branch: "feature"})
	r.Settle()
	if run := only(t, r.Shop.Checks(pull.Head())); run.Name != forge.AdvisoryCheck || run.Conclusion != "success" {
		t.Errorf("check = %s %s", run.Name, run.Conclusion)
	}
	pull.Retarget("main")
	r.Expect(pull, "failure")
}

func TestNewBaseReplacesAPassOnTheSameHead(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	r.Shop.CreateBranch("feature", "main")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "release", Branch: "feature"})
	r.Expect(pull, "success")
	pull.Retarget("main")
	r.Expect(pull, "failure")
	if slices.ContainsFunc(r.Shop.Checks(pull.Head()), githubsim.CheckRun.Passed) {
		t.Errorf("a passing run is left: %+v", r.Shop.Checks(pull.Head()))
	}
}

func TestStackIsHeldToItsFinalTarget(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "lower")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "lower", Stack: "main"})
	if r.Settle(); !pull.Check("plumbgate").Done() || pull.Check("plumbgate").Passed() {
		t.Errorf("check = %+v", pull.Check("plumbgate"))
	}
}

func TestSharedHeadGetsTheWorstVerdictUntilThatOneCloses(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	strict := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Branch: "feature"})
	r.Expect(strict, "failure")
	lax := r.Shop.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice}, Base: "release", Branch: "feature"})
	wantIn(t, r.Expect(lax, "failure").Summary, "worst", "#1")
	strict.Close()
	r.Expect(lax, "success")
	strict.Reopen()
	r.Expect(lax, "failure")
}

func TestPassWaitsForASiblingThatNoEventHasNamed(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	r.Settle()
	r.GitHub.Hold()
	r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Branch: "feature"})
	r.GitHub.Release()
	lax := r.Shop.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice}, Base: "release", Branch: "feature"})
	r.Expect(lax, "failure")
	for _, posted := range servertest.Entries[chain.Check](r) {
		if posted.Body.Conclusion != "failure" {
			t.Errorf("for a moment the check was %+v", posted.Body)
		}
	}
}

func TestMergeQueueGetsTheSameCheck(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	clean := r.Open(r.Clean()).Enqueue(r.Bob)
	leak := r.Open(r.Append("services/orders-service/src/extra.py", "import logging\nlogger = logging.getLogger()\ndef f(trade):\n"+servertest.LeakLine)).Enqueue(r.Bob)
	r.Settle()
	if a, b := r.Shop.Check(clean.SHA, "plumbgate"), r.Shop.Check(leak.SHA, "plumbgate"); a.Conclusion != "success" || b.Conclusion != "failure" {
		t.Fatalf("the groups concluded %q and %q", a.Conclusion, b.Conclusion)
	}
	r.Shop.Rerun(r.Shop.Check(clean.SHA, "plumbgate"), r.Bob)
	if r.Settle(); r.Shop.Check(clean.SHA, "plumbgate").Writes != 2 {
		t.Error("a group's check cannot be re-run")
	}
	leak.Dequeue()
	clean.Merge()
	r.Settle()
	merge := only(t, servertest.Entries[chain.Merge](r))
	event, verdict, err := r.Results.Verdict(r.Context(), "acme", merge.Subject.Refers)
	if err != nil || verdict.Trigger != "merge_group" || event.Subject.Commit != clean.SHA || len(servertest.Entries[chain.Bypass](r)) > 0 {
		t.Errorf("the merge refers to %+v, %v", event, err)
	}
}

func TestSlowJobNeverOverwritesANewerResult(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Start()
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	r.Shop.CreateBranch("feature", "main")
	r.Settle()
	stalled, resume := make(chan struct{}), make(chan struct{})
	r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Before: func() { close(stalled); <-resume }})
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Base: "release", Branch: "feature"})
	<-stalled
	pull.Retarget("main")
	_, err := pull.AwaitCheck(r.Context(), "plumbgate", "failure")
	close(resume)
	r.Must(err)
	r.Expect(pull, "failure")
	wantIn(t, only(t, pull.Comments()).Body, "Refused")
}

func TestReorderedEventsEndOnTheLastHead(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Start()
	r.GitHub.Hold()
	pull := r.Open(r.Clean())
	pull.Close()
	pull.Reopen()
	pull.Push(r.Leak())
	events := r.GitHub.Release()
	slices.Reverse(events)
	r.GitHub.Send(events...)
	r.Expect(pull, "failure")
	only(t, pull.Comments())
	only(t, pull.ReviewComments())
	only(t, r.Shop.Checks(pull.Head()))
}

func TestAnotherAppsCheckOfOurNameIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	ours := r.Expect(pull, "failure")
	r.Shop.ForgeCheck(pull.Head(), "plumbgate", ours.ExternalID)
	r.Shop.Rerun(ours, r.Bob)
	r.Settle()
	if runs := r.Shop.Checks(pull.Head()); len(runs) != 2 || runs[0].Writes != 2 {
		t.Errorf("runs = %+v", runs)
	}
}

func TestWaiverLiftsARefusalUntilItExpires(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	r.Configure(waiverUntil(r.Now().AddDate(0, 0, 2)))
	wantIn(t, r.Expect(pull, "success").Summary, "Waived", "Being removed")
	r.Advance(4 * 24 * time.Hour)
	r.Sweep()
	r.Expect(pull, "failure")
}

func TestOptionalEndpointsMayBeMissing(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	for _, path := range []string{"/app/hook/deliveries", "/installation/repositories", "/commits/", "/teams/", "/users/"} {
		r.GitHub.Inject(githubsim.Fault{Path: path, Times: -1, Status: http.StatusNotFound})
	}
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodGet, Path: "/app/installations", Times: -1, Status: http.StatusNotFound})
	r.Start()
	if status, body := r.Get("/readyz"); status != http.StatusOK {
		t.Errorf("readyz = %d %s", status, body)
	}
	r.Expect(r.Open(r.Leak()), "failure")
}

func TestProtectingABranchBringsTheRequiredCheck(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Shop.CreateBranch("release", "main")
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Clean(), Base: "release"})
	r.Settle()
	r.Shop.AddRuleset("release", "plumbgate")
	r.Sweep()
	r.Expect(pull, "success")
}

func TestEndedMergeGroupHoldsUpNoPullRequestFromItsBranch(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	group := r.Open(r.Leak()).Enqueue(r.Bob)
	r.Settle()
	r.GitHub.Hold()
	group.Merge()
	r.GitHub.Release()
	promotion := r.Shop.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice}, Base: "release", Branch: "main"})
	r.Expect(promotion, "failure")

	_, err := r.DB.Exec(r.Context(), `UPDATE standing SET decided_at = now() - interval '2 days'`)
	r.Must(err)
	r.Must(r.Inventory.Work(r.Context(), r.Shop.ID, func(repo *inventory.Repo) error {
		_, err := r.Gate.CatchUp(r.Context(), repo, map[string]string{})
		return err
	}))
	r.Shop.Rerun(r.Expect(promotion, "success"), r.Bob)
	r.Expect(promotion, "success")
}

func TestEventThatOutrunsTheAPIIsLookedAtAgain(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	r.Expect(pull, "success")
	r.GitHub.Hold()
	before, after := pull.Head(), pull.Push(r.Leak())
	pushed := r.GitHub.Release()
	r.GitHub.Hold()
	pull.Reset(r.Alice, before)
	// By now the evaluation has read the old head. The API catches up without a word.
	r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Before: func() { pull.Reset(r.Alice, after) }})
	r.GitHub.Send(pushed...)
	r.Expect(pull, "failure")
}

func TestDeletedPullRequestLeavesTheCheckThatItShared(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	laxBranch(r, "release")
	r.Shop.Protect("release", "plumbgate")
	spam := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Branch: "feature"})
	lax := r.Shop.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice}, Base: "release", Branch: "feature"})
	r.Expect(lax, "failure")
	r.GitHub.Hold()
	spam.Close()
	r.GitHub.Inject(githubsim.Fault{Path: "/pulls/1", Times: -1, Status: http.StatusNotFound})
	r.Sweep()
	r.Expect(lax, "success")
}

func TestHeadThatHasLandedKeepsItsVerdict(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Shop.Open(githubsim.Proposal{Change: r.Leak(), Branch: "feature"})
	run := r.Expect(pull, "failure")
	r.GitHub.Hold()
	r.Shop.CreateBranch("main", "feature") // a push, after which GitHub is slow to close the pull request
	r.GitHub.Release()
	r.Shop.Rerun(run, r.Alice)
	r.Expect(pull, "failure")
}
