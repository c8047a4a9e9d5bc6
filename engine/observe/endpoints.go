package observe

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// observeEndpoints finds the calls in the changed files. Where the change can
// move a call that is written elsewhere, it finds all the calls of that node.
func (o *observation) observeEndpoints() {
	if o.Scope == Engaged {
		each(len(o.changes), func(i int) { o.extendReach(o.changes[i]) })
	}
	base, head := o.localEndpoints()
	// Only a search shows that a flow's last call is gone, and what the node's constants then suggest.
	o.reach.add(false, append(losingCalls(base, head), losingAddresses(base, head)...)...)
	nodes := slices.DeleteFunc(o.head.Components(), func(node string) bool { return !o.reach.holds(node) })
	nodes = slices.Compact(nodes)
	searched, local := o.search(nodes), [2][]ownedEndpoints{base, head}
	for i, side := range [2]*fact.Side{&o.snapshot.Base, &o.snapshot.Head} {
		if len(nodes) > 0 {
			side.Searched, side.Endpoints = nodes, searched[i]
		}
		for _, found := range local[i] {
			if !o.reach.holds(found.node) {
				side.Endpoints = append(side.Endpoints, found.endpoints...)
			}
		}
	}
}

// localEndpoints finds the calls that an edit bears on in its own file, unless its node is to be searched.
func (o *observation) localEndpoints() (base, head []ownedEndpoints) {
	alone := func(f *file) bool { return f.isCode() && !o.reach.holds(f.node()) }
	return collect(o, func(c change) bool { return alone(c.latest()) && o.movesOwnCalls(c) }, func(f *file) []ownedEndpoints {
		if !alone(f) {
			return nil
		}
		return []ownedEndpoints{{f.node(), f.side.resolver().EndpointsIn(f.path)}}
	})
}

// losingAddresses returns the nodes that have more unresolved calls in the head.
func losingAddresses(base, head []ownedEndpoints) []string {
	gained := map[string]int{}
	for side, all := range [2][]ownedEndpoints{base, head} {
		for _, found := range all {
			for _, e := range found.endpoints {
				if e.Grade == fact.Unresolved {
					gained[found.node] += 2*side - 1
				}
			}
		}
	}
	maps.DeleteFunc(gained, func(_ string, count int) bool { return count <= 0 })
	return slices.Collect(maps.Keys(gained))
}

// ownedEndpoints are the calls written in one file of a node.
type ownedEndpoints struct {
	node      string
	endpoints []fact.Endpoint
}

// losingCalls returns the nodes that have fewer calls to some host in the head.
func losingCalls(base, head []ownedEndpoints) []string {
	type call struct {
		node, host string
		port       int
	}
	kept := map[call]bool{}
	for _, found := range head {
		for _, e := range found.endpoints {
			kept[call{found.node, e.Host, e.Port}] = true
		}
	}
	var nodes []string
	for _, found := range base {
		if slices.ContainsFunc(found.endpoints, func(e fact.Endpoint) bool { return !kept[call{found.node, e.Host, e.Port}] }) {
			nodes = append(nodes, found.node)
		}
	}
	return nodes
}

// search returns every call of the nodes, on the base and on the head.
func (o *observation) search(nodes []string) [2][]fact.Endpoint {
	n := len(nodes)
	found := make([][]fact.Endpoint, 2*n)
	each(2*n, func(i int) {
		if side := [2]*side{o.base, o.head}[i%2]; side == o.head || !o.snapshot.Standing {
			found[i%2*n+i/2] = o.ours(nodes[i/2], side.resolver().Endpoints(nodes[i/2]))
		}
	})
	return [2][]fact.Endpoint{slices.Concat(found[:n]...), slices.Concat(found[n:]...)}
}

// ours leaves out the calls that this repository has no part in: those of a node
// with no code here that only a deployment repository shows.
func (o *observation) ours(node string, endpoints []fact.Endpoint) []fact.Endpoint {
	if len(o.index.Roots(node)) > 0 {
		return endpoints
	}
	isHere := func(step fact.Step) bool { return !strings.HasPrefix(step.Path, mount) }
	return slices.DeleteFunc(slices.Clone(endpoints), func(e fact.Endpoint) bool {
		return strings.HasPrefix(e.Path, mount) && !slices.ContainsFunc(e.Trace, isHere)
	})
}
