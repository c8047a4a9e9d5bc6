package claimcheck_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/command"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func (r rig) page(v *servertest.Visitor, path string, says ...string) string {
	r.T.Helper()
	status, page := v.Get(path)
	if status != http.StatusOK {
		r.T.Fatalf("%s: %d\n%s", path, status, page)
	}
	r.reads(page, says...)
	return page
}

// run runs a command of the server on the rig's ledger.
func (r rig) run(line string) string {
	r.T.Helper()
	r.T.Setenv("DATABASE_URL", string(r.Settings.DatabaseURL))
	r.T.Setenv("PLUMBGATE_DATA_DIR", r.Settings.DataDir)
	var out strings.Builder
	if code := command.Main(&command.Session{Context: r.Context(), Out: &out, Err: &out}, strings.Fields(line)); code != 0 {
		r.T.Fatalf("%s: exit %d\n%s", line, code, &out)
	}
	return out.String()
}

func TestTrustIsEarnedLostAndMadeGood(t *testing.T) {
	r := newRig(t, "security-review", "")
	agent, admin := r.Connect(r.IssueKey("reviewer")), r.SignIn(r.Dana)
	pull, heads := r.open(r.nth(0)), 0
	work := func(times int) {
		for range times {
			heads++
			pull.Push(r.nth(heads))
			r.Settle()
			pull.Approve(r.bot)
			r.job(agent, pull).study().approve(args{"summary": "<script>alert(1)</script>"}, "SOUND pppp")
		}
		r.Settle()
	}
	reviewer, stamp := "/trust/acme/key:reviewer", fmt.Sprint("/trust/acme/account:", r.bot.ID)
	work(10)
	r.page(admin, reviewer, "QUALIFIED", "Score 0.89", "None of its claims was flagged")
	r.page(admin, stamp, "BELOW THRESHOLD", "Score 0.10", "bare approval", "Flagged claims and incidents have brought its score to 0.10", "sound claims in a row", "will have faded enough on")
	if page := r.page(admin, "/trust/acme"); strings.Contains(page, "Report an incident") {
		t.Error("the form is offered, though nothing that an agent vouched for is merged")
	}

	report := url.Values{"repo": {"acme/shop"}, "pull": {fmt.Sprint(pull.Number)}, "reference": {"<b>INC-1"}, "severity": {"LOW"}, "summary": {"Orders were lost."}, "confirm": {"on"}}
	if status, page := admin.Post("/trust/acme/incidents", report); status != http.StatusBadRequest || !strings.Contains(page, "no merge") {
		t.Errorf("an incident on an open pull request: %d", status)
	}
	pull.Merge(r.Bob)
	r.Settle()
	if status, _ := r.SignIn(r.Alice).Post("/trust/acme/incidents", report); status != http.StatusNotFound {
		t.Errorf("a member reported an incident: %d", status)
	}
	for _, says := range []string{"The incident is recorded", "reported already"} {
		_, page := admin.Post("/trust/acme/incidents", report)
		r.reads(page, says, "&lt;b&gt;INC-1", "QUALITY FAILED", "Report an incident")
		report.Set("reference", "<b>inc-1")
	}
	if all := servertest.Entries[claimcheck.Incident](r.Rig); len(all) != 1 || len(all[0].Body.Flags) != 2 {
		t.Fatalf("the incidents are %+v", all)
	}

	pull = r.open(r.nth(100))
	r.page(admin, reviewer, "Incidents have brought its thoroughness to 0.00", "3 sound claims in a row")
	work(2)
	r.page(admin, reviewer, "QUALITY FAILED")
	work(1)
	r.page(admin, reviewer, "QUALIFIED", "Orders were lost.")

	// A replica that starts now derives the same from the ledger.
	admin.URL = r.Start().URL
	r.page(admin, reviewer, "QUALIFIED", "from 14 observations")
	r.reads(r.run(fmt.Sprintf("incident --tenant acme --repo shop --pull %d --severity high INC-2", pull.Number-1)), "recorded")
	r.page(admin, reviewer, "QUALITY FAILED")

	last := r.claims()[len(r.claims())-2:]
	for _, claim := range last {
		replay := fmt.Sprintf("/verdicts/acme/%d/replay", claim.Seq)
		if page := r.page(admin, fmt.Sprint("/claims/acme/", claim.Seq), "V4", replay); strings.Contains(page, "<script>") {
			t.Error("an agent's text is markup")
		}
		_, page := admin.Post(replay, nil)
		r.reads(page, "Identical")
	}
	r.page(admin, fmt.Sprint("/verdicts/acme/", last[0].Subject.Refers), "claims on this commit")
	r.page(admin, "/report/acme", "INC-2", "bare approval")
	r.run("ledger verify")
	decisions := len(r.claims()) + len(servertest.Entries[chain.Verdict](r.Rig))
	r.reads(r.run("ledger replay"), fmt.Sprintf("%d replayed: %[1]d identical", decisions))
}

func TestMembersSeeOnlyTheAgentsOfTheirRepositories(t *testing.T) {
	r := newRig(t, "style-review", "")
	erin := r.GitHub.User("erin")
	r.NewRepo(r.Org, "site", githubsim.Files{"README.md": "A site.\n"}).Grant(erin, githubsim.Write)
	r.review(r.open(r.Clean()))
	claim := r.claims()[0]
	outsider, member := r.SignIn(erin), r.SignIn(r.Alice)
	r.page(outsider, "/trust/acme", "No agent has made a claim")
	if page := r.page(member, "/trust/acme", r.bot.Login); strings.Contains(page, "Report an incident") {
		t.Error("a member is offered the admin's form")
	}
	for _, path := range []string{"/trust/acme/" + claim.Subject.Actor, fmt.Sprint("/claims/acme/", claim.Seq)} {
		r.page(member, path)
		if status, _ := outsider.Get(path); status != http.StatusNotFound {
			t.Errorf("%s: %d", path, status)
		}
	}
}
