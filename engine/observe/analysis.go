package observe

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calls"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/data"
	"github.com/plumbgate/plumbgate/engine/guards"
	"github.com/plumbgate/plumbgate/engine/imports"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// An analysis is all the queries of the engine, under one policy.
type analysis struct {
	files    *inventory.Inventory
	calls    *calls.Finder
	data     *data.Finder
	imports  *imports.Finder
	guards   *guards.Finder
	controls *controlFinder
	schema   *index.Schema
}

func (o *observation) newAnalysis() *analysis {
	a := &analysis{files: inventory.New(o.index)}
	program := link.New(a.files, catalog.New(o.policy.Clients))
	a.data = data.New(program, o.AllData)
	a.calls, a.guards = calls.New(program, a.data.Sinks()), guards.New(program)
	a.data.Follow(a.calls)
	a.imports, a.controls = imports.New(a.calls.Graph), newControlFinder(a.calls.Graph)
	a.schema = program.Schema(o.parser)
	a.schema.Context, a.schema.Progress = o.context(), o.Progress
	a.schema.Queries = slices.Concat(
		[]index.AnyQuery{&a.files.Query}, program.Queries(), a.calls.Queries(), a.data.Queries(), a.imports.Queries(), a.guards.Queries(), a.controls.queries(),
	)
	if o.onlyDeployments {
		a.schema.Context += "-deployments"
		a.schema.Queries = append([]index.AnyQuery{&a.files.Query}, a.calls.Deployment.Queries()...)
	}
	return a
}

// context digests all that answers depend on besides the tree.
func (o *observation) context() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", o.Account, o.Repo, o.policy.Documents, o.AllData))
	return fmt.Sprintf("%x", digest[:12])
}

// open loads the policy, and brings the index to both sides.
func (o *observation) open() (err error) {
	if err := o.loadPolicies(); err != nil || o.policy == nil {
		return err
	}
	if o.analysis = o.newAnalysis(); o.Scope == Change && !slices.ContainsFunc(o.Changes, o.isIndexed) {
		return nil
	}
	mounts := o.outside.mounts(o.policy, o.Repo)
	if o.Scope != Change {
		view, err := o.store.Open(o.ctx, o.schema, mounts.over(o.Head))
		if err == nil {
			o.base.see(view.Empty())
			o.head.see(view)
		}
		return err
	}
	before, err := o.store.Open(o.ctx, o.schema, mounts.over(o.Base))
	if err != nil {
		return err
	}
	after, err := before.Next(mounts.over(o.Head))
	if err == nil {
		o.base.see(before)
		o.head.see(after)
	}
	return err
}

// isIndexed is false for a file that no answer can read, such as a document. The
// central policy is one too, so that its verdict draws on no private deployment.
func (o *observation) isIndexed(c tree.Change) bool {
	if strings.EqualFold(o.Repo, policy.CentralRepo) && o.isPolicy(c.Path) {
		return false
	}
	isPlain := func(entry tree.Entry) bool { return entry.Kind == tree.File || !entry.Exists() }
	return o.schema.Treatment(c.Path) != index.Listed || !isPlain(c.Base) || !isPlain(c.Head)
}
