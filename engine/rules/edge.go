package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// An Edge is a call that leaves a node, with both ends bound to the architecture.
type Edge struct {
	fact.Endpoint
	From string
	// To is empty when the destination is no node, or is unresolved.
	To string
	// Guess marks a To that rests on a name, or on a port alone. It never refuses.
	Guess bool
	// Database marks a To that is one.
	Database bool
	// Declared reports whether the architecture lets From call To at all.
	Declared bool
	// Relationships are those that declare the call. A container needs none to
	// call its own parts, nor does a node to reach an asset that it is granted.
	Relationships []fact.Relationship
}

// Target is the node at the far end or, failing that, the host.
func (e Edge) Target() string { return cmp.Or(e.To, e.Host) }

func (e Edge) undeclared() bool { return e.To != "" && !e.Declared }

// Bind makes edges of endpoints, in order. It leaves out calls from code that
// belongs to no node, calls of a node to itself, and the local default of a
// call whose deployed address is known.
func Bind(x *policy.Index, endpoints []fact.Endpoint) []Edge {
	type call struct {
		path, caller, shape string
		line                int
	}
	callOf := func(e Edge) call { return call{e.Path, e.From, e.Shape, e.Line} }
	var edges []Edge
	deployed := map[call]bool{}
	for _, endpoint := range endpoints {
		edge := bind(x, endpoint)
		if edge.Grade == fact.Resolved && !fact.IsLocal(edge.Host) {
			deployed[callOf(edge)] = true
		}
		if edge.From != "" && edge.From != edge.To {
			edges = append(edges, edge)
		}
	}
	return slices.DeleteFunc(edges, func(e Edge) bool {
		isLocal, isUnbound := e.Host != "" && fact.IsLocal(e.Host), e.To == "" || e.Guess
		return isLocal && isUnbound && deployed[callOf(e)]
	})
}

func bind(x *policy.Index, endpoint fact.Endpoint) Edge {
	edge := Edge{Endpoint: endpoint, From: partyOf(x, endpoint.Caller)}
	if edge.From == "" {
		return edge
	}
	candidates, sure := calleesOf(x, endpoint)
	if len(candidates) == 0 && mayBeSelf(x.Node(edge.From), endpoint) || slices.Contains(candidates, edge.From) {
		edge.To = edge.From
		return edge
	}
	// Of several nodes at one address, the call is taken to mean a declared one.
	if i := slices.IndexFunc(candidates, func(to string) bool { return edge.to(x, to).Declared }); i >= 0 {
		edge = edge.to(x, candidates[i])
	} else if len(candidates) == 1 || len(candidates) > 1 && sure {
		edge = edge.to(x, candidates[0])
	}
	edge.Guess = edge.To != "" && (!sure || endpoint.Grade != fact.Resolved)
	return edge
}

// to returns the edge with its far end at a node.
func (e Edge) to(x *policy.Index, node string) Edge {
	callee := x.Node(node)
	e.To = node
	usedAsDatabase := e.Client == fact.Database && callee != nil && callee.Type != "service"
	e.Database = x.IsDatabase(node) || usedAsDatabase
	e.Relationships = x.Between(e.From, node)
	// Architects often draw a store or a queue the way its data flows.
	if len(e.Relationships) == 0 && (e.Database || e.Client == fact.Broker) {
		e.Relationships = slices.DeleteFunc(x.Between(node, e.From), func(r fact.Relationship) bool { return r.From != node })
	}
	e.Declared = len(e.Relationships) > 0 || x.Composes(e.From, node) || x.OpensHolder(e.From, node)
	return e
}

// partyOf returns the node that owns a caller's code or, failing that, has its name.
func partyOf(x *policy.Index, caller fact.Party) string {
	if caller.Path != "" {
		if node := x.Owner(caller.Path, caller.Symbol); node != "" {
			return node
		}
	}
	return nodeNamed(x, caller.Names)
}

// calleesOf returns the nodes that a call may reach. They are not sure when only
// a port on the local machine points to them.
func calleesOf(x *policy.Index, e fact.Endpoint) (nodes []string, sure bool) {
	port := cmp.Or(e.Port, usualPort(e.Scheme))
	if e.Host != "" {
		if nodes := x.NodesAt(e.Host, port); len(nodes) == 1 || len(nodes) > 1 && e.Callee == nil {
			return nodes, true
		}
	}
	if e.Callee != nil {
		// The name comes first: a database's image may be built in a service's folder.
		if node := nodeNamed(x, e.Callee.Names); node != "" {
			return []string{node}, true
		}
		if e.Callee.Path != "" && x.Owner(e.Callee.Path, e.Callee.Symbol) != "" {
			return []string{x.Owner(e.Callee.Path, e.Callee.Symbol)}, true
		}
		return x.NodesAt(e.Host, port), true
	}
	if fact.IsLocal(e.Host) && port != 0 {
		return x.NodesOnPort(port), false
	}
	return nil, false
}

func nodeNamed(x *policy.Index, names []string) string {
	for _, name := range names {
		if nodes := x.NodesAt(strings.ToLower(name), 0); len(nodes) == 1 {
			return nodes[0]
		}
	}
	return ""
}

// mayBeSelf reports whether a call to the local machine that matches no node is
// best read as a node calling itself: it speaks a service's protocol, on a port
// that the architecture does not rule out. A browser has no server of its own.
func mayBeSelf(caller *fact.Node, e fact.Endpoint) bool {
	isLocal := e.Host != "" && fact.IsLocal(e.Host) && e.Callee == nil
	callsService := e.Client == fact.HTTP || e.Client == fact.GRPC
	if !isLocal || !callsService || caller == nil {
		return false
	}
	declaresPorts := slices.ContainsFunc(caller.Interfaces, func(i fact.Interface) bool { return i.Port != 0 })
	return e.Port == 0 || !declaresPorts && caller.Type != "webclient"
}
