package guards

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// readWrapped reads the handlers that a file exports behind a guard, for a framework
// to route by name: export default withAuth(handler), export const GET = withAuth(...).
func (h *handlers) readWrapped() {
	if !spell.Among(" JavaScript TypeScript Python ", h.Language) {
		return
	}
	h.wrapped = map[int]protection{}
	inner := map[int]bool{}
	for _, at := range slices.Backward(h.calls[0]) { // an outer call comes after those inside it
		call := h.Calls[at]
		if inner[at] || call.Form != summary.Invoke {
			continue
		}
		wraps := catalog.RouteRoleOf(h.Language, spell.Fold(h.Name(call.Callee))) == catalog.NoRoute && call.Callee.Kind != summary.Member
		for part := range h.Walk(summary.Value{Kind: summary.Result, Ref: at}) {
			if part.Kind == summary.Result {
				inner[part.Ref] = true
			} else if wraps {
				h.wrapIn(call, part)
			}
		}
	}
}

func (h *handlers) wrapIn(call summary.Call, v summary.Value) {
	name := h.Name(v)
	if v.Kind != summary.Function && (len(h.functions[name]) != 1 || h.isGuard(name) || name == h.Name(call.Callee)) {
		return
	}
	p := h.called(call, reading{in: call.Span})
	p.uses = nil
	if v.Kind != summary.Function {
		p.add(h.wrapped[h.functions[name][0]])
		h.wrapped[h.functions[name][0]] = p
		return
	}
	at := slices.IndexFunc(h.fields[0], func(def int) bool { return h.Defs[def].Holds(call.Start) })
	if at >= 0 && h.Scopes[v.Ref].Name == "" {
		name = h.Defs[h.fields[0][at]].Name
		p.add(h.checks(v.Ref))
		handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Keys: []string{"function " + name + " ", "function " + name}, Links: []string{spell.Fold(name), h.module()}}
		handler.Serves, handler.Calls = h.takesRequest(&h.Scopes[v.Ref]) || isVerb(name), h.callees(v.Ref)
		if isVerb(name) {
			handler.Groups = h.groupsByFolder(&handler)
		}
		h.add(handler, 0, call.Span, p)
	}
}

func isVerb(name string) bool { return spell.Among(" GET POST PUT PATCH DELETE HEAD OPTIONS ", name) }

// addTables reads the records that map names to handlers: tRPC's routers, in which
// a procedure starts from its guard, and tables of handlers by their methods.
func (h *handlers) addTables() {
	for i := range h.Calls {
		call := &h.Calls[i]
		if len(call.Args) == 0 || call.Args[0].Kind != summary.Record {
			continue
		}
		for _, entry := range call.Args[0].Parts {
			if isVerb(entry.Key) && (entry.Kind == summary.Result || entry.Kind == summary.Function) && call.Scope == 0 {
				h.addMethod(entry, call)
			} else if h.isProcedure(entry) {
				h.addProcedure(entry.Key, entry.Ref)
			}
		}
	}
	for _, at := range h.fields[0] {
		if def := &h.Defs[at]; h.isProcedure(def.Value) {
			h.addProcedure(def.Name, def.Value.Ref)
		}
	}
}

func (h *handlers) isProcedure(v summary.Value) bool {
	if v.Kind != summary.Result || !spell.Among(" query mutation subscription handler ", h.Calls[v.Ref].Callee.Text) {
		return false
	}
	start, _, _ := strings.Cut(strings.TrimPrefix(h.Dotted(v), "t."), ".")
	return spell.HasWord(" procedure ", start)
}

// addProcedure reads the chain of calls that ends in one.
func (h *handlers) addProcedure(name string, last int) {
	end := &h.Calls[last]
	var p protection
	step := summary.Value{Kind: summary.Result, Ref: last}
	for step.Kind == summary.Result {
		call := &h.Calls[step.Ref]
		if call.Callee.Text == "use" {
			p.add(h.protections(call.Args, reading{in: call.Span}))
		}
		if step = call.Callee; step.Kind == summary.Member {
			step = step.Owner()
		}
	}
	start := h.named(h.Name(step), nil, reading{in: summary.Span{Line: end.Line}})
	start.add(p)
	handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Keys: []string{"procedure " + name}, Serves: true}
	if !spell.HasWord(" public open anonymous unauthenticated ", h.Name(step)) { // whoever writes that has thought about it
		handler.Groups = h.groups(&handler, "procedures")
	}
	h.addWithBodies(handler, end, start)
}

// addMethod reads GET: guard({...}) in a table of handlers.
func (h *handlers) addMethod(entry summary.Value, table *summary.Call) {
	handler := fact.Handler{Kind: fact.ActionHandler, Name: entry.Key, Keys: []string{"method " + entry.Key}, Serves: true}
	handler.Groups = h.groupsByFolder(&handler)
	p := h.called(*table, reading{in: table.Span})
	if entry.Kind == summary.Function {
		h.addWithBodies(handler, &summary.Call{Args: []summary.Value{entry}, Span: h.Scopes[entry.Ref].Span}, p)
		return
	}
	call := &h.Calls[entry.Ref]
	p.add(h.called(*call, reading{in: call.Span}))
	h.addWithBodies(handler, call, p)
}

// addWithBodies adds a handler whose code is in the closures that a call is given.
func (h *handlers) addWithBodies(handler fact.Handler, call *summary.Call, p protection) {
	for _, body := range options(call.Args) {
		if body.Kind == summary.Function {
			p.add(h.checks(body.Ref))
			handler.Calls = append(handler.Calls, h.callees(body.Ref)...)
		}
	}
	h.add(handler, call.Scope, call.Span, p)
}

// addPage reads a Razor page, which its own directives route to and guard.
func (h *handlers) addPage() {
	if path.Ext(h.Path) != ".razor" && path.Ext(h.Path) != ".cshtml" {
		return
	}
	var p protection
	for i, line := range strings.Split(string(h.text()), "\n") {
		if attribute, ok := strings.CutPrefix(strings.TrimSpace(line), "@attribute ["); ok {
			name := strings.TrimRight(attribute, "]")
			name, _, _ = strings.Cut(name, "(")
			p.add(h.named(unqualified(name), nil, reading{in: summary.Span{Line: i + 1}}))
		}
	}
	name := path.Base(h.Path)
	h.add(fact.Handler{Kind: fact.ActionHandler, Name: name, Keys: []string{"page " + name}, Serves: true}, 0, summary.Span{Line: 1}, p)
}
