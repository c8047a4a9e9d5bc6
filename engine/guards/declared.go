package guards

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// declared reads the options by which a route says who may call it, such as permission="edit" or auth: false.
func (h *handlers) declared(settings []summary.Value, in summary.Span) (p protection) {
	for _, option := range settings {
		switch key := spell.Fold(option.Key); {
		case key == "options" || key == "config":
			p.add(h.declared(option.Parts, in))
		case !catalog.IsAccessKey(key):
		case h.meansAnyone(option):
			p.add(h.opened(option.Key, in))
		default:
			name := option.Key
			option.Key = ""
			if found := h.protection(option, reading{in: in}); !found.isEmpty() && option.Kind != summary.Function {
				p.add(found)
			} else {
				p.add(h.guarded(name, []summary.Value{option}, in))
			}
		}
	}
	return p
}

func (h *handlers) meansAnyone(v summary.Value) bool {
	if v.Kind == summary.List && len(v.Parts) == 1 {
		v = v.Parts[0]
	}
	return v.Kind == summary.List && len(v.Parts) == 0 || catalog.MeansAnyone(spell.Fold(cmp.Or(h.Name(v), v.Text)))
}

// addRouteRecords reads the routes that are written as data: a method, a path and a handler in one record.
func (h *handlers) addRouteRecords() {
	for i := range h.Calls {
		if call := &h.Calls[i]; call.Form == summary.Construct {
			h.addRouteRecord(summary.Value{Parts: call.Args}, "", call.Scope, call.Span)
		} else if call.Form == summary.Invoke && !isDescribed(*call) {
			h.addRecordsIn(call.Args, h.lastPathIn(call.Args), call.Scope, call.Span)
		}
	}
	for i := range h.Defs {
		h.addRecordsIn([]summary.Value{h.Defs[i].Value}, "", h.Defs[i].Scope, h.Defs[i].Span)
	}
	for i := range h.Scopes {
		h.addRecordsIn(h.Scopes[i].Returns, "", i, h.Scopes[i].Span)
	}
}

func (h *handlers) addRecordsIn(values []summary.Value, route string, scope int, in summary.Span) {
	for i := range values {
		if v := &values[i]; (v.Kind == summary.Record || v.Kind == summary.List) && !h.addRouteRecord(*v, route, scope, in) {
			h.addRecordsIn(v.Parts, route, scope, in)
		}
	}
}

func (h *handlers) lastPathIn(values []summary.Value) (route string) {
	for i := range values {
		if values[i].Kind == summary.Literal && strings.HasPrefix(values[i].Text, "/") {
			route = values[i].Text
		}
	}
	return route
}

// addRouteRecord takes the path of the call that a record is given to, if it has none of its own.
func (h *handlers) addRouteRecord(record summary.Value, route string, scope int, in summary.Span) (isRoute bool) {
	if route = cmp.Or(h.lastPathIn(record.Parts), route); route == "" {
		return false
	}
	method := slices.IndexFunc(record.Parts, func(v summary.Value) bool {
		return v.Key == "methods" || isVerb(strings.ToUpper(strings.TrimPrefix(v.Text, "Method")))
	})
	target := slices.IndexFunc(record.Parts, func(v summary.Value) bool {
		return spell.Among(" handler handlerfunc callback ", spell.Fold(v.Key))
	})
	if last := len(record.Parts) - 1; target < 0 && last > 1 && h.Language == "Go" && record.Parts[last].Key == "" {
		target = last
	}
	namesCode := func(kind summary.Kind) bool {
		return kind != summary.Constant && (kind != summary.Literal || h.Language == "PHP")
	}
	if method < 0 || target < 0 || !namesCode(record.Parts[target].Kind) {
		return false
	}
	for _, word := range h.wordsIn(in) {
		if word.Literal && word.Text == route {
			in.Line = int(word.Line)
			break
		}
	}
	verb := strings.ToUpper(strings.TrimPrefix(cmp.Or(record.Parts[method].Text, "all"), "Method"))
	r := &router{call: -1}
	p := h.handledBy(r, record.Parts[target], summary.Call{Scope: scope, Span: in})
	p.add(h.protections(keyedOnly(record.Parts), reading{in: in}))
	p.add(h.declared(record.Parts, in))
	name := verb + " " + route
	handler := fact.Handler{Kind: fact.ActionHandler, Name: name, Keys: []string{"record " + withoutParameters(name)}, Route: route, Serves: true}
	handler.Links, handler.Calls = r.links, r.callees
	handler.Groups = h.groups(&handler, "records")
	h.add(handler, scope, in, p)
	return true
}
