package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// only ends the test unless there is exactly one item.
func only[T any](t *testing.T, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("got %d, want one: %+v", len(items), items)
	}
	return items[0]
}

func writes(r *servertest.Rig) []githubsim.Call {
	return slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool {
		return c.Method == http.MethodGet || c.Route == "git" || strings.HasSuffix(c.Route, "access_tokens")
	})
}

func TestReferenceExampleIsRefusedThenFixed(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	run := r.Expect(pull, "failure")

	verdict := only(t, servertest.Entries[chain.Verdict](r))
	finding := only(t, verdict.Body.Verdict.Findings)
	if finding.RuleID != "AR-CTRL-SENSITIVE-LOG-001" || finding.Severity != fact.Error || finding.NodeID != "orders-service" ||
		finding.Path != servertest.Persist || string(finding.EvidenceExcerpt) != strings.TrimSpace(servertest.LeakLine) {
		t.Errorf("finding = %+v", finding)
	}
	wantIn(t, run.Summary, fmt.Sprint("seq ", verdict.Seq), verdict.Hash.String(), finding.RuleID, "tax_id")
	if checkpoints, err := chain.FindCheckpoints(run.Summary); err != nil || checkpoints[0].Hash != verdict.Hash {
		t.Errorf("checkpoints = %v, %v", checkpoints, err)
	}
	if want := fmt.Sprintf("%s/verdicts/acme/%d", r.URL, verdict.Seq); run.DetailsURL != want {
		t.Errorf("details at %s, want %s", run.DetailsURL, want)
	}
	annotation, inline := only(t, run.Annotations), only(t, pull.ReviewComments())
	if annotation.StartLine != finding.Line || annotation.Level != "failure" || inline.Line != finding.Line || inline.Path != finding.Path {
		t.Errorf("line %d has annotation %+v and comment %+v", finding.Line, annotation, inline)
	}
	wantIn(t, inline.Body, finding.RuleID, finding.NodeID, string(finding.EvidenceExcerpt), "**Fix:**")
	wantIn(t, only(t, pull.Comments()).Body, "Refused", finding.RuleID)
	if posted := only(t, servertest.Entries[chain.Check](r)); posted.Subject.Refers != verdict.Seq || posted.Body.ID != run.ID {
		t.Errorf("the check was recorded as %+v", posted)
	}
	only(t, servertest.Entries[chain.Comments](r))

	pull.Push(r.Clean())
	r.Expect(pull, "success")
	wantIn(t, only(t, pull.Comments()).Body, "Allowed", "### Fixed", finding.RuleID)
	wantIn(t, only(t, pull.ReviewComments()).Body, "**Fixed.**")

	pull.Push(r.Leak())
	r.Expect(pull, "failure")
	if again := only(t, pull.ReviewComments()); again.Body != inline.Body {
		t.Errorf("a finding that came back reads:\n%s", again.Body)
	}
}

func TestCleanPullGetsNoCommentAndFewCalls(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.ResetCalls()
	pull := r.Open(r.Clean())
	r.Expect(pull, "success")
	if len(pull.Comments())+len(pull.Reviews()) > 0 {
		t.Errorf("comments %v, reviews %v", pull.Comments(), pull.Reviews())
	}
	if calls := slices.DeleteFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Route == "git" }); len(calls) > 10 {
		t.Errorf("%d calls: %+v", len(calls), calls)
	}
}

func TestVerdictIsInTheLedgerBeforeAnyoneIsTold(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	recorded := make(chan int, 1)
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/repos/acme/shop/check-runs", Before: func() {
		recorded <- len(servertest.Entries[chain.Verdict](r))
	}})
	r.Expect(r.Open(r.Leak()), "failure")
	if n := <-recorded; n != 1 {
		t.Errorf("the ledger had %d verdicts when the check was posted", n)
	}
}

func TestRepeatedEventsPostNothingTwice(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Hold()
	pull := r.Open(r.Leak())
	events := r.GitHub.Release()
	r.GitHub.Send(events...)
	r.Expect(pull, "failure")

	r.GitHub.ResetCalls()
	r.GitHub.Send(events...)
	for _, event := range events {
		event.GUID += "-anew"
		r.GitHub.Send(event)
	}
	pull.Retitle("Another title")
	r.Sweep()
	if again := writes(r); len(again) > 0 {
		t.Errorf("wrote again: %+v", again)
	}
	only(t, servertest.Entries[chain.Verdict](r))
}

func TestNoArchitectureIsToldSoAndNotBlocked(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.NewRepo(r.Org, "plain", githubsim.Files{"a.py": "a = 1\n"}).Open(githubsim.Proposal{Change: r.Leak()})
	wantIn(t, r.Expect(pull, "neutral").Summary, "no architecture", "plumbgate init")
	if pull.Blocked() || len(pull.Comments()) > 0 {
		t.Errorf("blocked: %v, comments: %v", pull.Blocked(), pull.Comments())
	}
}

func TestObserveModeShowsAndNeverBlocks(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("mode: observe\n")
	r.Start()
	pull := r.Open(r.Leak())
	wantIn(t, r.Expect(pull, "neutral").Summary, "Refused", "observe")
	wantIn(t, only(t, pull.Comments()).Body, "AR-CTRL-SENSITIVE-LOG-001")
	if len(pull.ReviewComments()) > 0 {
		t.Error("an open thread can block a merge")
	}
	pull.Merge(r.Alice)
	r.Settle()
	if merge := only(t, servertest.Entries[chain.Merge](r)).Body; merge.Mode != fact.Observe || merge.Decision != fact.Refused {
		t.Errorf("merge = %+v", merge)
	}
}

func TestChangeCannotSwitchItselfToObserve(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	pull.Push(r.Append(servertest.Config, "mode: observe\n"))
	if r.Settle(); !pull.Check("plumbgate").Done() || !pull.Blocked() {
		t.Errorf("check = %+v", pull.Check("plumbgate"))
	}
}

func TestJudgesAgainstTodaysTipFromTheMergeBase(t *testing.T) {
	t.Parallel()
	for name, withCompare := range map[string]bool{"by compare": true, "by git": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := servertest.Prepare(t)
			if !withCompare {
				r.GitHub.Inject(githubsim.Fault{Path: "/compare/", Times: -1, Status: http.StatusNotFound})
			}
			ancestor := r.Shop.Tip("main")
			pull := r.Open(r.Clean())
			pull.Push(r.Append("README.md", "More.\n"))
			tip := r.Shop.Push("main", r.Unmapped())
			r.Start()
			r.Expect(pull, "success")
			_, verdict, err := r.Results.Verdict(r.Context(), "acme", only(t, servertest.Entries[chain.Verdict](r)).Seq)
			r.Must(err)
			if want := (fact.Commits{Base: tip, Head: pull.Head(), MergeBase: ancestor}); verdict.Snapshot.Commits != want {
				t.Errorf("judged %+v, want %+v", verdict.Snapshot.Commits, want)
			}
		})
	}
}

func TestTenThousandFilesGetAFullVerdict(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	change := r.Leak()
	for i := range 10000 {
		change.Files[fmt.Sprintf("services/orders-service/src/gen/m%d/f%d.py", i/100, i)] = fmt.Sprintf("VALUE = %d\n", i)
	}
	pull := r.Open(change)
	if annotation := only(t, r.Expect(pull, "failure").Annotations); annotation.Path != servertest.Persist {
		t.Errorf("annotation = %+v", annotation)
	}
	// GitHub lists no more than 3,000 files, so the finding has no line to sit on.
	wantIn(t, only(t, pull.Comments()).Body, servertest.Persist)
}
