package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A looseText is a literal with a node's address that begins a value, and is not written to be shown.
type looseText struct {
	Text string
	// Holder is the name that it is kept under, or empty if a call takes it, and
	// Key is the keyword or the argument that it stands behind.
	Holder, Key string
	Site        fact.Site
}

func (f *Finder) findSpelled(r *index.Reader, path string) []looseText {
	l := f.Linker(r)
	file := l.Open(path)
	if file == nil || file.Family == catalog.Script || f.Owner(path) == "" {
		return nil
	}
	t := textFinder{Linker: l, File: file, seen: map[int]bool{}}
	if !t.hasAny() {
		return nil
	}
	for _, def := range file.Defs {
		isShown := guess.NamesUncalledAddress(file.Dotted(def.Target) + "." + def.Name)
		t.add(def.Value, context{looseText{Holder: def.Name, Site: file.Site(def.Span, def.Scope)}, isShown})
	}
	for i := range slices.Backward(file.Calls) { // a call comes after those in its arguments
		t.addCall(i, context{})
	}
	return t.found
}

type textFinder struct {
	*link.Linker
	File  *link.File
	seen  map[int]bool
	found []looseText
}

// A context is what is known on the way down to a literal.
type context struct {
	looseText
	dropped bool
}

func (t *textFinder) namesNode(v summary.Value) bool {
	isNode := func(a address.Address) bool { return t.Named(a.Host) != "" }
	return v.Kind == summary.Literal && address.Shows(v.Text) && slices.ContainsFunc(address.Parse(v.Text), isNode)
}

func (t *textFinder) hasAny() bool {
	var holds func(v summary.Value) bool
	holds = func(v summary.Value) bool { return t.namesNode(v) || slices.ContainsFunc(v.Parts, holds) }
	return slices.ContainsFunc(t.File.Defs, func(def summary.Def) bool { return holds(def.Value) }) ||
		slices.ContainsFunc(t.File.Calls, func(call summary.Call) bool { return holds(call.Callee) || slices.ContainsFunc(call.Args, holds) })
}

func (t *textFinder) add(v summary.Value, c context) {
	c.dropped = c.dropped || guess.NamesUncalledAddress(v.Key) || guess.NamesServerList(c.Key, v.Key)
	// A key that is a path is no name: code reads a table of routes whole.
	if c.Key = cmp.Or(v.Key, c.Key); c.Holder != "" && v.Key != "" && v.Key[0] != '/' {
		c.Holder = v.Key
	}
	switch c.Text = v.Text; {
	case t.namesNode(v) && !c.dropped:
		t.found = append(t.found, c.looseText)
	case v.Kind == summary.Concat:
		t.add(v.Parts[0], c)
	case v.Kind == summary.Result:
		t.addCall(v.Ref, c)
	default:
		for _, part := range v.Parts {
			t.add(part, c)
		}
	}
}

var shapingRoles = []catalog.Role{catalog.Format, catalog.Variable, catalog.Flag, catalog.Fallback, catalog.Pass, catalog.URL, catalog.List, catalog.Record}

// addCall adds a call's operands. One that only shapes a text leaves it where its result goes.
func (t *textFinder) addCall(index int, outer context) {
	if t.seen[index] {
		return
	}
	t.seen[index] = true
	f, call, table := t.File, &t.File.Calls[index], t.Table(t.File)
	name, callee, first := f.Name(call.Callee), f.Dotted(call.Callee), ""
	if len(call.Args) > 1 {
		first = call.Args[0].LiteralText()
	}
	c := context{looseText{Site: f.Site(call.Span, call.Scope)}, outer.dropped}
	switch {
	case strings.Contains(first, " ") || guess.NamesDisplay(callee) || guess.NamesUncalledAddress(callee) || guess.NamesInspection(name):
		c.dropped = true
	case buildsSettings(f, call):
		c.Holder = name
	case table.Knows(name, catalog.Preset):
		c.Holder = first
	case catalog.IsVariable(first) || table.Knows(name, shapingRoles...):
		c.Holder, c.Key, c.dropped = outer.Holder, outer.Key, c.dropped || outer.Site.Line == 0
	}
	t.add(call.Callee.Owner(), c)
	for _, arg := range call.Args {
		t.add(arg, c)
		c.Key = arg.Text
	}
}

// buildsSettings reports a call that makes the file's own object of settings.
func buildsSettings(f *link.File, call *summary.Call) bool {
	name := f.Name(call.Callee)
	return name == "Self" || guess.NamesSettings(name) && slices.ContainsFunc(f.Scopes, func(s summary.Scope) bool { return s.Name == name })
}
