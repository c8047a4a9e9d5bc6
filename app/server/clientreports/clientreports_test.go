package clientreports_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/outbox"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/tree"
	"github.com/plumbgate/plumbgate/ledger/canon"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestMain(m *testing.M) { servertest.Main(m) }

const note = "An agent was already refused this"

// hookReport is what a hook reports of an edit that appends a line in the shop.
func hookReport(r *servertest.Rig, line string) outbox.Report {
	r.T.Helper()
	checkout, err := judge.OpenCheckout(r.Context(), gittest.New(r.T, r.ShopFiles()).Dir, fact.Commits{})
	r.Must(err)
	defer checkout.Close()
	edit := tree.Over(checkout.Files)
	edit.Write(servertest.Persist, []byte(r.ShopFiles()[servertest.Persist]+line))
	judged, err := judge.New(lang.InProcess{}).Edit(r.Context(), checkout.Workspace, edit)
	r.Must(err)
	return outbox.NewReport("shop", "hook claude", judged)
}

func post(r *servertest.Rig, key string, body []byte) (int, string) {
	request, err := http.NewRequest(http.MethodPost, r.URL+outbox.Route, bytes.NewReader(body))
	r.Must(err)
	request.Header.Set("Authorization", "Bearer "+key)
	return r.Do(request)
}

func send(r *servertest.Rig, key string, report outbox.Report, want int) {
	r.T.Helper()
	body, err := canon.Marshal(report, nil)
	r.Must(err)
	if status, said := post(r, key, body); status != want {
		r.T.Fatalf("the server answered %d, want %d: %s", status, want, said)
	}
}

func TestAnHonestReportIsRecordedOnceAndMasked(t *testing.T) {
	r := servertest.New(t)
	secret := "dp.pt." + strings.Repeat("a1b2c3d4e5f6g7h8i9j0k", 2) + "z"
	key, report := r.IssueKey("coder"), hookReport(r, `    logger.info(f"{trade.tax_id} `+secret+" \xff\")\n")
	report.Time = report.Time.AddDate(1, 0, 0)
	send(r, key, report, http.StatusCreated)
	send(r, key, report, http.StatusCreated)
	entries := servertest.Entries[chain.Attestation](r)
	if len(entries) != 1 || len(servertest.Entries[chain.Divergence](r)) != 0 {
		t.Fatalf("%d attestations, or an alarm", len(entries))
	}
	got := entries[0]
	if got.Subject.Actor != "key:coder" || got.Body.Agreement != chain.Agreed || got.Body.Answer != fact.Refused || got.Body.At.After(time.Now()) {
		t.Errorf("recorded %+v by %s", got.Body, got.Subject.Actor)
	}
	whole, err := r.Ledger.Get(r.Context(), r.Org.Login, got.Seq)
	r.Must(err)
	if data, err := whole.Data(); err != nil || bytes.Contains(data, []byte(secret)) || !bytes.Contains(data, []byte("trade.tax_id")) {
		t.Errorf("the excerpt is not masked: %v", err)
	}
}

func TestADoctoredVerdictRaisesTheAlarm(t *testing.T) {
	r := servertest.New(t)
	key := r.IssueKey("coder")
	doctors := []struct {
		doctor func(*fact.Verdict)
		cause  chain.Agreement
		says   string
	}{
		{func(v *fact.Verdict) { v.Decision, v.Findings = fact.Allowed, nil }, chain.Diverged, "The client decided allowed, and the server refused"},
		{func(v *fact.Verdict) { v.Findings[0].Severity = fact.Warning }, chain.Diverged, "Only the server has AR-CTRL-SENSITIVE-LOG-001 (error)"},
		{func(v *fact.Verdict) { v.Mode = fact.Observe }, chain.Diverged, "whether the policy is enforced"},
		{func(v *fact.Verdict) { v.Findings = append(v.Findings, fact.Finding{RuleID: "<b>x</b>"}) }, chain.Diverged, "Only the client has"},
		{func(v *fact.Verdict) { v.Findings, v.Engine = nil, "0.9.0" }, chain.OtherEngine, "The client runs engine 0.9.0"},
	}
	for i, c := range doctors {
		report := hookReport(r, servertest.LeakLine)
		c.doctor(&report.Verdict)
		send(r, key, report, http.StatusCreated)
		send(r, key, report, http.StatusCreated)
		alarms, attested := servertest.Entries[chain.Divergence](r), servertest.Entries[chain.Attestation](r)[i]
		if len(alarms) != i+1 {
			t.Fatalf("%d alarms after %d doctored reports", len(alarms), i+1)
		}
		if alarm := alarms[i]; alarm.Kind != chain.KindPlatform || alarm.Subject.Refers != attested.Seq || alarm.Body.Cause != c.cause || !strings.Contains(alarm.Body.String(), c.says) {
			t.Errorf("alarm %d: %+v", i, alarm.Body)
		}
		if attested.Body.Verdict.Decision != fact.Refused {
			t.Errorf("the ledger took the client's word: %+v", attested.Body.Verdict)
		}
	}
	older := hookReport(r, servertest.LeakLine)
	older.Verdict.Engine = "0.9.0"
	send(r, key, older, http.StatusCreated)

	metrics := r.Metrics()
	for _, want := range []string{`divergences_total{cause="diverged"} 4`, `divergences_total{cause="other_engine"} 1`, `attestations_total{outcome="agreed"} 1`} {
		if !strings.Contains(metrics, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
	_, page := r.SignIn(r.Alice).Get("/attestations/" + r.Org.Login)
	for _, c := range doctors {
		if !strings.Contains(page, c.says) || strings.Contains(page, "<b>x") {
			t.Errorf("the console lacks %q, or takes a report for markup", c.says)
		}
	}
}

func TestTheConsoleShowsOnlyTheViewersRepositories(t *testing.T) {
	r := servertest.Prepare(t)
	r.GitHub.CreateRepo(r.Org, "payroll", r.ShopFiles())
	r.Start()
	r.Settle()
	report := hookReport(r, servertest.LeakLine)
	report.Repo, report.Verdict.Findings = "payroll", nil
	send(r, r.IssueKey("coder"), report, http.StatusCreated)
	_, admins := r.SignIn(r.Dana).Get("/attestations/" + r.Org.Login)
	status, members := r.SignIn(r.Alice).Get("/attestations/" + r.Org.Login)
	if !strings.Contains(admins, "payroll") || status != http.StatusOK || strings.Contains(members, "payroll") || strings.Contains(members, "<b>1</b>") {
		t.Errorf("a member sees (%d):\n%s", status, members)
	}
}

func TestBadReportsAreTurnedDown(t *testing.T) {
	r := servertest.New(t)
	key, good := r.IssueKey("coder", "shop"), hookReport(r, servertest.LeakLine)
	for _, spoil := range []func(*outbox.Report){
		func(p *outbox.Report) { p.Format++ },
		func(p *outbox.Report) { p.Repo = "another" },
		func(p *outbox.Report) { p.Snapshot = nil },
		func(p *outbox.Report) { p.Via = "remote mcp" },
		func(p *outbox.Report) { p.Verdict.Decision = "maybe" },
		func(p *outbox.Report) { p.Verdict.Engine = "[1](x)" },
	} {
		report := good
		spoil(&report)
		send(r, key, report, http.StatusUnprocessableEntity)
	}
	send(r, "plumbgate_WRONG", good, http.StatusUnauthorized)
	if status, _ := post(r, key, make([]byte, outbox.MaxReport+1)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("an outsize report got %d", status)
	}
	r.Await("the rate limit", func() bool {
		status, _ := post(r, key, []byte("{"))
		return status == http.StatusTooManyRequests
	})
	if entries := servertest.Entries[chain.Attestation](r); len(entries) != 0 {
		t.Errorf("%d were recorded", len(entries))
	}
}

func TestAPullRequestSaysWhatAnAgentWasAlreadyRefused(t *testing.T) {
	const ssnLine, birthLine = "    logger.info(trade.ssn)\n", "    logger.info(trade.date_of_birth)\n"
	r := servertest.New(t)
	key := r.IssueKey("coder")
	expect := func(line string, before, after func(outbox.Report), noted bool) {
		t.Helper()
		report := hookReport(r, line)
		before(report)
		pull := r.Open(r.Append(servertest.Persist, "    moved = 1\n"+line))
		r.Expect(pull, "failure")
		after(report)
		check := r.Expect(pull, "failure")
		verdicts := servertest.Entries[chain.Verdict](r)
		_, page := r.SignIn(r.Alice).Get(fmt.Sprint("/verdicts/", r.Org.Login, "/", verdicts[len(verdicts)-1].Seq))
		for place, text := range map[string]string{"check": check.Summary, "comment": pull.Comments()[0].Body, "console": page} {
			if strings.Contains(text, note) != noted || strings.Contains(text, "key:coder") != noted {
				t.Errorf("the %s for %q, which is noted %v:\n%s", place, line, noted, text)
			}
		}
	}
	nothing, report := func(outbox.Report) {}, func(p outbox.Report) { send(r, key, p, http.StatusCreated) }
	expect(servertest.LeakLine, report, nothing, true)
	expect(ssnLine, nothing, report, true) // from the spool of a client that was offline
	expect(birthLine, func(p outbox.Report) { p.Via = "check"; report(p) }, func(p outbox.Report) { p.Time = time.Now(); report(p) }, false)
	expect("    logger.info(trade.card_number)\n", func(outbox.Report) {
		files := []map[string]string{{"path": servertest.Persist, "content": r.ShopFiles()[servertest.Persist] + "    logger.info(trade.card_number)\n"}}
		r.Must(r.Connect(key).Call("check_change", map[string]any{"files": files}, new(fact.Verdict)))
	}, nothing, true)
}

func TestAReportNeverPassesAPullRequest(t *testing.T) {
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	report := hookReport(r, servertest.AuditLine)
	report.Snapshot.Commits.Head = pull.Head()
	send(r, r.IssueKey("coder"), report, http.StatusCreated)
	r.Shop.Rerun(r.Expect(pull, "failure"), r.Alice)
	r.Expect(pull, "failure")
}

// FuzzReport replaces one value of an honest report. The server must record the
// report or refuse it for good, since a client sends any other again for 30 days.
func FuzzReport(f *testing.F) {
	r := servertest.New(f)
	honest, err := canon.Marshal(hookReport(r, servertest.LeakLine+`    psycopg.connect("postgresql://payments-db/payments")`+"\n"), nil)
	r.Must(err)
	values := regexp.MustCompile(`[:\[]("(?:[^"\\]|\\.)*"|\d+|true)[,}\]]`).FindAllSubmatchIndex(honest, -1)
	for i, value := range []string{`"\u0000"`, `"` + "\xff" + `"`, "null", "-1", "9007199254740993", `"0000-01-01T00:00:00+23:59"`} {
		f.Add(uint(i*37), value)
	}
	keysIssued, key := 0, r.IssueKey("coder")
	f.Fuzz(func(t *testing.T, nth uint, value string) {
		at := values[nth%uint(len(values))]
		request := httptest.NewRequest(http.MethodPost, outbox.Route, bytes.NewReader(slices.Concat(honest[:at[2]], []byte(value), honest[at[3]:])))
		request.Header.Set("Authorization", "Bearer "+key)
		reply := httptest.NewRecorder()
		switch r.Mux.ServeHTTP(reply, request); reply.Code {
		case http.StatusCreated, http.StatusUnprocessableEntity:
		case http.StatusTooManyRequests:
			keysIssued++
			key, _ = r.Keys.Issue(t.Context(), keys.IssueRequest{Tenant: r.Org.Login, Name: fmt.Sprint("coder", keysIssued), All: true, Days: keys.DefaultDays})
		default:
			t.Errorf("%s%s: answered %d", honest[max(at[2]-30, 0):at[2]], value, reply.Code)
		}
	})
}
