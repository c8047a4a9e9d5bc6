package imports

import (
	"maps"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// importerLabel is of the files of one node that have a use which may lie on a cycle.
func importerLabel(node string) index.Key { return index.KeyOf("importers", node) }

func (f *Finder) importerLabels(name string, uses []fact.Import) (labels []index.Label) {
	for _, node := range f.Owners(name) {
		if len(uses) > 0 && f.forbidsCycles(node) {
			labels = append(labels, index.Label{Key: importerLabel(node)})
		}
	}
	return labels
}

func (f *Finder) forbidsCycles(node string) bool {
	return f.watched[node] && slices.ContainsFunc(f.Policy.NodeControls(node), func(c fact.Control) bool { return c.NoCycles })
}

// topFolders are those of both ends of a use within a node that may have no cycles.
func (s *side) topFolders(use fact.Import) (from, to string) {
	node := s.Owner(use.Path)
	if node != s.Owner(use.Target) || !s.forbidsCycles(node) {
		return "", ""
	}
	folders := s.foldersOf(node)
	if to = folders[use.Target]; to == "" { // a package may be a folder alone
		for above := use.Target; above != "." && above != "/" && to == ""; above = path.Dir(above) {
			to = folders[above+"/"]
		}
	}
	return folders[use.Path], to
}

// foldersOf gives the top folder of each file of a node, and of each such folder with a final slash.
func (s *side) foldersOf(node string) map[string]string {
	if s.folders[node] == nil {
		folders := s.Policy.TopFolders(node, s.Sources(s.reader, node))
		for _, top := range slices.Collect(maps.Values(folders)) {
			folders[top+"/"] = top
		}
		s.folders[node] = folders
	}
	return s.folders[node]
}

// An arrow joins two top folders of a node, or two nodes.
type arrow struct {
	from, to         string
	within, typeOnly bool
}

// arrows gives the first file that has each arrow of a node.
func (s *side) arrows(node string) map[arrow]string {
	first := map[arrow]string{}
	for _, use := range s.imports(s.files.Having(s.reader, importerLabel(node)), nil) {
		a := arrow{from: s.OwnerAt(use.Path, use.Symbol), to: s.OwnerAt(use.Target, use.TargetSymbol), typeOnly: use.TypeOnly}
		if a.from == a.to {
			a.from, a.to, a.within = use.Folder, use.TargetFolder, true
		}
		if a.from != a.to && first[a] == "" {
			first[a] = use.Path
		}
	}
	return first
}

// cycleWitnesses lists the unchanged files that the rule on cycles needs. A cycle is
// made of old imports and a new one, so each arrow must be shown by some file.
func (f *Finder) cycleWitnesses(sides [2]*side, differing []string) (files []string) {
	touched := map[string]bool{}
	for _, name := range differing {
		for _, node := range f.Owners(name) {
			touched[node] = true
		}
	}
	acyclic := slices.DeleteFunc(slices.Clone(f.Nodes()), func(node string) bool { return !f.forbidsCycles(node) })
	for _, node := range acyclic {
		// A new file can move the level at which the node's folders are compared.
		if !slices.Equal(f.Sources(sides[0].reader, node), f.Sources(sides[1].reader, node)) {
			touched[node] = true
		}
	}
	if !slices.ContainsFunc(acyclic, func(node string) bool { return touched[node] }) {
		return nil
	}
	for _, node := range acyclic {
		for _, s := range sides {
			files = slices.AppendSeq(files, maps.Values(s.arrows(node)))
			// A renamed folder is known by the names of its files.
			if touched[node] && !maps.Equal(topsOf(sides[0].foldersOf(node)), topsOf(sides[1].foldersOf(node))) {
				files = append(files, f.files.Having(s.reader, importerLabel(node))...)
			}
		}
	}
	return files
}

func topsOf(folders map[string]string) map[string]bool {
	tops := map[string]bool{}
	for _, top := range folders {
		tops[top] = true
	}
	return tops
}
