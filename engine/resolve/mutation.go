package resolve

import (
	"cmp"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A mutation gives an object a field or an item after it is made: by an
// assignment, or by a call such as add, put or a setter.
type mutation struct {
	// name is the field's or the key's, and empty for an item.
	name  string
	scope int
	// def is the assignment. Where that is -1, given is the call's argument.
	def   int
	given summary.Value
}

// indexMutations lists a file's mutations by the name of their object.
func (u *unit) indexMutations() map[string][]mutation {
	found := map[string][]mutation{}
	for i, def := range u.Defs {
		if object := u.Name(def.Target); def.Kind == summary.Field && object != "" {
			found[object] = append(found[object], mutation{name: def.Name, scope: def.Scope, def: i})
		}
	}
	for _, call := range u.Calls {
		if call.Callee.Kind != summary.Member || len(call.Args) == 0 || len(call.Args) > 2 {
			continue
		}
		name, isSetter := catalog.Setter(call.Callee.Text)
		if len(call.Args) == 2 {
			name, isSetter = cmp.Or(literalText(call.Args[0]), opaque), false
		}
		object, given := u.Name(call.Callee.Parts[0]), call.Args[len(call.Args)-1]
		// Most of what is added to a collection is data, and following it all would be slow.
		if object != "" && (isSetter || u.table.Knows(call.Callee.Text, catalog.Insert) && u.seemsAddress(given, call.Scope)) {
			found[object] = append(found[object], mutation{name: name, scope: call.Scope, def: -1, given: given})
		}
	}
	return found
}

// mutationsOf lists those of the object that a definition holds.
func mutationsOf(holder ref) []mutation {
	if holder.unit == nil || holder.unit.minified() {
		return nil
	}
	u, held := holder.unit, holder.unit.Defs[holder.index]
	return without(u.mutations()[held.Name], func(m mutation) bool {
		return held.Kind != summary.Field && held.Kind != summary.Global && !u.encloses(held.Scope, m.scope)
	})
}

// assigned evaluates what is later put in an object's field, or in any of them
// if the name is empty.
func (e *evaluator) assigned(object value, name string) []value {
	at := frame{unit: object.holder.unit}
	if object.at.unit == at.unit {
		at = object.at
	}
	var found []value
	for _, m := range mutationsOf(object.holder) {
		if name == "" || catalog.Fold(m.name) == catalog.Fold(name) {
			found = append(found, e.mutated(at, m)...)
		}
	}
	return found
}

func (e *evaluator) mutated(at frame, m mutation) []value {
	if m.def >= 0 {
		return e.definition(at, m.def)
	}
	at.scope = m.scope
	return e.once(question{ref: ref{at.unit, m.scope}, name: "given " + at.unit.Shape(m.given), bound: at.bound}, func() []value { return e.eval(at, m.given) })
}
