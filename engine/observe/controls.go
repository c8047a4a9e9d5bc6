package observe

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/constraints"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/logs"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// controlFacts are the places that have something which a control names.
type controlFacts struct {
	Logged []fact.Logged
	Uses   []fact.Use
}

func (c *controlFacts) add(more controlFacts) {
	c.Logged, c.Uses = append(c.Logged, more.Logged...), append(c.Uses, more.Uses...)
}

// A controlFinder holds the queries for the controls of one policy.
type controlFinder struct {
	*reach.Graph
	// proposed is the change's own policy, if its terms are to be looked for as well.
	proposed *policy.Index
	// inFile answers for a path, and adopted for all that a node reaches outside its own code.
	inFile, adopted index.Query[controlFacts]
	byOwners        sync.Map // the owners of a file, joined -> finders
	// properties are those that any node's controls require.
	properties     []fact.Control
	findProperties sync.Once
}

type finders struct {
	logs        *logs.Finder
	constraints *constraints.Finder
}

var sharedLabel = index.KeyOf("shared code with facts for controls")

func newControlFinder(graph *reach.Graph) *controlFinder {
	c := &controlFinder{Graph: graph}
	c.inFile = index.Query[controlFacts]{Compute: c.find, Roots: c.controlled, Labels: func(name string, found controlFacts) []index.Label {
		if len(found.Logged)+len(found.Uses) == 0 || !c.isShared(name) || !c.Of(name).IsJudged() {
			return nil
		}
		return []index.Label{{Key: sharedLabel}}
	}}
	c.adopted = index.Query[controlFacts]{Compute: c.findAdopted, Always: c.Nodes()}
	return c
}

func (c *controlFinder) queries() []index.AnyQuery { return []index.AnyQuery{&c.inFile, &c.adopted} }

// isShared reports code that answers to whichever nodes reach it.
func (c *controlFinder) isShared(name string) bool {
	file := c.Of(name)
	return file.Role != fact.Manifest && (file.Owner == "" || !file.IsJudged())
}

func (c *controlFinder) controlled(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		if file := c.Of(name); !c.MayBeJudgedCode(name) && (file.Role != fact.Manifest || !file.IsJudged()) {
			return true
		}
		f := c.findersOf(name)
		return f.logs.IsEmpty() && f.constraints.IsEmpty()
	})
}

func (c *controlFinder) findersOf(name string) finders {
	owners, key := c.Owners(name), "shared"
	if !c.isShared(name) {
		key = "of " + strings.Join(owners, "\x00")
	}
	known, ok := c.byOwners.Load(key)
	if !ok {
		if c.isShared(name) {
			owners = append([]string{""}, c.Nodes()...)
		}
		controls := c.controlsOf(owners)
		known, _ = c.byOwners.LoadOrStore(key, finders{logs.New(controls), constraints.New(controls)})
	}
	return known.(finders)
}

func (c *controlFinder) controlsOf(nodes []string) (controls []fact.Control) {
	c.findProperties.Do(func() { // a manifest anywhere can set a property for any node
		for _, node := range c.Nodes() {
			for _, control := range c.Policy.Controls(node) {
				if len(control.Properties) > 0 {
					c.properties = append(c.properties, fact.Control{Properties: control.Properties})
				}
			}
		}
	})
	controls = slices.Clip(c.properties)
	for _, node := range nodes {
		controls = append(controls, c.Policy.Controls(node)...)
		if c.proposed == nil {
			continue
		}
		// Decide can lower an error only if it can tell what the change's own policy
		// would make of the same place. These terms can add nothing under the base's.
		for _, control := range c.proposed.Controls(node) {
			controls = append(controls, fact.Control{MaskingFunctions: control.MaskingFunctions, AllowedDependencies: control.AllowedDependencies, Properties: control.Properties})
		}
	}
	return controls
}

func (c *controlFinder) find(r *index.Reader, name string) (found controlFacts) {
	f, file := c.findersOf(name), r.File(name)
	if file == nil || file.Fault != "" {
		return found
	}
	if !f.constraints.IsEmpty() {
		found.Uses = f.constraints.Find(r, file)
	}
	if l := c.Linker(r); !f.logs.IsEmpty() && c.Of(name).Role != fact.Script && l.Open(name) != nil {
		found.Logged = f.logs.Find(l, l.Open(name))
	}
	return found
}

func (c *controlFinder) findAdopted(r *index.Reader, node string) (all controlFacts) {
	for _, name := range slices.Concat(c.inFile.Having(r, sharedLabel), c.Ignored(r, node)) {
		if !slices.Contains(c.Reaching(r, name), node) {
			continue
		}
		found := c.inFile.Ask(r, name)
		for _, logged := range found.Logged {
			mode := c.modeAt(r, node, logged.Site)
			if mode == reach.Sure || mode == reach.Guess && !c.isForbiddenEverywhere(logged) {
				logged.Node, logged.Guess = node, logged.Guess || mode == reach.Guess
				all.Logged = append(all.Logged, logged)
			}
		}
		for _, use := range found.Uses {
			if use.Node = node; c.modeAt(r, node, use.Site) == reach.Sure {
				all.Uses = append(all.Uses, use)
			}
		}
	}
	return all
}

func (c *controlFinder) modeAt(r *index.Reader, node string, site fact.Site) reach.Mode {
	return c.Mode(r, node, site.Path, c.Linker(r).Open(site.Path).DeclarationAt(site), site.Symbol)
}

// isForbiddenEverywhere reports a field that a control on the whole architecture names, so that who runs its code does not matter.
func (c *controlFinder) isForbiddenEverywhere(logged fact.Logged) bool {
	return slices.ContainsFunc(c.Policy.Controls(""), func(control fact.Control) bool { return slices.Contains(control.ForbiddenInLogs, logged.Field) })
}

// unadopted keeps the facts of a shared file that no node surely runs.
func (c *controlFinder) unadopted(r *index.Reader, name string, found controlFacts) (left controlFacts) {
	isAdopted := func(site fact.Site) bool {
		return slices.ContainsFunc(c.Reaching(r, name), func(node string) bool { return c.modeAt(r, node, site) == reach.Sure })
	}
	left.Logged = slices.DeleteFunc(slices.Clone(found.Logged), func(logged fact.Logged) bool { return isAdopted(logged.Site) })
	left.Uses = slices.DeleteFunc(slices.Clone(found.Uses), func(use fact.Use) bool { return isAdopted(use.Site) })
	return left
}

// observeControls adds the facts of the files, and of the nodes' shared code, that differ.
func (o *observation) observeControls() {
	paths := o.controls.inFile.Differing(o.base.view, o.head.view)
	nodes := o.controls.adopted.Differing(o.base.view, o.head.view)
	before, after := o.base.controlFacts(paths, nodes), o.head.controlFacts(paths, nodes)
	defaults := o.defaultsBeside(before.Uses, paths)
	base, head := &o.snapshot.Base, &o.snapshot.Head
	base.Logged, base.Uses = before.Logged, slices.Concat(before.Uses, defaults)
	head.Logged, head.Uses = after.Logged, slices.Concat(after.Uses, defaults)
}

func (s *side) controlFacts(paths, nodes []string) (all controlFacts) {
	if s == s.base && s.Scope != Change {
		return all
	}
	find := s.controls.inFile.Ask
	if proposed := s.snapshot.Head.Policy; proposed != nil {
		find = (&controlFinder{Graph: s.calls.Graph, proposed: policy.NewIndex(proposed, s.Repo)}).find
	}
	for _, name := range paths {
		// Shared code that no node surely runs still answers to the controls on the whole architecture.
		switch file := s.files.Of(name); {
		case file.Repo != "" || !file.IsJudged():
		case file.Owner != "":
			all.add(find(s.reader, name))
		default:
			all.add(s.controls.unadopted(s.reader, name, find(s.reader, name)))
		}
	}
	for _, node := range nodes {
		all.add(s.controls.adopted.Ask(s.reader, node))
	}
	all.Logged = slices.DeleteFunc(all.Logged, func(logged fact.Logged) bool { return s.inLibrary(logged.Site) })
	all.Uses = slices.DeleteFunc(all.Uses, func(use fact.Use) bool { return s.inLibrary(use.Site) })
	return all
}

// defaultsBeside reads the other files beside a changed profile, since a
// property that a profile drops may still have its default there.
func (o *observation) defaultsBeside(uses []fact.Use, differing []string) (defaults []fact.Use) {
	for _, name := range o.manifestsBeside(uses) {
		if !slices.Contains(differing, name) {
			defaults = append(defaults, o.controls.inFile.Ask(o.head.reader, name).Uses...)
		}
	}
	return slices.DeleteFunc(defaults, func(use fact.Use) bool { return use.Kind != fact.PropertyKept })
}

func (o *observation) manifestsBeside(uses []fact.Use) []string {
	folders := map[string]bool{}
	for _, use := range uses {
		if use.Profile != "" {
			folders[path.Dir(use.Path)] = true
		}
	}
	if len(folders) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(o.files.Manifests(o.head.reader)), func(name string) bool { return !folders[path.Dir(name)] })
}
