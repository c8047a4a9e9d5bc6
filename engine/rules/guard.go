package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var guardRemoved = &Rule{
	ID:       "AR-CTRL-AUTHZ-001",
	Severity: fact.Error,
	Title:    "removes or disables an auth guard on code that stays",
	Doc: "A guard is an annotation, decorator, dependency, mixin, filter, extractor or middleware that checks who is asking: " +
		"those of Spring Security, ASP.NET, Django, Flask, FastAPI, Express, NestJS, Rails, Laravel, Ktor, axum, Actix and Go routers, and a project's own that are named like one. " +
		"The rule trips when a handler loses one: by deletion, a comment, a change of order, a new condition around it, or by leaving the parent class, concern or annotation that applied it. " +
		"It also trips when a handler gains a waiver such as `[AllowAnonymous]`, `@Public()`, `permitAll()` or `skip_before_action`, and when a guard's own code is emptied.\n\n" +
		"It is silent when the guard moved to the class, the router, a base class or an annotation of the project's own, was swapped for another guard, or went with its handler or its route. " +
		"A guard that only asks for a sign-in does not replace one that asks for a role or a permission. The rule does not compare two roles.\n\n" +
		"Three changes ask for review instead: a handler drops a 401, a 403 or a call such as `requireAdmin()` from its own code and calls nothing new; " +
		"a guard begins to read a setting such as `SKIP_AUTH`; or a new `permitAll()` opens a single path that only the catch-all guarded. " +
		"Such a `permitAll()` is silent if the change adds the path's handler, or the path is usually public, as a health check is.",
	Fix:   "Put the guard back, or move it to the handler's class or router. If the handler is meant to be public, an architect can add a waiver.",
	Scope: Change,
	Run: func(p *Pass) {
		change := pairHandlers(p)
		type cause struct {
			guard fact.Site
			file  string
		}
		reported := map[cause]bool{}
		for _, pair := range change.pairs {
			// One guard that protected many handlers of a file is one finding, on the first of them.
			if l, ok := change.exposes(pair); ok && !reported[cause{l.cause, l.Site.Path}] {
				reported[cause{l.cause, l.Site.Path}] = true
				p.Report(l.Violation)
			}
		}
	},
}

// A loss is a violation, with the line that causes it.
type loss struct {
	Violation
	cause fact.Site
}

// exposes says how a handler came to be less guarded, if it did.
func (c *handlerChange) exposes(pair handlerPair) (loss, bool) {
	before, after := pair.before, pair.after
	if before == nil || before.Opener != nil && after.Opener != nil || c.retired(pair) {
		return loss{}, false
	}
	l := loss{Violation{Node: pair.node, Subject: after.Name, Site: after.Site, Severity: pair.severity}, after.Site}
	switch {
	case after.Opener != nil:
		l.showAt(after.Opener)
		l.Summary = fmt.Sprintf("%s is opened to anyone, by %s.", after.Name, after.Opener.Name)
		// A change that guards a whole program has to exempt what was public before.
		return l, slices.ContainsFunc(before.Guards, isFirm) || !pair.firm() && !c.movedFrom(pair, nil)
	case after.Conduct == fact.Empty && before.Conduct != fact.Empty && before.Conduct != "" && !slices.ContainsFunc(after.Guards, isFirm):
		l.Summary = fmt.Sprintf("The guard %s no longer checks anything: it only passes the request on.", after.Name)
		return l, true
	case after.Conduct == fact.Switchable && before.Conduct == fact.Checks:
		l.Severity, l.Summary = fact.Review, fmt.Sprintf("The guard %s now reads a setting that may switch it off.", after.Name)
		return l, true
	}
	lost := c.lost(pair)
	if len(lost) == 0 {
		return loss{}, false
	}
	l.describe(after, lost[0])
	return l, true
}

func (l *loss) showAt(guard *fact.Guard) {
	l.cause = guard.Site
	l.Site.Line, l.Site.EndLine, l.Site.Excerpt = guard.Line, guard.Line, guard.Excerpt
}

func (l *loss) describe(handler *fact.Handler, lost fact.Guard) {
	l.cause, l.Site.Excerpt, l.Shape = lost.Site, lost.Excerpt, lost.Name
	at := slices.IndexFunc(handler.Guards, func(g fact.Guard) bool { return g.Name == lost.Name && g.Conditional && g.Path == handler.Path })
	switch {
	case at >= 0 && !lost.Conditional:
		l.showAt(&handler.Guards[at])
		l.Summary = fmt.Sprintf("%s stays, but its guard %s now applies only under a condition.", handler.Name, lost.Name)
	case lost.Inline:
		l.Severity = fact.Review
		l.Summary = fmt.Sprintf("%s stays, but a check that could turn a caller away (%s), quoted from before the change, is removed.", handler.Name, lost.Name)
	default:
		l.Summary = fmt.Sprintf("%s stays, but its guard %s, quoted from before the change, is removed.", handler.Name, lost.Name)
	}
}

// retired reports whether a function lost its route, and no other leads to it or to its namesake.
func (c *handlerChange) retired(pair handlerPair) bool {
	if !pair.before.IsFunction() || !pair.before.Serves || pair.after.Serves || pair.after.Conduct != "" {
		return false
	}
	return !slices.ContainsFunc(c.pairs, func(other handlerPair) bool {
		return other.after.Serves && slices.Contains(other.after.Links, pair.after.Declares())
	})
}

// lost returns the guards that a handler no longer has, and that nothing makes up for.
// A check in its own code counts only where no firmer guard is lost.
func (c *handlerChange) lost(pair handlerPair) []fact.Guard {
	all := missing(pair.before.Guards, pair.after.Guards)
	lost := slices.DeleteFunc(slices.Clone(all), func(g fact.Guard) bool { return g.Guessed })
	if len(lost) == 0 {
		lost = slices.DeleteFunc(all, func(g fact.Guard) bool { return !g.Inline || !pair.drops(g) })
	}
	if len(lost) == 0 || pair.replaces(lost, true) || c.movedFrom(pair, lost) || c.movedDown(pair, lost) || c.movedInto(pair, lost) || c.mountedBehind(pair, lost) {
		return nil
	}
	return lost
}

// drops reports whether a handler simply does without a check: it calls nothing
// new, and keeps no guard that asks as much.
func (pair handlerPair) drops(check fact.Guard) bool {
	isNew := func(callee string) bool { return !slices.Contains(pair.before.Calls, callee) }
	suffices := func(g fact.Guard) bool { return isFirm(g) && (g.Demand == 0 || g.Demand >= check.Demand) }
	return (pair.after.Serves || pair.after.Conduct != "") && !slices.ContainsFunc(pair.after.Calls, isNew) && !slices.ContainsFunc(pair.after.Guards, suffices)
}

func isFirm(g fact.Guard) bool { return !g.Guessed }

// missing are the guards of one list that the other lacks. One with no
// arguments is implied by the same guard with some.
func missing(guards, from []fact.Guard) []fact.Guard {
	return slices.DeleteFunc(slices.Clone(guards), func(g fact.Guard) bool {
		return slices.ContainsFunc(from, func(other fact.Guard) bool {
			return other.Name == g.Name && (g.Shape == "" || other.Shape == g.Shape) && (g.Conditional || !other.Conditional)
		})
	})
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
	keeps := func(h *fact.Handler) bool {
		return h.Path == wide.after.Path && holds(wide.after, h) && len(missing(lost, h.Guards)) == 0
	}
	// A guard with exceptions was for the methods that it covered. Any other is also for subclasses.
	partial := wide.after.Kind == fact.ClassHandler && lost[0].Conditional
	tookAlong := func(h *fact.Handler) bool { return h.Kind == fact.ActionHandler && (partial || !h.IsFunction()) && keeps(h) }
	return slices.ContainsFunc(c.gone, tookAlong) ||
		slices.ContainsFunc(c.pairs, func(pair handlerPair) bool { return pair.before != nil && (keeps(pair.after) || partial && tookAlong(pair.before)) })
}

// movedInto reports whether each lost guard is now applied by something that the
// handler uses, such as a base class or an annotation of the project's own, or is
// that thing under a new name.
func (c *handlerChange) movedInto(loser handlerPair, lost []fact.Guard) bool {
	carried := c.carriers.guards(loser.node, loser.after, loser.after.Uses)
	return !slices.ContainsFunc(missing(lost, carried), func(g fact.Guard) bool {
		calls := func(called fact.Guard) bool { return called.Guessed && called.Name == g.Name }
		renames := func(pair handlerPair) bool {
			return pair.node == loser.node && pair.before != nil && strings.HasSuffix("."+pair.before.Name, "."+g.Name) && pair.after.Name != pair.before.Name &&
				slices.Contains(loser.after.Uses, pair.after.Declares())
		}
		return !slices.ContainsFunc(carried, calls) && !slices.ContainsFunc(c.pairs, renames)
	})
}

// mountedBehind reports whether a handler's router is mounted behind the lost guards anyway.
func (c *handlerChange) mountedBehind(loser handlerPair, lost []fact.Guard) bool {
	return slices.ContainsFunc(c.pairs, func(mount handlerPair) bool {
		return mount.node == loser.node && mount.after.IsMount() && mount.after.Path != loser.after.Path &&
			!loser.after.IsMount() && len(mount.after.Links) > 0 && covers(mount.after, loser.after) && len(missing(lost, mount.after.Guards)) == 0
	})
}
