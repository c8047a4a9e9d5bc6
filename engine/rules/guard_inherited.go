package rules

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// effective are all the guards that stand before a handler.
func effective(h *fact.Handler) []fact.Guard { return slices.Concat(h.Guards, h.Inherited) }

// lostInheritedGuard finds a handler that was guarded from another file and no longer is: its
// base class or its mount gave the guard up, or it moved out from under them.
func (c *handlerChange) lostInheritedGuard(pair handlerPair) (loss, bool) {
	before, after, l := pair.before, pair.after, pair.newLoss()
	isOldAction := before != nil && after.Serves && after.Kind == fact.ActionHandler
	if !isOldAction || after.Opener != nil || before.Opener != nil {
		return l, false
	}
	lost := slices.DeleteFunc(missing(before.Inherited, effective(after)), func(g fact.Guard) bool {
		isUnknown := !after.Placed && g.Path != after.Path // it may be mounted in a way that is not seen
		isUnsure := g.Guessed || g.Conditional || isUnknown
		return isUnsure || g.Proven && c.isDisarmed(g)
	})
	whole := handlerPair{node: pair.node, before: &fact.Handler{Guards: effective(before)}, after: &fact.Handler{Guards: effective(after)}}
	if len(lost) == 0 || whole.replaces(lost, true) || c.movedToProgram(pair, lost) || c.movedIntoNew(pair, lost) {
		return l, false
	}
	guard := lost[0]
	l.cause, l.Shape, l.Site.Excerpt = causeAt(guard.Site, true), guard.Name, guard.Excerpt
	l.Summary = fmt.Sprintf("%s stays, but is no longer behind the guard %s of %s, quoted from before the change.", after.Name, guard.Name, guard.Path)
	if slices.ContainsFunc(after.Inherited, func(g fact.Guard) bool { return g.Name == guard.Name }) {
		l.Severity, l.Site.Excerpt = fact.Review, after.Excerpt
		l.Summary = fmt.Sprintf("%s can now be reached in a way that its guard %s of %s does not cover.", after.Name, guard.Name, guard.Path)
	}
	return l, true
}

// keptByRoutes reports whether a mount passed some guards on to routes, and each of those has them all the same.
func (c *handlerChange) keptByRoutes(mount handlerPair, lost []fact.Guard) bool {
	isLost := func(g fact.Guard) bool { return g.Path == lost[0].Path && g.Line == lost[0].Line }
	routes := slices.DeleteFunc(slices.Clone(c.pairs), func(pair handlerPair) bool {
		return pair.before == nil || !slices.ContainsFunc(pair.before.Inherited, isLost)
	})
	isExposed := func(route handlerPair) bool { return len(missing(lost, effective(route.after))) > 0 }
	return mount.after.IsMount() && len(routes) > 0 && !slices.ContainsFunc(routes, isExposed)
}

// movedIntoNew reports whether something that a handler newly uses applies what it lost.
func (c *handlerChange) movedIntoNew(pair handlerPair, lost []fact.Guard) bool {
	return len(missing(lost, c.carriers.with(pair.node, pair.after, pair.before).Guards)) == 0
}

// isDisarmed reports whether the code of a proven guard is part of the change, and so answers for itself.
func (c *handlerChange) isDisarmed(g fact.Guard) bool {
	return slices.ContainsFunc(c.pairs, func(pair handlerPair) bool {
		stopsRefusing := pair.before != nil && pair.before.Conduct == fact.Refuses && pair.after.Conduct == ""
		return stopsRefusing && slices.Contains(pair.after.Links, spell.Fold(g.Name))
	})
}

// movedToProgram reports whether something that is neither a class nor a mount gains
// what a handler lost. What those two pass on is already among its inherited guards.
func (c *handlerChange) movedToProgram(loser handlerPair, lost []fact.Guard) bool {
	return slices.ContainsFunc(c.gainers, func(gainer handlerPair) bool {
		passesOn := gainer.after.Kind == fact.ClassHandler || gainer.after.IsMount() || gainer.after.Path == loser.after.Path
		return !passesOn && gainer.node == loser.node && gainer.replaces(lost, false) && covers(gainer.after, loser.after)
	})
}
