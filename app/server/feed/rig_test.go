package feed_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/plumbgate/plumbgate/app/server/feed"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func TestMain(m *testing.M) { servertest.Main(m) }

var key = bytes.Repeat([]byte("k"), 32)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A delivery is a request that a receiver took.
type delivery struct {
	Type, Tenant, Checkpoint, URL string
	Seq                           int64
	Hash, Prev                    chain.Hash
	Truncated                     bool

	header http.Header
	body   string
}

// A receiver keeps what it is sent, unless its answer function refuses it.
type receiver struct {
	*httptest.Server

	mu       sync.Mutex
	answer   func(http.ResponseWriter, delivery) (refused bool)
	taken    []delivery
	refusals int
}

// newReceiver verifies each request with the library of Standard Webhooks, if it has a key.
func newReceiver(t *testing.T, key []byte) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		d := delivery{header: request.Header, body: string(body)}
		if err != nil || json.Unmarshal(body, &d) != nil || request.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s %s is not JSON: %s", request.Method, request.URL, body)
		}
		if key != nil {
			verifier, _ := standardwebhooks.NewWebhook("whsec_" + base64.StdEncoding.EncodeToString(key))
			if err := verifier.Verify(body, request.Header); err != nil {
				t.Errorf("%v: %s", err, body)
			}
		}
		r.mu.Lock()
		answer := r.answer
		r.mu.Unlock()
		refused := answer != nil && answer(w, d)
		r.mu.Lock()
		defer r.mu.Unlock()
		if refused {
			r.refusals++
		} else {
			r.taken = append(r.taken, d)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) answerWith(answer func(http.ResponseWriter, delivery) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) refused() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refusals
}

// of returns what it took of a tenant's chain. Slack's messages have no tenant.
func (r *receiver) of(tenant string) []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.taken), func(d delivery) bool { return d.Tenant != tenant })
}

func (r *receiver) seqs(tenant string) (seqs []int64) {
	for _, d := range r.of(tenant) {
		seqs = append(seqs, d.Seq)
	}
	return seqs
}

func (r *receiver) awaitEvent(t *testing.T, tenant string, event store.Receipt) {
	t.Helper()
	await(t, "the event", func() bool {
		return slices.ContainsFunc(r.of(tenant), func(d delivery) bool { return d.Hash == event.Hash })
	})
}

func upTo(last int64) (seqs []int64) {
	for seq := range last {
		seqs = append(seqs, seq+1)
	}
	return seqs
}

// A rig is a ledger, with replicas of the feed and no other part of a server.
type rig struct {
	*testing.T
	db     *pgxpool.Pool
	signer *chain.Signer
	ledger *store.Ledger
	// age is how long ago the next event happened.
	age time.Duration
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, db: pgtest.Pool(t), signer: chain.NewSigner()}
	r.ledger = store.New(r.db, store.Options{Signer: r.signer, Now: func() time.Time { return time.Now().Add(-r.age) }})
	return r
}

func (r *rig) exec(sql string) {
	r.Helper()
	_, err := r.db.Exec(r.Context(), sql)
	must(r, err)
}

func (r *rig) append(tenant string, body chain.Body) store.Receipt {
	r.Helper()
	receipt, err := r.ledger.Append(r.Context(), chain.Draft{Tenant: tenant, Body: body})
	must(r, err)
	return receipt
}

func (r *rig) appendMany(tenant string, count int) (last store.Receipt) {
	for range count {
		last = r.append(tenant, chain.Reason{Text: "filler"})
	}
	return last
}

func (r *rig) webhook(address string) feed.Webhook {
	return feed.Webhook{URL: address, Keys: [][]byte{key}, Ledger: r.ledger, PublicURL: "https://plumbgate.example.com"}
}

type replica struct {
	stop    func()
	metrics *metrics.Metrics

	mu  sync.Mutex
	log strings.Builder
}

func (r *rig) start(sink feed.Sink) *replica {
	p := &replica{metrics: metrics.New()}
	f := &feed.Feed{DB: r.db, Ledger: r.ledger, Metrics: p.metrics, Log: slog.New(slog.NewJSONHandler(p, nil)), Sinks: []feed.Sink{sink}, Interval: 20 * time.Millisecond}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	p.stop = func() { cancel(); running.Wait() }
	r.Cleanup(p.stop)
	return p
}

func (p *replica) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *replica) logged(text string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Contains(p.log.String(), text)
}

func (p *replica) shows(metric string) bool {
	page := httptest.NewRecorder()
	p.metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return strings.Contains(page.Body.String(), "plumbgate_"+metric+"\n")
}
