package logs

import (
	"slices"
	"sort"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A moment is a place in the code, at which variables are read.
type moment struct{ scope, offset int }

// An edit puts something into a variable, or takes something out: an assignment
// to one of its keys, or a call of one of its methods.
type edit struct {
	summary.Span
	scope int
	apply func(held []flow) []flow
}

// at reads values as they stand at another moment.
func (r *reader) at(scope, offset int, read func() []flow) []flow {
	defer func(now moment) { r.now = now }(r.now)
	r.now = moment{scope, offset}
	return distinct(read())
}

// variable returns what a variable holds now. Each of its states, the first and
// one after each edit, is worked out once.
func (r *reader) variable(index int) []flow {
	if r.states[index] == nil {
		r.states[index] = [][]flow{nil} // what it holds to whatever it is made from
		def := r.Defs[index]
		r.states[index][0] = r.at(def.Scope, def.Start, func() []flow { return r.initial(index) })
	}
	edits := r.edits[index]
	done := sort.Search(len(edits), func(i int) bool { return edits[i].End > r.now.offset })
	for next := len(r.states[index]); next <= done; next = len(r.states[index]) {
		held, e := r.states[index][next-1], edits[next-1]
		r.states[index] = append(r.states[index], held)
		r.states[index][next] = r.at(e.scope, e.Start, func() []flow { return e.apply(slices.Clip(held)) })
	}
	return r.states[index][done]
}

// initial returns what a definition holds, by its value or else by its name.
func (r *reader) initial(index int) []flow {
	def := r.Defs[index]
	named := append(r.fieldsNamed(def.Name), r.boundTo(def)...)
	switch {
	case isBoolean(def.Type), isStatus(def.Name) && r.isOutcome(def.Value), isCounter(def.Name) && def.Value.Kind == summary.Index:
		return nil
	case len(named) > 0 && (def.Kind == summary.Param || isSample(def.Value)):
		return named
	case def.Kind == summary.Param:
		return append(r.handed(index), flow{param: index})
	}
	held := r.assigned(def, r.rest(index, r.flows(def.Value, stored)))
	return append(held, r.labelled(named, def.Value, held)...)
}

// boundTo returns the field that a request fills a parameter with, as @RequestParam("ssn") does.
func (r *reader) boundTo(def summary.Def) (fields []flow) {
	for _, at := range def.Annotations {
		if call := r.Calls[at]; def.Kind == summary.Param && len(call.Args) > 0 && hasWord(" param query header variable body form ", r.Name(call.Callee)) {
			key, _ := r.literal(call.Args[0])
			fields = append(fields, r.fieldsNamed(key)...)
		}
	}
	return fields
}

// isOutcome reports a call's own error or flag, which does not hold its arguments.
func (r *reader) isOutcome(v summary.Value) bool {
	return v.Kind == summary.Index || v.Kind == summary.Result && !makesError(r.Dotted(r.Calls[v.Ref].Callee))
}

// handed returns what a closure's parameter gets from the value that it is
// applied to, as in ssns.forEach(s => ...).
func (r *reader) handed(param int) []flow {
	scope := r.Defs[param].Scope
	call, isClosure := r.closures[scope]
	if params := r.Scopes[scope].Params; !isClosure || param != params[0] || len(params) > 1 && !isCounter(r.Defs[params[1]].Name) {
		return nil
	}
	held := r.receiver(r.Calls[call], stored)
	if name := r.Calls[call].Callee.Text; hasWord(" each map select filter ", name) {
		return selected("", held)
	}
	return held
}

// rest leaves out of ...rest the keys that the same pattern takes before it.
func (r *reader) rest(index int, held []flow) []flow {
	for i := index - 1; i >= 0 && r.Defs[i].Span == r.Defs[index].Span; i-- {
		if taken := r.Defs[i].Value; taken.Kind == summary.Member && r.Defs[index].Value.Kind != summary.Member {
			held = without(taken.Text, held)
		}
	}
	return held
}

// isSample reports a constant that looks like data, or an empty one that is
// about to be filled in, as opposed to a key or a row of asterisks.
func isSample(v summary.Value) bool {
	return v.Kind == summary.Literal && (v.Text == "" || strings.ContainsAny(v.Text, "0123456789") && !strings.ContainsAny(v.Text, `*\[`))
}

func (r *reader) assigned(def summary.Def, flows []flow) []flow {
	return each(flows, func(f *flow) {
		f.steps = withStep(f.steps, fact.Step{Site: siteOf(r.path, r.Code, def.Scope, def.Span), Note: "sets " + def.Name})
	})
}

func (r *reader) store(def summary.Def) edit {
	return edit{def.Span, def.Scope, func(held []flow) []flow {
		return append(without(def.Name, held), under(def.Name, r.assigned(def, r.keyed(def.Name, def.Value, stored)))...)
	}}
}

func (r *reader) update(index int) edit {
	call := r.Calls[index]
	return edit{call.Span, call.Scope, func(held []flow) []flow {
		switch {
		case hasWord(removals, call.Callee.Text):
			return r.removed(call, held)
		case isAddition(call.Callee.Text):
			return append(held, r.added(index)...)
		case catalog.IsStreamPrint(r.Dotted(call.Callee)):
			return append(held, flattened(r.arguments(call.Args[1:], message, stored))...)
		}
		return held
	}}
}

func (r *reader) removed(call summary.Call, held []flow) []flow {
	for _, arg := range options(call.Args) {
		if key, ok := r.literal(arg); ok {
			held = without(key, held)
		}
	}
	return held
}

// added returns what append or put adds to its receiver.
func (r *reader) added(index int) []flow {
	call := r.Calls[index]
	added := under("0", r.arguments(call.Args, keys, stored))
	if key, ok := r.literal(call.Args[0]); ok && len(call.Args) == 2 {
		added = under(key, r.keyed(key, call.Args[1], stored))
	}
	return each(added, func(f *flow) {
		f.steps = withStep(f.steps, fact.Step{Site: r.siteOfCall(index), Note: "calls " + call.Callee.Text})
	})
}
