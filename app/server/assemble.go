package server

import (
	"net/http"

	"github.com/plumbgate/plumbgate/app/server/agents"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/catchup"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/clientreports"
	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/app/server/expiry"
	"github.com/plumbgate/plumbgate/app/server/feed"
	"github.com/plumbgate/plumbgate/app/server/gaps"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/judging"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/merges"
	"github.com/plumbgate/plumbgate/app/server/posting"
	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/app/server/webhook"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Parts are the pieces of a running server.
type Parts struct {
	// What the features share.
	Ledger    *store.Ledger
	Queue     *jobs.Queue
	Inventory *inventory.Inventory
	Scrubber  *scrub.Scrubber
	Judge     *judging.Judge
	Results   *results.Store
	Poster    *posting.Poster
	Mux       *http.ServeMux
	Hooks     *webhook.Receiver

	// The features.
	Gate      *gate.Gate
	Merges    *merges.Recorder
	Approval  *approval.Service
	Keys      *keys.Authenticator
	Agents    *agents.Endpoint
	Claims    *claimcheck.Checker
	Surveyor  *branchscan.Surveyor
	Sweeper   *catchup.Sweeper
	Integrity *integrity.Monitor
	Rollups   *rollup.Rollups
	Expiry    *expiry.Watcher
	Feed      *feed.Feed
}

// assemble hands each feature what it needs, given the parts that [Server.openParts]
// made. Each adds its own routes, handlers, workers and periodic jobs.
func (s *Server) assemble(p *Parts) {
	p.Ledger, p.Mux = s.ledger, s.mux
	p.Hooks = webhook.New(p.Inventory.Forges, p.Queue, p.Inventory.Admit, s.metrics, s.Log)
	p.Inventory.Register(p.Hooks)
	s.assembleGate(p)
	s.assembleAgents(p)
	s.assembleUpkeep(p)
	p.Gate.Followers = []gate.Follower{p.Merges.WatchBase, p.Claims.Follow}
	console.Register(p.Mux, console.Services{
		DB: s.db, Ledger: s.ledger, Log: s.Log, PublicURL: s.publicURL, Now: s.Now, Scrubber: p.Scrubber,
		Sessions: auth.New(p.Inventory, s.publicURL, s.Now), Inventory: p.Inventory, Approvals: p.Approval,
		Keys: &p.Keys.Store, Agents: p.Claims.Records, Surveys: p.Surveyor,
		Integrity: p.Integrity, Rollups: p.Rollups, Reobserve: p.Judge.Reobserve, Refusals: p.Results.Refusals,
	})
	routeWebhooks(p.Mux, p.Hooks, p.Inventory.Forges)
}

// assembleGate makes what takes a change from its first event to its merge.
func (s *Server) assembleGate(p *Parts) {
	p.Results = &results.Store{DB: s.db, Ledger: s.ledger, Inventory: p.Inventory, Log: s.Log, PublicURL: s.publicURL}
	detector := &gaps.Detector{Ledger: s.ledger, Log: s.Log, OnRestore: p.Results.ForgetPosted}
	p.Poster = &posting.Poster{DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Results: p.Results, Explainer: s.Explainer, Now: s.Now}
	p.Gate = &gate.Gate{
		DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Judge: p.Judge, Results: p.Results, Poster: p.Poster,
		Gaps: detector, Scrubber: p.Scrubber, Metrics: s.metrics, Log: s.Log, Now: s.Now,
	}
	p.Poster.Evaluator = p.Gate
	p.Approval = &approval.Service{
		DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Results: p.Results, Poster: p.Poster, Scrubber: p.Scrubber, Log: s.Log,
	}
	p.Merges = &merges.Recorder{
		DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Judge: p.Judge, Results: p.Results,
		Gaps: detector, Metrics: s.metrics, Log: s.Log, Gate: p.Gate,
	}
	p.Poster.Register()
	p.Gate.Register(p.Hooks)
	p.Approval.Register(p.Hooks)
	p.Merges.Register(p.Hooks)
}

// assembleAgents makes what coding agents and review bots talk to.
func (s *Server) assembleAgents(p *Parts) {
	p.Keys = &keys.Authenticator{Store: keys.Store{DB: s.db, Ledger: s.ledger, Now: s.Now}, Inventory: p.Inventory, Log: s.Log}
	reports := &clientreports.Registry{Ledger: s.ledger, Results: p.Results, Poster: p.Poster, Scrubber: p.Scrubber, Metrics: s.metrics, Log: s.Log}
	p.Agents = &agents.Endpoint{Engine: p.Judge.Engine, Scrubber: p.Scrubber, Log: s.Log, Registry: reports}
	p.Claims = &claimcheck.Checker{
		DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Results: p.Results, Poster: p.Poster,
		Approvals: p.Approval, Scrubber: p.Scrubber, Log: s.Log, Now: s.Now, PublicURL: s.publicURL,
	}
	reports.Register(p.Mux, p.Keys)
	p.Agents.Register(p.Mux, p.Keys)
	p.Claims.Register(p.Hooks, p.Agents)
}

// assembleUpkeep makes what runs by the clock.
func (s *Server) assembleUpkeep(p *Parts) {
	p.Surveyor = &branchscan.Surveyor{
		DB: s.db, Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Log: s.Log, Now: s.Now,
		Judge: p.Judge.Judge, Reconcile: p.Merges.Reconcile, Describe: p.Scrubber.Describe,
	}
	redactor := &redact.Redactor{Ledger: s.ledger, Queue: p.Queue, Inventory: p.Inventory, Results: p.Results, Poster: p.Poster, Scrubber: p.Scrubber}
	p.Sweeper = &catchup.Sweeper{
		DB: s.db, Queue: p.Queue, Inventory: p.Inventory, Log: s.Log, Interval: s.Settings.SweepInterval,
		Gate: p.Gate, Merges: p.Merges, Surveyor: p.Surveyor, Redactor: redactor,
	}
	p.Integrity = integrity.New(s.db, s.ledger, s.metrics, s.Log)
	p.Rollups = &rollup.Rollups{DB: s.db, Ledger: s.ledger, Log: s.Log}
	p.Expiry = &expiry.Watcher{Ledger: s.ledger, Rollups: p.Rollups, Keys: &p.Keys.Store, Log: s.Log, Now: s.Now, Interval: s.Settings.SweepInterval}
	p.Feed = &feed.Feed{DB: s.db, Ledger: s.ledger, Metrics: s.metrics, Log: s.Log, Sinks: s.sinks(), Interval: feed.DefaultInterval}
	p.Surveyor.Register()
	redactor.Register()
	p.Sweeper.Register(p.Hooks)
}

// sinks are the receivers of events that the settings name.
func (s *Server) sinks() (sinks []feed.Sink) {
	set := s.Settings.Feed
	if set.URL != "" {
		sinks = append(sinks, feed.Webhook{URL: string(set.URL), Keys: set.Keys, Ledger: s.ledger, PublicURL: s.publicURL})
	}
	if set.SlackURL != "" {
		sinks = append(sinks, feed.NewSlack(string(set.SlackURL), s.publicURL))
	}
	return sinks
}
