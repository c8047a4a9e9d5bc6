package observe

import (
	"cmp"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/focus"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A gate tells whether a change is worth reading in full for one kind of fact.
// It may say no only where the whole files would add nothing.
type gate func(change) bool

func always(change) bool { return true }

// either returns the gate that opens if a test holds on either side.
func either(test func(*file) bool) gate {
	return func(c change) bool {
		return c.head.readable() && test(c.head) || c.base.readable() && test(c.base)
	}
}

// parts are stand-ins for an edited file that hold only some of its text; see package focus.
type parts struct {
	near change
	wide func() change
}

// narrow finds the parts of an edited file that gates may look at instead of the whole.
func (o *observation) narrow(c change) {
	if o.Scope != Engaged || c.head.role != fact.Source || !c.base.readable() || !c.head.readable() {
		return
	}
	if edit := focus.Compare(c.head.language.Name, c.base.code(), c.head.code()); edit != nil {
		c.head.parts = &parts{c.holding(edit.Near()), sync.OnceValue(func() change { return c.holding(edit.Wide()) })}
	}
}

func (c change) holding(texts [2][]byte) change {
	if isMost(len(texts[0])+len(texts[1]), len(c.base.code())+len(c.head.code())) {
		return c
	}
	return change{c.base.standIn(texts[0]), c.head.standIn(texts[1])}
}

// part is a file that holds only some of this one's code.
func (f *file) part(text []byte) *file {
	if isMost(len(text), len(f.code())) {
		return f
	}
	return f.standIn(text)
}

// isMost reports a part that was parsed for nothing if it comes to reading the whole.
func isMost(part, whole int) bool { return 4*part >= 3*whole }

func (f *file) standIn(code []byte) *file {
	part := &file{side: f.side, path: f.path, entry: tree.Entry{Path: f.path, Kind: tree.File}, role: f.role, language: f.language, importer: f.importer, text: code}
	part.loaded.Store(true)
	part.strip.Do(func() { part.stripped = code })
	return part
}

// near shows a gate only the edited declarations and their variables.
func near(g gate) gate { return onPart(g, func(p *parts) change { return p.near }) }

// wide shows a gate all in the file that a value can flow through, to or from the edit.
func wide(g gate) gate { return onPart(g, func(p *parts) change { return p.wide() }) }

func onPart(g gate, choose func(*parts) change) gate {
	return func(c change) bool {
		if c.head.parts == nil {
			return g(c)
		}
		// A part that cannot be parsed shows nothing, so it opens the gate that tried.
		part := choose(c.head.parts)
		return g(part) || part != c && cmp.Or(part.base.parseFault, part.head.parseFault) != nil
	}
}

// opens reports whether a gate opens for a change. Both sides are then read in
// full, or what was already there would not subtract.
func (c change) opens(g gate) bool { return c.head.side.Scope == Exhaustive || g(c) }

// collect returns what look finds on each side of the changes that open a gate,
// in the order of their paths. It passes over files that are absent or unreadable.
func collect[Fact any](o *observation, g gate, look func(*file) []Fact) (base, head []Fact) {
	changes := o.opening(g)
	n := len(changes)
	found := make([][]Fact, 2*n)
	each(2*n, func(i int) {
		if f := changes[i/2].sides()[i%2]; f.readable() {
			found[i%2*n+i/2] = look(f)
		}
	})
	return slices.Concat(found[:n]...), slices.Concat(found[n:]...)
}

// opening returns the changes that open a gate.
func (o *observation) opening(g gate) []change {
	open := make([]bool, len(o.changes))
	each(len(open), func(i int) { open[i] = o.changes[i].opens(g) })
	return chosen(o.changes, open)
}
