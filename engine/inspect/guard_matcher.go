package inspect

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addMatchers reads the lines of a filter chain, as Spring Security writes
// them: requestMatchers(patterns).rule(), or in Kotlin authorize(pattern, rule).
func (h *handlers) addMatchers() {
	for at, call := range h.Calls {
		name := fold(h.Name(call.Callee))
		matches := catalog.RouteRoleOf(name) == catalog.Matching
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
		}
	}
}

func (h *handlers) addMatcher(call summary.Call, matched []summary.Value, rule summary.Call) {
	var p protection
	switch name := h.Name(rule.Callee); {
	case catalog.IsAccessRule(fold(name)):
		p = h.guarded(name, rule.Args, rule.Span)
	case catalog.IsOpener(fold(name)), name == "anonymous", name == "ignoring":
		p = h.opened(name, rule.Span)
	default:
		return
	}
	verb, patterns := h.patternsIn(matched)
	line := summary.Span{Line: h.guard(h.Name(call.Callee), nil, call.Span).Line}
	for _, pattern := range patterns {
		name := strings.TrimSpace(verb + " " + pattern)
		handler := fact.Handler{Kind: fact.MatcherHandler, Name: name, Keys: []string{"matcher " + name}, Route: pattern}
		if catalog.IsUsuallyPublic(pattern) || verb == "OPTIONS" {
			handler.Links = []string{fact.UsuallyPublic}
		}
		h.add(handler, call.Scope, line, p)
	}
}

// patternsIn lists the paths that a matcher takes, and the one method, if any.
func (h *handlers) patternsIn(args []summary.Value) (verb string, patterns []string) {
	for _, arg := range args {
		name := h.Name(arg)
		if defs := h.definitions(arg); len(defs) == 1 {
			arg = h.Defs[defs[0]].Value
		}
		if found := h.stringsIn(arg); len(found) > 0 {
			patterns = append(patterns, found...)
		} else if among(" GET POST PUT PATCH DELETE HEAD OPTIONS ", name) {
			verb = name
		} else if name != "anyRequest" && name != "anyExchange" {
			patterns = append(patterns, h.Dotted(arg))
		}
	}
	if patterns == nil {
		patterns = []string{"/**"}
	}
	return verb, patterns
}

// addSettings reads the guards that a setting applies to a whole program:
// Django's and its REST framework's, NestJS's APP_GUARD and ASP.NET's fallback policy.
func (h *handlers) addSettings() {
	for _, at := range h.fields[0] {
		def, p := h.Defs[at], protection{}
		switch def.Name {
		case "MIDDLEWARE":
			p = h.protection(def.Value, reading{in: def.Span, quoted: true})
		case "REST_FRAMEWORK":
			for _, setting := range def.Value.Parts {
				if catalog.IsGuardList(fold(setting.Key)) {
					p = h.guardList(setting.Key, []summary.Value{{Kind: setting.Kind, Parts: setting.Parts, Ref: setting.Ref}}, reading{in: def.Span})
				}
			}
		default:
			continue
		}
		h.add(fact.Handler{Kind: fact.RouterHandler, Name: def.Name, Keys: []string{"setting " + def.Name}}, 0, def.Span, p)
	}
	for _, call := range h.Calls {
		if call.Form == summary.Annotation && h.Name(call.Callee) == "Module" {
			h.add(fact.Handler{Kind: fact.RouterHandler, Name: "the module", Keys: []string{"module " + h.module()}}, 0, call.Span, h.globalGuards(call))
		} else if among(" AddAuthorization AddAuthorizationBuilder AddControllers ", h.Name(call.Callee)) {
			h.add(fact.Handler{Kind: fact.RouterHandler, Name: "the application", Keys: []string{"setting " + call.Callee.Text}}, call.Scope, call.Span, h.fallbackPolicy(call.Scope))
		}
	}
}

func (h *handlers) fallbackPolicy(scope int) (p protection) {
	for _, name := range [...]string{"FallbackPolicy", "SetFallbackPolicy", "AuthorizeFilter"} {
		if span := h.Scopes[scope].Span; h.says(name, span.Start, span.End) {
			return h.guarded(name, nil, span)
		}
	}
	return p
}

func (h *handlers) globalGuards(module summary.Call) (p protection) {
	for provider := range h.Walk(summary.Value{Parts: module.Args}) {
		if len(provider.Parts) == 2 && provider.Kind == summary.Record && h.Name(provider.Parts[0]) == "APP_GUARD" {
			p.add(h.protection(provider.Parts[1], reading{in: module.Span, listed: true}))
		}
	}
	return p
}
