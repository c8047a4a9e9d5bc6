package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// follow notes that operands were looked at for some client's address. One of
// them that gave no host is then an overridden default, not a stray.
func (e *evaluator) follow(operands []summary.Value) {
	for i := range operands {
		e.followed[&operands[i]] = e.followed[&operands[i]] || !e.shallow && i > 0
	}
}

// A looseText is a literal that begins a value, and is neither followed nor
// written to be shown.
type looseText struct {
	text string
	// holder is the name that it is kept under, or empty if a call takes it, and
	// key is the keyword or the argument that it stands behind.
	holder, key string
	scope       int
	summary.Span
	// dropped is set on the way down to a literal that does not count.
	dropped bool
}

func (e *evaluator) looseTexts(u *unit) []looseText {
	f := textFinder{unit: u, followed: e.followed, seen: map[int]bool{}}
	for i, def := range u.Defs {
		shown := catalog.NamesUncalledAddress(u.Dotted(def.Target) + "." + def.Name)
		f.add(&u.Defs[i].Value, looseText{holder: def.Name, scope: def.Scope, Span: def.Span, dropped: shown})
	}
	for i := range slices.Backward(u.Calls) { // a call comes after those in its arguments
		f.addCall(i, looseText{})
	}
	return f.found
}

type textFinder struct {
	*unit
	followed map[*summary.Value]bool
	seen     map[int]bool
	found    []looseText
}

func (f *textFinder) add(v *summary.Value, t looseText) {
	t.dropped = t.dropped || f.followed[v] || catalog.NamesUncalledAddress(v.Key) || catalog.NamesServerList(t.key, v.Key)
	// A key that is a path is no name: code reads a table of routes whole.
	if t.key = cmp.Or(v.Key, t.key); t.holder != "" && v.Key != "" && v.Key[0] != '/' {
		t.holder = v.Key
	}
	switch t.text = v.Text; {
	case v.Kind == summary.Literal && !t.dropped:
		f.found = append(f.found, t)
	case v.Kind == summary.Concat:
		f.add(&v.Parts[0], t)
	case v.Kind == summary.Result:
		f.addCall(v.Ref, t)
	default:
		f.addAll(v.Parts, t)
	}
}

func (f *textFinder) addAll(values []summary.Value, t looseText) {
	for i := range values {
		f.add(&values[i], t)
	}
}

// addCall adds a call's operands. One that only shapes a text leaves it where its result goes.
func (f *textFinder) addCall(index int, outer looseText) {
	if f.seen[index] {
		return
	}
	f.seen[index] = true
	call := f.Calls[index]
	name, callee := f.Name(call.Callee), f.Dotted(call.Callee)
	t := looseText{scope: call.Scope, Span: call.Span, dropped: outer.dropped}
	first := ""
	if len(call.Args) > 1 {
		first = literalText(call.Args[0])
	}
	switch {
	case strings.Contains(first, " ") || catalog.NamesDisplay(callee) || catalog.NamesUncalledAddress(callee) || catalog.NamesInspection(name):
		t.dropped = true
	case f.buildsSettings(call):
		t.holder = name
	case f.table.Knows(name, catalog.Preset):
		t.holder = first
	case catalog.NamesVariable(first) || f.table.Knows(name, shapingRoles...):
		t.holder, t.key, t.dropped = outer.holder, outer.key, t.dropped || outer.Line == 0
	}
	f.addAll(call.Callee.Parts, t)
	for i, arg := range call.Args {
		f.add(&call.Args[i], t)
		t.key = arg.Text
	}
}

var shapingRoles = []catalog.Role{catalog.Format, catalog.Variable, catalog.Flag, catalog.Fallback, catalog.Pass, catalog.URL, catalog.List, catalog.Record}
