package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// bound evaluates a field of a type that may be filled from settings, given
// what code assigns to it.
func (e *evaluator) bound(object value, t ref, field summary.Def, assigned []value) []value {
	key := t.unit.keyOf(field)
	prefix := object.prefix
	if prefix == nil && !e.shallow {
		prefix = e.prefixOf(object.scope)
	}
	assigned = slices.Clone(assigned)
	for i, v := range assigned {
		if v.form == instance || v.form == library && v.client == nil && blank(field.Value) && len(assigned) == 1 && !v.built {
			assigned[i].names, assigned[i].prefix = extend(object.names, key), extendPrefix(prefix, key)
		}
	}
	if found := e.prefixedVariable(extend(object.names, key), assigned); len(found) > 0 {
		return found
	}
	if slices.ContainsFunc(assigned, func(v value) bool { return v.form == instance || v.configured || v.client != nil }) {
		return assigned
	}
	fallback := func() []value { return e.defaults(t.unit, field, assigned) }
	if prefix != nil {
		v := value{form: setting, source: catalog.Property, names: extend(*prefix, key), trail: t.unit.step(field.Span, field.Scope, "reads "+key)}
		if catalog.NamesMap(field.Type) || !catalog.NamesText(field.Type) && field.Type != "" && !catalog.MayNameAddress(key) {
			return []value{v}
		}
		return e.firstSet([]piece{fixed([]value{v}), fallback})
	}
	if found := fallback(); slices.ContainsFunc(found, func(v value) bool { return !v.absent() }) {
		return found
	}
	return unknownNamed(extend(object.names, key)...)
}

// keyOf is the key that fills a field: its name, unless an annotation gives another.
func (u *unit) keyOf(field summary.Def) string {
	key := field.Name
	for _, alias := range u.annotated(field.Annotations, catalog.Alias) {
		if name, ok := alias.expression("0"); ok && name.Text != "" && name.Text != "-" {
			key, _, _ = strings.Cut(name.Text, ",")
		}
	}
	return key
}

// prefixedVariable looks by a field's path for an unset variable such as URL,
// which takes its prefix from the field that holds its type.
func (e *evaluator) prefixedVariable(path []string, read []value) []value {
	if len(read) != 1 || !read[0].absent() || !read[0].configured || len(path) < 3 || catalog.Distinctive(spell.Last(path)) {
		return nil
	}
	return without(e.configured(value{names: path}), func(v value) bool { return !v.hasHost() })
}

func extendPrefix(prefix *[]string, key string) *[]string {
	if prefix == nil {
		return nil
	}
	longer := extend(*prefix, key)
	return &longer
}

// prefixOf is the section of settings that fills a type, or nil if none does.
func (e *evaluator) prefixOf(t ref) *[]string {
	if t.index == 0 {
		return nil
	}
	found := e.once(question{ref: t, name: "prefix"}, func() []value {
		if found := e.declaredPrefix(t); found != nil {
			return found
		}
		return e.registeredPrefix(t)
	})
	if len(found) == 0 {
		return nil
	}
	return &found[0].names
}

// declaredPrefix reads the section from a type's annotation or its base.
func (e *evaluator) declaredPrefix(t ref) []value {
	u, scope := t.unit, t.unit.Scopes[t.index]
	for _, annotation := range u.annotated(scope.Annotations, catalog.Bind) {
		return sectionNamed(e.operandTexts(annotation, annotation.At))
	}
	for _, ancestor := range e.lineage(t) {
		for _, base := range ancestor.unit.Scopes[ancestor.index].Bases {
			if match, ok := u.table.First(catalog.Called, ancestor.unit.qualifyType(base), catalog.Bind); ok && match.At[0] != "0" {
				return sectionNamed(each(e.writtenUnder(u, match.At[:1]), e.texts))
			}
		}
	}
	return nil
}

func sectionNamed(prefixes []value) []value {
	if len(prefixes) == 0 || prefixes[0].form != text || prefixes[0].text == "" {
		return []value{{form: setting}}
	}
	return []value{settingOf(catalog.Property, strings.TrimRight(prefixes[0].text, "_."))}
}

// registeredPrefix finds the call that binds a type to a section, such as
// Configure<T>(section) or section.Get<T>().
func (e *evaluator) registeredPrefix(t ref) []value {
	if !t.unit.table.BindsByCall() {
		return nil
	}
	for _, u := range e.using(t.unit, catalog.Naming, t.name()) {
		for _, call := range u.Calls {
			if !u.table.Knows(u.Name(call.Callee), catalog.Bind) || !u.namesType(call, t.name()) {
				continue
			}
			if _, binds := u.table.First(catalog.Called, u.callee(call), catalog.Bind); binds {
				return e.sectionOf(u, call)
			}
		}
	}
	return nil
}

// sectionOf is the section that a call is given, by value or by name. With
// none, it is all the settings.
func (e *evaluator) sectionOf(u *unit, call summary.Call) []value {
	for _, v := range e.evalAll(frame{unit: u, scope: call.Scope}, slices.Concat(call.Args, call.Callee.Parts)) {
		switch v.form {
		case setting:
			return []value{v}
		case text:
			return sectionNamed([]value{v})
		}
	}
	return sectionNamed(nil)
}

// namesType reports whether a call, or one before it in its chain, has a type argument.
func (u *unit) namesType(call summary.Call, name string) bool {
	declared := func(arg summary.Value) bool { return arg.Kind == summary.Local && u.Defs[arg.Ref].Type == name }
	if slices.Contains(call.TypeArgs, name) || slices.ContainsFunc(call.Args, declared) {
		return true
	}
	receiver := call.Callee.Parts
	return len(receiver) > 0 && receiver[0].Kind == summary.Result && u.namesType(u.Calls[receiver[0].Ref], name)
}
