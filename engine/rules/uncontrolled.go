package rules

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var uncontrolled = &Rule{
	ID:       "AR-MAP-002",
	Severity: fact.Off,
	Title:    "touches a node that has no controls",
	Doc: "For teams that want every node under some control. It reports once for each node whose source the change touches " +
		"and that takes no control from itself, its containers or the architecture's root. Turn it on under `rules`.",
	Fix:           "Add a control to the node, to one of its containers or to the architecture's root.",
	Scope:         Change,
	Architectural: true,
	Run: func(p *Pass) {
		for _, t := range p.touched(fact.Source) {
			if t.node != "" && len(p.controlsOf(t.node)) == 0 {
				p.Report(Violation{
					Node: t.node, Site: fact.Site{Path: t.path},
					Summary: fmt.Sprintf("%s has no controls.", t.node),
				})
			}
		}
	},
}
