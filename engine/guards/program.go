package guards

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addSettings reads the guards that apply to a whole program: Django's and its REST
// framework's, NestJS's APP_GUARD, ASP.NET's fallback policy and Next.js's middleware file.
func (h *handlers) addSettings() {
	add := func(name, key string, scope int, span summary.Span, p protection) {
		h.add(fact.Handler{Kind: fact.RouterHandler, Name: name, Keys: []string{key}}, scope, span, p)
	}
	for _, at := range h.fields[0] {
		if def := h.Defs[at]; def.Name == "MIDDLEWARE" || def.Name == "REST_FRAMEWORK" {
			add(def.Name, "setting "+def.Name, 0, def.Span, h.djangoSetting(def))
		}
	}
	for _, call := range h.Calls {
		if name := h.Name(call.Callee); call.Form == summary.Annotation && name == "Module" {
			add("the module", "module "+h.module(), 0, call.Span, h.globalGuards(call))
		} else if spell.Among(" AddAuthorization AddAuthorizationBuilder AddControllers ", name) {
			add("the application", "setting "+name, call.Scope, call.Span, h.fallbackPolicy(call.Scope))
		} else if name == "AddRazorPages" {
			add("the pages", "setting "+name, call.Scope, call.Span, h.pageConventions())
		}
	}
	if h.isNextMiddleware() {
		p := h.namedIn(h.Scopes[0].Span).sparing(h.unmatched())
		add("the middleware", "setting middleware", 0, summary.Span{Line: 1}, p)
		if p.guards != nil || len(h.proofs.own) > 0 || slices.ContainsFunc(h.Imports, func(i summary.Import) bool { return spell.HasWord(" auth ", i.Module) }) {
			matcher := fact.Handler{Kind: fact.RouterHandler, Name: "the middleware's matcher", Keys: []string{"setting matcher"}, Conduct: fact.Checks}
			h.add(matcher, 0, summary.Span{Line: 1}, h.matched())
		}
	}
}

func (h *handlers) djangoSetting(def summary.Def) (p protection) {
	if def.Name == "MIDDLEWARE" {
		return h.protection(def.Value, reading{in: def.Span, quoted: true})
	}
	for _, setting := range def.Value.Parts {
		if name := setting.Key; catalog.IsGuardList(spell.Fold(name)) {
			setting.Key = ""
			p = h.guardList(name, []summary.Value{setting}, reading{in: def.Span})
		}
	}
	return p
}

func (h *handlers) isNextMiddleware() bool {
	return strings.HasPrefix(path.Base(h.Path), "middleware.") && h.says("matcher", 0, math.MaxInt)
}

// matched has a check for each path that a matcher such as ["/admin/:path*"] sends through the middleware.
func (h *handlers) matched() (p protection) {
	for _, at := range h.fields[0] {
		for v := range h.Walk(h.Defs[at].Value) {
			if v.Key != "matcher" {
				continue
			}
			for _, pattern := range h.stringsIn(v) {
				p.guards = append(p.guards, inline(h.guarded(pattern, nil, h.Defs[at].Span).guards)...)
			}
		}
	}
	return p
}

// unmatched reads the paths that a matcher such as /((?!api|login).*) keeps from the middleware.
func (h *handlers) unmatched() cases {
	var paths []string
	for _, word := range h.words() {
		if _, rest, isNegative := strings.Cut(word.Text, "(?!"); isNegative && word.Literal {
			alternatives, _, _ := strings.Cut(rest, ")")
			paths = append(paths, slices.DeleteFunc(strings.Split(alternatives, "|"), func(p string) bool { return strings.ContainsAny(p, "._") })...)
		}
	}
	return h.sparing(literals(paths), 0)
}

func (h *handlers) fallbackPolicy(scope int) (p protection) {
	for _, name := range [...]string{"FallbackPolicy", "SetFallbackPolicy", "AuthorizeFilter"} {
		if span := h.Scopes[scope].Span; h.says(name, span.Start, span.End) {
			return h.guarded(name, nil, span)
		}
	}
	return p
}

// pageConventions are a file's calls such as AuthorizeFolder("/Admin").
func (h *handlers) pageConventions() (p protection) {
	for _, call := range h.Calls {
		if strings.HasPrefix(call.Callee.Text, "Authorize") && h.Name(call.Callee.Owner()) == "Conventions" {
			p.add(h.guarded(call.Callee.Text+" "+h.lastPathIn(call.Args), nil, call.Span))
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

// addSwitches lists the lines that can turn a program's guards off.
func (h *handlers) addSwitches() {
	for i, word := range h.words() {
		excludes := word.Text == "SecurityAutoConfiguration" && !h.inImport(word)
		if excludes || word.Text == "dependency_overrides" && i+1 < len(h.words()) && h.isGuard(h.words()[i+1].Text) {
			opener := h.opened(word.Text, word.Span())
			h.add(fact.Handler{Kind: fact.SwitchHandler, Name: word.Text, Keys: []string{"switch " + word.Text}}, h.ScopeAt(int(word.Start)), word.Span(), opener)
		}
	}
}
