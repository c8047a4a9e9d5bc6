package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// filled evaluates what calls write into a variable or field that they are
// handed, as in flag.StringVar(&addr, ...) or a helper of the project's own.
func (e *evaluator) filled(u *unit, name string, fits func(call summary.Call, arg summary.Value) bool) []value {
	if e.shallow || u.minified() {
		return nil
	}
	var found []value
	for _, index := range slices.Compact(slices.Clone(u.handed()[name])) {
		call := u.Calls[index]
		position := slices.IndexFunc(call.Args, func(arg summary.Value) bool { return u.Name(arg) == name })
		if len(call.Args) < 2 || !slices.ContainsFunc(call.Args, isLiteral) && !catalog.NamesConnector(u.Name(call.Callee)) || !fits(call, call.Args[position]) {
			continue
		}
		found = append(found, e.once(question{ref: ref{u, index}, name: "fills " + name}, func() []value {
			return through(u.step(call.Span, call.Scope, "sets "+name), e.written(frame{unit: u, scope: call.Scope}, index, position))
		})...)
	}
	return found
}

func isLiteral(v summary.Value) bool { return v.Kind == summary.Literal }

// written is what a call assigns to its argument at a position.
func (e *evaluator) written(at frame, index, position int) []value {
	call := at.unit.Calls[index]
	for match := range at.unit.table.Find(catalog.Called, at.unit.callee(call)) {
		if match.Out != nil && position == 0 {
			return e.apply(newUse(at, call, match))
		}
	}
	return each(e.glance(at, call.Callee), func(f value) []value {
		if f.form != function || position >= len(f.scope.unit.Scopes[f.scope.index].Params) {
			return nil
		}
		u := f.scope.unit
		param := u.Scopes[f.scope.index].Params[position]
		inside := frame{unit: u, bound: &binding{function: f.scope, args: call.Args, caller: at}}
		var found []value
		for i := param + 1; i < len(u.Defs) && u.encloses(f.scope.index, u.Defs[i].Scope); i++ {
			if u.Defs[i].Kind != summary.Field && u.Defs[i].Name == u.Defs[param].Name {
				found = append(found, e.definition(inside, i)...)
			}
		}
		return e.either(found)
	})
}
