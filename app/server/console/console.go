// Package console serves the pages on which people read, replay and export
// evidence. They are rendered here, run no script, and load nothing from elsewhere.
//
// A feature adds itself with [Console.Page], [Console.Handle],
// [Console.VerdictSection] and [Console.ReportSection].
package console

import (
	"net/http"

	"github.com/plumbgate/plumbgate/app/replay"
	"github.com/plumbgate/plumbgate/app/server/approval"
	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/gate"
	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

// A Console is the pages of one server.
type Console struct {
	gate *gate.Gate
	desk *approval.Desk
	door *auth.Door
	mux  *http.ServeMux

	replayer *replay.Replayer

	navigation      []entry
	verdictSections []VerdictSection
	reportSections  []report.Section
}

// New adds the console's own routes to mux.
func New(mux *http.ServeMux, g *gate.Gate, desk *approval.Desk, credentials settings.Credentials) *Console {
	c := &Console{gate: g, desk: desk, mux: mux, door: auth.New(g.Estate, credentials, g.PublicURL, g.Now)}
	c.replayer, c.reportSections = replay.New(g.Ledger.Kernel), report.Sections(g.Ledger)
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
}

// VerdictSection adds to each verdict's page, under its findings.
func (c *Console) VerdictSection(section VerdictSection) {
	c.verdictSections = append(c.verdictSections, section)
}

// ReportSection adds to the report for a period.
func (c *Console) ReportSection(section report.Section) {
	c.reportSections = append(c.reportSections, section)
}
