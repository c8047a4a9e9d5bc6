package observe

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/resolve"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A reach is the nodes whose calls a change may move, though their text stays.
// It is safe for concurrent use.
type reach struct {
	nodes sync.Map
	all   atomic.Bool
}

func (r *reach) add(all bool, nodes ...string) {
	r.all.CompareAndSwap(false, all)
	for _, node := range nodes {
		r.nodes.Store(node, true)
	}
}

func (r *reach) holds(node string) bool {
	_, held := r.nodes.Load(node)
	return node != "" && (held || r.all.Load())
}

// extendReach adds the nodes that one changed file can affect.
func (o *observation) extendReach(c change) {
	if c.latest().isManifest() {
		nodes, all := settings.Affected(o.base.resolver().Settings(), o.head.resolver().Settings(), c.latest().path)
		o.reach.add(all, nodes...)
	}
	if !c.latest().isCode() {
		return
	}
	node := c.head.node()
	for _, bearing := range settings.Bearings {
		if (bearing.OnAll || !o.reach.holds(node)) && bears(bearing, c) {
			o.reach.add(bearing.OnAll, node)
		}
	}
	// Any node may link code that belongs to none, and so make its calls.
	shared := node == "" || o.index.Symbols(c.head.path) != nil
	if (shared || !o.reach.holds(node)) && (near(o.movesExports)(c) || shared && o.movesOwnCalls(c)) {
		o.reach.add(shared, node)
	}
}

// packageOf returns the files that an import of one file brings in.
func (s *side) packageOf(name string) []string {
	if path.Ext(name) != ".go" {
		return []string{name}
	}
	return slices.DeleteFunc(s.Folder(path.Dir(name)), func(name string) bool { return path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") })
}

// bears reports whether an edit of source changes what it shows the settings.
func bears(b settings.Bearing, c change) bool {
	shows := either(func(f *file) bool { return b.Shows(f.path, f.code()) })
	if b.Digest == nil {
		return shows(c)
	}
	return near(func(c change) bool { return shows(c) && c.differs(b.Digest) })(c)
}

// movesExports reports whether other files could take another address from this one.
func (o *observation) movesExports(c change) bool {
	exports := func(parsed *summary.File) string { return resolve.Exports(o.catalog, parsed) }
	if either(func(f *file) bool { return f.signs().Exports() })(c) && c.differs(exports) {
		return true
	}
	return o.mayRelabel(c) && (c.head.parsed() == nil || c.base.parsed() == nil || resolve.Relabels(o.catalog, c.base.parsed(), c.head.parsed()))
}

// mayRelabel reports whether a line goes that gave a name a label, or one comes
// that gives it part of a node's host.
func (o *observation) mayRelabel(c change) bool {
	if !c.base.readable() || !c.head.readable() {
		return false
	}
	lost := map[string]int{}
	for side, f := range c.sides() {
		for line := range bytes.Lines(f.code()) {
			if label := catalog.LabelIn(line); label != "" {
				lost[label+"\n"+string(bytes.TrimSpace(line))] += 1 - 2*side
			}
		}
	}
	for key, count := range lost {
		if label, _, _ := strings.Cut(key, "\n"); count > 0 || count < 0 && o.catalog.InHost(label) {
			return true
		}
	}
	return false
}

// movesOwnCalls reports whether an edit bears on a call in its own file.
func (o *observation) movesOwnCalls(c change) bool {
	footprint := func(parsed *summary.File) string { return resolve.Footprint(o.catalog, parsed) }
	return wide(func(c change) bool { return either((*file).connects)(c) && c.differs(footprint) })(c)
}

// differs parses both sides, and reports whether they have another digest of something.
func (c change) differs(digest func(*summary.File) string) bool {
	var digests [2]string
	each(len(digests), func(i int) {
		if f := c.sides()[i]; f.parsed() != nil {
			digests[i] = digest(f.parsed())
		} else if f.readable() {
			digests[i] = fmt.Sprint("unparsed ", i)
		}
	})
	return digests[0] != digests[1]
}
