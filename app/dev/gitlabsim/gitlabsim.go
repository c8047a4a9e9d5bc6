// Package gitlabsim plays a GitLab on loopback, for tests and the demo: the REST
// API under /api/v4, git over smart HTTP, webhooks, pipelines and sign-in, at any
// tier. It refuses what GitLab refuses, so real clients run against it unchanged.
//
// Tests act as people through methods such as [Project.Open] and
// [MergeRequest.Push]. An action returns once its webhooks have been answered,
// and panics when it is misused.
package gitlabsim

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
)

// A Change is one commit, and the push that brings it.
type Change = githost.Change[*User]

type commit = githost.Commit[*User]

// A Tier is a licence, which includes those below it.
type Tier int

// Premium adds group hooks, merged results and trains. Ultimate adds external status checks.
const (
	Free Tier = iota
	Premium
	Ultimate
)

// Options are those of a whole GitLab.
type Options struct {
	Tier Tier
	// Hosted plays GitLab.com, where a tier is a group's plan. On Free it stores a group's hooks, and runs none.
	Hosted bool
	// SigningTokens lets hooks sign. Without it the API ignores a signing token in silence.
	SigningTokens bool
	// The limits are for each minute, and zero is none. GitLab.com allows a user
	// 2,000 requests and 60 notes, and a top-level group on Free 500 webhooks.
	RequestLimit, NoteLimit, HookLimit int
}

// A Sim is one GitLab server. It is safe for concurrent use.
type Sim struct {
	// URL is the server's root, with no trailing slash.
	URL string
	// ClientID and ClientSecret are those of its one OAuth application.
	ClientID, ClientSecret string
	mishap.Plan[Event]

	dir    string
	server *http.Server
	client *http.Client
	// background counts the deliveries that calls to the API have caused.
	background atomic.Int64

	// mu guards the fields below and everything reachable from them.
	mu      sync.Mutex
	options Options
	lastID  int64
	skew    time.Duration

	users    []*User
	groups   []*Group
	projects []*Project
	tokens   map[string]*token
	codes    map[string]authorization
	spent    map[quota]int

	// lateMerges show the merges that were made while lagging.
	lagging    bool
	lateMerges []func()

	// receivers, unless nil, get the webhooks in turn.
	receivers  []string
	outbox     []Event
	deliveries []Delivery
	calls      []Call
}

// Start serves a simulator that keeps its git repositories under dir.
func Start(dir string, options Options) (*Sim, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the GitLab simulator: %w", err)
	}
	s := &Sim{
		URL: "http://" + listener.Addr().String(), ClientID: "simulated-application", ClientSecret: "simulated-application-secret",
		dir: dir, options: options,
		client: &http.Client{Timeout: webhookDeadline, Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		lastID: 1000, // as in the GitHub simulator, so that a server with both sees their ids collide
		tokens: map[string]*token{}, codes: map[string]authorization{}, spent: map[quota]int{},
	}
	s.server = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // returns only at Close
	return s, nil
}

// New starts a simulator that lasts as long as the test.
func New(t testing.TB, options Options) *Sim {
	t.Helper()
	s, err := Start(t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops serving.
func (s *Sim) Close() {
	_ = s.server.Close() // the listener's error is of no use to a test
	s.Quiesce()
	s.client.CloseIdleConnections()
}

// Quiesce waits for the webhooks that calls to the API have raised.
func (s *Sim) Quiesce() {
	for s.background.Load() > 0 {
		time.Sleep(time.Millisecond)
	}
}

// Configure changes the options.
func (s *Sim) Configure(change func(*Options)) {
	defer s.act()()
	change(&s.options)
}

// Advance moves the clock, which expires tokens, limits, pauses of hooks and pending status checks.
func (s *Sim) Advance(d time.Duration) {
	defer s.act()()
	s.skew += d
}

// act locks the state. The function it returns unlocks it, and sends the webhooks that were raised.
func (s *Sim) act() (finish func()) {
	s.mu.Lock()
	return func() { s.Send(s.unlock()...) }
}

func (s *Sim) unlock() (raised []Event) {
	defer s.mu.Unlock()
	raised, s.outbox = s.outbox, nil
	return raised
}

func (s *Sim) now() time.Time { return time.Now().Add(s.skew) }

func (s *Sim) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Sim) require(tier Tier, feature string) {
	if s.options.Tier < tier {
		panic("gitlabsim: this tier has no " + feature)
	}
}

// A quota is one limit in one minute.
type quota struct {
	what   string
	whose  int64
	minute int64
}

// spend reports whether a limit has room for one more.
func (s *Sim) spend(what string, whose int64, limit int) bool {
	if limit == 0 {
		return true
	}
	key := quota{what, whose, s.now().Unix() / 60}
	s.spent[key]++
	return s.spent[key] <= limit
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func newestFirst[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
