package githubsim

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"
)

const callback = "http://127.0.0.1/callback"

// browser stops at the first redirect, so that nothing need listen at callback.
func browser(jar http.CookieJar) *http.Client {
	return &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (w *world) codeFrom(resp *http.Response, err error) string {
	w.t.Helper()
	check(w.t, err)
	defer resp.Body.Close()
	back, err := resp.Location()
	check(w.t, err)
	equal(w.t, "state", back.Query().Get("state"), "s1")
	return back.Query().Get("code")
}

// signIn goes through the web flow with PKCE, presenting the given verifier.
func (w *world) signIn(person *Account, verifier string) (bearer, error) {
	config := oauth2.Config{
		ClientID: w.App().ClientID, ClientSecret: w.App().ClientSecret, RedirectURL: callback,
		Endpoint: oauth2.Endpoint{AuthURL: w.URL + "/login/oauth/authorize", TokenURL: w.URL + "/login/oauth/access_token"},
	}
	jar, _ := cookiejar.New(nil)
	w.SignIn(jar, person)
	code := w.codeFrom(browser(jar).Get(config.AuthCodeURL("s1", oauth2.S256ChallengeOption("right")))) //nolint:bodyclose // codeFrom does
	token, err := config.Exchange(w.t.Context(), code, oauth2.VerifierOption(verifier))
	if err != nil {
		return "", err
	}
	return bearer(token.AccessToken), nil
}

func (w *world) submitManifest() (code string) {
	manifest := `{"name":"Shop Gate","url":"http://127.0.0.1","redirect_url":"` + callback + `","hook_attributes":{"url":"http://127.0.0.1/webhook"},
		"default_permissions":{"metadata":"read","pull_requests":"write"},"default_events":["pull_request"]}`
	return w.codeFrom(browser(nil).PostForm(w.URL+"/organizations/acme/settings/apps/new?state=s1", url.Values{"manifest": {manifest}})) //nolint:bodyclose // codeFrom does
}

func TestSignIn(t *testing.T) {
	w := newWorld(t)
	w.CreateRepo(w.acme, "payroll", nil)
	if _, err := w.signIn(w.alice, "wrong"); err == nil {
		t.Error("a wrong PKCE verifier got a token")
	}
	token, err := w.signIn(w.alice, "right")
	check(t, err)
	got := decode[struct{ Repositories []struct{ Name string } }](t, w.call(token.client(), fmt.Sprintf("GET /user/installations/%d/repositories", w.in.ID), nil).body)
	equal(t, "repositories", fmt.Sprintf("%v", got.Repositories), "[{shop}]")
	equal(t, "a repository of others", w.call(token.client(), "GET /repos/acme/payroll", nil).status, 404)
	w.Revoke(w.alice)
	equal(t, "revoked", w.call(token.client(), "GET /user", nil).status, 401)
}

func TestManifestFlow(t *testing.T) {
	w := newWorld(t)
	convert := "POST /app-manifests/" + w.submitManifest() + "/conversions"
	got := decode[struct {
		ID        int64
		Slug, PEM string
	}](t, w.call(http.DefaultClient, convert, nil).body)
	equal(t, "id", got.ID, w.App().ID)
	equal(t, "slug", got.Slug, "shop-gate")
	equal(t, "key", got.PEM, string(w.App().PrivateKey))
	equal(t, "code used twice", w.call(http.DefaultClient, convert, nil).status, 404)
	equal(t, "the former App", w.call(w.asApp, "GET /app", nil).status, 401)
}

func TestPullPage(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	pr.Say(w.bob, "**Look:** <script>alert(1)</script>")
	w.call(w.asInstall, "POST /repos/acme/shop/check-runs", object{"name": "gate", "head_sha": pr.Head(), "conclusion": "failure"})
	for address, wants := range map[string][]string{pr.URL(): {"<strong>Look:</strong>", ">failure<", "-line 20"}, w.URL: {pr.URL(), ">failure<"}} {
		resp, err := http.Get(address)
		check(t, err)
		page, err := io.ReadAll(resp.Body)
		check(t, err)
		resp.Body.Close()
		equal(t, "a script in "+address, strings.Contains(string(page), "<script"), false)
		for _, want := range wants {
			equal(t, address+" shows "+want, strings.Contains(string(page), want), true)
		}
	}
}
