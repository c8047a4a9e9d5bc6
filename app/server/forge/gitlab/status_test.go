package gitlab_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

var (
	free     = gitlabsim.Options{}
	premium  = gitlabsim.Options{Tier: gitlabsim.Premium}
	ultimate = gitlabsim.Options{Tier: gitlabsim.Ultimate}
)

func TestTheStatusJoinsThePipelineThatCounts(t *testing.T) {
	for name, ci := range map[string]gitlabsim.CI{
		"no CI": gitlabsim.NoCI, "branch": gitlabsim.BranchPipelines, "merge request": gitlabsim.MergeRequestPipelines, "merged results": gitlabsim.MergedResults,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, premium, ci)
			mr := w.open()
			w.hold(mr)
			w.hold(mr)
			expect(w, "blocked while judged", mr.Blocked(), true)
			for _, conclusion := range []forge.Conclusion{forge.Failure, forge.Success, forge.ActionRequired, forge.Neutral, forge.Undecided, forge.Success} {
				w.post(checkOn(mr, conclusion))
				expect(w, "blocked by "+string(conclusion), mr.Blocked(), !conclusion.Passes())
			}
			expect(w, "pipelines", len(mr.Pipelines()), 1)
			expect(w, "description", mr.Status(checkName).Description, "It is success")

			w.sim.ResetCalls()
			w.hold(mr)
			w.post(checkOn(mr, forge.Success))
			expect(w, "writes when nothing differs", w.writes(), 0)
		})
	}
}

func TestAMergedResultOfAnEarlierHeadIsNotUsed(t *testing.T) {
	w := newWorld(t, premium, gitlabsim.MergedResults)
	mr := w.open()
	earlier := mr.HeadPipeline()
	w.project.Configure(func(s *gitlabsim.Settings) { s.LateCI = true })
	mr.Push(w.edit("b.py", "b\n"))
	w.post(checkOn(mr, forge.Success))
	expect(w, "the earlier head's status", earlier.Status(checkName).State, "")
}

func TestTheStatusWaitsForAProjectsOwnPipeline(t *testing.T) {
	w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
	w.project.Configure(func(s *gitlabsim.Settings) { s.LateCI = true })
	mr := w.project.Open(gitlabsim.Proposal{Change: w.edit(".gitlab-ci.yml", "test: {script: make}\n")})
	w.hold(mr)
	_, err := w.repo.PostCheck(t.Context(), checkOn(mr, forge.Failure), false)
	_, delayed := forge.DelayedUntil(err)
	expect(w, "delayed", delayed, true)
	expect(w, "pipelines before the project's own", len(mr.Pipelines()), 0)

	mr.StartPipeline()
	w.post(checkOn(mr, forge.Failure))
	expect(w, "pipelines", len(mr.Pipelines()), 1)
	expect(w, "blocked", mr.Blocked(), true)

	// Its rules may start none at all.
	w.sim.Advance(-time.Minute)
	other := w.project.Open(gitlabsim.Proposal{Change: w.edit(".gitlab-ci.yml", "workflow: {rules: [when: never]}\n")})
	w.post(checkOn(other, forge.Success))
	expect(w, "the status once the wait is over", other.Status(checkName).State, "success")
}

func TestNoPipelineIsLeftRunning(t *testing.T) {
	w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
	mr := w.open()
	ofEarlierHead := mr.HeadPipeline()
	w.hold(mr)
	late := checkOn(mr, forge.Success)
	mr.Push(w.edit("b.py", "b\n"))
	replaced := mr.HeadPipeline()
	w.hold(mr)
	mr.StartPipeline()
	w.post(checkOn(mr, forge.Success))
	expect(w, "the replaced pipeline", replaced.State(), "success")
	expect(w, "the earlier head's pipeline", ofEarlierHead.State(), "failed")

	mr.Push(w.edit("c.py", "c\n"))
	w.hold(mr)
	w.post(late)
	expect(w, "the head after an earlier one's verdict", mr.Status(checkName).State, "pending")
}

func TestAStatusThatSomeoneHidIsPostedAgain(t *testing.T) {
	w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
	mr := w.open()
	w.post(checkOn(mr, forge.Failure))
	w.events()
	mr.HeadPipeline().Post(gitlabsim.Status{Name: checkName, State: "success", By: w.alice})
	expect(w, "blocked under a forged status", mr.Blocked(), false)
	expect(w, "the head that the event asks about", w.events()[0].Check.Head, mr.Head())
	w.post(checkOn(mr, forge.Failure))
	expect(w, "blocked", mr.Blocked(), true)
}

func TestAnAdvisoryCheckNeverBlocks(t *testing.T) {
	w := newWorld(t, ultimate, gitlabsim.MergeRequestPipelines)
	w.project.Configure(func(s *gitlabsim.Settings) { s.StatusChecksMustSucceed = true })
	mr := w.open()
	advisory := checkOn(mr, forge.Undecided)
	advisory.Name = forge.AdvisoryCheck
	must(0, w.repo.HoldCheck(t.Context(), advisory))
	expect(w, "the pipeline while it is judged", mr.HeadPipeline().State(), "success")

	advisory.Conclusion, advisory.Title = forge.Failure, "Refused"
	w.post(advisory)
	expect(w, "blocked", mr.Blocked(), false)
	expect(w, "description", mr.Status(forge.AdvisoryCheck).Description, "Advisory, so not blocking. Refused")
	w.post(checkOn(mr, forge.Failure))
	expect(w, "blocked once the target is guarded", mr.Blocked(), true)
}

func TestLongTextIsCutToFit(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	long := checkOn(mr, forge.Failure)
	long.Title, long.DetailsURL = strings.Repeat("é", 300), "https://example.test/"+strings.Repeat("x", 300)
	w.post(long)
	expect(w, "description", mr.Status(checkName).Description, strings.Repeat("é", 255))
}

func TestAForkIsHeldOnlyByAnExternalStatusCheck(t *testing.T) {
	w := newWorld(t, ultimate, gitlabsim.MergeRequestPipelines)
	mr := w.project.Open(gitlabsim.Proposal{Change: w.edit("b.py", "b\n"), Fork: true, Source: "main"})
	w.post(checkOn(mr, forge.Failure))
	w.post(checkOn(mr, forge.Failure))
	expect(w, "statuses in the target project", len(w.project.Statuses(mr.Head())), 1)
	expect(w, "blocked by the status", mr.Blocked(), false)

	w.project.Configure(func(s *gitlabsim.Settings) { s.StatusChecksMustSucceed = true })
	expect(w, "blocked by the status check", mr.Blocked(), true)
	w.sim.Advance(3 * time.Minute)
	w.post(checkOn(mr, forge.Success))
	expect(w, "blocked once it passes", mr.Blocked(), false)
}

func TestATrainsCarHasItsOwnVerdict(t *testing.T) {
	w := newWorld(t, premium, gitlabsim.MergedResults)
	first, second := w.open(), w.project.Open(gitlabsim.Proposal{Change: w.edit("b.py", "b\n")})
	ahead := first.Enqueue(w.alice)
	w.events()
	car := second.Enqueue(w.alice)
	expect(w, "the merge group", *w.events()[0].Group, forge.MergeGroup{Pull: second.IID, Head: car.SHA, Base: ahead.SHA, BaseRef: "main"})

	w.post(forge.Check{Name: checkName, Head: car.SHA, Conclusion: forge.Failure, Title: "Refused"})
	w.post(checkOn(second, forge.Success))
	expect(w, "the car", car.State(), "failed")
	w.events()
	car.Dequeue()
	expect(w, "ended", w.events()[0].Group.Ended, true)
}

func TestWhichFailuresAreWorthAnotherAttempt(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	for status, lasting := range map[int]bool{http.StatusConflict: false, http.StatusBadGateway: false, http.StatusForbidden: true} {
		w.sim.Inject(mishap.Fault{Method: http.MethodPost, Path: "statuses", Status: status})
		_, err := w.repo.PostCheck(t.Context(), checkOn(mr, forge.Success), false)
		if err == nil || errors.Is(err, forge.ErrUnavailable) != lasting {
			t.Errorf("%d gave %v", status, err)
		}
	}
}

func TestAPassingFaultCostsNoAttempt(t *testing.T) {
	w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
	mr := w.open()
	w.sim.Inject(mishap.Fault{Method: http.MethodGet, Path: "merge_requests", Times: 2, Status: http.StatusBadGateway})
	w.sim.Inject(mishap.Fault{Method: http.MethodPost, Path: "statuses", Status: http.StatusBadGateway, Done: true})
	w.post(checkOn(mr, forge.Success))
	expect(w, "statuses", len(w.project.Statuses(mr.Head())), 1)

	w.sim.Inject(mishap.Fault{Method: http.MethodGet, Times: -1, Status: http.StatusBadGateway})
	_, err := w.repo.Pull(t.Context(), mr.IID)
	expect(w, "a lasting fault is worth another attempt", err != nil && !errors.Is(err, forge.ErrUnavailable), true)
}

func TestABriefRefusalOfTheTokenIsNotTakenForALowerTier(t *testing.T) {
	w := newWorld(t, ultimate, gitlabsim.MergeRequestPipelines)
	mr := w.open()
	w.post(checkOn(mr, forge.Success))
	var endRefusal func()
	w.sim.Inject(mishap.Fault{Path: "/status_checks", Status: http.StatusUnauthorized, Before: func() {
		endRefusal = w.sim.Inject(mishap.Fault{Times: -1, Status: http.StatusUnauthorized})
	}})
	_, err := w.repo.PostCheck(t.Context(), checkOn(mr, forge.Failure), false)
	expect(w, "the post fails", errors.Is(err, forge.ErrUnauthorized), true)
	endRefusal()
	w.post(checkOn(mr, forge.Failure))
	expect(w, "the status check", mr.StatusCheck(checkName), "failed")
}
