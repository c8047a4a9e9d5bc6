package merges_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/merges"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func want[B chain.Body](r *servertest.Rig, n int) []store.Entry[B] {
	r.T.Helper()
	r.Settle()
	entries := servertest.Entries[B](r)
	if len(entries) != n {
		r.T.Fatalf("got %d events of type %T, want %d: %+v", len(entries), *new(B), n, entries)
	}
	return entries
}

func TestMergeIsRecordedOnceWithItsVerdictAndPeople(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	pull.Approve(r.Bob)
	pull.Dismiss(pull.Approve(r.Dana), r.Dana)
	verdict := want[chain.Verdict](r, 1)[0]
	commit := pull.Squash(r.Carol)

	merge := want[chain.Merge](r, 1)[0]
	subject := chain.Subject{RepoID: r.Shop.ID, Repo: "acme/shop", PR: pull.Number, Commit: commit, Actor: "carol", Refers: verdict.Seq}
	body := chain.Merge{Branch: "main", Head: pull.Head(), Author: "alice", Decision: fact.Allowed, Mode: fact.Enforce, Approvers: []string{"bob"}}
	if diff := cmp.Diff(subject, merge.Subject) + cmp.Diff(body, merge.Body); diff != "" {
		t.Error(diff)
	}
	want[chain.Bypass](r, 0)
	want[chain.PolicyChange](r, 0)
}

func TestBypasses(t *testing.T) {
	t.Parallel()
	merged := func(r *servertest.Rig, change githubsim.Change) string {
		pull := r.Open(change)
		r.Settle()
		return pull.Merge(r.Dana)
	}
	for cause, bypass := range map[string]func(*servertest.Rig) (commit string){
		"although refused": func(r *servertest.Rig) string { return merged(r, r.Leak()) },
		"nobody accepted":  func(r *servertest.Rig) string { return merged(r, r.Unmapped()) },
		"without a verdict": func(r *servertest.Rig) string {
			pull := r.Open(r.Clean())
			r.Settle()
			r.GitHub.Hold()
			defer func() { r.GitHub.Send(r.GitHub.Release()...) }()
			pull.Push(r.Leak())
			return pull.Merge(r.Dana)
		},
		"without a pull request": func(r *servertest.Rig) string {
			return r.Shop.Push("main", githubsim.Change{By: r.Dana, Files: r.Leak().Files})
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			commit := bypass(r)
			got := want[chain.Bypass](r, 1)[0]
			if !strings.Contains(got.Body.Cause, cause) || got.Subject.Commit != commit || got.Subject.Actor != "dana" {
				t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
			}
			want[chain.Merge](r, 0)
		})
	}
}

func TestUngovernedBranchesAreNotRecorded(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Shop.CreateBranch("scratch", "main")
	r.Shop.Push("scratch", r.Leak())
	r.Shop.Open(githubsim.Proposal{Change: r.Unmapped(), Base: "scratch"}).Merge(r.Alice)
	plain := r.NewRepo(r.Org, "plain", githubsim.Files{"a.py": "a = 1\n"})
	plain.Push("main", r.Leak())
	plain.Open(githubsim.Proposal{Change: r.Unmapped()}).Merge(r.Alice)
	want[chain.Bypass](r, 0)
	want[chain.Merge](r, 0)
}

func TestPolicyChangeIsRecordedAndReevaluatesOpenPulls(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	waiting := r.Open(r.Unmapped())
	r.Expect(waiting, "action_required")

	pull := r.Open(r.Append(servertest.Config, "ignore: [jobs/**]\n"))
	run := r.Expect(pull, "action_required")
	r.Shop.Press(run, r.Bob, run.Actions[0].Identifier)
	pull.Approve(r.Carol)
	r.Expect(pull, "success")
	commit := pull.Merge(r.Dana)
	r.Expect(waiting, "success")

	got := want[chain.PolicyChange](r, 1)[0]
	if got.Subject.PR != pull.Number || got.Subject.Commit != commit || got.Subject.Actor != "dana" || got.Body.Author != "alice" ||
		!slices.Equal(got.Body.Acceptors, []string{"bob"}) || !slices.Equal(got.Body.Approvers, []string{"carol"}) ||
		!strings.Contains(strings.Join(got.Body.Changes, " "), "jobs") || len(got.Body.Documents) == 0 {
		t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
	}
}

func TestDeletingThePolicyByAPushIsABypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Shop.Push("main", githubsim.Change{By: r.Dana, Delete: []string{servertest.Config, "docs/shop.calm.json"}})
	want[chain.Bypass](r, 1)
	if got := want[chain.PolicyChange](r, 1)[0].Body; len(got.Documents) > 0 || len(got.Changes) == 0 {
		t.Errorf("body = %+v", got)
	}
}

func TestACommitPushedBeneathAMergeIsABypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Append("README.md", "More.\n"))
	r.Expect(pull, "success")
	pull.MergeByHand(githubsim.Change{By: r.Dana, Files: r.Leak().Files})
	want[chain.Merge](r, 1)
	got := want[chain.Bypass](r, 1)[0]
	if merge := got.Body.Merge; len(merge.Strays) != 1 || merge.Strays[0] == pull.Head() || merge.Decision != fact.Refused || got.Subject.Actor != "dana" {
		t.Errorf("subject %+v, body %+v", got.Subject, got.Body)
	}
}

func TestSeveralMergesInOnePushAreNoBypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	first, second := r.Open(r.Clean()).Enqueue(r.Bob), r.Open(r.Append("README.md", "More.\n")).Enqueue(r.Bob)
	r.Settle()
	r.GitHub.Inject(githubsim.Fault{Path: "/activity", Times: -1, Status: http.StatusNotFound})
	r.GitHub.Hold()
	first.Merge()
	second.Merge()
	r.GitHub.Release()
	r.Must(r.Sweeper.Now(r.Context()))
	r.Await("the push that the sweep noticed", func() bool {
		aged, err := r.DB.Exec(r.Context(), `
			UPDATE river_job SET created_at = now() - interval '1 hour', scheduled_at = now()
			WHERE kind = 'push' AND state IN ('available', 'scheduled') AND scheduled_at > now()`)
		return err == nil && aged.RowsAffected() > 0
	})
	want[chain.Merge](r, 2)
	want[chain.Bypass](r, 0)
}

func TestAHeadThatWasJudgedOnlyOnceItHadLandedHasNoVerdict(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Settle()
	pull.Reset(r.Alice, r.Shop.Tip("main"))
	r.Expect(pull, "success")
	pull.Merge(r.Dana)
	if got := want[chain.Bypass](r, 1)[0].Body; !strings.Contains(got.Cause, "without a verdict") {
		t.Errorf("body = %+v", got)
	}
	want[chain.Merge](r, 0)
}

func TestAMergeStaysAsItWasFirstRecorded(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Clean())
	r.Settle()
	pull.Merge(r.Dana)
	want[chain.Merge](r, 1)
	_, err := r.DB.Exec(r.Context(), "DELETE FROM standing")
	r.Must(err)
	r.Must(r.Queue.Add(r.Context(), merges.Closed{Installation: r.Installation.ID, Repo: r.Shop.ID, Pull: pull.Number}))
	want[chain.Bypass](r, 0)
}
