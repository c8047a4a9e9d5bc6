package resolve

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A finding is an endpoint together with where it came from.
type finding struct {
	fact.Endpoint
	// from is the client call, and supplier the call at the endpoint's site if that is another.
	from     *clientCall
	supplier ref
	// weak marks one that gives way to any better one at its site.
	weak bool
	// configured marks one whose address is a setting.
	configured bool
	// replaces is the call that opened a generated client's channel.
	replaces fact.Site
}

// A spot is one call among those on a line.
type spot struct {
	fact.Site
	start int
}

// endpoints keeps the best findings at each site, once each and in order.
func (e *evaluator) endpoints(found []finding) []fact.Endpoint {
	found = withoutWeak(found)
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Host, b.Host), cmp.Compare(b.Grade, a.Grade),
			cmp.Compare(b.Scheme, a.Scheme), cmp.Compare(b.Port, a.Port))
	})
	type call struct {
		spot
		host string
		port int
	}
	var endpoints []fact.Endpoint
	seen := map[call]bool{}
	for _, f := range found {
		exact, sameHost := call{f.spot(), f.Scheme + "://" + f.Host, f.Port}, call{f.spot(), f.Host, 0}
		saysLess := f.Grade == fact.Guessed || f.Scheme == "" && f.Port == 0
		if seen[exact] || seen[sameHost] && saysLess {
			continue
		}
		seen[exact], seen[sameHost] = true, true
		if f.Caller.Names == nil {
			f.Caller = fact.Party{Path: f.Path, Symbol: f.Symbol}
		}
		endpoints = append(endpoints, f.Endpoint)
	}
	return endpoints
}

// withoutWeak drops the weak findings of a call that has a host, or that a generated client replaces.
func withoutWeak(found []finding) []finding {
	firm, replaced := map[spot]bool{}, map[fact.Site]bool{}
	for _, f := range found {
		firm[f.spot()], replaced[f.replaces] = firm[f.spot()] || !f.weak && f.Host != "", true
	}
	return slices.DeleteFunc(found, func(f finding) bool { return f.weak && (firm[f.spot()] || replaced[f.Site]) })
}

func (f finding) spot() spot {
	switch {
	case f.supplier.unit != nil:
		return spot{f.Site, f.supplier.unit.Calls[f.supplier.index].Start}
	case f.from != nil && f.from.at.unit.path == f.Path:
		return spot{f.Site, f.from.call.Start}
	}
	return spot{Site: f.Site}
}
