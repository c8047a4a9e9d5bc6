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
			for _, option := range keyedOnly(call.Args) {
				if option.Key == "auth" || holdsMiddleware(option.Key) {
					p.add(h.protection(option, reading{in: call.Span}))
				}
			}
		}
	}
	return p, route, routed
}

func (h *handlers) addFunction(at int) {
	scope := &h.Scopes[at]
	p, route, routed := h.annotated(scope)
	name := h.Symbol(at)
	handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Links: []string{spell.Fold(scope.Name), h.module()}, Conduct: h.conduct(at)}
	handler.Serves = routed || h.takesRequest(scope) || h.isServerAction(scope) || h.isLoader(scope)
	p.add(h.dependencies(scope, handler.Serves))
	p.add(h.checks(at))
	p.add(h.wraps(at))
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
	}
	if handler.Serves || handler.Conduct != "" {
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
	u.router = rootName(h.routerOfView(scope))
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
	return strings.HasSuffix(request, "."+method.Name+"Request") || request == "connect.Request"
}

// isLoader reports a function that Remix, React Router or SvelteKit runs for the route of its file.
func (h *handlers) isLoader(scope *summary.Scope) bool {
	return h.Family == catalog.JavaScript && scope.Parent == 0 && spell.Among(" loader action load ", scope.Name) && strings.Contains(h.Path, "/routes/")
}

// isServerAction reports a function of a file that starts "use server", which any browser can call.
func (h *handlers) isServerAction(scope *summary.Scope) bool {
	return h.Family == catalog.JavaScript && scope.Parent == 0 && len(h.words()) > 0 && h.words()[0].Text == "use server"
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
		} else if h.Language == "Rust" && serves && (catalog.IsCredential(spell.Fold(kind)) || h.isGuard(kind)) {
			p.add(h.guarded(kind, nil, param.Span))
		}
	}
	return p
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
