package observe

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inspect"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// observeControls finds what the controls ask about in the changed files.
func (o *observation) observeControls() {
	s, inspectors := o.snapshot, o.newInspectors()
	mayLog := func(f *file) bool { return f.role == fact.Source && inspectors.of(f).MayLog(f.language.Name, f.code()) }
	logs := func(c change) bool {
		leaks := either(func(part *file) bool { return mayLog(part) && len(inspectors.logged(part)) > 0 })
		return either(mayLog)(c) && (c.head.parts == nil || wide(leaks)(c))
	}
	s.Base.Logged, s.Head.Logged = collect(o, logs, inspectors.logged)
	mayUse := near(either(func(f *file) bool { return inspectors.of(f).MayUse(f.role, f.code()) }))
	s.Base.Uses, s.Head.Uses = collect(o, mayUse, inspectors.uses)
	defaults := o.defaultsBeside(s.Base.Uses, inspectors)
	s.Base.Uses, s.Head.Uses = append(s.Base.Uses, defaults...), append(s.Head.Uses, defaults...)
}

// inspectors holds one inspector for each set of owners.
type inspectors struct {
	base, proposed *policy.Index
	// bounds are those of every node: a manifest anywhere can set a property for any.
	bounds   func() fact.Control
	byOwners sync.Map
}

func (o *observation) newInspectors() *inspectors {
	return &inspectors{base: o.index, proposed: policy.NewIndex(o.snapshot.Head.Policy, o.Repo), bounds: sync.OnceValue(o.everyBound)}
}

func (o *observation) everyBound() (all fact.Control) {
	add := func(controls []fact.Control) {
		for _, control := range controls {
			all.Properties = append(all.Properties, control.Properties...)
		}
	}
	for _, node := range o.policy.Nodes {
		add(node.Controls)
	}
	for _, relationship := range o.policy.Relationships {
		add(relationship.Controls)
	}
	for _, flow := range o.policy.Flows {
		add(flow.Controls)
	}
	return all
}

func (all *inspectors) of(f *file) *inspect.Inspector {
	owners := f.side.owners(f.path)
	owners[0] = f.answerable()
	key := strings.Join(owners, "\x00")
	in, ok := all.byOwners.Load(key)
	if !ok {
		in, _ = all.byOwners.LoadOrStore(key, inspect.New(all.controlsOf(owners)))
	}
	return in.(*inspect.Inspector)
}

func (all *inspectors) logged(f *file) []fact.Logged {
	if f.role != fact.Source || f.summary() == nil {
		return nil
	}
	logged := all.of(f).Logged(f.path, f.text, f.summary())
	for i := range logged {
		logged[i].Importer = f.importer
	}
	return logged
}

func (all *inspectors) uses(f *file) []fact.Use {
	if f.summary() == nil {
		return nil
	}
	uses := all.of(f).Uses(f.path, f.text, f.summary())
	for i := range uses {
		uses[i].Importer = f.importer
	}
	return uses
}

func (all *inspectors) controlsOf(nodes []string) []fact.Control {
	controls := []fact.Control{all.bounds()}
	for _, node := range nodes {
		controls = append(controls, all.base.Controls(node)...)
		// Decide can lower an error only if it can tell what the change's own policy
		// would make of the same place. These terms can add nothing under the base's.
		for _, c := range all.proposed.Controls(node) {
			controls = append(controls, fact.Control{MaskingFunctions: c.MaskingFunctions, AllowedDependencies: c.AllowedDependencies, Properties: c.Properties})
		}
	}
	return controls
}

// defaultsBeside reads the unchanged files beside a changed profile, since a
// property that a profile drops may still have its default there.
func (o *observation) defaultsBeside(uses []fact.Use, inspectors *inspectors) []fact.Use {
	var folders []string
	for _, use := range uses {
		if use.Profile != "" && !slices.Contains(folders, path.Dir(use.Path)) {
			folders = append(folders, path.Dir(use.Path))
		}
	}
	if len(folders) == 0 {
		return nil
	}
	var defaults []fact.Use
	for _, name := range o.head.Manifests() {
		changed := func(c change) bool { return c.head.path == name }
		if slices.Contains(folders, path.Dir(name)) && !slices.ContainsFunc(o.changes, changed) && o.head.Summary(name) != nil {
			f := o.head.file(name)
			defaults = append(defaults, inspectors.of(f).Uses(name, f.text, f.summary())...)
		}
	}
	return slices.DeleteFunc(defaults, func(use fact.Use) bool { return use.Kind != fact.PropertyKept })
}
