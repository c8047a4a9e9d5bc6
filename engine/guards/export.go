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
	at := slices.IndexFunc(h.fields[0], func(def int) bool { return h.Defs[def].Span.Holds(call.Start) })
	if at >= 0 && h.Scopes[v.Ref].Name == "" {
		name = h.Defs[h.fields[0][at]].Name
		p.add(h.checks(v.Ref))
		handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Keys: []string{"function " + name + " ", "function " + name}, Links: []string{spell.Fold(name), h.module()}}
		handler.Serves, handler.Calls = h.takesRequest(&h.Scopes[v.Ref]) || isVerb(name), h.callees(v.Ref)
		h.add(handler, 0, call.Span, p)
	}
}

func isVerb(name string) bool { return spell.Among(" GET POST PUT PATCH DELETE HEAD OPTIONS ", name) }

// addProcedures reads tRPC's routers, in which a procedure starts from its guard.
func (h *handlers) addProcedures() {
	for _, call := range h.Calls {
		if len(call.Args) != 1 || lastWord(h.Name(call.Callee)) != "router" {
			continue
		}
		for _, entry := range call.Args[0].Parts {
			start, _, _ := strings.Cut(h.Dotted(entry), ".")
			if entry.Kind == summary.Result && lastWord(start) == "procedure" {
				span := h.Calls[entry.Ref].Span
				handler := fact.Handler{Kind: fact.ActionHandler, Name: entry.Key, Keys: []string{"procedure " + entry.Key}, Serves: true}
				h.add(handler, call.Scope, span, h.named(start, nil, reading{in: span}))
			}
		}
	}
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
