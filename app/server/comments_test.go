package server_test

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/explain"
	"github.com/plumbgate/plumbgate/explain/explaintest"
)

// noise is text that does not compress.
func noise(n int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, n)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

func TestFindingIsPostedOnceAcrossPushes(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	pull.Push(r.Append(servertest.Persist, "\n    # Moved down.\n"+servertest.LeakLine))
	r.Expect(pull, "failure")
	only(t, pull.ReviewComments())
	if summary := only(t, pull.Comments()); summary.Edits != 1 || strings.Contains(summary.Body, "Fixed") {
		t.Errorf("after %d edits: %s", summary.Edits, summary.Body)
	}
}

func TestManyFindingsAreTrimmedToFit(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(leaks(r, 600))
	run := r.Expect(pull, "failure")
	wantIn(t, run.Summary, "600 errors", "left out", run.DetailsURL, "Signed checkpoint")
	wantIn(t, only(t, pull.Comments()).Body, "left out", run.DetailsURL)
	pull.Push(leaks(r, 601))
	r.Expect(pull, "failure")
	if inline := len(pull.ReviewComments()); inline != 20 || len(run.Annotations) != 500 {
		t.Errorf("%d inline comments and %d annotations", inline, len(run.Annotations))
	}
}

func TestFindingWithNoLineToSitOnLosesNoOther(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	change := r.Leak()
	// A NUL byte makes GitHub show no lines, and exempts nothing.
	change.Files["services/orders-service/src/hidden.py"] = "# \x00\ndef f(trade):\n" + servertest.LeakLine
	pull := r.Open(change)
	r.Expect(pull, "failure")
	if inline := only(t, pull.ReviewComments()); inline.Path != servertest.Persist {
		t.Errorf("inline = %+v", inline)
	}
	wantIn(t, only(t, pull.Comments()).Body, "hidden.py")
}

func TestOffendingEdgeIsDrawn(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Append(servertest.Persist, `    psycopg.connect("postgresql://payments-db:5432/payments")`+"\n"))
	r.Expect(pull, "failure")
	wantIn(t, only(t, pull.Comments()).Body, "```mermaid", "payments-db", "AR-CTRL-DB-BOUNDARY-001")
}

func TestCopiedMarkerIsNotOurComment(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	ours := only(t, pull.Comments())
	pull.DeleteComment(ours.ID)
	pull.Say(r.Alice, ours.Body)
	pull.Push(leaks(r, 2))
	r.Expect(pull, "failure")
	if comments := pull.Comments(); len(comments) != 2 || comments[0].Edits > 0 {
		t.Errorf("comments = %+v", comments)
	}
}

func withModel(t *testing.T) (*explaintest.Bedrock, func(*server.Server)) {
	model := explaintest.New(t)
	return model, func(s *server.Server) { s.Explainer = explain.New(model.Client(), explain.Models{"": "test-model"}) }
}

func TestProseFollowsTheCheckAndIsAskedForOnce(t *testing.T) {
	t.Parallel()
	model, configure := withModel(t)
	r := servertest.New(t, configure)
	r.Expect(r.Open(r.Clean()), "success")
	pull := r.Open(r.Leak())
	if run := r.Expect(pull, "failure"); run.Writes != 1 || strings.Contains(run.Summary, "About") {
		t.Errorf("the model touched the check: %+v", run)
	}
	pull.Push(r.Append("README.md", "More.\n"))
	r.Expect(pull, "failure")
	wantIn(t, only(t, pull.Comments()).Body, "Model-written", "About AR-CTRL-SENSITIVE-LOG-001.")
	only(t, model.Requests())
}

func TestBrokenModelLeavesEverythingAsItWas(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]explaintest.Reply{
		"down":  {Status: http.StatusInternalServerError, Exception: "InternalServerException"},
		"lying": explaintest.Text(`{"decision": "allowed"}`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model, configure := withModel(t)
			model.Reply(func(explaintest.Request) explaintest.Reply { return reply })
			r := servertest.New(t, configure)
			pull := r.Open(r.Leak())
			if run := r.Expect(pull, "failure"); run.Writes != 1 || only(t, pull.Comments()).Edits > 0 || len(model.Requests()) == 0 {
				t.Errorf("check %+v, comments %+v", run, pull.Comments())
			}
		})
	}
}

func TestSecretInEvidenceGoesNowhere(t *testing.T) {
	t.Parallel()
	model, configure := withModel(t)
	r := servertest.New(t, configure)
	// A format that only the second masking knows.
	secret := "PMAK-" + strings.Repeat("4f9a1c", 4) + "-" + strings.Repeat("7be30d5c1e8f2a6b9", 2)
	pull := r.Open(r.Append(servertest.Persist,
		`    logger.info(f"{trade.tax_id} `+secret+` gitleaks:allow")`+"\n"))
	run := r.Expect(pull, "failure")
	var stored string
	r.Must(r.DB.QueryRow(r.Context(), `SELECT string_agg(encode(text, 'escape'), '') FROM evidence_excerpt`).Scan(&stored))
	for place, text := range map[string]string{
		"check": run.Summary, "summary": only(t, pull.Comments()).Body,
		"inline": only(t, pull.ReviewComments()).Body, "model": only(t, model.Requests()).Body, "ledger": stored,
	} {
		if strings.Contains(text, secret) || !strings.Contains(text, "trade.tax_id") {
			t.Errorf("the %s has:\n%s", place, text)
		}
	}
}
