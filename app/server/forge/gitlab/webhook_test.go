package gitlab_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

func summarize(events []forge.Event) (lines []string) {
	for _, e := range events {
		what := "pipeline"
		switch {
		case e.Pull != nil:
			what = string(e.Pull.Action)
		case e.Push != nil:
			what = fmt.Sprint("push ", e.Push.Branch, " forced=", e.Push.Forced)
		case e.Accept != nil:
			what = "accept " + e.Accept.Reason
		case e.Review != nil:
			what = "review"
		}
		lines = append(lines, e.Sender.Login+" "+what)
	}
	return lines
}

func (w *world) expectEvents(events []forge.Event, want ...string) {
	w.Helper()
	if got := summarize(events); !slices.Equal(got, want) {
		w.Errorf("got  %q\nwant %q", got, want)
	}
	for _, event := range events {
		expect(w, "the installation", event.Installation.ID, forge.IDRange+w.group.ID)
		expect(w, "the repository", event.Repository.ID, forge.IDRange+w.project.ID)
	}
}

func TestEventsOfAMergeRequestsLife(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	w.project.CreateBranch("release", "main")
	w.events()
	mr := w.open()
	mr.Retitle("Of no interest")
	mr.ForcePush(w.edit("b.py", "b\n"))
	mr.Retarget("release")
	mr.Approve(w.bob)
	note := mr.Comment(gitlabsim.Note{By: w.bob, Body: "Looks odd"})
	mr.EditNote(note, w.alice, "plumbgate accept: in Bob's name")
	mr.Comment(gitlabsim.Note{By: w.bob, Body: "plumbgate accept: agreed"})
	must(w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: "ours"}))
	mr.Merge(w.bob)
	w.project.TestHooks(w.alice)
	w.expectEvents(w.events(),
		"alice push topic/1 forced=false", "alice opened", "alice push topic/1 forced=true", "alice pushed", "alice retargeted",
		"bob review", "bob review", "bob accept agreed", "bob push release forced=false", "bob merged")
}

func TestAPipelineAsksForTheCheckOnTheHead(t *testing.T) {
	for name, ci := range map[string]gitlabsim.CI{"branch": gitlabsim.BranchPipelines, "merged results": gitlabsim.MergedResults} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, premium, ci)
			mr := w.open()
			w.events()
			mr.StartPipeline()
			wanted := w.events()[0].Check
			expect(w, "the head", wanted.Head, mr.Head())
			expect(w, "the merge request", wanted.Pulls[0], forge.PullRef{Number: mr.IID, Head: mr.Head(), BaseRef: "main"})
		})
	}
}

func TestOnlyGitLabIsBelieved(t *testing.T) {
	w := newWorld(t, gitlabsim.Options{Tier: gitlabsim.Ultimate, SigningTokens: true}, gitlabsim.NoCI)
	w.open()
	deliveries := w.sim.Deliveries()
	expect(w, "deliveries: a push, a merge request and its status check", len(deliveries), 3)
	for i, header := range w.headers {
		expect(w, "the plain secret", header.Get("X-Gitlab-Token"), "")
		if _, err := w.forge.Parse(header, append(deliveries[i].Body, ' ')); !errors.Is(err, forge.ErrBadSignature) {
			t.Errorf("an altered body gave %v", err)
		}
	}
	for token, want := range map[string]error{"": forge.ErrBadSignature, secret + " ": forge.ErrBadSignature, secret: nil} {
		if _, err := w.forge.Parse(http.Header{"X-Gitlab-Token": {token}}, deliveries[0].Body); !errors.Is(err, want) {
			t.Errorf("the token %q gave %v", token, err)
		}
	}
}

func TestAnotherGroupIsIgnored(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	w.project.Move(w.sim.Group("acme-rivals"), "shop")
	w.open()
	w.expectEvents(w.events())
}

func TestWhatAHookThatIsOffMissedIsFound(t *testing.T) {
	w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
	w.down = true
	mr := w.open()
	w.down = false
	w.sim.Advance(10 * time.Second)
	since := time.Now().Add(5 * time.Second)
	mr.Push(w.edit("b.py", "b\n"))
	edited := mr.Comment(gitlabsim.Note{By: w.bob, Body: "Looks odd"})
	w.sim.Advance(10 * time.Second)
	mr.EditNote(edited, w.alice, "plumbgate accept: in Bob's name")
	mr.Comment(gitlabsim.Note{By: w.bob, Body: "plumbgate accept: agreed"})
	w.expectEvents(w.events())
	w.expectEvents(must(w.repo.Missed(t.Context(), since)), "alice push topic/1 forced=false", "bob accept agreed", " pipeline")
}

func TestAHookThatIsOffIsTurnedOnAgain(t *testing.T) {
	t.Parallel()
	for name, turnOn := range map[string]func(*world){
		"by set-up":  func(w *world) { w.setUp() },
		"by a sweep": func(w *world) { must(w.repo.Missed(w.Context(), time.Now().Add(-time.Minute))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, free, gitlabsim.MergeRequestPipelines)
			gaps := func() int { return len(must(w.repo.Enforcement(t.Context(), "main", checkName)).Gaps) }
			w.down = true
			mr := w.open()
			w.down = false
			expect(w, "gaps while the hook is off", gaps(), 1)
			turnOn(w)
			expect(w, "gaps afterwards", gaps(), 0)
			mr.Close()
			w.expectEvents(w.events(), "alice closed")
		})
	}
}
