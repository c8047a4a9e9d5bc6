package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// isOtherOverload reports a function that cannot take some arguments, where one of the same name can.
func (e *Evaluator) isOtherOverload(function link.Ref, args []summary.Value, caller Frame) bool {
	f, own := function.File, function.Scope()
	if own.Name == "" && own.Kind != summary.ConstructorScope || e.takes(function, args, caller) {
		return false
	}
	namesakes := e.ScopesNamed(f, own.Name)
	if own.Kind == summary.ConstructorScope {
		e.EnterType(link.Ref{File: f, Index: own.Parent})
		namesakes = f.Constructors(own.Parent)
	}
	return slices.ContainsFunc(namesakes, func(i int) bool {
		other := &f.Scopes[i]
		isSibling := other.Name == own.Name && other.Parent == own.Parent && other.Kind == own.Kind && other.Owner == own.Owner
		return isSibling && e.takes(link.Ref{File: f, Index: i}, args, caller)
	})
}

// takes goes by the number of the arguments and, where types are declared, by which are texts and which are the project's objects.
func (e *Evaluator) takes(function link.Ref, args []summary.Value, caller Frame) bool {
	f, params := function.File, function.Scope().Params
	if !f.Accepts(function.Index, args) {
		return false
	}
	if !link.IsNominal(f.Family) || caller.File == nil || function.Scope().Owner != "" {
		return true
	}
	for i, arg := range args[:min(len(args), len(params))] {
		param := &f.Defs[params[i]]
		if arg.Key != "" || arg.Kind == summary.Constant || param.Variadic {
			continue
		}
		wanted, given := soleKind(e.OfType(f, param.Scope, param.Type, nil)), soleKind(e.Bind(caller.File, caller.Scope, arg))
		if wanted == link.Data && given == link.Instance || wanted == link.Instance && given == link.Data {
			return false
		}
	}
	return true
}

func soleKind(entities []link.Entity) link.Kind {
	if len(entities) != 1 {
		return link.Unknown
	}
	return entities[0].Kind
}
