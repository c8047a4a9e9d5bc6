package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const secretPattern = `(plumbgate_[A-Z2-7]{26})`

func TestAKeyIsIssuedOnceAndRevokedByItsID(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	dana, second := r.SignIn(r.Dana), r.Start()
	form := url.Values{"once": {"first"}, "name": {"coder"}, "scope": {"all"}}
	var pages [2]string
	var clicks sync.WaitGroup
	for i, server := range []string{r.URL, second.URL} {
		visitor := *dana
		visitor.URL = server
		clicks.Go(func() { _, pages[i] = visitor.Post("/keys/acme", form) })
	}
	clicks.Wait()
	secret := links(pages[0], secretPattern)
	if len(secret) != 1 || !strings.Contains(pages[1], secret[0]) {
		t.Fatalf("a double click gave:\n%s\nand:\n%s", pages[0], pages[1])
	}

	revoke := links(pages[0], `href="(/keys/acme/\d+/revoke)"`)[0]
	expect(t, ok, "cannot be brought back")(dana.Get(revoke))
	expect(t, ok, "is revoked")(dana.Post(revoke, nil))
	expect(t, ok, "!>active<")(dana.Post("/keys/acme", form))
	r.Advance(11 * time.Minute)
	expect(t, http.StatusBadRequest, "sent before", "!"+secret[0])(dana.Post("/keys/acme", form))

	form.Set("once", "second")
	expect(t, ok, ">active<")(dana.Post("/keys/acme", form))
	expect(t, ok, "revoked already", ">active<")(dana.Post(revoke, nil))
	if issued, revoked := servertest.Entries[keys.Issued](r), servertest.Entries[keys.Revoked](r); len(issued) != 2 || len(revoked) != 1 {
		t.Errorf("%d keys were issued, and %d revoked", len(issued), len(revoked))
	}
}

func TestOnlyItsOwnSessionReadsAnOutcome(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	dana := r.SignIn(r.Dana)
	var shown string
	dana.Client.CheckRedirect = func(next *http.Request, _ []*http.Request) error { shown = next.URL.RequestURI(); return nil }
	secret := links(expect(t, ok)(dana.Post("/keys/acme", url.Values{"name": {"coder"}, "scope": {"all"}})), secretPattern)[0]
	expect(t, ok, secret)(dana.Get(shown))
	expect(t, ok, "!"+secret)(r.SignIn(r.Dana).Get(shown))
}

func TestAcceptIsOfferedOnlyToWhoMayAndSaysWhenItIsARepeat(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull, verdict := propose(r, r.Shop, rehearsal.CallFraudVendor)
	alice, bob, carol := r.SignIn(r.Alice), r.SignIn(r.Bob), r.SignIn(r.Carol)
	expect(t, ok, "Review required", "alice opened this pull request", "!/accept")(alice.Get(verdict))
	expect(t, ok, "/accept")(bob.Get(verdict))

	long := strings.Repeat("é", 1001)
	expect(t, http.StatusBadRequest, long+`</textarea><span class="fault" id="reason-fault">Give a reason`)(bob.Post(verdict+"/accept", url.Values{"reason": {long}}))
	expect(t, http.StatusForbidden, "Not accepted.", "Mine is fine</textarea>")(alice.Post(verdict+"/accept", url.Values{"reason": {"Mine is fine"}}))
	expect(t, ok, ">Accepted by bob</h1>", "!/accept")(bob.Post(verdict+"/accept", url.Values{"reason": {"A known vendor"}}))
	for _, again := range []*servertest.Visitor{bob, carol} {
		expect(t, ok, "Accepted already, by bob")(again.Post(verdict+"/accept", url.Values{"reason": {"Again"}}))
	}
	if all := servertest.Entries[chain.Acceptance](r); len(all) != 1 {
		t.Errorf("the acceptances are %+v", all)
	}
	r.Expect(pull, rehearsal.Allowed)
	pull.Merge(r.Alice)
	r.Settle()
	expect(t, ok, ">Accepted by bob · merged</h1>", "A known vendor")(alice.Get(verdict))
}

func TestAnAcceptanceByButtonGetsItsReasonAfterwards(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull, verdict := propose(r, r.Shop, rehearsal.CallFraudVendor)
	check := pull.Check(rehearsal.CheckName)
	r.Shop.Press(check, r.Bob, check.Actions[0].Identifier)
	r.Expect(pull, rehearsal.Allowed)
	pull.Merge(r.Alice)
	r.Settle()

	bob, dana := r.SignIn(r.Bob), r.SignIn(r.Dana)
	form := url.Values{"acceptance": links(expect(t, ok)(bob.Get(verdict)), `name="acceptance" value="(\d+)"`), "reason": {"A known vendor"}}
	expect(t, ok, "No reason was given.", "!/reason")(dana.Get(verdict))
	expect(t, http.StatusNotFound)(dana.Post(verdict+"/reason", form))
	expect(t, ok, "A known vendor", "given afterwards", "!/reason")(bob.Post(verdict+"/reason", form))
	form.Set("reason", "On second thoughts")
	expect(t, ok, "has a reason already", "!On second thoughts")(bob.Post(verdict+"/reason", form))
	expect(t, ok, "A known vendor (Given afterwards")(dana.Get("/report/acme?section=acceptances"))
}

func TestSigningOutNeedsNoForge(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	alice := r.SignIn(r.Alice)
	recovered := r.GitHub.Inject(githubsim.Fault{Path: "/user", Status: http.StatusServiceUnavailable, Times: -1})
	r.Advance(auth.Recheck)
	expect(t, http.StatusBadGateway, "Sign out", "!acme")(alice.Get("/"))
	expect(t, http.StatusUnauthorized)(alice.Post("/auth/logout", nil))
	recovered()
	expect(t, http.StatusUnauthorized)(alice.Get("/"))
}

func TestTwoTabsSignInAtOnce(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	alice := r.SignIn(r.Alice)
	alice.Post("/auth/logout", nil)
	var callbacks []string
	alice.Client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if !next.URL.Query().Has("code") {
			return nil
		}
		callbacks = append(callbacks, next.URL.RequestURI())
		return http.ErrUseLastResponse
	}
	alice.Get("/auth/login?next=/events/acme")
	alice.Get("/auth/login?next=/verdicts/acme")
	alice.Client.CheckRedirect = nil
	token := links(expect(t, ok, "<h1>Events</h1>")(alice.Get(callbacks[0])), `name="token" value="(\w+)"`)[0]
	expect(t, ok, "<h1>Verdicts</h1>", token)(alice.Get(callbacks[1]))
}

func TestThereIsNoBare404Or405(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	dana := r.SignIn(r.Dana)
	for _, path := range []string{"/nowhere", "/verdicts", "/verdicts/acme/1/2/3", "/static/absent.css"} {
		expect(t, http.StatusNotFound, "<h1>Nothing here</h1>", "Sign out")(dana.Get(path))
		expect(t, http.StatusNotFound, "<h1>Nothing here</h1>")(r.Get(path))
	}
	for _, path := range []string{"/verdicts/acme/1/replay", "/auth/logout", "/webhook"} {
		expect(t, http.StatusMethodNotAllowed, "<h1>Nothing to open here</h1>")(dana.Get(path))
	}
	expect(t, http.StatusMethodNotAllowed, "<h1>Nothing to open here</h1>")(dana.Post("/overview/acme", nil))
}
