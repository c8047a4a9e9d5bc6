package console

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

const (
	// previewLines is how much of each section the whole report shows, and
	// sectionLines how much of one by itself. CSV and JSON have every line.
	previewLines = 5
	sectionLines = 500

	defaultDays = 90
	// together is how many queries a page makes at once.
	together = 4
)

// A shownSection is the start of a section.
type shownSection struct {
	report.Section
	First []report.Line
	// Cut says that there are more lines, and More where to find them.
	Cut  bool
	More string
}

type shownClause struct {
	report.Clause
	Shown []*shownSection
}

func readSection(r *Request, section report.Section, scope report.Scope, limit int) (s shownSection, err error) {
	s.Section = section
	s.First, s.Cut, err = section.First(r.Context(), scope, limit)
	return s, err
}

// asked is the report that the request's fields describe.
func (c *Console) asked(r *Request) (report.Report, error) {
	f, views := &form{Request: r}, report.Views()
	from, to := f.period()
	to = cmp.Or(to, c.today().AddDate(0, 0, 1))
	from = cmp.Or(from, to.AddDate(0, 0, -defaultDays))
	if !from.Before(to) {
		f.refuse("The period ends before it starts.")
	}
	view := slices.IndexFunc(views, func(v report.View) bool { return v.ID == cmp.Or(r.Field("view"), views[0].ID) })
	sections := slices.DeleteFunc(slices.Clone(c.reportSections), func(s report.Section) bool { return s.ID != cmp.Or(r.Field("section"), s.ID) })
	if view < 0 || len(sections) == 0 {
		return report.Report{}, Invalid("The report has no such view or section.")
	}
	return report.Report{
		Scope: report.Scope{Tenant: r.Tenant, From: from, To: to}, View: views[view], Sections: sections,
		EventsURL: c.PublicURL + r.Path("events") + "/",
	}, f.err
}

func (c *Console) report(r *Request) error {
	asked, err := c.asked(r)
	if err != nil {
		return err
	}
	clauses, err := readClauses(r, asked)
	if err != nil {
		return err
	}
	return r.Show(views, "report", "Report", struct {
		report.Report
		Views      []report.View
		Clauses    []shownClause
		Disclaimer string
	}{asked, report.Views(), clauses, report.Disclaimer})
}

// readClauses reads each section once, however many clauses draw on it.
func readClauses(r *Request, asked report.Report) (clauses []shownClause, err error) {
	var group errgroup.Group
	group.SetLimit(together)
	read := map[string]*shownSection{}
	for _, clause := range asked.View.Clauses {
		shown := shownClause{Clause: clause}
		for _, section := range clause.Sections(asked.Sections) {
			if read[section.ID] == nil {
				into := &shownSection{}
				read[section.ID] = into
				group.Go(func() error { return preview(r, section, asked, into) })
			}
			shown.Shown = append(shown.Shown, read[section.ID])
		}
		if len(shown.Shown) > 0 {
			clauses = append(clauses, shown)
		}
	}
	return clauses, group.Wait()
}

func preview(r *Request, section report.Section, asked report.Report, into *shownSection) (err error) {
	if len(asked.Sections) == 1 {
		*into, err = readSection(r, section, asked.Scope, sectionLines)
		return err
	}
	*into, err = readSection(r, section, asked.Scope, previewLines)
	into.More = r.With("section", section.ID)
	return err
}

func (c *Console) exportReport(r *Request) error {
	asked, err := c.asked(r)
	if err != nil {
		return err
	}
	format, write, mediaType := r.Field("format"), asked.JSON, "application/json"
	if format == "csv" {
		write, mediaType = asked.CSV, "text/csv; charset=utf-8"
	} else if format != "json" {
		return Invalid("A report's format is csv or json.")
	}
	_, err = c.Ledger.Append(r.Context(), chain.Draft{Tenant: r.Tenant, Subject: chain.Subject{Actor: r.Viewer.Account.Login}, Body: chain.Export{Form: format}})
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%s-%s-%s.%s", r.Tenant, asked.View.ID, asked.From.Format(time.DateOnly), asked.LastDay().Format(time.DateOnly), format)
	return r.download(name, mediaType, func(w io.Writer) error { return write(r.Context(), w) })
}
