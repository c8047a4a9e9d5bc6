package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (e *evaluator) definitions(at frame, defs []int) []value {
	var all []value
	for _, def := range defs {
		all = append(all, e.definition(at, def)...)
	}
	return all
}

// definition evaluates one declaration, assignment or parameter.
func (e *evaluator) definition(at frame, index int) []value {
	u := at.unit
	def := u.Defs[index]
	at.scope = def.Scope
	if def.Scope == 0 {
		at.bound = nil
	}
	return e.once(question{ref: ref{u, index}, bound: at.bound}, func() []value {
		if e.shallow && def.Type != "" {
			return e.ofType(u, def)
		}
		values := e.assignedValue(at, index)
		if found := e.injected(u, def, values); found != nil {
			values = found
		}
		if def.Type != "" && !slices.ContainsFunc(values, value.telling) {
			values = e.typed(u, def, values)
		}
		return held(ref{u, index}, values)
	})
}

func (e *evaluator) assignedValue(at frame, index int) []value {
	u := at.unit
	def := u.Defs[index]
	if position := slices.Index(u.Scopes[def.Scope].Params, index); position >= 0 {
		return e.parameter(at, def, position)
	}
	var values []value
	if def.Value.Kind == summary.Literal && !e.shallow {
		e.followed[&u.Defs[index].Value] = true
	}
	if !blank(def.Value) {
		values = e.eval(at, def.Value)
	}
	if def.Kind != summary.Field && !slices.ContainsFunc(values, func(v value) bool { return v.definite() && (v.form != text || v.text != "") }) {
		values = withoutAbsent(append(slices.Clone(values), e.filled(u, def.Name, func(call summary.Call, _ summary.Value) bool {
			return u.encloses(def.Scope, call.Scope)
		})...))
	}
	if len(values) == 0 && blank(def.Value) {
		values = []value{{form: unsupplied}}
	}
	if def.Kind == summary.Var && !e.shallow {
		values = e.edited(at, index, values)
	}
	if def.Kind == summary.Var && def.Value.Kind != summary.Literal || blank(def.Value) {
		return values
	}
	return through(u.step(def.Span, def.Scope, "defines "+def.Name), values)
}

// held notes which definition holds each value, and names the nameless after it.
func held(holder ref, values []value) []value {
	def := holder.unit.Defs[holder.index]
	values = slices.Clone(values)
	for i, v := range values {
		switch v.form {
		case record, list, instance, library:
			if v.holder.unit == nil || len(mutationsOf(holder)) > 0 {
				values[i].holder = holder
			}
		}
		if lost := v.form <= unset || v.form == library; lost && def.Name != "" && namesBetter(def.Name, v) {
			values[i].names = []string{def.Name}
		}
	}
	return values
}

// namesBetter reports whether a variable's name says more about a value than its own does.
func namesBetter(variable string, v value) bool {
	telling := catalog.NamesSettings(variable) || catalog.NamesAddress(variable) && !configurable(v.names) && !v.configured
	return v.names == nil || telling && !catalog.MayNameAddress(v.name())
}

// typed lets a declared type speak where the value says nothing.
func (e *evaluator) typed(u *unit, def summary.Def, values []value) []value {
	if catalog.NamesText(def.Type) {
		return values
	}
	found := e.ofType(u, def)
	if len(found) == 1 && found[0].form == library && len(values) > 0 && !values[0].absent() {
		found[0].names = values[0].names
	}
	return found
}

// ofType is any object of a definition's declared type.
func (e *evaluator) ofType(u *unit, def summary.Def) []value {
	written := def.Type
	for _, inner := range def.TypeArgs {
		if _, holds := u.table.First(catalog.Called, u.qualifyType(written), catalog.Holder); holds {
			written = inner
		}
	}
	if found := e.ambient(u, u.qualifyType(written)); found != nil {
		return found
	}
	var found []value
	if !catalog.NamesText(written) {
		for _, t := range e.typesNamed(u, written) {
			found = append(found, value{form: instance, scope: t, names: []string{t.unit.Scopes[t.index].Name}})
		}
	}
	if len(found) == 0 {
		found = []value{{form: library, names: []string{def.Name}, qualified: u.qualifyType(written)}}
	}
	return found
}

// instanceFor is the object that a container gives for a type.
func (e *evaluator) instanceFor(u use) []value {
	if asked := u.at.unit.askedFor(u.call); asked.Type != "" {
		return e.ofType(u.at.unit, asked)
	}
	return nil
}

// askedFor is the type that a call asks a container for, as a type argument or as its last one.
func (u *unit) askedFor(call summary.Call) summary.Def {
	if types := call.TypeArgs; len(types) > 0 {
		return summary.Def{Type: types[0], TypeArgs: types[1:]}
	}
	if len(call.Args) == 0 {
		return summary.Def{}
	}
	return summary.Def{Type: strings.TrimSuffix(u.Dotted(call.Args[len(call.Args)-1]), ".class")}
}

// typesNamed finds the project's types that a written name may mean.
func (e *evaluator) typesNamed(u *unit, written string) []ref {
	name := catalog.Segments(written)
	if len(name) == 0 {
		return nil
	}
	defer func(was bool) { e.shallow = was }(e.shallow)
	e.shallow = true
	values := e.once(question{ref: ref{unit: u}, name: "type " + written}, func() []value {
		values := e.symbol(frame{unit: u}, name[0])
		for _, inner := range name[1:] {
			values = each(values, func(v value) []value { return e.member(v, inner) })
		}
		return each(values, e.unwrapped)
	})
	var types []ref
	for _, v := range values {
		if v.form == class {
			types = append(types, v.scope)
		}
	}
	return types
}
