package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// deepestObject is how many objects inside each other are taken to be printed for certain.
const deepestObject = 4

// objectsOf returns a flow for each of the project's types that a value may be of, or hold a collection of.
func objectsOf(bound []link.Entity) (objects []flow) {
	for _, e := range bound {
		if e.Kind == link.Instance {
			objects = append(objects, flow{object: e.Ref})
		}
		if e.Kind == link.Library && len(e.Items) > 0 && catalog.ShowsItems(spell.Last(e.Name)) {
			objects = append(objects, objectsOf(e.Items)...)
		}
	}
	return objects
}

// typed returns what a value holds that is named as some fields, or none, and is bound to some things.
func typed(named []flow, bound []link.Entity) []flow {
	objects := objectsOf(bound)
	switch {
	case len(named) == 0:
		return objects
	case len(objects) > 0:
		return each(named, func(f *flow) { f.object = objects[0].object })
	case len(bound) != 1:
		return named
	case bound[0].Kind == link.Type, bound[0].Kind == link.Package:
		return nil
	case bound[0].Kind == link.Library && catalog.MasksItself(bound[0].Name):
		return inside(key{kind: sealed}, named)
	case bound[0].Kind == link.Library && isOtherToken(strings.Join(bound[0].Name, "_")):
		return nil
	}
	return named
}

// as prints a value in a form. It drops what that form does not show, and tells
// each object its form unless it was printed before.
func (r *frame) as(form catalog.Form, flows []flow) (kept []flow) {
	for _, f := range flows {
		if slices.ContainsFunc(f.keys, func(k key) bool { return !r.shows(k, f, form) }) {
			continue
		}
		if slices.ContainsFunc(f.keys, key.isGuarded) {
			f.keys = slices.Clone(f.keys)
			for i := range f.keys {
				f.keys[i] = key{name: f.keys[i].name}
			}
		}
		if f.form == "" && (f.isObject() || f.isWhole()) {
			f.form = form
		}
		kept = append(kept, f)
	}
	return kept
}

// rendered is a value as text.
func (r *frame) rendered(form catalog.Form, flows []flow) []flow { return flattened(r.as(form, flows)) }

// shows reports whether a form prints the flow under a key.
func (r *frame) shows(k key, f flow, form catalog.Form) bool {
	switch {
	case k.kind == wrapped:
		return form == catalog.Sent
	case k.kind != open:
		return false
	case k.owner.File != nil:
		return r.printsField(k.owner, k.name, f, form)
	}
	// JavaScript makes "[object Object]" of a record.
	isItem := k.name != "" && spell.IsDigit(k.name[0])
	return r.Family != catalog.JavaScript || form != catalog.Text || isItem
}

// printed prints a value, and replaces each object with the fields that it shows.
func (r *frame) printed(form catalog.Form, flows []flow) []flow {
	return r.expanded(r.as(form, flows), 0)
}

func (a *analysis) expanded(flows []flow, level int) (all []flow) {
	for _, f := range flows {
		if !f.isObject() {
			all = append(all, f)
			continue
		}
		for _, g := range a.shownBy(printing{f.object, f.form, level}) {
			if g.field == content {
				g.field, g.steps = f.field, nil
			}
			if g.field != "" && !a.isOmitted(g, f.omitted) {
				g.keys, g.masks, g.steps = slices.Concat(f.keys, g.keys), slices.Concat(g.masks, f.masks), joined(f.steps, g.steps)
				g.guess, g.to = g.guess || f.guess, f.to
				all = append(all, g)
			}
		}
	}
	return distinct(all)
}

func (a *analysis) isOmitted(f flow, omitted []string) bool {
	return slices.ContainsFunc(omitted, func(name string) bool {
		if f.isKeyed() {
			return slices.ContainsFunc(f.keys, func(k key) bool { return spell.Same(k.name, name) })
		}
		return slices.ContainsFunc(a.fieldsNamed(name), func(named flow) bool { return named.field == f.field })
	})
}

// A printing is a type in a form, inside some other objects.
type printing struct {
	t     link.Ref
	form  catalog.Form
	level int
}

// shownBy returns the fields that an object of a type shows.
func (a *analysis) shownBy(p printing) []flow {
	shown, known := a.shown[p]
	if known {
		return shown
	}
	a.shown[p] = nil
	if p.level < deepestObject {
		a.shown[p] = distinct(a.expanded(a.shownDirectly(p), p.level+1))
	} else {
		a.shown[p] = a.shownAtAnyDepth(p)
	}
	return a.shown[p]
}

// shownDirectly returns the fields and the other objects that an object of a type shows.
func (a *analysis) shownDirectly(p printing) (shown []flow) {
	methods := a.printers(p.t, p.form)
	switch {
	case len(methods) > 0:
		for _, method := range methods {
			shown = append(shown, a.printedBy(method, p)...)
		}
		return shown
	case a.isScalar(p.t) && a.showsFields(p.t, p.form):
		return []flow{{field: content}}
	}
	return a.fieldsShown(p)
}

// shownAtAnyDepth guesses at the fields of an object that lies deep inside others, where
// some printers stop. It looks at each type once.
func (a *analysis) shownAtAnyDepth(p printing) (fields []flow) {
	seen := map[link.Ref]bool{p.t: true}
	for pending := []link.Ref{p.t}; len(pending) > 0; pending = pending[1:] {
		for _, f := range a.shownDirectly(printing{pending[0], p.form, p.level}) {
			if f.isField() {
				fields = append(fields, f)
			} else if f.isObject() && !seen[f.object] {
				seen[f.object], pending = true, append(pending, f.object)
			}
		}
	}
	return distinct(each(fields, func(f *flow) { f.guess = true }))
}

// printedBy returns what a method such as toString returns, or writes to its first parameter.
func (a *analysis) printedBy(method link.Ref, p printing) []flow {
	a.linker.Enter(method)
	r, s := a.frame(method.File, deepestCall/2), method.Scope()
	held := r.returnedBy(method.Index, shown)
	if len(s.Params) > 0 {
		held = append(held, r.at(method.Index, s.End, func() []flow { return r.variable(s.Params[0]) })...)
	}
	held = where(r.as(p.form, held), func(f flow) bool { return !f.isParam() && (f.object != p.t || f.form != p.form) })
	header := summary.Span{Line: s.Line, EndLine: s.Line}
	return through(r.step(header, method.Index, "prints it in", s.Name), held)
}

// fieldsShown returns what the fields of a type hold, where it has no method to print it.
func (a *analysis) fieldsShown(p printing) (all []flow) {
	for _, field := range a.printedFields(p.t, p.form) {
		def, r := field.Def(), a.frame(field.File, deepestCall)
		held := a.linker.Held(link.Entity{Kind: link.Variable, Ref: field})
		named := a.fieldsIn(p.t.Scope().Name, def.Name)
		if len(named) == 0 && p.form.IsSerial() {
			named = a.fieldsNamed(serialName(field, p.form))
		}
		if len(named) == 0 && a.wrapsContent(field) && len(objectsOf(held)) == 0 {
			named = []flow{{field: content}}
		}
		flows := typed(named, held)
		if def.Pointer && !p.form.IsSerial() && field.File.Family == catalog.Go {
			// fmt prints a pointer inside a struct as an address.
			flows = where(flows, func(f flow) bool { return f.isObject() && len(a.printers(f.object, p.form)) > 0 })
		}
		all = append(all, under(def.Name, through(r.step(def.Span, def.Scope, "prints the field", def.Name), r.as(p.form, flows)))...)
	}
	return all
}

// printsField reports whether an object shows a flow that was put in one of its fields.
func (r *frame) printsField(t link.Ref, name string, f flow, form catalog.Form) bool {
	methods := r.printers(t, form)
	if len(methods) == 0 {
		return slices.ContainsFunc(r.printedFields(t, form), func(field link.Ref) bool { return spell.Same(field.Def().Name, name) })
	}
	isNamed := len(r.fieldsNamed(name)) > 0
	if isNamed || isContent(name) {
		return slices.ContainsFunc(r.shownBy(printing{t: t, form: form}), func(g flow) bool {
			return len(g.masks) == 0 && (g.field == f.field || g.field == content || f.isParam())
		})
	}
	mentions := false
	for _, method := range methods {
		r.linker.Enter(method)
		r.frame(method.File, deepestCall).visit(method.Index, func(v summary.Value) {
			isName := v.Kind == summary.Member || v.Kind == summary.Symbol
			mentions = mentions || isName && spell.Same(v.Text, name)
		})
	}
	return mentions
}
