package observe

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// observeEndpoints finds the calls in the changed files. Where the change can
// move a call that is written elsewhere, it finds all the calls of that node.
func (o *observation) observeEndpoints() {
	sides := [2]*fact.Side{&o.snapshot.Base, &o.snapshot.Head}
	whole := o.affectedNodes()
	var local [2][]ownedEndpoints
	alone := func(f *file) bool { return f.isCode() && !whole[f.node()] }
	movesCalls := func(c change) bool { return alone(c.latest()) && o.movesOwnCalls(c) }
	local[0], local[1] = collect(o, movesCalls, func(f *file) []ownedEndpoints {
		if !alone(f) {
			return nil
		}
		return []ownedEndpoints{{f.node(), f.side.resolver().EndpointsIn(f.path)}}
	})
	// Only a search shows that a flow's last call is gone, and what the node's constants then suggest.
	for _, node := range append(losingCalls(local[0], local[1]), losingAddresses(local[0], local[1])...) {
		whole[node] = node != ""
	}
	maps.DeleteFunc(whole, func(_ string, searched bool) bool { return !searched })
	nodes := slices.Sorted(maps.Keys(whole))
	searched := o.search(nodes)
	for i, side := range sides {
		side.Searched, side.Endpoints = nodes, searched[i]
		for _, found := range local[i] {
			if !whole[found.node] {
				side.Endpoints = append(side.Endpoints, found.endpoints...)
			}
		}
	}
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

// affectedNodes returns the nodes whose calls may move though their text stays.
func (o *observation) affectedNodes() map[string]bool {
	var found reach
	found.add(o.Scope != Engaged, o.linking...)
	each(len(o.changes), func(i int) { o.extend(&found, o.changes[i]) })
	affected := map[string]bool{}
	for _, node := range o.policy.Nodes {
		affected[node.ID] = found.holds(node.ID)
	}
	return affected
}

// noteLink notes a new import of shared code, or of a file with a client in it.
// Either may call somewhere new though the importer shows no address.
func (o *observation) noteLink(imported fact.Import) {
	node, target := o.head.Component(imported.Path), o.head.file(imported.Target)
	if node == "" || slices.Contains(o.linking, node) {
		return
	}
	if owner := target.node(); owner == "" || owner == node && target.connects() {
		o.linking = append(o.linking, node)
	}
}

// A reach is the nodes that a change can affect. It is safe for concurrent use.
type reach struct {
	nodes sync.Map
	all   atomic.Bool
}

func (r *reach) add(all bool, nodes ...string) {
	r.all.CompareAndSwap(false, all)
	for _, node := range nodes {
		r.nodes.Store(node, true)
	}
}

func (r *reach) holds(node string) bool {
	_, held := r.nodes.Load(node)
	return held || r.all.Load()
}

// extend adds the nodes that one changed file can affect.
func (o *observation) extend(r *reach, c change) {
	if o.Scope != Engaged {
		return
	}
	if c.latest().isManifest() {
		nodes, all := settings.Affected(o.base.resolver().Settings(), o.head.resolver().Settings(), c.latest().path)
		r.add(all, nodes...)
	}
	if !c.latest().isCode() {
		return
	}
	node := c.head.node()
	for _, bearing := range settings.Bearings {
		if bears(bearing, c) {
			r.add(bearing.OnAll, node)
		}
	}
	exports := o.differs(func(f *file) bool { return f.signs().Exports() }, resolve.Exports)
	// Once a node is to be searched, its other files need not say so too.
	// Any node may link code that belongs to none, and make its calls.
	if !r.holds(node) && (near(exports)(c) || o.isShared(c.head) && o.movesOwnCalls(c)) {
		r.add(node == "", node)
	}
}

// isShared reports a file whose calls may be another node's than its own.
func (o *observation) isShared(f *file) bool { return f.node() == "" || o.index.Symbols(f.path) != nil }

// bears reports whether an edit of source changes what it shows the settings.
func bears(b settings.Bearing, c change) bool {
	shows := either(func(f *file) bool { return b.Shows(f.path, f.code()) })
	if b.Digest == nil {
		return shows(c)
	}
	return near(func(c change) bool { return shows(c) && b.Digest(c.base.summary()) != b.Digest(c.head.summary()) })(c)
}

// movesOwnCalls reports whether an edit bears on a call in its own file.
func (o *observation) movesOwnCalls(c change) bool {
	return wide(o.differs((*file).connects, resolve.Footprint))(c)
}

// differs returns the gate that opens if the two sides have another digest of
// something. It parses them only if the text of one shows signs of that.
func (o *observation) differs(shows func(*file) bool, digest func(*catalog.Catalog, *summary.File) string) gate {
	return func(c change) bool {
		if !either(shows)(c) {
			return false
		}
		var digests [2]string
		each(len(digests), func(i int) {
			if parsed := c.sides()[i].summary(); parsed != nil {
				digests[i] = digest(o.catalog, parsed)
			}
		})
		return digests[0] != digests[1]
	}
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
