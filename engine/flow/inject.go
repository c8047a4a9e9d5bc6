package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// annotated lists the rows of some roles that fit any of the annotations.
func (e *Evaluator) annotated(f *link.File, annotations []int, roles ...catalog.Role) (uses []*Use) {
	for _, index := range annotations {
		uses = append(uses, CallRows(e.Linker, link.Ref{File: f, Index: index}, roles...)...)
	}
	return uses
}

// injected evaluates a field or parameter that an annotation fills from a
// setting. What the code assigns is then only its default. It is nil for any other.
func (e *Evaluator) injected(f *link.File, def *summary.Def, assigned []Value) []Value {
	annotations := def.Annotations
	if setter := &f.Scopes[def.Scope]; def.Kind == summary.Param && len(setter.Params) == 1 && setter.Kind == summary.FunctionScope {
		annotations = slices.Concat(annotations, setter.Annotations)
	}
	for _, annotation := range e.annotated(f, annotations, catalog.Variable, catalog.Property, catalog.Template) {
		if found := e.read(annotation); found != nil {
			return e.firstSet(Fixed(found...), func() []Value { return e.defaults(f, def, assigned) })
		}
	}
	for _, annotation := range e.annotated(f, annotations, catalog.Lookup) {
		if token, _ := annotation.Expression("0"); token.Kind == summary.Member { // the key of the object to inject
			if found := Each(e.Eval(annotation.Frame, token.Owner()), e.unwrapped); len(found) == 1 && found[0].Form == Record {
				return found
			}
		}
	}
	for _, annotation := range e.annotated(f, def.Annotations, catalog.Connect) {
		return []Value{{Form: Library, Names: []string{def.Name}, Client: annotation}}
	}
	return nil
}

// provided evaluates a field or parameter that a container fills by a key's name.
func (e *Evaluator) provided(def link.Ref) (found []Value) {
	for _, provider := range e.Providers(def) {
		if !e.program.Runs(e.Reader, e.Node, provider.File.Path) && e.Owner(provider.File.Path) != "" {
			continue
		}
		at := Frame{File: provider.File, Scope: provider.Scope}
		values := Each(e.Eval(at, provider.Value), func(v Value) []Value {
			switch v.Form {
			case Function:
				return e.evalAll(Frame{File: v.Scope.File, Scope: v.Scope.Index}, v.Scope.Scope().Returns)
			case Class:
				return []Value{e.anyObjectOf(v.Scope)}
			}
			return []Value{v}
		})
		found = append(found, Through(StepAt(provider.File, provider.Span, provider.Scope, "provides", provider.Name), values)...)
	}
	return found
}

func (e *Evaluator) defaults(f *link.File, def *summary.Def, assigned []Value) []Value {
	for _, annotation := range e.annotated(f, def.Annotations, catalog.Default) {
		if fallback := e.Operand(annotation, annotation.At...); fallback != nil {
			return fallback()
		}
	}
	return assigned
}
