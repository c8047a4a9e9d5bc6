package branchscan

import (
	"embed"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

//go:embed pages.html
var files embed.FS

var views = console.Parse(files, "pages.html")

// perPage bounds the rows of a page of violations.
const perPage = 100

type estateView struct {
	Repos []holding
	// Unguarded counts the governed repositories that do not require the App's check.
	Enforced, Observed, Ungoverned, Unguarded, Violations, Partial int
	Maps                                                           []estateMap
	Asked                                                          bool
}

// An estateMap is one architecture, with the calls of every repository under it.
type estateMap struct {
	Home    string
	Diagram diagram.Diagram
	Agreed  int
	// Drift are the links on which the architecture and the code disagree.
	Drift []drift
}

type drift struct{ From, To, State string }

func (s *Surveyor) estatePage(r *console.Request) error {
	holdings, err := s.holdings(r.Context(), r.Grant)
	if err != nil {
		return err
	}
	view, links := estateView{Repos: holdings, Asked: r.FormValue("asked") != ""}, map[string][]chain.Link{}
	for _, h := range holdings {
		view.count(h)
		if len(h.Links) > 0 {
			links[h.Home] = append(links[h.Home], h.Links...)
		}
	}
	for _, home := range slices.Sorted(maps.Keys(links)) {
		view.Maps = append(view.Maps, mapOf(home, merge(links[home])))
	}
	return r.Show(views, "estate", "Estate", view)
}

func (v *estateView) count(h holding) {
	switch h.Governance() {
	case enforced:
		v.Enforced++
	case observed:
		v.Observed++
	case ungoverned:
		v.Ungoverned++
	}
	if h.Verdict.Governed && h.Check != chain.Required {
		v.Unguarded++
	}
	if h.Partial {
		v.Partial++
	}
	v.Violations += len(h.Verdict.Findings)
}

func mapOf(home string, links []chain.Link) estateMap {
	m := estateMap{Home: home, Diagram: draw(links)}
	for _, kind := range []struct {
		style diagram.Style
		state string
	}{{diagram.Offending, "undeclared"}, {diagram.Doubtful, "review"}, {diagram.Unused, "no call found"}} {
		for _, link := range links {
			if styleOf(link) == kind.style {
				m.Drift = append(m.Drift, drift{link.From.Name, link.To.Name, kind.state})
			}
		}
	}
	m.Agreed = len(links) - len(m.Drift)
	return m
}

func (s *Surveyor) surveyNow(r *console.Request) error {
	rows, _ := s.Gate.DB.Query(r.Context(), `
		WITH asked AS (
			UPDATE repository r SET survey_due = 'epoch', survey_cause = 'request' FROM installation i
			WHERE i.id = r.installation_id AND i.tenant = $1 AND i.active AND r.active RETURNING i.id)
		SELECT DISTINCT id FROM asked`, r.Tenant)
	installations, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	for _, installation := range installations {
		err = errors.Join(err, s.Plan(r.Context(), installation))
	}
	if err != nil {
		return err
	}
	return r.Redirect(r.Path("estate") + "?asked=1")
}

type standingView struct {
	Repos      []holding
	Repo       string
	Violations []violation
	Total      int
	Partial    bool
	// Next is where the next page starts, or zero.
	Next int
}

func (s *Surveyor) standingPage(r *console.Request) error {
	holdings, err := s.holdings(r.Context(), r.Grant)
	if err != nil {
		return err
	}
	view := standingView{Repos: holdings, Repo: r.FormValue("repo")}
	var records []record
	for _, h := range holdings {
		if view.Repo == "" || view.Repo == h.FullName {
			records = append(records, h.record)
			view.Partial = view.Partial || h.Partial && len(h.Verdict.Findings) > 0
		}
	}
	all := violations(records, s.Gate.Now())
	from, _ := strconv.Atoi(r.FormValue("from"))
	from = min(max(from, 0), len(all))
	view.Total, view.Violations = len(all), all[from:]
	if len(view.Violations) > perPage {
		view.Violations, view.Next = view.Violations[:perPage], from+perPage
	}
	return r.Show(views, "standing", "Standing violations", view)
}
