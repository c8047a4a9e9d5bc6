package guards

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// serve reads a route: its path, its middleware, and the handler or router at its end.
func (h *handlers) serve(r *router, call summary.Call, verb string) {
	if isDescribed(call) {
		call.Args, verb = call.Args[0].Parts, h.methodIn(call.Args[0].Parts)
	}
	r.prefix, r.verb = h.pathIn(call.Args), strings.TrimSuffix(verb, "func")
	for _, step := range h.builderOf(call) {
		if isVerb(step.Callee.Text) {
			r.verb = spell.Fold(step.Callee.Text)
		} else if methods := h.stringsIn(summary.Value{Parts: step.Args}); step.Callee.Text == "Methods" && len(methods) > 0 {
			r.verb = spell.Fold(methods[0])
		}
	}
	args := slices.DeleteFunc(slices.Clone(call.Args), func(arg summary.Value) bool { return arg.Key != "" || arg.Kind == summary.Literal })
	how := reading{in: call.Span}
	p := h.protections(keyedOnly(call.Args), how)
	if len(args) == 0 { // with a handler beside them, they may be a client's credentials
		p.add(h.declared(call.Args, call.Span))
	}
	if len(args) > 0 {
		at := len(args) - 1
		if _, echo := h.imports["echo"]; echo {
			at = 0
		} else if at > 0 && h.isBareGuard(args[at], how) {
			args, at = args[:at], at-1 // it would run after the handler has answered
		}
		handler := args[at]
		p.add(h.protections(slices.Delete(args, at, at+1), reading{in: call.Span, onRoute: true}))
		p.add(h.handledBy(r, handler, call))
		if spell.Among(" use mount route includerouter registerblueprint ", verb) {
			r.target = h.targetOf(handler, call.Scope)
		}
	}
	r.layers = append(r.layers, layer{protection: p})
}

// isBareGuard reports a call such as requireRole("admin"), which makes a guard and wraps no handler.
func (h *handlers) isBareGuard(v summary.Value, how reading) bool {
	if v.Kind != summary.Result || len(h.Calls[v.Ref].Args) == 0 || !catalog.IsDemand(wordsOf(h.Name(h.Calls[v.Ref].Callee))) {
		return false
	}
	isCode := func(arg summary.Value) bool { return arg.Kind != summary.Literal }
	return !slices.ContainsFunc(h.Calls[v.Ref].Args, isCode) && h.protection(v, how).guards != nil
}

func (h *handlers) methodIn(options []summary.Value) string {
	at := slices.IndexFunc(options, func(option summary.Value) bool { return option.Key == "method" })
	if at < 0 {
		return "all"
	}
	return cmp.Or(spell.Fold(strings.Join(h.stringsIn(options[at]), "")), "all")
}

func keyedOnly(args []summary.Value) []summary.Value {
	return slices.DeleteFunc(slices.Clone(args), func(arg summary.Value) bool { return arg.Key == "" })
}

// handledBy notes what a route leads to, and reads the guards that wrap it.
func (h *handlers) handledBy(r *router, handler summary.Value, call summary.Call) (p protection) {
	switch defs := h.definitions(handler); {
	case handler.Kind == summary.Function:
		p, _, _ = h.annotated(&h.Scopes[handler.Ref])
		p.add(h.checks(handler.Ref))
		r.callees = h.callees(handler.Ref)
		return p
	case handler.Kind == summary.Result && h.Language == "Rust" && h.made(handler.Ref).used && r.verb == "use": // nest("/a", Router::new()...)
		sub := h.made(handler.Ref)
		sub.parents = append(sub.parents, mounting{r, call.End})
		return p
	case handler.Kind == summary.Result && len(h.Calls[handler.Ref].Args) > 0:
		p = h.protection(handler, reading{in: call.Span})
	case handler.Kind == summary.Local && h.Defs[defs[0]].Value.Kind == summary.Result && len(h.Calls[h.Defs[defs[0]].Value.Ref].Args) > 0:
		p = h.protection(h.Defs[defs[0]].Value, reading{in: call.Span})
	}
	if e := h.proofs.byName[h.Name(handler)]; e != nil && r.verb != "use" { // it checks in its own code
		p.suspects = append(p.suspects, h.guard(h.Name(handler), nil, call.Span))
	}
	for part := range h.Walk(handler) {
		name := h.Name(part)
		r.links = append(r.links, h.codeNamedBy(part)...)
		if part.Kind != summary.Literal && name != "" && (p.isEmpty() || !h.isGuard(name)) {
			r.links = append(r.links, spell.Fold(name), moduleName(h.imports[name].Module))
			h.mountOn(r, part, call)
			if h.Language == "Python" && strings.HasSuffix(r.verb, "path") {
				p.uses = append(p.uses, spell.Fold(name)) // a Django view's guards are its route's
			}
		}
	}
	return p
}

// codeNamedBy returns the literals that name code, as in require("./keys") and
// [Keys::class, "index"]. Any other may be a secret, and a handler's links are stored.
func (h *handlers) codeNamedBy(v summary.Value) (names []string) {
	var parts []summary.Value
	switch {
	case v.Kind == summary.Result && spell.Among(" require import include ", h.Name(h.Calls[v.Ref].Callee)):
		parts = slices.Collect(h.Walk(summary.Value{Parts: h.Calls[v.Ref].Args}))
	case v.Kind == summary.List && h.Language == "PHP" && len(v.Parts) == 2:
		parts = v.Parts
	}
	for _, part := range parts {
		if part.Kind == summary.Literal {
			names = append(names, moduleName(part.Text))
		}
	}
	return names
}

// mountOn hangs a value from a router, in case it is one of this file's.
func (h *handlers) mountOn(on *router, v summary.Value, call summary.Call) {
	if v.Kind != summary.Member && len(h.definitions(v)) > 0 {
		if sub := h.routerOf(v, call.Scope); sub != on && len(sub.parents) < maxMounts {
			sub.parents = append(sub.parents, mounting{on, call.End})
		}
	}
}

// wrap reads guard(router) and chain(router, guards...), which protect all of the router's routes.
func (h *handlers) wrap(at int) {
	call := h.Calls[at]
	if len(call.Args) == 0 || h.Language != "Go" {
		return
	}
	name := h.guardName(call.Callee)
	p := h.named(name, nil, reading{in: call.Span})
	if takesGuards(spell.Fold(name)) {
		p = h.protections(call.Args, reading{in: call.Span})
	}
	if p.guards == nil {
		return
	}
	wrapper, pending := &router{layers: []layer{{protection: p.onlyIf(h.mayRewrap(at))}}}, slices.Clone(call.Args)
	for i := 0; i < min(len(pending), maxMounts); i++ {
		for part := range h.Walk(pending[i]) {
			if len(h.definitions(part)) > 0 && h.routerOf(part, call.Scope).used {
				h.mountOn(wrapper, part, call)
			} else if part.Kind == summary.Local {
				pending = append(pending, h.Defs[part.Ref].Value) // handler = logging(mux)
			}
		}
	}
}

// mayRewrap reports a call such as that of `if on { handler = guard(handler) }`.
func (h *handlers) mayRewrap(call int) bool {
	arm := h.conditionOf(h.Calls[call])
	at := slices.IndexFunc(h.Defs, func(def summary.Def) bool {
		return arm.End > 0 && !arm.excludes(def.Start) && def.Holds(h.Calls[call].Start)
	})
	return at >= 0 && slices.ContainsFunc(h.Defs[:at], func(def summary.Def) bool {
		return def.Name == h.Defs[at].Name && def.Scope == h.Defs[at].Scope && arm.excludes(def.Start)
	})
}

// handOver reads orders.Routes(router) as a mount of what that function adds to it.
func (h *handlers) handOver(r *router, call summary.Call) {
	name := h.Name(call.Callee)
	var on *router
	switch {
	case len(call.Args) > 0 && call.Args[0].Kind == summary.Local:
		on = h.routerOf(call.Args[0], call.Scope)
		isGroup := on.parents != nil && (on.used || on.layers != nil)
		if takesRoutes := on.used && spell.HasWord(" route routes register mount endpoints handlers ", name); !isGroup && !takesRoutes {
			return
		}
	case h.Language == "Kotlin" && call.Callee.Kind == summary.Symbol && h.inRouting(call.Scope): // Ktor hands it over as the receiver
		on = h.routerOf(summary.Value{}, call.Scope)
	default:
		return
	}
	r.verb, r.parents, r.links = "mount", []mounting{{on, call.Start}}, []string{spell.Fold(h.Dotted(call.Callee)), spell.Fold(name)}
	r.target, r.handsOver = h.targetOf(call.Callee, call.Scope), h.Language != "Kotlin"
}

// targetOf is where the routes are that a mount takes: in a function, on a variable, or anywhere in a file.
func (h *handlers) targetOf(v summary.Value, scope int) place {
	if v.Kind == summary.Result {
		if imported, isLoad := h.linker.Loaded(link.Ref{File: h.File, Index: v.Ref}); isLoad {
			return place{Path: h.linker.Target(h.File, imported)}
		}
		v = h.Calls[v.Ref].Callee
	}
	declared := h.linker.Declarations(h.File, scope, v)
	if len(declared) == 1 && declared[0].Kind == link.Variable && declared[0].File == h.File {
		if value := declared[0].Def().Value; value.Kind == summary.Result && h.Name(h.Calls[value.Ref].Callee) == "require" {
			return h.targetOf(value, scope)
		}
	}
	if len(declared) != 1 {
		return place{}
	}
	switch e := declared[0]; e.Kind {
	case link.Function:
		return place{e.File.Path, e.File.Symbol(e.Index)}
	case link.Package:
		return place{Path: e.Module.File}
	case link.Picked:
		return place{e.Module.File, e.Name[0]}
	case link.Variable:
		if name := e.Def().Name; e.File != h.File {
			return place{e.File.Path, strings.TrimPrefix(name, "default")}
		}
	}
	return place{}
}

// mountFile reads Laravel's group(base_path('routes/api.php')), which hangs all of a file's routes from a router.
func (h *handlers) mountFile(r *router, call summary.Call) {
	for _, written := range h.stringsIn(summary.Value{Parts: call.Args}) {
		if !strings.HasSuffix(written, ".php") {
			continue
		}
		for above := range tree.Upward(h.Dir) {
			if file := path.Join(above, written); h.linker.Reader.Stat(file) == tree.File {
				r.verb, r.links, r.target = "mount", []string{moduleName(strings.TrimSuffix(written, ".php"))}, place{Path: file}
				r.prefix = ""
				return
			}
		}
	}
}

func (h *handlers) inRouting(scope int) bool {
	call, isBlock := h.owners[scope]
	return isBlock && spell.Among(" routing route authenticate ", h.Name(h.Calls[call].Callee))
}
