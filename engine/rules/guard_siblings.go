package rules

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// How many siblings make a convention: two that have the same firm guard, or three that each have some check.
const (
	fewestAlike   = 2
	fewestChecked = 3
)

// lacksSiblingGuard finds a handler that lacks what all of its siblings have, because it is
// new or because it drops something that only their sharing shows to be a guard.
func (c *handlerChange) lacksSiblingGuard(pair handlerPair) (loss, bool) {
	l, h := pair.newLoss(), pair.after
	isNewOrDrops := pair.before == nil || pair.dropsSuspect()
	if h.Groups == nil || h.Opener != nil || !isNewOrDrops {
		return l, false
	}
	siblings := c.siblingsOf(pair)
	guard, ok := lackedBy(h, siblings)
	if !ok || c.isGuardedOtherwise(pair) {
		return l, false
	}
	l.Severity, l.Shape = fact.Review, "unlike its siblings"
	l.Trace = []fact.Step{{Site: guard.Site, Note: "guards " + siblings[0].Name}}
	l.Guidance = "Guard it as its siblings are. If it is meant to be open, mark it so in the framework's way, or have an approver accept this."
	l.Summary = fmt.Sprintf("%s is new, and lacks the check that each of the %d handlers beside it has, such as %s.", h.Name, len(siblings), guard.Name)
	if pair.before != nil {
		l.Summary = fmt.Sprintf("%s loses %s, which each of the %d handlers beside it has.", h.Name, guard.Name, len(siblings))
	}
	return l, pair.before == nil || has(checksOf(pair.before), guard)
}

// bypassesRoute finds a new route with no check, to a function that an old route of its file guards.
func (c *handlerChange) bypassesRoute(pair handlerPair) (loss, bool) {
	l, h := pair.newLoss(), pair.after
	isNewAndBare := pair.before == nil && h.Opener == nil && len(checksOf(h)) == 0
	if !isNewAndBare || h.Groups == nil || h.Target() == "" {
		return l, false
	}
	for _, other := range c.pairs {
		old := other.after
		if other.before == nil || old.Path != h.Path || old.Target() != h.Target() || old.Opener != nil {
			continue
		}
		if at := slices.IndexFunc(old.Guards, isFirm); at >= 0 {
			guard := old.Guards[at]
			l.Severity, l.Shape = fact.Review, "second route"
			l.Trace = []fact.Step{{Site: guard.Site, Note: "guards " + old.Name}}
			l.Summary = fmt.Sprintf("%s is new, and leads with no guard to the function that %s guards with %s.", h.Name, old.Name, guard.Name)
			l.Guidance = "Guard both routes alike. If this one is meant to be open, have an approver accept this."
			return l, true
		}
	}
	return l, false
}

func (pair handlerPair) dropsSuspect() bool {
	return len(pair.gains()) == 0 && slices.ContainsFunc(pair.before.Suspects, func(g fact.Guard) bool { return !has(checksOf(pair.after), g) })
}

// checksOf are all that may guard a handler.
func checksOf(h *fact.Handler) []fact.Guard { return slices.Concat(h.Guards, h.Inherited, h.Suspects) }

func has(guards []fact.Guard, g fact.Guard) bool {
	return slices.ContainsFunc(guards, func(other fact.Guard) bool { return sameName(other, g) })
}

// siblingsOf returns the old members of a handler's closest group that has any. One
// that the change removes counts too, as it may be this one under its old name.
func (c *handlerChange) siblingsOf(pair handlerPair) []*fact.Handler {
	if c.groups == nil {
		c.groups = map[string][]*fact.Handler{}
		members := slices.Clone(c.gone)
		for _, other := range c.pairs {
			if other.before != nil {
				members = append(members, other.after)
			}
		}
		for _, h := range members {
			for _, group := range h.Groups {
				c.groups[group] = append(c.groups[group], h)
			}
		}
	}
	for _, group := range pair.after.Groups {
		siblings := slices.DeleteFunc(slices.Clone(c.groups[group]), func(h *fact.Handler) bool { return h == pair.after || h.Opener != nil })
		if len(siblings) > 0 {
			return siblings
		}
	}
	return nil
}

// lackedBy returns a check of the first sibling, if each has one that a handler lacks,
// and the handler has none of its own.
func lackedBy(h *fact.Handler, siblings []*fact.Handler) (example fact.Guard, ok bool) {
	isShared := func(g fact.Guard) bool {
		return !slices.ContainsFunc(siblings, func(sibling *fact.Handler) bool { return !has(checksOf(sibling), g) })
	}
	own := checksOf(h)
	if len(siblings) < fewestAlike || slices.ContainsFunc(own, func(g fact.Guard) bool { return !isShared(g) }) {
		return example, false
	}
	// A call that is only suspected of being a check counts where every sibling has it.
	extra := func(sibling *fact.Handler) []fact.Guard {
		return slices.DeleteFunc(checksOf(sibling), func(g fact.Guard) bool {
			isSure := (isFirm(g) || g.Inline) && has(effective(sibling), g)
			return has(own, g) || !isSure && (g.Proven || !isShared(g))
		})
	}
	if slices.ContainsFunc(siblings, func(sibling *fact.Handler) bool { return len(extra(sibling)) == 0 }) {
		return example, false
	}
	candidates := extra(siblings[0])
	alike := slices.IndexFunc(candidates, func(g fact.Guard) bool { return isFirm(g) && has(effective(siblings[0]), g) && isShared(g) })
	return candidates[max(alike, 0)], len(siblings) >= fewestChecked || alike >= 0 && len(own) == 0
}

// isGuardedOtherwise reports a function or a class behind a guarded route, and a class whose methods are guarded.
func (c *handlerChange) isGuardedOtherwise(pair handlerPair) bool {
	h := pair.after
	return slices.ContainsFunc(c.pairs, func(other handlerPair) bool {
		g := other.after
		isGuardedNeighbour := g != h && other.node == pair.node && len(checksOf(g)) > 0
		if !isGuardedNeighbour || h.Declares() == "" || !slices.Contains(g.Links, h.Declares()) {
			return false
		}
		isItsMethod := h.Kind == fact.ClassHandler && g.Path == h.Path && len(missing(g.Guards, h.Guards)) > 0
		isNewRoute := other.before == nil && g.Serves && g.Declares() == ""
		return isItsMethod || isNewRoute
	})
}
