package flow

import (
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A slot is one parameter of the function in a frame.
type slot struct {
	Frame
	*summary.Def
	position int
}

func (s slot) function() link.Ref { return link.Ref{File: s.File, Index: s.Def.Scope} }

// parameter evaluates one as the call in hand gives it, or else as each of the
// function's callers does.
func (e *Evaluator) parameter(at Frame, def *summary.Def, position int) []Value {
	param := slot{at, def, position}
	var receiverType link.Ref
	for b := at.bound; b != nil && receiverType.File == nil; b = b.outer {
		switch {
		case b.function != param.function():
		case b.isAnyCall:
			receiverType = b.self.Scope
		default:
			return e.passed(param, b.args, b.caller)
		}
	}
	if at.File.IsMinified() || e.tooDeep() {
		return unknownNamed(def.Name)
	}
	e.nested++
	defer func() { e.nested-- }()
	found := e.supplied(param, receiverType)
	if !anyDefinite(found) && len(param.function().Scope().Annotations) > 0 {
		found = append(found, e.presetValues(at.File, def.Name)...) // a decorator declares the flag
	}
	if len(found) == 0 && !def.Value.IsBlank() {
		found = e.Eval(at, def.Value)
	}
	if len(found) == 0 {
		return []Value{{Form: Unsupplied, Names: []string{def.Name}}}
	}
	return withoutAbsent(found)
}

// supplied is what a parameter is given by those that call its function, and by
// the libraries that are handed it. The type of its receiver may be known.
func (e *Evaluator) supplied(param slot, receiverType link.Ref) (found []Value) {
	function := param.function()
	id := function.File.ScopeID(function.Index)
	if index, ok := param.File.CallTaking(function.Index); ok {
		if call := (link.Ref{File: param.File, Index: index}); len(CallRows(e.Linker, call, catalog.Wrap)) == 0 {
			return e.calledBack(param, call, param.bound)
		}
	}
	shares := e.share(id)
	defer shares.close()
	for _, c := range e.callers(function) {
		if receiverType.File != nil && !c.handsOn && e.isOfOtherType(FrameOf(c.Ref), c.Call().Callee.Owner(), receiverType) {
			continue
		}
		values := shares.from(c.Ref, "passes it to", c.File.Name(c.Call().Callee), func() []Value {
			if c.handsOn {
				return e.calledBack(param, c.Ref, nil)
			}
			return e.passed(param, c.Call().Args, FrameOf(c.Ref))
		})
		if shares.isSpent {
			return e.cutOff(found, param.Name)
		}
		if c.guessed {
			values = Through(Trail{Guessed: true}, Without(values, func(v Value) bool { return !v.Definite() }))
		}
		found = append(found, values...)
	}
	return found
}

func (e *Evaluator) passed(param slot, args []summary.Value, caller Frame) []Value {
	if param.Variadic {
		positional := Without(args, func(arg summary.Value) bool { return arg.Key != "" })
		if len(positional) > param.position+1 {
			return []Value{{Form: List, parts: positional[param.position:], at: caller, areArguments: true}}
		}
	}
	arg, isGiven := Argument(args, strconv.Itoa(param.position))
	if i := slices.IndexFunc(args, func(arg summary.Value) bool { return arg.Key != "" && arg.Key == param.Name }); i >= 0 {
		arg, isGiven = args[i], true
	}
	switch hasDefault := !param.Value.IsBlank(); {
	case isGiven && hasDefault:
		return e.firstSet(e.piece(caller, arg), e.piece(param.Frame, param.Value))
	case isGiven:
		return e.Eval(caller, arg)
	case hasDefault:
		return e.Eval(param.Frame, param.Value)
	}
	return []Value{{Form: Unset, Names: []string{param.Name}}}
}

// calledBack evaluates the parameter of a function that a call is handed, or
// that is called where it is written, as a goroutine often is.
func (e *Evaluator) calledBack(param slot, ref link.Ref, bound *binding) []Value {
	call, function := ref.Call(), param.function()
	caller := Frame{ref.File, call.Scope, bound}
	if call.Callee.Kind == summary.Function {
		return e.passed(param, call.Args, caller)
	}
	handed := slices.IndexFunc(call.Args, func(arg summary.Value) bool {
		return slices.ContainsFunc(e.Bind(ref.File, call.Scope, arg), func(f link.Entity) bool { return f.Kind == link.Function && f.Ref == function })
	})
	if runners := CallRows(e.Linker, ref, catalog.Runner); len(runners) > 0 && handed >= 0 && !runners[0].RunsOnReceiver() {
		return e.passed(param, runners[0].GivenTo(handed), caller)
	}
	if found := e.calledByOwn(param, ref, handed, caller); len(found) > 0 {
		return found
	}
	if param.position > 1 || call.Callee.Kind != summary.Member {
		return nil
	}
	// In urls.forEach(url => ...), it is one of the receiver's items.
	isLast := param.position == len(function.Scope().Params)-1
	return Each(e.Eval(caller, call.Callee.Owner()), func(receiver Value) []Value {
		switch receiver.Form {
		case List, Text, Setting:
		case Record:
			if !isLast {
				return nil
			}
		case Library:
			if len(e.mutationsOf(receiver.holder)) == 0 {
				return nil
			}
		default:
			return nil
		}
		return e.items(receiver)
	})
}

// calledByOwn is what a function of the project's gives to the callback that a call hands it at a position.
func (e *Evaluator) calledByOwn(param slot, call link.Ref, position int, caller Frame) (found []Value) {
	for _, callee := range e.Callees(call) {
		if callee.Kind != link.Function || position < 0 {
			continue
		}
		e.Visit(callee.Ref)
		bound := e.bind(binding{function: callee.Ref, args: call.Call().Args, caller: caller})
		for _, i := range link.Callbacks(callee.Ref, call.Call(), position) {
			inner := &callee.File.Calls[i]
			found = append(found, e.passed(param, inner.Args, Frame{callee.File, inner.Scope, bound})...)
		}
	}
	return found
}
