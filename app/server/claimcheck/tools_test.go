package claimcheck_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

func TestTheTokenComesWithTheLastPageFromAnyReplica(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", requireSecurity)
	key := r.IssueKey("reviewer")
	here, there := r.Connect(key), r.Start().Connect(key)
	change, long := r.Clean(), strings.Repeat("é", 20_000)
	change.Files["docs/long.md"] = strings.Repeat("A line of the guide.\n", 1500) + long + "\n"
	change.Files["docs/logo.png"] = "\x89PNG\x00\xff"
	pull := r.open(change)

	j := r.job(here, pull).begin()
	r.expect(pull.Head(), "action_required", "was begun")
	for page := 1; page < j.begun.Pages; page++ {
		if j.fetch(page); j.token != "" {
			t.Fatalf("a token came with page %d of %d", page, j.begun.Pages)
		}
	}
	j.agent = there
	j.fetch(j.begun.Pages)
	r.reads(j.diff, "+"+servertest.AuditLine, "+"+long+"\n", "+++ b/docs/logo.png", "not shown")
	j.Must(j.call("add_note", args{"text": "Only ids are audited. " + j.token}, &struct{}{}))

	said := args{"summary": "Fine, @everyone <img src=x>\n# " + j.token, "citations": []args{{"path": servertest.Persist, "line": 3}}}
	var repeats sync.WaitGroup
	for _, agent := range []*servertest.Agent{here, there, here, there} {
		twin := *j
		twin.agent = agent
		repeats.Go(func() { twin.approve(said, "SOUND pppp") })
	}
	repeats.Wait()
	run := r.expect(pull.Head(), "success", fmt.Sprintf("Diff pages fetched: %d. Notes: 1.", j.begun.Pages), "> Fine, `@everyone` \\<img src=x\\> `#`")
	made := r.claims()
	if len(made) != 1 {
		t.Fatalf("a repeated call made %d claims", len(made))
	}
	stored := fmt.Sprint(run.Summary, made[0].Body.Text, servertest.Entries[claimcheck.Step](r.Rig), r.Logs())
	if j.begun.Pages < 3 || strings.Contains(stored, j.token) {
		t.Errorf("there were %d pages, or the token was kept", j.begun.Pages)
	}

	j.approve(args{"decision": "request_changes"}, "SOUND pppp")
	r.expect(pull.Head(), "action_required")
	j.approve(said, "SOUND pppp")
	r.expect(pull.Head(), "success")
}

func TestEachCheckFires(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", "")
	agent := r.Connect(r.IssueKey("reviewer"))
	honest := r.job(agent, r.open(r.nth(0))).study()
	failing, leaking := r.job(agent, r.open(r.nth(1))).study(), r.job(agent, r.open(r.Leak())).study()
	honest.approve(nil, "SOUND pppp")

	honest.approve(args{"verdict": ""}, "FLAGGED vppp")
	honest.approve(args{"verdict": failing.begun.Verdict}, "FLAGGED vppp")
	for _, place := range []args{{"path": "ghost.py"}, {"path": "services"}, {"path": "../x\x00"}, {"path": servertest.Persist, "line": 9999}, {"path": servertest.Persist, "line": -1}} {
		honest.approve(args{"citations": []args{place}}, "FLAGGED vppp")
	}
	honest.approve(args{"token": ""}, "FLAGGED pppv")
	honest.approve(args{"token": failing.token}, "FLAGGED pppv")

	leaking.approve(args{"decision": "request_changes"}, "SOUND pppp")
	leaking.approve(nil, "FLAGGED ppvp")
	failing.ends("fail_review", args{"text": "I ran out of time."}, "FLAGGED")
	failing.approve(nil, "FLAGGED ppvp")

	stamp := r.job(agent, r.open(r.nth(2)))
	stamp.ends("decline_review", args{"text": "Not my field."}, "DECLINED")
	stamp.approve(nil, "FLAGGED vvpv")
	r.expect(stamp.head, "action_required", "It cites nothing.", "It carries no token.")

	stamp.refused("begin_review", nil, "under 0.30")
	r.Advance(365 * 24 * time.Hour)
	stamp.begin()
}

func TestCallsThatAreNoClaim(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", "")
	pull := r.open(r.Clean())
	r.job(r.Connect(r.IssueKey("stranger")), pull).refused("begin_review", nil, "does not list the key")
	j := r.job(r.Connect(r.IssueKey("reviewer")), pull)
	j.refused("get_diff_page", args{"page": 1}, "begin_review first")
	j.refused("begin_review", args{"capability": "style-review"}, "capabilities: security-review")
	for _, number := range []int64{0, -1, 99, 1 << 40} {
		j.refused("begin_review", args{"pull": number}, "no judged pull request")
	}
	j.study()
	j.refused("get_diff_page", args{"page": 2}, "1 to 1")
	j.refused("add_note", args{"text": strings.Repeat("x", 4001)}, "1 to 4000")
	j.refused("submit_review", args{"decision": "approve", "citations": slices.Repeat([]args{{"path": servertest.Persist}}, 201)}, "at most 200 citations")
	for n := range 200 {
		r.Advance(time.Second) // within the key's rate
		j.Must(j.call("add_note", args{"text": fmt.Sprint("Note ", n)}, &struct{}{}))
	}
	j.refused("add_note", args{"text": "One more."}, "at most 200 notes")
	j.refused("submit_review", args{"decision": "yes"}, "approve, request_changes or comment")
	j.refused("submit_review", args{"decision": "approve", "head": ""}, "give the head")
	j.refused("report_merge", args{"merge_commit": j.head}, "only a merge-executor")

	pull.Push(r.nth(1))
	r.Settle()
	j.refused("submit_review", args{"decision": "approve", "token": j.token}, "superseded")
	pull.Push(r.Append("docs/huge.md", strings.Repeat("0123456789abcdef\n", 300_000)))
	r.Settle()
	j.head = pull.Head()
	j.refused("begin_review", nil, "over the limit")
	pull.Close()
	r.Settle()
	j.refused("submit_review", args{"decision": "approve"}, "closed")
	if made := r.claims(); len(made) > 0 {
		t.Errorf("%d claims were made", len(made))
	}
}

func TestAMergeIsCheckedAgainstGitHub(t *testing.T) {
	t.Parallel()
	r := newRig(t, "style-review", "")
	agent := r.Connect(r.IssueKey("merger"))
	pull := r.open(r.Clean())
	j := r.job(agent, pull).study()
	j.refused("submit_review", args{"decision": "approve"}, "report_merge")
	j.ends("report_merge", args{"token": j.token, "merge_commit": j.head}, "FLAGGED vppp")
	j.ends("report_merge", args{"token": j.token, "merge_commit": pull.Merge(r.Bob)}, "SOUND pppp")

	refused := r.open(r.Leak())
	j = r.job(agent, refused).study()
	j.ends("report_merge", args{"token": j.token, "merge_commit": refused.Merge(r.Dana)}, "FLAGGED ppvp")
}
