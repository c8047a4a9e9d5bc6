package branchscan_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

const (
	day     = 24 * time.Hour
	logRule = "AR-CTRL-SENSITIVE-LOG-001"
)

// after lets time pass, sweeps, and returns every survey so far.
func after(r *servertest.Rig, d time.Duration) []store.Entry[chain.Survey] {
	r.T.Helper()
	r.Settle()
	r.Advance(d)
	r.Sweep()
	return servertest.Entries[chain.Survey](r)
}

func wantIn(t *testing.T, text string, in bool, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != in {
			t.Errorf("want %q there: %v, in:\n%s", part, in, text)
		}
	}
}

func TestSurveysComeWeeklyOnAPolicyChangeAndOnAnExpiry(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Shop.Push("main", r.Leak())
	r.Start()
	after(r, time.Hour)
	firstDay := judge.Day(r.Now())
	after(r, 6*day)
	after(r, 2*day)
	r.Shop.Push("main", r.Append(servertest.Persist, "\n\ndef moved(trade):\n"+servertest.LeakLine))
	r.Configure(fmt.Sprintf("waivers: [{rule: %s, reason: Soon, expires: %s}]\n", logRule, judge.Day(r.Now().Add(day))))
	after(r, 0)

	var got []string
	for _, s := range after(r, 2*day) {
		for _, f := range s.Body.Verdict.Findings {
			got = append(got, fmt.Sprint(s.Body.Cause, ": ", f.Severity, " since ", s.Body.Since[f.Fingerprint] == firstDay))
		}
	}
	want := []string{"first: error since true", "weekly: error since true", "policy change: warning since true", "waiver: error since true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	r.Expect(r.Open(r.Append("README.md", "More.\n")), "success")
	_, page := r.SignIn(r.Alice).Get("/standing/acme")
	wantIn(t, page, true, logRule, firstDay+`">10<`, "persist.py")
}

func TestTheListsFollowTheDefaultBranch(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	alice := r.SignIn(r.Alice)
	standing := func() string { _, page := alice.Get("/standing/acme"); return page }
	wantIn(t, standing(), true, "Not surveyed yet: 1 repository", "Nothing is known")
	after(r, time.Hour)
	wantIn(t, standing(), true, "As of", "hold no violation")

	// With no sweep to come, it is the look at the page that starts the survey.
	r.Shop.Push("main", r.Leak())
	r.Settle()
	wantIn(t, standing(), true, "Out of date: 1 repository")
	r.Settle()
	wantIn(t, standing(), true, logRule)

	tip := r.Shop.Push("main", r.Append("README.md", "Nothing that a survey shows.\n"))
	if surveys := after(r, 0); len(surveys) != 2 || surveys[1].Body.Cause != "push" {
		t.Errorf("the surveys are %+v", surveys)
	}
	_, estate := alice.Get("/estate/acme")
	wantIn(t, estate, true, tip[:7])

	r.Shop.Push("main", r.Clean())
	after(r, 0)
	wantIn(t, standing(), false, logRule, "Out of date")
}

func TestAPushThatNoEventToldOfIsFound(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Shop.Push("main", r.Append("README.md", "Before the App.\n"))
	r.Start()
	after(r, time.Hour)
	r.GitHub.Hold()
	lost := r.Shop.Push("main", githubsim.Change{By: r.Dana, Files: r.Leak().Files})
	r.GitHub.Release()
	pull := r.Open(r.Append("README.md", "After.\n"))
	r.Expect(pull, "success")
	pull.Merge(r.Bob)

	surveys, bypasses := after(r, 8*day), servertest.Entries[chain.Bypass](r)
	if found := surveys[len(surveys)-1].Body.Unrecorded; !slices.Equal(found, []string{lost}) {
		t.Errorf("unrecorded: %v, want %s", found, lost)
	}
	if len(bypasses) != 1 || bypasses[0].Subject.Commit != lost || bypasses[0].Subject.Actor != "dana" {
		t.Errorf("bypasses: %+v", bypasses)
	}
	if surveys = after(r, 8*day); len(surveys[len(surveys)-1].Body.Unrecorded) > 0 {
		t.Error("the push was found again")
	}
}

func TestAFailedSurveyIsShownAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.NewRepo(r.Org, "plain", githubsim.Files{"a.py": "a = 1\n"})
	r.Start()
	r.Settle()
	withdraw := r.GitHub.Inject(githubsim.Fault{Path: "shop/rules", Times: -1, Status: http.StatusBadGateway})
	if surveys := after(r, time.Hour); len(surveys) != 1 {
		t.Errorf("%d surveys", len(surveys))
	}
	dana := r.SignIn(r.Dana)
	_, page := dana.Get("/estate/acme")
	wantIn(t, page, true, "The last survey failed: read the branch", "Not surveyed yet: 1 repository")
	withdraw()
	dana.Post("/estate/acme", nil)
	r.Settle()
	_, page = dana.Get("/estate/acme")
	wantIn(t, page, false, "survey failed", "Not surveyed yet")
}

func TestTheEstateIsShownAsEachPersonMaySeeIt(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	s := r.Split()
	r.GitHub.CreateRepo(r.Org, "plain", githubsim.Files{"a.py": "a = 1\n"})
	s.Deploy.Protect("main")
	s.Orders.Protect("main")
	s.Orders.AddRuleset("main", "plumbgate")
	s.Orders.Push("main", s.Orders.Append("src/persist.py", "    psycopg.connect('postgres://payments-db/x')\n"))
	erin := r.GitHub.User("erin")
	s.Orders.Grant(erin, githubsim.Write)
	r.Start()

	got, edges := map[string]string{}, map[bool][]string{}
	for _, survey := range after(r, time.Hour) {
		got[survey.Subject.Repo] = fmt.Sprint(survey.Body.Home, ", ", survey.Body.Check, ", ", len(survey.Body.Verdict.Findings))
		for _, link := range survey.Body.Links {
			if whole := survey.Subject.RepoID == r.Shop.ID; link.Observed && link.Declared {
				edges[whole] = append(edges[whole], link.From.Name+" "+link.To.Name)
			}
		}
	}
	want := map[string]string{
		"acme/shop": "shop, required, 0", "acme/plain": ", not required, 0",
		"acme/.plumbgate": ".plumbgate, required, 0", "acme/deploy": ".plumbgate, not required, 0",
		"acme/orders-service": ".plumbgate, required, 1", "acme/payments-service": ".plumbgate, required, 0",
		"acme/inventory-service": ".plumbgate, required, 0", "acme/storefront": ".plumbgate, required, 0",
	}
	slices.Sort(edges[false])
	if diff := cmp.Diff(want, got) + cmp.Diff(edges[true], slices.Compact(edges[false])); diff != "" || len(edges[true]) == 0 {
		t.Error(diff)
	}

	dana := r.SignIn(r.Dana)
	_, page := dana.Get("/estate/acme")
	wantIn(t, page, true, "<svg", "payments-db", "undeclared", "acme/plain", "ungoverned", "not required")
	_, page = dana.Get("/report/acme")
	wantIn(t, page, true, "AR-CTRL-DB-BOUNDARY-001 in src/persist.py", "No policy", "Check on main: not required")

	for _, survey := range servertest.Entries[chain.Survey](r) {
		_, page = dana.Post(fmt.Sprintf("/verdicts/acme/%d/replay", survey.Seq), nil)
		wantIn(t, page, true, "Identical.")
	}

	member := r.SignIn(erin)
	_, estate := member.Get("/estate/acme")
	_, standing := member.Get("/standing/acme")
	_, events := member.Get("/events/acme")
	wantIn(t, estate+standing, true, "acme/orders-service", "AR-CTRL-DB-BOUNDARY-001", "src/persist.py")
	wantIn(t, estate+standing+events, false, "payments", "acme/plain", "acme/shop", "storefront", ".plumbgate")
	if status, _ := member.Post("/estate/acme", nil); status != http.StatusNotFound {
		t.Errorf("a member asked for a survey: %d", status)
	}
}

func TestASettingAloneIsNoCallWhereTheCodeIsKnown(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Split().Orders.Push("main", githubsim.Change{Delete: []string{"src/clients.py"}})
	r.Start()
	after(r, time.Hour)
	_, page := r.SignIn(r.Dana).Get("/estate/acme")
	if unused := strings.Count(page, ">no call found</span>"); unused != 2 {
		t.Errorf("%d relationships have no call, in:\n%s", unused, page)
	}
}

func TestAViolationLinksToItsFileWhateverItsName(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Shop.Push("main", r.Append(path.Dir(servertest.Persist)+"/100%.py", "def save(trade):\n"+servertest.LeakLine))
	r.Start()
	after(r, time.Hour)
	_, page := r.SignIn(r.Alice).Get("/standing/acme")
	wantIn(t, page, true, "/src/100%25.py#L2")
}
