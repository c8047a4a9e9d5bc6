package observe

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// observeFacts adds to both sides of the snapshot the facts of each kind that differ.
func (o *observation) observeFacts() {
	base, head := &o.snapshot.Base, &o.snapshot.Head
	o.observeEndpoints()
	base.Imports, head.Imports = o.imports.Compare(o.base.view, o.head.view)
	o.observeData()
	if o.Scope == Calls {
		return
	}
	o.observeControls()
	if o.Scope == Change {
		base.Handlers, head.Handlers = o.guards.Compare(o.base.view, o.head.view, o.changedPaths())
	}
}

func (o *observation) changedPaths() (paths []string) {
	for _, c := range o.changes {
		if c.Role != fact.PolicyFile {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// inLibrary reports a place in a vendored library that the change leaves alone.
// To use a library is not to write its code.
func (o *observation) inLibrary(site fact.Site) bool {
	return o.files.Of(site.Path).IsVendored() && !slices.ContainsFunc(o.Changes, func(c tree.Change) bool { return c.Path == site.Path })
}
