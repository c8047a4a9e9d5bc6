package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// boundField evaluates a field of a type that may be filled from settings, given
// what code assigns to it.
func (e *Evaluator) boundField(object Value, f *link.File, field *summary.Def, assigned []Value) []Value {
	key, prefix := e.keyOf(f, field), object.prefix
	if prefix == nil {
		prefix = e.prefixOf(object.Scope)
	}
	assigned = slices.Clone(assigned)
	for i := range assigned {
		v := &assigned[i]
		isOnlyDeclared := v.Form == Library && !v.isInformative() && field.Value.IsBlank() && len(assigned) == 1
		if v.Form == Instance || isOnlyDeclared {
			v.Names, v.ofSettings = link.Extend(object.Names, key), v.ofSettings || object.ofSettings
			if prefix != nil {
				v.prefix = new(link.Extend(*prefix, key))
			}
		}
	}
	if found := e.prefixedVariable(object.lost(key)[0], assigned); len(found) > 0 {
		return found
	}
	if slices.ContainsFunc(assigned, func(v Value) bool { return v.Form == Instance || v.Configured || v.Client != nil }) {
		return assigned
	}
	fallback := e.defaults(f, field, assigned)
	if prefix != nil {
		v := Value{Form: Setting, source: catalog.Property, Names: link.Extend(*prefix, key), Trail: StepAt(f, field.Span, field.Scope, "reads", key)}
		if catalog.IsMap(field.Type) || !anyOfForm(fallback, Text) {
			return []Value{v}
		}
		return e.firstSet(Fixed(v), Fixed(fallback...))
	}
	if slices.ContainsFunc(fallback, func(v Value) bool { return !v.absent() }) {
		return fallback
	}
	return object.lost(key)
}

// keyOf is the key that fills a field: its name, unless an annotation gives another.
func (e *Evaluator) keyOf(f *link.File, field *summary.Def) string {
	key := field.Name
	for _, alias := range e.annotated(f, field.Annotations, catalog.Alias) {
		if name, ok := alias.Expression("0"); ok && name.Text != "" && name.Text != "-" {
			key, _, _ = strings.Cut(name.Text, ",")
		}
	}
	return key
}

// prefixedVariable looks by a field's path for an unset variable such as URL,
// which takes its prefix from the field that holds its type.
func (e *Evaluator) prefixedVariable(path Value, read []Value) []Value {
	isUnset, isNestedWord := len(read) == 1 && read[0].absent() && read[0].Configured, len(path.Names) > 2 && len(spell.Words(path.Name())) < 2
	if !isUnset || !isNestedWord {
		return nil
	}
	return Without(e.byName(path), func(v Value) bool { return !v.HasHost() })
}

// prefixOf is the section of settings that fills a type, or nil if none does.
func (e *Evaluator) prefixOf(t link.Ref) *[]string {
	if t.Index == 0 {
		return nil
	}
	found := e.once(question{Ref: t, name: "prefix"}, func() []Value {
		if found := e.declaredPrefix(t); found != nil {
			return found
		}
		return e.registeredPrefix(t)
	})
	if len(found) == 0 {
		return nil
	}
	return &found[0].Names
}

// declaredPrefix reads the section from a type's annotation or its base.
func (e *Evaluator) declaredPrefix(t link.Ref) []Value {
	for _, annotation := range e.annotated(t.File, t.Scope().Annotations, catalog.Bind) {
		return sectionNamed(e.OperandTexts(annotation, annotation.At...))
	}
	for _, base := range e.Lineage(t) {
		if match, ok := e.Table(t.File).First(catalog.Called, base.Name, catalog.Bind); ok && match.At[0] != "0" {
			return sectionNamed(Each(e.writtenUnder(t.File, match.At[:1]), e.Texts))
		}
	}
	return nil
}

func sectionNamed(prefixes []Value) []Value {
	if len(prefixes) == 0 || prefixes[0].Form != Text || prefixes[0].Text == "" {
		return []Value{{Form: Setting}}
	}
	return []Value{settingOf(catalog.Property, strings.TrimRight(prefixes[0].Text, "_."))}
}

// registeredPrefix finds the call that binds a type to a section, such as
// Configure<T>(section) or section.Get<T>().
func (e *Evaluator) registeredPrefix(t link.Ref) []Value {
	if !e.Table(t.File).BindsByCall() {
		return nil
	}
	for _, f := range e.searchFor(forBinders, t.Scope().Name) {
		for _, bind := range binders(e.Linker, f, func(given link.Ref) bool { return given == t }) {
			return e.sectionOf(bind)
		}
	}
	return nil
}

// binders lists the calls of a file that bind a wanted type to settings.
func binders(l *link.Linker, f *link.File, isWanted func(link.Ref) bool) (uses []*Use) {
	for i := range f.Calls {
		call := link.Ref{File: f, Index: i}
		if l.Table(f).Knows(f.Name(call.Call().Callee), catalog.Bind) && slices.ContainsFunc(typesGiven(l, call), isWanted) {
			uses = append(uses, CallRows(l, call, catalog.Bind)...)
		}
	}
	return uses
}

// sectionOf is the section that a call is given, by value or by name. With
// none, it is all the settings.
func (e *Evaluator) sectionOf(bind *Use) []Value {
	if bind.Name != "" {
		return sectionNamed(nil)
	}
	for _, v := range e.evalAll(bind.Frame, slices.Concat(bind.Call.Args, bind.Call.Callee.Parts)) {
		switch v.Form {
		case Setting:
			return []Value{v}
		case Text:
			return sectionNamed([]Value{v})
		}
	}
	return sectionNamed(nil)
}

// typesGiven lists those that a call, or one before it in its chain, is given, as types or as objects.
func typesGiven(l *link.Linker, call link.Ref) (types []link.Ref) {
	f, c := call.File, call.Call()
	var given []link.Entity
	for _, written := range c.TypeArgs {
		given = append(given, l.TypeNamed(f, c.Scope, written)...)
	}
	for _, arg := range c.Args {
		given = append(given, l.Bind(f, c.Scope, arg)...)
	}
	for _, entity := range given {
		if entity.Kind == link.Type || entity.Kind == link.Instance {
			types = append(types, entity.Ref)
		}
	}
	if receiver := c.Callee.Owner(); receiver.Kind == summary.Result {
		return append(types, typesGiven(l, link.Ref{File: f, Index: receiver.Ref})...)
	}
	return types
}
