package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve/address"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// strays are the addresses of nodes not yet reached that the code spells out and
// hands on. A URL with no port is as likely a link, so it counts only where some
// client's address was lost, as in a callback.
func (e *evaluator) strays(reached map[string]bool, lost bool) []finding {
	isNew := func(a address.Address) bool {
		node := e.project.Named(a.Host)
		return node != "" && node != e.component && !reached[node] && !a.Local() && (lost || isInternal(a))
	}
	var found []finding
	for _, u := range e.spelling(isNew) {
		for _, written := range e.looseTexts(u) {
			i := slices.IndexFunc(address.Parse(written.value.Text), isNew)
			if i < 0 || !catalog.ShowsAddress(written.value.Text) {
				continue
			}
			a := address.Parse(written.value.Text)[i]
			if written.parent == "" && isInternal(a) || written.parent != "" && !e.onlyShown(written.parent) {
				f := finding{Endpoint: e.at(fact.Endpoint{Site: u.site(written.Span, written.scope), Shape: "constant"}, a, "")}
				f.Grade = fact.Guessed
				found = append(found, f)
			}
		}
	}
	return found
}

// isInternal reports an address that no page would link to.
func isInternal(a address.Address) bool { return a.Port != 0 || a.Client() != fact.HTTP }

// spelling parses those of the component's files whose text shows a wanted address.
func (e *evaluator) spelling(wanted func(address.Address) bool) []*unit {
	var units []*unit
	for _, file := range e.corpus(e.component).paths() {
		for a := range address.Within(e.project.Text(file)) {
			if wanted(a) {
				if u := e.unit(file); u != nil && !u.table.Script() {
					units = append(units, u)
				}
				break
			}
		}
	}
	return units
}

// follow notes that operands were looked at for some client's address. One of
// them that gave no host is then an overridden default, not a stray.
func (e *evaluator) follow(operands []summary.Value) {
	for i := range operands {
		e.followed[&operands[i]] = e.followed[&operands[i]] || !e.shallow && i > 0
	}
}

// looseTexts lists the literals that begin a value, and are neither followed nor
// written to be shown. The parent of each is the name that it is kept under, or
// empty if a call takes it.
func (e *evaluator) looseTexts(u *unit) []entry {
	t := textFinder{unit: u, followed: e.followed, seen: map[int]bool{}}
	for i, def := range u.Defs {
		t.add(&u.Defs[i].Value, entry{parent: def.Name, scope: def.Scope, Span: def.Span}, false)
	}
	for i := range slices.Backward(u.Calls) { // a call comes after those in its arguments
		t.addCall(i, entry{}, false)
	}
	return t.found
}

type textFinder struct {
	*unit
	followed map[*summary.Value]bool
	seen     map[int]bool
	found    []entry
}

func (t *textFinder) add(v *summary.Value, e entry, dropped bool) {
	dropped = dropped || t.followed[v] || catalog.NamesUncalledAddress(cmp.Or(v.Key, e.parent))
	// A key that is a path is no name: code reads a table of routes whole.
	if e.parent != "" && v.Key != "" && v.Key[0] != '/' {
		e.parent = v.Key
	}
	switch e.value = *v; {
	case v.Kind == summary.Literal && !dropped:
		t.found = append(t.found, e)
	case v.Kind == summary.Concat:
		t.add(&v.Parts[0], e, dropped)
	case v.Kind == summary.Result:
		t.addCall(v.Ref, e, dropped)
	default:
		t.addAll(v.Parts, e, dropped)
	}
}

func (t *textFinder) addAll(values []summary.Value, e entry, dropped bool) {
	for i := range values {
		t.add(&values[i], e, dropped)
	}
}

// addCall adds a call's arguments. One that only shapes a text leaves it with its holder.
func (t *textFinder) addCall(index int, holder entry, dropped bool) {
	if t.seen[index] {
		return
	}
	t.seen[index] = true
	call := t.Calls[index]
	e, name, first := entry{scope: call.Scope, Span: call.Span}, t.Name(call.Callee), ""
	if len(call.Args) > 0 {
		first = literalText(call.Args[0])
	}
	switch {
	case t.table.Knows(name, catalog.Preset):
		e.parent = first
	case catalog.NamesVariable(first) || t.table.Knows(name, shapingRoles...):
		e.parent, dropped = holder.parent, dropped || holder.Line == 0
	}
	callee := t.Dotted(call.Callee)
	dropped = dropped || catalog.NamesDisplay(callee) || catalog.NamesUncalledAddress(callee) || catalog.NamesInspection(name)
	t.addAll(call.Callee.Parts, e, dropped)
	t.addAll(call.Args, e, dropped || strings.Contains(first, " "))
}

var shapingRoles = []catalog.Role{catalog.Format, catalog.Variable, catalog.Flag, catalog.Fallback, catalog.Pass, catalog.URL, catalog.List, catalog.Record}
