package guards

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// conduct reads the code of a function that is itself a guard.
func (h *handlers) conduct(at int) fact.Conduct {
	scope := &h.Scopes[at]
	entry := catalog.IsGuardEntry(spell.Fold(scope.Name))
	owner := cmp.Or(scope.Owner, h.Scopes[scope.Parent].Name)
	known := h.finder.nameOf(scope.Name)
	isOfGuard := h.isGuard(owner) || strings.HasPrefix(scope.Name, "has_") || slices.ContainsFunc(h.Scopes[scope.Parent].Bases, h.isGuard)
	guards := known.isGuardCode || entry && isOfGuard || h.isPolicyRule(scope)
	switch {
	case !guards && h.ownEffect(at).isGuard() && h.isGuardCode(at):
		return fact.Refuses
	case !guards:
		return ""
	case h.isEmpty(at):
		return fact.Empty
	case h.readsSwitch(at):
		return fact.Switchable
	}
	return fact.Checks
}

// exemptions reads the method by which a guard of Spring's says which requests it lets past.
func (h *handlers) exemptions(at int) (p protection) {
	method := &h.Scopes[at]
	if method.Name != "shouldNotFilter" || len(method.Returns) != 1 {
		return p
	}
	class := h.Scopes[method.Parent].Name
	if !h.isGuard(class) && !h.ownEffect(method.Parent).isGuard() {
		return p
	}
	p.guards = inline(h.guarded(class, nil, method.Span).guards)
	return p.sparing(h.casesWhere(method.Returns[0], false, at, 0))
}

// isPolicyRule reports a method of a policy, where Pundit and Laravel look for those.
func (h *handlers) isPolicyRule(method *summary.Scope) bool {
	isRule := h.Language == "PHP" || h.Language == "Ruby" && strings.HasSuffix(method.Name, "?")
	return isRule && strings.HasSuffix(h.Scopes[method.Parent].Name, "Policy") && strings.Contains(strings.ToLower(h.Path), "/policies/")
}

// readsSwitch reports a function that reads a setting such as SKIP_AUTH, or tests one such as NODE_ENV.
func (h *handlers) readsSwitch(at int) bool {
	isSwitch := func(word summary.Word) bool {
		return spell.IsKey(strings.TrimSuffix(word.Text, "?")) && catalog.IsAuthSwitch(wordsOf(word.Text))
	}
	var tests []summary.Value
	for scope := range h.within(at) {
		tests = append(tests, h.Scopes[scope].Returns...)
		for _, statement := range h.statements[scope] {
			if h.Statements[statement].Kind == summary.Condition {
				tests = append(tests, h.Statements[statement].Value)
			}
		}
	}
	for v := range h.Walk(summary.Value{Parts: tests}) {
		if v.Text == "DEBUG" || catalog.IsModeOfRunning(spell.Fold(v.Text)) {
			return true
		}
	}
	return slices.ContainsFunc(h.wordsIn(h.Scopes[at].Span), isSwitch)
}

// isEmpty reports whether a function, with those inside it, tests nothing and
// only passes the request on. What follows an early return is not read.
func (h *handlers) isEmpty(at int) bool {
	scope := &h.Scopes[at]
	live := scope.Span
	if scope.Exit > 0 {
		live.End = scope.Exit
	}
	var inner []summary.Span
	for i := at + 1; i < len(h.Scopes) && h.Scopes[i].Start < live.End; i++ {
		if inner = append(inner, h.Scopes[i].Span); h.Scopes[i].Parent == at && !h.isEmpty(i) {
			return false
		}
	}
	own := func(span summary.Span) bool {
		return live.Holds(span.Start) && !slices.ContainsFunc(inner, func(closure summary.Span) bool { return closure.Holds(span.Start) })
	}
	returns := scope.Returns
	if scope.Exit > 0 {
		returns = returns[:min(1, len(returns))]
	}
	return h.hasBody(scope) &&
		!slices.ContainsFunc(h.Ifs, func(arms [2]summary.Span) bool { return own(arms[0]) }) &&
		!slices.ContainsFunc(h.calls[at], func(call int) bool { return own(h.Calls[call].Span) && !h.isIdle(&h.Calls[call]) }) &&
		!slices.ContainsFunc(returns, func(v summary.Value) bool { return !h.admits(v) })
}

// hasBody tells an empty function from an abstract one.
func (h *handlers) hasBody(scope *summary.Scope) bool {
	if h.Language == "Python" {
		return !slices.ContainsFunc(scope.Annotations, func(at int) bool { return h.Name(h.Calls[at].Callee) != "wraps" })
	}
	return h.Language == "Ruby" || scope.Returns != nil || bytes.HasSuffix(h.text()[:min(scope.End, len(h.text()))], []byte("}"))
}
