package webhook_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/app/server/webhook"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// post sends a delivery that is properly signed, unless headers say otherwise.
func post(r *servertest.Rig, event, body string, headers map[string]string) int {
	r.T.Helper()
	request, err := http.NewRequest(http.MethodPost, r.URL+"/webhook", strings.NewReader(body))
	r.Must(err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", event)
	request.Header.Set("X-GitHub-Delivery", "the-same-id")
	request.Header.Set("X-Hub-Signature-256", githubsim.Sign(string(r.Settings.WebhookSecret), []byte(body)))
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	status, _ := r.Do(request)
	return status
}

// stored counts the deliveries about pull requests, and so leaves out the one that the App's own review causes.
func stored(r *servertest.Rig) (n int) {
	r.Must(r.DB.QueryRow(r.Context(), `SELECT count(*) FROM river_job WHERE kind = 'delivery' AND convert_from(decode(args->>'body', 'base64'), 'UTF8') LIKE '%"pull":{%'`).Scan(&n))
	return n
}

// unsent opens a pull request, and returns the payload that would tell of it.
func unsent(r *servertest.Rig) (*githubsim.Pull, string) {
	r.GitHub.Hold()
	pull := r.Open(r.Leak())
	events := r.GitHub.Release()
	return pull, string(events[len(events)-1].Body)
}

func TestRefusedDeliveriesStoreNothing(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	_, payload := unsent(r)
	mac := hmac.New(sha1.New, []byte(r.Settings.WebhookSecret))
	mac.Write([]byte(payload))
	sha1Signature := fmt.Sprintf("sha1=%x", mac.Sum(nil))
	signed := func(signature string) map[string]string {
		return map[string]string{"X-Hub-Signature-256": signature, "X-Hub-Signature": sha1Signature}
	}
	for name, c := range map[string]struct {
		body    string
		headers map[string]string
		want    int
	}{
		"another secret":  {payload, signed(githubsim.Sign("another", []byte(payload))), http.StatusUnauthorized},
		"an empty secret": {payload, signed(githubsim.Sign("", []byte(payload))), http.StatusUnauthorized},
		"another body":    {payload + " ", signed(githubsim.Sign(string(r.Settings.WebhookSecret), []byte(payload))), http.StatusUnauthorized},
		"only SHA-1":      {payload, signed(""), http.StatusUnauthorized},
		"SHA-1 in place":  {payload, signed(sha1Signature), http.StatusUnauthorized},
		"no hex":          {payload, signed("sha256=zz"), http.StatusUnauthorized},
		"no JSON":         {"{", nil, http.StatusBadRequest},
		"a wrong type":    {`{"pull_request": {"number": "one"}}`, nil, http.StatusBadRequest},
		"too large":       {strings.Repeat(" ", webhook.MaxPayload+1), map[string]string{"Expect": "100-continue"}, http.StatusRequestEntityTooLarge},
	} {
		if got := post(r, "pull_request", c.body, c.headers); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
	for _, event := range []string{"ping", "not_invented_yet"} {
		if got := post(r, event, `{"zen": 1}`, nil); got != http.StatusAccepted {
			t.Errorf("%s: %d", event, got)
		}
	}
	if n := stored(r); n != 0 {
		t.Errorf("stored %d deliveries", n)
	}
}

func TestGitHubsOwnSignatureExample(t *testing.T) {
	t.Parallel()
	r := servertest.Prepare(t)
	r.Settings.WebhookSecret = "It's a Secret to Everybody"
	r.Start()
	signature := "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if got := post(r, "ping", "Hello, World!", map[string]string{"X-Hub-Signature-256": signature}); got != http.StatusAccepted {
		t.Errorf("status %d", got)
	}
}

func TestFormEncodedDeliveryIsStoredOnce(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull, payload := unsent(r)
	form := url.Values{"payload": {strings.Replace(payload, `"action":`, `"unused":"\u0000","action":`, 1)}}.Encode()
	for range 2 {
		if got := post(r, "pull_request", form, map[string]string{"Content-Type": "application/x-www-form-urlencoded"}); got != http.StatusAccepted {
			t.Fatalf("status %d", got)
		}
		r.Expect(pull, "failure")
	}
	post(r, "pull_request", payload, nil)
	if n := stored(r); n != 2 {
		t.Errorf("stored %d deliveries, want one for each body", n)
	}
}

func TestDeliveryThatCannotBeStoredIsAFailure(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	_, payload := unsent(r)
	_, err := r.DB.Exec(r.Context(), `ALTER TABLE river_job ADD CHECK (kind <> 'delivery')`)
	r.Must(err)
	if got := post(r, "pull_request", payload, nil); got != http.StatusServiceUnavailable {
		t.Errorf("status %d", got)
	}
}

// FuzzDelivery holds that a signed body is stored if it is JSON of the right
// shape, and is otherwise refused as unreadable, in either encoding.
func FuzzDelivery(f *testing.F) {
	r := servertest.New(f)
	r.GitHub.Hold()
	r.Open(r.Leak()).Enqueue(r.Bob).Merge()
	for _, event := range r.GitHub.Release() {
		f.Add(event.Name, event.Body)
	}
	f.Add("check_run", []byte(`{"action": "requested_action", "requested_action": {"identifier": "accept-\u0000"}, "check_run": {"pull_requests": [null]}}`))
	// A replica with a key of its own runs no job, so no address in a payload is called.
	r.Stop()
	r.Settings.DataDir = f.TempDir()
	hooks := r.Start().Mux
	f.Fuzz(func(t *testing.T, event string, payload []byte) {
		answer := func(encoding string, body []byte) int {
			request, reply := httptest.NewRequest(http.MethodPost, "/webhook", bytes.NewReader(body)), httptest.NewRecorder()
			request.Header = http.Header{"Content-Type": {encoding}, "X-Github-Event": {event}, "X-Hub-Signature-256": {githubsim.Sign(string(r.Settings.WebhookSecret), body)}}
			hooks.ServeHTTP(reply, request)
			return reply.Code
		}
		plain, form := answer("application/json", payload), answer("application/x-www-form-urlencoded", []byte("payload="+url.QueryEscape(string(payload))))
		if plain != form || plain != http.StatusAccepted && plain != http.StatusBadRequest {
			t.Errorf("answered %d, and %d as a form", plain, form)
		}
	})
}
