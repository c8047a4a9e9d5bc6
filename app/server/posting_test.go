package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestAnAcceptanceHoldsForOneSchemeAndPort(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	call := func(address string) githubsim.Change {
		return r.Append("services/orders-service/src/score.py", "import requests\n\nURL = \""+address+"/v1\"\n\ndef score():\n    return requests.get(URL)\n")
	}
	pull := r.Open(call("https://api.fraudscore.io"))
	stale := r.Expect(pull, "action_required")
	r.Accept(pull)
	for _, step := range [][2]string{
		{"http://api.fraudscore.io", "action_required"}, {"https://api.fraudscore.io:443", "success"}, {"https://api.fraudscore.io:8443", "action_required"},
	} {
		pull.Push(call(step[0]))
		r.Expect(pull, step[1])
	}
	r.Shop.Press(stale, r.Carol, stale.Actions[0].Identifier)
	r.Expect(pull, "action_required")
	only(t, servertest.Entries[chain.Acceptance](r))
	only(t, pull.ReviewComments())
	r.Accept(pull)
}

func TestTheCheckNamesSkippedFilesAndItsAnnotationsQuoteNothing(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	change := r.Leak()
	change.Files["docs/@team<b>.md"] = "More.\n"
	for i := range 900 {
		change.Files[fmt.Sprintf("vendor/library/file%d.txt", i)] = "x\n"
	}
	run := r.Expect(r.Open(change), "failure")
	wantIn(t, run.Summary, "Skipped files", "`docs/@team<b>.md`", "more, in the full record", "AR-CTRL-SENSITIVE-LOG-001")
	wantNone(t, fmt.Sprint(only(t, run.Annotations)), "logger.info")
}

func TestPassesAreWithdrawnBeforeAnyComment(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n")
	r.Start()
	var pulls []*githubsim.Pull
	for range 12 {
		pulls = append(pulls, r.Open(r.Leak()))
	}
	r.Settle()
	blocked := func() bool { return !slices.ContainsFunc(pulls, func(p *githubsim.Pull) bool { return !p.Blocked() }) }
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/reviews", Before: func() {
		if !blocked() {
			t.Error("a comment went before the withdrawal of a pass")
		}
	}})
	r.Configure("")
	for _, pull := range pulls {
		r.Expect(pull, "failure")
		only(t, pull.Comments())
	}
}

func TestALimitOnCommentsHoldsUpNoCheck(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.GitHub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/reviews", Status: http.StatusForbidden, RetryAfter: time.Hour})
	r.Open(r.Leak())
	r.Await("the limit", func() bool {
		return slices.ContainsFunc(r.GitHub.Calls(), func(c githubsim.Call) bool { return c.Status == http.StatusForbidden })
	})
	_, err := r.Open(r.Leak()).AwaitCheck(r.Context(), "plumbgate", "failure")
	r.Must(err)
}

func TestCommentsArePaced(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	_, err := r.DB.Exec(r.Context(), `INSERT INTO comment_slot SELECT $1, now() - interval '30 minutes' FROM generate_series(1, 399)`, r.Installation.ID)
	r.Must(err)
	first := r.Open(r.Leak())
	r.Expect(first, "failure")
	only(t, first.Comments())

	second := r.Open(r.Leak())
	const waiting = `kind = 'comment' AND finalized_at IS NULL AND scheduled_at > now() + interval '25 minutes'`
	r.Await("the comment to be put off", func() (putOff bool) {
		r.Must(r.DB.QueryRow(r.Context(), `SELECT EXISTS (SELECT FROM river_job WHERE `+waiting+`)`).Scan(&putOff))
		return putOff
	})
	_, err = second.AwaitCheck(r.Context(), "plumbgate", "failure")
	if r.Must(err); len(second.Comments()) > 0 {
		t.Error("a comment was posted past the hour's share")
	}
	r.Advance(31 * time.Minute)
	_, err = r.DB.Exec(r.Context(), `UPDATE river_job SET state = 'available', scheduled_at = now() WHERE `+waiting)
	r.Must(err)
	r.Settle()
	only(t, second.Comments())
}

// posted is all that a reader of a pull request can see of ours, on any of its heads.
func posted(pull *githubsim.Pull, heads ...string) string {
	var all []any
	for _, head := range heads {
		all = append(all, pull.Repo.Checks(head))
	}
	return fmt.Sprint(all, pull.Comments(), pull.ReviewComments())
}

func erase(r *servertest.Rig, text string) int64 {
	event, _, err := r.Results.Verdict(r.Context(), "acme", servertest.Entries[chain.Verdict](r)[0].Seq)
	r.Must(err)
	for digest, excerpt := range event.Excerpts() {
		if strings.Contains(string(excerpt.Text), text) {
			receipt, err := r.Ledger.Erase(r.Context(), "acme", digest, event.About("dana"), "A secret")
			r.Must(err)
			return receipt.Seq
		}
	}
	r.T.Fatalf("no excerpt has %q", text)
	return 0
}

func TestAnErasureReachesWhatWePosted(t *testing.T) {
	t.Parallel()
	const secret = "reckless_name"
	r := servertest.New(t)
	leak := r.Append(servertest.Persist, "    logger.info("+secret+"(trade.tax_id))\n")
	open, closed, fixed := r.Open(leak), r.Open(leak), r.Open(leak)
	r.Settle()
	heads := []string{open.Head(), closed.Head(), fixed.Head()}
	closed.Close()
	fixed.Push(r.Clean())
	r.Settle()
	wantIn(t, posted(fixed), secret)

	erasure := erase(r, secret)
	r.Must(redact.Request(r.Context(), r.DB, "acme", erasure))
	run := r.Expect(open, "failure")
	for _, pull := range []*githubsim.Pull{open, closed, fixed} {
		wantNone(t, posted(pull, heads...), secret)
	}
	for _, text := range []string{run.Summary, only(t, open.Comments()).Body, only(t, open.ReviewComments()).Body} {
		wantIn(t, text, "AR-CTRL-SENSITIVE-LOG-001", "erased excerpt")
	}
	r.Sweep()
	record := only(t, servertest.Entries[chain.Redaction](r))
	if record.Subject.Refers != erasure || len(record.Body.Replaced) != 6 || !slices.Equal(record.Body.Unreached, redact.OutOfReach()) {
		t.Errorf("subject %+v, body %+v", record.Subject, record.Body)
	}
}

func TestAnErasureListsWhatItCannotReach(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Expect(r.Open(r.Leak()), "failure")
	r.Installation.Remove(r.Shop)
	erase(r, "trade.tax_id")
	r.Sweep()
	wantIn(t, only(t, servertest.Entries[chain.Redaction](r)).Body.Unreached[0], "acme/shop#1")
}
