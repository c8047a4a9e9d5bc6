package rules

import (
	"fmt"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

var guardRemoved = &Rule{
	ID:       "AR-CTRL-AUTHZ-001",
	Severity: fact.Error,
	Title:    "removes or disables an auth guard on code that stays",
	Doc: "A guard is an annotation, decorator, dependency, mixin, filter, extractor or middleware that checks who is asking: " +
		"those of Spring Security, ASP.NET, Django, Flask, FastAPI, Express, NestJS, tRPC, Rails, Laravel, Ktor, axum, Actix and Go routers, " +
		"and a project's own that are named like one, answer 401, or are listed under `guards` in the config. " +
		"The rule trips when a handler loses one: by deletion, a comment, a change of order, a new condition around it, or by leaving the mount, parent class, concern or annotation that applied it. " +
		"It also trips when a handler gains a waiver such as `[AllowAnonymous]`, `@Public()`, `permitAll()` or `skip_before_action`, and when a guard's own code is emptied.\n\n" +
		"It is silent when the guard moved to the class, the router, a base class or an annotation of the project's own, was swapped for another guard, or went with its handler or its route. " +
		"A guard that only asks for a sign-in does not replace one that asks for a role or a permission. Nor does the role `USER` replace another role.\n\n" +
		"Some changes ask for review instead: a new handler lacks the check that all of its siblings have; a guard is written where it has no effect; " +
		"a guard gains a role, an open path or a condition, asks for another role or permission than it did (unless an administrator's), or is swapped for one that makes only some of its checks; " +
		"a function drops a 401, a 403, a check such as `requireAdmin()` or a test such as `if (!isAdmin(user)) throw` from its own code, or a class drops a field such as `permission_required`; " +
		"a guard begins to read a setting such as `SKIP_AUTH`; the program excludes `SecurityAutoConfiguration` or overrides a guard in `dependency_overrides`; or a new `permitAll()` opens a single path that only the catch-all guarded. " +
		"Such a `permitAll()` is silent if the change adds the path's handler, or the path is usually public, as a health check is.",
	Fix:           "Put the guard back, or move it to the handler's class or router. If the handler is meant to be public, an architect can add a waiver.",
	Scope:         Change,
	Architectural: true,
	Run: func(p *Pass) {
		for _, l := range pairHandlers(p).losses() {
			p.Report(l.Violation)
		}
	},
}

// losses lists how the change exposes handlers. One guard that protected many
// handlers of a file is one finding, on the first of them.
func (c *handlerChange) losses() (all []loss) {
	type finding struct {
		cause
		file string
	}
	reported, explained := map[finding]bool{}, map[*fact.Handler]bool{}
	for _, pair := range c.pairs {
		l, ok := c.exposure(pair)
		if explained[pair.after] = ok; ok && !reported[finding{l.cause, l.Site.Path}] {
			reported[finding{l.cause, l.Site.Path}], reported[finding{cause: l.cause}], all = true, true, append(all, l)
		}
	}
	// These faults have one cause in one place, however many files they bear on.
	for _, find := range [...]func(handlerPair) (loss, bool){c.lostInheritedGuard, c.disarms, c.weakens, c.dropsCheck, c.lacksSiblingGuard, c.bypassesRoute} {
		for _, pair := range c.pairs {
			if explained[pair.after] {
				continue
			}
			l, ok := find(pair)
			if explained[pair.after] = ok; ok && !reported[finding{cause: l.cause}] {
				reported[finding{cause: l.cause}], all = true, append(all, l)
			}
		}
	}
	return all
}

// A loss is a violation, with the line that causes it.
type loss struct {
	Violation
	cause cause
}

// A cause is a line on one side of the change.
type cause struct {
	path   string
	line   int
	inBase bool
}

func causeAt(site fact.Site, inBase bool) cause { return cause{site.Path, site.Line, inBase} }

func (pair handlerPair) newLoss() loss {
	after := pair.after
	return loss{Violation{Node: pair.node, Subject: after.Name, Site: after.Site, Severity: pair.severity}, causeAt(after.Site, false)}
}

// exposure says how a handler came to be less guarded, if it did.
func (c *handlerChange) exposure(pair handlerPair) (loss, bool) {
	before, after := pair.before, pair.after
	l := pair.newLoss()
	switch {
	case before == nil && after.Kind == fact.SwitchHandler:
		l.Severity, l.Summary = fact.Review, fmt.Sprintf("%s can switch off the guards of the whole program.", after.Name)
	case c.emptied(pair):
		l.Summary = fmt.Sprintf("The guard %s no longer checks anything: it only passes the request on.", after.Name)
	case before == nil, before.Opener != nil && after.Opener != nil, c.retired(pair):
		return l, false
	case after.Opener != nil:
		l.showAt(after.Opener)
		l.Summary = fmt.Sprintf("%s is opened to anyone, by %s.", after.Name, after.Opener.Name)
		if after.Opener.Name == "auth" && before.Guards != nil {
			l.Shape = before.Guards[0].Name // auth=None stands where the guard stood, whose loss its fingerprint names
		}
		// A change that guards a whole program has to exempt what was public before.
		return l, slices.ContainsFunc(before.Guards, isFirm) || !pair.firm() && !c.movedFrom(pair, nil)
	case after.Conduct == fact.Switchable && before.Conduct == fact.Checks:
		l.Severity, l.Summary = fact.Review, fmt.Sprintf("The guard %s now reads a setting that may switch it off.", after.Name)
	default:
		lost := c.lost(pair)
		if len(lost) == 0 {
			return l, false
		}
		l.describe(after, lost[0])
		// Middleware that only its code shows to be a guard is known by its answer, whatever it is called.
		if lost[0].Proven && slices.Contains(before.Uses, spell.Fold(lost[0].Name)) {
			if l.Shape = "403"; isFirm(lost[0]) {
				l.Shape = "401"
			}
		}
	}
	return l, true
}

// emptied reports whether a guard that checked does nothing now, or is shadowed by a new one that does nothing.
func (c *handlerChange) emptied(guard handlerPair) bool {
	if guard.after.Conduct != fact.Empty || slices.ContainsFunc(guard.after.Guards, isFirm) {
		return false
	}
	if guard.before != nil {
		return guard.before.Conduct == fact.Checks || guard.before.Conduct == fact.Switchable
	}
	return slices.ContainsFunc(c.pairs, func(user handlerPair) bool {
		return user.before != nil && user.after.Path == guard.after.Path &&
			slices.ContainsFunc(user.before.Guards, func(g fact.Guard) bool { return g.Name == guard.after.Name })
	})
}

func (l *loss) showAt(guard *fact.Guard) {
	l.cause = causeAt(guard.Site, false)
	l.Site.Line, l.Site.EndLine, l.Site.Excerpt = guard.Line, guard.Line, guard.Excerpt
}

func (l *loss) describe(handler *fact.Handler, lost fact.Guard) {
	l.cause, l.Site.Excerpt, l.Shape = causeAt(lost.Site, true), lost.Excerpt, lost.Name
	at := slices.IndexFunc(handler.Guards, func(g fact.Guard) bool { return g.Name == lost.Name && g.Conditional && g.Path == handler.Path })
	switch {
	case at >= 0 && !lost.Conditional:
		l.showAt(&handler.Guards[at])
		l.Summary = fmt.Sprintf("%s stays, but its guard %s now applies only under a condition.", handler.Name, lost.Name)
	case lost.Inline && slices.ContainsFunc(handler.Inert, func(g fact.InertGuard) bool { return g.Name == lost.Name }):
		l.Severity = fact.Review
		l.Summary = fmt.Sprintf("%s still calls its check %s, quoted from before the change, but no longer acts on the result.", handler.Name, lost.Name)
	case lost.Inline:
		l.Severity = fact.Review
		l.Summary = fmt.Sprintf("%s stays, but a check that could turn a caller away (%s), quoted from before the change, is removed.", handler.Name, lost.Name)
	default:
		l.Summary = fmt.Sprintf("%s stays, but its guard %s, quoted from before the change, is removed.", handler.Name, lost.Name)
	}
}

// retired reports whether a function lost its route, and no other leads to it or to its namesake.
func (c *handlerChange) retired(pair handlerPair) bool {
	before, after := pair.before, pair.after
	wasEndpoint := before.IsFunction() && before.Serves
	isMiddleware := before.Conduct != "" && after.Serves
	if !wasEndpoint || after.IsRouted() || isMiddleware {
		return false
	}
	leads := func(h *fact.Handler) bool { return h != nil && h.Serves && slices.Contains(h.Links, after.Declares()) }
	wasRoute := func(h *fact.Handler) bool { return leads(h) && !h.IsFunction() }
	unrouted := !after.Serves || slices.ContainsFunc(c.gone, wasRoute) ||
		slices.ContainsFunc(c.pairs, func(other handlerPair) bool { return wasRoute(other.before) })
	return unrouted && !slices.ContainsFunc(c.pairs, func(other handlerPair) bool { return other.after != after && leads(other.after) })
}
