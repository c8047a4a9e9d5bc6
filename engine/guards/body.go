package guards

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// checks reads the guards that a function applies in its own code.
func (h *handlers) checks(scope int) (p protection) {
	for _, at := range h.calls[scope] {
		if call := h.Calls[at]; call.Form == summary.Invoke {
			p.guards = append(p.guards, h.check(call)...)
		}
	}
	for _, flag := range [...]string{"is_authenticated", "is_staff", "is_superuser", "IsAuthenticated"} {
		if span := h.Scopes[scope].Span; h.says(flag, span.Start, span.End) {
			p.guards = append(p.guards, guessed(h.guarded(flag, nil, span).guards)...)
		}
	}
	p.guards = slices.Concat(p.guards, inline(h.bareCalls(scope).guards), h.refusals(scope))
	if h.redirectsStrangers(scope) {
		p.guards = append(p.guards, inline(h.guarded("redirect", nil, h.Scopes[scope].Span).guards)...)
	}
	return p
}

// bareCalls reads the guards that Ruby calls by a name alone on its line, such as load_and_authorize_resource.
func (h *handlers) bareCalls(scope int) (p protection) {
	if h.Language != "Ruby" {
		return p
	}
	for _, word := range h.wordsIn(h.Scopes[scope].Span) {
		if word.Literal || strings.HasSuffix(word.Text, "?") || spell.Among(" current_user protected ", word.Text) || lineOf(h.text(), word) != word.Text {
			continue
		}
		if found := h.named(word.Text, nil, reading{in: word.Span()}); !found.isEmpty() && h.ScopeAt(int(word.Start)) == scope {
			p.add(found)
		}
	}
	return p
}

// wraps reads the guards in the functions that a decorator or a factory of middleware returns.
func (h *handlers) wraps(scope int) (p protection) {
	for _, inner := range h.returnedFunctions(scope) {
		found, _, _ := h.annotated(&h.Scopes[inner])
		p.guards = slices.Concat(p.guards, inline(found.guards), h.checks(inner).guards, h.wraps(inner).guards)
	}
	return p
}

func (h *handlers) returnedFunctions(scope int) (functions []int) {
	for part := range h.Walk(summary.Value{Parts: h.Scopes[scope].Returns}) {
		if part.Kind == summary.Function {
			functions = append(functions, part.Ref)
		}
		functions = append(functions, h.functions[h.Name(part)]...)
	}
	slices.Sort(functions)
	return slices.DeleteFunc(slices.Compact(functions), func(inner int) bool { return h.Scopes[inner].Parent != scope })
}

// redirectsStrangers reports code such as redirect_to root_path unless current_user.admin?.
func (h *handlers) redirectsStrangers(scope int) bool {
	redirects := func(call int) bool { return spell.FirstWord(h.Name(h.Calls[call].Callee)) == "redirect" }
	if !slices.ContainsFunc(h.calls[scope], redirects) {
		return false
	}
	return slices.ContainsFunc(h.wordsIn(h.Scopes[scope].Span), func(word summary.Word) bool {
		before := h.text()[:min(int(word.Start), len(h.text()))]
		before = bytes.TrimSuffix(bytes.TrimSuffix(before, []byte("req.")), []byte("request."))
		negated := bytes.HasSuffix(before, []byte("unless ")) || bytes.HasSuffix(before, []byte("not ")) || bytes.HasSuffix(before, []byte("!"))
		return negated && (h.isGuard(word.Text) || isPredicateOfRole(word.Text) || word.Text == "user" && len(before) < int(word.Start))
	})
}

func (h *handlers) check(call summary.Call) []fact.Guard {
	name := h.Name(call.Callee)
	folded := spell.Fold(name)
	switch {
	case catalog.IsGuardList(folded): // in a decorator of the project's own
		return inline(h.called(call, reading{in: call.Span}).guards)
	case catalog.RouteRoleOf(h.Language, folded) != catalog.NoRoute, !catalog.IsCheck(folded) && !h.isGuard(name):
		return nil
	}
	guard := h.guard(name, nil, call.Span)
	receiver := strings.TrimSuffix(h.Dotted(call.Callee), name)
	framework := catalog.IsCheck(folded) && spell.Among(" Ruby PHP Python ", h.Language) && (receiver == "" || spell.Among(" this. Gate. ", receiver))
	guard.Guessed = !framework && !isChain(guard)
	guard.Inline = guard.Guessed && catalog.IsDemand(wordsOf(name))
	return []fact.Guard{guard}
}

func guessed(guards []fact.Guard) []fact.Guard {
	for i := range guards {
		guards[i].Guessed = true
	}
	return guards
}

func inline(guards []fact.Guard) []fact.Guard {
	for i := range guards {
		guards[i].Guessed, guards[i].Inline = true, true
	}
	return guards
}

// refusals are the answers 401 and 403 that a function can give, however spelt.
func (h *handlers) refusals(scope int) (guards []fact.Guard) {
	h.answers(scope, func(name string, at summary.Span) {
		demand := catalog.RefusalOf(wordsOf(name))
		if demand != 0 && !slices.ContainsFunc(guards, func(g fact.Guard) bool { return g.Demand == demand }) {
			guard := h.guard(name, nil, at)
			guard.Name, guard.Demand, guard.Guessed, guard.Inline = "401", demand, true, true
			if demand == fact.Privilege {
				guard.Name = "403"
			}
			guards = append(guards, guard)
		}
	})
	return guards
}

// answers visits the names and numbers with which a function may answer: what it
// calls, passes to a call, returns or raises. What it only compares is none of them.
func (h *handlers) answers(scope int, visit func(name string, at summary.Span)) {
	var walk func(v summary.Value, at summary.Span)
	walk = func(v summary.Value, at summary.Span) {
		switch v.Kind {
		case summary.Symbol, summary.Member, summary.Constant:
			visit(v.Text, at)
		case summary.Literal:
			if h.Language == "Ruby" && spell.IsKey(v.Text) { // head :forbidden
				visit(v.Text, at)
			}
		case summary.Record, summary.List, summary.OneOf, summary.Result:
			for _, part := range v.Parts {
				walk(part, at)
			}
		}
	}
	for _, at := range h.calls[scope] {
		if call := h.Calls[at]; call.Form != summary.Annotation {
			walk(summary.Value{Kind: summary.List, Parts: append([]summary.Value{call.Callee}, call.Args...)}, call.Span)
		}
	}
	walk(summary.Value{Kind: summary.List, Parts: h.Scopes[scope].Returns}, h.Scopes[scope].Span)
	if spell.Among(" Python Ruby ", h.Language) {
		for _, word := range h.wordsIn(h.Scopes[scope].Span) {
			if bytes.HasSuffix(h.text()[:min(int(word.Start), len(h.text()))], []byte("raise ")) {
				visit(word.Text, word.Span())
			}
		}
	}
}

// callees are the folded names that a function calls, and the keywords that it passes,
// since a check may become a filter of a query. A 404 is among them, as it
// may be a 403 that hides what it protects.
func (h *handlers) callees(scope int) (names []string) {
	for _, at := range h.calls[scope] {
		names = append(names, spell.Fold(h.Name(h.Calls[at].Callee)))
		for _, option := range options(h.Calls[at].Args) {
			names = append(names, spell.Fold(option.Key))
		}
	}
	if h.Language == "Ruby" { // where any name may be a call
		for _, word := range h.wordsIn(h.Scopes[scope].Span) {
			if !word.Literal {
				names = append(names, spell.Fold(word.Text))
			}
		}
	}
	h.answers(scope, func(name string, _ summary.Span) {
		if strings.Contains(name, "404") || strings.Contains(spell.Fold(name), "notfound") {
			names = append(names, "404")
		}
	})
	for _, inner := range h.returnedFunctions(scope) {
		names = append(names, h.callees(inner)...)
	}
	return sorted(names)
}

// lambda reads middleware that is written in place, as in before_action { require_role :admin }.
func (h *handlers) lambda(scope int) (p protection) {
	if h.entered[scope] {
		return p
	}
	h.entered[scope] = true
	defer delete(h.entered, scope)
	p = h.checks(scope)
	if h.Language != "Ruby" {
		for _, at := range h.calls[scope] {
			if call := h.Calls[at]; h.isGuard(h.Name(call.Callee)) && h.conditionOf(call) != (condition{}) {
				return p.onlyIf(true)
			}
		}
		return p
	}
	p.guards = slices.DeleteFunc(p.guards, func(g fact.Guard) bool { return h.isGuard(g.Name) })
	p.add(h.namedIn(h.Scopes[scope].Span)) // a call needs no parentheses here
	return p
}

// namedIn takes each name of a guard in a span for one.
func (h *handlers) namedIn(span summary.Span) (p protection) {
	for _, word := range h.wordsIn(span) {
		if !word.Literal && (h.isGuard(word.Text) || isPredicateOfRole(word.Text)) {
			p.add(h.guarded(word.Text, nil, word.Span()))
		}
	}
	return p
}

func isPredicateOfRole(name string) bool {
	return strings.HasSuffix(name, "?") && (catalog.IsGuard(wordsOf("is_"+name)) || strings.HasSuffix(name, "signed_in?"))
}
