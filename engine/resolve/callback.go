package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// calledBack evaluates the parameter of a function that a call is handed, or
// that is called where it is written, as a goroutine often is.
func (e *evaluator) calledBack(at frame, param summary.Def, position int, caller frame, call summary.Call) []value {
	u, function := caller.unit, at.unit.Scopes[param.Scope]
	caller.scope = call.Scope
	if call.Callee.Kind == summary.Function {
		return e.passed(at, param, position, call.Args, caller)
	}
	handed := slices.IndexFunc(call.Args, func(arg summary.Value) bool {
		return arg.Kind == summary.Function && arg.Ref == param.Scope || function.Name != "" && u.Name(arg) == function.Name
	})
	if match, ok := u.table.First(catalog.Called, u.callee(call), catalog.Runner); ok {
		return e.passed(at, param, position, newUse(caller, call, match).given(handed), caller)
	}
	if position > 1 || call.Callee.Kind != summary.Member {
		return nil
	}
	// In urls.forEach(url => ...), it is one of the receiver's items.
	return each(e.eval(caller, call.Callee.Parts[0]), func(receiver value) []value {
		switch isLast := position == len(function.Params)-1; {
		case receiver.form == list, receiver.form == text, receiver.form == setting, receiver.form == record && isLast,
			receiver.form == library && len(mutationsOf(receiver.holder)) > 0:
			return e.items(receiver)
		}
		return nil
	})
}

// given lists the arguments with which a runner calls the function at a position.
func (u use) given(function int) []summary.Value {
	if u.Given == nil {
		return u.call.Args[function+1:]
	}
	arg, _ := u.expression(u.Given[0])
	switch {
	case u.Each:
		return []summary.Value{{Kind: summary.Index, Parts: []summary.Value{arg, {}}}}
	case arg.Kind == summary.List:
		return arg.Parts
	}
	arg.Key = ""
	return []summary.Value{arg}
}

// receiverOf finds the call that is given a closure, or runs it.
func (u *unit) receiverOf(closure int) (summary.Call, bool) {
	index, ok := u.closures()[closure]
	if !ok {
		return summary.Call{}, false
	}
	return u.Calls[index], true
}

func (u *unit) indexClosures() map[int]int {
	closures := map[int]int{}
	for i, call := range u.Calls {
		if call.Callee.Kind == summary.Function {
			closures[call.Callee.Ref] = i
		}
		for _, arg := range call.Args {
			if arg.Kind == summary.Function {
				closures[arg.Ref] = i
			}
		}
	}
	return closures
}

// runBy finds a client among the arguments of a call that runs another, as in
// sudo curl URL or to_thread(requests.get, url).
func (u *unit) runBy(call summary.Call) []*clientCall {
	runner, runs := u.table.First(catalog.Called, []string{u.Name(call.Callee)}, catalog.Runner)
	if !runs {
		return nil
	}
	for i, arg := range call.Args {
		name := u.qualify(arg, call.Scope)
		if arg.Kind == summary.Literal {
			name = []string{arg.Text}
		}
		if match, ok := u.table.First(catalog.Called, name, catalog.Connect); ok && match.When.Names == nil {
			call.Callee, call.Args = arg, newUse(frame{}, call, runner).given(i)
			return []*clientCall{{use: newUse(frame{unit: u, scope: call.Scope}, call, match), name: spell.Last(name)}}
		}
	}
	return nil
}
