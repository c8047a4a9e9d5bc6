package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// This file has the tables that are made from one file alone, each when it is first needed.

// libraryTable is that of the rows which no repository adds to.
func libraryTable(f *index.File) *catalog.Table {
	return catalog.New(nil).Table(catalog.FamilyOf(f.Language))
}

// entries has them by the hash of their keys.
var entries = index.Derivation[map[uint64][]summary.Entry]{Compute: func(f *index.File) map[uint64][]summary.Entry {
	byKey := map[uint64][]summary.Entry{}
	for e := range f.Entries() {
		byKey[spell.Hash(e.Value.Key)] = append(byKey[spell.Hash(e.Value.Key)], e)
	}
	return byKey
}}

// defsNamed lists the globals or fields of a name that pass a test. One spelled
// exactly so hides those that differ in case.
func defsNamed(l *link.Linker, f *link.File, name string, keep func(*summary.Def) bool) []int {
	var exact, alike []int
	for _, i := range l.Definitions(f, name) {
		if def := &f.Defs[i]; keep(def) && def.Name == name {
			exact = append(exact, i)
		} else if keep(def) {
			alike = append(alike, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}

// MadeBy is what a variable of a file was given, or else the value itself.
func MadeBy(f *link.File, v summary.Value) summary.Value {
	if v.Kind == summary.Local {
		return f.Defs[v.Ref].Value
	}
	if v.Kind != summary.Symbol {
		return v
	}
	if global, ok := f.OnlyGlobal(v.Text); ok {
		return global.Value
	}
	return v
}

// handed lists the calls that are given a variable or a field, by its name.
var handed = index.Derivation[map[string][]int]{Compute: func(f *index.File) map[string][]int {
	calls := map[string][]int{}
	for i, call := range f.Calls {
		for _, arg := range call.Args {
			if name := f.Name(arg); name != "" {
				calls[name] = slices.Compact(append(calls[name], i))
			}
		}
	}
	return calls
}}

// tests lists the conditions that have each name or text.
var tests = index.Derivation[map[string][]*summary.Statement]{Compute: func(f *index.File) map[string][]*summary.Statement {
	having := map[string][]*summary.Statement{}
	for i := range f.Statements {
		if f.Statements[i].Kind != summary.Condition {
			continue
		}
		for v := range f.Walk(f.Statements[i].Value) {
			if word := f.Name(v) + v.LiteralText(); word != "" {
				having[word] = append(having[word], &f.Statements[i])
			}
		}
	}
	return having
}}

// appends lists what is appended to each variable, in order.
var appends = index.Derivation[map[int][]summary.Value]{Compute: func(f *index.File) map[int][]summary.Value {
	appended := map[int][]summary.Value{}
	builders := map[int]int{} // by call, the variable at the root of its chain
	table := libraryTable(f)
	for i, call := range f.Calls {
		if call.Callee.Kind != summary.Member || len(call.Args) != 1 || !table.Knows(call.Callee.Text, catalog.Append) {
			continue
		}
		receiver := call.Callee.Owner()
		variable, ok := receiver.Ref, receiver.Kind == summary.Local
		if receiver.Kind == summary.Result {
			variable, ok = builders[receiver.Ref]
		}
		if ok {
			builders[i], appended[variable] = variable, append(appended[variable], call.Args[0])
		}
	}
	return appended
}}

// A mutation gives an object a field or an item after it is made: by an
// assignment, or by a call such as add, put or a setter.
type mutation struct {
	// name is the field's or the key's, and empty for an item.
	name  string
	scope int
	// def is the assignment. Where that is -1, call is the call, and given is what it puts there.
	def, call int
	given     *summary.Value
}

// mutations lists a file's, by the name of their object.
var mutations = index.Derivation[map[string][]mutation]{Compute: func(f *index.File) map[string][]mutation {
	found, table := map[string][]mutation{}, libraryTable(f)
	for i, def := range f.Defs {
		if object := f.Name(def.Target); def.Kind == summary.Field && object != "" {
			found[object] = append(found[object], mutation{name: def.Name, scope: def.Scope, def: i})
		}
	}
	for i, call := range f.Calls {
		object := f.Name(call.Callee.Owner())
		if object != "" && table.Knows(call.Callee.Text, catalog.Update) {
			for _, entry := range keyedAmong(call.Args) {
				found[object] = append(found[object], mutation{name: entry.Key, scope: call.Scope, def: -1, call: i, given: entry})
			}
		}
		if object == "" || len(call.Args) == 0 || len(call.Args) > 2 {
			continue
		}
		name, isSetter := link.Setter(call.Callee.Text)
		if len(call.Args) == 2 {
			name, isSetter = cmp.Or(call.Args[0].LiteralText(), link.Opaque), false
		} else if !isSetter {
			name = ""
		}
		if isSetter || table.Knows(call.Callee.Text, catalog.Insert) {
			found[object] = append(found[object], mutation{name: name, scope: call.Scope, def: -1, call: i, given: &call.Args[len(call.Args)-1]})
		}
	}
	return found
}}

// keyedAmong lists the keyword arguments, and the entries of the records among the others.
func keyedAmong(args []summary.Value) (entries []*summary.Value) {
	for i := range args {
		if args[i].Key != "" {
			entries = append(entries, &args[i])
		} else if args[i].Kind == summary.Record {
			entries = append(entries, keyedAmong(args[i].Parts)...)
		}
	}
	return entries
}

func handlingKey(path, name string) index.Key { return index.KeyOf("handling", path, name) }

// digestHandling has a version for each name of an object in a file: a digest of which
// of its fields the file sets, and in which functions.
func digestHandling(r *index.Reader, path string) (versions []index.Label) {
	f := inventory.Code(r.File(path))
	if f == nil {
		return nil
	}
	digests := map[string]index.Key{}
	for name, all := range mutations.Of(f) {
		for _, m := range all {
			digests[name] = digests[name].And(m.name).And(f.Symbol(m.scope))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		versions = append(versions, index.Label{Key: handlingKey(path, name), Version: uint64(digests[name]) + 1})
	}
	return versions
}
