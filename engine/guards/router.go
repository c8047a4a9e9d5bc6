package guards

import (
	"cmp"
	"math"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// routers is the table of routes that a file builds with calls.
type routers struct {
	byName map[string]*router
	byCall map[int]*router
	// all lists them as they were met.
	all []*router
	// owners holds the call that each closure is passed to, and chained the
	// call that is made on each call's result.
	owners, chained map[int]int
}

// A router is anything that routes hang from, or one route.
type router struct {
	name, prefix string
	// verb is set for a route, and links name what it routes to.
	verb  string
	links []string
	// callees are what a handler that is written in place calls.
	callees []string
	// target is the code in another place that a mount leads to.
	target    place
	handsOver bool
	// call made it, or is -1; then declared is its variable, if it has one.
	call     int
	declared summary.Span
	// line is where the variable is first named, which may be as a parameter.
	line int
	// parents are the routers that it hangs from, by being made from or mounted on them.
	parents []mounting
	layers  []layer
	// used is true once routes or middleware hang from it.
	used bool
}

type mounting struct {
	on *router
	at int
}

// A layer is middleware, for the routes under a prefix that are added between two offsets.
type layer struct {
	protection
	prefix string
	// until is zero for no end.
	from, until int
	condition
}

// at is what the layer does for a route that is added at an offset.
func (l layer) at(offset int) protection {
	if offset < l.from || l.until > 0 && offset > l.until {
		return protection{}
	}
	return l.onlyIf(l.excludes(offset - 1))
}

func (r *router) route() string {
	prefix := r.prefix
	for depth := 0; len(r.parents) > 0 && depth < maxMounts; depth++ {
		r = r.parents[0].on
		prefix = r.prefix + prefix
	}
	return prefix
}

// maxMounts bounds how many routers a route is followed through.
const maxMounts = 32

// inherited is all that protects a route which is added to r at an offset.
func (h *handlers) inherited(r *router, at int, route string) (p protection) {
	type step struct {
		mounting
		route string
	}
	pending := []step{{mounting{r, at}, route}}
	for i := 0; i < min(len(pending), maxMounts); i++ {
		s := pending[i]
		for _, l := range s.on.layers {
			if strings.HasPrefix(s.route+"/", l.prefix+"/") {
				p.add(l.at(s.at))
			}
		}
		for _, parent := range s.on.parents {
			pending = append(pending, step{parent, s.on.prefix + s.route})
		}
	}
	return p
}

func (h *handlers) addRoutes() {
	for _, r := range h.all {
		if r.verb == "" && (!r.used || r.name == "") {
			continue
		}
		call := summary.Call{Span: summary.Span{Line: cmp.Or(r.declared.Line, r.line, 1), Start: r.declared.Start}}
		if r.call >= 0 {
			call = h.Calls[r.call]
			call.Line = h.ownLine(call)
		}
		handler := fact.Handler{Kind: fact.RouterHandler, Name: r.name, Route: r.route(), Links: r.links}
		handler.Keys = []string{"router " + h.Symbol(call.Scope) + " " + r.name}
		if r.verb != "" {
			h.describeRoute(&handler, r)
		} else if spell.Among(" router apirouter blueprint group mapgroup ", spell.Fold(h.Name(call.Callee))) {
			handler.Links = []string{"in " + h.Path} // it is not the whole program's, and what is mounted on it has its own links
		}
		p := r.own(call.Start)
		if r.verb != "" {
			p = h.inherited(r, math.MaxInt, "")
		}
		if r.call < 0 && p.guards != nil {
			call.Line = p.guards[0].Line
		}
		if handler.Kind == fact.ActionHandler {
			handler.Groups = h.groupsOfRoute(r, &handler)
		} else if handler.IsMount() && handler.Route != "" && len(r.parents) > 0 {
			handler.Groups = h.groups(&handler, "mounts on "+r.parents[0].on.name)
		}
		u := h.add(handler, call.Scope, call.Span, p)
		if u.router = rootName(r); handler.IsMount() {
			u.target = r.target
		}
	}
}

// ownLine is where a call of a chain names its method.
func (h *handlers) ownLine(call summary.Call) int {
	if owner := call.Callee.Owner(); owner.Kind == summary.Result {
		if words := h.wordsIn(summary.Span{Start: h.Calls[owner.Ref].End, End: call.End}); len(words) > 0 {
			return int(words[0].Line)
		}
	}
	return call.Line
}

// own is all the middleware on a router itself, under any prefix.
func (r *router) own(declared int) (p protection) {
	for _, l := range r.layers {
		p.add(l.onlyIf(l.excludes(declared)))
	}
	return p
}

func (h *handlers) describeRoute(handler *fact.Handler, r *router) {
	verb := strings.ToUpper(strings.TrimPrefix(r.verb, "map"))
	handler.Serves, handler.Calls, handler.HandsOver = true, r.callees, r.handsOver
	handler.Name = verb + " " + cmp.Or(handler.Route, "/")
	target := strings.Join(r.links, " ")
	handler.Keys = []string{handler.Name + " " + target, withoutParameters(handler.Name)}
	if target != "" {
		handler.Keys = append(handler.Keys, verb+" to "+target)
	}
	switch {
	case spell.Among(" use mount includerouter registerblueprint mapcontrollers maprazorpages ", r.verb):
	case r.verb == "route" && r.target.Path != "": // chi's Route(path, function), and Hono's route(path, router)
	case len(h.Calls[r.call].Args) == 0:
		handler.Name, handler.Links = h.Name(h.Calls[r.call].Callee), []string{r.verb} // app.MapOrders(), whose routes are in a function of that name
	default:
		handler.Kind = fact.ActionHandler
		handler.Links = append(handler.Links, spell.Fold(unqualified(h.Symbol(h.Calls[r.call].Scope))))
	}
}
