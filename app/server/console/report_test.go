package console_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func exported(t *testing.T, admin *servertest.Visitor, fields string) []report.Entry {
	t.Helper()
	var file struct{ Lines []report.Entry }
	if err := json.Unmarshal([]byte(expect(t, ok)(admin.Post("/report/acme?"+fields, url.Values{"format": {"json"}}))), &file); err != nil {
		t.Fatal(err)
	}
	return file.Lines
}

// A line is one that a report should have, with some of its text.
type line struct{ section, outcome, text string }

func (l line) is(e report.Entry) bool {
	return e.Section == l.section && e.Outcome == l.outcome && strings.Contains(strings.Join([]string{e.Title, e.Subject, e.Detail, e.People}, " "), l.text)
}

func hasLines(t *testing.T, entries []report.Entry, wanted ...line) {
	t.Helper()
	for _, want := range wanted {
		if !slices.ContainsFunc(entries, want.is) {
			t.Errorf("no line like %+v in %+v", want, slices.DeleteFunc(slices.Clone(entries), func(e report.Entry) bool { return e.Section != want.section }))
		}
	}
}

func (s *story) testReport(t *testing.T) {
	record(s.Rig, shop(s.Rig, 9), chain.Failure{Cause: "git is down"})
	dana := s.SignIn(s.Dana)
	lines := exported(t, dana, "")
	for want, event := range map[line]string{
		{"policies", "in force", "when the server first saw it"}:                              "",
		{"policies", "approved", "accepted by bob"}:                                           "",
		{"refusals", "fixed", "tax_id"}:                                                       s.fixed,
		{"refusals", "bypassed", "landed by dana"}:                                            s.bypassed,
		{"refusals", "not merged", "AR-CTRL-DB-BOUNDARY-001"}:                                 s.refused,
		{"reviews", "accepted", "accepted by bob"}:                                            s.accepted,
		{"reviews", "not merged", rehearsal.CallFraudVendor.Title}:                            s.waiting,
		{"acceptances", "accepted", "Agreed at the design review"}:                            s.accepted,
		{"merges", "allowed", "written by alice; approved by bob; landed by carol"}:           s.clean,
		{"nodes", "covered", "orders-service Controls: no-pii-in-logs"}:                       "",
		{"nodes", "no controls", "storefront"}:                                                "",
		{"controls", "began in the period", "evaluated: 6. Tripped: 2 (1 fixed, 1 bypassed)"}: "",
		{"waivers", "waived", "Moves behind the gateway"}:                                     "",
		{"bypasses", "refused", "merged although refused"}:                                    s.bypassed,
		{"failures", "", "git is down"}:                                                       "",
	} {
		hasLines(t, slices.DeleteFunc(slices.Clone(lines), func(e report.Entry) bool { return event != "" && !slices.Contains(e.Links, s.URL+asEvent(event)) }), want)
		expect(t, ok, strings.Fields(want.text)[0], "not the whole report")(dana.Get("/report/acme?section=" + want.section))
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

func (s *story) testExports(t *testing.T) {
	dana, today := s.SignIn(s.Dana), day(time.Now().UTC())
	// The page shows one section of other dates, and these are typed into its form.
	export := func(format string) string {
		return expect(t, ok)(dana.Post("/report/acme?section=merges&from=2020-01-01", url.Values{"format": {format}, "from": {"2021-02-03"}, "to": {today}}))
	}
	files := map[string]string{"ledger.pub": expect(t, ok)(dana.Get("/chain/acme/key"))}
	for _, format := range []string{"html", "csv", "json"} {
		file := export(format)
		expect(t, ok, "merged although refused", "Moves behind the gateway", "!<button")(ok, file)
		files["as-sent"], files["as-saved"] = file, strings.ReplaceAll(file, "\n", "\r\n")
		files["edited"], files["cut"] = strings.Replace(file, "merged although refused", "merged", 1), file[:len(file)/2]
		expect(t, 0, `acme: verified the report "all" from "2021-02-03" to "`+today)(verifyFiles(t, files, "plumbgate verify as-sent --key ledger.pub"))
		expect(t, 0)(verifyFiles(t, files, "plumbgate verify as-saved --key ledger.pub"))
		expect(t, 1, "BROKEN")(verifyFiles(t, files, "plumbgate verify edited --key ledger.pub"))
		expect(t, 2, "no signature")(verifyFiles(t, files, "plumbgate verify cut --key ledger.pub"))
	}
	exports := servertest.Entries[chain.Export](s.Rig)
	if last := exports[len(exports)-1].Body; last != (chain.Export{Form: "json", View: "all", From: "2021-02-03", To: today}) {
		t.Errorf("the ledger has %+v", last)
	}

	var file struct {
		Lines  []report.Entry
		Totals report.Totals
	}
	s.Must(json.Unmarshal([]byte(files["as-sent"]), &file))
	if got := file.Totals; got.Changes != 6 || got.Tripped != 5 || got.Merged != 2 || got.Bypassed != 1 || got.Outcomes["open"] != 2 {
		t.Errorf("the totals are %+v", got)
	}
	// It also has a header, the record of its own export, and a signature.
	if table, err := csv.NewReader(strings.NewReader(export("csv"))).ReadAll(); err != nil || len(table) != len(file.Lines)+3 {
		t.Errorf("the CSV has %d rows for %d lines: %v", len(table), len(file.Lines), err)
	}
	// The document's checkpoint is one that the chain meets.
	files["kept"], files["bundle"] = html.UnescapeString(links(export("html"), `(?s)<pre>(plumbgate/acme.*?)</pre>`)[0]), expect(t, ok)(dana.Post("/chain/acme/bundle", nil))
	expect(t, 0, "checkpoints met: 1")(verifyFiles(t, files, "plumbgate verify bundle --key ledger.pub --checkpoint kept"))
}

func TestALongPeriodIsAnExtractUntilEveryLineIsAskedFor(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	fill(r, 1350, 20, 0)
	dana := r.SignIn(r.Dana)
	const refusals = 1350 / 11
	expect(t, ok, "Extract from the evidence report", "The first 10")(dana.Get("/report/acme"))
	expect(t, ok, "!Extract", fmt.Sprintf("Refused changes</h3><small>%d lines", refusals))(dana.Get("/report/acme?lines=all"))
}

func TestARewordedLeakIsNoFix(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, rehearsal.Refused)
	pull.Push(r.Append(servertest.Persist, `    logger.warning("the tax id is %s", trade.tax_id)`+"\n"))
	r.Expect(pull, rehearsal.Refused)
	r.Configure("approvers: [bob]\n") // and it is judged once more
	r.Expect(pull, rehearsal.Refused)
	pull.Merge(r.Dana)
	r.Settle()

	dana := r.SignIn(r.Dana)
	var outcomes []string
	for _, e := range exported(t, dana, "") {
		if e.Section == "refusals" {
			outcomes = append(outcomes, e.Outcome)
		}
	}
	if want := []string{"bypassed", "bypassed", "bypassed"}; !slices.Equal(outcomes, want) {
		t.Errorf("the refusals are %v", outcomes)
	}
	if count := links(expect(t, ok)(dana.Get("/")), `(?s)id="nodes".*?>orders-service<.*?class="num">(\d+)<`); !slices.Equal(count, []string{"1"}) {
		t.Errorf("three verdicts on one leak count as %v findings", count)
	}
}

func TestAControlsTimeOffIsOnRecord(t *testing.T) {
	t.Parallel()
	s := &story{Rig: servertest.New(t)}
	s.survey()
	leak := s.Open(s.Leak())
	s.Expect(leak, rehearsal.Refused)
	s.Configure("rules: {AR-CTRL-SENSITIVE-LOG-001: off}\n")
	s.Expect(leak, rehearsal.Allowed)
	leak.Close()
	s.Configure("").Settle()
	s.Shop.Protect(githubsim.DefaultBranch)
	s.survey()

	dana := s.SignIn(s.Dana)
	page := expect(t, ok, "interrupted")(dana.Get("/controls/acme?id=no-pii-in-logs"))
	want := []string{"no record", "enforcing", "off", "enforcing", "check not required"}
	if got := links(page, `<dt><span class="badge \w+">([^<]+)`); !slices.Equal(got, want) {
		t.Errorf("its spans are %v, want %v", got, want)
	}
	hasLines(t, exported(t, dana, ""),
		line{"controls", "interrupted", "Tripped: 1 (1 lifted)"}, line{"refusals", "lifted", "tax_id"},
		line{"control-gaps", "off", "no-pii-in-logs"}, line{"control-gaps", "check not required", "AR-REL-001"})
	expect(t, ok, "No default branch had this control")(dana.Get("/controls/acme?id=no-pii-in-logs&from=2020-01-01&to=2020-03-31"))
}

func TestACentralChangeIsNamedInEachRepositoryThatItGoverns(t *testing.T) {
	t.Parallel()
	s := &story{Rig: servertest.Prepare(t)}
	parts := s.Split()
	s.Start()
	s.Sweep()
	s.survey()
	parts.Central.Push(githubsim.DefaultBranch, parts.Central.Append(servertest.Config, "rollout: {orders-service: observe}\n"))
	s.Settle()
	s.survey()

	published := servertest.Entries[chain.PolicyChange](s.Rig)
	cause := published[len(published)-1].Seq
	lines := slices.DeleteFunc(exported(t, s.SignIn(s.Dana), ""), func(e report.Entry) bool {
		return e.Section == "policies" && (e.Repo != "acme/orders-service" || !slices.Contains(e.Events, cause))
	})
	hasLines(t, lines,
		line{"policies", "in force", "by a change in acme/.plumbgate Mode: observe. Documents that changed: .plumbgate:.plumbgate/config.yaml"},
		line{"controls", "interrupted", "Interrupted in acme/orders-service. Began in the period in acme/payments-service"})
}

func TestAPacksViewHasEachFindingUnderItsClauses(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	const architecture = "docs/shop.calm.json"
	pack := `{"controls": {"cards": {"description": "We take cards.", "requirements": [{"requirement-url": "plumbgate:control", "config-url": "plumbgate:pci-dss"}]}},`
	r.Shop.Push("main", githubsim.Change{Files: githubsim.Files{architecture: strings.Replace(r.ShopFiles()[architecture], "{", pack, 1)}})
	r.Start()
	r.Expect(r.Open(r.Append(servertest.Persist, `    logger.info(f"{trade.cvv}")`+"\n")), rehearsal.Refused)
	r.Expect(r.Open(githubsim.Change{By: r.Alice, Files: rehearsal.ReadPaymentsDB.Apply(r.ShopFiles())}), rehearsal.Refused)

	var cited []string
	for _, clause := range servertest.Entries[chain.Verdict](r)[0].Body.Verdict.Findings[0].Clauses {
		cited = append(cited, clause.ID)
	}
	dana := r.SignIn(r.Dana)
	lines := exported(t, dana, "view=pci-dss")
	refusals := slices.DeleteFunc(slices.Clone(lines), func(e report.Entry) bool { return e.Section != "refusals" })
	if len(refusals) != 1 || len(cited) == 0 || !slices.Equal(refusals[0].Clauses, cited) {
		t.Errorf("the finding cites %v, and the view has %+v", cited, refusals)
	}
	hasLines(t, lines, line{"controls", "began in the period", "evaluated: 2. Tripped: 1"})
	for _, pack := range policy.Packs() {
		expect(t, ok, "<h2>"+pack.Clauses[0].ID+"</h2>", ". Evidence from controls comes only where a policy names plumbgate:"+pack.ID)(dana.Get("/report/acme?view=" + pack.ID))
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
	expect(t, ok, "merged in observe mode", "Verdicts that could not block", "never enforcing", "a client disagreed", "!>covered<")(dana.Get("/report/acme"))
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
	hasLines(t, exported(t, dana, ""), line{"refusals", "waived", "tax_id"})
	r.Advance(48 * time.Hour)
	expect(t, ok, "No waiver is live")(r.SignIn(r.Dana).Get("/"))
}
