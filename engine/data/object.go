package data

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// forCalledObjects narrows the names that a method takes from its receiver to those of
// the objects that it is called on. So this reads only visits, and writes only bills:
//
//	source, target = Queue("visits"), Queue("bills")
//	target.put(source.get())
func (e *evaluator) forCalledObjects(s sink, does verb, names []flow.Value, evaluate func(at flow.Frame) []flow.Value) []flow.Value {
	method := s.file.OutermostFunction(s.call.Scope)
	isOfReceiver := func(name flow.Value) bool {
		return len(name.Supplies) > 0 && name.Supplies[0].Function != s.file.ScopeID(method)
	}
	scope := s.file.Scopes[method]
	isMethod := scope.Kind == summary.FunctionScope && (scope.Owner != "" || s.file.Scopes[scope.Parent].Kind == summary.TypeScope)
	if !isMethod || !slices.ContainsFunc(names, isOfReceiver) {
		return names
	}
	e.Begin(flow.Budget)
	invocations, isComplete := e.Invocations(s.frame())
	if !isComplete || len(invocations) == 0 && !e.isUnusedHalf(s, does) {
		return names
	}
	calls := map[string]flow.Trail{}
	for _, invocation := range slices.Backward(invocations) {
		e.Begin(flow.Budget)
		call := invocation.Call.Call()
		for _, name := range evaluate(invocation.Frame) {
			calls[name.Text] = flow.StepAt(invocation.Call.File, call.Span, call.Scope, "calls", invocation.Call.File.Name(call.Callee))
		}
	}
	var kept []flow.Value
	for _, name := range names {
		switch call, isCalled := calls[name.Text]; {
		case !isOfReceiver(name):
		case isCalled:
			name.Trail = name.Then(call)
		default:
			continue
		}
		kept = append(kept, name)
	}
	return kept
}

// isUnusedHalf reports, of a method that nothing calls, that its type both reads and
// writes and is used only in the other direction. Any other such method may be a callback.
func (e *evaluator) isUnusedHalf(s sink, does verb) bool {
	typeOf := func(s sink) [2]string {
		method := s.file.Scopes[s.file.OutermostFunction(s.call.Scope)]
		return [2]string{method.Owner, s.file.Symbol(method.Parent)}
	}
	return slices.ContainsFunc(sinksIn(e.Linker, s.file), func(other sink) bool {
		isOpposite := len(other.rows) > 0 && other.rows[0].verb != does && other.rows[0].verb != neither
		if !isOpposite || typeOf(other) != typeOf(s) {
			return false
		}
		invocations, _ := e.Invocations(other.frame())
		return len(invocations) > 0
	})
}
