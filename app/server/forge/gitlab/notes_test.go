package gitlab_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

func TestNoLineOfOursIsACommand(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	for _, body := range []string{"/merge", "a\n/merge\n", "a\n\r/merge", "a\r\n/approve\r\n", "\r/close", "```\n/merge\n```\n\n"} {
		id := must(w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: body}))
		must(w.repo.PutComment(t.Context(), mr.IID, forge.Comment{ID: id, Body: body}))
		must(w.repo.AddThreads(t.Context(), mr.IID, mr.Head(), "", []forge.NewThread{{Path: "app.py", Line: 4, Body: body}}))
		comments, threads := must(w.repo.Comments(t.Context(), mr.IID)), must(w.repo.Threads(t.Context(), mr.IID))
		expect(w, "the comment, read back", comments[len(comments)-1].Body, body)
		expect(w, "the thread, read back", threads[len(threads)-1].Body, body)
	}
	must(w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: " \t/merge"}))
	for _, note := range mr.Notes() {
		if len(note.Commands) > 0 {
			t.Errorf("%q ran %q", note.Body, note.Commands)
		}
	}
}

func TestThreadsAreAnchoredByTheKindOfLine(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	w.project.Configure(func(s *gitlabsim.Settings) { s.LateDiffs = true })
	mr := w.open()
	mr.Push(w.edit("new.py", "fresh\n"))
	if _, err := w.repo.Diffs(t.Context(), mr.IID, []string{"new.py"}); err == nil {
		t.Error("a diff that is not prepared passed for an empty one")
	}
	mr.Prepare()
	expect(w, "the new file", must(w.repo.Diffs(t.Context(), mr.IID, []string{"new.py"}))[0].Hunks, "@@ -0,0 +1,1 @@\n+fresh\n")

	placed := []forge.NewThread{{Path: "new.py", Line: 1, Body: "new file"}, {Path: "app.py", Line: 4, Body: "added"}, {Path: "app.py", Line: 3, OldLine: 3, Body: "unchanged"}}
	misplaced := forge.NewThread{Path: "app.py", Line: 99, Body: "outside the diff"}
	begun := must(w.repo.AddThreads(t.Context(), mr.IID, mr.Head(), "", append([]forge.NewThread{misplaced}, placed...)))
	if !slices.Equal(begun, placed) {
		t.Errorf("began %+v", begun)
	}
	expect(w, "threads for an earlier head", len(must(w.repo.AddThreads(t.Context(), mr.IID, w.project.Tip("main"), "", placed))), 0)

	thread := must(w.repo.Threads(t.Context(), mr.IID))[0]
	thread.Body, thread.Resolved = "fixed", true
	must(0, w.repo.EditThread(t.Context(), mr.IID, thread))
	expect(w, "the edited thread", must(w.repo.Threads(t.Context(), mr.IID))[0], thread)
}

func TestOnlyOurOwnNotesAreListed(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	for range 120 {
		mr.Comment(gitlabsim.Note{By: w.alice, Body: "<!-- a copy of our marker -->"})
	}
	w.sim.Inject(mishap.Fault{Method: http.MethodPost, Path: "notes", Status: http.StatusBadGateway, Done: true})
	if _, err := w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: "ours"}); err == nil {
		t.Error("a 502 passed for a success")
	}
	expect(w, "our comments", len(must(w.repo.Comments(t.Context(), mr.IID))), 1)
}

func TestTheLimitOnNotesHoldsUpNoStatus(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	w.sim.Inject(mishap.Fault{Method: http.MethodPost, Path: "notes", Status: http.StatusTooManyRequests, RetryAfter: 10 * time.Minute})
	for range 2 {
		_, err := w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: "ours"})
		until, _ := forge.DelayedUntil(err)
		expect(w, "the wait", time.Until(until).Round(5*time.Minute), 10*time.Minute)
	}
	w.post(checkOn(mr, forge.Success))
	expect(w, "the status", mr.Status(checkName).State, "success")
}

func TestReviewsArePutTogetherFromNotes(t *testing.T) {
	w := newWorld(t, free, gitlabsim.NoCI)
	mr := w.open()
	heads := map[string]string{mr.Head(): "first"}
	mr.Approve(w.bob)
	mr.Approve(w.alice)
	mr.Unapprove(w.alice)
	w.sim.Advance(time.Second)
	heads[mr.Push(w.edit("b.py", "b\n"))] = "second"
	mr.Comment(gitlabsim.Note{By: w.bob, Body: "why?", Path: "app.py", Line: 4})
	summary := mr.Comment(gitlabsim.Note{By: w.bob, Body: "one question"})
	must(w.repo.PutComment(t.Context(), mr.IID, forge.Comment{Body: "ours"}))

	var got []string
	for _, r := range must(w.repo.Reviews(t.Context(), mr.IID)) {
		got = append(got, fmt.Sprint(r.By.Login, " ", r.State, " ", heads[r.Commit], " ", r.Body))
	}
	if want := []string{"bob approved first ", "alice dismissed first ", "bob commented second one question"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	expect(w, "the comment", must(w.repo.ReviewComments(t.Context(), mr.IID))[0], forge.ReviewComment{Review: summary, Path: "app.py", Line: 4})
}
