package rules

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

var foreignImport = &Rule{
	ID:       "AR-REL-002",
	Severity: fact.Error,
	Title:    "imports or references another node's code with no relationship in that direction",
	Doc: "An import is resolved to a file as its language would resolve it, and the file's mapping gives its node. " +
		"A name written in full, such as `com.acme.billing.Vat`, counts as an import. So do an autoloaded constant, an association between models, a name that shared code only passes on, a reference to a project in a build file, and any use of a symbol that a `file#Symbol` mapping gives to another node.\n\n" +
		"A relationship that allows a call allows an import, unless its `metadata.via` is `call`. With `type_imports: allow` in the config, an import that is only of types needs none. A container may use what it is composed of, and a part its container, or another part in a lower one of the container's `layers`. " +
		"Code that belongs to no node may be imported by all. Where a node has a folder or package of the imported name itself, that is the one meant.",
	Fix:           "Move the shared code to a library that belongs to no node, or have an architect add the relationship.",
	Architectural: true,
	Run: func(p *Pass) {
		for _, use := range BindImports(p.Policy, p.Side.Imports) {
			from, to := use.From, use.To
			if use.Declared {
				continue
			}
			v := Violation{
				Node: from, Target: to, Shape: dependency{Import: use.Import}.shape(), Site: use.Site,
				Trace:   []fact.Step{{Site: fact.Site{Path: use.Target}, Note: "belongs to " + to}},
				Summary: fmt.Sprintf("%s uses code of %s (%s), but the architecture has no relationship in that direction.", from, to, use.Target),
				Guidance: withSnippet(
					fmt.Sprintf("Remove the use of %s, or move that code to a library that belongs to no node. If it is intended, add this to the architecture's relationships, which asks for review:", use.Name),
					connectsSnippet(from, to, "")...),
			}
			if others := p.Policy.Permitting(from, to, fact.ViaCall); others != nil {
				v.Relationship = others[0].ID
				v.Summary = fmt.Sprintf("%s uses code of %s (%s), but the relationship %s permits only calls.", from, to, use.Target, v.Relationship)
				v.Guidance = fmt.Sprintf("Call %s instead, or move that code to a library that belongs to no node. %s", to, dropVia(v.Relationship))
			}
			p.Report(v)
		}
	},
}

// An ImportEdge is one node's use of another's code, set against the architecture.
type ImportEdge struct {
	fact.Import
	From, To string
	// Declared is set where some Relationships permit it, one node is part of the other, or their container's layers do.
	Declared      bool
	Relationships []fact.Relationship
}

// BindImports returns the imports that cross from one node to another.
func BindImports(x *policy.Index, imports []fact.Import) (edges []ImportEdge) {
	for _, use := range (&Pass{Policy: x}).dependencies(&fact.Side{Imports: imports}) {
		if use.from == use.to {
			continue
		}
		permitting := x.Permitting(use.from, use.to, fact.ViaImport)
		areKin := x.Composes(use.from, use.to) || x.Composes(use.to, use.from)
		isDeclared := areKin || permitting != nil || goesDown(x, use)
		edges = append(edges, ImportEdge{use.Import, use.from, use.to, isDeclared, permitting})
	}
	return edges
}

func dropVia(relationship string) string {
	return fmt.Sprintf("If this is intended, remove metadata.via from the relationship %s, which asks for review.", relationship)
}
