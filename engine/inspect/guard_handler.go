package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// handlers collects those of one file.
type handlers struct {
	*reader
	found []fact.Handler
	// calls and fields index each scope's own.
	calls, fields map[int][]int
	// classes holds what each type applies to its methods.
	classes map[int]*class
	// keywords holds the offsets of each keyword that has been asked about.
	keywords map[string][]int
	routers
}

// Handlers lists what guards can protect in one file, with the guards that the
// file itself applies to each.
func Handlers(path string, code *summary.Code) []fact.Handler {
	h := &handlers{
		reader: newReader(nil, path, code),
		calls:  map[int][]int{}, fields: map[int][]int{}, classes: map[int]*class{}, keywords: map[string][]int{},
	}
	for i, call := range code.Calls {
		h.calls[call.Scope] = append(h.calls[call.Scope], i)
	}
	for i, def := range code.Defs {
		if def.Kind == summary.Field || def.Kind == summary.Global {
			h.fields[def.Scope] = append(h.fields[def.Scope], i)
		}
	}
	h.readRoutes()
	for i, scope := range code.Scopes {
		if scope.Kind == summary.TypeScope {
			h.addClass(i)
		} else if scope.Kind == summary.FunctionScope && scope.Name != "" {
			h.addFunction(i)
		}
	}
	h.addRoutes()
	h.addMatchers()
	h.addSettings()
	return h.found
}

func (h *handlers) add(handler fact.Handler, scope int, span summary.Span, p protection) {
	span.EndLine = span.Line
	handler.Site, handler.Guards, handler.Opener = siteOf(h.path, h.Code, scope, span), p.guards, p.opener
	handler.Links = slices.DeleteFunc(handler.Links, func(link string) bool { return link == "" })
	handler.Uses = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.uses))), func(name string) bool { return name == "" })
	h.found = append(h.found, handler)
}

// annotated reads the annotations of a scope, and its route if they give one.
func (h *handlers) annotated(scope *summary.Scope) (p protection, route string, routed bool) {
	for _, at := range scope.Annotations {
		call := h.Calls[at]
		name := fold(h.Name(call.Callee))
		if !catalog.IsRouteAnnotation(name) {
			p.add(h.called(call, reading{in: call.Span}))
			continue
		}
		route, routed = h.pathIn(call.Args), true
		if h.Language == "Python" && call.Callee.Kind == summary.Member {
			// The route holds the function as it was before the decorators above this one.
			router := h.routerOf(call.Callee.Parts[0], call.Scope)
			p, route = h.inherited(router, call.Start, ""), router.route()+route
		}
		if h.Language == "Python" {
			p.add(h.protections(keyedOnly(call.Args), reading{in: call.Span}))
		}
	}
	return p, route, routed
}

// pathIn is the path among the arguments of a route.
func (h *handlers) pathIn(args []summary.Value) string {
	for _, arg := range args {
		if arg.Kind == summary.List && len(arg.Parts) > 0 {
			arg = summary.Value{Kind: arg.Parts[0].Kind, Text: arg.Parts[0].Text, Ref: arg.Parts[0].Ref, Key: arg.Key}
		}
		if text, ok := h.literal(arg); ok && (arg.Key == "" || among(" value path prefix ", arg.Key)) {
			return strings.TrimSuffix("/"+strings.TrimPrefix(text, "/"), "/")
		}
	}
	return ""
}

func (h *handlers) addFunction(at int) {
	scope := &h.Scopes[at]
	p, route, routed := h.annotated(scope)
	p.add(h.dependencies(scope, routed))
	p.add(h.checks(at))
	name := h.Symbol(at)
	handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Links: []string{fold(scope.Name), h.module()}}
	if c := h.classes[scope.Parent]; c != nil {
		route = c.route + route
		handler.Links = append(handler.Links, fold(h.Scopes[scope.Parent].Name))
		for _, base := range h.Scopes[scope.Parent].Bases {
			handler.Links = append(handler.Links, fold(base[strings.LastIndexByte(base, '.')+1:]))
		}
		if routed || h.isAction(scope) {
			p.add(c.protecting(scope.Name))
		}
	}
	if slices.ContainsFunc(p.guards, isChain) {
		handler.Kind, handler.Links = fact.RouterHandler, nil
	}
	handler.Keys = []string{"function " + name + " " + h.signature(scope) + route, "function " + name}
	if routed {
		handler.Route, handler.Keys = route, append(handler.Keys, "route "+h.verbOf(scope)+" "+route)
	} else if calls := h.calls[at]; len(calls) > 0 {
		handler.Keys = append(handler.Keys, "body "+h.shapeOfAll(calls))
	}
	h.add(handler, at, scope.Span, p)
}

// shapeOfAll knows a function by its last few calls, whatever it is named.
func (h *handlers) shapeOfAll(calls []int) string {
	var all summary.Value
	for _, call := range calls[max(0, len(calls)-8):] {
		all.Parts = append(all.Parts, summary.Value{Kind: summary.Result, Ref: call})
	}
	return h.Shape(all)
}

// module is the name by which another file would import this one.
func (h *handlers) module() string { return moduleName(strings.TrimSuffix(h.path, path.Ext(h.path))) }

func moduleName(module string) string {
	names := strings.FieldsFunc(module, func(r rune) bool { return r == '/' || r == '.' })
	names = slices.DeleteFunc(names, func(name string) bool {
		return among(" index __init__ js ts router routes route views urls ", name)
	})
	if len(names) == 0 {
		return ""
	}
	return fold(names[len(names)-1])
}

// dependencies reads FastAPI's guards, which are parameters.
func (h *handlers) dependencies(scope *summary.Scope, routed bool) (p protection) {
	if h.Language != "Python" {
		return p
	}
	for _, at := range scope.Params {
		param := h.Defs[at]
		how := reading{in: param.Span}
		for _, annotation := range param.Annotations {
			p.add(h.called(h.Calls[annotation], how))
		}
		if param.Value.Kind == summary.Result {
			p.add(h.protection(param.Value, how))
		} else if routed && param.Type != "" && param.Annotations == nil && len(h.functions[param.Type]) == 0 {
			p.add(h.protection(summary.Value{Kind: summary.Symbol, Text: param.Type}, how))
		}
	}
	return p
}

// checks reads the guards that a function calls itself.
func (h *handlers) checks(scope int) (p protection) {
	for _, at := range h.calls[scope] {
		call := h.Calls[at]
		name := h.Name(call.Callee)
		if call.Form == summary.Invoke && catalog.IsGuardList(fold(name)) { // in a decorator of the project's own
			p.guards = append(p.guards, guessed(h.called(call, reading{in: call.Span}).guards)...)
		}
		if call.Form != summary.Invoke || catalog.RouteRoleOf(fold(name)) != catalog.NoRoute || !catalog.IsCheck(fold(name)) && !isGuard(name) {
			continue
		}
		guard := h.guard(name, nil, call.Span)
		receiver := strings.TrimSuffix(h.Dotted(call.Callee), name)
		framework := catalog.IsCheck(fold(name)) && among(" Ruby PHP Python ", h.Language) && (receiver == "" || among(" this. Gate. ", receiver))
		guard.Guessed = !framework && !isChain(guard)
		p.guards = append(p.guards, guard)
	}
	for _, flag := range [...]string{"is_authenticated", "is_staff", "is_superuser", "IsAuthenticated"} {
		if span := h.Scopes[scope].Span; h.says(flag, span.Start, span.End) {
			p.guards = append(p.guards, guessed(h.guarded(flag, nil, span).guards)...)
		}
	}
	return p
}

func guessed(guards []fact.Guard) []fact.Guard {
	for i := range guards {
		guards[i].Guessed = true
	}
	return guards
}

// isChain reports whether a guard is the call that sets up a filter chain.
func isChain(guard fact.Guard) bool {
	return among(" authorizeHttpRequests authorizeRequests authorizeExchange ", guard.Name)
}

// signature tells overloads apart.
func (h *handlers) signature(scope *summary.Scope) string {
	var types []string
	for _, param := range scope.Params {
		types = append(types, h.Defs[param].Type)
	}
	return strings.Join(types, ",")
}

func (h *handlers) verbOf(scope *summary.Scope) (verb string) {
	for _, at := range scope.Annotations {
		if call := h.Calls[at]; catalog.IsRouteAnnotation(fold(h.Name(call.Callee))) {
			verb += fold(h.Name(call.Callee))
			for _, arg := range call.Args {
				if strings.HasPrefix(arg.Key, "method") {
					verb += h.Shape(arg)
				}
			}
		}
	}
	return verb
}
