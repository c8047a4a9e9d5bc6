package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addMatchers reads the lines of a filter chain, as Spring Security writes
// them: requestMatchers(patterns).rule(), or in Kotlin authorize(pattern, rule).
func (h *handlers) addMatchers() {
	for at, call := range h.Calls {
		name := spell.Fold(h.Name(call.Callee))
		matches := catalog.RouteRoleOf(h.Language, name) == catalog.Matching
		if matches && strings.Contains(h.Dotted(call.Callee), "ignoring()") {
			h.addMatcher(call, call.Args, summary.Call{Callee: summary.Value{Kind: summary.Symbol, Text: "ignoring"}, Span: call.Span})
		} else if next := h.chained[at]; matches && next > 0 {
			h.addMatcher(call, call.Args, h.Calls[next])
		} else if last := len(call.Args) - 1; name == "authorize" && h.Language == "Kotlin" && last > 0 {
			rule := summary.Call{Callee: call.Args[last], Span: call.Span}
			if rule.Callee.Kind == summary.Result {
				rule = h.Calls[rule.Callee.Ref]
			}
			h.addMatcher(call, call.Args[:last], rule)
		} else if (name == "put" || name == "addpathdefinition") && last == 1 && h.pathIn(call.Args[:1]) != "" && h.importsShiro() {
			h.addMatcher(call, call.Args[:1], shiroRule(call))
		}
	}
}

func (h *handlers) importsShiro() bool {
	return slices.ContainsFunc(h.Imports, func(i summary.Import) bool { return strings.HasPrefix(i.Module, "org.apache.shiro") })
}

// shiroRule says in Spring's words what put(pattern, filters) does.
func shiroRule(put summary.Call) summary.Call {
	rule := summary.Call{Callee: summary.Value{Kind: summary.Symbol, Text: "access"}, Args: put.Args[1:], Span: put.Span}
	if put.Args[1].LiteralText() == "anon" {
		rule.Callee.Text = "anonymous"
	}
	return rule
}

func (h *handlers) addMatcher(call summary.Call, matched []summary.Value, rule summary.Call) {
	var p protection
	switch name := h.Name(rule.Callee); {
	case catalog.IsAccessRule(spell.Fold(name)):
		p = h.guarded(name, rule.Args, rule.Span)
	case catalog.IsOpener(spell.Fold(name)), name == "anonymous", name == "ignoring":
		p = h.opened(name, rule.Span)
	default:
		return
	}
	verb, patterns := h.patternsIn(matched, call.Scope)
	if patterns == nil {
		patterns = h.reachOfChain(call)
	}
	line := summary.Span{Line: h.ownLine(call)}
	for _, pattern := range patterns {
		name := strings.TrimSpace(verb + " " + pattern)
		handler := fact.Handler{Kind: fact.MatcherHandler, Name: name, Keys: []string{"matcher " + name}, Route: pattern}
		if catalog.IsUsuallyPublic(pattern) || verb == "OPTIONS" {
			handler.Links = []string{fact.UsuallyPublic}
		}
		h.add(handler, call.Scope, line, p.onlyIf(pattern == "/**" && h.mayBeSkipped(call)))
	}
}

// mayBeSkipped reports whether a line, or the call that it is a block of, stands under a condition.
func (h *handlers) mayBeSkipped(line summary.Call) bool {
	chain, isBlock := h.owners[line.Scope]
	return h.conditionOf(line) != condition{} || isBlock && h.conditionOf(h.Calls[chain]) != condition{}
}

// patternsIn lists the paths that a matcher takes, and the one method, if any.
func (h *handlers) patternsIn(args []summary.Value, scope int) (verb string, patterns []string) {
	for _, arg := range args {
		name := h.Name(arg)
		arg = h.valueOf(arg, scope)
		if found := h.stringsIn(arg); len(found) > 0 {
			patterns = append(patterns, found...)
		} else if isVerb(name) {
			verb = name
		} else if name != "anyRequest" && name != "anyExchange" {
			patterns = append(patterns, h.Dotted(arg))
		}
	}
	return verb, patterns
}

// reachOfChain is what anyRequest takes: every path, unless securityMatcher confines its chain.
func (h *handlers) reachOfChain(line summary.Call) []string {
	for scope := line.Scope; scope > 0; scope = h.Scopes[scope].Parent {
		for _, at := range h.calls[scope] {
			if call := h.Calls[at]; spell.Among(" securityMatcher antMatcher ", h.Name(call.Callee)) && call.Callee.Kind == summary.Member {
				if _, patterns := h.patternsIn(call.Args, scope); patterns != nil {
					return patterns
				}
			}
		}
	}
	return []string{"/**"}
}
