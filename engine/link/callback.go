package link

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// CallTaking returns the call that a closure is an argument of, or that runs it where it is written.
func (f *File) CallTaking(closure int) (call int, ok bool) {
	call, ok = closures.Of(f.File)[closure]
	return call, ok
}

// Callbacks lists the calls by which a function runs the argument at a position of
// a call of it. The caller must have entered the function.
func Callbacks(function Ref, call *summary.Call, position int) (found []int) {
	for _, i := range callbacks.Of(function.File.File)[function.Index] {
		called := calledValue(&function.File.Calls[i])
		isParameter := called.Kind == summary.Local && slices.Index(function.Scope().Params, called.Ref) == position
		isBlock := called.Kind == summary.Symbol && position == len(call.Args)-1
		if isParameter || isBlock {
			found = append(found, i)
		}
	}
	return found
}

// closures gives the call that each closure is an argument of, or that runs it.
var closures = index.Derivation[map[int]int]{Compute: func(f *index.File) map[int]int {
	calls := map[int]int{}
	for i, call := range f.Calls {
		if call.Callee.Kind == summary.Function {
			calls[call.Callee.Ref] = i
		}
		for _, arg := range call.Args {
			if arg.Kind == summary.Function {
				calls[arg.Ref] = i
			}
		}
	}
	return calls
}}

// callbacks lists the calls of a parameter, or of Ruby's block, by the function that is given it.
var callbacks = index.Derivation[map[int][]int]{Compute: func(f *index.File) map[int][]int {
	calls := map[int][]int{}
	for i := range f.Calls {
		switch called := calledValue(&f.Calls[i]); {
		case called.Kind == summary.Local && f.Defs[called.Ref].Kind == summary.Param:
			function := f.Defs[called.Ref].Scope
			calls[function] = append(calls[function], i)
		case called.Kind == summary.Symbol && called.Text == summary.Block:
			method := f.Calls[i].Scope
			for method > 0 && f.Scopes[method].Name == "" {
				method = f.Scopes[method].Parent
			}
			calls[method] = append(calls[method], i)
		}
	}
	return calls
}}

// calledValue is the f of f(x), and of f.call(x) as Ruby and Java call a closure.
func calledValue(call *summary.Call) summary.Value {
	if call.Callee.Kind == summary.Member && spell.Among(" call accept apply invoke Invoke ", call.Callee.Text) {
		return call.Callee.Owner()
	}
	return call.Callee
}
