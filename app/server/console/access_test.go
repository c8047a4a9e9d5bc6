package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server"
	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// crawl follows every link from some pages, and returns each answer by its path.
func crawl(v *servertest.Visitor, paths ...string) map[string]string {
	pages := map[string]string{}
	for ; len(paths) > 0; paths = paths[1:] {
		if _, seen := pages[paths[0]]; !seen {
			_, pages[paths[0]] = v.Get(paths[0])
			paths = append(paths, links(pages[paths[0]], `href="(/[^"#]*)`)...)
		}
	}
	return pages
}

func TestNobodySeesAnothersRepositoryOrTenant(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Settings.Accounts = []string{"acme", "globex"}
	globex, erin, frank := r.GitHub.Org("globex"), r.GitHub.User("erin"), r.GitHub.User("frank")
	globex.AddOwner(frank)
	r.GitHub.CreateRepo(globex, "site", r.ShopFiles())
	r.GitHub.Install(globex)
	r.Shop.Grant(erin, githubsim.Read)
	files := r.ShopFiles()
	files[servertest.Config] += waiver
	vault := r.NewRepo(r.Org, "vault", files)
	r.Start()
	r.Sweep()
	_, own := propose(r, r.Shop, rehearsal.ShowPrices)
	_, hidden := propose(r, vault, rehearsal.CallFraudVendor)
	expect(t, ok)(r.SignIn(r.Dana).Post("/estate/acme", nil))
	r.Settle()

	secrets := []string{"vault", "fraudscore", "Moves behind the gateway", "rule=AR-NET-001"}
	everything := fmt.Sprint(crawl(r.SignIn(r.Dana), "/"))
	expect(t, ok, secrets...)(ok, everything)

	// Each page that an admin can reach is tried, whichever feature added it.
	paths := []string{"/", "/verdicts/acme?pr=1", "/verdicts/_platform", "/events/_platform/1"}
	for path := range crawl(r.SignIn(r.Dana), "/") {
		if !strings.Contains(path, "vault") && !strings.Contains(path, "AR-NET-001") {
			paths = append(paths, path)
		}
	}
	for person, banned := range map[*githubsim.Account][]string{erin: append(secrets, "globex"), frank: append(secrets, "acme/shop")} {
		visitor := r.SignIn(person)
		for path, page := range crawl(visitor, paths...) {
			for _, secret := range banned {
				if strings.Contains(page, secret) {
					t.Errorf("%s shows %q to %s", path, secret, person.Login)
				}
			}
		}
		expect(t, http.StatusNotFound)(visitor.Get(hidden))
		fields := url.Values{"reason": {"Because"}, "format": {"csv"}}
		for _, path := range []string{
			hidden + "/accept", hidden + "/statement", hidden + "/replay", asEvent(hidden) + "/erase",
			"/chain/acme/verify", "/chain/acme/bundle", "/report/acme",
		} {
			expect(t, http.StatusNotFound)(visitor.Post(path, fields))
		}
	}
	reader := r.SignIn(erin)
	expect(t, ok, "Allowed")(reader.Get(own))
	expect(t, ok, "<b>1</b> allowed", "!/chain/", "!/report/", "!/controls/")(reader.Get("/"))
	expect(t, ok, "No verdict matches")(reader.Get("/verdicts/acme?repo=vault"))
	expect(t, http.StatusForbidden, "No repositories")(r.SignIn(r.GitHub.User("stranger")).Get("/"))
}

func TestASnapshotThatQuotesAnotherRepositoryIsWithheld(t *testing.T) {
	t.Parallel()
	r, body := servertest.New(t), replaytest.Refusal()
	body.Snapshot.Inputs = []fact.Input{{Repo: "deployments", Commit: strings.Repeat("a", 40)}}
	body.Verdict.Findings[0].Trace = []fact.Step{{Site: fact.Site{Repo: "deployments", Path: "prod.yaml", Excerpt: "HOST: inner"}}}
	seq, alice := record(r, shop(r, 1), body), r.SignIn(r.Alice)

	expect(t, ok, "HOST: inner", "The policy as it was")(r.SignIn(r.Dana).Get("/verdicts/acme/" + seq))
	withheld := expect(t, ok, "cannot read", "!HOST: inner", "!prod.yaml", "!deployments", "!The policy as it was")
	withheld(alice.Get("/verdicts/acme/" + seq))
	withheld(alice.Get("/events/acme/" + seq))
	withheld(alice.Post("/verdicts/acme/"+seq+"/replay", nil))
	expect(t, http.StatusNotFound)(alice.Post("/verdicts/acme/"+seq+"/statement", nil))
}

func TestASessionFollowsGitHubOnEveryReplica(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	verdict := "/verdicts/acme/" + record(r, shop(r, 1), replaytest.Refusal())
	expect(t, http.StatusUnauthorized, "Continue with GitHub", "!acme/shop")(r.Get(verdict))

	alice, bob, carol, dana := r.SignIn(r.Alice), r.SignIn(r.Bob), r.SignIn(r.Carol), r.SignIn(r.Dana)
	alice.URL = r.Start().URL
	expect(t, ok)(alice.Get(verdict))

	r.Shop.Grant(r.Alice, githubsim.NoAccess)
	r.GitHub.Revoke(r.Bob)
	r.Advance(auth.Recheck)
	expect(t, http.StatusNotFound)(alice.Get(verdict))
	expect(t, http.StatusUnauthorized)(bob.Get(verdict))

	recovered := r.GitHub.Inject(githubsim.Fault{Path: "/user/installations", Status: http.StatusServiceUnavailable, Times: -1})
	expect(t, http.StatusBadGateway)(carol.Get(verdict))
	recovered()
	expect(t, ok)(carol.Get(verdict))

	home, _ := url.Parse(r.URL)
	kept := carol.Client.Jar.Cookies(home)
	expect(t, http.StatusUnauthorized)(carol.Post("/auth/logout", nil))
	carol.Client.Jar.SetCookies(home, kept)
	expect(t, http.StatusUnauthorized)(carol.Get(verdict))

	r.Advance(8 * time.Hour)
	expect(t, http.StatusUnauthorized)(dana.Get(verdict))
}

func TestFormsAndSignInNeedTheirTokens(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	replay := "/verdicts/acme/" + record(r, shop(r, 1), replaytest.Refusal()) + "/replay"
	alice := r.SignIn(r.Alice)
	bobs := links(expect(t, ok)(r.SignIn(r.Bob).Get("/")), `name="token" value="(\w+)"`)[0]
	for _, token := range []string{"", bobs} {
		expect(t, http.StatusForbidden)(alice.Post(replay, url.Values{"token": {token}}))
	}
	if replays := servertest.Entries[chain.Replay](r); len(replays) > 0 {
		t.Errorf("a refused form was acted on: %+v", replays)
	}

	expect(t, ok, "<h1>Events</h1>")(alice.Get("/auth/login?next=/events/acme"))
	expect(t, http.StatusBadRequest)(alice.Get("/auth/callback?code=x&state="))
	alice.Client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if query := next.URL.Query(); query.Has("client_id") && query.Get("code_challenge") == "" {
			t.Error("the sign-in has no PKCE challenge")
		} else if query.Has("code") {
			query.Set("state", "another")
			next.URL.RawQuery = query.Encode()
		}
		return nil
	}
	expect(t, http.StatusBadRequest, "not signed in")(alice.Get("/auth/login"))
}

func TestCookiesAndHeadersBehindTLS(t *testing.T) {
	t.Parallel()
	r := servertest.New(t, func(s *server.Server) { s.Settings.PublicURL = "https://plumbgate.example" })
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, r.URL+"/auth/login", nil)
	r.Must(err)
	reply, err := http.DefaultTransport.RoundTrip(request)
	r.Must(err)
	defer reply.Body.Close()
	expect(t, http.StatusSeeOther, "__Host-", "Secure", "HttpOnly", "SameSite=Lax", "default-src 'none'", "frame-ancestors 'none'", "no-store", "!unsafe")(
		reply.StatusCode, fmt.Sprint(reply.Header))
}

func TestWithoutAClientNobodyGetsIn(t *testing.T) {
	t.Parallel()
	r := servertest.New(t, func(s *server.Server) { s.Settings.ClientSecret = "" })
	expect(t, http.StatusServiceUnavailable, "PLUMBGATE_CLIENT_SECRET")(r.Get("/auth/login"))
	expect(t, http.StatusUnauthorized)(r.SignIn(r.Dana).Get("/overview/acme"))
}
