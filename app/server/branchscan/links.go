package branchscan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// linksOf lists the calls in a repository, and the relationships that it answers
// for: those that it declares, and those of its nodes that have no call.
func linksOf(s *fact.Snapshot) []chain.Link {
	if s.Base.Policy.UnderBaseline.ControlsOnly {
		return nil // no architecture says what its calls should be
	}
	index, graph := policy.NewIndex(s.Base.Policy, s.Repo), adopt.GraphOf(s)
	end := func(id string) chain.End { return chain.End{Name: id, Type: cmp.Or(index.Node(id), &fact.Node{}).Type} }
	var links []chain.Link
	elsewhere := map[string]bool{}
	for _, m := range s.Base.Policy.Mapping {
		elsewhere[m.Node] = len(index.Roots(m.Node)) == 0
	}
	for _, edge := range graph.Edges {
		if edge.Declared && elsewhere[edge.From] {
			continue // a setting here does not show that the code there reads it
		}
		links = append(links, chain.Link{From: end(edge.From), To: end(edge.To), Declared: edge.Declared, Observed: true, Doubtful: edge.Guess})
	}
	// Of a pair's reading and writing, Merge keeps the first: the undeclared one.
	for _, declared := range []bool{false, true} {
		for _, a := range graph.Accesses {
			if a.Declared == declared {
				links = append(links, chain.Link{From: end(a.From), To: end(a.To), Declared: declared, Observed: true, Doubtful: a.Guess})
			}
		}
	}
	for _, call := range graph.Unknown {
		links = append(links, chain.Link{From: end(call.From), To: chain.End{Name: call.Host}, Observed: true, Doubtful: true})
	}
	for _, r := range graph.Unused {
		links = append(links, chain.Link{From: end(r.From), To: end(r.To), Declared: true})
	}
	for _, r := range s.Base.Policy.Relationships {
		// Of a node whose code is here, the graph has said all.
		if r.Site.Repo == "" && (r.Kind == fact.Interacts || r.Kind == fact.Connects && len(index.Roots(r.From)) == 0) {
			links = append(links, chain.Link{From: end(r.From), To: end(r.To), Declared: true})
		}
	}
	return Merge(links)
}

// Merge makes one link of those between the same ends.
func Merge(links []chain.Link) []chain.Link {
	byEnds := map[[2]string]chain.Link{}
	for _, link := range links {
		ends := [2]string{link.From.Name, link.To.Name}
		if known := byEnds[ends]; !known.Observed || link.Observed && known.Doubtful {
			byEnds[ends] = link
		}
	}
	return slices.SortedFunc(maps.Values(byEnds), func(a, b chain.Link) int {
		return cmp.Or(cmp.Compare(a.From.Name, b.From.Name), cmp.Compare(a.To.Name, b.To.Name))
	})
}
