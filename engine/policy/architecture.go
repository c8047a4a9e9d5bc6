package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm"
	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// An architecture is one CALM document that the policy enforces.
type architecture struct {
	calm.Architecture
	file *file
	// id, paths and pattern are what the config says about it, if anything.
	id      string
	paths   []string
	pattern *document.Value
	// nested marks the detailed architecture of a node, which may describe its
	// neighbours again.
	nested bool
	// controls are those on its root.
	controls []fact.Control
}

func (l *loader) readArchitecture(a *architecture) {
	f := a.file
	switch {
	case slices.ContainsFunc(l.architectures, func(other *architecture) bool { return other.file == f }):
		return
	case f.fault != nil:
		l.reportAt(architectureUnreadable, f.site(f.fault.Line), "%s", f.fault.Cause)
		return
	case !f.root.Find("nodes").Is(document.Array):
		l.reportAt(architectureUnreadable, f.site(1), "%s is not a CALM architecture: it has no list of nodes", f.path)
		return
	}
	a.Architecture = calm.Read(f.root)
	l.architectures = append(l.architectures, a)
	l.follow(f.root.Get("$schema"), fact.PatternDocument)
	l.follow(a.pattern, fact.PatternDocument)
	a.controls = l.readControls(f.root, a.Controls)
	l.policy.Nodes = slices.Grow(l.policy.Nodes, len(a.Nodes))
	l.policy.Relationships = slices.Grow(l.policy.Relationships, len(a.Relationships))
	for _, node := range a.Nodes {
		l.addNode(node, a.nested)
	}
	for i := range a.Relationships {
		l.addRelationship(&a.Relationships[i], a.nested)
	}
	for _, flow := range a.Flows {
		l.addFlow(flow)
	}
}

// placeRootControls binds everything to the root of a lone architecture. Among
// several, a root binds the nodes of its own document; another team's root does
// not reach a node for which that team has only a stand-in.
func (l *loader) placeRootControls(r *repo, architectures []*architecture) {
	if len(architectures) == 1 {
		l.policy.Controls = architectures[0].controls
		return
	}
	for _, a := range architectures {
		for _, declared := range a.Nodes {
			i, known := l.nodes[declared.ID]
			if known && (a.file.repo == r || l.policy.Nodes[i].Site == l.site(declared.At)) {
				l.policy.Nodes[i].Controls = append(l.policy.Nodes[i].Controls, a.controls...)
			}
		}
	}
}

// readNested enforces a node's detailed architecture once the config maps code to
// a node that only that document declares. Such a node is part of its parent.
func (l *loader) readNested(r *repo, architectures []*architecture) {
	wanted := map[string]bool{}
	for _, entry := range mappingEntries(r.config.root.Find("mapping")) {
		id := cmp.Or(entry.Find("node").Scalar(), entry.Scalar())
		if _, known := l.nodes[id]; !known {
			wanted[id] = true
		}
	}
	for _, a := range architectures {
		for _, parent := range a.Nodes {
			if len(wanted) > 0 && parent.Detail.Is(document.String) {
				l.readDetail(r, parent, wanted)
			}
		}
	}
}

func (l *loader) readDetail(r *repo, parent calm.Node, wanted map[string]bool) {
	root, err := l.resolve(parent.Detail.Scalar(), parent.Detail, fact.ArchitectureDocument)
	if err != nil {
		return
	}
	parts := slices.DeleteFunc(calm.Read(root).Nodes, func(n calm.Node) bool { return !wanted[n.ID] })
	if len(parts) == 0 {
		return
	}
	child := &architecture{file: l.fileOf(root), nested: true}
	l.readArchitecture(child)
	for _, part := range parts {
		l.policy.Relationships = append(l.policy.Relationships, fact.Relationship{
			ID: parent.ID + "/details", Kind: fact.ComposedOf, From: parent.ID, To: part.ID, Controls: child.controls, Site: l.site(parent.Detail),
		})
	}
	l.readNested(r, []*architecture{child})
}

func (l *loader) addNode(n calm.Node, nested bool) {
	if n.ID == "" {
		l.report(architectureUnclear, n.At, "the node '%s' has no unique-id, so it is left out", n.Name)
		return
	}
	node := fact.Node{
		ID: n.ID, Name: n.Name, Type: n.Type, Classification: n.Classification,
		Hosts: []string{strings.ToLower(n.ID)}, Controls: l.readControls(n.At, n.Controls), Site: l.site(n.At),
	}
	for _, face := range n.Interfaces {
		node.Interfaces = append(node.Interfaces, fact.Interface(face))
		if face.Host != "" {
			node.Hosts = append(node.Hosts, face.Host)
		}
	}
	node.Hosts, node.Resources = union(node.Hosts), impliedResources(node)
	if n.Classification == "pii" {
		node.Controls = append(node.Controls, l.classifiedControl(n.At))
	}
	l.follow(n.Detail, fact.ArchitectureDocument)
	l.follow(n.Pattern, fact.PatternDocument)
	if i, repeated := l.nodes[n.ID]; repeated {
		l.mergeNode(&l.policy.Nodes[i], node, nested)
		return
	}
	l.nodes[n.ID] = len(l.policy.Nodes)
	l.policy.Nodes = append(l.policy.Nodes, node)
}

// mergeNode joins two declarations of one id. A document must declare every node
// that it connects to, so another team's node may appear as a bare stand-in;
// two documents that each describe it in their own way clash.
func (l *loader) mergeNode(first *fact.Node, second fact.Node, nested bool) {
	sameFile := first.Site.Repo == second.Site.Repo && first.Site.Path == second.Site.Path
	if isStandInFor(*first, second) && !isStandInFor(second, *first) {
		*first, second = second, *first
	}
	if !sameFile && !nested && !isStandInFor(second, *first) {
		l.reportAt(idClash, second.Site, "the node '%s' is declared differently in %s and %s; rename one, or make one a stand-in with no interfaces or controls of its own",
			second.ID, siteName(first.Site), siteName(second.Site))
	}
	first.Hosts = union(first.Hosts, second.Hosts)
	first.Classification = cmp.Or(first.Classification, second.Classification)
	first.Controls = append(first.Controls, second.Controls...)
	for _, face := range second.Interfaces {
		if !slices.Contains(first.Interfaces, face) {
			first.Interfaces = append(first.Interfaces, face)
		}
	}
}

// isStandInFor reports whether stub says nothing that full does not.
func isStandInFor(stub, full fact.Node) bool {
	for _, face := range stub.Interfaces {
		if !slices.Contains(full.Interfaces, face) {
			return false
		}
	}
	for _, control := range stub.Controls {
		if !slices.ContainsFunc(full.Controls, func(c fact.Control) bool { return c.Digest == control.Digest }) {
			return false
		}
	}
	return strings.HasPrefix(stub.Type, "external") || stub.Type == full.Type && document.Fold(stub.Name) == document.Fold(full.Name)
}

func siteName(site fact.Site) string {
	return placeOf(fact.Mapping{Repo: site.Repo, Path: site.Path})
}

func (l *loader) addRelationship(r *calm.Relationship, nested bool) {
	if r.Kind == "" {
		l.report(architectureUnclear, r.At, "the relationship '%s' does not say which nodes it joins, so it permits nothing", r.ID)
		return
	}
	if first, taken := l.relationships[r.ID]; !taken {
		l.relationships[r.ID] = r
	} else if sameEnds := first.From == r.From && slices.Equal(first.To, r.To); !sameEnds && !nested && first.At.Root() != r.At.Root() {
		l.report(relationshipClash, r.At, "the relationship '%s' joins other nodes in %s; rename one", r.ID, siteName(l.site(first.At)))
	}
	controls, site := l.readControls(r.At, r.Controls), l.span(r.At)
	for _, to := range r.To {
		relationship := fact.Relationship{
			ID: r.ID, Kind: fact.Relation(r.Kind), From: r.From, To: to,
			Protocol: r.Protocol, Interfaces: r.Interfaces, Controls: controls, Site: site,
		}
		l.qualify(&relationship, r)
		l.policy.Relationships = append(l.policy.Relationships, relationship)
	}
}

func (l *loader) addFlow(f calm.Flow) {
	flow := fact.Flow{ID: f.ID, Name: f.Name, Controls: l.readControls(f.At, f.Controls), Site: l.site(f.At)}
	for _, step := range f.Transitions {
		flow.Transitions = append(flow.Transitions, fact.Transition{
			Relationship: step.Relationship, Sequence: step.Sequence, Reverse: step.Reverse, Site: l.site(step.At),
		})
	}
	l.policy.Flows = append(l.policy.Flows, flow)
}
