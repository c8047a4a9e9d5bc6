package guards

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A branch is an arm of an if, with the outcome of the test that leads into it.
type branch struct {
	test    summary.Value
	outcome bool
	arm     summary.Span
}

// branchesAround lists the arms of a scope that hold an offset, outermost first.
func (s *source) branchesAround(scope, offset int) (branches []branch) {
	for _, at := range s.statements[scope] {
		test := &s.Statements[at]
		if test.Kind != summary.Condition || test.If >= len(s.Ifs) {
			continue
		}
		for i, arm := range s.Ifs[test.If] {
			if arm.Holds(offset) {
				branches = append(branches, branch{test.Value, i == 0, arm})
			}
		}
	}
	return branches
}

// casesAt are those in which a function gets to a refusal or a check. In a guard's
// own code, they leave out whoever an earlier line lets through. In other code they
// leave out the branches that hold work as well, since who skips those gains nothing.
func (s *source) casesAt(scope int, at summary.Span, isGuardCode bool) cases {
	found, end := always, at.End
	for i, b := range slices.Backward(s.branchesAround(scope, at.Start)) {
		if !isGuardCode && s.worksBetween(scope, s.endOfCheck(scope, end), b.arm.End) {
			break
		}
		found, end = found.and(s.casesWhere(b.test, b.outcome, scope, i)), b.arm.End
	}
	if isGuardCode {
		for _, b := range s.bypasses(scope, at.Start) {
			found = found.and(s.casesWhere(b.test, !b.outcome, scope, 0))
		}
	}
	return found
}

// endOfCheck is where the lines end that deal with a check: its own, and an if right after them that leaves.
func (s *source) endOfCheck(scope, end int) int {
	for _, at := range s.exits[scope] {
		if exit := &s.Exits[at]; exit.End > end {
			next := s.branchesAround(scope, exit.Start)
			if len(next) == 0 || s.worksBetween(scope, end, next[len(next)-1].arm.Start) {
				break
			}
			if last := next[len(next)-1]; last.arm.Start >= end || !s.worksBetween(scope, end, exit.Start) {
				return last.arm.End
			}
			break
		}
	}
	return end
}

// bypasses are the arms before an offset in which a guard lets a request go on, and returns.
func (s *source) bypasses(scope, offset int) (found []branch) {
	for _, at := range s.exits[scope] {
		exit := &s.Exits[at]
		around := s.branchesAround(scope, exit.Start)
		if exit.End > offset || len(around) == 0 {
			continue
		}
		innermost := around[len(around)-1]
		if !innermost.arm.Holds(offset) && s.letsThrough(exit, innermost.arm) {
			found = append(found, innermost)
		}
	}
	return found
}

func (s *source) letsThrough(exit *summary.Exit, arm summary.Span) bool {
	inArm := slices.DeleteFunc(slices.Clone(s.calls[exit.Scope]), func(at int) bool { return !arm.Holds(s.Calls[at].Start) })
	if slices.ContainsFunc(inArm, func(at int) bool { return s.handsOn(&s.Calls[at]) && !s.passesError(&s.Calls[at]) }) {
		return true
	}
	if s.worksBetween(exit.Scope, arm.Start, arm.End) || slices.ContainsFunc(inArm, func(at int) bool { return s.passesError(&s.Calls[at]) }) {
		return false
	}
	return exit.Value < 0 || s.admits(s.Scopes[exit.Scope].Returns[exit.Value])
}

// passesError reports Express's next(error), which ends a request.
func (s *source) passesError(call *summary.Call) bool {
	return s.Family == catalog.JavaScript && s.Name(call.Callee) == "next" && len(call.Args) == 1 && call.Args[0].Kind != summary.Record
}
