package github

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/metrics"
)

func TestParseHost(t *testing.T) {
	for root, api := range map[string]string{
		"https://GitHub.com/":             "https://api.github.com",
		"https://acme.ghe.com":            "https://api.acme.ghe.com",
		"https://git.example.com":         "https://git.example.com/api/v3",
		"https://git.example.com/api/v3/": "https://git.example.com/api/v3",
	} {
		if host, err := ParseHost(root); err != nil || host.API.String() != api {
			t.Errorf("%s: %v, %v", root, host.API, err)
		}
	}
}

func TestOnlyGitHubItselfIsServed(t *testing.T) {
	host, _ := ParseHost("https://git.example.com")
	for address, want := range map[string]bool{
		"https://git.example.com/a/b.git":             true,
		"https://GIT.example.com:8443/a/b.git":        true,
		"http://git.example.com/a/b.git":              false,
		"https://git.example.com.example.org/a/b.git": false,
		"https://git.example.com@example.org/a/b.git": false,
		"": false,
	} {
		if host.serves(address) != want {
			t.Errorf("Serves(%q) = %v", address, !want)
		}
	}
}

func TestTokenGoesToNoOtherHost(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("got %v", r.Header) }))
	defer elsewhere.Close()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/access_tokens") {
			fmt.Fprint(w, `{"token": "secret", "expires_at": "2999-01-01T00:00:00Z"}`)
			return
		}
		http.Redirect(w, r, elsewhere.URL, http.StatusFound)
	}))
	defer api.Close()
	host, _ := ParseHost(api.URL)
	app, err := New(Config{Host: host, ID: 1, PrivateKey: string(githubsim.New(t).App().PrivateKey)}, metrics.New())
	if err != nil {
		t.Fatal(err)
	}
	at := func(address string) forge.Repo {
		return app.Client(1).Repo(forge.Repository{FullName: "a/b", CloneURL: address})
	}
	if _, err := at("").Pull(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "another host") {
		t.Errorf("got %v", err)
	}
	own, _ := at(api.URL + "/a/b.git").GitToken(t.Context())
	foreign, _ := at("https://example.org/a/b.git").GitToken(t.Context())
	if own != "secret" || foreign != "" {
		t.Errorf("tokens %q and %q", own, foreign)
	}
}

func TestRateLimitsAreToldFromRefusals(t *testing.T) {
	reset := fmt.Sprint(time.Now().Add(10 * time.Minute).Unix())
	for name, c := range map[string]struct {
		status  int
		header  http.Header
		body    string
		strikes int
		want    time.Duration
	}{
		"told how long":        {403, http.Header{"Retry-After": {"120"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}, "", 0, 2 * time.Minute},
		"no quota":             {403, http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}, "", 0, 10 * time.Minute},
		"secondary":            {403, http.Header{"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}}, "a secondary rate limit", 0, time.Minute},
		"bare, a third time":   {429, nil, "", 2, 4 * time.Minute},
		"a missing permission": {403, http.Header{"X-Ratelimit-Remaining": {"9"}}, "Resource not accessible by integration", 0, 0},
		"the last of a quota":  {200, http.Header{"X-Ratelimit-Remaining": {"0"}}, "", 0, 0},
	} {
		l := &limiter{all: hold{strikes: c.strikes}}
		reply, err := l.heed(&l.all, &http.Response{StatusCode: c.status, Header: c.header, Body: io.NopCloser(strings.NewReader(c.body))})
		if err == nil {
			reply.Body.Close()
		}
		until, limited := forge.DelayedUntil(err)
		if limited != (c.want > 0) || limited && time.Until(until).Round(time.Minute) != c.want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzButton(f *testing.F) {
	f.Add(identifierOf(forge.Button{Name: forge.FindingsButton, Verdict: 1 << 40}))
	f.Fuzz(func(t *testing.T, identifier string) {
		if button, ok := parseIdentifier(identifier); ok {
			if again, _ := parseIdentifier(identifierOf(button)); again != button {
				t.Errorf("%q names %+v, whose identifier names %+v", identifier, button, again)
			}
		}
	})
}
