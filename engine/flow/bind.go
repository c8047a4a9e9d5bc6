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
		isOnlyDeclared := v.Form == Library && !v.telling() && field.Value.IsBlank() && len(assigned) == 1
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
	if len(read) != 1 || !read[0].absent() || !read[0].Configured || len(path.Names) < 3 || len(spell.Words(path.Name())) > 1 {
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
	table := e.Table(t.File)
	if !table.BindsByCall() {
		return nil
	}
	mayBind := func(path string) bool { return e.MayCall(path, catalog.Bind) }
	for _, f := range e.mentioning(t.Scope().Name, "", mayBind) {
		for i := range f.Calls {
			call := link.Ref{File: f, Index: i}
			if !table.Knows(f.Name(call.Call().Callee), catalog.Bind) || !e.namesType(call, t) {
				continue
			}
			if uses := e.CallRows(call, catalog.Bind); len(uses) > 0 {
				return e.sectionOf(uses[0])
			}
		}
	}
	return nil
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

// namesType reports whether a call, or one before it in its chain, is given a type or an object of it.
func (e *Evaluator) namesType(call, t link.Ref) bool {
	f, c := call.File, call.Call()
	var given []link.Entity
	for _, written := range c.TypeArgs {
		given = append(given, e.TypeNamed(f, c.Scope, written)...)
	}
	for _, arg := range c.Args {
		given = append(given, e.Bind(f, c.Scope, arg)...)
	}
	if slices.ContainsFunc(given, func(entity link.Entity) bool { return entity.Ref == t && entity.Kind != link.Record }) {
		return true
	}
	receiver := c.Callee.Owner()
	return receiver.Kind == summary.Result && e.namesType(link.Ref{File: f, Index: receiver.Ref}, t)
}
