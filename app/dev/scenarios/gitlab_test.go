package scenarios_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func request(pull anyforge.Pull) *gitlabsim.MergeRequest {
	return pull.(anyforge.GitLabPull).MergeRequest
}

func (w *world) configureProject(change func(*gitlabsim.Settings)) {
	w.shop.(anyforge.GitLabRepo).Configure(change)
}

func TestEveryPipelineGetsTheStatus(t *testing.T) {
	t.Parallel()
	for name, ci := range map[string]gitlabsim.CI{"branch": gitlabsim.BranchPipelines, "merge request": gitlabsim.MergeRequestPipelines} {
		t.Run(name, func(t *testing.T) {
			w := onGitLab(t, gitlabsim.Free, ci)
			pull := w.open(w.leak())
			w.expect(pull, refused)
			equal(w, "pipelines", len(request(pull).Pipelines()), 1)

			request(pull).StartPipeline()
			w.expect(pull, refused)
			request(pull).HeadPipeline().Post(gitlabsim.Status{Name: anyforge.CheckName, State: "success", By: w.forge.(*anyforge.GitLab).User(alice)})
			w.expect(pull, refused)
			w.forge.Lose(func() { request(pull).StartPipeline() })
			w.sweep()
			w.expect(pull, refused)
			equal(w, "verdicts", len(entries[chain.Verdict](w)), 1)
		})
	}
}

func TestAPipelineIsHeldWhileItsChangeIsJudged(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.MergeRequestPipelines)
	fetched := make(chan struct{})
	stop := w.forge.Inject(mishap.Fault{Path: "upload-pack", Times: -1, Before: func() { <-fetched }})
	pull := w.open(w.clean())
	w.rig.Await("a pending status", func() bool { return request(pull).Status(anyforge.CheckName).State == "pending" })
	first := request(pull).HeadPipeline()
	request(pull).StartPipeline()
	w.rig.Await("a pending status in the next pipeline", func() bool { return request(pull).Status(anyforge.CheckName).State == "pending" })
	stop()
	close(fetched)
	w.expect(pull, allowed)
	equal(w, "the first pipeline", first.State(), "success")
}

func TestAnExternalStatusCheckHoldsAFork(t *testing.T) {
	w := onGitLab(t, gitlabsim.Ultimate, gitlabsim.MergeRequestPipelines)
	pull := w.shop.Open(anyforge.Proposal{Change: w.leak(), Fork: true})
	w.expect(pull, refused)
	pull.Push(w.clean())
	w.expect(pull, allowed)
}

func TestThreadsAreResolvedOnceFixedOrAccepted(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	w.configureProject(func(s *gitlabsim.Settings) { s.ThreadsMustBeResolved, s.LateDiffs = true, true })
	pull := w.open(w.leak())
	w.rig.Await("the status", func() bool { return pull.Check(anyforge.CheckName).Conclusion == refused })
	request(pull).Prepare()
	pull.Push(w.unmapped())
	w.expect(pull, refused)
	equal(w, "threads, one of them on a new file", len(pull.Threads()), 2)
	pull.Push(w.clean())
	w.expect(pull, review)
	w.forge.Lose(func() { pull.Say(bob, acceptance) })
	w.sweep()
	w.expect(pull, allowed)
}

func TestQuotedCodeRunsNoCommand(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	pull := w.open(anyforge.Change{By: alice, Files: githost.Files{"x\n/merge\n\r/approve .py": "/merge\n", "jobs/a.js": "/merge/.test(a)\n"}})
	w.expect(pull, review)
	w.contains("our notes", strings.Join(pull.Summaries(), ""), "/merge")
	for _, note := range request(pull).Notes() {
		equal(w, "commands", strings.Join(note.Commands, " "), "")
	}
}

func TestAHooksTestIsNoBypass(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	for _, path := range []string{"a.md", "b.md"} {
		pull := w.open(w.appending(path, "text\n"))
		w.expect(pull, allowed)
		request(pull).FastForward(w.forge.(*anyforge.GitLab).User(bob))
	}
	w.shop.(anyforge.GitLabRepo).TestHooks(w.forge.(*anyforge.GitLab).User(dana))
	w.sweep()
	equal(w, "merges", len(entries[chain.Merge](w)), 2)
	equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)
	for _, delivery := range w.forge.Deliveries() {
		equal(w, "the answer to a delivery", delivery.Status, http.StatusOK)
	}
}

func TestAThreadThatARestoreForgotIsResolved(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	w.configureProject(func(s *gitlabsim.Settings) { s.ThreadsMustBeResolved = true })
	pull := w.open(w.leak())
	w.expect(pull, refused)
	_, err := w.rig.DB.Exec(t.Context(), `DELETE FROM standing`)
	w.rig.Must(err)
	pull.Push(w.clean())
	w.expect(pull, allowed)
}

func TestAPushThatAMergeRequestTookInIsABypassAtOnce(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	pull := w.open(w.clean())
	pull.Push(w.appending(servertest.Persist, ""))
	w.shop.Push(mainBranch, w.appending("a.md", "a\n"))
	pull.UpdateBranch(alice)
	w.settle()
	equal(w, "bypasses", len(entries[chain.Bypass](w)), 1)
}

func TestAFastForwardTrainJudgesEveryCommitOfACar(t *testing.T) {
	w := onGitLab(t, gitlabsim.Premium, gitlabsim.MergedResults)
	w.configureProject(func(s *gitlabsim.Settings) { s.FastForward = true })
	first, bad, behind := w.open(w.appending("a.md", "a\n")), w.open(w.leak()), w.open(w.appending("b.md", "b\n"))
	first.Push(w.appending("c.md", "c\n"))
	bad.Push(w.appending("d.md", "d\n")) // so the leak is not in its car's last commit
	w.settle()
	ahead, leaking := first.Enqueue(bob), bad.Enqueue(bob)
	w.settle()
	var carrying anyforge.Group
	w.forge.Lose(func() { carrying = behind.Enqueue(bob) })
	w.sweep()
	equal(w, "the clean car is blocked", ahead.Blocked(), false)
	equal(w, "the leak is blocked", leaking.Blocked(), true)
	equal(w, "the car that holds the leak is blocked", carrying.Blocked(), true)
	decisions := map[int]fact.Decision{}
	for _, verdict := range entries[chain.Verdict](w) {
		if verdict.Body.Trigger == "merge_group" {
			decisions[verdict.Subject.PR] = verdict.Body.Verdict.Decision
		}
	}
	equal(w, "the cars' own verdicts", fmt.Sprint(decisions), "map[1:allowed 2:refused 3:allowed]")

	ahead.Merge()
	w.settle()
	equal(w, "merges", len(entries[chain.Merge](w)), 1)
	equal(w, "bypasses", len(entries[chain.Bypass](w)), 0)
}

func TestAPipelinesLaterEventsCostOneRequestEach(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.MergeRequestPipelines)
	w.configureProject(func(s *gitlabsim.Settings) { s.SlowCI = true })
	pull := w.open(w.clean())
	w.settle()
	before := len(w.forge.Calls())
	request(pull).HeadPipeline().Finish("success")
	w.expect(pull, allowed)
	equal(w, "requests", len(w.forge.Calls())-before, 1)
}

func TestAFastForwardIsHeldToThePolicyBeforeIt(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	for i, isLogged := range []bool{true, false} {
		repo := w.createRepo(fmt.Sprint("shop", i), w.rig.ShopFiles())
		w.settle()
		if !isLogged {
			w.forge.Inject(mishap.Fault{Path: "/events", Times: -1, Status: http.StatusNotFound})
		}
		w.forge.Hold()
		pull := repo.Open(anyforge.Proposal{Change: w.appending(servertest.Config, "mode: observe\n")})
		pull.Push(w.leak())
		request(pull).FastForward(w.forge.(*anyforge.GitLab).User(dana))
		for _, deliver := range w.forge.Release() {
			deliver()
		}
		w.settle()
		equal(w, "bypasses", len(entries[chain.Bypass](w)), i+1)
	}
}

func TestAFastForwardOfAnUpdatedBranchIsHeldToTheLatestPolicy(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	w.configure("mode: observe\n")
	pull := w.open(w.leak())
	w.configure("mode: enforce\n")
	w.forge.Hold()
	pull.UpdateBranch(alice)
	request(pull).FastForward(w.forge.(*anyforge.GitLab).User(dana))
	for _, deliver := range w.forge.Release() {
		deliver()
	}
	w.settle()
	equal(w, "merges that count as observed", len(entries[chain.Merge](w)), 0)
	equal(w, "the last bypass", entries[chain.Bypass](w)[2].Body.Cause, "merged without a verdict")
}

func TestAnAdvisoryAnswerIsWithdrawnWhileANewTargetIsJudged(t *testing.T) {
	w := onGitLab(t, gitlabsim.Ultimate, gitlabsim.MergeRequestPipelines)
	w.shop.CreateBranch("lax", false)
	pull := w.shop.Open(anyforge.Proposal{Change: w.leak(), Base: "lax", Fork: true})
	w.settle()
	equal(w, "blocked from the lax branch", pull.Blocked(), false)

	blocked := make(chan bool, 1)
	w.forge.Inject(mishap.Fault{Path: "merge_base", Before: func() { blocked <- pull.Blocked() }})
	pull.Retarget(mainBranch)
	w.expect(pull, refused)
	equal(w, "blocked while it is judged", <-blocked, true)
}

func TestARefusalStopsBlockingOnceTheTargetIsUnguarded(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.BranchPipelines)
	w.shop.CreateBranch("lax", false)
	pull := w.shop.Open(anyforge.Proposal{Change: w.leak(), Branch: "work"})
	w.expect(pull, refused)
	pull.Retarget("lax")
	w.settle()
	equal(w, "blocked from the lax branch", pull.Blocked(), false)

	sibling := w.shop.Open(anyforge.Proposal{Branch: "work"})
	w.expect(sibling, refused)
	request(pull).StartPipeline()
	w.expect(sibling, refused)
	sibling.Close()
	pull.Retarget(mainBranch)
	w.expect(pull, refused)
}

func TestAProjectWithoutPipelinesStillGetsVerdicts(t *testing.T) {
	w := onGitLab(t, gitlabsim.Ultimate, gitlabsim.NoCI)
	w.configureProject(func(s *gitlabsim.Settings) { s.CIDisabled, s.PipelinesMustSucceed = true, false })
	pull := w.open(w.leak())
	w.settle()
	equal(w, "the status check", request(pull).StatusCheck(anyforge.CheckName), "failed")
	equal(w, "summaries", len(pull.Summaries()), 1)
	pull.Push(w.clean())
	w.settle()
	equal(w, "blocked once it is fixed", pull.Blocked(), false)
	pull.Merge(bob)
	w.sweep()
	equal(w, "merges", len(entries[chain.Merge](w)), 1)
	equal(w, "failures", len(entries[chain.Failure](w)), 0)
}
