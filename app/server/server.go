// Package server puts the GitHub App together and runs it.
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
	"github.com/plumbgate/plumbgate/app/server/agents"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/catchup"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/clientreports"
	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/merges"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/mirror"
	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/app/server/webhook"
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

// Parts are what a feature builds on. The gate holds the database, the ledger,
// the queue and the estate.
type Parts struct {
	Mux       *http.ServeMux
	Hooks     *webhook.Receiver
	Gate      *gate.Gate
	Approval  *approval.Desk
	Sweeper   *catchup.Sweeper
	Console   *console.Console
	Integrity *integrity.Monitor
	Rollups   *rollup.Rollups
	Keys      *keys.Door
	Agents    *agents.Endpoint
}

// assemble is the one list of features. Each adds its own routes, events,
// workers and periodic jobs.
func (s *Server) assemble(g *gate.Gate) *Parts {
	recorder := &merges.Recorder{Gate: g}
	surveyor := &branchscan.Surveyor{
		DB: s.db, Ledger: s.ledger, Queue: g.Queue, Inventory: g.Estate, Log: s.Log, Now: s.Now,
		Judge: g.Judge, Reconcile: recorder.Reconcile, Describe: g.Describe,
	}
	redactor := &redact.Redactor{Gate: g}
	p := &Parts{
		Mux: s.mux, Gate: g,
		Hooks:     webhook.New(g.Estate.Forges, g.Queue, g.Estate.Admit, s.metrics, s.Log),
		Integrity: integrity.New(s.db, s.ledger, s.metrics, s.Log),
		Rollups:   &rollup.Rollups{DB: s.db, Ledger: s.ledger, Log: s.Log},
		Approval:  &approval.Desk{Gate: g},
		Sweeper:   &catchup.Sweeper{Gate: g, History: recorder, Surveyor: surveyor, Redactor: redactor, Interval: s.Settings.SweepInterval},
	}
	p.Keys = &keys.Door{Ring: keys.Ring{DB: g.DB, Ledger: g.Ledger}, Estate: g.Estate, Log: g.Log}
	p.Agents = agents.New(p.Mux, g, p.Keys, clientreports.New(p.Mux, g, p.Keys))
	g.Estate.Register(p.Hooks)
	p.Approval.Register(p.Hooks)
	g.Register(p.Hooks)
	recorder.Register(p.Hooks)
	redactor.Register()
	p.Sweeper.Register(p.Hooks)
	surveyor.Register()
	agentRecords := claimcheck.Register(p.Hooks, p.Approval, p.Agents)
	p.Console = console.New(p.Mux, console.Services{
		DB: s.db, Ledger: s.ledger, Log: s.Log, PublicURL: s.publicURL, Now: s.Now, Scrubber: g.Scrubber,
		Inventory: g.Estate, Approvals: p.Approval, Keys: &p.Keys.Ring, Agents: agentRecords, Surveys: surveyor,
		Integrity: p.Integrity, Rollups: p.Rollups, Reobserve: g.Reobserve, Refusals: g.Refusals,
	})

	p.Mux.Handle("POST /webhook", p.Hooks.Endpoint(g.Estate.Forges[0], http.StatusAccepted))
	return p
}

// openGate starts what judging needs. Call release when no job is running.
func (s *Server) openGate(credentials settings.Credentials) (g *gate.Gate, release func(), err error) {
	app, err := github.New(github.Config{
		Host: s.host, ID: credentials.AppID, PrivateKey: string(credentials.PrivateKey), WebhookSecret: string(credentials.WebhookSecret),
		ClientID: credentials.ClientID, ClientSecret: string(credentials.ClientSecret), Accounts: s.Settings.Accounts,
	}, s.metrics)
	if err != nil {
		return nil, nil, err
	}
	g = &gate.Gate{DB: s.db, Ledger: s.ledger, Explainer: s.Explainer, Metrics: s.metrics, Log: s.Log, PublicURL: s.publicURL, Now: s.Now}
	if g.Queue, err = jobs.New(s.db, s.metrics, s.Log); err != nil {
		return nil, nil, err
	}
	if g.Scrubber, err = scrub.New(); err != nil {
		return nil, nil, err
	}
	cache, err := mirror.Open(filepath.Join(s.Settings.DataDir, "git"), s.Settings.CacheMB<<20, s.metrics)
	if err != nil {
		return nil, nil, err
	}
	cache.OnLongWait = jobs.StepAside
	parsers := lang.NewPool()
	g.Engine = judge.New(parsers)
	g.Estate = &inventory.Estate{DB: s.db, Ledger: s.ledger, Forges: forge.Set{app}, Mirror: cache, Log: s.Log}
	return g, func() { parsers.Close(); cache.Close() }, nil
}

// work calls open once every route is there, and runs jobs until ctx ends and they have drained.
func (s *Server) work(ctx context.Context, credentials settings.Credentials, open func()) error {
	g, release, err := s.openGate(credentials)
	if err != nil {
		return err
	}
	defer release()
	parts := s.assemble(g)
	if err := parts.Sweeper.Start(ctx); err != nil {
		return err
	}
	s.health.setStage("")
	open()
	s.Log.Info("serving", "app", credentials.AppID, "github", s.host.Web.String(), "url", s.publicURL)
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
	return p.Gate.Queue.Run(ctx)
}
