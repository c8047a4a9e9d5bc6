package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A term is one thing that a policy says. Comparing two policies is comparing
// their terms, which have no order and no layout.
type term struct {
	// label names it in plain words, and identifies it.
	label  string
	values []string
	effect effect
	// whole marks a thing that exists or does not, such as a node.
	whole bool
	// parent is the label of the whole that it belongs to. When that comes or
	// goes, its details are not listed one by one.
	parent string
	// details are the terms whose parent it is, and name what one is of its parent.
	details []*term
	name    string
	// note is said of a whole when it comes or goes.
	note string
	// holder is the part of the label that says what a control is written on.
	holder             string
	node, relationship string
	// sites are where it may be written, the likeliest first.
	sites []fact.Site
}

// An effect says which changes to a term let more through.
type effect int

const (
	permits   effect = iota // adding to it
	restricts               // taking from it
	confines                // adding to it or emptying it, since empty means anything
	ranks                   // lowering it
	orders                  // taking from it or reordering it; its one value is the list, joined by orderSign
	unknown                 // any change might
)

const orderSign = " > "

type terms map[string]*term

func (ts terms) add(t term, values ...string) {
	if ts[t.label] == nil {
		ts[t.label] = &t
	}
	ts[t.label].values = append(ts[t.label].values, slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })...)
}

// detail adds one property of a whole.
func (ts terms) detail(whole term, name string, e effect, values ...string) {
	whole.name = name
	whole.parent, whole.label, whole.effect, whole.whole = whole.label, name+" of "+whole.label, e, false
	ts.add(whole, values...)
}

func termsOf(p *fact.Policy, rules []string) terms {
	ts := terms{}
	ts.addNodes(p)
	ts.addRelationships(p)
	ts.addFlows(p)
	for _, c := range heldControls(p) {
		ts.addControl(c)
	}
	ts.addSettings(p, rules)
	ts.addMappings(p)
	ts.addClaims(p)
	for _, label := range sortedKeys(ts) {
		t := ts[label]
		if t.values = union(t.values); t.parent != "" {
			ts[t.parent].details = append(ts[t.parent].details, t)
		}
	}
	return ts
}

// contents sums up a whole.
func (t *term) contents() string {
	parts := slices.Clone(t.values)
	if t.note != "" {
		parts = append(parts, t.note)
	}
	for _, detail := range t.details {
		if text := detail.contents(); detail.whole && text != "" {
			parts = append(parts, text)
		} else if text != "" {
			parts = append(parts, strings.TrimPrefix(detail.name, "the ")+": "+listed(detail.values))
		}
	}
	return strings.Join(parts, "; ")
}

func (ts terms) addNodes(p *fact.Policy) {
	for _, n := range p.Nodes {
		node := term{label: nodeLabel(n.ID), whole: true, effect: unknown, node: n.ID, sites: []fact.Site{n.Site}}
		ts.add(node)
		ts.detail(node, "the type", unknown, n.Type)
		ts.detail(node, "the classification", restricts, n.Classification)
		node.sites = []fact.Site{n.Site, p.Settings["hosts"], p.Settings[""]}
		for _, i := range n.Interfaces {
			ts.detail(node, "the interfaces", unknown, describeInterface(i))
		}
		node.sites = []fact.Site{p.Settings["hosts"], n.Site, p.Settings[""]}
		ts.detail(node, "the hosts", unknown, n.Hosts...)
		node.sites = []fact.Site{p.Settings["resources"], n.Site, p.Settings[""]}
		for _, r := range n.Resources {
			// A new name takes an access from another asset, or from review.
			ts.detail(node, "the resources", unknown, r.String())
		}
	}
}

func describeInterface(i fact.Interface) string {
	address := i.Host
	if i.Port != 0 {
		address += ":" + strconv.Itoa(i.Port)
	}
	if address = strings.TrimSpace(i.Protocol + " " + address); address == "" {
		return i.ID
	}
	return i.ID + " (" + address + ")"
}

func nodeLabel(id string) string { return "the node '" + id + "'" }
func flowLabel(id string) string { return "the flow '" + id + "'" }

func relationshipLabel(r fact.Relationship) string {
	verb := "connects to"
	switch r.Kind {
	case fact.Interacts:
		verb = "interacts with"
	case fact.ComposedOf:
		verb = "is composed of"
	case fact.DeployedIn:
		verb = "hosts"
	case fact.Connects:
	}
	return fmt.Sprintf("the relationship '%s' (%s %s %s)", r.ID, r.From, verb, r.To)
}

// grantedBy lists what a relationship grants on a data asset at either end, as [Index.Grants] reads it.
func grantedBy(x *Index, r fact.Relationship) (granted []string) {
	joins := r.Kind == fact.Connects || r.Kind == fact.Interacts
	isGrant := joins && (x.IsAsset(r.From) || x.IsAsset(r.To))
	if !x.IsAsset(r.To) {
		r.Access = cmp.Or(r.Access, fact.Read)
	}
	for _, direction := range fact.ReadWrite.Each() {
		granted = append(granted, when(isGrant && r.Grants(direction), string(direction)))
	}
	return granted
}

func (ts terms) addRelationships(p *fact.Policy) {
	x := NewIndex(p, "")
	for _, r := range p.Relationships {
		t := term{label: relationshipLabel(r), whole: true, effect: permits, node: r.From, relationship: r.ID, sites: []fact.Site{r.Site}}
		// A part inherits its container's controls as well as its relationships.
		if r.Kind == fact.ComposedOf || r.Kind == fact.DeployedIn {
			t.effect = unknown
		}
		ts.add(t)
		ts.detail(t, "the protocol", confines, r.Protocol)
		ts.detail(t, "the interfaces", confines, r.Interfaces...)
		ts.detail(t, "the way of use", confines, string(r.Via))
		ts.detail(t, "the encryption", permits, when(r.MeshTLS, "by the mesh"))
		ts.detail(t, "the access", permits, grantedBy(x, r)...)
	}
}

func (ts terms) addFlows(p *fact.Policy) {
	for _, f := range p.Flows {
		flow := term{label: flowLabel(f.ID), whole: true, effect: restricts, sites: []fact.Site{f.Site}}
		ts.add(flow)
		for _, step := range f.Transitions {
			ts.detail(flow, "the steps", restricts, fmt.Sprintf("%d %s%s", step.Sequence, step.Relationship, when(step.Reverse, " in reverse")))
		}
	}
}

// A heldControl is a control with the label of what it is written on.
type heldControl struct {
	fact.Control
	holder, node, relationship string
}

func heldControls(p *fact.Policy) []heldControl {
	var all []heldControl
	hold := func(controls []fact.Control, holder, node, relationship string) {
		for _, c := range controls {
			all = append(all, heldControl{c, holder, node, relationship})
		}
	}
	hold(p.Controls, "the whole architecture", "", "")
	for _, n := range p.Nodes {
		hold(n.Controls, nodeLabel(n.ID), n.ID, "")
	}
	for _, r := range p.Relationships {
		hold(r.Controls, relationshipLabel(r), r.From, r.ID)
	}
	for _, f := range p.Flows {
		hold(f.Controls, flowLabel(f.ID), "", "")
	}
	return all
}

func (ts terms) addControl(c heldControl) {
	t := term{
		label: "the control '" + c.ID + "' on " + c.holder, whole: true, effect: restricts,
		holder: c.holder, node: c.node, relationship: c.relationship, sites: []fact.Site{c.Site},
		note: when(c.Digest == "" && c.Unloadable != "", "a config that cannot be loaded"),
	}
	ts.add(t)
	if c.Digest == "" && !Constrains(c.Control) {
		return
	}
	// A config that is lost is one difference, and not one for each of its keys.
	config := t
	config.label, config.parent, config.sites = "the config of "+t.label, t.label, []fact.Site{c.ConfigSite, c.Site}
	ts.add(config)
	detail := func(name string, e effect, values ...string) {
		ts.add(term{
			label: name + " of " + t.label, name: name, parent: config.label, effect: e,
			holder: c.holder, node: c.node, relationship: c.relationship, sites: config.sites,
		}, values...)
	}
	detail("the severity", ranks, string(cmp.Or(c.Severity, fact.Error)))
	detail("the fault", permits, c.Unloadable)
	if len(c.Clauses) > 0 {
		// Both sides have the same release's pack, so its name says all.
		detail("the packs", restricts, c.Clauses[0].Pack)
		return
	}
	for _, key := range listKeys {
		if words := *key.field(&c.Control); len(words) > 0 {
			if key.effect == orders {
				words = []string{strings.Join(words, orderSign)}
			}
			detail(key.label, key.effect, words...)
		}
	}
	detail("the ban on cycles", restricts, when(c.NoCycles, "on"))
	for _, bound := range c.Properties {
		detail("the bounds on settings", restricts, describeBound(bound))
	}
}

func describeBound(b fact.Bound) string {
	b.Files, b.OneOf, b.NoneOf = union(b.Files), union(b.OneOf), union(b.NoneOf)
	return b.String() + when(!b.Required, " if set")
}
