package taint

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// returned follows a call into the project's functions.
func (r *frame) returned(functions []link.Ref, call int, u use) (all []flow) {
	for _, function := range functions {
		if callee := r.enter(function); callee != nil {
			all = append(all, r.filledIn(callee.returnedBy(function.Index, u), function, call, u)...)
		} else if !r.Encloses(function.Index, r.now.scope) || function.File != r.File { // recursion adds nothing
			all = append(all, r.pastLimit(call, r.arguments(r.Calls[call].Args, keys, u))...)
		}
	}
	return all
}

// calledBack is what the project's functions give to a parameter of the closure that a call hands them.
func (r *frame) calledBack(call, param int) (all []flow) {
	closure := r.Defs[param].Scope
	handed := slices.IndexFunc(r.Calls[call].Args, func(arg summary.Value) bool { return arg.Kind == summary.Function && arg.Ref == closure })
	position := slices.Index(r.Scopes[closure].Params, param)
	for _, function := range r.called(call, link.Function) {
		callee := r.enter(function)
		if callee == nil || handed < 0 {
			break
		}
		for _, i := range link.Callbacks(function, &r.Calls[call], handed) {
			if back := &callee.Calls[i]; position < len(back.Args) {
				given := callee.at(back.Scope, back.Start, func() []flow { return callee.flows(back.Args[position], stored) })
				all = append(all, r.filledIn(through(callee.step(back.Span, back.Scope, "hands on", r.Defs[param].Name), given), function, call, stored)...)
			}
		}
	}
	return all
}

// implemented is what the implementations of an interface's method return. Which of several runs is a guess.
func (r *frame) implemented(call int, u use) (all []flow) {
	for _, method := range r.called(call, link.Function) {
		if declared := method.Scope().Type; link.IsText(declared) || isErrorName(declared) {
			bodies, _ := r.bodiesOf(method)
			all = append(all, each(r.returned(bodies, call, u), func(f *flow) { f.guess = f.guess || len(bodies) > 1 })...)
		}
	}
	return all
}

// returnedBy is what a function returns, in terms of its parameters.
func (r *frame) returnedBy(function int, u use) []flow {
	scope := &r.Scopes[function]
	if _, known := r.returns[usage{function, u}]; !known && !isBoolean(scope.Type) {
		r.returns[usage{function, u}] = nil
		r.returns[usage{function, u}] = r.at(function, scope.End, func() []flow { return r.anyOf(scope.Returns, u) })
	}
	return slices.Clip(r.returns[usage{function, u}])
}

func (r *frame) isParamOf(function int, f flow) bool {
	return f.param.File == r.File && f.param.Def().Scope == function
}

// filledIn puts a call's arguments, and its receiver, into flows of its callee.
func (r *frame) filledIn(flows []flow, function link.Ref, call int, u use) (all []flow) {
	for _, f := range flows {
		switch {
		case f.field == content:
			for _, wrapper := range where(r.receiver(&r.Calls[call], stored), func(w flow) bool { return w.field != "" && !w.isKeyed() }) {
				f.field, f.steps = wrapper.field, wrapper.steps
				all = append(all, f)
			}
		case f.isParam() && f.param.File == function.File && f.param.Def().Scope == function.Index:
			all = append(all, r.substitute(f, r.passed(call, f.param, u))...)
		case !f.isParam() || f.param.File == r.File: // a closure may use a parameter of the function around it
			all = append(all, f)
		}
	}
	return all
}

// passed returns what a call gives to one parameter.
func (r *frame) passed(call int, param link.Ref, u use) []flow {
	def := param.Def()
	params := param.File.Scopes[def.Scope].Params
	position := slices.Index(params, param.Index)
	var args []summary.Value
	for i, arg := range r.Calls[call].Args {
		isNamed := arg.Key != "" && slices.ContainsFunc(params, func(p int) bool { return param.File.Defs[p].Name == arg.Key })
		// The last parameter may be variadic, and takes whatever no other does.
		isRest := position == len(params)-1 && !isNamed && (i > position || arg.Key != "")
		if isNamed && arg.Key == def.Name {
			arg.Key = ""
			return r.flows(arg, u)
		}
		if arg.Key == "" && i == position || isRest {
			args = append(args, arg)
		}
	}
	return r.arguments(args, keys, u)
}

// substitute does to an argument all that a function does to its parameter.
func (r *frame) substitute(param flow, given []flow) []flow {
	for _, name := range param.path {
		given = r.attribute(name, given)
	}
	for _, name := range param.omitted {
		given = without(name, given)
	}
	switch {
	case param.form != "" && param.embedded:
		given = r.rendered(param.form, given)
	case param.form != "":
		given = r.as(param.form, given)
	case param.embedded:
		given = blended(given)
	}
	return each(given, func(f *flow) {
		f.keys = slices.Concat(param.keys, f.keys)
		f.masks, f.steps = slices.Concat(f.masks, param.masks), joined(f.steps, param.steps)
		f.guess, f.to, f.reported = f.guess || param.guess, param.to, param.reported
	})
}

// mostImplementations is how many files may implement a method that is followed into them.
const mostImplementations = 32

// bodiesOf returns a function or, for a method of an interface, its implementations
// in the judged file's node and in shared code. It returns none past a limit.
func (r *frame) bodiesOf(function link.Ref) (found []link.Ref, areAll bool) {
	declared, slot := function.Scope(), link.VirtualSlot(function)
	inner := r.enter(function)
	if inner == nil {
		return nil, false
	}
	if len(inner.bodies[function.Index].calls) > 0 || inner.Scopes[declared.Parent].Kind != summary.TypeScope {
		return []link.Ref{function}, true
	}
	paths := slices.DeleteFunc(slices.Clone(r.linker.Implementing(r.linker.Reader, slot)), func(path string) bool {
		owner := r.linker.Owner(path)
		return owner != "" && owner != r.linker.Owner(r.judged.Path)
	})
	if len(paths) > mostImplementations {
		return nil, false
	}
	for _, path := range paths {
		file := r.linker.Open(path)
		for i := range file.Scopes {
			method := link.Ref{File: file, Index: i}
			isAlike := method != function && method.Scope().Name == declared.Name && len(method.Scope().Params) == len(declared.Params)
			if isAlike && slices.ContainsFunc(r.linker.Slots(method), func(m link.Method) bool { return m.Slot == slot }) {
				found = append(found, method)
			}
		}
	}
	return found, true
}
