package flow

import (
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// An Invocation is a frame inside a method, as one call runs it on one object.
type Invocation struct {
	Frame
	Call link.Ref
}

// Invocations lists the ways in which the method around a frame is called. Without
// them, a field of the receiver is that of any object of its type. They are not complete
// if the method is handed on as a value, or is called on an object that cannot be followed.
func (e *Evaluator) Invocations(at Frame) (all []Invocation, isComplete bool) {
	method := link.Ref{File: at.File, Index: at.File.OutermostFunction(at.Scope)}
	if e.tooDeep() {
		return nil, false
	}
	e.nested++
	defer func() { e.nested-- }()
	for _, c := range e.callers(method) {
		if c.handsOn || c.guessed {
			return nil, false
		}
		outer := []Invocation{{FrameOf(c.Ref), c.Ref}}
		if callee := c.Call().Callee; callee.Kind != summary.Member || callee.Owner().Kind == summary.Self {
			if outer, isComplete = e.Invocations(FrameOf(c.Ref)); !isComplete || len(outer) == 0 {
				return nil, false
			}
		}
		for _, from := range outer {
			before := len(all)
			for _, callee := range e.Peek(from.Frame, c.Call().Callee) {
				if callee.Form == Function && callee.Scope == method && callee.self != nil {
					bound := e.bind(binding{function: method, args: c.Call().Args, caller: from.Frame, self: callee.self})
					all = append(all, Invocation{Frame{at.File, at.Scope, bound}, from.Call})
				}
			}
			if len(all) == before {
				return nil, false
			}
		}
	}
	return all, true
}
