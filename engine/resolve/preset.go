package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// configured looks for a value that the code could not show by its names:
// cfg.Redis.Addr may be filled from a file, or defined in one that a framework loads.
func (e *evaluator) configured(v value) []value {
	if e.shallow || len(v.names) < 2 {
		return []value{v}
	}
	return e.once(question{name: "configured " + strings.Join(v.names, ".")}, func() []value {
		sure := configurable(v.names)
		for _, key := range catalog.KeysFor(v.names) {
			found := e.deployed(catalog.Property, strings.Join(key, "."))
			if found == nil && sure {
				found = e.section(strings.Join(key, "."))
			}
			if found == nil {
				found = e.preset(key, true)
			}
			if len(found) > 0 {
				return through(trail{guessed: !sure, configured: sure}, found)
			}
		}
		return []value{v}
	})
}

// preset finds the value that code gives a key: by a call that the catalog
// knows or, if written is set, in a definition or record of that name.
func (e *evaluator) preset(key []string, written bool) []value {
	if len(key) == 0 {
		return nil
	}
	whole := strings.Join(key, ".")
	return e.once(question{name: "preset " + whole}, func() []value {
		var found []value
		for _, u := range e.mentioningIn(spell.Last(key), spell.Last(key[:len(key)-1])) {
			found = append(found, e.presetValues(u, whole)...)
			if len(key) == 2 {
				found = append(found, each(e.presetValues(u, key[0]), func(section value) []value { return e.member(section, key[1]) })...)
			}
			if written && (len(key) > 1 || catalog.Distinctive(key[0]) || (catalog.NamesAddress(key[0]) || key[0] == strings.ToUpper(key[0])) && catalog.NamesSettings(u.path)) {
				found = append(found, e.writtenUnder(u, key)...)
			}
		}
		return slices.DeleteFunc(withoutAbsent(each(found, e.texts)), func(v value) bool { return v.form != text && !v.configured })
	})
}

// exportedVariable finds the remote hosts that the component's own code gives a
// variable: in a start script, a process file or a description of its infrastructure.
func (e *evaluator) exportedVariable(name string) []value {
	return e.once(question{name: "exported " + name}, func() []value {
		var found []value
		for _, file := range e.corpus(e.component).mentioning(name) {
			if u := e.unit(file); u != nil {
				found = append(found, e.exportedIn(u, name)...)
			}
		}
		return slices.DeleteFunc(each(found, e.texts), func(v value) bool { return !v.hasHost() || local(v) })
	})
}

func (e *evaluator) exportedIn(u *unit, name string) []value {
	found := e.definitions(frame{unit: u}, u.defsNamed(name, func(def summary.Def) bool {
		return def.Name == name && (u.table.Script() || catalog.NamesVariables(u.Name(def.Target)))
	}))
	for _, entry := range u.entries()[catalog.Fold(name)] {
		if entry.value.Key == name && catalog.NamesVariables(entry.parent) && (entry.value.Kind == summary.Literal || entry.value.Kind == summary.Concat) {
			found = append(found, e.entryValue(u, entry)...)
		}
	}
	return found
}

func (e *evaluator) entryValue(u *unit, entry entry) []value {
	return through(u.step(entry.Span, entry.scope, "sets "+entry.value.Key), e.eval(frame{unit: u, scope: entry.scope}, entry.value))
}

// writtenUnder evaluates the definitions and record entries that a key may name.
func (e *evaluator) writtenUnder(u *unit, key []string) []value {
	name := spell.Last(key)
	within := func(parent string) bool {
		return len(key) == 1 || catalog.Fold(parent) == catalog.Fold(key[len(key)-2])
	}
	var found []value
	for _, entry := range u.entries()[catalog.Fold(name)] {
		if within(entry.parent) || within(moduleName(u.path)) {
			found = append(found, e.entryValue(u, entry)...)
		}
	}
	return append(found, e.definitions(frame{unit: u}, u.defsNamed(name, func(def summary.Def) bool {
		return within(u.Name(def.Target)) || within(u.ownerOf(def.Scope))
	}))...)
}

func (u *unit) presets(key string) []use { return u.preset()[catalog.Fold(key)] }

func (u *unit) indexPresets() map[uint64][]use {
	presets := map[uint64][]use{}
	for _, call := range u.Calls {
		if !u.table.Knows(u.Name(call.Callee), catalog.Preset, catalog.Option) {
			continue
		}
		if match, ok := u.table.First(catalog.Called, u.callee(call), catalog.Preset, catalog.Option); ok {
			preset := newUse(frame{unit: u, scope: call.Scope}, call, match)
			for _, name := range preset.presetNames() {
				presets[catalog.Fold(name)] = append(presets[catalog.Fold(name)], preset)
			}
		}
	}
	return presets
}

// presetNames are the keys that a call gives a value. A flag may have several
// spellings, or a bare name that code reads behind a prefix.
func (u use) presetNames() []string {
	var names []string
	for _, where := range u.At {
		if name, _ := u.expression(where); name.Kind == summary.Literal || u.Prefix != "" {
			names = append(names, u.Prefix+name.Text)
		}
	}
	return names
}

func (e *evaluator) presetValues(u *unit, key string) []value {
	var found []value
	for _, preset := range u.presets(key) {
		var given []value
		if preset.Role == catalog.Option {
			given = []value{settingOf(catalog.Flag, strings.TrimPrefix(key, preset.Prefix))}
		}
		found = append(found, through(u.step(preset.call.Span, preset.call.Scope, "sets "+key), e.orDefault(given, preset))...)
	}
	return found
}
