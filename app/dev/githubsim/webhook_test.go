package githubsim

import (
	"fmt"
	"testing"
	"time"
)

func TestSignMatchesGitHubsVector(t *testing.T) {
	equal(t, "signature", Sign("It's a Secret to Everybody", []byte("Hello, World!")),
		"sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17")
}

func TestActionsRaiseEvents(t *testing.T) {
	w := newWorld(t)
	var pr, fork *Pull
	edit := Change{Files: Files{"a": "b"}}
	for _, step := range []struct {
		act  func()
		want string
	}{
		{func() { pr = w.open() }, "push pull_request.opened"},
		{func() { pr.ForcePush(edit) }, "push pull_request.synchronize"},
		{func() { fork = w.shop.Open(Proposal{Fork: true, Change: edit}) }, "pull_request.opened"},
		{func() { fork.Push(edit) }, "pull_request.synchronize"},
		{func() { w.shop.CreateBranch("release", DefaultBranch) }, "push"},
		{func() { fork.Retarget("release") }, "pull_request.edited"},
		{func() { fork.Approve(w.Bot("reviewer")) }, "pull_request_review.submitted"},
		{func() { fork.Squash(w.bob) }, "push pull_request.closed"},
		{func() { pr.Enqueue(w.bob).Merge() }, "pull_request.enqueued push merge_group.checks_requested push pull_request.closed merge_group.destroyed push"},
		{func() { w.in.Suspend(); w.open() }, "installation.suspend"},
		{func() { w.in.Unsuspend(); w.shop.Rename("store") }, "installation.unsuspend repository.renamed"},
		{func() { w.shop.Transfer(w.Org("rival")) }, "installation_repositories.removed"},
	} {
		step.act()
		equal(t, "events", w.heard(), step.want)
	}
}

func TestCheckEventsOfAForkNameNoPullRequest(t *testing.T) {
	w := newWorld(t)
	for fork, want := range map[bool]int{false: 1, true: 0} {
		pr := w.shop.Open(Proposal{Fork: fork, Change: Change{Files: Files{"a": "b"}}})
		w.call(w.asInstall, "POST /repos/acme/shop/check-runs", object{"name": "gate", "head_sha": pr.Head()})
		w.events()
		w.shop.Rerun(pr.Check("gate"), w.alice)
		got := decode[struct {
			Run struct {
				Pulls []object `json:"pull_requests"`
			} `json:"check_run"`
		}](t, w.events()[0].Body)
		equal(t, "pull requests", len(got.Run.Pulls), want)
	}
}

func TestHeldEventsCanBeReorderedAndRepeated(t *testing.T) {
	w := newWorld(t)
	w.Hold()
	w.open()
	equal(t, "while held", w.heard(), "")
	held := w.Release()
	w.Send(held[1], held[0], held[1])
	equal(t, "after sending", w.heard(), "pull_request.opened push pull_request.opened")
}

func TestDroppedDeliveryCanBeRedeliveredForThreeDays(t *testing.T) {
	w := newWorld(t)
	w.SetChaos(Chaos{Drop: 1})
	w.shop.Push(DefaultBranch, Change{Files: Files{"a": "b"}})
	equal(t, "heard", w.heard(), "")

	type listed struct {
		ID           int64
		GUID, Status string
	}
	equal(t, "timeouts under status=failure", len(decode[[]listed](t, w.call(w.asApp, "GET /app/hook/deliveries?status=failure", nil).body)), 0)
	newest := w.call(w.asApp, "GET /app/hook/deliveries?per_page=1", nil)
	dropped := decode[[]listed](t, newest.body)[0]
	equal(t, "status", dropped.Status, "timed out")
	equal(t, "link", newest.header.Get("Link"), "<"+w.URL+`/api/v3/app/hook/deliveries?cursor=v1_1&per_page=1>; rel="next"`)

	again := fmt.Sprintf("POST /app/hook/deliveries/%d/attempts", dropped.ID)
	equal(t, "redelivery", w.call(w.asApp, again, nil).status, 202)
	check(t, w.Await(t.Context(), func() bool { return len(w.Deliveries()) == 3 }))
	equal(t, "guid", w.events()[0].GUID, dropped.GUID)
	w.Advance(73 * time.Hour)
	equal(t, "late redelivery", w.call(w.asApp, again, nil).status, 422)
}
