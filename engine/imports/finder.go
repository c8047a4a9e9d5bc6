package imports

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// A Finder holds the queries on imports. It is safe for concurrent use.
type Finder struct {
	*reach.Graph
	// watched are the nodes whose imports of their own files count.
	watched map[string]bool
	// files has the uses of each judged file, and exempt those of all the ignored
	// files that a node runs.
	files, exempt index.Query[[]fact.Import]
}

// New returns the finder of the imports in a program.
func New(graph *reach.Graph) *Finder {
	f := &Finder{Graph: graph, watched: map[string]bool{}}
	for _, node := range graph.Nodes() {
		f.watched[node] = graph.Policy.WatchesOwnImports(node)
	}
	f.files = index.Query[[]fact.Import]{Compute: f.ofJudged, Roots: f.ownedCode, Labels: f.importerLabels}
	f.exempt = index.Query[[]fact.Import]{Compute: f.ofExempt, Always: graph.Nodes()}
	return f
}

// Queries are the finder's, in order. They come after those of reach.
func (f *Finder) Queries() []index.AnyQuery { return []index.AnyQuery{&f.files, &f.exempt} }

// ownedCode keeps the judged files that some node answers for.
func (f *Finder) ownedCode(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		file := f.Of(name)
		mayBeSource := file.Role == fact.Source || file.Role == "" && inventory.MayHaveShebang(name)
		mayImport := mayBeSource || file.Role == fact.Manifest && isProjectFile(name)
		isOwned := file.Owner != "" || len(f.Owners(name)) > 1
		return !file.IsJudged() || !mayImport || !isOwned
	})
}

func (f *Finder) ofJudged(r *index.Reader, name string) []fact.Import {
	return f.usesIn(r, name, f.Owner(name))
}

// ofExempt finds the uses in ignored files. One with no node answers to each that runs it.
func (f *Finder) ofExempt(r *index.Reader, node string) (all []fact.Import) {
	for _, name := range f.Ignored(r, node) {
		if file := f.Of(name); file.Repo != "" || cmp.Or(file.Owner, node) != node {
			continue
		}
		uses := f.usesIn(r, name, node)
		if len(uses) > 0 && f.Owner(name) == "" {
			importer := f.importer(r, node, name)
			for i := range uses {
				uses[i].Importer = importer
			}
		}
		all = append(all, uses...)
	}
	return all
}

// importer is a file of a node that uses an ignored one. Where the node reaches it
// only through other code, any of its files stands for it.
func (f *Finder) importer(r *index.Reader, node, ignored string) string {
	for _, declaration := range f.References(r, ignored).Declarations {
		if names := f.Entering(r, node, declaration.ID); len(names) > 0 {
			return names[0]
		}
	}
	for _, name := range f.Sources(r, node) {
		if f.Owner(name) == node {
			return name
		}
	}
	return ""
}

// Compare returns the imports that the rules need on each side of a change. With an
// empty base, they are all of the head's.
func (f *Finder) Compare(base, head *index.View) (before, after []fact.Import) {
	sides := [2]*side{f.newSide(base), f.newSide(head)}
	files := f.files.Differing(base, head)
	files = append(files, f.cycleWitnesses(sides, files)...)
	slices.Sort(files)
	files = slices.Compact(files)
	nodes := f.exempt.Differing(base, head)
	return sides[0].imports(files, nodes), sides[1].imports(files, nodes)
}

// A side reads the imports of one tree.
type side struct {
	*Finder
	reader *index.Reader
	// folders has the top folder of each file, for the nodes that have been asked about.
	folders map[string]map[string]string
}

func (f *Finder) newSide(view *index.View) *side {
	return &side{f, view.Reader(), map[string]map[string]string{}}
}

// imports lists those of some judged files, and of the ignored files of some nodes.
func (s *side) imports(files, nodes []string) (all []fact.Import) {
	for _, name := range files {
		all = append(all, s.files.Ask(s.reader, name)...)
	}
	for _, node := range nodes {
		all = append(all, s.exempt.Ask(s.reader, node)...)
	}
	for i := range all {
		all[i].Folder, all[i].TargetFolder = s.topFolders(all[i])
	}
	return all
}
