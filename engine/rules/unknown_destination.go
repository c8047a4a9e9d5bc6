package rules

import (
	"fmt"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var unknownDestination = &Rule{
	ID:       "AR-NET-001",
	Severity: fact.Review,
	Title:    "calls a destination that is no node, or cannot be resolved",
	Doc: "Three kinds of call ask for review: one to a host that no node has, one whose address is known only at run time, " +
		"and one whose destination is only guessed from a name or a local port and would be undeclared if the guess is right. " +
		"A guess that lands on a declared relationship is silent.\n\n" +
		"A URL that reaches no call is nothing. Neither is a call to the node itself, or the local default of a call whose deployed address is known.",
	Fix:           "Declare the destination as a node with a relationship, list the host under `hosts`, or make the address a constant or a setting in the repository.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportEdges(func(edge Edge) (Violation, bool) {
			switch {
			case edge.undeclared() && edge.Guess:
				return guessed(edge), true
			case edge.To != "":
				return Violation{}, false
			case edge.Host == "":
				return unresolved(edge), true
			}
			return unknownHost(edge), true
		})
	},
}

func guessed(edge Edge) Violation {
	return Violation{
		Summary: fmt.Sprintf("%s seems to call %s, with which it has no relationship; the address could not be confirmed.", edge.From, edge.To),
		Guidance: withSnippet(
			"Set the address in a manifest, so that the call can be judged. If the guess is right and the call is intended, add this to the architecture's relationships:",
			connectsSnippet(edge.From, edge.To, edge.Scheme)...),
	}
}

func unresolved(edge Edge) Violation {
	return Violation{
		Summary:  fmt.Sprintf("%s makes a call whose destination cannot be resolved from the repository.", edge.From),
		Guidance: "Take the host from a constant, or from a setting that a manifest gives a value. If the address really is run-time data, a reviewer can accept this finding.",
	}
}

func unknownHost(edge Edge) Violation {
	v := Violation{Summary: fmt.Sprintf("%s calls %s, which is no node of the architecture.", edge.From, edge.Host)}
	if fact.IsLocal(edge.Host) && edge.Port != 0 {
		v.Subject = "port " + strconv.Itoa(edge.Port)
		v.Summary = fmt.Sprintf("%s calls %s on port %d, which identifies no node of the architecture.", edge.From, edge.Host, edge.Port)
	}
	id := Quote(edge.Host)
	alias := withSnippet("If this is another name of a node, add it to the config:", "hosts:", "  NODE: ["+id+"]")
	node := withSnippet("Otherwise add a node to the architecture:",
		fmt.Sprintf(`{"unique-id": %s, "node-type": "system", "name": %s, "description": "What it is for.",`, id, id),
		` "interfaces": [`+interfaceSnippet(edge.Host, edge)+"]}")
	v.Guidance = alias + "\n\n" + node + "\n\n" + withSnippet("and a relationship:", connectsSnippet(edge.From, edge.Host, edge.Scheme)...)
	return v
}
