package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/branchscan"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// maxMaps bounds the architectures that one page draws. A search for a repository draws its own.
const maxMaps = 6

type repositoriesPage struct {
	listPage[branchscan.Repository]
	Totals branchscan.Totals
	Maps   []architectureMap
	// Undrawn counts the architectures past maxMaps.
	Undrawn int
	// Unmatched are the central policy's names and globs that match no repository. Only an admin sees enough to tell.
	Unmatched []fact.RepoPattern
}

// An architectureMap is one architecture, with the calls of every repository under it.
type architectureMap struct {
	Home    string
	Diagram diagram.Diagram
	Agreed  int
	// Drift are the links on which the architecture and the code disagree.
	Drift []drift
}

type drift struct{ From, To, State string }

// surveyed lists the repositories that the viewer may see. Someone is looking, so a survey that is due starts now.
func (r *request) surveyed() ([]branchscan.Repository, error) {
	repos, err := r.console.Surveys.Repositories(r.Context(), r.Tenant, r.Repos())
	if err == nil && slices.ContainsFunc(repos, func(repo branchscan.Repository) bool { return repo.Behind }) {
		err = r.console.Surveys.StartDue(r.Context(), r.Tenant)
	}
	return repos, err
}

func (c *console) repositories(r *request) error {
	all, err := r.surveyed()
	if err != nil {
		return err
	}
	orders := []string{"name", "most_violations", "least_protected"}
	words, governance := r.searched(), r.text("policy")
	found := slices.DeleteFunc(slices.Clone(all), func(repo branchscan.Repository) bool {
		return !is(governance, string(repo.Governance())) || !words.finds(0, repo.FullName)
	})
	switch r.oneOf("sort", orders...) {
	case "most_violations":
		slices.SortStableFunc(found, func(a, b branchscan.Repository) int {
			return cmp.Compare(len(b.Verdict.Findings), len(a.Verdict.Findings))
		})
	case "least_protected":
		slices.SortStableFunc(found, func(a, b branchscan.Repository) int { return cmp.Compare(a.Protection(), b.Protection()) })
	}
	page := repositoriesPage{Totals: branchscan.Total(all)}
	page.Filters = []filter{choices("policy", "Policy", branchscan.Enforced, branchscan.Observed, branchscan.Ungoverned, branchscan.Unsurveyed), sorting(orders...)}
	page.Rows, page.Pager = paginate(r, found)
	page.draw(all)
	if r.Admin {
		page.Unmatched = c.Surveys.Unmatched(all)
	}
	return r.show("estate", "Repositories", page)
}

// draw maps the architectures of the page's repositories.
func (p *repositoriesPage) draw(all []branchscan.Repository) {
	links := map[string][]chain.Link{}
	for _, repo := range p.Rows {
		links[repo.Home] = nil
	}
	for _, repo := range all {
		if known, isShown := links[repo.Home]; isShown {
			links[repo.Home] = append(known, repo.Links...)
		}
	}
	maps.DeleteFunc(links, func(_ string, found []chain.Link) bool { return len(found) == 0 })
	homes := slices.Sorted(maps.Keys(links))
	p.Undrawn = max(len(homes)-maxMaps, 0)
	for _, home := range homes[:len(homes)-p.Undrawn] {
		p.Maps = append(p.Maps, mapOf(home, branchscan.Merge(links[home])))
	}
}

var driftStates = map[diagram.Style]string{diagram.Offending: "undeclared", diagram.Doubtful: "review", diagram.Unused: "no call found"}

func mapOf(home string, links []chain.Link) architectureMap {
	m := architectureMap{Home: home}
	for _, link := range links {
		m.Diagram.Boxes = append(m.Diagram.Boxes, diagram.Box(link.From), diagram.Box(link.To))
		m.Diagram.Arrows = append(m.Diagram.Arrows, diagram.Arrow{From: link.From.Name, To: link.To.Name, Style: styleOf(link)})
	}
	worstFirst := slices.SortedStableFunc(slices.Values(m.Diagram.Arrows), func(a, b diagram.Arrow) int { return cmp.Compare(a.Style, b.Style) })
	for _, arrow := range worstFirst {
		if state, differs := driftStates[arrow.Style]; differs {
			m.Drift = append(m.Drift, drift{arrow.From, arrow.To, state})
		}
	}
	m.Agreed = len(links) - len(m.Drift)
	return m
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

func (c *console) surveyNow(r *request) (outcome, error) {
	if err := c.Surveys.SurveyAll(r.Context(), r.Tenant); err != nil {
		return outcome{}, err
	}
	return withNotice(r.Path("estate"), good, "Every repository is in line for a survey.", "Reload to see them arrive.")
}
