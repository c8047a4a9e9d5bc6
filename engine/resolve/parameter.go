package resolve

import (
	"slices"
	"strconv"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// accepts reports whether a function can be called with some arguments, which
// tells overloads apart.
func (u *unit) accepts(function int, args []summary.Value) bool {
	params := u.Scopes[function].Params
	required := 0
	for _, param := range params {
		if blank(u.Defs[param].Value) {
			required++
		}
	}
	return len(args) >= required && len(args) <= len(params)
}

// argument finds an argument by its position among those without a keyword, or
// by its keyword.
func argument(args []summary.Value, where string) (summary.Value, bool) {
	position, err := strconv.Atoi(where)
	for _, arg := range args {
		switch {
		case err != nil && arg.Key != "" && catalog.Fold(arg.Key) == catalog.Fold(where):
			return arg, true
		case err == nil && arg.Key == "":
			if position--; position == -1 {
				return arg, true
			}
		}
	}
	return summary.Value{}, false
}

// argumentFor finds what a call gives a parameter.
func argumentFor(args []summary.Value, param summary.Def, position int) (summary.Value, bool) {
	if i := slices.IndexFunc(args, func(arg summary.Value) bool { return arg.Key != "" && arg.Key == param.Name }); i >= 0 {
		return args[i], true
	}
	return argument(args, strconv.Itoa(position))
}

// parameter evaluates a parameter: as the call in hand gives it, or else as each
// of the function's callers does.
func (e *evaluator) parameter(at frame, param summary.Def, position int) []value {
	function := ref{at.unit, param.Scope}
	for b := at.bound; b != nil; b = b.outer {
		if b.function == function {
			return e.passed(at, param, position, b.args, b.caller)
		}
	}
	if e.shallow || at.unit.minified() || e.tooDeep() {
		return unknownNamed(param.Name)
	}
	e.nested++
	defer func() { e.nested-- }()
	found := e.supplied(at, param, position)
	if !anyDefinite(found) && len(at.unit.Scopes[param.Scope].Annotations) > 0 {
		found = append(found, e.presetValues(at.unit, param.Name)...) // a decorator declares the flag
	}
	if len(found) == 0 && !blank(param.Value) {
		found = e.eval(at, param.Value)
	}
	if len(found) == 0 {
		return []value{{form: unsupplied, names: []string{param.Name}}}
	}
	return withoutAbsent(found)
}

// supplied is what a parameter is given by those that call its function, and by
// the libraries that are handed it.
func (e *evaluator) supplied(at frame, param summary.Def, position int) []value {
	function := ref{at.unit, param.Scope}
	var found []value
	for _, caller := range e.callers(function) {
		call := caller.unit.Calls[caller.index]
		found = append(found, through(e.supply(function, caller), e.passed(at, param, position, call.Args, frame{unit: caller.unit, scope: call.Scope}))...)
	}
	if index, ok := at.unit.closures()[param.Scope]; ok {
		return append(found, e.calledBack(at, param, position, frame{at.unit, 0, at.bound}, at.unit.Calls[index])...)
	}
	units := []*unit{at.unit}
	if len(found) == 0 && function.name() != "" && at.unit.Scopes[param.Scope].Kind != summary.ConstructorScope {
		units = e.using(at.unit, catalog.Naming, function.name())
	}
	for _, u := range units {
		for _, index := range u.handed()[function.name()] {
			found = append(found, through(e.supply(function, ref{u, index}), e.calledBack(at, param, position, frame{unit: u}, u.Calls[index]))...)
		}
	}
	return found
}

// supply is the trail through one caller, which adds to the budget the first time.
func (e *evaluator) supply(function, caller ref) trail {
	if !e.granted[caller] {
		e.granted[caller], e.left = true, e.left+allowance/10
	}
	call := caller.unit.Calls[caller.index]
	t := caller.unit.step(call.Span, call.Scope, "passes it to "+caller.unit.Name(call.Callee))
	t.supplies = []supply{{function, caller}}
	return t
}

func (e *evaluator) passed(at frame, param summary.Def, position int, args []summary.Value, caller frame) []value {
	arg, ok := argumentFor(args, param, position)
	switch {
	case ok && blank(param.Value):
		return e.eval(caller, arg)
	case ok:
		return e.firstSet([]piece{func() []value { return e.eval(caller, arg) }, func() []value { return e.eval(at, param.Value) }})
	case !blank(param.Value):
		return e.eval(at, param.Value)
	}
	return []value{{form: unset, names: []string{param.Name}}}
}
