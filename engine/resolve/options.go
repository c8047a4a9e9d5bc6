package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// options finds the address in an object of options, by the keys that client
// libraries commonly use. It gives nothing where there is none.
func (e *evaluator) options(object value) []value {
	keys := map[catalog.OptionKey][]string{}
	for _, key := range e.keys(object) {
		if kind := catalog.KeyOf(key); !slices.Contains(keys[kind], key) {
			keys[kind] = append(keys[kind], key)
		}
	}
	read := func(kind catalog.OptionKey) (found []value) {
		for _, key := range keys[kind] {
			found = append(found, each(e.member(object, key), e.optionTexts)...)
		}
		return found
	}
	found := read(catalog.AddressKey)
	if !anyHost(found) {
		found = append(found, withScheme(asHosts(read(catalog.HostKey)), read(catalog.SchemeKey))...)
	}
	if len(found) > 0 {
		return preferHosts(withPort(found, read(catalog.PortKey)))
	}
	if found = e.groups(object, keys[catalog.GroupKey]); len(found) > 0 {
		return found
	}
	return append(e.spelled(object), e.declared(object)...)
}

// declared is the value of a setting that a schema describes: {env: "X", default: "y"}.
func (e *evaluator) declared(object value) []value {
	var choices []piece
	if name, ok := argument(object.parts, "env"); ok && catalog.NamesVariable(name.Text) {
		choices = append(choices, fixed([]value{settingOf(catalog.Variable, name.Text)}))
	}
	if fallback, ok := argument(object.parts, "default"); ok && fallback.Kind != summary.Record {
		choices = append(choices, func() []value { return e.eval(object.at, fallback) })
	}
	if choices == nil {
		return nil
	}
	return e.firstSet(choices)
}

// optionTexts is the text of an option. One that lists several may be a map of them,
// by their names or from each host to its port.
func (e *evaluator) optionTexts(option value) []value {
	isOne := func(key string) bool {
		return catalog.KeyOf(key) == catalog.AddressKey || catalog.KeyOf(key) == catalog.HostKey
	}
	if option.form != record || slices.ContainsFunc(e.keys(option), isOne) {
		return e.texts(option)
	}
	var found []value
	for _, part := range option.parts {
		if part.Kind == summary.Constant && e.project.Named(part.Key) != "" {
			found = append(found, literal(part.Key+":"+part.Text)...)
		}
	}
	return append(found, slices.DeleteFunc(each(e.items(option), e.texts), func(v value) bool { return !v.configured && !v.hasHost() })...)
}

// groups looks for the address in nested options and in spreads.
func (e *evaluator) groups(object value, keys []string) []value {
	var found []value
	for _, key := range keys {
		found = append(found, each(e.member(object, key), e.texts)...)
	}
	for _, part := range object.parts {
		if part.Key == "" && object.form == record && !object.built {
			found = append(found, each(without(e.eval(object.at, part), func(v value) bool { return v.form == record }), e.texts)...)
		}
	}
	found = slices.DeleteFunc(found, func(v value) bool {
		return v.form == text && v.gap == unknown && !strings.ContainsAny(v.text, ":=/") || v.form != text && !catalog.NamesAddress(v.name())
	})
	if object.form == module {
		found = append(found, each(e.exported(object), e.texts)...)
	}
	return found
}

// spelled is the text of an object that knows how to spell itself, or that is
// made from one.
func (e *evaluator) spelled(object value) []value {
	if object.form != instance {
		return nil
	}
	for _, method := range e.methodNames(object.scope) {
		if catalog.NamesSpelling(method) {
			return each(e.member(object, method), e.texts)
		}
	}
	return nil
}

// keys lists the fields that an object is seen to have.
func (e *evaluator) keys(object value) []string {
	var keys []string
	for _, part := range object.parts {
		if part.Key != "" {
			keys = append(keys, part.Key)
		} else if object.form == record && e.spend() {
			for _, spread := range e.eval(object.at, part) {
				e.depth++
				keys = append(keys, e.keys(spread)...)
				e.depth--
			}
		}
	}
	for _, m := range mutationsOf(object.holder) {
		keys = append(keys, m.name)
	}
	if object.form == instance || object.form == class {
		u := object.scope.unit
		for _, def := range u.Defs {
			if def.Kind == summary.Field && def.Target.Kind == summary.Self && u.ownerOf(def.Scope) == u.Scopes[object.scope.index].Name {
				keys = append(keys, def.Name)
			}
		}
	}
	return keys
}
