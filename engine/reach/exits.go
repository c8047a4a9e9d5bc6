package reach

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// An exit is a reference from a node's own code to code that may not be, or to a slot.
type exit struct {
	// Path is "" for a slot.
	Node, Path string
	To         link.ID
}

// Transcode implements [codec.Transcoder].
func (e *exit) Transcode(c *codec.Coder) {
	c.String(&e.Node)
	c.String(&e.Path)
	codec.Hash(c, &e.To)
}

func distinctExits(exits []exit) []exit {
	slices.SortFunc(exits, func(a, b exit) int {
		if a.To != b.To {
			return cmp.Compare(a.To, b.To)
		}
		return cmp.Compare(a.Node, b.Node)
	})
	return slices.Compact(exits)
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
		switch {
		case node == "", reference.Use == link.Stores:
		case reference.Use == link.Dispatches:
			exits = append(exits, exit{node, "", reference.To})
		case !g.Owns(node, target) || len(g.Owners(target)) > 1:
			exits = append(exits, exit{node, target, reference.To})
		}
	}
	return distinctExits(exits)
}

// groups is how many parts a node's files are gathered in. An edit then gathers one
// part again, and goes no further unless the node uses something that it did not.
const groups = 32

func groupOf(path string) string { return strconv.Itoa(int(index.KeyOf(path) % groups)) }

// exitLabel is of the files of one group that have any of a node's exits.
func exitLabel(nodeAndGroup string) index.Key { return index.KeyOf("exits", nodeAndGroup) }

// targetLabel is of the files that have a node's exit to one declaration or slot.
func targetLabel(node string, to link.ID) index.Key {
	return index.KeyOf("exit", node).With(uint64(to))
}

func exitLabels(name string, exits []exit) (labels []index.Label) {
	for i, e := range exits {
		if i == 0 || e.Node != exits[i-1].Node {
			labels = append(labels, index.Label{Key: exitLabel(e.Node + "\x00" + groupOf(name))})
		}
		labels = append(labels, index.Label{Key: targetLabel(e.Node, e.To)})
	}
	return labels
}

func (g *Graph) findGroupExits(r *index.Reader, key string) (exits []exit) {
	node, _, _ := strings.Cut(key, "\x00")
	for _, file := range g.exits.Having(r, exitLabel(key)) {
		exits = append(exits, g.exits.Ask(r, file)...)
	}
	return distinctExits(slices.DeleteFunc(exits, func(e exit) bool { return e.Node != node }))
}

func (g *Graph) findNodeExits(r *index.Reader, node string) (exits []exit) {
	for group := range groups {
		if key := node + "\x00" + strconv.Itoa(group); len(g.exits.Having(r, exitLabel(key))) > 0 {
			exits = append(exits, g.groupExits.Ask(r, key)...)
		}
	}
	return distinctExits(exits)
}

// Entering lists a node's files that refer to a declaration outside its own judged code, or to a slot.
func (g *Graph) Entering(r *index.Reader, node string, to link.ID) []string {
	return g.exits.Having(r, targetLabel(node, to))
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
