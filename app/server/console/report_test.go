package console_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func exported(t *testing.T, admin *servertest.Visitor, fields string) []report.Entry {
	var file struct{ Lines []report.Entry }
	if err := json.Unmarshal([]byte(expect(t, ok)(admin.Post("/report/acme?"+fields, url.Values{"format": {"json"}}))), &file); err != nil {
		t.Fatal(err)
	}
	return file.Lines
}

func (s *story) testReport(t *testing.T) {
	record(s.Rig, shop(s.Rig, 9), chain.Failure{Cause: "git is down"})
	dana := s.SignIn(s.Dana)
	lines := exported(t, dana, "")
	for _, want := range []struct{ section, event, outcome, text string }{
		{"policies", "", "approved", "accepted by bob"},
		{"refusals", s.fixed, "fixed", "tax_id"},
		{"refusals", s.bypassed, "bypassed", "landed by dana"},
		{"refusals", s.refused, "not merged", "AR-CTRL-DB-BOUNDARY-001"},
		{"reviews", s.accepted, "accepted", "accepted by bob"},
		{"reviews", s.waiting, "not merged", "AR-NET-001"},
		{"acceptances", s.accepted, "accepted", "Agreed at the design review"},
		{"merges", s.clean, "allowed", "written by alice; approved by bob; landed by carol"},
		{"nodes", s.waiting, "covered", "orders-service Controls: no-pii-in-logs"},
		{"waivers", s.waiting, "waived", "Moves behind the gateway"},
		{"bypasses", s.bypassed, "refused", "merged although refused"},
		{"failures", "", "", "git is down"},
	} {
		if !slices.ContainsFunc(lines, func(e report.Entry) bool {
			return e.Section == want.section && e.Outcome == want.outcome && strings.Contains(e.Subject+" "+e.Detail+" "+e.People, want.text) &&
				(want.event == "" || slices.Contains(e.Links, s.URL+asEvent(want.event)))
		}) {
			t.Errorf("no line like %+v in %+v", want, lines)
		}
		expect(t, ok, strings.Fields(want.text)[0])(dana.Get("/report/acme?section=" + want.section))
	}

	table, err := csv.NewReader(strings.NewReader(expect(t, ok)(dana.Post("/report/acme", url.Values{"format": {"csv"}})))).ReadAll()
	// It also has a header, and the record of its own export.
	if err != nil || len(table) != len(lines)+2 {
		t.Errorf("the CSV has %d rows for %d lines: %v", len(table), len(lines), err)
	}
	if past := exported(t, dana, "from=2020-01-01&to=2020-12-31"); len(past) > 0 {
		t.Errorf("a year with no events has %+v", past)
	}
	for _, view := range report.Views() {
		expect(t, ok, view.Clauses[0].Name, report.Disclaimer, "merged although refused")(dana.Get("/report/acme?view=" + view.ID))
	}
	for _, fields := range []string{"view=x", "section=x", "from=2999-01-01", "to=soon"} {
		expect(t, http.StatusBadRequest)(dana.Get("/report/acme?" + fields))
	}
}

type alarm struct {
	Cause string `json:"cause"`
}

func (alarm) Type() chain.Type { return chain.Type{Kind: chain.KindPlatform, Name: "test.alarm"} }

func TestReportShowsObserveModeAndAlarms(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t).Configure("mode: observe\n")
	r.Start()
	pull := r.Open(r.Leak())
	r.Expect(pull, "neutral")
	pull.Merge(r.Alice)
	r.Settle()
	record(r, chain.Subject{}, alarm{"a client disagreed"})

	dana := r.SignIn(r.Dana)
	expect(t, ok, "merged in observe mode", "Verdicts that could not block", "a client disagreed", "!>covered<")(dana.Get("/report/acme"))
	expect(t, ok, "a client disagreed")(dana.Get("/chain/acme"))
}

func TestAWaiverShowsOnceItIsMergedAndUntilItExpires(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	refused := r.Open(r.Leak())
	r.Expect(refused, rehearsal.Refused)
	tomorrow := day(time.Now().UTC().AddDate(0, 0, 1))
	r.Configure("waivers:\n  - {rule: AR-CTRL-SENSITIVE-LOG-001, reason: Urgent fix, expires: " + tomorrow + "}\n")
	r.Expect(refused, rehearsal.Allowed)

	dana := r.SignIn(r.Dana)
	expect(t, ok, "Urgent fix", "everything")(dana.Get("/"))
	if lines := exported(t, dana, "section=refusals"); len(lines) != 1 || lines[0].Outcome != "waived" {
		t.Errorf("the refusals are %+v", lines)
	}
	r.Advance(48 * time.Hour)
	expect(t, ok, "No waiver is live")(r.SignIn(r.Dana).Get("/"))
}

func TestAnExportThatFailsLateIsNoWholeFile(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	r.Console.ReportSection(report.Section{ID: "late", Topic: report.Incomplete, Lines: func(_ context.Context, _ report.Scope, emit report.Emit) error {
		return errors.Join(emit(report.Line{Detail: strings.Repeat("long ", 100_000)}), errors.New("the database went away"))
	}})
	dana := r.SignIn(r.Dana)
	token := links(expect(t, ok)(dana.Get("/")), `name="token" value="(\w+)"`)
	reply, err := dana.Client.PostForm(r.URL+"/report/acme", url.Values{"token": token, "format": {"csv"}})
	r.Must(err)
	defer reply.Body.Close()
	if _, err := io.ReadAll(reply.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading it ended with %v", err)
	}
}
