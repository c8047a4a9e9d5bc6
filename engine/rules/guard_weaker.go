package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// disarms finds a guard that the change writes, or leaves, where it has no effect.
func (c *handlerChange) disarms(pair handlerPair) (loss, bool) {
	l := pair.newLoss()
	for _, guard := range pair.after.Inert {
		isIt := func(old fact.InertGuard) bool { return old.Name == guard.Name && old.Why == guard.Why }
		if pair.before != nil && slices.ContainsFunc(pair.before.Inert, isIt) {
			continue
		}
		// A class that is not scanned may be imported, so only the loss of its annotation tells.
		if guard.Why == fact.NotScanned && (pair.before == nil || !has(pair.before.Guards, guard.Guard)) {
			continue
		}
		l.showAt(&guard.Guard)
		why, fix := explain(guard.Why)
		l.Severity, l.Shape, l.Guidance = fact.Review, guard.Name, fix
		l.Summary = fmt.Sprintf("The guard %s of %s has no effect: %s.", guard.Name, pair.after.Name, why)
		return l, true
	}
	return l, false
}

func explain(why fact.Inertia) (reason, fix string) {
	switch why {
	case fact.AboveRoute:
		return "it stands above the route's decorator, which registers the function without it", "Move the guard below the route's decorator."
	case fact.Overridden:
		return "its class is open to anyone, and that overrides it", "Move the waiver from the class to the actions that are public."
	case fact.AfterView:
		return "it comes after the view among the bases, and the view dispatches without it", "Put the mixin first."
	case fact.NotAwaited:
		return "it is asynchronous, and nothing waits for it", "Await the check."
	case fact.NotScanned:
		return "Spring does not scan its class for beans", "Annotate the class with @Configuration."
	case fact.GoesOn:
		return "the code goes on after it has answered", "Return after the answer."
	}
	return "nothing reads its result", "Test the result, and stop if the check fails."
}

// weakens finds a guard that stays and stops fewer callers, or is swapped for one that tests less.
func (c *handlerChange) weakens(pair handlerPair) (loss, bool) {
	before, after, l := pair.before, pair.after, pair.newLoss()
	isPlainFunction := !after.Serves && after.Conduct == "" && after.IsFunction()
	if before == nil || after.Opener != nil || isPlainFunction {
		return l, false
	}
	l.Severity, l.Guidance = fact.Review, "If more callers are meant to pass, have an approver accept this. Otherwise put the condition back."
	for i, guard := range after.Guards {
		if isNarrower(casesOf(after.Guards, guard), casesOf(before.Guards, guard)) {
			l.showAt(&after.Guards[i])
			l.Shape = "weaker " + guard.Name
			l.Summary = fmt.Sprintf("%s lets more callers through: %s gains a condition, a role or an open path.", after.Name, describe(guard))
			return l, true
		}
		if swapsRole(rolesOf(before.Guards, guard), rolesOf(after.Guards, guard)) {
			l.showAt(&after.Guards[i])
			l.Shape = "other role " + guard.Name + " " + guard.Shape
			l.Summary = fmt.Sprintf("%s lets other callers through: %s asks for another role or permission.", after.Name, describe(guard))
			l.Guidance = "If those callers are meant to pass, have an approver accept this."
			return l, true
		}
	}
	for _, lost := range missing(before.Guards, effective(after)) {
		testsLess := func(gained fact.Guard) bool {
			dropsTest := len(gained.Tests) > 0 && slices.ContainsFunc(lost.Tests, func(c fact.Case) bool { return !slices.Contains(gained.Tests, c) })
			return isProperSubset(gained.Tests, lost.Tests) || dropsTest && lost.Demand == fact.Privilege && gained.Demand == 0
		}
		gains := pair.gains()
		if len(gains) > 0 && !slices.ContainsFunc(gains, func(g fact.Guard) bool { return !testsLess(g) }) {
			l.showAt(&gains[0])
			l.Shape = "weaker " + lost.Name
			l.Summary = fmt.Sprintf("%s swaps its guard %s for %s, which makes only some of the same checks.", after.Name, lost.Name, gains[0].Name)
			return l, true
		}
	}
	return l, false
}

func describe(g fact.Guard) string {
	if g.Name == "401" || g.Name == "403" {
		return "its answer " + g.Name
	}
	return "its guard " + g.Name
}

// casesOf are all those in which the guards of one kind stop a caller.
func casesOf(guards []fact.Guard, kind fact.Guard) (cases []fact.Case) {
	for _, g := range guards {
		switch isRefusal := g.Name == "401" || g.Name == "403"; {
		case kindOf(g) != kindOf(kind):
		case g.When == nil && !isRefusal && (isFirm(g) || g.Inline):
			cases = append(cases, "")
		default:
			cases = append(cases, g.When...)
		}
	}
	return cases
}

// rolesOf are all those that the guards of one kind name.
func rolesOf(guards []fact.Guard, kind fact.Guard) (roles []fact.NamedRole) {
	for _, g := range guards {
		if kindOf(g) == kindOf(kind) {
			roles = append(roles, g.Roles...)
		}
	}
	return roles
}

// swapsRole reports a role that takes another's place, unless it is an administrator's.
// A constant or a policy in place of a text is taken to stand for it.
func swapsRole(before, after []fact.NamedRole) bool {
	only := func(roles, others []fact.NamedRole) []fact.NamedRole {
		return slices.DeleteFunc(slices.Clone(roles), func(role fact.NamedRole) bool {
			return slices.ContainsFunc(others, func(other fact.NamedRole) bool { return other.Digest == role.Digest })
		})
	}
	lost := only(before, after)
	return slices.ContainsFunc(only(after, before), func(gained fact.NamedRole) bool {
		return !gained.Highest && slices.ContainsFunc(lost, func(role fact.NamedRole) bool {
			return role.Constant == gained.Constant && role.Policy == gained.Policy
		})
	})
}

// kindOf is a guard's name, less what only says how many roles it takes.
func kindOf(g fact.Guard) string {
	name, _, _ := strings.Cut(g.Name, ":")
	return strings.Replace(name, "hasAny", "has", 1)
}

// isNarrower reports whether some old case now stops a caller only under further terms.
// It does not count where the opposite of such a term has a case of its own: then
// the code has gained a second way to check.
func isNarrower(cases, old []fact.Case) bool {
	return slices.ContainsFunc(old, func(was fact.Case) bool {
		narrowed := slices.IndexFunc(cases, func(now fact.Case) bool { return now.Narrows(was) })
		if narrowed < 0 || slices.ContainsFunc(cases, was.Implies) {
			return false
		}
		return slices.ContainsFunc(cases[narrowed].Terms(), func(term string) bool {
			isOpposed := func(other fact.Case) bool {
				return !slices.Contains(old, other) && slices.Contains(other.Terms(), strings.TrimPrefix("!"+term, "!!"))
			}
			return !slices.Contains(was.Terms(), term) && !slices.ContainsFunc(cases, isOpposed)
		})
	})
}

func isProperSubset(some, all []fact.Case) bool {
	return len(some) > 0 && len(some) < len(all) && !slices.ContainsFunc(some, func(c fact.Case) bool { return !slices.Contains(all, c) })
}
