package reach

import (
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// A Sink is a reached declaration, with the ways by which the node's own code leads to it.
type Sink struct {
	Path string
	ID   link.ID
	Mode Mode
	// Entries are the nearest first. IsFar marks a sink that has only one, past entryDepth.
	Entries []Entry
	IsFar   bool
}

// An Entry is a declaration or slot that the node's own code refers to. To is zero
// for a file that a manifest starts.
type Entry struct {
	To link.ID
	// Via are the declarations from there to the sink, less the sink.
	Via []link.ID
}

// IsStarted reports a sink that the node runs by a manifest, and not through any line of its code.
func (s Sink) IsStarted() bool { return len(s.Entries) == 0 || s.Entries[0].To == 0 }

// entryDepth is how many declarations may lie between an entry and a sink for the
// entry to count as a call of its own. Where none is so near, the nearest counts.
const entryDepth = 3

// sinkAt searches backwards from a sink for the node's own references.
func sinkAt(target *vertex) Sink {
	sink, next := Sink{Path: target.file.path, ID: target.id, Mode: target.mode}, map[*vertex]*vertex{target: nil}
	for depth, level := 0, []*vertex{target}; len(level) > 0 && (depth <= entryDepth || sink.Entries == nil); depth++ {
		var further []*vertex
		for _, v := range level {
			for _, to := range v.entries {
				sink.Entries = append(sink.Entries, Entry{to, way(v, next)})
			}
			for from := v.callers; from != nil; from = from.next {
				if _, seen := next[from.vertex]; !seen && from.mode <= target.mode {
					next[from.vertex], further = v, append(further, from.vertex)
				}
			}
		}
		if level = further; depth > entryDepth && sink.Entries != nil {
			sink.Entries, sink.IsFar = sink.Entries[:1], true
		}
	}
	return sink
}

// way lists the declarations from a vertex up to the sink.
func way(v *vertex, next map[*vertex]*vertex) (via []link.ID) {
	for ; next[v] != nil; v = next[v] {
		via = append(via, v.id)
	}
	return via
}

// A Supplier is the place in other shared code that gives a sink its value. It is zero if there is none.
type Supplier struct {
	fact.Site
	// IsOneOfMany is set where other files supply the sink too, so that a way to it may be one of theirs.
	IsOneOfMany bool
}

// Sites yields the lines at which a node enters the code that leads to a sink, the nearest
// first. With a supplier, only the ways through that count, and there may be none.
func (g *Graph) Sites(r *index.Reader, node string, sink Sink, supplier Supplier) iter.Seq[fact.Site] {
	return func(yield func(fact.Site) bool) {
		for _, entry := range g.entriesThrough(r, sink, supplier) {
			files := g.Entering(r, node, entry.To)
			if sink.IsFar {
				files = files[:min(len(files), 1)]
			}
			for _, file := range files {
				for _, site := range g.referring(r, node, file, entry.To) {
					if !yield(site) {
						return
					}
				}
			}
		}
	}
}

func (g *Graph) entriesThrough(r *index.Reader, sink Sink, supplier Supplier) []Entry {
	if supplier.Path == "" {
		return sink.Entries
	}
	around, beside := map[link.ID]bool{}, map[link.ID]bool{}
	for _, d := range g.References(r, supplier.Path).Declarations {
		around[d.ID], beside[d.ID] = strings.HasPrefix(supplier.Symbol+".", d.Symbol+"."), true
	}
	through := func(wanted map[link.ID]bool) []Entry {
		return slices.DeleteFunc(slices.Clone(sink.Entries), func(e Entry) bool {
			return !slices.ContainsFunc(e.Via, func(id link.ID) bool { return wanted[id] })
		})
	}
	if found := through(around); len(found) > 0 {
		return found
	}
	found := through(beside)
	if !supplier.IsOneOfMany && len(found) == 0 {
		found = sink.Entries
	}
	return found[:min(len(found), 1)]
}

func (g *Graph) referring(r *index.Reader, node, path string, to link.ID) (sites []fact.Site) {
	references := g.References(r, path)
	for _, reference := range references.All {
		site := fact.Site{Path: path, Line: int(reference.Line), EndLine: int(reference.Line), Symbol: references.Declarations[reference.From].Symbol}
		if reference.To == to && g.OwnerAt(site.Path, site.Symbol) == node && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	return sites
}
