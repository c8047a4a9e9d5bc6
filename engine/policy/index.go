package policy

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// An Index answers questions about a policy as it bears on one repository. It is
// pure, and safe for concurrent use. Callers must not change what it returns.
type Index struct {
	hasSymbols bool
	policy     *fact.Policy
	// documents are the policy's files here, and core its config and architectures.
	documents, core map[string]bool
	nodes           map[string]*fact.Node
	// mappings are keyed by the fixed part of their path, named by folder name.
	mappings, named map[string][]fact.Mapping
	byNode          map[string][]fact.Mapping
	hosts           map[string][]string
	wildcards       []string
	assetNames      []assetName
	// The relationships from a node, with an id, and that put a node in a container.
	from, byID, inside map[string][]fact.Relationship
	// flows are those in which a node takes part, and attached the controls on its
	// relationships and flows.
	flows    map[string][]*fact.Flow
	attached map[string][]fact.Control
}

// NewIndex indexes p for the repository of that name. A nil policy declares nothing.
func NewIndex(p *fact.Policy, repo string) *Index {
	if p == nil {
		p = &fact.Policy{}
	}
	x := &Index{
		policy: p, documents: map[string]bool{}, core: map[string]bool{}, nodes: make(map[string]*fact.Node, len(p.Nodes)),
		mappings: map[string][]fact.Mapping{}, named: map[string][]fact.Mapping{}, byNode: map[string][]fact.Mapping{},
		hosts: map[string][]string{}, flows: map[string][]*fact.Flow{}, attached: map[string][]fact.Control{},
		from: map[string][]fact.Relationship{}, inside: map[string][]fact.Relationship{}, byID: map[string][]fact.Relationship{},
	}
	for _, d := range p.Documents {
		x.documents[d.Path] = x.documents[d.Path] || d.Repo == ""
		if d.Repo == "" && (d.Kind == fact.ConfigDocument || d.Kind == fact.ArchitectureDocument) {
			x.core[d.Path] = true
		}
	}
	for i := range p.Nodes {
		x.addNode(&p.Nodes[i])
		x.addResources(&p.Nodes[i])
	}
	for _, r := range p.Relationships {
		x.addRelationship(r)
	}
	for i := range p.Flows {
		x.addFlow(&p.Flows[i])
	}
	for _, m := range p.Mapping {
		if m.Repo == "" || strings.EqualFold(m.Repo, repo) {
			x.addMapping(m)
		}
	}
	return x
}

func (x *Index) addRelationship(r fact.Relationship) {
	x.from[r.From], x.byID[r.ID] = append(x.from[r.From], r), append(x.byID[r.ID], r)
	if r.Kind == fact.ComposedOf || r.Kind == fact.DeployedIn {
		x.inside[r.To] = append(x.inside[r.To], r)
	}
	if len(r.Controls) > 0 {
		x.attached[r.From] = append(x.attached[r.From], r.Controls...)
		x.attached[r.To] = append(x.attached[r.To], r.Controls...)
	}
}

func (x *Index) addFlow(flow *fact.Flow) {
	var nodes []string
	for _, step := range flow.Transitions {
		for _, r := range x.byID[step.Relationship] {
			nodes = append(nodes, r.From, r.To)
		}
	}
	for _, node := range union(nodes) {
		x.flows[node], x.attached[node] = append(x.flows[node], flow), append(x.attached[node], flow.Controls...)
	}
}

// Policy is the policy that was indexed.
func (x *Index) Policy() *fact.Policy { return x.policy }

// IsPolicy reports whether a file is part of the policy, or is named as one that is.
func (x *Index) IsPolicy(file string) bool { return x.documents[file] || MayBePolicy(file) }

// IsCore reports whether a file is the policy's config or an architecture, and so nothing else.
func (x *Index) IsCore(file string) bool { return x.core[file] }

// MayChangePolicy also counts the files whose $id could answer a reference. Only
// an [Audit] of both sides tells whether one does.
func (x *Index) MayChangePolicy(file string) bool {
	return x.IsPolicy(file) || slices.ContainsFunc(x.policy.Sought, func(url string) bool { return mayHoldID(file, url) })
}

// Node returns the node with that id, or nil.
func (x *Index) Node(id string) *fact.Node { return x.nodes[id] }

// Relationships returns those with that id: several, if it lists several nodes.
func (x *Index) Relationships(id string) []fact.Relationship { return x.byID[id] }

// From returns the relationships of every kind that start at the node itself.
func (x *Index) From(node string) []fact.Relationship { return x.from[node] }

// Flows returns the flows in which a node takes part.
func (x *Index) Flows(node string) []*fact.Flow { return x.flows[node] }

// IsDatabase reports whether a node is a store of data.
func (x *Index) IsDatabase(id string) bool {
	node := x.nodes[id]
	if node == nil {
		return false
	}
	switch kind := node.Type[strings.LastIndex(node.Type, ":")+1:]; kind {
	case "db", "datastore", "data-store", "rds", "aurora", "dynamodb", "cosmos-db", "cloud-sql":
		return true
	default:
		return strings.HasSuffix(kind, "database")
	}
}

// Composes reports whether whole is composed of part, directly or not.
func (x *Index) Composes(whole, part string) bool {
	return slices.Contains(x.enclosing(part, fact.ComposedOf)[1:], whole)
}

// enclosing returns the node itself, then its containers of the given kinds.
func (x *Index) enclosing(node string, kinds ...fact.Relation) []string {
	found, seen := []string{node}, map[string]bool{node: true}
	for i := 0; i < len(found); i++ {
		for _, r := range x.inside[found[i]] {
			if slices.Contains(kinds, r.Kind) && !seen[r.From] {
				found, seen[r.From] = append(found, r.From), true
			}
		}
	}
	return found
}

// Between returns the relationships that let one node call another. Those that
// name both nodes outrank those that a part inherits from what it composes.
//
// Nothing is inherited between parts of the same whole, or through deployed-in;
// and a relationship to a system reaches its services but not its databases.
func (x *Index) Between(from, to string) []fact.Relationship {
	return x.Permitting(from, to, fact.ViaCall)
}

// Permitting is [Index.Between] for calls or for imports.
func (x *Index) Permitting(from, to string, via fact.Via) []fact.Relationship {
	if direct := x.calls([]string{from}, []string{to}, via); direct != nil {
		return direct
	}
	callers, callees := x.enclosing(from, fact.ComposedOf), x.enclosing(to, fact.ComposedOf)
	apart := slices.DeleteFunc(slices.Clone(callers), func(id string) bool { return slices.Contains(callees, id) })
	callees = slices.DeleteFunc(callees, func(id string) bool {
		return slices.Contains(callers, id) || x.IsDatabase(to) && !x.IsDatabase(id)
	})
	return x.calls(apart, append(callees, x.components(to)...), via)
}

// components are the parts of a service that are reached at its address.
func (x *Index) components(service string) []string {
	var parts []string
	for _, r := range x.from[service] {
		whole, part := x.nodes[service], x.nodes[r.To]
		inService := r.Kind == fact.ComposedOf && whole != nil && whole.Type == "service"
		hasNoAddress := part != nil && len(part.Hosts) <= 1 // every node answers to its id
		if inService && hasNoAddress && !x.IsDatabase(r.To) {
			parts = append(parts, r.To)
		}
	}
	return parts
}

func (x *Index) calls(callers, callees []string, via fact.Via) []fact.Relationship {
	var found []fact.Relationship
	for _, caller := range callers {
		for _, r := range x.from[caller] {
			joins := r.Kind == fact.Connects || r.Kind == fact.Interacts
			permits := r.Via == "" || r.Via == via
			if joins && permits && slices.Contains(callees, r.To) {
				found = append(found, r)
			}
		}
	}
	return found
}
