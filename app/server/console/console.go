// Package console serves the pages on which people read, replay and export
// evidence. They are rendered here, run no script, and load nothing from elsewhere.
//
// The console imports the features that it shows, and none of them imports it.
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

	Inventory *inventory.Inventory
	Approvals *approval.Service
	Keys      *keys.Ring
	Agents    *claimcheck.Records
	Integrity *integrity.Monitor
	Rollups   *rollup.Rollups
	Surveys   *branchscan.Surveyor
	// Reobserve takes a recorded snapshot again from its commits.
	Reobserve func(context.Context, *inventory.Repo, *fact.Snapshot) (*fact.Snapshot, error)
	// Refusals gives, by fingerprint, when an agent was stopped over a verdict's findings.
	Refusals func(context.Context, *chain.Event, fact.Verdict) map[string]publish.Refusal
}

// A Console is the pages of one server.
type Console struct {
	Services
	door *auth.Authenticator
	mux  *http.ServeMux

	replayer *replay.Replayer

	navigation      []entry
	verdictSections []VerdictSection
	reportSections  []report.Section
}

// New adds the console's routes to mux.
func New(mux *http.ServeMux, s Services) *Console {
	c := &Console{Services: s, mux: mux, door: auth.New(s.Inventory, s.PublicURL, s.Now)}
	c.replayer, c.reportSections = replay.New(s.Ledger.Kernel), report.Sections(s.Ledger, s.Surveys)
	c.verdictSections = []VerdictSection{c.refusedBefore, c.verdictSection}
	c.routeFrame()
	c.routePages()
	return c
}

func (c *Console) routePages() {
	c.Page("overview", "Overview", Members, c.overview)

	c.Page("verdicts", "Verdicts", Members, c.verdicts)
	c.Handle("GET /verdicts/{tenant}/{seq}", Members, onEvent(c.verdict))
	c.Handle("POST /verdicts/{tenant}/{seq}/replay", Members, onEvent(c.replay))
	c.Handle("POST /verdicts/{tenant}/{seq}/accept", Members, onEvent(c.accept))
	c.Handle("POST /verdicts/{tenant}/{seq}/statement", Members, onEvent(c.statement))

	c.Page("events", "Events", Members, c.events)
	c.Handle("GET /events/{tenant}/{seq}", Members, onEvent(c.event))
	c.Handle("POST /events/{tenant}/{seq}/erase", Admins, onEvent(c.erase))

	c.Page("chain", "Chain", Admins, c.chain)
	c.Handle("POST /chain/{tenant}/verify", Admins, c.verify)
	c.Handle("POST /chain/{tenant}/bundle", Admins, c.bundle)

	c.Page("report", "Report", Admins, c.report)
	c.Handle("POST /report/{tenant}", Admins, c.exportReport)

	c.Page("attestations", "Attestations", Members, c.attestations)
	c.Page("keys", "Agent keys", Admins, func(r *Request) error { return c.showKeys(r, keyForm{}) })
	c.Handle("POST /keys/{tenant}", Admins, c.issue)
	c.Handle("POST /keys/{tenant}/revoke", Admins, c.revoke)

	c.Page("estate", "Estate", Members, c.estatePage)
	c.Page("standing", "Standing", Members, c.standingPage)
	c.Handle("POST /estate/{tenant}", Admins, c.surveyNow)

	c.Page("trust", "Agents' trust", Members, c.agentsPage)
	c.Handle("GET /trust/{tenant}/{agent}", Members, c.agentPage)
	c.Handle("GET /claims/{tenant}/{seq}", Members, claimPage)
	c.Handle("POST /trust/{tenant}/incidents", Admins, c.takeIncident)
}

// ReportSection adds to the report for a period.
func (c *Console) ReportSection(section report.Section) {
	c.reportSections = append(c.reportSections, section)
}
