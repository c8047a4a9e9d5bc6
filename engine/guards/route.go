package guards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (h *handlers) readRoutes() {
	h.byName, h.byCall, h.owners, h.chained = map[string]*router{}, map[int]*router{}, map[int]int{}, map[int]int{}
	for i, call := range h.Calls {
		for _, arg := range call.Args {
			if arg.Kind == summary.Function {
				h.owners[arg.Ref] = i
			}
		}
		if call.Callee.Kind == summary.Member && call.Callee.Parts[0].Kind == summary.Result {
			h.chained[call.Callee.Parts[0].Ref] = i
		}
	}
	for i, call := range h.Calls {
		if call.Form != summary.Annotation {
			h.made(i)
		}
	}
	h.readBareRouters()
	h.readHooks()
}

// readBareRouters lists those that have nothing on them here, since a guard
// may have been all that they had.
func (h *handlers) readBareRouters() {
	for i, def := range h.Defs {
		maker := def.Type
		if def.Value.Kind == summary.Result {
			maker = h.Dotted(h.Calls[def.Value.Ref].Callee)
		}
		if def.Kind != summary.Field && catalog.IsRouter(spell.Fold(def.Name), spell.Fold(maker)) {
			r := h.routerOf(summary.Value{Kind: summary.Local, Ref: i}, def.Scope)
			r.used, r.declared = true, def.Span
		}
	}
}

// readHooks reads the functions that Flask runs before each of a router's views.
func (h *handlers) readHooks() {
	for i, scope := range h.Scopes {
		for _, at := range scope.Annotations {
			if callee := h.Calls[at].Callee; callee.Kind == summary.Member && spell.Among(" before_request before_app_request ", callee.Text) {
				p, _, _ := h.annotated(&scope)
				p.add(h.checks(i))
				own := h.guard(scope.Name, nil, scope.Span)
				own.Guessed = !h.isGuard(scope.Name)
				p.guards = append(p.guards, own)
				r := h.routerOf(callee.Parts[0], scope.Parent)
				r.layers, r.used = append(r.layers, layer{protection: p}), true
			}
		}
	}
}

// routerOf is the router that a value stands for, where it is used in a scope.
func (h *handlers) routerOf(v summary.Value, scope int) *router {
	if v.Kind == summary.Result {
		return h.made(v.Ref)
	}
	key, owner, declared := h.Dotted(v), 0, summary.Span{}
	if defs := h.definitions(v); len(defs) > 0 {
		def := h.Defs[defs[0]]
		if def.Value.Kind == summary.Result {
			made := h.made(def.Value.Ref)
			made.name = cmp.Or(made.name, def.Name)
			return made
		}
		owner, declared = def.Scope, def.Span
	} else if key == "Route" || key == "?" {
		owner = scope // Laravel's facade, or no receiver at all, means the enclosing group
	}
	id := fmt.Sprint(owner, key)
	if h.byName[id] == nil {
		r := h.newRouter(&router{name: key, call: -1, line: declared.Line})
		h.byName[id] = r
		if call, ok := h.owners[owner]; ok {
			r.parents = append(r.parents, mounting{h.made(call), h.Calls[call].End})
		}
	}
	return h.byName[id]
}

func (h *handlers) newRouter(r *router) *router {
	h.all = append(h.all, r)
	return r
}

// made is the router that a call returns, once the call has had its effect.
func (h *handlers) made(at int) *router {
	if r := h.byCall[at]; r != nil {
		return r
	}
	call, r := h.Calls[at], &router{call: at}
	h.byCall[at] = r
	name, receiver := spell.Fold(h.Name(call.Callee)), call.Callee.Owner()
	role := h.roleOf(call, name)
	isOrdinaryCall := role == catalog.NoRoute && receiver.Kind != summary.Result && h.Name(receiver) != "Route"
	if isOrdinaryCall || receiver.Kind == summary.Self {
		h.wrap(at)
		h.handOver(r, call)
		return h.newRouter(r)
	}
	on := h.routerOf(receiver, call.Scope)
	if role == catalog.Serve && on.verb != "" && on.verb != "use" {
		on = on.parents[0].on // in get(...).post(...), the second route is beside the first
	}
	r.parents = []mounting{{on, call.End}}
	switch {
	case role == catalog.Protect && name == "middleware" && receiver.Kind != summary.Result, role == catalog.Group && !h.servesToo(call):
		h.group(r, call, name)
	case name == "all" && (strings.HasSuffix(h.pathIn(call.Args), "*") || receiver.Kind == summary.Result) && !h.mounts(asUse(call)):
		h.layer(on, asUse(call), catalog.Layer) // all("*", guard) and route(path).all(guard) are use(guard)
		h.byCall[at] = on
		return on
	case role == catalog.Serve, role == catalog.Group:
		h.serve(r, call, name)
	case role == catalog.Layer && h.mounts(call):
		h.serve(r, call, "use")
	default:
		h.layer(on, call, role)
		h.byCall[at] = on
		return on
	}
	on.used = true
	if h.newRouter(r); h.Language == "Rust" && r.verb != "" {
		h.byCall[at] = on // each call of a builder returns the router itself
	}
	return h.byCall[at]
}

// excludedAfter reads the paths that the rest of a chain takes out of a layer, as excludePathPatterns does.
func (h *handlers) excludedAfter(call summary.Call) cases {
	found := always
	at := slices.IndexFunc(h.calls[call.Scope], func(i int) bool { return h.Calls[i].Span == call.Span })
	if at < 0 {
		return found
	}
	for next := h.chained[h.calls[call.Scope][at]]; next > 0; next = h.chained[next] {
		if spell.FirstWord(h.Name(h.Calls[next].Callee)) == "exclude" {
			found = found.and(h.sparing(h.Calls[next].Args, call.Scope))
		}
	}
	return found
}

func asUse(call summary.Call) summary.Call {
	call.Callee = summary.Value{Kind: summary.Symbol, Text: "use"}
	return call
}

func (h *handlers) group(r *router, call summary.Call, name string) {
	args, authenticates := call.Args, strings.HasPrefix(name, "authenticate")
	if endsInBlock(call) {
		args = args[:len(args)-1]
	}
	p := h.protections(args, reading{in: call.Span, quoted: name == "middleware"})
	if authenticates && endsInBlock(call) && !slices.ContainsFunc(args, makesOptional) {
		p = h.guarded(name, nil, summary.Span{Line: call.Line})
	}
	if h.startsBuilder(call, name) {
		r.prefix = h.pathOfBuilder(call)
	} else if name != "middleware" && !authenticates {
		r.prefix = h.pathIn(args)
	}
	r.layers = append(r.layers, layer{protection: p})
	if h.Language == "PHP" && name == "group" {
		h.mountFile(r, call)
	}
}

// layer applies a call that changes its receiver.
func (h *handlers) layer(on *router, call summary.Call, role catalog.RouteRole) {
	name, l := h.Name(call.Callee), layer{}
	switch how := (reading{in: call.Span, quoted: role != catalog.Layer, listed: catalog.IsGuardList(spell.Fold(name))}); {
	case role == catalog.Layer:
		l.protection = h.protections(call.Args, how).sparing(h.excludedAfter(call))
		for _, class := range call.TypeArgs {
			l.add(h.named(unqualified(class), nil, how))
		}
		if spell.Fold(name) == "use" {
			l.prefix = strings.TrimSuffix(h.pathIn(call.Args), "/*")
		}
		if _, gin := h.imports["gin"]; gin || name == "use" {
			l.from = call.End // these apply middleware only to what is added after it
		} else if h.Language == "Rust" && name != "wrap" {
			l.until = call.End // and axum to what was added before
		}
	case role == catalog.Protect && name == "middleware":
		l.protection = h.protections(call.Args, how)
	case role == catalog.Protect:
		l.protection = h.guarded(name, h.settings(call.Args), call.Span)
	case role == catalog.Unguard && (len(call.Args) == 0 || !h.protections(call.Args, how).isEmpty()):
		l.protection = h.opened(name, call.Span)
	default:
		return
	}
	if l.guards != nil {
		l.condition = h.conditionOf(call)
	}
	on.layers, on.used = append(on.layers, l), true
}
