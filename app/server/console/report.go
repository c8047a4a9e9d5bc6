package console

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const (
	// The page has every line of a period with up to wholeEvents events, where a
	// repository's own lines count as eventsPerRepo. Of a longer one it is an extract,
	// with extractLines of each section or sectionLines of one.
	wholeEvents   = 3000
	eventsPerRepo = 20
	extractLines  = 10
	sectionLines  = 500

	defaultDays = 90
)

// closedPeriod is the request's, by default the last 90 days.
func (r *request) closedPeriod() rollup.Period {
	p := r.period()
	p.To = cmp.Or(p.To, r.console.today().AddDate(0, 0, 1))
	if p.From.After(r.console.today()) {
		_ = r.refuse("from", "The period has not begun.")
	}
	p.From = cmp.Or(p.From, p.To.AddDate(0, 0, -defaultDays))
	return p
}

// Quarters leads to the page for this calendar quarter, and for the last.
func (r *request) Quarters() (links []link) {
	today := r.console.today()
	start := time.Date(today.Year(), (today.Month()-1)/3*3+1, 1, 0, 0, 0, 0, time.UTC)
	for i, label := range []string{"This quarter", "Last quarter"} {
		from := start.AddDate(0, -3*i, 0)
		links = append(links, link{Label: label, URL: r.With("from", date(from), "to", date(from.AddDate(0, 3, -1)))})
	}
	return links
}

// requestedReport is the report that the request's fields describe.
func (r *request) requestedReport() report.Request {
	views := report.Views()
	at := slices.IndexFunc(views, func(v report.View) bool { return v.ID == cmp.Or(r.Field("view"), views[0].ID) })
	if at < 0 {
		_ = r.refuse("view", "The report has no such view.")
	}
	return report.Request{Tenant: r.Tenant, Period: r.closedPeriod(), View: views[max(at, 0)]}
}

type reportPage struct {
	report.Request
	Views []report.View
	// Document is nil if a field is at fault.
	Document *document
}

type document struct {
	report.Document
	// Only is set if it has just the section with that id.
	Only string
}

// Disclaimer goes with every form of the report.
func (document) Disclaimer() string { return report.Disclaimer }

// Outcomes are those of the findings, the best first.
func (d document) Outcomes(totals report.Totals) (counts []ranked) {
	for _, outcome := range slices.Backward(rollup.Outcomes()) {
		if count := totals.Outcomes[outcome]; count > 0 {
			counts = append(counts, ranked{string(outcome), count})
		}
	}
	return counts
}

func (c *console) report(r *request) (err error) {
	page, only := reportPage{Request: r.requestedReport(), Views: report.Views()}, r.Field("section")
	if only != "" && !slices.ContainsFunc(page.View.Sections(), func(s report.Section) bool { return s.ID == only }) {
		_ = r.refuse("section", "This view of the report has no such section.")
	}
	if r.faulty() == nil {
		if page.Document, err = c.readReport(r, page.Request, only); err != nil {
			return err
		}
	}
	return r.show("report", "Report", page)
}

func (c *console) readReport(r *request, asked report.Request, only string) (*document, error) {
	evidence, err := c.reports.Preview(r.Context(), asked)
	if err != nil {
		return nil, err
	}
	r.noteRollup(evidence.Rollup)
	isShort, err := c.isShort(r, evidence)
	if err != nil {
		return nil, err
	}
	limit := 0
	switch {
	case isShort, r.Field("lines") == "all":
	case only != "":
		limit = sectionLines
	default:
		limit = extractLines
	}
	read, err := evidence.Read(r.Context(), limit, only)
	for _, fault := range evidence.Damage() {
		r.raiseAlarm(fault)
	}
	return &document{read, only}, err
}

// isShort reports whether the whole report makes a page that loads quickly.
func (c *console) isShort(r *request, evidence *report.Report) (bool, error) {
	room := wholeEvents - eventsPerRepo*len(evidence.Rollup.Repos())
	if room <= 0 {
		return false, nil
	}
	events, err := c.Ledger.Count(r.Context(), store.Query{Tenant: r.Tenant, From: evidence.From, To: evidence.To}, room+1)
	return events <= room, err
}

// exportReport takes the report's one form, so an export is always of the dates
// that are typed there. It has every section, whichever the page showed.
func (c *console) exportReport(r *request) error {
	asked, format := r.requestedReport(), r.oneOf("format", "show", "html", "csv", "json")
	if r.faulty() != nil {
		return c.report(r)
	}
	if format == "show" {
		return r.redirect(r.Path("report") + "?" + url.Values{"view": {asked.View.ID}, "from": {date(asked.From)}, "to": {date(asked.LastDay())}}.Encode())
	}
	evidence, err := c.reports.Export(r.Context(), asked, format, r.Viewer.Account.Login)
	if err != nil {
		return err
	}
	name := evidence.FileName(format)
	switch format {
	case "csv":
		return r.download(name, "text/csv; charset=utf-8", func(w io.Writer) error { return evidence.CSV(r.Context(), w) })
	case "json":
		return r.download(name, "application/json", func(w io.Writer) error { return evidence.JSON(r.Context(), w) })
	}
	return r.download(name, "text/html; charset=utf-8", func(w io.Writer) error { return r.writeDocument(w, evidence) })
}

// writeDocument writes the whole report as one signed page that needs no server.
func (r *request) writeDocument(w io.Writer, evidence *report.Report) error {
	whole, err := evidence.Read(r.Context(), 0, "")
	if err != nil {
		return err
	}
	file := evidence.Signed(w)
	if err := r.render(file, "report-file", document{Document: whole}); err != nil {
		return err
	}
	return file.Sign("<!-- ", " -->")
}
