package rules

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var flowStep = &Rule{
	ID:       "AR-FLOW-002",
	Severity: fact.Review,
	Title:    "removes the last call that implements a flow's step",
	Doc: "A step is implemented by any call over its relationship. The rule trips when the base has such a call and the whole of the calling node, after the change, has none. " +
		"A step that no code implemented before is not reported.\n\n" +
		"Where the call may only have gone out of sight, into an address that cannot be resolved, `AR-NET-001` asks instead.",
	Fix:           "Keep a call that implements the step, or update the flow in the architecture.",
	Scope:         Change,
	Architectural: true,
	Run: func(p *Pass) {
		before, after := p.Edges(&p.Snapshot.Base), p.Edges(&p.Snapshot.Head)
		if len(before) == 0 {
			return
		}
		steps := flowSteps(p.Snapshot.Base.Policy)
		kept := map[link]bool{}
		for _, edge := range after {
			for _, r := range edge.Relationships {
				kept[link{r.ID, r.From, r.To}] = true
			}
		}
		for _, edge := range before {
			for _, r := range edge.Relationships {
				step, inFlow := steps[r.ID]
				if l := (link{r.ID, r.From, r.To}); inFlow && !kept[l] && provablyGone(p, edge.From, before, after) {
					kept[l] = true // report it once
					p.Report(lostStep(edge, r, step))
				}
			}
		}
	},
}

// A link is one pair of nodes of a relationship, which may join several.
type link struct{ id, from, to string }

// flowSteps describes the first step that uses each relationship.
func flowSteps(policy *fact.Policy) map[string]string {
	steps := map[string]string{}
	for _, flow := range policy.Flows {
		for _, t := range flow.Transitions {
			if steps[t.Relationship] == "" {
				steps[t.Relationship] = fmt.Sprintf("step %d of the flow %s", t.Sequence, flow.ID)
			}
		}
	}
	return steps
}

// provablyGone reports whether a call that the head lacks cannot be hiding in a
// part of the node that was not searched, or in a new unresolved address.
func provablyGone(p *Pass, node string, before, after []Edge) bool {
	unresolved := func(edges []Edge) (n int) {
		for _, edge := range edges {
			if edge.From == node && edge.Target() == "" {
				n++
			}
		}
		return n
	}
	return slices.Contains(p.Snapshot.Head.Searched, node) && unresolved(after) <= unresolved(before)
}

func lostStep(edge Edge, r fact.Relationship, step string) Violation {
	return Violation{
		Node: edge.From, Target: edge.To, Relationship: r.ID, Subject: r.ID,
		Site: edge.Site, Trace: edge.Trace,
		Summary: fmt.Sprintf("The last call from %s to %s is removed, so nothing implements %s.", edge.From, edge.To, step),
	}
}
