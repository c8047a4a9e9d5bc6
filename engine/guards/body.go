package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// checks reads the guards that a function applies in its own code.
func (h *handlers) checks(scope int) (p protection) {
	proven := h.provenChecks(scope)
	for _, at := range h.calls[scope] {
		if h.Calls[at].Form == summary.Invoke {
			p.add(h.check(at))
		}
	}
	p.guards = append(p.guards, inline(h.bareCalls(scope).guards)...)
	// What is both named like a check and proven to be one counts once, and as the surer of the two.
	p.guards = slices.DeleteFunc(p.guards, func(g fact.Guard) bool {
		isIt := func(other fact.Guard) bool { return other.Name == g.Name && (other.Inline || !g.Inline) }
		return g.Guessed && (slices.ContainsFunc(proven.guards, isIt) || slices.ContainsFunc(proven.inert, func(i fact.InertGuard) bool { return isIt(i.Guard) }))
	})
	p.add(proven)
	for _, flag := range [...]string{"is_authenticated", "is_staff", "is_superuser", "IsAuthenticated"} {
		if span := h.Scopes[scope].Span; h.says(flag, span.Start, span.End) {
			p.guards = append(p.guards, guessed(h.guarded(flag, nil, span).guards)...)
		}
	}
	p.guards = append(p.guards, h.refusals(scope)...)
	for _, r := range h.refusalsIn(scope) {
		if h.goesOnAfter(r) {
			p.inert = append(p.inert, fact.InertGuard{Guard: h.guard(r.status(), nil, r.Span), Why: fact.GoesOn})
		}
	}
	if h.redirectsStrangers(scope) {
		p.guards = append(p.guards, inline(h.guarded("redirect", nil, h.Scopes[scope].Span).guards)...)
	}
	return p
}

// bareCalls reads the guards that Ruby calls by a name alone, such as load_and_authorize_resource.
func (h *handlers) bareCalls(scope int) (p protection) {
	if h.Language != "Ruby" {
		return p
	}
	add := func(v summary.Value, at summary.Span) {
		isCall := v.Kind == summary.Symbol && !spell.IsCapitalised(v.Text) && !strings.HasSuffix(v.Text, "?") && !spell.Among(" current_user protected ", v.Text)
		if isCall && (h.isGuard(v.Text) || catalog.IsOpener(spell.Fold(v.Text))) {
			at.Line = int(v.Line)
			p.add(h.named(v.Text, nil, reading{in: at}))
		}
	}
	for _, at := range h.statements[scope] {
		if statement := &h.Statements[at]; statement.Kind == summary.Dropped {
			add(statement.Value, statement.Span)
		}
	}
	if returns := h.Scopes[scope].Returns; len(returns) > 0 { // the last statement of a method
		add(returns[len(returns)-1], h.Scopes[scope].Span)
	}
	return p
}

// wraps reads the guards in the functions that a decorator or a factory of middleware returns.
func (h *handlers) wraps(scope int) (p protection) {
	for _, inner := range h.returnedFunctions(scope) {
		found, _, _ := h.annotated(&h.Scopes[inner])
		checks, wraps := h.checks(inner), h.wraps(inner)
		p.guards = slices.Concat(p.guards, inline(found.guards), checks.guards, wraps.guards)
		p.inert = slices.Concat(p.inert, checks.inert, wraps.inert)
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
	redirects := func(call int) bool {
		name := h.Name(h.Calls[call].Callee)
		return len(name) >= len("redirect") && strings.EqualFold(name[:len("redirect")], "redirect")
	}
	if !slices.ContainsFunc(h.calls[scope], redirects) {
		return false
	}
	for _, at := range h.statements[scope] {
		for test := range h.Walk(h.Statements[at].Value) {
			if test.Kind == summary.Unknown && spell.Among(" ! not ", test.Text) && slices.ContainsFunc(slices.Collect(h.Walk(test)), h.namesCaller) {
				return true
			}
		}
	}
	return false
}

// namesCaller reports a value that says who is asking, such as req.user or signed_in?.
func (h *handlers) namesCaller(v summary.Value) bool {
	name := h.Name(v)
	return h.isGuard(name) || isPredicateOfRole(name) || name == "user" && spell.Among(" req request ", h.Name(v.Owner()))
}

// check reads a call that is named like a guard.
func (h *handlers) check(at int) (p protection) {
	call := &h.Calls[at]
	name := h.Name(call.Callee)
	if qualifier := h.Name(call.Callee.Owner()); h.finder.isConfigured(qualifier, name) {
		name = qualifier + "." + name
	}
	known := h.finder.nameOf(name)
	switch {
	case known.isGuardList: // in a decorator of the project's own
		return protection{guards: inline(h.called(*call, reading{in: call.Span}).guards)}
	case name == "verify" && h.Name(call.Callee.Owner()) == "jwt", name == "jwtVerify": // it throws for a forged token
		guard := h.guard(name, nil, call.Span)
		guard.Proven, guard.Demand = true, fact.SignIn
		return protection{guards: inline([]fact.Guard{guard})}
	case !known.isCheck && !known.isGuard && !known.isSuspect, catalog.RouteRoleOf(h.Language, spell.Fold(name)) != catalog.NoRoute:
		return p
	}
	guard := h.guard(name, nil, call.Span)
	receiver := strings.TrimSuffix(h.Dotted(call.Callee), name)
	framework := known.isCheck && spell.Among(" Ruby PHP Python ", h.Language) && (receiver == "" || spell.Among(" this. Gate. ", receiver))
	guard.Guessed = !framework && !isChain(guard) && !known.isConfigured
	guard.Inline = guard.Guessed && catalog.IsDemand(wordsOf(name))
	if guard.Guessed && !guard.Inline {
		p.suspects = []fact.Guard{guard}
	} else {
		guard.When = h.casesAt(call.Scope, call.Span, h.isGuardCode(call.Scope)).and(h.rolesOfCall(at)).stated()
	}
	if known.isCheck || known.isGuard {
		p.guards = []fact.Guard{guard}
	}
	return p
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

// refusals are the answers 401 and 403 that a function can give, each with all the cases in which it does.
func (h *handlers) refusals(scope int) (guards []fact.Guard) {
	found := h.refusalsIn(scope)
	for _, c := range h.proofs.called[scope] {
		if c.Form == denial {
			found = append(found, c.at)
		}
	}
	for _, r := range found {
		var when cases
		isCheck := !h.translates(r) && (r.demand == fact.SignIn || h.readsIdentity(scope))
		if isCheck {
			when = h.casesAt(scope, r.Span, h.isGuardCode(scope))
		}
		if at := slices.IndexFunc(guards, func(g fact.Guard) bool { return g.Demand == r.demand }); at >= 0 {
			guards[at].When, guards[at].Inline = when.or(guards[at].When), guards[at].Inline || isCheck
			continue
		}
		guard := h.guard(r.name, nil, r.Span)
		guard.Name, guard.Demand, guard.Guessed, guard.Inline, guard.When = r.status(), r.demand, true, isCheck, when
		guards = append(guards, guard)
	}
	return guards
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
