// Package console serves the pages on which people read, replay and export
// evidence. They are rendered here, run no script, and load nothing from elsewhere.
//
// The console imports the features that it shows, and none of them imports it. A
// page is a file with its handler and a template in views, and has a line in
// [Console.routePages]. A form that changes anything is an [action].
package console

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/app/server/claimcheck"
	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/inventory"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/app/server/scrub"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// Services are what the pages read and act through.
type Services struct {
	DB        *pgxpool.Pool
	Ledger    *store.Ledger
	Log       *slog.Logger
	PublicURL string
	Now       func() time.Time
	Scrubber  *scrub.Scrubber

	Sessions  *auth.Authenticator
	Inventory *inventory.Inventory
	Approvals *approval.Service
	Keys      *keys.Store
	Agents    *claimcheck.Records
	Surveys   *branchscan.Surveyor
	Integrity *integrity.Monitor
	Rollups   *rollup.Rollups
	// Reobserve takes a recorded snapshot again from its commits.
	Reobserve func(context.Context, *inventory.Repo, *fact.Snapshot) (*fact.Snapshot, error)
	// Refusals gives, by fingerprint, when an agent was stopped over a verdict's findings.
	Refusals func(context.Context, *chain.Event, fact.Verdict) map[string]publish.Refusal
}

type console struct {
	Services
	mux      *http.ServeMux
	replayer *replay.Replayer
	reports  report.Sources
}

// Register adds the console's routes to mux, and a page for every address that has no route.
func Register(mux *http.ServeMux, s Services) {
	c := &console{Services: s, mux: mux, replayer: replay.New(s.Ledger.Kernel), reports: report.Sources{
		Ledger: s.Ledger, Rollups: s.Rollups, Surveys: s.Surveys, Integrity: s.Integrity, Now: s.Now, PublicURL: s.PublicURL,
	}}
	c.routeFrame()
	c.routePages()
}

func (c *console) routePages() {
	c.page("/overview/{tenant}", members, c.overview)
	c.page("/search/{tenant}", members, c.search)
	c.page("/commits/{tenant}/{commit}", members, c.commit)
	c.page("/changes/{tenant}", members, c.changes)
	c.page("/findings/{tenant}", members, c.findings)

	c.page("/verdicts/{tenant}", members, c.verdicts)
	c.page("/verdicts/{tenant}/{seq}", members, c.verdict)
	c.action("/verdicts/{tenant}/{seq}/replay", members, c.replay, c.verdict)
	c.action("/verdicts/{tenant}/{seq}/accept", members, c.accept, c.verdict)
	c.action("/verdicts/{tenant}/{seq}/reason", members, c.explain, c.verdict)
	c.post("/verdicts/{tenant}/{seq}/statement", members, c.statement)

	c.page("/estate/{tenant}", members, c.repositories)
	c.action("/estate/{tenant}", admins, c.surveyNow, c.repositories)
	c.page("/standing/{tenant}", members, c.violations)

	c.page("/trust/{tenant}", members, c.agents)
	c.page("/trust/{tenant}/{agent}", members, c.agent)
	c.action("/trust/{tenant}/incidents", admins, c.reportIncident, c.agents)
	c.page("/claims/{tenant}/{seq}", members, c.claim)
	c.page("/attestations/{tenant}", members, c.attestations)
	c.page("/keys/{tenant}", admins, c.keys)
	c.action("/keys/{tenant}", admins, c.issue, c.keys)
	c.page("/keys/{tenant}/{id}/revoke", admins, c.confirmRevoke)
	c.action("/keys/{tenant}/{id}/revoke", admins, c.revoke, c.confirmRevoke)

	c.page("/report/{tenant}", admins, c.report)
	c.post("/report/{tenant}", admins, c.exportReport)
	c.page("/controls/{tenant}", admins, c.controls)

	c.page("/events/{tenant}", members, c.events)
	c.page("/events/{tenant}/{seq}", members, c.event)
	c.page("/events/{tenant}/{seq}/erase", admins, c.confirmErase)
	c.action("/events/{tenant}/{seq}/erase", admins, c.erase, c.confirmErase)

	c.page("/chain/{tenant}", admins, c.chain)
	c.action("/chain/{tenant}/verify", admins, c.verify, c.chain)
	c.post("/chain/{tenant}/bundle", admins, c.bundle)
	c.page("/chain/{tenant}/key", members, c.publicKey)
	c.page("/chain/{tenant}/checkpoint", admins, c.checkpoint)
}
