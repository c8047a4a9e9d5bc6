package console_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	ok          = http.StatusOK
	verdictLink = `<td class="lead"><a href="(/verdicts/acme/\d+)"`
)

func TestPages(t *testing.T) {
	t.Parallel()
	s := tell(servertest.New(t))
	t.Run("filters", s.testFilters)
	t.Run("verdict", s.testVerdict)
	t.Run("lists", s.testLists)
	t.Run("report", s.testReport)
	t.Run("exports", s.testExports)
	t.Run("overview", s.testOverview)
}

func (s *story) testFilters(t *testing.T) {
	alice, today := s.SignIn(s.Alice), time.Now().UTC()
	for filter, want := range map[string][]string{
		"decision=refused":                   {s.refused, s.bypassed, s.fixed},
		"decision=refused&sort=oldest":       {s.fixed, s.bypassed, s.refused},
		"decision=refused&repo=ACME/Shop":    {s.refused, s.bypassed, s.fixed},
		"repo=shop&pr=%231":                  {s.clean},
		"merged=" + s.merge[:8]:              {s.clean},
		"rule=AR-NET-001":                    {s.waiting},
		"node=payments-service":              {s.waiting},
		"repo=elsewhere":                     nil,
		"rule=AR-NET-001&decision=allowed":   nil,
		"to=" + day(today.AddDate(0, 0, -2)): nil,
		"pr=1&from=" + day(today.AddDate(0, 0, -1)) + "&to=" + day(today): {s.clean},
	} {
		if got := links(expect(t, ok)(alice.Get("/verdicts/acme?"+filter)), verdictLink); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", filter, got, want)
		}
	}
	for _, filter := range []string{"pr=one", "pr=-1", "merged=abc", "from=March", "from=2027-02-01&to=2027-01-01", "before=x", "repo=%00", "repo=%ff"} {
		expect(t, http.StatusBadRequest)(alice.Get("/verdicts/acme?" + filter))
	}
	expect(t, ok, "merged although refused", "!Into main", "1 found")(alice.Get("/events/acme?type=bypass"))
}

func (s *story) testLists(t *testing.T) {
	alice := s.SignIn(s.Alice)
	for path, want := range map[string][]string{
		"/changes/acme?state=bypassed":                               {s.bypassed},
		"/changes/acme?state=merged&sort=oldest":                     {s.clean, s.accepted},
		"/changes/acme?q=FRAUD+charge&author=alice":                  {s.waiting},
		"/changes/acme?q=%231":                                       {s.clean},
		"/changes/acme?author=bob":                                   nil,
		"/findings/acme":                                             {s.waiting, s.refused},
		"/findings/acme?sort=most_severe":                            {s.refused, s.waiting},
		"/findings/acme?state=resolved":                              {s.accepted, s.fixed},
		"/findings/acme?state=reached_a_branch":                      {s.bypassed},
		"/findings/acme?state=all&rule=no-pii-in-logs&outcome=fixed": {s.fixed},
	} {
		if got := links(expect(t, ok)(alice.Get(path)), verdictLink); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", path, got, want)
		}
	}
	expect(t, ok, rehearsal.ShowPrices.Title, "by alice", "all <b>6</b>", "merged <b>2</b>", `<option value="alice">`)(alice.Get("/changes/acme"))
	expect(t, ok, `<option value="AR-NET-001">`, `<option value="payments-service">`, `<option value="acme/shop">`)(alice.Get("/verdicts/acme"))
	expect(t, http.StatusBadRequest, `value="one"`, `id="pr-fault"`)(alice.Get("/verdicts/acme?pr=one"))
}

func TestRuleAndNodeFilterTheSameFinding(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	files := rehearsal.LogTaxID.Apply(r.ShopFiles())
	maps.Copy(files, rehearsal.CallFraudVendor.Apply(r.ShopFiles()))
	verdict, alice := link(r, r.Expect(r.Open(githubsim.Change{By: r.Alice, Files: files}), rehearsal.Refused)), r.SignIn(r.Alice)
	for _, list := range []string{"/verdicts/acme", "/findings/acme"} {
		expect(t, ok, verdict)(alice.Get(list + "?rule=AR-NET-001&node=payments-service"))
		expect(t, ok, "!"+verdict)(alice.Get(list + "?rule=AR-NET-001&node=orders-service"))
	}
}

func day(t time.Time) string { return t.Format(time.DateOnly) }

func (s *story) testVerdict(t *testing.T) {
	alice := s.SignIn(s.Alice)
	expect(t, ok, "Refused: 1 error", "AR-CTRL-DB-BOUNDARY-001", "<h2>orders-service</h2>", "PAYMENTS_DSN", "Check posted",
		"orders-service → payments-db: not allowed", "no-pii-in-logs", "Moves behind the gateway", "!<style", "!/accept", "!Erase")(alice.Get(s.refused))
	expect(t, ok, "<details open><summary>How to fix it", "/status.py#L", "/acme/shop/blob/")(alice.Get(s.refused))
	expect(t, ok, "Refused: 1 error · landed by a bypass")(alice.Get(s.bypassed))
	expect(t, ok, "later verdict", "<title>orders-service: not allowed</title>", "!Moves behind the gateway")(alice.Get(s.fixed))
	expect(t, ok, "Agreed at the design review", "!/accept\"")(alice.Get(s.accepted))

	reason := url.Values{"reason": {"Fine by me"}}
	expect(t, http.StatusForbidden, "Not accepted.")(alice.Post(s.waiting+"/accept", reason))
	expect(t, http.StatusForbidden, "A refusal cannot be accepted")(s.SignIn(s.Bob).Post(s.refused+"/accept", reason))
	expect(t, http.StatusBadRequest, "Give a reason")(s.SignIn(s.Bob).Post(s.waiting+"/accept", url.Values{"reason": {" "}}))
	if all := servertest.Entries[chain.Acceptance](s.Rig); len(all) != 1 || all[0].Body.Via != "console" || all[0].Subject.Actor != "bob" {
		t.Errorf("the acceptances are %+v", all)
	}

	var envelope struct{ PayloadType string }
	s.Must(json.Unmarshal([]byte(expect(t, ok)(alice.Post(s.refused+"/statement", nil))), &envelope))
	if envelope.PayloadType != "application/vnd.in-toto+json" {
		t.Errorf("the statement is %+v", envelope)
	}
	expect(t, ok, "As statement")(alice.Get(s.refused))
}

func (s *story) testOverview(t *testing.T) {
	alice := s.SignIn(s.Alice)
	expect(t, ok, "Open findings<b>2</b>", "Resolved<b>2</b>", "<b>3</b> refused", "Bypasses<b>1</b>", "5 raised, and none on record in the 30 days before", `id="health"`, "acme/shop", "AR-CTRL-SENSITIVE-LOG-001", "Moves behind the gateway", "refused: 3</title>")(alice.Get("/"))
	expect(t, http.StatusBadRequest)(alice.Get("/overview/acme?days=100000"))

	s.Configure("").Settle()
	expect(t, ok, "No waiver is live")(alice.Get("/"))
}

func TestPagingLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	var want []string
	for range 101 {
		want = slices.Insert(want, 0, "/verdicts/acme/"+record(r, shop(r, 1), replaytest.Refusal()))
	}
	alice, path := r.SignIn(r.Alice), "/verdicts/acme?decision=refused"
	for _, direction := range []string{"next", "prev", "sort", "next", "prev"} {
		if direction == "sort" {
			path = "/verdicts/acme?decision=refused&sort=oldest"
			slices.Reverse(want)
			continue
		}
		var got []string
		for further := []string{path}; further != nil; {
			path = further[0]
			page := expect(t, ok)(alice.Get(path))
			if further = links(page, `rel="`+direction+`" href="([^"]+)"`); direction == "next" {
				got = append(got, links(page, verdictLink)...)
			} else {
				got = append(links(page, verdictLink), got...)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("following %s gave %v", direction, got)
		}
	}
}

func TestAVerdictReplaysAfterItsRepositoryIsGone(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	_, verdict := propose(r, r.Shop, rehearsal.ReadPaymentsDB)
	alice, dana := r.SignIn(r.Alice), r.SignIn(r.Dana)
	replay, deep := verdict+"/replay", url.Values{"deep": {"1"}}

	r.Shop.Push(githubsim.DefaultBranch, githubsim.Change{By: r.Dana, Delete: []string{servertest.Config, "docs/shop.calm.json"}})
	r.Settle()
	r.Advance(time.Hour)
	expect(t, ok, "Identical.", "observed again")(alice.Post(replay, deep))

	r.Shop.Delete()
	r.Sweep()
	r.Advance(time.Hour)
	expect(t, http.StatusNotFound)(alice.Get(verdict))
	expect(t, ok, "Identical.", "PAYMENTS_DSN", "docs/shop.calm.json")(dana.Post(replay, nil))
	expect(t, ok, "could not run", "!Deep replay")(dana.Post(replay, deep))

	var recorded []chain.Replay
	for _, entry := range servertest.Entries[chain.Replay](r) {
		recorded = append(recorded, entry.Body)
	}
	if want := []chain.Replay{{Deep: true, Identical: 1}, {Identical: 1}, {Deep: true, Failed: 1}}; !slices.Equal(recorded, want) {
		t.Errorf("the ledger has the replays %+v, want %+v", recorded, want)
	}
}

func TestAReplayShowsTheExactDifference(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	propose(r, r.Shop, rehearsal.LogTaxID)
	_, body, err := r.Results.Verdict(r.Context(), "acme", servertest.Entries[chain.Verdict](r)[0].Seq)
	r.Must(err)
	alice := r.SignIn(r.Alice)

	body.Verdict.Decision, body.Verdict.Findings = fact.Allowed, []fact.Finding{}
	replay := "/verdicts/acme/" + record(r, shop(r, 1), body) + "/replay"
	expect(t, ok, "Different.", "verdict.decision", `"allowed"`, `"refused"`)(alice.Post(replay, nil))

	// With the fact gone too, only the commits show what was left out.
	body.Snapshot.Head.Logged = nil
	replay = "/verdicts/acme/" + record(r, shop(r, 1), body) + "/replay"
	expect(t, ok, "Identical.")(alice.Post(replay, nil))
	expect(t, ok, "Different.", "snapshot.head.logged")(alice.Post(replay, url.Values{"deep": {"1"}}))
	expect(t, http.StatusBadRequest)(r.SignIn(r.Dana).Post("/verdicts/acme/1/replay", nil))
}

func TestTextFromARepositoryStaysText(t *testing.T) {
	t.Parallel()
	const text = `<script>"x"</script>` + "\u202e"
	r, body := servertest.New(t), replaytest.Refusal()
	f := &body.Verdict.Findings[0]
	f.RuleID, f.NodeID, f.Target, f.Path, f.Summary, f.EvidenceExcerpt, f.FixGuidance, body.BaseRef = text, text, text+"2", text, text, text, text, text
	body.Title, body.Author = text, text
	seq, dana := record(r, shop(r, 1), body), r.SignIn(r.Dana)
	for _, path := range []string{"/", "/findings/acme?state=all", "/changes/acme", "/verdicts/acme", "/verdicts/acme/" + seq, "/events/acme/" + seq, "/report/acme"} {
		if page := expect(t, ok, "<script>")(dana.Get(path)); strings.Contains(page, "<script") || strings.Contains(page, "\u202e") {
			t.Errorf("%s lets markup through:\n%s", path, page)
		}
	}
}

func TestAHugeVerdictIsShownInPart(t *testing.T) {
	t.Parallel()
	r, body := servertest.New(t), replaytest.Refusal()
	policy := body.Snapshot.Base.Policy
	for n := range 2000 {
		finding, node := body.Verdict.Findings[0], fact.Node{ID: fmt.Sprint("idle-", n), Type: "service"}
		finding.Line, finding.Severity = n, fact.Warning
		body.Verdict.Findings, policy.Nodes = append(body.Verdict.Findings, finding), append(policy.Nodes, node)
	}
	slices.Reverse(body.Verdict.Findings)
	seq, dana := record(r, shop(r, 1), body), r.SignIn(r.Dana)
	expect(t, ok, "1,501 less severe findings", ">error<", ">billing</text>", "!>idle-7</text>")(dana.Get("/verdicts/acme/" + seq))
	expect(t, ok, "The first 256 KB")(dana.Get("/events/acme/" + seq))
	expect(t, http.StatusBadRequest, "at most 1,000")(dana.Post("/verdicts/acme/"+seq+"/accept", url.Values{"reason": {strings.Repeat("é", 1001)}}))
}
