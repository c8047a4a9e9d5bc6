package rules

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var relationship = &Rule{
	ID:       "AR-REL-001",
	Severity: fact.Error,
	Title:    "calls another node with no relationship in that direction",
	Doc: "A call is declared by a `connects` or `interacts` relationship from the caller to the callee. " +
		"A relationship of a `composed-of` container stands for its parts, at either end, and a container may call its own parts. " +
		"Sharing a container declares nothing, and neither does a relationship whose `metadata.via` is `import`. A grant on a data asset declares the connection to the node that contains it. " +
		"A broker's client is declared by a relationship in either direction, since consumers are often drawn the way their messages flow.\n\n" +
		"Only a destination that was followed to an address can trip this rule. A guess from a name is `AR-NET-001`.",
	Fix:           "Call a node that the caller has a relationship with, or have an architect add the relationship.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportEdges(func(edge Edge) (Violation, bool) {
			if !edge.undeclared() || edge.Guess || edge.Database {
				return Violation{}, false
			}
			if others := p.Policy.Permitting(edge.From, edge.To, fact.ViaImport); others != nil {
				return Violation{
					Relationship: others[0].ID,
					Summary:      fmt.Sprintf("%s calls %s, but the relationship %s permits only imports.", edge.From, edge.To, others[0].ID),
					Guidance:     "Remove the call. " + dropVia(others[0].ID),
				}, true
			}
			return Violation{
				Summary: fmt.Sprintf("%s calls %s, but the architecture has no relationship in that direction.", edge.From, edge.To),
				Guidance: withSnippet(
					fmt.Sprintf("Remove the call. %s If this one is intended, add this to the architecture's relationships, which asks for review:", mayCall(p, edge.From)),
					connectsSnippet(edge.From, edge.To, edge.Scheme)...),
			}, true
		})
	},
}
