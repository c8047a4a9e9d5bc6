package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/web"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// The ledger's guards are proved this often, and much sooner again once they have failed.
const (
	proofInterval   = time.Minute
	reproofInterval = 2 * time.Second
)

// health answers the probes. GitHub is not asked: with GitHub down, the
// server should still take whatever webhooks arrive.
type health struct {
	server *Server
	wait   time.Duration // until the next proof
	// signing ends once a proof has found nothing against our key.
	signing context.Context
	signs   context.CancelFunc

	mu sync.Mutex
	// stage and ledger each say why the server is not ready, or are empty.
	stage, ledger string
}

func (h *health) start(ctx context.Context, s *Server) {
	h.server, h.stage = s, "starting"
	h.signing, h.signs = context.WithCancel(context.Background())
	h.wait = h.prove(ctx)
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.mux.HandleFunc("GET /readyz", h.ready)
}

func (h *health) setStage(stage string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stage = stage
}

func (h *health) problem() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return cmp.Or(h.ledger, h.stage)
}

// prove returns how long its result may stand.
func (h *health) prove(ctx context.Context) time.Duration {
	limited, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	problem, err := "", h.server.ledger.SelfCheck(limited)
	if err != nil {
		problem = err.Error()
	}
	// A pooler can be put in front of a server that is running.
	if err := jobs.CheckSessions(limited, h.server.db); errors.Is(err, jobs.ErrNoSessions) {
		problem = err.Error()
	}
	if !errors.Is(err, store.ErrUnregisteredKey) {
		h.signs()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if problem != "" && problem != h.ledger && ctx.Err() == nil {
		h.server.Log.Error("not ready", "why", problem)
	}
	if h.ledger = problem; problem != "" {
		return reproofInterval
	}
	return proofInterval
}

func (h *health) watch(ctx context.Context) {
	for {
		select {
		case <-time.After(h.wait):
			h.wait = h.prove(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func (h *health) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	s := h.server
	problem := cmp.Or(s.databaseProblem(ctx), h.problem(), diskProblem(s.Settings.DataDir), skewProblem(s.metrics.AheadOfGitHub(), "GitHub"))
	if problem != "" {
		http.Error(w, "not ready: "+problem, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// greet tells whoever opens the server before it has a console what is missing.
func (h *health) greet(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, pattern := routes.Handler(r); {
		case pattern != "":
			routes.ServeHTTP(w, r)
		case r.URL.Path == "/":
			(&web.Problem{Status: http.StatusServiceUnavailable, Title: "Not ready yet", Detail: "The server says: " + h.problem() + "."}).ServeHTTP(w, r)
		default:
			(&web.Problem{Status: http.StatusNotFound, Title: "Nothing here", Detail: "This server has no console until it is set up."}).ServeHTTP(w, r)
		}
	})
}
