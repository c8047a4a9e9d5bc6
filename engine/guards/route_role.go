package guards

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// roleOf tells a call that builds routes from the other things that are called get, apply or map.
func (h *handlers) roleOf(call summary.Call, name string) catalog.RouteRole {
	role, plausible := catalog.RouteRoleOf(h.Language, name), true
	switch {
	case role == catalog.NoRoute:
	case role == catalog.Serve && h.startsBuilder(call, name):
		return catalog.Group
	case h.Language == "Go" && len(call.Args) == 1 && (role == catalog.Serve || name == "filter"):
		plausible = h.builderOf(call) != nil || strings.Contains(h.Dotted(call.Callee), "route()")
	case name == "filter", h.Language == "Go" && name == "to":
		plausible = false
	case role == catalog.Serve:
		plausible = h.mayServe(call, name)
	case name == "middleware":
		plausible = h.Language != "Go" // there auth.Middleware(next) is the guard itself
	case name == "addinterceptor":
		plausible = h.Scopes[call.Scope].Name == "addInterceptors" // and not a client's
	case name == "can":
		plausible = strings.HasPrefix(h.Dotted(call.Callee), "Route.")
	case name == "apply":
		plausible = strings.HasPrefix(h.Dotted(call.Callee), "consumer.")
	}
	if !plausible {
		return catalog.NoRoute
	}
	return role
}

// startsBuilder reports the first call of a route that Go builds in steps, as in Path("/a").Methods("GET").Handler(a).
func (h *handlers) startsBuilder(call summary.Call, name string) bool {
	return h.Language == "Go" && len(call.Args) == 1 && (name == "path" || isVerb(call.Callee.Text)) && h.pathOfBuilder(call) != ""
}

// pathOfBuilder is that of the first call, which may name a constant of another package.
func (h *handlers) pathOfBuilder(call summary.Call) string {
	return h.pathIn([]summary.Value{h.valueOf(call.Args[0], call.Scope)})
}

// builderOf returns the calls before one in such a chain, or nil if it is in none.
func (h *handlers) builderOf(call summary.Call) (steps []summary.Call) {
	for owner := call.Callee.Owner(); owner.Kind == summary.Result; owner = call.Callee.Owner() {
		call = h.Calls[owner.Ref]
		steps = append(steps, call)
	}
	if !slices.ContainsFunc(steps, func(step summary.Call) bool {
		return step.Callee.Text == "PathPrefix" || h.startsBuilder(step, spell.Fold(step.Callee.Text))
	}) {
		return nil
	}
	return steps
}

func (h *handlers) mayServe(call summary.Call, name string) bool {
	switch {
	case h.isRequest(call):
		return false
	case strings.HasPrefix(name, "map"):
		return h.Language == "C#"
	case spell.Among(" path repath url addurlrule addapiroute ", name):
		return h.Language == "Python"
	case h.Language == "Kotlin": // Ktor's get("/rooms") { ... }, and not a client's
		return call.Callee.Kind != summary.Member && endsInBlock(call)
	case h.Language == "Ruby":
		return call.Callee.Kind != summary.Member && strings.Contains(h.Path, "routes")
	case !spell.Among(" Go JavaScript TypeScript PHP ", h.Language):
		return false
	}
	callee := h.Dotted(call.Callee)
	if strings.Contains(callee, "route()") {
		return true
	}
	if len(call.Args) != 2 {
		return len(call.Args) > 2
	}
	path, _ := h.literal(call.Args[0])
	return strings.ContainsAny(path, "/*") || strings.Contains(strings.ToLower(callee), "route") ||
		strings.HasPrefix(name, "handle") && h.Language == "Go" || spell.Among(" app api server fastify ", h.Name(call.Callee.Owner()))
}

// isRequest reports a client's call, which is given a URL and no path of its own.
// As a route's name, that URL would be stored with its password.
func (h *handlers) isRequest(call summary.Call) bool {
	hasURL := slices.ContainsFunc(call.Args, func(arg summary.Value) bool {
		text, _ := h.literal(arg)
		return strings.Contains(text, "://")
	})
	if !hasURL {
		return false
	}
	first, _ := h.literal(call.Args[0])
	return !strings.HasPrefix(first, "/")
}

// servesToo tells Hono's and axum's route(path, target) from a group's.
func (h *handlers) servesToo(call summary.Call) bool {
	return isDescribed(call) || spell.Fold(h.Name(call.Callee)) == "route" && len(call.Args) > 1 && !endsInBlock(call)
}

func endsInBlock(call summary.Call) bool {
	return len(call.Args) > 0 && call.Args[len(call.Args)-1].Kind == summary.Function
}

// mounts reports whether a call such as use ends with a router, not with middleware.
func (h *handlers) mounts(call summary.Call) bool {
	name := spell.Fold(h.Name(call.Callee))
	if name != "use" || len(call.Args) == 0 {
		return spell.Among(" mount includerouter registerblueprint nest nestservice merge service configure ", name)
	}
	last, prefix := call.Args[len(call.Args)-1], h.pathIn(call.Args)
	if h.protection(last, reading{}).isEmpty() {
		standsAsRouter := len(call.Args) > 1 && h.Language != "Go" || last.Kind != summary.Result
		return prefix != "" || standsAsRouter && h.isRouter(last)
	}
	return prefix != "" && spell.Fold(prefix) == spell.Fold(h.Name(last)) // use("/auth", auth)
}

func (h *handlers) isRouter(v summary.Value) bool {
	return strings.Contains(spell.Fold(h.Dotted(v)), "rout") || strings.HasSuffix(spell.Fold(h.Name(v)), "api")
}

// isDescribed reports a route that is given as one record, as Fastify's may be.
func isDescribed(call summary.Call) bool {
	return call.Callee.Text == "route" && len(call.Args) == 1 && slices.ContainsFunc(call.Args[0].Parts, func(option summary.Value) bool { return option.Key == "handler" })
}
