package flow

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// foreign evaluates a call of something outside the project.
func (e *Evaluator) foreign(at Frame, ref link.Ref, callee Value) []Value {
	call := ref.Call()
	if found := e.builtIn(at, ref, callee.Qualified, false); found != nil {
		return found
	}
	if call.Form == summary.Construct && call.Callee.IsBlank() && len(call.Args) > 0 && call.Args[0].Key == "" {
		return e.Eval(at, call.Args[0]) // its type is that of what it is assigned to
	}
	if callee.Client == nil {
		if found := e.handedOn(at, call, callee); found != nil {
			return found
		}
	}
	result := Value{Form: Library, Names: callee.Names, Qualified: callee.Qualified, Client: callee.Client, ofSettings: callee.ofSettings}
	result.Chain = e.called(callee.Chain, at, ref, cmp.Or(spell.Last(callee.Qualified), at.File.Name(call.Callee)))
	if len(call.Args) > 0 && e.program.Hints.Address(call.Args[0].LiteralText()) > 0 {
		result.Names = link.Extend(callee.Names, call.Args[0].Text)
	}
	if property, isGetter := link.Getter(result.Name()); isGetter && len(call.Args) == 0 {
		result.Names = link.Extend(result.Names[:len(result.Names)-1], property)
	}
	if call.Form == summary.Construct || slices.ContainsFunc(call.Args, isHostOption) {
		result.built, result.parts, result.at = true, call.Args, at
	}
	return []Value{result}
}

func isHostOption(arg summary.Value) bool { return catalog.KeyOf(arg.Key) == catalog.HostKey }

// handedOn evaluates a function that the catalog lacks by what it is given: one
// that is given a variable's name reads it, and one that is given only a default
// or an address returns it.
func (e *Evaluator) handedOn(at Frame, call *summary.Call, callee Value) []Value {
	if len(call.Args) == 0 || e.program.Hints.IsRequest(callee.Name()) && !e.Configurable(callee) {
		return nil
	}
	first := call.Args[0]
	if isVariable := catalog.IsVariable(first.LiteralText()); isVariable || first.Kind == summary.Literal && e.Configurable(callee) {
		row := &catalog.Row{Role: catalog.Property, At: []string{"0"}, Default: []string{"1", "default"}}
		return Through(Trail{Guessed: !isVariable && !callee.ofSettings}, e.read(&Use{Match: catalog.Match{Row: row}, Frame: at, Call: call}))
	}
	if declared := e.described(Value{parts: first.Parts, at: at}); declared != nil {
		return declared
	}
	if e.Chains || len(call.Args) > 2 || first.Key != "" || first.Kind == summary.Function {
		return nil
	}
	if found := Each(e.Peek(at, first), e.Texts); slices.ContainsFunc(found, Value.IsAddress) {
		return found
	}
	return nil
}

// Peek evaluates an expression that may turn out not to matter, on an allowance of its own.
func (e *Evaluator) Peek(at Frame, v summary.Value) []Value {
	if e.Exhausted() {
		e.cuts++
		return unknownNamed(at.File.Name(v))
	}
	left, given := e.left, min(e.left, allowance)
	e.left = given
	found := e.Eval(at, v)
	e.left = left - (given-e.left)/2 - 1
	return found
}
