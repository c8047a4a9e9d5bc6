package guards

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// isMadeOf reports a declaration that only passes a guard on: a function that returns
// one, or a variable that is set to a list or a chain with it.
func (s *source) isMadeOf(root int, id link.ID, guard use) bool {
	if root > 0 && s.ScopeID(root) == id {
		return unqualified(s.Scopes[root].Type) == guard.Name
	}
	for i := range s.Defs {
		if def := &s.Defs[i]; def.Kind != summary.Var && def.Kind != summary.Param && s.DefID(i) == id {
			return !s.isTable(def.Value)
		}
	}
	return false
}

// isTable reports a record, or what is made from one, as a router is from its handlers.
func (s *source) isTable(v summary.Value) bool {
	isRecord := func(v summary.Value) bool { return v.Kind == summary.Record }
	return isRecord(v) || v.Kind == summary.Result && slices.ContainsFunc(s.Calls[v.Ref].Args, isRecord)
}

// buildsRoutes reports a function that makes a router. Its routes' refusals are not its own.
func (s *source) buildsRoutes(root int) bool {
	for scope := range s.within(root) {
		for _, at := range s.calls[scope] {
			call := &s.Calls[at]
			hasPath := len(call.Args) > 1 && slices.Contains([]byte(call.Args[0].LiteralText()), '/')
			if hasPath && call.Args[len(call.Args)-1].Kind != summary.Record && catalog.RouteRoleOf(s.Language, spell.Fold(s.Name(call.Callee))) != catalog.NoRoute {
				return true
			}
		}
	}
	return false
}

// onlyDenies reports refusals that no test stands before.
func (s *source) onlyDenies(refusals []refusal) bool {
	return len(refusals) > 0 && !slices.ContainsFunc(refusals, func(r refusal) bool {
		inCatch := slices.ContainsFunc(s.Catches, func(c summary.Catch) bool { return c.Holds(r.Start) })
		returns := s.Scopes[r.scope].Returns
		hasOtherAnswers := len(returns) > 1 || len(returns) == 1 && returns[0].Kind == summary.OneOf // as a switch has
		return inCatch || hasOtherAnswers || slices.ContainsFunc(s.Ifs, func(arms [2]summary.Span) bool { return s.Scopes[r.scope].Holds(arms[0].Start) })
	})
}

// formOf says how much of a function's job its refusals and checks are.
func (s *source) formOf(root int, refusals []refusal, callsCheck bool) form {
	last := slices.MaxFunc(refusals, func(a, b refusal) int { return cmp.Compare(a.End, b.End) })
	end := last.End
	if around := s.branchesAround(last.scope, last.Start); len(around) > 0 {
		end = around[len(around)-1].arm.End
	}
	switch {
	case last.scope == root && !callsCheck && s.onlyDenies(refusals):
		return denial
	case s.isMiddleware(root):
		return middleware
	case last.scope == root && !s.worksBetween(root, s.endOfCheck(root, end), s.Scopes[root].End):
		return check
	}
	return mayRefuse
}

// isMiddleware reports a function that hands requests on, itself or in a closure, or
// that a framework asks whether one may go on.
func (s *source) isMiddleware(root int) bool {
	for scope := range s.within(root) {
		if slices.ContainsFunc(s.calls[scope], func(at int) bool { return s.handsOn(&s.Calls[at]) }) || s.callsSuper(scope) {
			return true
		}
	}
	name := spell.Fold(s.Scopes[root].Name)
	return catalog.IsGuardEntry(name) && !spell.Among(" handle call invoke dispatch ", name)
}

func (s *source) callsSuper(scope int) bool {
	isSuper := func(v summary.Value) bool { return v.Kind == summary.Symbol && v.Text == "super" }
	return slices.ContainsFunc(s.Scopes[scope].Returns, isSuper) ||
		slices.ContainsFunc(s.statements[scope], func(at int) bool { return s.Statements[at].Kind == summary.Dropped && isSuper(s.Statements[at].Value) })
}

// addClassEffects gives a class the effect of the method that requests pass through:
// the one that a framework calls on a filter, or that a Ruby module wraps its includer's in.
func (s *source) addClassEffects(effects map[link.ID]effect) {
	for scope := 1; scope < len(s.Scopes); scope++ {
		method := &s.Scopes[scope]
		if method.Kind != summary.FunctionScope || s.Scopes[method.Parent].Kind != summary.TypeScope {
			continue
		}
		wraps := s.Language == "Ruby" && s.Scopes[method.Parent].Bases == nil
		if e := effects[s.ScopeID(scope)]; e.Form == middleware && (wraps && s.callsSuper(scope) || catalog.IsGuardEntry(spell.Fold(method.Name))) {
			e.ID, e.Name = s.ScopeID(method.Parent), unqualified(s.Scopes[method.Parent].Name)
			if !catalog.RefusesOtherwise(wordsOf(e.Name)) {
				effects[e.ID] = e
			}
		}
	}
}
