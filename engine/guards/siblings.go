package guards

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// folderGroup starts the name of a group whose members lie in several files.
const folderGroup = "folder "

// groups names some sets of siblings within this file.
func (h *handlers) groups(handler *fact.Handler, names ...string) (groups []string) {
	if catalog.IsPublicEndpoint(wordsOf(handler.Route + " " + unqualified(handler.Name))) {
		return nil
	}
	for _, name := range names {
		groups = append(groups, h.Path+" "+name)
	}
	return slices.Compact(groups)
}

// groupsOfFunction gives a function that takes requests the others of its router or class, and then of its file.
func (h *handlers) groupsOfFunction(at int, handler *fact.Handler) []string {
	scope := &h.Scopes[at]
	switch {
	case !handler.Serves || handler.Conduct != "" || h.IsFunction(scope.Parent):
		return nil
	case isVerb(scope.Name):
		return h.groupsByFolder(handler)
	case !handler.IsRouted() && h.isHelper(at):
		return nil
	case h.routerOfView(scope) != nil:
		return h.groups(handler, "router "+h.routerOfView(scope).name, "functions")
	}
	return h.groups(handler, "functions "+strings.TrimSuffix(handler.Name, scope.Name))
}

// isHelper reports a function that has a handler's signature, and is middleware or is called by the handlers beside it.
func (h *handlers) isHelper(at int) bool {
	name := h.Scopes[at].Name
	for i := range h.Calls {
		callee := &h.Calls[i].Callee
		if h.Name(*callee) == name && (callee.Kind != summary.Member || callee.Parts[0].Kind == summary.Self) {
			return true
		}
	}
	isFilter := h.Language == "Ruby" && slices.ContainsFunc(h.calls[h.Scopes[at].Parent], func(call int) bool {
		return slices.ContainsFunc(h.Calls[call].Args, func(arg summary.Value) bool { return arg.LiteralText() == name })
	})
	return isFilter || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "?") || h.Scopes[at].Static || h.isMiddleware(at)
}

// routerOfView is the router whose decorator routes to a Python function, or nil.
func (h *handlers) routerOfView(scope *summary.Scope) *router {
	for _, at := range scope.Annotations {
		if call := &h.Calls[at]; h.Language == "Python" && call.Callee.Kind == summary.Member && catalog.IsRouteAnnotation(strings.ReplaceAll(call.Callee.Text, "_", "")) {
			return h.routerOf(call.Callee.Parts[0], call.Scope)
		}
	}
	return nil
}

// groupsOfRoute gives a route the others of its router, and then of its file.
func (h *handlers) groupsOfRoute(r *router, handler *fact.Handler) []string {
	if len(r.parents) == 0 {
		return h.groups(handler, "routes")
	}
	on := r.parents[0].on
	return h.groups(handler, strings.Join([]string{"router", h.Symbol(h.Calls[r.call].Scope), on.name, on.route()}, " "), "routes")
}

// groupsByFolder is for a handler that is routed to by the path of its file. Its siblings
// are the file's other methods, and then the routes that lie beside it.
func (h *handlers) groupsByFolder(handler *fact.Handler) []string {
	route := strings.TrimSuffix(h.Path, path.Ext(h.Path))
	if name := path.Base(route); name == "route" || name == "index" || name == "+server" {
		route = path.Dir(route)
	}
	if catalog.IsPublicEndpoint(wordsOf(path.Base(route))) || handler.Name == "OPTIONS" {
		return nil
	}
	return []string{h.Path + " methods", folderGroup + path.Dir(route)}
}

// groupsOfClass gives a class those of its folder that have the same base.
func (h *handlers) groupsOfClass(scope *summary.Scope) []string {
	if len(scope.Bases) == 0 || catalog.IsPublicEndpoint(wordsOf(scope.Name)) || slices.Contains(wordsOf(scope.Name), "base") {
		return nil
	}
	return []string{folderGroup + h.Dir + " " + unqualified(scope.Bases[len(scope.Bases)-1])}
}
