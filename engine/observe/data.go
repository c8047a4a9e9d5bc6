package observe

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/infra"
)

// Assets lists the topics, queues, tables and buckets that a request's head
// provisions. The request must have a policy.
func (o *Observer) Assets(ctx context.Context, request Request) ([]infra.Asset, error) {
	return observing(ctx, o, request, func(run *observation) []infra.Asset {
		return run.calls.Deployment.Infrastructure(run.head.reader).Assets
	})
}

// observeData adds the accesses, the restricted fields and the misconfigured resources that differ.
func (o *observation) observeData() {
	base, head := &o.snapshot.Base, &o.snapshot.Head
	before, after := o.data.Compare(o.base.view, o.head.view)
	oldInfra, newInfra := o.data.CompareInfrastructure(o.base.view, o.head.view)
	base.Accesses, head.Accesses = o.ourAccesses(before.Accesses, oldInfra.Accesses), o.ourAccesses(after.Accesses, newInfra.Accesses)
	if o.Scope == Calls {
		return
	}
	base.Sent, head.Sent = before.Sent, after.Sent
	base.Stored, head.Stored = before.Stored, after.Stored
	base.Misconfigured, head.Misconfigured = oldInfra.Misconfigured, newInfra.Misconfigured
	for _, unread := range slices.Concat(after.Unread, newInfra.Unread) {
		if i := slices.IndexFunc(o.changes, func(c change) bool { return c.Path == unread.Path && c.fault == "" }); i >= 0 {
			o.changes[i].fault = unread.Cause
		}
	}
}

// ourAccesses leaves out those of a vendored library.
func (o *observation) ourAccesses(ofCode, ofInfrastructure []fact.Access) []fact.Access {
	return slices.DeleteFunc(slices.Concat(ofCode, ofInfrastructure), func(a fact.Access) bool { return o.inLibrary(a.Site) })
}
