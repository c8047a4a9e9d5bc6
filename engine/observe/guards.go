package observe

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inspect"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// observeGuards lists the handlers of every changed file, since a guard may
// have moved to any of them; but only once some file has lost one.
func (o *observation) observeGuards() {
	if o.Scope == Standing || !slices.ContainsFunc(o.changes, func(c change) bool { return c.base.readable() }) {
		return
	}
	var loosened atomic.Bool
	loosened.Store(o.Scope == Exhaustive)
	each(len(o.changes), func(i int) {
		if !loosened.Load() && o.changes[i].mayLoosen() && wide(change.loosens)(o.changes[i]) {
			loosened.Store(true)
		}
	})
	if loosened.Load() {
		base, head := collect(o, always, (*file).handlers)
		standing := o.guardCarriers(base, head)
		o.snapshot.Base.Handlers, o.snapshot.Head.Handlers = slices.Concat(base, standing), slices.Concat(head, standing)
	}
}

// mayLoosen is the test on text alone. A list of paths may be edited far from the permitAll that takes it.
func (c change) mayLoosen() bool {
	listsPaths := either(func(part *file) bool { return bytes.Contains(part.text, []byte(`"/`)) })
	return near(change.touchesGuard)(c) || near(listsPaths)(c) && bytes.Contains(c.head.text, []byte("permitAll"))
}

// touchesGuard reports whether the base may have a guard, or the head switch one off, shadow one or leave one behind.
func (c change) touchesGuard() bool {
	guarded, _ := c.base.mayGuard()
	names, opens := c.head.mayGuard()
	return guarded || opens || names && c.base.readable() && inspect.DeclaresGuard(c.head.text) || c.dropsApplier()
}

// dropsApplier reports whether a line goes that named a parent, an annotation or
// middleware, any of which may be defined elsewhere to apply a guard.
func (c change) dropsApplier() bool {
	if c.base.role != fact.Source || !c.base.readable() {
		return false
	}
	before := bareLines(c.base.text)
	for _, hunk := range tree.Hunks(before, bareLines(c.head.text)) {
		for line := hunk.Start; line < hunk.End; line++ {
			if inspect.Applies(before, line) {
				return true
			}
		}
	}
	return false
}

// loosens reports whether a file's guards may protect less than they did.
func (c change) loosens() bool {
	before, after := c.base.handlers(), c.head.handlers()
	opened := func(h fact.Handler) bool { return h.Opener != nil || h.Conduct == fact.Empty }
	return slices.ContainsFunc(altered(before, after), mayBeGuarded) || slices.ContainsFunc(altered(after, before), opened)
}

func mayBeGuarded(h fact.Handler) bool {
	return h.Guards != nil || h.Opener != nil || h.Conduct != "" || (h.Serves || h.Kind == fact.RouterHandler) && h.Uses != nil
}

// altered returns those of one side's handlers that may be guarded, and that the
// other side does not have in the same order and guarded alike.
func altered(handlers, others []fact.Handler) (differing []fact.Handler) {
	places := map[[2]string][]int{}
	for i, other := range others {
		key := [2]string{other.Path, other.Keys[0]}
		places[key] = append(places[key], i)
	}
	next := 0
	for _, h := range handlers {
		if !mayBeGuarded(h) {
			continue
		}
		candidates := places[[2]string{h.Path, h.Keys[0]}]
		from, _ := slices.BinarySearch(candidates, next)
		if at := slices.IndexFunc(candidates[from:], func(i int) bool { return guardedAlike(h, others[i]) }); at >= 0 {
			next = candidates[from+at] + 1
		} else {
			differing = append(differing, h)
		}
	}
	return differing
}

func guardedAlike(a, b fact.Handler) bool {
	return (a.Opener == nil) == (b.Opener == nil) && a.Conduct == b.Conduct && slices.Equal(a.Uses, b.Uses) && slices.EqualFunc(a.Guards, b.Guards, sameGuard)
}

func sameGuard(a, b fact.Guard) bool {
	return a.Name == b.Name && a.Shape == b.Shape && a.Conditional == b.Conditional
}

func (f *file) mayGuard() (guards, opens bool) {
	if !f.readable() || f.role != fact.Source {
		return false, false
	}
	return inspect.MayGuard(f.code())
}

func (f *file) handlers() []fact.Handler {
	if !f.readable() || f.role != fact.Source || f.summary() == nil {
		return nil
	}
	return inspect.Handlers(f.path, f.text, &f.summary().Code)
}
