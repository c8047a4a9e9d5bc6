package rules

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// lost returns the guards that a handler no longer has, and that nothing makes up for.
// A check in its own code counts only where no firmer guard is lost.
func (c *handlerChange) lost(pair handlerPair) []fact.Guard {
	all := missing(missing(pair.before.Guards, pair.after.Guards), pair.after.Inherited)
	// Middleware that is still there, and no longer refuses, is a finding in its own code.
	all = slices.DeleteFunc(all, func(g fact.Guard) bool { return g.Proven && pair.stillUses(g) })
	lost := slices.DeleteFunc(slices.Clone(all), func(g fact.Guard) bool { return g.Guessed })
	if len(lost) == 0 {
		lost = slices.DeleteFunc(all, func(g fact.Guard) bool { return !g.Inline || !pair.drops(g) || c.checkedElsewhere(pair, g) })
	}
	if len(lost) == 0 || pair.replaces(lost, true) || c.appliedElsewhere(pair, lost) {
		return nil
	}
	return lost
}

// appliedElsewhere reports whether the guards that a handler lost still stand before it, in another place.
func (c *handlerChange) appliedElsewhere(pair handlerPair, lost []fact.Guard) bool {
	places := []func(handlerPair, []fact.Guard) bool{c.movedFrom, c.movedDown, c.movedInto, c.mountedBehind}
	return slices.ContainsFunc(places, func(holds func(handlerPair, []fact.Guard) bool) bool { return holds(pair, lost) })
}

// stillUses reports whether a handler has what was a guard among its middleware, or its calls.
func (pair handlerPair) stillUses(g fact.Guard) bool {
	name := spell.Fold(g.Name)
	isInert := slices.ContainsFunc(pair.after.Inert, func(inert fact.InertGuard) bool { return inert.Name == g.Name })
	isThere := slices.ContainsFunc(pair.after.Guards, func(kept fact.Guard) bool { return kept.Name == g.Name && kept.Guessed == g.Guessed })
	isUsed := slices.Contains(pair.after.Uses, name) || slices.Contains(pair.after.Calls, name)
	return isUsed && !isInert && !isThere
}

// drops reports whether a handler simply does without a check: it calls nothing
// new, and keeps no guard that asks as much.
func (pair handlerPair) drops(check fact.Guard) bool {
	isNew := func(callee string) bool { return !slices.Contains(pair.before.Calls, callee) }
	suffices := func(g fact.Guard) bool { return isFirm(g) && (g.Demand == 0 || g.Demand >= check.Demand) }
	if check.Proven { // had it moved into anything of the project's, that would be among the gains
		impliesSignIn := func(g fact.Guard) bool {
			return check.Demand == fact.SignIn && (isFirm(g) || g.Inline) && g.When == nil
		}
		mayTakeRequests := pair.after.Serves || pair.after.Kind == fact.ClassHandler || pair.before.Conduct != ""
		return mayTakeRequests && !slices.ContainsFunc(slices.Concat(pair.after.Guards, pair.after.Inherited), impliesSignIn)
	}
	handlesRequests := pair.after.Serves || pair.after.Conduct != "" || pair.before.Conduct == fact.Refuses
	return handlesRequests && !slices.ContainsFunc(pair.after.Calls, isNew) && !slices.ContainsFunc(pair.after.Guards, suffices)
}

// checkedElsewhere reports whether the change writes the same check in other code of the node, such as a handler of errors.
func (c *handlerChange) checkedElsewhere(loser handlerPair, check fact.Guard) bool {
	return slices.ContainsFunc(c.pairs, func(other handlerPair) bool {
		isGuardingHelper := !other.after.Serves && other.after.Guards != nil
		return other.node == loser.node && isGuardingHelper && len(missing([]fact.Guard{check}, other.gains())) == 0
	})
}

func isFirm(g fact.Guard) bool { return !g.Guessed }

// missing are the guards of one list that the other lacks. One with no
// arguments is implied by the same guard with some.
func missing(guards, from []fact.Guard) []fact.Guard {
	return slices.DeleteFunc(slices.Clone(guards), func(g fact.Guard) bool {
		return slices.ContainsFunc(from, func(other fact.Guard) bool {
			asksAsMuch, appliesAsOften := g.Shape == "" || other.Shape == g.Shape, g.Conditional || !other.Conditional
			return sameName(other, g) && asksAsMuch && appliesAsOften
		})
	})
}

// sameName takes a decorator and its mixin, login_required and LoginRequiredMixin, for one guard.
func sameName(a, b fact.Guard) bool {
	plain := func(name string) string { return strings.ReplaceAll(strings.TrimSuffix(name, "Mixin"), "_", "") }
	return strings.EqualFold(plain(a.Name), plain(b.Name))
}

// movedFrom reports whether what a handler lost may be what another gained.
func (c *handlerChange) movedFrom(loser handlerPair, lost []fact.Guard) bool {
	return slices.ContainsFunc(c.gainers, func(gainer handlerPair) bool {
		return gainer.node == loser.node && gainer.replaces(lost, false) &&
			(covers(gainer.after, loser.after) || gainer.before != nil && holds(loser.after, gainer.after))
	})
}

// movedDown reports whether the guards that a class or router lost are still on
// something that it holds, or went with it. Any of its handlers that lost them is a finding itself.
func (c *handlerChange) movedDown(wide handlerPair, lost []fact.Guard) bool {
	if wide.after.Kind == fact.ActionHandler || wide.after.Kind == fact.MatcherHandler {
		return false
	}
	if isKept := c.keptByRoutes(wide, lost); isKept || wide.after.HandsOver {
		return isKept
	}
	keeps := func(h *fact.Handler) bool {
		return h.Path == wide.after.Path && holds(wide.after, h) && len(missing(lost, h.Guards)) == 0
	}
	// A guard with exceptions was for the methods that it covered. Any other is also for subclasses.
	partial := wide.after.Kind == fact.ClassHandler && lost[0].Conditional
	tookAlong := func(h *fact.Handler) bool {
		return h.Kind == fact.ActionHandler && (partial || !h.IsFunction()) && keeps(h)
	}
	return slices.ContainsFunc(c.gone, tookAlong) ||
		slices.ContainsFunc(c.pairs, func(pair handlerPair) bool {
			return pair.before != nil && (keeps(pair.after) || partial && tookAlong(pair.before))
		})
}

// movedInto reports whether each lost guard is now applied by something that the
// handler uses, such as a base class or an annotation of the project's own, or is
// that thing under a new name.
func (c *handlerChange) movedInto(loser handlerPair, lost []fact.Guard) bool {
	carried := c.carriers.guards(loser.node, loser.after, loser.after.Uses)
	return !slices.ContainsFunc(missing(lost, carried), func(g fact.Guard) bool {
		calls := func(called fact.Guard) bool { return called.Guessed && called.Name == g.Name }
		renames := func(pair handlerPair) bool {
			isRenamed := pair.before != nil && strings.HasSuffix("."+pair.before.Name, "."+g.Name) && pair.after.Name != pair.before.Name
			return pair.node == loser.node && isRenamed && slices.Contains(loser.after.Uses, pair.after.Declares())
		}
		return !slices.ContainsFunc(carried, calls) && !slices.ContainsFunc(c.pairs, renames)
	})
}

// mountedBehind reports whether a handler's router is mounted behind the lost guards anyway.
func (c *handlerChange) mountedBehind(loser handlerPair, lost []fact.Guard) bool {
	return slices.ContainsFunc(c.pairs, func(mount handlerPair) bool {
		inOtherFile := mount.node == loser.node && mount.after.Path != loser.after.Path
		mountsRouter := mount.after.IsMount() && !loser.after.IsMount() && len(mount.after.Links) > 0
		mountsIt := inOtherFile && mountsRouter && covers(mount.after, loser.after)
		return mountsIt && len(missing(lost, mount.after.Guards)) == 0
	})
}
