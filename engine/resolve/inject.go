package resolve

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// annotated lists the annotations that have one of some roles.
func (u *unit) annotated(annotations []int, roles ...catalog.Role) []use {
	var uses []use
	for _, index := range annotations {
		call := u.Calls[index]
		if match, ok := u.table.First(catalog.Annotated, u.callee(call), roles...); ok {
			uses = append(uses, newUse(frame{unit: u, scope: call.Scope}, call, match))
		}
	}
	return uses
}

// injected evaluates a field or parameter that an annotation fills from a
// setting. What the code assigns is then only its default. It is nil for any other.
func (e *evaluator) injected(u *unit, def summary.Def, assigned []value) []value {
	annotations := def.Annotations
	if function := u.Scopes[def.Scope]; def.Kind == summary.Param && len(function.Params) == 1 && function.Kind == summary.FunctionScope {
		annotations = slices.Concat(annotations, function.Annotations) // a setter's
	}
	for _, annotation := range u.annotated(annotations, catalog.Variable, catalog.Property, catalog.Template) {
		if found := e.read(annotation); found != nil {
			return e.firstSet([]piece{fixed(found), func() []value { return e.defaults(u, def, assigned) }})
		}
	}
	for _, annotation := range u.annotated(annotations, catalog.Lookup) {
		if token, _ := annotation.expression("0"); token.Kind == summary.Member { // the key of the object to inject
			if found := e.eval(annotation.at, token.Parts[0]); len(found) == 1 && found[0].form == record {
				return found
			}
		}
	}
	for _, annotation := range u.annotated(annotations, catalog.Connect) {
		return []value{{form: library, names: []string{def.Name}, client: &clientCall{use: annotation}}}
	}
	return nil
}

func (e *evaluator) defaults(u *unit, def summary.Def, assigned []value) []value {
	for _, annotation := range u.annotated(def.Annotations, catalog.Default) {
		if fallback := e.operand(annotation, annotation.At); fallback != nil {
			return fallback()
		}
	}
	return assigned
}
