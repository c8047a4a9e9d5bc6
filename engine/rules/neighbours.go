package rules

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// mostNamed is how many nodes a piece of guidance lists.
const mostNamed = 8

// mayCall tells an author, or an agent, where a node's calls may go instead.
func mayCall(p *Pass, node string) string {
	var callees []string
	for _, r := range p.Policy.From(node) {
		joins := r.Kind == fact.Connects || r.Kind == fact.Interacts
		if joins && r.Via != fact.ViaImport && !p.Policy.IsAsset(r.To) {
			callees = append(callees, r.To)
		}
	}
	if len(callees) == 0 {
		return "The architecture declares no call from " + node + "."
	}
	return node + " may call " + listOf(callees) + "."
}

// usersOf names the nodes through which a database's data can be had.
func usersOf(p *Pass, database string) string {
	var users []string
	for _, r := range p.Policy.Policy().Relationships {
		if r.Kind == fact.Connects && r.To == database {
			users = append(users, r.From)
		}
	}
	if len(users) == 0 {
		return "the service that owns it"
	}
	return listOf(users)
}

func listOf(names []string) string {
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > mostNamed {
		names = append(names[:mostNamed], "others")
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
