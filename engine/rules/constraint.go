package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// ConstraintID stands for the ids of the controls that teams author.
const ConstraintID = "CONTROL"

var constraint = &Rule{
	ID:       ConstraintID,
	Severity: fact.Error,
	Title:    "breaks a constraint that a control's config states",
	Doc: "Findings carry the control's own id, and its `severity` and `fix_guidance` if it has them. " +
		"A control can forbid identifiers, imports, dependencies, calls, literals and patterns, allow only some dependencies, and bound the values of properties in config files and infrastructure. " +
		"It can keep fields out of payloads and storage, order a node's layers, give a node a public API, and forbid import cycles. [Controls](controls.md) has the keys.\n\n" +
		"A control engages only where the change has what it names. Comments never trip one, and neither does a new version of a dependency that was already there. " +
		"A required property is missed when the change removes it, unless it moves to another file of the node or a default remains in the same folder. A new resource in Terraform or CloudFormation must have it.",
	Fix: "Follow the control's guidance, or have an architect change the control.",
	Run: func(p *Pass) {
		for _, use := range p.Side.Uses {
			if use.Kind != fact.PropertyKept {
				reportUse(p, use)
			}
		}
		reportMisconfigured(p)
		reportSent(p)
		reportStored(p)
		for _, d := range p.dependencies(p.Side) {
			reportLayers(p, d)
			reportPrivateImport(p, d)
		}
		// These compare the two sides themselves, so the base has none to subtract.
		if p.Side == &p.Snapshot.Head {
			reportRemovedProperties(p)
			reportCycles(p)
		}
	},
}

func reportUse(p *Pass, use fact.Use) {
	node := p.userOf(use)
	controls := p.controlsOf(node)
	for _, control := range broken(controls, func(c fact.Control) bool { return c.States(use) }) {
		// Of a control's requirements, the nearest to the node says how severe this is.
		nearest := controls[slices.IndexFunc(controls, func(c fact.Control) bool { return c.ID == control.ID && c.States(use) })]
		control.Severity, control.FixGuidance = nearest.Severity, nearest.FixGuidance
		what, fix := describeUse(use)
		p.reportUnder(control, Violation{
			Node: node, Subject: string(use.Kind) + " " + use.Name, Shape: use.Shape, Site: use.Site,
			Summary: fmt.Sprintf("%s the control %s.", what, control.ID), Guidance: fix,
		})
	}
}

// userOf returns the node that answers for a use. A setting belongs to whoever
// receives it, not to the owner of the folder that it lies in.
func (p *Pass) userOf(use fact.Use) string {
	return cmp.Or(use.Node, nodeNamed(p.Policy, []string{use.Workload}), p.nodeOf(use.Site, use.Importer))
}

func describeUse(use fact.Use) (what, fix string) {
	switch use.Kind {
	case fact.UnlistedDependency:
		return fmt.Sprintf("The dependency '%s' is not among those allowed by", use.Name),
			"Use an approved library, or have an architect add this one to the control's allowed_dependencies."
	case fact.PropertyOutOfBounds:
		return fmt.Sprintf("The property '%s' has a value that is not allowed by", use.Name), fmt.Sprintf("Meet the bound: %s.", use.Entry)
	case fact.PropertyRemoved:
		return fmt.Sprintf("The property '%s' is removed, but is required by", use.Name), fmt.Sprintf("Restore it: %s.", use.Entry)
	case fact.ForbiddenLiteral, fact.ForbiddenPattern:
		return fmt.Sprintf("This text has a %s that is forbidden by", use.Kind), "Remove it, or have an architect change the control."
	}
	return fmt.Sprintf("The %s '%s' is forbidden by", use.Kind, use.Name), "Remove it, or have an architect change the control."
}

// reportRemovedProperties reports each required property that the base sets and
// the head does not.
func reportRemovedProperties(p *Pass) {
	before, after := settings(p.Snapshot.Base.Uses), settings(p.Snapshot.Head.Uses)
	for _, old := range before {
		covers := func(now fact.Use) bool {
			if now.Entry != old.Entry || p.userOf(now) != p.userOf(old) {
				return false
			}
			stays := func(u fact.Use) bool {
				return u.Entry == now.Entry && u.Path == now.Path && u.Profile == now.Profile && u.Workload == now.Workload
			}
			isDefault := now.Profile == "" && old.Profile != "" && path.Dir(now.Path) == path.Dir(old.Path)
			return stays(old) || isDefault || !slices.ContainsFunc(before, stays)
		}
		if !slices.ContainsFunc(after, covers) {
			old.Kind = fact.PropertyRemoved
			reportUse(p, old)
		}
	}
}

// settings returns the uses that set a bounded property, to whatever value.
func settings(uses []fact.Use) []fact.Use {
	return slices.DeleteFunc(slices.Clone(uses), func(u fact.Use) bool {
		return u.Kind != fact.PropertyKept && u.Kind != fact.PropertyOutOfBounds
	})
}
