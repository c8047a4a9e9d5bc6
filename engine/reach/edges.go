package reach

import (
	"cmp"
	"slices"
	"sort"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// edges are a file's references without their positions, so most edits leave them as they are.
type edges struct {
	Files []string
	// All are sorted by the declarations that they lead from.
	All     []edge
	Methods []link.Method
}

// An edge leads to a declaration of Files[File], or to a slot.
type edge struct {
	From, To link.ID
	File     int32
}

// slotFile is the File of an edge to a slot.
const slotFile = -1

// Transcode implements [codec.Transcoder]. A traversal decodes the edges of all the files that it reaches.
func (e *edges) Transcode(c *codec.Coder) {
	codec.Slice(c, &e.Files, c.String)
	codec.Slice(c, &e.All, func(one *edge) {
		codec.Hash(c, &one.From)
		codec.Hash(c, &one.To)
		codec.Signed(c, &one.File)
	})
	codec.Slice(c, &e.Methods, func(m *link.Method) {
		codec.Hash(c, &m.Type)
		codec.Hash(c, &m.Slot)
		codec.Hash(c, &m.Method)
		codec.Int(c, &m.Dispatch)
	})
}

func (g *Graph) findEdges(r *index.Reader, name string) edges {
	references := g.References(r, name)
	found := edges{Files: slices.Sorted(slices.Values(references.Files)), Methods: references.Methods}
	for _, reference := range references.All {
		file, _ := slices.BinarySearch(found.Files, references.Files[reference.File])
		if reference.Use == link.Dispatches {
			file = slotFile
		}
		if reference.Use != link.Stores {
			found.All = append(found.All, edge{references.Declarations[reference.From].ID, reference.To, int32(file)})
		}
	}
	slices.SortFunc(found.All, func(a, b edge) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	found.All = slices.Compact(found.All)
	return found
}

// from returns the edges of one declaration.
func (e *edges) from(id link.ID) []edge {
	start := sort.Search(len(e.All), func(i int) bool { return e.All[i].From >= id })
	end := start
	for end < len(e.All) && e.All[end].From == id {
		end++
	}
	return e.All[start:end]
}
