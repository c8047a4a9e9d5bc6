package rules

import (
	"fmt"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var databaseBoundary = &Rule{
	ID:       "AR-CTRL-DB-BOUNDARY-001",
	Severity: fact.Error,
	Title:    "connects a node to a database it has no relationship with",
	Doc: "A database is a node of type `database`, or any node but a service that a database driver connects to. " +
		"The relationship may be drawn in either direction, but it must name the database itself: " +
		"a relationship with the system around a database does not open it. A grant on a data asset in the database does.\n\n" +
		"The rule needs no control. A change to a manifest alone trips it, if code reads the setting that moved.",
	Fix:           "Get the data from the service that owns the database, or have an architect add the relationship.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportEdges(func(edge Edge) (Violation, bool) {
			if !edge.undeclared() || edge.Guess || !edge.Database {
				return Violation{}, false
			}
			return Violation{
				Summary: fmt.Sprintf("%s connects to the database %s, with which it has no relationship.", edge.From, edge.To),
				Guidance: withSnippet(
					fmt.Sprintf("Get the data through %s. If direct access is intended, add this to the architecture's relationships, which asks for review:", usersOf(p, edge.To)),
					connectsSnippet(edge.From, edge.To, edge.Scheme)...),
			}, true
		})
	},
}
