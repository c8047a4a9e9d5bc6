package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// edited returns what a variable holds after an edit.
func (r *frame) edited(held []flow, e edit) []flow {
	switch e.kind {
	case updates:
		return r.updated(held, e.index)
	case addsToMember:
		call := &r.Calls[e.index]
		added := through(r.step(call.Span, call.Scope, "calls", call.Callee.Text), r.added(call))
		for member := call.Callee.Owner(); member.Kind == summary.Member; member = member.Owner() {
			if member.Text == "searchParams" { // a URL prints its query
				added = flattened(added)
			} else {
				added = inside(key{name: member.Text, kind: closed}, added)
			}
		}
		return append(held, added...)
	case fills:
		return r.filled(held, e.index)
	}
	def := &r.Defs[e.index]
	if def.Name == "" && !r.isOpaque(def.Value, deepestValue) {
		return scrubbed(held) // a loop blanks keys that are not known here
	}
	put := r.assigned(def, r.keyed(def.Name, def.Value, stored))
	if def.Target.Kind != summary.Member {
		return r.put(held, def.Name, r.typeOf(def.Target), put)
	}
	// a.b.c = v
	put = under(def.Name, put)
	for target := def.Target; target.Kind == summary.Member; target = target.Owner() {
		put = inside(key{name: target.Text, owner: r.typeOf(target.Owner())}, put)
	}
	held = where(held, func(f flow) bool { return !f.isKeyed() || f.keys[len(f.keys)-1].name != def.Name })
	return append(without(def.Name, held), put...)
}

// filled adds all the fields of a variable's type, as Unmarshal(text, &v) does.
func (r *frame) filled(held []flow, variable int) []flow {
	if slices.ContainsFunc(held, func(f flow) bool { return f.isObject() && !f.isKeyed() && f.field == "" }) {
		return held
	}
	return append(held, objectsOf(r.linker.Held(link.Entity{Kind: link.Variable, Ref: r.ref(variable)}))...)
}

// put replaces one key of a record, or of an object of a type.
func (r *frame) put(held []flow, name string, owner link.Ref, flows []flow) []flow {
	if name == "" {
		return append(held, under(anyItem, flows)...)
	}
	return append(without(name, held), inside(key{name: name, owner: owner}, flows)...)
}

// typeOf returns the project's type that a value is of, if it is of exactly one.
func (r *frame) typeOf(v summary.Value) link.Ref {
	if bound := r.linker.Bind(r.File, r.now.scope, v); len(bound) == 1 && bound[0].Kind == link.Instance {
		return bound[0].Ref
	}
	return link.Ref{}
}

// scrubbed is what is left of a value once something has been at its keys.
func scrubbed(held []flow) []flow {
	return where(held, func(f flow) bool { return !f.isKeyed() && !f.isWhole() })
}

func (r *frame) updated(held []flow, index int) []flow {
	call := &r.Calls[index]
	name, at := call.Callee.Text, r.step(call.Span, call.Scope, "calls", call.Callee.Text)
	if printsToStream(&r.Code, call) && len(call.Args) > 1 {
		return append(held, through(at, r.rendered(catalog.Text, r.arguments(call.Args[1:], message, stored)))...)
	}
	if copiesInto(&r.Code, call) && len(call.Args) > 1 {
		return append(held, through(at, r.anyOf(call.Args[1:], stored))...)
	}
	if encodedInto(&r.Code, call) != nil {
		return append(held, through(at, r.rendered(catalog.JSON, r.arguments(call.Args, keys, stored)))...)
	}
	if len(call.Args) > 0 && hasWord(removals, name) {
		return r.removed(call, held)
	}
	if field, isSetter := link.Setter(name); isSetter && len(call.Args) == 1 {
		put := through(at, r.keyed(field, call.Args[0], stored))
		if owner := r.typeOf(call.Callee.Owner()); owner.File != nil {
			return r.put(held, field, owner, put)
		}
		return append(without(field, held), inside(key{kind: wrapped}, put)...)
	}
	methods := r.called(index, link.Function)
	if len(methods) == 0 && len(call.Args) > 0 && isAddition(name) {
		return append(held, through(at, r.added(call))...)
	}
	if slices.ContainsFunc(held, flow.isWhole) && len(call.Args) == 0 {
		for _, method := range methods {
			held = r.blankedBy(method, held)
		}
	}
	return held
}

// blankedBy leaves out the fields that a method such as eraseCredentials sets to a constant.
func (r *frame) blankedBy(method link.Ref, held []flow) []flow {
	other := r.enter(method)
	if other == nil {
		return held
	}
	for _, i := range other.bodies[method.Index].defs {
		def := &other.Defs[i]
		if isConstant := def.Value.Kind == summary.Literal || def.Value.Kind == summary.Constant; isConstant && def.Target.Root().Kind == summary.Self {
			held = without(def.Name, held)
		}
	}
	return held
}

// removed leaves out the keys that a call names. If it names none that is known, it may take any.
func (r *frame) removed(call *summary.Call, held []flow) []flow {
	isKnown := false
	for _, arg := range call.Args {
		for _, part := range append([]summary.Value{arg}, arg.Parts...) {
			if name, ok := r.literal(part); ok {
				held, isKnown = without(name, held), true
			}
		}
	}
	if !isKnown {
		return where(held, func(f flow) bool { return !f.isWhole() && !f.guess })
	}
	return held
}

// added returns what append or put adds to its receiver.
func (r *frame) added(call *summary.Call) []flow {
	if name, ok := r.literal(call.Args[0]); ok && len(call.Args) == 2 && len(holesOf(name, r.Family)) == 0 {
		return under(name, r.keyed(name, call.Args[1], stored))
	}
	added := r.arguments(call.Args, keys, stored)
	if hasWord(" update merge all ", call.Callee.Text) {
		return added
	}
	return under(anyItem, added)
}
