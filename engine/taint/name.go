package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// fieldsNamed returns the fields that a name stands for.
func (a *analysis) fieldsNamed(name string) []flow {
	named, known := a.fieldsByName[name]
	if !known {
		for _, field := range a.Named(name) {
			named = append(named, flow{field: field})
		}
		named = slices.Clip(named)
		a.fieldsByName[name] = named
	}
	return named
}

// fieldsIn is fieldsNamed for a member, which a field such as card.number names
// together with its owner.
func (a *analysis) fieldsIn(owner, name string) []flow {
	named := a.fieldsNamed(name)
	for _, f := range a.fields {
		if f.owner != "" && len(named) == 0 && f.namedBy(wordsOf(owner+"."+name)) {
			return []flow{{field: f.name}}
		}
	}
	return named
}

func (r *frame) fieldsOf(owner summary.Value, name string) []flow {
	named := r.fieldsIn(r.Name(owner), name)
	if len(named) > 0 && isAboutFields(r.origin(owner)) {
		return nil
	}
	return named
}

func (r *frame) symbol(v summary.Value) []flow {
	found := r.declarations(v)
	if isGlobal(found) {
		return append(r.declared(found), r.readFrom(root{name: v.Text})...)
	}
	if named := r.fieldsNamed(v.Text); len(named) > 0 {
		return r.asDeclared(named, "", v.Text, found)
	}
	return slices.Concat(r.ownField(v.Text, found), r.readFrom(root{name: v.Text}), r.writtenOut(v, found))
}

// writtenOut returns what a call puts in a variable that C# declares in an argument, as in
// TryGetValue("key", out var v): the key's field and the map's item, or an object of the parameter's type.
func (r *frame) writtenOut(v summary.Value, found []link.Entity) (held []flow) {
	if r.Family != catalog.CSharp || slices.ContainsFunc(found, link.Entity.IsOurs) {
		return nil
	}
	for _, i := range r.bodies[r.now.scope].calls {
		call := &r.Calls[i]
		position := slices.IndexFunc(call.Args, func(arg summary.Value) bool { return arg.Kind == summary.Symbol && arg.Text == v.Text })
		if position < 0 {
			continue
		}
		if call.Callee.Text == "TryGetValue" && position == 1 {
			item := summary.Value{Kind: summary.Index, Parts: []summary.Value{call.Callee.Owner(), {}}}
			held = slices.Concat(held, r.fieldsNamed(r.keyOf(call.Args[0])), objectsOf(r.linker.Bind(r.File, call.Scope, item)))
		}
		for _, function := range r.called(i, link.Function) {
			if params := function.Scope().Params; position < len(params) {
				held = append(held, objectsOf(r.linker.Held(link.Entity{Kind: link.Variable, Ref: link.Ref{File: function.File, Index: params[position]}}))...)
			}
		}
	}
	return held
}

func (r *frame) self() []flow {
	objects := objectsOf(r.linker.Self(r.File, r.now.scope))
	if len(objects) == 1 && r.isScalar(objects[0].object) {
		return []flow{{field: content}}
	}
	// A method may blank a field of its own copy before it prints that.
	for _, i := range r.bodies[r.now.scope].defs {
		if def := &r.Defs[i]; def.Target.Root().Kind == summary.Self && def.End <= r.now.offset && !r.isOpaque(def.Value, deepestValue) {
			objects = without(def.Name, objects)
		}
	}
	return objects
}

func (r *frame) member(v summary.Value) []flow {
	owner, found := v.Owner(), r.declarations(v)
	if isGlobal(found) {
		return r.declared(found)
	}
	if named := r.fieldsOf(owner, v.Text); len(named) > 0 && !isInquiry(v.Text) {
		return r.asDeclared(named, r.Name(owner), v.Text, found)
	}
	if owner.Kind == summary.Self && !listsFields(v.Text) {
		return append(r.ownField(v.Text, found), r.readFrom(root{name: r.Dotted(v)})...)
	}
	held := r.flows(owner, stored)
	if len(held) == 0 {
		return r.declared(ofTypes(found))
	}
	if listsFields(v.Text) {
		return r.as(catalog.JSON, held)
	}
	if r.Family == catalog.Ruby && (isCarrier(v.Text) || spell.FirstWord(v.Text) == "to") { // a call without brackets
		return r.masked(append(r.attribute(v.Text, where(held, flow.isKeyed)), r.passedOn("", v.Text, held)...), v)
	}
	return r.masked(r.attribute(v.Text, held), v)
}

func isGlobal(found []link.Entity) bool {
	return len(found) > 0 && found[0].Kind == link.Variable && found[0].Def().Kind == summary.Global
}

// ofTypes leaves out the values that methods give to a field, which hold for the
// object that runs them, and need not for another.
func ofTypes(found []link.Entity) []link.Entity {
	return slices.DeleteFunc(slices.Clone(found), func(e link.Entity) bool {
		return e.Kind == link.Variable && e.File.IsFunction(e.Def().Scope)
	})
}

// declared returns what some globals, fields and properties hold.
func (r *frame) declared(found []link.Entity) (all []flow) {
	for _, e := range found {
		switch {
		case e.Kind == link.Variable && e.File == r.File:
			r.linker.Enter(r.ref(e.Def().Scope))
			all = append(all, r.variable(e.Index)...)
		case e.Kind == link.Variable:
			if other := r.enter(link.Ref{File: e.File, Index: e.Def().Scope}); other != nil {
				all = append(all, other.at(e.Def().Scope, e.Def().End, func() []flow { return other.variable(e.Index) })...)
			}
		case e.Kind == link.Function && isProperty(e.Ref):
			if other := r.enter(e.Ref); other != nil {
				all = append(all, other.returnedBy(e.Index, stored)...)
			}
		}
	}
	return distinct(where(all, func(f flow) bool { return !f.isParam() && f.field != content }))
}

// isProperty reports a method that is called by naming it.
func isProperty(method link.Ref) bool {
	s := method.Scope()
	isDecorated := method.File.Family == catalog.Python && len(s.Annotations) > 0
	return len(s.Params) == 0 && (method.File.Family == catalog.Ruby || isDecorated)
}

// ownField returns what this function last put in a field of its object, or else
// what any method of the type puts there.
func (r *frame) ownField(name string, found []link.Entity) []flow {
	for _, i := range slices.Backward(r.bodies[r.now.scope].defs) {
		if def := &r.Defs[i]; def.Name == name && def.Target.Kind == summary.Self && def.End <= r.now.offset {
			return r.variable(i)
		}
	}
	held := append(r.declared(found), r.givenInLiterals(name)...)
	if len(found) > 0 && found[0].Kind == link.Variable && r.wrapsContent(found[0].Ref) {
		held = append(held, flow{field: content})
	}
	return held
}

// givenInLiterals returns what the judged file's literals of the receiver's type put in a field. Go and Rust have no other constructors.
func (r *frame) givenInLiterals(field string) (held []flow) {
	self := r.linker.Self(r.File, r.now.scope)
	if r.File != r.judged || r.Scopes[r.OutermostFunction(r.now.scope)].Owner == "" || len(self) != 1 {
		return nil
	}
	for _, i := range r.literals[field] {
		if call := &r.Calls[i]; slices.Contains(r.called(i, link.Type), self[0].Ref) {
			given := where(r.result(i, stored), func(f flow) bool { return f.isKeyed() && f.field != "" })
			held = append(held, through(r.step(call.Span, call.Scope, "sets", field), r.selected(field, given))...)
		}
	}
	return held
}

// asDeclared narrows the fields that a name spells by what the name is declared as.
// A constant, a flag or a type only speaks of a field.
func (r *frame) asDeclared(named []flow, owner, name string, found []link.Entity) []flow {
	if !slices.ContainsFunc(found, link.Entity.IsOurs) {
		if isConstantName(owner, name) || isCase(r.Language, owner, name) {
			return nil
		}
		return named
	}
	var held []link.Entity
	for _, e := range found {
		if e.Kind == link.Variable && isMention(e.Def()) || e.Kind == link.Function && isBoolean(e.Scope().Type) {
			return nil
		}
		held = append(held, r.linker.Held(e)...)
	}
	return typed(named, held)
}

// isMention reports a flag, a named constant or a case of an enum.
func isMention(def *summary.Def) bool {
	if isBoolean(def.Type) || isFlag(def.Value) {
		return true
	}
	isLiteral := def.Value.Kind == summary.Literal && !isSample(def.Value) || def.Value.Kind == summary.List
	return spell.IsCapitalised(def.Name) && (isLiteral || def.Type == "" && def.Value.Kind == summary.Constant)
}

func isFlag(v summary.Value) bool {
	return v.Kind == summary.Constant && spell.Among(" true false ", strings.ToLower(v.Text))
}

// keyOf returns the text of a key, or the name of a library's constant such as Columns.TAX_ID.
func (r *frame) keyOf(v summary.Value) string {
	if text, ok := r.literal(v); ok {
		return text
	}
	if v.Kind == summary.Symbol && isUpper(v.Text) || v.Kind == summary.Member && isConstantName(r.Name(v.Owner()), v.Text) {
		return v.Text
	}
	return ""
}

func (r *frame) index(v summary.Value, u use) []flow {
	if len(v.Parts) < 2 {
		return r.anyOf(v.Parts, u)
	}
	if v.Parts[1].Kind == summary.Unknown && v.Parts[1].Text == summary.KeyOperand {
		return nil
	}
	name := r.keyOf(v.Parts[1])
	if named := r.fieldsOf(v.Parts[0], name); len(named) > 0 && spell.IsKey(name) {
		return named
	}
	if isMetadata(name) { // secret["Name"] is as secret.Name, and tax_ids["DE"] is still a tax id
		return r.attribute(name, r.flows(v.Parts[0], stored))
	}
	if v.Parts[1].Kind == summary.Constant && !strings.HasPrefix(v.Parts[1].Text, "-") {
		name = v.Parts[1].Text
	}
	return r.selected(name, r.flows(v.Parts[0], stored))
}
