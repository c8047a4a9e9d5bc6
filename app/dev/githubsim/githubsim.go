// Package githubsim plays a GitHub Enterprise Server on loopback, for tests and
// the demo: the REST API under /api/v3, git over smart HTTP, webhooks, the
// manifest flow and sign-in. It refuses what GitHub refuses, so real clients
// run against it unchanged.
//
// Tests act as people through methods such as [Repo.Open] and [Pull.Push]. An
// action returns once its webhooks have been answered. Like net/http/httptest,
// an action panics when it is misused or cannot write to the simulator's folder.
package githubsim

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/mishap"
)

// A Sim is one GitHub server with one App registered on it. It is safe for
// concurrent use.
type Sim struct {
	// URL is the server's root, with no trailing slash.
	URL string
	mishap.Plan[Event]

	dir    string
	server *http.Server
	client *http.Client
	// background counts the redeliveries under way.
	background sync.WaitGroup

	// mu guards the fields below and everything reachable from them.
	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each unlock that may have changed state
	lastID  int64
	skew    time.Duration

	app           App
	accounts      map[string]*Account
	repos         map[int64]*Repo
	repoNames     map[string]*Repo // former names too, which redirect
	installations []*Installation
	tokens        map[string]*token
	web           webState
	hooks         hookState

	// lateMerges show the merges that were made while lagging.
	lagging    bool
	lateMerges []func()

	// warmUp is how long a new installation token is refused.
	warmUp time.Duration

	limits Limits
	calls  []Call
}

// Start serves a simulator that keeps its git repositories under dir.
func Start(dir string) (*Sim, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the GitHub simulator: %w", err)
	}
	s := &Sim{
		URL:       "http://" + listener.Addr().String(),
		dir:       dir,
		client:    &http.Client{Timeout: webhookDeadline, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		changed:   make(chan struct{}),
		lastID:    1000,
		accounts:  map[string]*Account{},
		repos:     map[int64]*Repo{},
		repoNames: map[string]*Repo{},
		tokens:    map[string]*token{},
		web:       webState{grants: map[string]grant{}, manifests: map[string]registration{}},
	}
	s.app = s.defaultApp()
	s.server = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // returns only at Close
	return s, nil
}

// New starts a simulator that lasts as long as the test.
func New(t testing.TB) *Sim {
	t.Helper()
	s, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops serving.
func (s *Sim) Close() {
	_ = s.server.Close() // the listener's error is of no use to a test
	s.background.Wait()
	s.client.CloseIdleConnections()
}

// Advance moves the simulator's clock, which expires tokens, codes, rate limit
// windows and the right to redeliver.
func (s *Sim) Advance(d time.Duration) {
	defer s.act()()
	s.skew += d
}

// Await blocks until done reports true, asking again after each change of the
// simulator's state. It returns the context's error if that ends first.
func (s *Sim) Await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// act locks the state for a change. The function it returns unlocks it, wakes
// those who wait, and sends the webhooks that the change raised.
func (s *Sim) act() (finish func()) {
	s.mu.Lock()
	return func() {
		outbox := s.hooks.outbox
		s.hooks.outbox = nil
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
		for _, e := range outbox {
			s.deliver(e, false)
		}
	}
}

// look locks the state for reading, until the function it returns is called.
func (s *Sim) look() (finish func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Sim) handler() http.Handler {
	api, web := s.apiHandler(), s.webHandler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, apiPrefix+"/") {
			api.ServeHTTP(w, r)
			return
		}
		web.ServeHTTP(w, r)
	})
}

func (s *Sim) now() time.Time { return time.Now().Add(s.skew) }

func (s *Sim) nextID() int64 {
	s.lastID++
	return s.lastID
}

func must(err error) {
	if err != nil {
		panic("githubsim: " + err.Error())
	}
}
