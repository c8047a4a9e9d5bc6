package inspect

import (
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

var guardGate = sync.OnceValue(func() *gate { return newGate(catalog.GuardHints()) })

// MayGuard is a quick test on a source file's text. Where it finds neither,
// no handler in the file has a guard, or an opener.
func MayGuard(text []byte) (guards, opens bool) {
	seen := map[string]bool{}
	for start, end := 0, 0; start < len(text) && !opens; start = end + 1 {
		for end = start; end < len(text) && (isAlphanumeric(text[end]) || text[end] == '_'); {
			end++
		}
		word, mark := text[start:end], text[max(start-1, 0)]
		switch {
		case string(word) == "Public" && mark == '@':
			opens = true
		case string(word) == "middleware":
			guards = guards || strings.IndexByte(`>:'"`, mark) >= 0 // Laravel's, whose guards are strings
		case string(word) == "protected" && end+1 < len(text) && text[end] == ' ' && isAlphanumeric(text[end+1]): // the modifier
		case len(word) >= len("jwt") && !seen[string(word)]:
			seen[string(word)] = true
			if guardGate().opens(word) {
				name := fold(string(word))
				opens = catalog.MayOpen(name)
				guards = guards || isGuard(string(word)) || catalog.IsCheck(name) || catalog.IsAccessRule(name) && name != "access" ||
					string(word) != "claims" && catalog.IsCredential(name) || catalog.RefusalOf(wordsOf(string(word))) != 0
			}
		}
	}
	return guards || opens, opens
}

func isGuard(name string) bool { return catalog.IsGuard(wordsOf(name)) }

// A protection is what one place says about who may pass.
type protection struct {
	guards []fact.Guard
	opener *fact.Guard
	// uses are the folded names that stand where a guard could, and are not named like one.
	uses []string
}

func (p *protection) add(other protection) {
	p.guards, p.uses = append(p.guards, other.guards...), append(p.uses, other.uses...)
	if p.opener == nil {
		p.opener = other.opener
	}
}

func (p protection) clone() protection {
	return protection{slices.Clone(p.guards), p.opener, slices.Clone(p.uses)}
}

func (p protection) isEmpty() bool { return p.guards == nil && p.opener == nil }

// guard names a guard that is written in a span, on the line of its name.
func (h *handlers) guard(name string, args []summary.Value, in summary.Span) fact.Guard {
	guard := fact.Guard{Name: name, Site: fact.Site{Path: h.path, Line: in.Line}, Demand: h.demand(name, args)}
	if len(args) > 0 {
		guard.Shape = h.Shape(summary.Value{Kind: summary.List, Parts: args})
	}
	const farthest = 200
	words := h.wordsIn(in)
	for _, word := range slices.Backward(words[max(0, len(words)-farthest):]) {
		if word.Text == name {
			guard.Line = int(word.Line)
			break
		}
	}
	return guard
}

// demand reads how much a guard asks. An argument that is no text may ask anything.
func (h *handlers) demand(name string, args []summary.Value) fact.Demand {
	for _, arg := range args {
		text, ok := h.literal(arg)
		if !ok {
			text = "unknown " + h.Name(arg)
		}
		name += " " + arg.Key + " " + text
	}
	return catalog.DemandOf(wordsOf(name))
}

func (h *handlers) guarded(name string, args []summary.Value, in summary.Span) protection {
	return protection{guards: []fact.Guard{h.guard(name, args, in)}}
}

func (h *handlers) opened(name string, in summary.Span) protection {
	opener := h.guard(name, nil, in)
	return protection{opener: &opener}
}

// A reading says how to take the values in a span.
type reading struct {
	in summary.Span
	// listed is true where any name is a guard's, and quoted where a string names one.
	listed, quoted bool
	// onRoute is true between a path and its handler.
	onRoute bool
	depth   int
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
	return among(" dependencies middleware middlewares prehandler onrequest prevalidation beforehandle decorator permissionclasses ", fold(key))
}

func (h *handlers) protection(v summary.Value, how reading) protection {
	if how.depth++; how.depth > 6 {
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
		found := h.named(h.guardName(v), nil, how)
		if defs := h.definitions(v); found.isEmpty() && len(defs) == 1 && h.Defs[defs[0]].Value.Kind != summary.Function {
			found.add(h.protection(h.Defs[defs[0]].Value, how))
		}
		return found
	}
	return h.protections(v.Parts, how).onlyIf(v.Text == "&&" || v.Text == "and")
}

// quoted reads a guard that a string names: Rails's :require_login, Django's
// dotted paths, and Laravel's "auth:sanctum".
func (h *handlers) quoted(text string, how reading) protection {
	if !how.quoted {
		return protection{}
	}
	kind, _, _ := strings.Cut(text, ":")
	if first, _, _ := strings.Cut(kind, "."); among(" auth admin can role permission verified ability abilities ", first) {
		return h.guarded(text, nil, how.in)
	}
	return h.named(unqualified(kind), nil, how)
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// guardName keeps the qualifier of auth.required, whose own name says too little.
func (h *handlers) guardName(v summary.Value) string {
	if original := h.imports[h.Name(v)].Name; v.Kind == summary.Symbol && isGuard(original) {
		return original // whatever the import renames it to
	}
	if v.Kind != summary.Member {
		return h.Name(v)
	}
	switch qualifier := h.Name(v.Parts[0]); {
	case v.Text == "class":
		return qualifier
	case among(" required require middleware handler wrap verify check verifier withconfig ", fold(v.Text)) && qualifier != "",
		strings.HasSuffix(v.Text, "ServerInterceptor") && isGuard(qualifier):
		return qualifier + ".middleware"
	case among(" new bearer basic default ", fold(v.Text)) && isGuard(qualifier):
		return qualifier
	}
	return v.Text
}

func (h *handlers) named(name string, args []summary.Value, how reading) protection {
	switch {
	case catalog.IsOpener(fold(name)):
		return h.opened(name, how.in)
	case isGuard(name), how.onRoute && catalog.IsGuardOnRoute(wordsOf(name)), how.listed && name != "" && !hasWord(" throttle throttler rate ", name):
		return h.guarded(name, args, how.in)
	}
	return protection{uses: []string{fold(name)}}
}

// called reads a guard that takes arguments, or a wrapper of guards such as Depends.
func (h *handlers) called(call summary.Call, how reading) protection {
	name := h.guardName(call.Callee)
	folded, args := fold(name), h.settings(call.Args)
	switch {
	case catalog.IsGuardList(folded):
		return h.guardList(name, call.Args, how)
	case call.Form == summary.Annotation && name == "Public", folded == "preauthorize" && h.permitsAll(call.Args), name == "SetMetadata" && h.marksOpen(call.Args):
		return h.opened(name, how.in)
	case slices.ContainsFunc(options(call.Args), makesOptional):
		return protection{}
	case call.Callee.Kind == summary.Result: // requireRole("admin")(handler)
		return h.protections(append([]summary.Value{call.Callee}, call.Args...), how)
	}
	if strings.HasPrefix(folded, "fromextractor") && len(call.TypeArgs) > 0 {
		return h.guarded(call.TypeArgs[0], nil, how.in)
	}
	found := h.named(name, args, how)
	if !found.isEmpty() && call.Form == summary.Annotation {
		return found
	}
	// In a(b(handler)), and in chain.Then(handler), each may be a guard.
	for _, arg := range call.Args {
		if arg.Kind == summary.Result || found.isEmpty() && takesGuards(folded) {
			found.add(h.protections([]summary.Value{arg}, how))
		}
	}
	if folded == "layer" || folded == "methoddecorator" || folded == "then" || folded == "thenfunc" {
		found.add(h.protections(call.Callee.Parts, how))
	}
	return found
}

func takesGuards(name string) bool {
	return among(" depends security methoddecorator typeof typefilter servicefilter new chain append layer routelayer ", name) ||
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
		return among(" permitall true isanonymous ", fold(term)) && !strings.Contains(term, "!")
	})
}

func (h *handlers) marksOpen(args []summary.Value) bool {
	if len(args) != 2 || args[1].Text != "true" {
		return false
	}
	key, _ := h.literal(args[0])
	return catalog.IsOpener(fold(key))
}

// options are a call's arguments, and the fields of those that are records.
func options(args []summary.Value) []summary.Value {
	all := slices.Clone(args)
	for _, arg := range args {
		all = append(all, arg.Parts...)
	}
	return all
}

func makesOptional(option summary.Value) bool {
	return among(" optional=true prepostenabled=false credentialsrequired=false ", fold(option.Key)+"="+fold(option.Text))
}
