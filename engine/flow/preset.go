package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// preset finds the value that code gives a key: by a call that the catalog
// knows or, if written is set, in a definition or record of that name.
func (e *Evaluator) preset(key []string, written bool) []Value {
	if len(key) == 0 {
		return nil
	}
	whole, sought := strings.Join(key, "."), forPresets
	if written {
		sought = forWrites
	}
	return e.once(question{name: string(sought) + " " + whole}, func() (found []Value) {
		for _, f := range e.searchFor(sought, key...) {
			found = append(found, e.presetValues(f, whole)...)
			if len(key) == 2 {
				found = append(found, Each(e.presetValues(f, key[0]), func(section Value) []Value { return e.Member(section, key[1]) })...)
			}
			if written && e.program.mayWrite(f.Path, key) {
				found = append(found, e.writtenUnder(f, key)...)
			}
		}
		return Without(withoutAbsent(Each(found, e.Texts)), func(v Value) bool { return v.Form != Text && !v.Configured })
	})
}

// presetConstant evaluates a name that a call defines, as PHP's define does.
func (e *Evaluator) presetConstant(from *link.File, name string) (found []Value) {
	hasDefines, isConstant := from.Family == catalog.PHP || from.Family == catalog.C, name == strings.ToUpper(name) || strings.Contains(name, "_")
	if !hasDefines || !isConstant {
		return nil
	}
	found = e.presetValues(from, name)
	for _, f := range e.searchFor(forPresets, name) {
		if len(found) == 0 {
			found = e.presetValues(f, name)
		}
	}
	return found
}

// exportedVariable finds the remote hosts that the node's own code gives a
// variable: in a start script, a process file, a schema or a description of its infrastructure.
func (e *Evaluator) exportedVariable(name string) (found []Value) {
	for _, f := range e.searchFor(forExports, name) {
		found = append(found, e.definitions(Frame{File: f}, defsNamed(e.Linker, f, name, func(def *summary.Def) bool {
			return def.Name == name && (f.Family == catalog.Script || catalog.IsVariableList(f.Name(def.Target)))
		}))...)
		for _, entry := range entries.Of(f.File)[spell.Hash(name)] {
			isText := entry.Value.Kind == summary.Literal || entry.Value.Kind == summary.Concat
			if entry.Value.Key == name && catalog.IsVariableList(entry.Parent) && isText {
				found = append(found, e.entryValue(f, entry)...)
			} else if fallback, ok := f.SchemaDefault(entry.Value); ok && entry.Value.Key == name {
				entry.Value, entry.Value.Key = fallback, name
				found = append(found, e.entryValue(f, entry)...)
			}
		}
	}
	return Without(Each(found, e.Texts), func(v Value) bool { return !v.HasHost() || v.IsLocal() })
}

func (e *Evaluator) entryValue(f *link.File, entry summary.Entry) []Value {
	return Through(StepAt(f, entry.Span, entry.Scope, "sets", entry.Value.Key), e.Eval(Frame{File: f, Scope: entry.Scope}, entry.Value))
}

// writtenUnder evaluates the definitions and record entries that a key may name.
func (e *Evaluator) writtenUnder(f *link.File, key []string) (found []Value) {
	entries, defs := writing(e.Linker, f, key)
	for _, entry := range entries {
		found = append(found, e.entryValue(f, entry)...)
	}
	return append(found, e.definitions(Frame{File: f}, defs)...)
}

func writing(l *link.Linker, f *link.File, key []string) ([]summary.Entry, []int) {
	name := spell.Last(key)
	within := func(parent string) bool { return len(key) == 1 || sameName(parent, key[len(key)-2]) }
	isElsewhere := func(entry summary.Entry) bool { return !within(entry.Parent) && !within(moduleName(f.Path)) }
	return Without(entries.Of(f.File)[spell.Hash(name)], isElsewhere), defsNamed(l, f, name, func(def *summary.Def) bool {
		return within(f.Name(def.Target)) || within(f.Scopes[f.TypeAround(def.Scope)].Name)
	})
}

// presets lists the calls that are named like those which give a key its value.
var presets = index.Derivation[[]int]{Compute: func(f *index.File) (calls []int) {
	table := libraryTable(f)
	for i, call := range f.Calls {
		if table.Knows(f.Name(call.Callee), catalog.Preset, catalog.Option) {
			calls = append(calls, i)
		}
	}
	return calls
}}

func mayPreset(l *link.Linker, path string) bool {
	return l.MayCall(path, catalog.Preset, catalog.Option)
}

// presetting lists the calls of a file that give a key its value.
func presetting(l *link.Linker, f *link.File, key string) (uses []*Use) {
	for _, index := range presets.Of(f.File) {
		call := link.Ref{File: f, Index: index}
		for _, callee := range l.Callees(call) {
			match, ok := l.Table(f).First(catalog.Called, callee.Name, catalog.Preset, catalog.Option)
			if preset := (&Use{Match: match, Frame: FrameOf(call), Call: call.Call()}); ok && preset.sets(key) {
				uses = append(uses, preset)
			}
		}
	}
	return uses
}

func (e *Evaluator) presetValues(f *link.File, key string) (found []Value) {
	if !mayPreset(e.Linker, f.Path) {
		return nil
	}
	e.Cite(f.Path)
	for _, preset := range presetting(e.Linker, f, key) {
		var given []Value
		if preset.Role == catalog.Option {
			given = []Value{settingOf(catalog.Flag, strings.TrimPrefix(key, preset.Prefix))}
		}
		if variables := Each(e.OperandTexts(preset, preset.Variable...), asVariable); len(variables) > 0 {
			given = e.firstSet(Fixed(given...), Fixed(variables...))
		}
		found = append(found, Through(StepAt(f, preset.Call.Span, preset.Scope, "sets", key), e.orDefault(given, preset))...)
	}
	return found
}

func asVariable(name Value) []Value {
	if name.Form != Text {
		return nil
	}
	return []Value{settingOf(catalog.Variable, name.Text)}
}

// sets reports whether a call gives a key its value. A flag may have several
// spellings, or a bare name that code reads behind a prefix.
func (u *Use) sets(key string) bool {
	return slices.ContainsFunc(u.At, func(where string) bool {
		name, _ := u.Expression(where)
		return (name.Kind == summary.Literal || u.Prefix != "") && sameName(u.Prefix+name.Text, key)
	})
}
