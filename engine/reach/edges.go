package reach

import (
	"cmp"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// edges are a file's references without their positions, so most edits leave them as they are.
type edges struct {
	Files []string
	// Declarations are sorted by ID.
	Declarations []declaration
	Methods      []link.Method
}

type declaration struct {
	link.Declaration
	Out []edge
}

// An edge leads to a declaration of Files[File], or to a slot.
type edge struct {
	To     link.ID
	File   int32
	IsSlot bool
}

func (g *Graph) findEdges(r *index.Reader, name string) edges {
	references := g.References(r, name)
	found := edges{Files: slices.Sorted(slices.Values(references.Files)), Methods: references.Methods}
	for _, own := range references.Declarations {
		found.Declarations = append(found.Declarations, declaration{Declaration: own})
	}
	for _, reference := range references.All {
		if reference.Use != link.Stores {
			file, _ := slices.BinarySearch(found.Files, references.Files[reference.File])
			from := &found.Declarations[reference.From]
			from.Out = append(from.Out, edge{reference.To, int32(file), reference.Use == link.Dispatches})
		}
	}
	for i := range found.Declarations {
		out := found.Declarations[i].Out
		slices.SortFunc(out, func(a, b edge) int { return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.File, b.File)) })
		found.Declarations[i].Out = slices.Compact(out)
	}
	slices.SortFunc(found.Declarations, func(a, b declaration) int { return cmp.Compare(a.ID, b.ID) })
	return found
}

func (e *edges) declaration(id link.ID) declaration {
	if at, found := slices.BinarySearchFunc(e.Declarations, id, func(d declaration, id link.ID) int { return cmp.Compare(d.ID, id) }); found {
		return e.Declarations[at]
	}
	return declaration{}
}

// An exit is a reference from a node's own code to code that may not be.
type exit struct {
	Node, Path string
	To         link.ID
}

func (g *Graph) ownedSource(paths []string) (owned []string) {
	for _, name := range paths {
		isOwned := slices.ContainsFunc(g.Owners(name), func(node string) bool { return node != "" })
		if isOwned && g.MayBeJudgedCode(name) {
			owned = append(owned, name)
		}
	}
	return owned
}

func (g *Graph) findExits(r *index.Reader, name string) (exits []exit) {
	references := g.References(r, name)
	for _, reference := range references.All {
		node, target := g.OwnerAt(name, references.Declarations[reference.From].Symbol), references.Files[reference.File]
		staysInside := g.Owns(node, target) && len(g.Owners(target)) == 1
		if node != "" && !staysInside && reference.Use < link.Stores {
			exits = append(exits, exit{node, target, reference.To})
		}
	}
	slices.SortFunc(exits, func(a, b exit) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Path, b.Path), cmp.Compare(a.To, b.To))
	})
	return slices.Compact(exits)
}

func exitLabel(node string) index.Key { return index.KeyOf("exits", node) }

func exitLabels(_ string, exits []exit) (labels []index.Label) {
	for _, e := range exits {
		labels = append(labels, index.Label{Key: exitLabel(e.Node)})
	}
	return slices.Compact(labels)
}

// linkedFiles lists the code behind a node's symlinks to folders, which it runs as its own.
func (g *Graph) linkedFiles(r *index.Reader, symlink string) (files []string) {
	entry, _ := r.Resolve(symlink)
	if entry.Kind != tree.Dir {
		return nil
	}
	for folders := []string{entry.Path}; len(folders) > 0; folders = folders[1:] {
		for _, inner := range r.List(folders[0]) {
			if inner.Kind == tree.Dir {
				folders = append(folders, inner.Path)
			} else if g.Of(inner.Path).IsCode() && g.Of(path.Join(symlink, inner.Path[len(entry.Path):])).IsJudged() {
				files = append(files, inner.Path)
			}
		}
	}
	return files
}
