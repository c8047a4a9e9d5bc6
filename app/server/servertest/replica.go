package servertest

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/app/server"
)

// A Replica is one running server.
type Replica struct {
	// Parts is nil until the server has an App.
	*server.Parts
	URL string

	rig   *Rig
	ready chan *server.Parts
	// ended closes when the server has stopped, for the reason in err.
	ended chan struct{}
	err   error
	stop  context.CancelFunc
}

// Start runs another server on the same database, and gives it a share of the webhooks.
func (r *Rig) Start(configure ...func(*server.Server)) *Replica {
	r.T.Helper()
	replica := r.Launch(configure...)
	replica.AwaitReady()
	r.route()
	return replica
}

// Launch is like [Rig.Start], but does not wait for the server or send it anything.
func (r *Rig) Launch(configure ...func(*server.Server)) *Replica {
	r.T.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.Must(err)
	ctx, stop := context.WithCancel(context.Background())
	replica := &Replica{URL: "http://" + listener.Addr().String(), rig: r, ready: make(chan *server.Parts, 1), ended: make(chan struct{}), stop: stop}
	if len(r.replicas) == 0 {
		r.Replica = replica
	}
	r.replicas = append(r.replicas, replica)
	s := &server.Server{
		Settings: r.Settings, Log: slog.New(slog.NewJSONHandler(&r.logs, nil)), Now: r.Now,
		OnReady: func(parts *server.Parts) { replica.ready <- parts },
	}
	s.Settings.PublicURL = r.URL
	for _, change := range configure {
		change(s)
	}
	go func() {
		defer close(replica.ended)
		replica.err = s.Run(ctx, listener)
	}()
	r.T.Cleanup(replica.Stop)
	return replica
}

func (r *Rig) route() {
	var urls []string
	for _, replica := range r.replicas {
		urls = append(urls, replica.URL+"/webhook")
	}
	r.GitHub.SetWebhookURL(urls...)
}

// AwaitReady waits until the server has its parts.
func (p *Replica) AwaitReady() {
	p.rig.T.Helper()
	select {
	case p.Parts = <-p.ready:
	case <-p.ended:
		p.rig.T.Fatalf("the server stopped: %v", p.err)
	case <-p.rig.Context().Done():
		p.rig.T.Fatal("the server did not start")
	}
}

// Stop shuts the server down as a signal would, and waits for it. Webhooks go
// to the others, or fail if there are none.
func (p *Replica) Stop() {
	r := p.rig
	if !slices.Contains(r.replicas, p) {
		return
	}
	if r.replicas = slices.DeleteFunc(r.replicas, func(other *Replica) bool { return other == p }); len(r.replicas) > 0 {
		r.route()
	}
	p.stop()
	if <-p.ended; p.err != nil {
		r.T.Errorf("the server stopped: %v", p.err)
	}
}

// Get returns the status and the body of one of the server's paths.
func (p *Replica) Get(path string) (int, string) {
	p.rig.T.Helper()
	request, err := http.NewRequest(http.MethodGet, p.URL+path, nil)
	p.rig.Must(err)
	return p.rig.Do(request)
}

// Metrics returns the page that the server would show to Prometheus.
func (p *Replica) Metrics() string {
	page := httptest.NewRecorder()
	p.Gate.Metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

// Do returns the status and the body of the answer to a request.
func (r *Rig) Do(request *http.Request) (int, string) {
	r.T.Helper()
	reply, err := http.DefaultClient.Do(request.WithContext(r.Context()))
	r.Must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	r.Must(err)
	return reply.StatusCode, string(body)
}

// Logs returns all that the servers have logged.
func (r *Rig) Logs() string {
	r.logs.mu.Lock()
	defer r.logs.mu.Unlock()
	return r.logs.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}
