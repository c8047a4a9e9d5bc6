package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// filledVariable evaluates what calls write into a variable that they are handed,
// as flag.StringVar(&addr, ...) does. Only some languages can.
func (e *Evaluator) filledVariable(variable link.Ref) (found []Value) {
	f, def := variable.File, variable.Def()
	if f.Family != catalog.Go && f.Family != catalog.C && f.Family != catalog.CSharp {
		return nil
	}
	files := []*link.File{f}
	if def.Kind == summary.Global {
		for use := range e.uses(f, f.DefID(variable.Index), link.Passes) {
			if !slices.Contains(files, use.file) {
				files = append(files, use.file)
			}
		}
	}
	for _, other := range files {
		if def.Kind == summary.Global {
			e.Cite(other.Path)
		}
		for _, index := range handed.Of(other.File)[def.Name] {
			if def.Kind == summary.Global || f.Encloses(def.Scope, other.Calls[index].Scope) {
				found = append(found, e.filledBy(link.Ref{File: other, Index: index}, def.Name)...)
			}
		}
	}
	return found
}

// filledBy evaluates what one call writes into its argument of a name.
func (e *Evaluator) filledBy(call link.Ref, name string) []Value {
	f, c := call.File, call.Call()
	position := slices.IndexFunc(c.Args, func(arg summary.Value) bool { return f.Name(arg) == name })
	if len(c.Args) < 2 || position < 0 {
		return nil
	}
	return e.once(question{Ref: call, name: "fills " + name}, func() (found []Value) {
		for _, callee := range e.Callees(call) {
			if callee.Kind == link.Function {
				found = append(found, e.written(call, callee.Ref, position)...)
				continue
			}
			for use := range boundRows(e.Linker, FrameOf(call), c, catalog.Called, callee.Name) {
				if use.Out != nil && position == 0 {
					found = append(found, e.apply(use)...)
					break
				}
			}
		}
		return Through(StepAt(f, c.Span, c.Scope, "sets", name), found)
	})
}

// written is what one of the project's functions assigns to its parameter at a position.
func (e *Evaluator) written(call, function link.Ref, position int) (found []Value) {
	f, params := function.File, function.Scope().Params
	if position >= len(params) {
		return nil
	}
	e.Enter(function)
	param := params[position]
	inside := Frame{File: f, bound: e.bind(binding{function: function, args: call.Call().Args, caller: FrameOf(call)})}
	for i := param + 1; i < len(f.Defs) && f.Encloses(function.Index, f.Defs[i].Scope); i++ {
		if f.Defs[i].Kind != summary.Field && f.Defs[i].Name == f.Defs[param].Name {
			found = append(found, e.definition(inside, i)...)
		}
	}
	return e.either(found)
}
