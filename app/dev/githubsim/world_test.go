package githubsim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
)

// A world is a simulator with one installed repository, the real clients, and
// a receiver of webhooks.
type world struct {
	*Sim
	t          *testing.T
	acme       *Account
	alice, bob *Account
	shop       *Repo
	in         *Installation
	asApp      *http.Client
	asInstall  *http.Client
	transport  *ghinstallation.Transport
	gh         *github.Client

	received struct {
		sync.Mutex
		events []Event
	}
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Sim: New(t), t: t}
	receiver := httptest.NewServer(http.HandlerFunc(w.receive))
	t.Cleanup(receiver.Close)
	w.SetWebhookURL(receiver.URL)
	w.acme, w.alice, w.bob = w.Org("acme"), w.User("alice"), w.User("bob")
	w.shop = w.CreateRepo(w.acme, "shop", Files{"README.md": "shop\n", "src/app.py": numbered(40), "src.txt": "sorts between\n"})
	w.shop.Grant(w.alice, Write)
	w.in = w.Install(w.acme)

	apps, err := ghinstallation.NewAppsTransport(http.DefaultTransport, w.App().ID, w.App().PrivateKey)
	check(t, err)
	apps.BaseURL = w.URL + apiPrefix
	w.transport = ghinstallation.NewFromAppsTransport(apps, w.in.ID)
	w.asApp, w.asInstall = &http.Client{Transport: apps}, &http.Client{Transport: w.transport}
	w.gh, err = github.NewClient(w.asInstall).WithEnterpriseURLs(w.URL, w.URL)
	check(t, err)
	w.heard()
	return w
}

func (w *world) receive(_ http.ResponseWriter, r *http.Request) {
	body, err := github.ValidatePayload(r, []byte(w.App().WebhookSecret))
	if err != nil {
		w.t.Errorf("webhook: %v", err)
	}
	var payload struct{ Action string }
	_ = json.Unmarshal(body, &payload)
	w.received.Lock()
	defer w.received.Unlock()
	w.received.events = append(w.received.events, Event{GUID: github.DeliveryID(r), Name: github.WebHookType(r), Action: payload.Action, Body: body})
}

// events returns the webhooks received since it was last called.
func (w *world) events() []Event {
	w.received.Lock()
	defer w.received.Unlock()
	events := w.received.events
	w.received.events = nil
	return events
}

// heard is events, as "name.action" separated by spaces.
func (w *world) heard() string {
	var names []string
	for _, e := range w.events() {
		names = append(names, strings.TrimSuffix(e.Name+"."+e.Action, "."))
	}
	return strings.Join(names, " ")
}

// open opens a pull request that changes line 20 of src/app.py.
func (w *world) open() *Pull {
	edited := strings.Replace(numbered(40), "line 20\n", "changed\n", 1)
	return w.shop.Open(Proposal{Change: Change{By: w.alice, Files: Files{"src/app.py": edited}}})
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// call makes a request such as "GET /app" under the API's root.
func (w *world) call(client *http.Client, request string, body any) answer {
	w.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	var sent []byte
	if body != nil {
		sent, _ = json.Marshal(body)
	}
	req, err := http.NewRequest(method, w.URL+apiPrefix+path, bytes.NewReader(sent))
	check(w.t, err)
	resp, err := client.Do(req)
	check(w.t, err)
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	check(w.t, err)
	return answer{resp.StatusCode, resp.Header, got}
}

func decode[T any](t *testing.T, body []byte) (value T) {
	t.Helper()
	check(t, json.Unmarshal(body, &value))
	return value
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func (b bearer) client() *http.Client { return &http.Client{Transport: b} }

// token asks for an installation token, narrowed as the body says.
func (w *world) token(body object) bearer {
	w.t.Helper()
	got := w.call(w.asApp, fmt.Sprintf("POST /app/installations/%d/access_tokens", w.in.ID), body)
	equal(w.t, "token status", got.status, http.StatusCreated)
	return decode[struct{ Token bearer }](w.t, got.body).Token
}

func numbered(lines int) string {
	var text strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&text, "line %d\n", n)
	}
	return text.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
