package observe

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// observeEndpoints adds the calls of the nodes whose calls differ.
func (o *observation) observeEndpoints() {
	base, head := &o.snapshot.Base, &o.snapshot.Head
	for _, node := range o.calls.Differing(o.base.view, o.head.view) {
		var before []fact.Endpoint
		after := o.ours(node, o.calls.Endpoints(o.head.reader, node))
		if o.Scope == Change {
			before = o.ours(node, o.calls.Endpoints(o.base.reader, node))
			if before, after = o.withoutUnchanged(before, after); len(before)+len(after) == 0 {
				continue
			}
			base.Searched = append(base.Searched, node)
		}
		base.Endpoints, head.Endpoints = append(base.Endpoints, before...), append(head.Endpoints, after...)
		head.Searched = append(head.Searched, node)
	}
}

// ours leaves out the calls that this repository has no part in: those of a vendored
// library, and those of a node with no code here that only a deployment repository shows.
func (o *observation) ours(node string, endpoints []fact.Endpoint) []fact.Endpoint {
	isHere := func(step fact.Step) bool { return o.files.Of(step.Path).Repo == "" }
	hasCode := len(o.index.Roots(node)) > 0
	return slices.DeleteFunc(slices.Clone(endpoints), func(e fact.Endpoint) bool {
		steps := append([]fact.Step{{Site: e.Site}}, e.Trace...)
		// The last step is where the address comes from.
		return !hasCode && !slices.ContainsFunc(steps, isHere) || o.inLibrary(steps[len(steps)-1].Site)
	})
}

// withoutUnchanged drops the calls that both sides have alike, wherever they stand
// in their functions. Where any call differs and the policy has flows, one to each
// destination stays, to show that its step is still implemented.
func (o *observation) withoutUnchanged(before, after []fact.Endpoint) (keptBefore, keptAfter []fact.Endpoint) {
	type place struct{ path, symbol string }
	type call struct {
		place
		what string
	}
	balance := map[call]int{}
	for side, endpoints := range [...][]fact.Endpoint{before, after} {
		for _, e := range endpoints {
			balance[call{place{e.Path, e.Symbol}, fmt.Sprint(e.Shape, e.Client, e.Grade, destination(e))}] += 2*side - 1
		}
	}
	differs := map[place]bool{}
	for c, count := range balance {
		if count != 0 {
			differs[c.place] = true
		}
	}
	if len(differs) == 0 {
		return nil, nil
	}
	witnesses := map[string]place{}
	for _, e := range slices.Backward(after) {
		if at := (place{e.Path, e.Symbol}); !differs[at] && len(o.policy.Flows) > 0 {
			witnesses[destination(e)] = at
		}
	}
	for _, at := range witnesses {
		differs[at] = true
	}
	isUnchanged := func(e fact.Endpoint) bool { return !differs[place{e.Path, e.Symbol}] }
	return slices.DeleteFunc(before, isUnchanged), slices.DeleteFunc(after, isUnchanged)
}

func destination(e fact.Endpoint) string {
	var callee fact.Party
	if e.Callee != nil {
		callee = *e.Callee
	}
	return fmt.Sprintf("%q %q %d %q", e.Scheme, e.Host, e.Port, callee)
}
