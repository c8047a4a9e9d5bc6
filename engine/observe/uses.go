package observe

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/imports"
	"github.com/plumbgate/plumbgate/engine/resolve"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// noteUses extends the reach by what the head newly imports, or uses more.
func (c change) noteUses(codes [2]*summary.Code, resolver *imports.Resolver) {
	o := c.head.side.observation
	had, gains := importedBy(codes[0]), c.gains()
	for _, imported := range codes[1].Imports {
		if o.reach.holds(c.head.node()) {
			return
		}
		if had[keyOf(imported)] && !gains.uses(imported) {
			continue
		}
		if target := resolver.Linked(c.head.path, codes[1], imported); target != "" && o.mayRedirect(target, gains.takenFrom(imported)) {
			o.reach.add(false, c.head.node())
		}
	}
}

// mayRedirect reports whether a new use of a file may call somewhere new, though
// the user shows no address: the file is shared code, or a wrapper, or it gives
// an address to a name that is taken from it.
func (o *observation) mayRedirect(target string, taken []uint64) bool {
	files := o.head.peek()
	if files.Component(target) == "" {
		return true
	}
	names := files.packageOf(target)
	wraps := func(name string) bool { return resolve.Wraps(o.catalog, files.Summary(name)) }
	files.Load(names)
	return slices.ContainsFunc(names, func(name string) bool { return files.file(name).holdsAddress(taken) }) ||
		slices.ContainsFunc(files.Connecting(names), wraps)
}

// holdsAddress reports whether a loaded file seems to give an address to one of some folded names.
func (f *file) holdsAddress(names []uint64) bool {
	for _, at := range f.signs().Addresses {
		for holder := range catalog.Holders(f.code(), at) {
			if slices.Contains(names, catalog.Fold(holder)) {
				return true
			}
		}
	}
	return false
}

// gains are the names that an edited file writes more often than it did, each
// with the members that it takes from that name more often. All are folded.
type gains map[uint64][]uint64

func (c change) gains() gains {
	if !c.base.readable() || !c.head.readable() {
		return nil
	}
	type use struct{ name, member uint64 }
	counts := map[use]int{}
	for side, f := range c.sides() {
		previous, end := uint64(0), 0
		for start, word := range spell.Identifiers(f.text) {
			name := catalog.Fold(word)
			if between := f.text[end:start]; bytes.Equal(between, []byte(".")) || bytes.Equal(between, []byte("::")) {
				counts[use{previous, name}] += 2*side - 1
			}
			counts[use{name, name}] += 2*side - 1
			previous, end = name, start+len(word)
		}
	}
	gained := gains{}
	for u, count := range counts {
		if count > 0 {
			gained[u.name] = append(gained[u.name], u.member)
		}
	}
	return gained
}

func (g gains) of(imported summary.Import) []uint64 {
	return g[catalog.Fold(imported.As[strings.LastIndexByte(imported.As, '.')+1:])]
}

func (g gains) uses(imported summary.Import) bool { return len(g.of(imported)) > 0 }

func (g gains) takenFrom(imported summary.Import) []uint64 {
	return append(slices.Clone(g.of(imported)), catalog.Fold(imported.Name))
}
