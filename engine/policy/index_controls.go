package policy

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// Controls returns each control that binds a node, once: its own, those on the
// relationships and flows in which it takes part, the same for its containers,
// and the root's. A node that is not declared has only the root's.
func (x *Index) Controls(node string) []fact.Control { return x.controls(node, x.attached) }

// NodeControls is [Index.Controls] without those on relationships and flows.
func (x *Index) NodeControls(node string) []fact.Control { return x.controls(node, nil) }

func (x *Index) controls(node string, attached map[string][]fact.Control) []fact.Control {
	var all []fact.Control
	for _, id := range x.enclosing(node, fact.ComposedOf, fact.DeployedIn) {
		if declared := x.nodes[id]; declared != nil {
			all = append(all, declared.Controls...)
		}
		all = append(all, attached[id]...)
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(append(all, x.policy.Controls...), func(c fact.Control) bool {
		key := [2]string{c.ID, c.Digest + string(c.Severity)}
		if len(c.Clauses) > 0 {
			key[1] += c.Clauses[0].Pack // two packs that share a control each cite their own clauses
		}
		repeated := seen[key] && c.Digest != ""
		seen[key] = true
		return repeated
	})
}

// SharedControls returns the controls that are written above both of two nodes: on
// a container of both, or on the root of their architecture.
func (x *Index) SharedControls(a, b string) []fact.Control {
	others := x.NodeControls(b)
	return slices.DeleteFunc(x.NodeControls(a), func(c fact.Control) bool {
		return !slices.ContainsFunc(others, func(other fact.Control) bool { return other.ID == c.ID && other.Site == c.Site })
	})
}

// ControlsAlong returns the controls on a relationship, and on the flows that it is a step of.
func (x *Index) ControlsAlong(r fact.Relationship) []fact.Control {
	controls := slices.Clone(r.Controls)
	for _, flow := range x.flows[r.From] {
		if slices.ContainsFunc(flow.Transitions, func(step fact.Transition) bool { return step.Relationship == r.ID }) {
			controls = append(controls, flow.Controls...)
		}
	}
	return controls
}

// RestrictedFields returns the fields that a node's code must be searched for: those
// that some control may forbid it to send, and to store. A control on a data asset
// keeps fields out of that asset, whoever writes it.
func (x *Index) RestrictedFields(node string) (payload, storage []string) {
	for _, c := range x.Controls(node) {
		payload, storage = append(payload, c.ForbiddenInPayload...), append(storage, c.ForbiddenInStorage...)
	}
	for _, asset := range x.policy.Nodes {
		if len(asset.Resources) == 0 {
			continue
		}
		for _, c := range x.NodeControls(asset.ID) {
			storage = append(storage, c.ForbiddenInStorage...)
		}
	}
	return union(payload), union(storage)
}
