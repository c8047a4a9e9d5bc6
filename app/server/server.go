// Package server puts the server together and runs it.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/explain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Server is one replica. Its exported fields are set before [Server.Run].
type Server struct {
	Settings settings.Settings
	Log      *slog.Logger
	// Explainer is nil when no model is set.
	Explainer *explain.Explainer
	// Now is the clock by which waivers expire.
	Now func() time.Time
	// LedgerClock, if set, dates events in place of the machine's clock. No setting reaches it.
	LedgerClock func() time.Time
	// OnReady, if set, is shown the parts once they are put together.
	OnReady func(*Parts)

	publicURL string
	host      github.Host
	mux       *http.ServeMux
	metrics   *metrics.Metrics
	db        *pgxpool.Pool
	ledger    *store.Ledger
	health    health
}

// openParts starts the parts that can fail to, or that hold resources. Call release when no job is running.
func (s *Server) openParts(credentials settings.Credentials) (p *Parts, release func(), err error) {
	forges, err := s.connectForges(credentials)
	if err != nil {
		return nil, nil, err
	}
	p = &Parts{}
	if p.Queue, err = jobs.New(s.db, s.metrics, s.Log); err != nil {
		return nil, nil, err
	}
	if p.Scrubber, err = scrub.New(); err != nil {
		return nil, nil, err
	}
	cache, err := mirror.Open(filepath.Join(s.Settings.DataDir, "git"), s.Settings.CacheMB<<20, s.metrics)
	if err != nil {
		return nil, nil, err
	}
	cache.OnLongWait, cache.OnSlowFetch = jobs.StepAside, jobs.MarkSlow
	parsers := lang.NewPool()
	p.Judge = &judging.Judge{Engine: judge.Indexed(parsers, filepath.Join(s.Settings.DataDir, "index")), Scrubber: p.Scrubber, Now: s.Now}
	p.Inventory = &inventory.Inventory{DB: s.db, Ledger: s.ledger, Forges: forges, Mirror: cache, Log: s.Log}
	return p, func() { parsers.Close(); cache.Close() }, nil
}

// work calls open once every route is there, and runs jobs until ctx ends and they have drained.
func (s *Server) work(ctx context.Context, credentials settings.Credentials, open func()) error {
	parts, release, err := s.openParts(credentials)
	if err != nil {
		return err
	}
	defer release()
	s.assemble(parts)
	if err := parts.Sweeper.Start(ctx); err != nil {
		return err
	}
	s.health.setStage("")
	open()
	s.Log.Info("serving", "app", credentials.AppID, "gitlab_groups", s.Settings.GitLab.Groups, "url", s.publicURL)
	if s.OnReady != nil {
		s.OnReady(parts)
	}
	// A replica that cannot sign would only fail the jobs that another can do.
	select {
	case <-s.health.signing.Done():
		return parts.run(ctx)
	case <-ctx.Done():
		return nil
	}
}

// run works on jobs, and reads the ledger in the background meanwhile.
func (p *Parts) run(ctx context.Context) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { p.Integrity.Run(ctx) })
	background.Go(func() { p.Rollups.Run(ctx) })
	background.Go(func() { p.Expiry.Run(ctx) })
	background.Go(func() { p.Feed.Run(ctx) })
	return p.Queue.Run(ctx)
}
