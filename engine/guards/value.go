package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A reading says how to take the values in a span.
type reading struct {
	in summary.Span
	// listed is true where any name is a guard's, and quoted where a string names one.
	listed, quoted bool
	// onRoute is true between a path and its handler.
	onRoute bool
	depth   int
	// followed holds the variables that have been read, each of which is read once.
	followed map[int]bool
}

// protections reads values that stand where middleware does.
func (h *handlers) protections(values []summary.Value, how reading) (all protection) {
	for _, v := range values {
		if v.Key == "" || holdsMiddleware(v.Key) {
			inner := how
			inner.quoted = how.quoted || v.Key == "middleware"
			all.add(h.protection(v, inner))
		}
	}
	return all
}

func holdsMiddleware(key string) bool {
	return spell.Among(" dependencies middleware middlewares prehandler onrequest prevalidation beforehandle decorator permissionclasses ", spell.Fold(key))
}

func (h *handlers) protection(v summary.Value, how reading) protection {
	const deepest = 6
	if how.depth++; how.depth > deepest {
		return protection{}
	}
	switch v.Kind {
	case summary.Result:
		return h.called(h.Calls[v.Ref], how)
	case summary.Literal:
		return h.quoted(v.Text, how)
	case summary.OneOf:
		return h.either(v.Parts, how)
	case summary.Function:
		return h.lambda(v.Ref)
	case summary.Symbol, summary.Local, summary.Member:
		return h.referred(v, how)
	}
	if v.Text == "|" && len(v.Parts) == 2 { // each stops only those whom the other stops too
		p := h.protection(v.Parts[0], how).sparing(h.term(v.Parts[1], false))
		p.add(h.protection(v.Parts[1], how).sparing(h.term(v.Parts[0], false)))
		return p
	}
	return h.protections(v.Parts, how).onlyIf(v.Text == "&&" || v.Text == "and")
}

// referred reads a name or, if it is no guard's, what it is set to.
func (h *handlers) referred(v summary.Value, how reading) protection {
	found, defs := h.named(h.guardName(v), nil, how), h.definitions(v)
	if !found.isEmpty() || len(defs) != 1 || h.Defs[defs[0]].Value.Kind == summary.Function || how.followed[defs[0]] {
		return found
	}
	if how.followed == nil {
		how.followed = map[int]bool{}
	}
	how.followed[defs[0]] = true
	found.add(h.protection(h.Defs[defs[0]].Value, how))
	return found
}

// quoted reads a guard that a string names: Rails's :require_login, Django's
// dotted paths, and Laravel's "auth:sanctum".
func (h *handlers) quoted(text string, how reading) protection {
	if !how.quoted {
		return protection{}
	}
	kind, _, _ := strings.Cut(text, ":")
	if first, _, _ := strings.Cut(kind, "."); spell.Among(" auth admin can role permission verified ability abilities ", first) {
		p := h.guarded(text, nil, how.in)
		if kind != first { // the project's own, whose parameter may be a secret
			p = h.guarded(kind, literals([]string{text}), how.in)
		}
		if _, roles, _ := strings.Cut(text, ":"); first == "role" {
			p.guards[0].When = h.rolesOf(first, literals([]string{roles}), 0).stated()
		}
		return p
	}
	return h.named(unqualified(kind), nil, how)
}

// guardName keeps the qualifier of auth.required, whose own name says too little.
func (h *handlers) guardName(v summary.Value) string {
	if original := h.imports[h.Name(v)].Name; v.Kind == summary.Symbol && h.isGuard(original) {
		return original // whatever the import renames it to
	}
	if v.Kind != summary.Member {
		return h.Name(v)
	}
	switch qualifier := h.Name(v.Parts[0]); {
	case h.finder.isConfigured(qualifier, v.Text):
		return qualifier + "." + v.Text
	case v.Text == "class":
		return qualifier
	case spell.Among(" required require middleware handler wrap verify check verifier withconfig ", spell.Fold(v.Text)) && qualifier != "",
		strings.HasSuffix(v.Text, "ServerInterceptor") && h.isGuard(qualifier):
		return qualifier + ".middleware"
	case spell.Among(" new bearer basic default ", spell.Fold(v.Text)) && h.isGuard(qualifier):
		return qualifier
	}
	return v.Text
}

func (h *handlers) named(name string, args []summary.Value, how reading) protection {
	switch {
	case catalog.IsOpener(spell.Fold(name)):
		return h.opened(name, how.in)
	case h.isGuard(name), how.onRoute && catalog.IsGuardOnRoute(wordsOf(name)), how.listed && name != "" && !spell.HasWord(" throttle throttler rate optional ", name):
		p := h.guarded(name, args, how.in)
		if e := h.effectNamed(name, how); e.isGuard() {
			p.guards[0].Tests = e.Tests
		}
		return p
	}
	p := protection{uses: []string{spell.Fold(name)}}
	// A filter of Rails hands nothing on: the action runs unless the filter has answered.
	e := h.effectNamed(name, how)
	isFilter := e != nil && e.Form == mayRefuse && how.quoted
	if e.isGuard() || isFilter {
		p.guards = []fact.Guard{h.proven(name, e, args, how.in)}
	} else if h.finder.nameOf(name).isSuspect || how.onRoute && args == nil && h.isForeignMiddleware(name) {
		p.suspects = []fact.Guard{h.guard(name, nil, how.in)}
	}
	return p
}

// isForeignMiddleware reports an import whose code is not here to show what it does.
func (h *handlers) isForeignMiddleware(name string) bool {
	imported, ok := h.imports[name]
	return ok && !catalog.IsPlumbing(wordsOf(name)) && h.linker.Target(h.File, imported) == ""
}

// called reads a guard that takes arguments, or a wrapper of guards such as Depends.
func (h *handlers) called(call summary.Call, how reading) protection {
	name := h.guardName(call.Callee)
	folded, args := spell.Fold(name), h.settings(call.Args)
	switch {
	case catalog.IsGuardList(folded):
		return h.guardList(name, call.Args, how)
	case folded == "secured" && len(call.Args) == 1 && h.meansAnyone(call.Args[0]):
		return h.opened(name, how.in)
	case call.Form == summary.Annotation && name == "Public", folded == "preauthorize" && h.permitsAll(call.Args), name == "SetMetadata" && h.marksOpen(call.Args):
		return h.opened(name, how.in)
	case slices.ContainsFunc(options(call.Args), makesOptional):
		return protection{}
	case folded == "unless" && call.Callee.Owner().Kind != summary.Unknown: // guard.unless({path: [...]})
		return h.protection(call.Callee.Owner(), how).sparing(h.sparing(options(call.Args)[len(call.Args):], call.Scope))
	case call.Callee.Kind == summary.Result: // requireRole("admin")(handler)
		return h.protections(append([]summary.Value{call.Callee}, call.Args...), how)
	case strings.HasPrefix(folded, "fromextractor") && len(call.TypeArgs) > 0: // axum's from_extractor::<Claims>()
		return h.guarded(call.TypeArgs[0], nil, how.in)
	}
	found := h.named(name, args, how).sparing(h.skipped(call))
	if !found.isEmpty() && call.Form == summary.Annotation {
		return found
	}
	// In a(b(handler)), and in chain.Then(handler), each may be a guard.
	for _, arg := range call.Args {
		if arg.Kind == summary.Result || found.isEmpty() && takesGuards(folded) {
			found.add(h.protections([]summary.Value{arg}, how))
		}
	}
	if spell.Among(" layer methoddecorator then thenfunc ", folded) || call.Callee.Text == "Wrap" && found.isEmpty() {
		found.add(h.protections(call.Callee.Parts, how))
	}
	return found
}

// skipped is the case of middleware that an option lets some requests past, as Echo's Skipper and Fiber's Next do.
func (h *handlers) skipped(call summary.Call) cases {
	found := always
	for option := range h.Walk(summary.Value{Parts: call.Args}) {
		switch key := spell.Fold(option.Key); {
		case option.Kind == summary.Function && spell.Among(" skipper next filter skip ", key):
			for _, test := range h.Scopes[option.Ref].Returns {
				if test.Kind != summary.Constant {
					found = found.and(h.casesWhere(test, false, option.Ref, 0))
				}
			}
		case spell.Among(" exclude excludepaths excludedpaths skippaths publicroutes publicpaths ", key):
			found = found.and(h.sparing([]summary.Value{option}, call.Scope))
		}
	}
	return found
}

func takesGuards(name string) bool {
	return spell.Among(" depends security methoddecorator typeof typefilter servicefilter new chain merge append layer routelayer ", name) ||
		strings.HasSuffix(name, "interceptor") || strings.HasPrefix(name, "fromfn")
}

// settings are a guard's arguments, without the handler that it may wrap.
func (h *handlers) settings(args []summary.Value) []summary.Value {
	return slices.DeleteFunc(slices.Clone(args), func(arg summary.Value) bool {
		return arg.Kind == summary.Function || arg.Kind == summary.Result
	})
}

// guardList reads a list that replaces the default guards, so that an empty one opens.
func (h *handlers) guardList(name string, values []summary.Value, how reading) protection {
	if len(values) == 1 && values[0].Kind == summary.List && len(values[0].Parts) == 0 {
		return h.opened(name, how.in)
	}
	how.listed, how.quoted = true, true
	return h.protections(values, how)
}

func (h *handlers) permitsAll(args []summary.Value) bool {
	if len(args) != 1 {
		return false
	}
	expression, _ := h.literal(args[0])
	return slices.ContainsFunc(strings.Split(strings.ReplaceAll(expression, "||", " or "), " or "), func(term string) bool {
		return spell.Among(" permitall true isanonymous ", spell.Fold(term)) && !strings.Contains(term, "!")
	})
}

func (h *handlers) marksOpen(args []summary.Value) bool {
	if len(args) != 2 || args[1].Text != "true" {
		return false
	}
	key, _ := h.literal(args[0])
	return catalog.IsOpener(spell.Fold(key))
}

func makesOptional(option summary.Value) bool {
	return spell.Among(" optional=true prepostenabled=false credentialsrequired=false =anonymous ", spell.Fold(option.Key)+"="+spell.Fold(option.Text))
}
