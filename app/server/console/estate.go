package console

import (
	"maps"
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/app/server/branchscan"

	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// perPage bounds the rows of a page of violations.
const perPage = 100

type estateView struct {
	Repos []branchscan.Repository
	branchscan.Totals
	Maps  []estateMap
	Asked bool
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

func (c *Console) estatePage(r *Request) error {
	holdings, err := c.Surveys.Repositories(r.Context(), r.Tenant, r.Repos())
	if err != nil {
		return err
	}
	view, links := estateView{Repos: holdings, Totals: branchscan.Total(holdings), Asked: r.FormValue("asked") != ""}, map[string][]chain.Link{}
	for _, h := range holdings {
		if len(h.Links) > 0 {
			links[h.Home] = append(links[h.Home], h.Links...)
		}
	}
	for _, home := range slices.Sorted(maps.Keys(links)) {
		view.Maps = append(view.Maps, mapOf(home, branchscan.Merge(links[home])))
	}
	return r.Show(views, "estate", "Estate", view)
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

func (c *Console) surveyNow(r *Request) error {
	if err := c.Surveys.SurveyAll(r.Context(), r.Tenant); err != nil {
		return err
	}
	return r.Redirect(r.Path("estate") + "?asked=1")
}

type standingView struct {
	Repos      []branchscan.Repository
	Repo       string
	Violations []branchscan.Violation
	Total      int
	Partial    bool
	// Next is where the next page starts, or zero.
	Next int
}

func (c *Console) standingPage(r *Request) error {
	holdings, err := c.Surveys.Repositories(r.Context(), r.Tenant, r.Repos())
	if err != nil {
		return err
	}
	view := standingView{Repos: holdings, Repo: r.FormValue("repo")}
	var records []branchscan.Record
	for _, h := range holdings {
		if view.Repo == "" || view.Repo == h.FullName {
			records = append(records, h.Record)
			view.Partial = view.Partial || h.Partial && len(h.Verdict.Findings) > 0
		}
	}
	all := branchscan.Violations(records, c.Now())
	from, _ := strconv.Atoi(r.FormValue("from"))
	from = min(max(from, 0), len(all))
	view.Total, view.Violations = len(all), all[from:]
	if len(view.Violations) > perPage {
		view.Violations, view.Next = view.Violations[:perPage], from+perPage
	}
	return r.Show(views, "standing", "Standing violations", view)
}

func styleOf(link chain.Link) diagram.Style {
	switch {
	case !link.Observed && link.From.Type != "actor": // no code shows what a person does
		return diagram.Unused
	case link.Declared:
		return diagram.Declared
	case link.Doubtful:
		return diagram.Doubtful
	}
	return diagram.Offending
}

func draw(links []chain.Link) (d diagram.Diagram) {
	for _, link := range links {
		d.Boxes = append(d.Boxes, diagram.Box(link.From), diagram.Box(link.To))
		d.Arrows = append(d.Arrows, diagram.Arrow{From: link.From.Name, To: link.To.Name, Style: styleOf(link)})
	}
	return d
}
