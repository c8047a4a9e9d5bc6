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
	guards := catalog.IsGuardCode(wordsOf(scope.Name)) || entry && (h.isGuard(owner) || strings.HasPrefix(scope.Name, "has_") || slices.ContainsFunc(h.Scopes[scope.Parent].Bases, h.isGuard))
	switch {
	case !guards:
		return ""
	case h.isEmpty(at):
		return fact.Empty
	case slices.ContainsFunc(h.wordsIn(scope.Span), h.isSwitch):
		return fact.Switchable
	}
	return fact.Checks
}

// isSwitch reports a setting such as SKIP_AUTH, or one such as NODE_ENV in a test.
func (h *handlers) isSwitch(word summary.Word) bool {
	if word.Text != "DEBUG" && !catalog.IsModeOfRunning(spell.Fold(word.Text)) {
		return spell.IsKey(strings.TrimSuffix(word.Text, "?")) && catalog.IsAuthSwitch(wordsOf(word.Text))
	}
	line := lineOf(h.text(), word)
	return strings.HasPrefix(line, "if") || strings.HasPrefix(line, "unless ") || strings.HasPrefix(line, "return ")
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
		!slices.ContainsFunc(h.ifs, func(arms [2]summary.Span) bool { return own(arms[0]) }) &&
		!slices.ContainsFunc(h.calls[at], func(call int) bool { return own(h.Calls[call].Span) && !h.passesOn(h.Calls[call]) }) &&
		!slices.ContainsFunc(returns, func(v summary.Value) bool { return !h.admits(v) })
}

// hasBody tells an empty function from an abstract one.
func (h *handlers) hasBody(scope *summary.Scope) bool {
	if h.Language == "Python" {
		return !slices.ContainsFunc(scope.Annotations, func(at int) bool { return h.Name(h.Calls[at].Callee) != "wraps" })
	}
	return h.Language == "Ruby" || scope.Returns != nil || bytes.HasSuffix(h.text()[:min(scope.End, len(h.text()))], []byte("}"))
}

// onward are the names of what a guard hands a request to.
const onward = " next f fn func view viewfunc handler h chain filterchain callnext getresponse "

func (h *handlers) passesOn(call summary.Call) bool {
	name, root := spell.Fold(h.Name(call.Callee)), h.Name(call.Callee.Root())
	return spell.Among(onward, name) || spell.Among(onward, spell.Fold(root)) || spell.Among(" wraps handlerfunc ok resolve set ", name) ||
		catalog.IsLoggerName(lastWord(h.Name(call.Callee.Owner()))) || catalog.IsPrint(h.Language, h.Dotted(call.Callee))
}

// admits reports whether a guard that returns a value lets the caller in. A call is judged as one.
func (h *handlers) admits(v summary.Value) bool {
	switch v.Kind {
	case summary.Constant:
		return spell.Among(" true nil none null ", spell.Fold(v.Text))
	case summary.Result, summary.Function:
		return true
	}
	return spell.Among(onward, spell.Fold(h.Name(v))) || v.Kind != summary.Member && len(h.functions[h.Name(v)]) > 0
}
