package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// denoted lists the resources that an expression of an app host stands for.
// The builder's methods return the resource that they are called on, and an
// endpoint stands for its resource.
func (h *appHost) denoted(f *hostFile, v summary.Value) []*resource {
	if h.steps++; h.steps > maxSteps {
		return nil
	}
	switch v.Kind {
	case summary.Result:
		return h.result(f, &f.Calls[v.Ref])
	case summary.Local:
		return h.defined(f, v.Ref)
	case summary.Symbol:
		if i := slices.IndexFunc(f.Defs, func(def summary.Def) bool { return def.Name == v.Text && def.Kind == summary.Global }); i >= 0 {
			return h.defined(f, i)
		}
	case summary.Member, summary.OneOf, summary.Fallback:
		var found []*resource
		for _, part := range v.Parts {
			found = append(found, h.denoted(f, part)...)
		}
		return found
	}
	return nil
}

func (h *appHost) result(f *hostFile, call *summary.Call) []*resource {
	if r := h.added(f, call); r != nil {
		return []*resource{r}
	}
	return h.receiver(f, call)
}

func (h *appHost) receiver(f *hostFile, call *summary.Call) []*resource {
	if call.Callee.Kind != summary.Member {
		return nil
	}
	return h.denoted(f, call.Callee.Parts[0])
}

// defined follows a variable to its value, a parameter to what the function's
// callers pass, and an extension method's own object to what they call it on.
func (h *appHost) defined(f *hostFile, index int) []*resource {
	// A builder is often assigned what is called on itself, or is passed to a function that returns it.
	if h.following[&f.Defs[index]] {
		return nil
	}
	h.following[&f.Defs[index]] = true
	defer delete(h.following, &f.Defs[index])
	def := f.Defs[index]
	function := f.Scopes[def.Scope]
	position := slices.Index(function.Params, index)
	if isReceiver := function.Owner != "" && def.Type == function.Owner && def.Value.Kind != summary.Result; position < 0 && !isReceiver {
		return h.denoted(f, def.Value)
	}
	var found []*resource
	for _, caller := range h.files {
		for i := range caller.Calls {
			switch call := &caller.Calls[i]; {
			case function.Name == "" || caller.Name(call.Callee) != function.Name:
			case position < 0:
				found = append(found, h.receiver(caller, call)...)
			case position < len(call.Args):
				found = append(found, h.denoted(caller, call.Args[position])...)
			}
		}
	}
	return found
}

// added is the resource that a call such as AddProject<Projects.Orders>("orders") adds.
func (h *appHost) added(f *hostFile, call *summary.Call) *resource {
	method, name := f.Name(call.Callee), literalAt(call, 0)
	if !strings.HasPrefix(method, "Add") || name == "" || containsAny(method, "Parameter", "Route", "Json", "Check") {
		return nil
	}
	if h.resources[call] == nil {
		r := &resource{name: name, component: h.exactly(name), kind: strings.TrimPrefix(method, "Add"), parts: map[string]*workload{}}
		h.resources[call] = r
		if len(call.TypeArgs) > 0 {
			r.component = cmp.Or(r.component, h.names().folded[spell.Fold(strings.TrimPrefix(call.TypeArgs[0], "Projects."))])
		} else if source := literalAt(call, 1); strings.HasPrefix(source, ".") {
			r.component = cmp.Or(h.Owner(path.Join(path.Dir(f.path), source, "_")), r.component)
		}
		if parents := h.receiver(f, call); len(parents) > 0 && parents[0] != r {
			r.parent, r.kind = parents[0], parents[0].kind
		}
	}
	return h.resources[call]
}
