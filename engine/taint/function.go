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
