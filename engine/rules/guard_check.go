package rules

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// dropsCheck finds code that simply does without one of its access checks. It is silent
// if the check may have moved: into anything that the code now calls, or to other code.
func (c *handlerChange) dropsCheck(pair handlerPair) (loss, bool) {
	before, after := pair.before, pair.after
	if before == nil || c.retired(pair) {
		return loss{}, false
	}
	lost := surplus(before.Checks, after.Checks)
	callsMore := slices.ContainsFunc(after.Calls, func(callee string) bool { return !slices.Contains(before.Calls, callee) })
	if len(lost) == 0 || callsMore || pair.isGutted() || len(pair.gainedChecks()) > 0 || len(pair.gains()) > 0 {
		return loss{}, false
	}
	takesOver := func(other handlerPair) bool {
		isLost := func(gained fact.Guard) bool { return gained.Name == lost[0].Name }
		isGuardedNow := other.before != nil && other.firm()
		return other.node == pair.node && (isGuardedNow || slices.ContainsFunc(other.gainedChecks(), isLost))
	}
	if slices.ContainsFunc(c.pairs, takesOver) {
		return loss{}, false
	}
	l := pair.newLoss()
	lost[0].Inline = true
	l.describe(after, lost[0])
	return l, true
}

// isGutted reports a function that loses most of its calls, and more than a check makes. What its checks protected went with them.
func (pair handlerPair) isGutted() bool {
	const mostOfACheck = 8
	return len(pair.before.Calls)-len(pair.after.Calls) > max(mostOfACheck, len(pair.after.Calls))
}

func (pair handlerPair) gainedChecks() []fact.Guard {
	if pair.before == nil {
		return pair.after.Checks
	}
	return surplus(pair.after.Checks, pair.before.Checks)
}

// surplus is what one list has more of than another, by name. Those whose lines read alike cancel first.
func surplus(checks, others []fact.Guard) []fact.Guard {
	checks, others = slices.Clone(checks), slices.Clone(others)
	for _, needsSameLine := range [...]bool{true, false} {
		checks = slices.DeleteFunc(checks, func(check fact.Guard) bool {
			at := slices.IndexFunc(others, func(other fact.Guard) bool {
				return other.Name == check.Name && (!needsSameLine || other.Excerpt == check.Excerpt)
			})
			if at >= 0 {
				others = slices.Delete(others, at, at+1)
			}
			return at >= 0
		})
	}
	return checks
}
