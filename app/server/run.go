package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/replay/kernel"
	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/forge/github/setup"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/app/server/web"
	"github.com/plumbgate/plumbgate/ledger/store"
	"github.com/plumbgate/plumbgate/migrations"
)

// Run serves on a listener until ctx ends, then finishes the requests and jobs
// that are under way.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	credentials, err := s.Settings.Credentials()
	if err != nil && !errors.Is(err, settings.ErrNoApp) {
		return err
	}
	disconnect, err := s.open(ctx, listener.Addr())
	if err != nil {
		return err
	}
	defer disconnect()

	group, running := errgroup.WithContext(ctx)
	// Until the App can take webhooks they wait in the listener's backlog,
	// since GitHub would never repeat one that was turned away.
	routed := make(chan struct{})
	group.Go(func() error { return s.serve(running, listener, s.health.greet(s.mux), routed) })
	group.Go(func() error { return s.serveMetrics(running, routed) })
	group.Go(func() error { s.health.watch(running); return nil })
	group.Go(func() error { s.keepKeyFresh(running); return nil })
	group.Go(func() error { return s.start(running, credentials, routed) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// open prepares the database and the ledger.
func (s *Server) open(ctx context.Context, address net.Addr) (disconnect func(), err error) {
	s.publicURL, s.mux, s.metrics = s.Settings.Public(address), http.NewServeMux(), metrics.New()
	if s.host, err = github.ParseHost(s.Settings.GitHubURL); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.Settings.DataDir, 0o711); err != nil { // a private Postgres may run as another user
		return nil, fmt.Errorf("PLUMBGATE_DATA_DIR: %w", err)
	}
	if s.db, disconnect, err = s.Settings.Connect(ctx, s.Log); err != nil {
		return nil, err
	}
	// Migrations hold a session's lock too.
	if err := jobs.CheckSessions(ctx, s.db); err != nil {
		disconnect()
		return nil, err
	}
	if err := migrations.Up(ctx, s.db); err != nil {
		disconnect()
		return nil, fmt.Errorf("%w (if this role owns no tables, run `plumbgate-server migrate` as one that does)", err)
	}
	signer, err := s.signer(ctx)
	if err != nil {
		disconnect()
		return nil, err
	}
	s.ledger = store.New(s.db, store.Options{Signer: signer, Kernel: kernel.Built(), Now: s.LedgerClock})
	web.Register(s.mux)
	s.health.start(ctx, s)
	return disconnect, nil
}

// start offers to create a GitHub App if no forge is set up, then does its work.
func (s *Server) start(ctx context.Context, credentials settings.Credentials, routed chan<- struct{}) error {
	open := func() { close(routed) }
	if credentials.AppID == 0 && !s.Settings.GitLab.IsSet() {
		wizard := setup.New(s.host, s.publicURL, s.Settings.DataDir, s.Log)
		wizard.Register(s.mux)
		s.health.setStage("no GitHub App is set up: open the link in the server's log")
		s.Log.Warn("no GitHub App is set up: open this one-time link to create it", "link", wizard.Link())
		open()
		open = func() {}
		select {
		case credentials = <-wizard.Created():
		case <-ctx.Done():
			return nil
		}
	}
	return s.work(ctx, credentials, open)
}

func (s *Server) serveMetrics(ctx context.Context, routed <-chan struct{}) error {
	if s.Settings.MetricsListen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", s.Settings.MetricsListen)
	if err != nil {
		return fmt.Errorf("PLUMBGATE_METRICS_LISTEN: %w", err)
	}
	defer listener.Close()
	return s.serve(ctx, listener, s.metrics.Handler(), routed)
}

// requestDrain is as long as GitHub waits for an answer.
const requestDrain = 10 * time.Second

// serve answers requests from when routed closes until ctx ends.
func (s *Server) serve(ctx context.Context, listener net.Listener, handler http.Handler, routed <-chan struct{}) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	select {
	case <-routed:
	case <-ctx.Done():
		return nil
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer server.Close()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestDrain)
	defer cancel()
	return server.Shutdown(draining)
}
