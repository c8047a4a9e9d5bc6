package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var dataAccess = &Rule{
	ID:       "AR-DATA-001",
	Severity: fact.Error,
	Title:    "reads or writes a data asset with no relationship that grants it",
	Doc: "A [data asset](data.md) is a node of type `data-asset`: some topics, queues, tables or buckets. " +
		"A relationship to it grants what its `metadata.access` says, and both reading and writing if it says nothing. " +
		"A relationship with the broker or the database around it grants nothing.\n\n" +
		"The access may be in code, in SQL, in a setting that code reads, or in infrastructure: an event source, or an IAM statement that allows it, whose wildcards count for every asset that they cover. " +
		"Consuming and acknowledging are reading. Publishing, deleting and altering are writing. A model alone is neither.",
	Fix:           "Get at the data through a node that is granted it, or have an architect add the grant.",
	Architectural: true,
	Run: func(p *Pass) {
		p.reportAccesses(func(use AssetUse) (Violation, bool) {
			if use.Granted || use.Asset == "" || use.Guess {
				return Violation{}, false
			}
			return ungranted(p, use), true
		})
	},
}

func ungranted(p *Pass, use AssetUse) Violation {
	v := Violation{Subject: string(use.Direction)}
	if len(use.Grants) > 0 {
		v.Relationship = use.Grants[0].ID
		v.Summary = fmt.Sprintf("%s, but the relationship %s grants no %s of %s.", describeAccess(use), v.Relationship, gerund(use.Direction), use.Asset)
		v.Guidance = fmt.Sprintf("%s If this is intended, set the metadata.access of relationship %s to read-write, which asks for review.", whoMay(p, use), v.Relationship)
		return v
	}
	v.Summary = fmt.Sprintf("%s, but has no relationship with %s.", describeAccess(use), use.Asset)
	v.Guidance = withSnippet(whoMay(p, use)+" If this is intended, add this to the architecture's relationships, which asks for review:",
		grantSnippet(use.From, use.Asset, use.Direction)...)
	return v
}

func gerund(direction fact.Direction) string {
	return strings.TrimSuffix(string(direction), "e") + "ing"
}

// describeAccess begins a sentence, such as "routing reads the topic 'scans'".
func describeAccess(use AssetUse) string {
	what := fmt.Sprintf("the %s '%s'", use.Kind, use.Name)
	switch use.Name {
	case "*":
		what = "every " + string(use.Kind)
	case fact.Hole:
		what = "a " + string(use.Kind)
	}
	switch use.Means {
	case fact.Permission:
		return fmt.Sprintf("%s is permitted to %s %s", use.From, use.Direction, what)
	case fact.EventSource:
		return fmt.Sprintf("%s is wired to %s %s", use.From, use.Direction, what)
	}
	return fmt.Sprintf("%s %ss %s", use.From, use.Direction, what)
}

// whoMay tells an author, or an agent, which nodes the access could go through.
func whoMay(p *Pass, use AssetUse) string {
	var nodes []string
	for _, node := range p.Policy.Policy().Nodes {
		isDirect := func(r fact.Relationship) bool {
			return r.Grants(use.Direction) && (r.From == node.ID || r.To == node.ID)
		}
		if slices.ContainsFunc(p.Policy.Grants(node.ID, use.Asset), isDirect) {
			nodes = append(nodes, node.ID)
		}
	}
	remove := "Remove the access."
	if use.Means == fact.Permission {
		remove = "Narrow the statement's actions or resources."
	}
	if len(nodes) == 0 {
		return fmt.Sprintf("%s No node may %s %s.", remove, use.Direction, use.Asset)
	}
	return fmt.Sprintf("%s Only %s may %s %s.", remove, listOf(nodes), use.Direction, use.Asset)
}
