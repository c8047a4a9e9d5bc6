package reach

import "slices"

// entryDepth is how many declarations may lie between an entry and a sink for the
// entry to count as a call of its own. Where none is so near, the nearest counts.
const entryDepth = 4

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
