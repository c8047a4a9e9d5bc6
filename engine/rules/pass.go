package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// A Pass is what the rules see of one side.
type Pass struct {
	Snapshot *fact.Snapshot
	// Side holds the facts under judgement. For a [Change] rule it is the head.
	Side *fact.Side
	// Policy is the policy that judges.
	Policy *policy.Index

	rule         *Rule
	edges        map[*fact.Side][]Edge
	assetUses    []AssetUse
	controls     map[string][]fact.Control
	nodeControls map[string][]fact.Control
	violations   []Violation
}

// A Violation is what a rule reports. Package decide makes it a finding.
type Violation struct {
	// Rule and Severity default to those of the rule that reports.
	Rule     string
	Severity fact.Severity
	// Unsure marks one that rests on a guess, and so at most asks for review.
	Unsure bool
	// Control is the control that was broken, where Rule is not its id, and Clauses
	// are those that it bears on.
	Control string
	Clauses []fact.Clause

	Node         string
	Relationship string
	// Target is the node or host at the far end of a call.
	Target string
	// Subject is what else makes it this violation, such as the field logged.
	// With Rule, Node and Target it must not depend on where the code stands.
	Subject string
	// Shape tells violations of one subject apart by how they are written,
	// whatever their layout. For a whole file it follows the content.
	Shape string

	Site  fact.Site
	Trace []fact.Step
	// Summary and Guidance name things and never quote a value, which may be secret.
	Summary  string
	Guidance string
}

// Run applies the rules of one scope, and returns their violations in order.
func (p *Pass) Run(scope Scope) []Violation {
	p.violations = nil
	controlsOnly := p.Policy.Policy().UnderBaseline.ControlsOnly
	for _, rule := range All() {
		if isOff := controlsOnly && rule.Architectural; rule.Scope == scope && !isOff {
			p.rule = rule
			rule.Run(p)
		}
	}
	return p.violations
}

// Report records a violation of the rule that is running.
func (p *Pass) Report(v Violation) {
	v.Rule = cmp.Or(v.Rule, p.rule.ID)
	v.Severity = cmp.Or(v.Severity, p.rule.Severity)
	v.Guidance = cmp.Or(v.Guidance, p.rule.Fix)
	v.Summary += cite(v.Clauses)
	p.violations = append(p.violations, v)
}

// Edges returns a side's calls, bound to the nodes of the policy that judges.
func (p *Pass) Edges(side *fact.Side) []Edge {
	edges, ok := p.edges[side]
	if !ok {
		edges = Bind(p.Policy, side.Endpoints)
		slices.SortStableFunc(edges, byPlaceAndAddress)
		if p.edges == nil {
			p.edges = map[*fact.Side][]Edge{}
		}
		p.edges[side] = edges
	}
	return edges
}

func byPlaceAndAddress(a, b Edge) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port), cmp.Compare(a.Scheme, b.Scheme))
}

// NodeAt returns the id of the node that owns a place, or "" for none.
func (p *Pass) NodeAt(site fact.Site) string {
	return p.Policy.Owner(site.Path, site.Symbol)
}

// nodeOf is NodeAt for a fact that may lie in ignored code, which answers to the
// node of the file that imports it.
func (p *Pass) nodeOf(site fact.Site, importer string) string {
	if node := p.NodeAt(site); node != "" || importer == "" {
		return node
	}
	return p.Policy.Owner(importer, "")
}

// controlsOf returns the controls that bind a node.
func (p *Pass) controlsOf(node string) []fact.Control {
	return cached(&p.controls, node, p.Policy.Controls)
}

// nodeControlsOf is controlsOf without those on relationships and flows.
func (p *Pass) nodeControlsOf(node string) []fact.Control {
	return cached(&p.nodeControls, node, p.Policy.NodeControls)
}

func cached[V any](cache *map[string]V, key string, compute func(string) V) V {
	value, ok := (*cache)[key]
	if !ok {
		if *cache == nil {
			*cache = map[string]V{}
		}
		value = compute(key)
		(*cache)[key] = value
	}
	return value
}

// reportEdges reports what judge makes of each call of the side, if anything.
// A call whose addresses in several profiles are wrong in the same way is one
// violation.
func (p *Pass) reportEdges(judge func(Edge) (Violation, bool)) {
	seen := map[[7]string]bool{}
	for _, edge := range p.Edges(p.Side) {
		v, ok := judge(edge)
		if !ok {
			continue
		}
		v.Node, v.Target = edge.From, edge.Target()
		v.Site, v.Trace, v.Shape = edge.Site, edge.Trace, edge.Shape
		key := [...]string{v.Site.Repo, v.Site.Path, strconv.Itoa(v.Site.Line), v.Shape, v.Node, v.Target, v.Subject}
		if !seen[key] {
			seen[key] = true
			p.Report(v)
		}
	}
}
