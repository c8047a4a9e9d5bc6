package calls

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/deploy"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// A collector gathers the endpoints of one node.
type collector struct {
	*evaluator
	finder   *Finder
	found    []finding
	followed map[line]bool
	// reached has the nodes that the first counted findings lead to.
	reached map[string]bool
	counted int
}

func (f *Finder) findEndpoints(r *index.Reader, node string) []fact.Endpoint {
	g := &collector{evaluator: f.evaluator(r, node), finder: f, followed: map[line]bool{}, reached: map[string]bool{}}
	own := f.sinks.Having(r, index.KeyOf("sinks", node))
	for _, path := range own {
		for _, found := range g.findingsIn(path) {
			if g.owns(found.Site) {
				g.found = append(g.found, found)
			}
		}
	}
	for _, reached := range f.Sinks(r, node) {
		if slices.Contains(f.sinks.Ask(r, reached.Path), reached.ID) {
			g.enter(reached)
		}
	}
	g.found = append(g.found, g.configured(f.Deployment.Connections(r, node)...)...)
	g.addGuesses()
	return g.endpoints()
}

func (g *collector) findingsIn(path string) []finding {
	all := g.finder.findings.Ask(g.Reader, nodeKey(g.Node, path))
	for _, followed := range all.Followed {
		g.followed[followed] = true
	}
	return all.Found
}

// configured turns what config alone connects to into findings.
func (e *evaluator) configured(connections ...deploy.Connection) (found []finding) {
	for _, c := range connections {
		for _, a := range address.Parse(c.Address) {
			endpoint := fact.Endpoint{Site: c.Site, Shape: c.Shape, Trace: c.Trace, Client: cmp.Or(c.Client, a.Client(), fact.HTTP)}
			endpoint.Caller.Names = []string{e.Node}
			if a.Known() {
				found = append(found, finding{Endpoint: e.at(endpoint, a, "", ""), Weak: a.Local()})
			} else if a.Host != "" {
				endpoint.Grade = fact.Unresolved
				found = append(found, finding{Endpoint: e.atLikelyStore(endpoint, a, "", ""), Weak: true})
			}
		}
	}
	return found
}

// A spot is one call among those on a line.
type spot struct {
	fact.Site
	start int
}

func (f finding) spot() spot { return spot{f.Site, f.Start} }

// endpoints keeps the best findings at each site, once each and in order.
func (g *collector) endpoints() (endpoints []fact.Endpoint) {
	found := withoutWeak(g.found)
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Host, b.Host), cmp.Compare(b.Grade, a.Grade),
			cmp.Compare(b.Scheme, a.Scheme), cmp.Compare(b.Port, a.Port))
	})
	type call struct {
		spot
		host string
		port int
	}
	seen := map[call]bool{}
	for _, f := range found {
		exact, sameHost := call{f.spot(), f.Scheme + "://" + f.Host, f.Port}, call{f.spot(), f.Host, 0}
		saysLess := f.Grade == fact.Guessed || f.Scheme == "" && f.Port == 0
		if seen[exact] || seen[sameHost] && saysLess {
			continue
		}
		seen[exact], seen[sameHost] = true, true
		if f.Caller.Names == nil && g.owns(f.Site) {
			f.Caller = fact.Party{Path: f.Path, Symbol: f.Symbol}
		} else {
			f.Caller.Names = []string{g.Node}
		}
		endpoints = append(endpoints, f.Endpoint)
	}
	return endpoints
}

// withoutWeak drops the weak findings of a call that has a host, or that a generated client replaces.
func withoutWeak(found []finding) []finding {
	firm, replaced := map[spot]bool{}, map[fact.Site]bool{}
	for _, f := range found {
		firm[f.spot()], replaced[f.Replaces] = firm[f.spot()] || !f.Weak && f.Host != "", true
	}
	return slices.DeleteFunc(found, func(f finding) bool { return f.Weak && (firm[f.spot()] || replaced[f.Site]) })
}
