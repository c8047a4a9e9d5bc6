package reach

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// entryDepth is how many declarations may lie between an entry and a sink for the
// entry to count as a call of its own. Where none is so near, the nearest counts.
const entryDepth = 3

// entriesTo searches backwards from a sink for the node's own references.
func entriesTo(sink *vertex) (entries []Entry) {
	next := map[*vertex]*vertex{sink: nil}
	for depth, level := 0, []*vertex{sink}; len(level) > 0 && (depth <= entryDepth || entries == nil); depth++ {
		var further []*vertex
		for _, v := range level {
			for _, entry := range v.entries {
				entry.Via = way(v, next)
				entries = append(entries, entry)
			}
			for _, from := range v.from {
				if _, seen := next[from]; !seen && from.mode <= sink.mode {
					next[from], further = v, append(further, from)
				}
			}
		}
		if level = further; depth > entryDepth && entries != nil {
			return entries[:1]
		}
	}
	return entries
}

// way lists the declarations from a vertex up to the sink.
func way(v *vertex, next map[*vertex]*vertex) (via []Declaration) {
	for ; next[v] != nil; v = next[v] {
		via = append(via, Declaration{v.path, v.Symbol})
	}
	return slices.Compact(via)
}

// Sites lists the lines of an entry.
func (g *Graph) Sites(r *index.Reader, node string, entry Entry) (sites []fact.Site) {
	references := g.References(r, entry.Path)
	for _, reference := range references.All {
		site := fact.Site{Path: entry.Path, Line: int(reference.Line), EndLine: int(reference.Line), Symbol: references.Declarations[reference.From].Symbol}
		if reference.To == entry.To && g.OwnerAt(site.Path, site.Symbol) == node && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	return sites
}
