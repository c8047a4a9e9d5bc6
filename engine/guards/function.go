package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// annotated reads the annotations of a scope, and its route if they give one.
func (h *handlers) annotated(scope *summary.Scope) (p protection, route string, routed bool) {
	for _, at := range scope.Annotations {
		call := h.Calls[at]
		name := spell.Fold(h.Name(call.Callee))
		if !catalog.IsRouteAnnotation(name) {
			found := h.called(call, reading{in: call.Span})
			if name == "viewconfig" || name == "viewdefaults" {
				found = h.declared(call.Args, call.Span)
			}
			p.add(found.onlyIf(found.guards != nil && h.mayBeOff(call, scope)))
			continue
		}
		wasRouted := routed
		route, routed = h.pathIn(call.Args), true
		if h.Language == "Python" && call.Callee.Kind == summary.Member {
			// The route holds the function as it was before the decorators above this one.
			router := h.routerOf(call.Callee.Parts[0], call.Scope)
			above := p.guards
			p, route = h.inherited(router, call.Start, ""), router.route()+route
			if !wasRouted {
				p.inert = inert(above, fact.AboveRoute)
			}
		}
		if h.Language == "Python" {
			p.add(h.protections(keyedOnly(call.Args), reading{in: call.Span}))
			p.add(h.declared(call.Args, call.Span))
		}
	}
	return p, route, routed
}

func (h *handlers) addFunction(at int) {
	scope := &h.Scopes[at]
	p, route, routed := h.annotated(scope)
	name := h.Symbol(at)
	handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Links: []string{spell.Fold(scope.Name), h.module()}, Conduct: h.conduct(at)}
	handler.Serves = routed || h.takesRequest(scope) || h.isServerAction(scope) || h.isLoader(scope) || h.isAjaxAction(scope)
	p.add(h.dependencies(scope, handler.Serves))
	p.add(h.checks(at))
	p.add(h.wraps(at))
	p.add(h.configures(at))
	p.add(h.wrapped[at])
	if exemptions := h.exemptions(at); exemptions.guards != nil {
		p.add(exemptions)
		handler.Conduct = fact.Checks
	}
	if c := h.classes[scope.Parent]; c != nil {
		route, handler.Links = c.route+route, append(handler.Links, c.links...)
		if routed || h.isAction(scope) {
			handler.Serves = routed || c.serves
			if h.Language == "C#" && c.opener != nil && p.opener == nil {
				p.inert = append(p.inert, inert(p.guards, fact.Overridden)...)
			}
			p.add(h.unlessOverridden(c.protecting(scope.Name), p))
		}
	}
	if slices.ContainsFunc(p.guards, isChain) {
		handler.Kind, handler.Links = fact.RouterHandler, nil
		if h.isUnscannedBean(scope) {
			p.inert = append(p.inert, inert(p.guards, fact.NotScanned)...)
		}
	}
	if handler.Checks = h.accessChecks(at); handler.Serves || handler.Conduct != "" || handler.Checks != nil {
		handler.Calls = h.callees(at)
	}
	handler.Keys = []string{"function " + name + " " + h.signature(scope) + route, "function " + name}
	if routed {
		handler.Route, handler.Keys = route, append(handler.Keys, "route "+h.verbOf(scope)+" "+withoutParameters(route))
	}
	// Many routes are served by the same few calls, unless those take its parameters.
	if calls := h.calls[at]; len(calls) > 0 && (!routed || slices.ContainsFunc(calls, h.takesVariable)) {
		handler.Keys = append(handler.Keys, "body "+h.shapeOfAll(calls))
	}
	handler.Groups = h.groupsOfFunction(at, &handler)
	u := h.add(handler, at, scope.Span, p)
	u.router, u.callees = rootName(h.routerOfView(scope)), func() []string { return h.callees(at) }
	if c := h.classes[scope.Parent]; c != nil && (routed || h.isAction(scope)) {
		u.parents, u.Placed = c.parents, true
	}
}

// inert gives the firm ones among some guards a reason why they have no effect.
func inert(guards []fact.Guard, why fact.Inertia) (found []fact.InertGuard) {
	for _, guard := range guards {
		if !guard.Guessed {
			found = append(found, fact.InertGuard{Guard: guard, Why: why})
		}
	}
	return found
}

// unlessOverridden drops the annotations of a class that Spring replaces with the method's own.
func (h *handlers) unlessOverridden(class, method protection) protection {
	if spell.Among(" Java Kotlin ", h.Language) {
		class.guards = slices.DeleteFunc(class.guards, func(g fact.Guard) bool {
			return slices.ContainsFunc(method.guards, func(own fact.Guard) bool { return own.Name == g.Name && !own.Guessed })
		})
	}
	return class
}

// takesRequest knows a handler that is routed to from elsewhere, by its signature.
func (h *handlers) takesRequest(scope *summary.Scope) bool {
	if isVerb(scope.Name) || h.Language == "Rust" && spell.Among(" IntoResponse Json Responder HttpResponse ", unqualified(scope.Type)) {
		return true
	}
	return slices.ContainsFunc(scope.Params, func(at int) bool {
		switch param := h.Defs[at]; h.Language {
		case "Python":
			return at == scope.Params[0] && param.Name == "request"
		case "Rust":
			return spell.Among(" State Path Query Json Form Extension ", unqualified(param.Type))
		case "Go": // go-swagger's take the parameters of their operation
			return spell.Among(" http.ResponseWriter gin.Context echo.Context fiber.Ctx ", param.Type) ||
				scope.Type == "middleware.Responder" && strings.HasSuffix(param.Type, "Params") || h.isRPC(scope)
		default:
			return param.Name == "res" && at != scope.Params[0]
		}
	})
}

// isRPC knows a method of a gRPC server in Go, which takes a context and a generated request.
func (h *handlers) isRPC(method *summary.Scope) bool {
	if method.Owner == "" || len(method.Params) != 2 || h.Defs[method.Params[0]].Type != "context.Context" {
		return false
	}
	request := h.Defs[method.Params[1]].Type
	isOfServer := strings.HasSuffix(method.Owner, "Server") && spell.IsCapitalised(method.Name) && h.Defs[method.Params[1]].Pointer
	return isOfServer || strings.HasSuffix(request, "."+method.Name+"Request") || request == "connect.Request"
}

// isLoader reports a function that Remix, React Router or SvelteKit runs for the route of its file.
func (h *handlers) isLoader(scope *summary.Scope) bool {
	return h.Family == catalog.JavaScript && scope.Parent == 0 && spell.Among(" loader action load ", scope.Name) && strings.Contains(h.Path, "/routes/")
}

// isServerAction reports a function of a file that starts "use server", which any browser can call.
func (h *handlers) isServerAction(scope *summary.Scope) bool {
	return h.Family == catalog.JavaScript && scope.Parent == 0 && len(h.words()) > 0 && h.words()[0].Text == "use server"
}

// isAjaxAction reports a function that WordPress runs for a request.
func (h *handlers) isAjaxAction(scope *summary.Scope) bool {
	return h.Language == "PHP" && slices.ContainsFunc(h.Calls, func(call summary.Call) bool {
		return call.Callee.Text == "add_action" && len(call.Args) > 1 && strings.HasPrefix(call.Args[0].LiteralText(), "wp_ajax_") &&
			slices.Contains(h.stringsIn(call.Args[1]), scope.Name)
	})
}

// configures reads the method in which an endpoint of FastEndpoints says who may call it.
func (h *handlers) configures(method int) (p protection) {
	if h.Language != "C#" || h.Scopes[method].Name != "Configure" {
		return p
	}
	for _, at := range h.calls[method] {
		switch call := h.Calls[at]; {
		case call.Callee.Kind != summary.Symbol:
		case call.Callee.Text == "AllowAnonymous":
			p.add(h.opened(call.Callee.Text, call.Span))
		case spell.Among(" Roles Permissions PermissionsAll Policies Claims ClaimsAll Scopes ", call.Callee.Text):
			p.add(h.guarded(call.Callee.Text, call.Args, call.Span))
		}
	}
	return p
}

func (h *handlers) takesVariable(call int) bool {
	return slices.ContainsFunc(h.Calls[call].Args, func(arg summary.Value) bool { return arg.Kind == summary.Local })
}

// shapeOfAll knows a function by its last few calls, whatever it is named.
func (h *handlers) shapeOfAll(calls []int) string {
	var all summary.Value
	for _, call := range calls[max(0, len(calls)-8):] {
		all.Parts = append(all.Parts, summary.Value{Kind: summary.Result, Ref: call})
	}
	return h.Shape(all)
}

// dependencies reads the guards that are parameters: FastAPI's, and Rust's extractors.
func (h *handlers) dependencies(scope *summary.Scope, serves bool) (p protection) {
	for _, at := range scope.Params {
		param := h.Defs[at]
		if kind := unqualified(param.Type); h.Language == "Python" {
			p.add(h.dependency(param, serves))
		} else if h.Language == "Rust" && serves && (catalog.IsCredential(spell.Fold(kind)) || h.isGuard(kind) || h.extractsCaller(param)) {
			p.add(h.guarded(kind, nil, param.Span))
		}
	}
	return p
}

// extractsCaller reports a parameter whose type is the project's own, and refuses a request that it cannot be made from.
func (h *handlers) extractsCaller(param summary.Def) bool {
	if e := h.proofs.byName[unqualified(param.Type)]; e != nil {
		return e.isGuard()
	}
	return spell.HasWord(" admin auth ", param.Type) && spell.Among(" token headers guard session ", lastWord(param.Type))
}

func (h *handlers) dependency(param summary.Def, serves bool) (p protection) {
	how := reading{in: param.Span}
	for _, annotation := range param.Annotations {
		p.add(h.called(h.Calls[annotation], how))
	}
	if param.Value.Kind == summary.Result {
		p.add(h.protection(param.Value, how))
	} else if serves && param.Type != "" && param.Annotations == nil && len(h.functions[param.Type]) == 0 {
		p.add(h.protection(summary.Value{Kind: summary.Symbol, Text: param.Type}, how))
	}
	return p
}

// isChain reports whether a guard is the call that sets up a filter chain.
func isChain(guard fact.Guard) bool {
	return spell.Among(" authorizeHttpRequests authorizeRequests authorizeExchange ", guard.Name)
}

// isUnscannedBean reports a @Bean method of a class that has none of Spring's stereotypes.
func (h *handlers) isUnscannedBean(method *summary.Scope) bool {
	hasAnnotation := func(scope *summary.Scope, suffixes ...string) bool {
		return slices.ContainsFunc(scope.Annotations, func(at int) bool {
			name := h.Name(h.Calls[at].Callee)
			return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		})
	}
	return hasAnnotation(method, "Bean") && !hasAnnotation(&h.Scopes[method.Parent], "Configuration", "Component", "SpringBootApplication")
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
		if call := h.Calls[at]; catalog.IsRouteAnnotation(spell.Fold(h.Name(call.Callee))) {
			verb += spell.Fold(h.Name(call.Callee))
			for _, arg := range call.Args {
				if strings.HasPrefix(arg.Key, "method") {
					verb += h.Shape(arg)
				}
			}
		}
	}
	return verb
}
