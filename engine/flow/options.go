package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Options finds the address in an object of options, by the keys that client
// libraries commonly use. It gives nothing where there is none.
func (e *Evaluator) Options(object Value) []Value {
	var keys [catalog.SchemeKey + 1][]string
	for _, key := range e.keys(object) {
		if kind := catalog.KeyOf(key); kind != catalog.OtherKey && !slices.Contains(keys[kind], key) {
			keys[kind] = append(keys[kind], key)
		}
	}
	read := func(kind catalog.OptionKey) (found []Value) {
		for _, key := range keys[kind] {
			found = append(found, Each(e.Member(object, key), e.OptionTexts)...)
		}
		return found
	}
	found := read(catalog.AddressKey)
	if !AnyHost(found) && len(keys[catalog.HostKey]) > 0 {
		found = append(found, withScheme(AsHosts(read(catalog.HostKey)), read(catalog.SchemeKey))...)
	}
	if AnyHost(found) {
		return Without(WithPort(found, read(catalog.PortKey)), Value.absent)
	}
	if len(found) == 0 {
		found = e.groups(object, keys[catalog.GroupKey])
	}
	if len(found) == 0 {
		found = slices.Concat(e.spelled(object), e.described(object))
	}
	return found
}

// described is the value of a setting that a schema describes: {env: "X", default: "y"}.
func (e *Evaluator) described(object Value) []Value {
	var choices []Piece
	if name, ok := Argument(object.parts, "env"); ok && name.LiteralText() != "" && name.Text == strings.ToUpper(name.Text) {
		choices = append(choices, Fixed(settingOf(catalog.Variable, name.Text)))
	}
	if fallback, ok := Argument(object.parts, "default"); ok && fallback.Kind != summary.Record {
		choices = append(choices, e.piece(object.at, fallback))
	}
	if choices == nil {
		return nil
	}
	return e.firstSet(choices...)
}

// OptionTexts is the text of an option. One that lists several may be a map of them,
// by their names or from each host to its port.
func (e *Evaluator) OptionTexts(option Value) []Value {
	holdsOne := func(key string) bool {
		return catalog.KeyOf(key) == catalog.AddressKey || catalog.KeyOf(key) == catalog.HostKey
	}
	if option.Form != Record || slices.ContainsFunc(e.keys(option), holdsOne) {
		return e.Texts(option)
	}
	var found []Value
	for _, part := range option.parts {
		if part.Kind == summary.Constant && e.Named(part.Key) != "" {
			found = append(found, Literal(part.Key+":"+part.Text)...)
		}
	}
	return append(found, Without(Each(e.items(option), e.Texts), func(v Value) bool { return !v.Configured && !v.HasHost() })...)
}

// groups looks for the address in nested options and in spreads.
func (e *Evaluator) groups(object Value, keys []string) (found []Value) {
	for _, key := range keys {
		found = append(found, Each(e.Member(object, key), e.Texts)...)
	}
	for _, part := range object.parts {
		if part.Key == "" && object.Form == Record && !object.built {
			found = append(found, Each(Without(e.Eval(object.at, part), func(v Value) bool { return v.Form == Record }), e.Texts)...)
		}
	}
	found = slices.DeleteFunc(found, func(v Value) bool {
		if v.Form == Text {
			return v.Gap == Unknown && !strings.ContainsAny(v.Text, ":=/")
		}
		return e.program.Hints.Address(v.Name()) < 2
	})
	if object.Form == Module {
		found = append(found, Each(e.unwrapped(object), e.Texts)...)
	}
	return found
}

// spelled is the text of an object that knows how to spell itself.
func (e *Evaluator) spelled(object Value) []Value {
	if object.Form != Instance {
		return nil
	}
	t := object.Scope
	for name := range strings.FieldsSeq(catalog.Spellings) {
		for _, i := range e.ScopesNamed(t.File, name) {
			s := &t.File.Scopes[i]
			isOwn := s.Parent == t.Index && s.Owner == "" || s.Owner == t.Scope().Name
			if isOwn && s.Kind == summary.FunctionScope {
				return Each(e.Member(object, s.Name), e.Texts)
			}
		}
	}
	return nil
}

// keys lists the fields that an object is seen to have.
func (e *Evaluator) keys(object Value) (keys []string) {
	for _, part := range object.parts {
		if part.Key != "" {
			keys = append(keys, part.Key)
		} else if object.Form == Record {
			e.step("", func() []Value {
				for _, spread := range e.Eval(object.at, part) {
					keys = append(keys, e.keys(spread)...)
				}
				return nil
			})
		}
	}
	for _, m := range e.mutationsOf(object.holder) {
		keys = append(keys, m.name)
	}
	if t := object.Scope; object.Form == Instance || object.Form == Class {
		e.EnterType(t)
		for i := range t.File.Defs {
			if def := &t.File.Defs[i]; def.Kind == summary.Field && def.Target.Kind == summary.Self && t.File.TypeAround(def.Scope) == t.Index {
				keys = append(keys, def.Name)
			}
		}
	}
	return keys
}
