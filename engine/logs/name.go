package logs

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// fieldsNamed returns the forbidden fields that a name stands for.
func (r *reader) fieldsNamed(name string) []flow {
	named, known := r.fieldsByName[name]
	if !known && name != "" {
		words := wordsOf(name)
		for _, f := range r.fields {
			if f.namedBy(words) {
				named = append(named, flow{field: f.name})
			}
		}
		named = slices.Clip(named)
		r.fieldsByName[name] = named
	}
	return named
}

// fieldsOf is fieldsNamed for a member, which a field such as card.number names
// together with its owner.
func (r *reader) fieldsOf(owner summary.Value, name string) []flow {
	named := r.fieldsNamed(name)
	if len(named) > 0 && isAboutFields(r.Name(owner)) {
		return nil
	}
	for _, f := range r.fields {
		if f.owner != "" && len(named) == 0 && f.namedBy(wordsOf(r.Name(owner)+"."+name)) {
			return []flow{{field: f.name}}
		}
	}
	return named
}

func (r *reader) symbol(v summary.Value) []flow {
	if defs := r.definitions(v); len(defs) == 1 && r.Defs[defs[0]].Kind == summary.Global {
		return r.variable(defs[0])
	}
	if r.isMention("", v) {
		return nil
	}
	if named := r.fieldsNamed(v.Text); len(named) > 0 || r.Language != "Ruby" {
		return named
	}
	return r.computed(v.Text)
}

func (r *reader) member(v summary.Value) []flow {
	owner := v.Parts[0]
	if named := r.fieldsOf(owner, v.Text); len(named) > 0 && !isInquiry(v.Text) {
		if r.isMention(r.Name(owner), v) {
			return nil
		}
		return named
	}
	if owner.Kind == summary.Self {
		return r.ownField(v.Text)
	}
	held := r.flows(owner, stored)
	switch {
	case len(held) == 0:
		return nil
	case isInquiry(v.Text):
		return selected(v.Text, inRecords(held))
	case r.Language == "Ruby" && (isCarrier(v.Text) || spell.FirstWord(v.Text) == "to"): // a call without parentheses
		return r.masked(flattened(held), v)
	}
	return r.masked(attribute(v.Text, held), v)
}

// ownField returns what the function that logs last put in a field of its object,
// or else what any method of the class puts there.
func (r *reader) ownField(name string) []flow {
	for _, i := range slices.Backward(r.outer[name]) {
		if def := r.Defs[i]; def.Scope == r.now.scope && def.End <= r.now.offset {
			return r.variable(i)
		}
	}
	held := r.computed(name)
	for _, i := range r.outer[name] {
		if def := r.Defs[i]; def.Scope != r.now.scope && def.Target.Kind == summary.Self && r.areSiblings(def.Scope, r.now.scope) {
			held = append(held, r.variable(i)...)
		}
	}
	return distinct(slices.DeleteFunc(held, func(f flow) bool { return f.field == "" }))
}

func (r *reader) areSiblings(a, b int) bool {
	return r.Scopes[a].Parent == r.Scopes[b].Parent && r.Scopes[a].Owner == r.Scopes[b].Owner
}

// computed returns what a method without parameters gives, where it is read as a property.
func (r *reader) computed(name string) (all []flow) {
	for _, function := range r.functions[name] {
		if scope := r.Scopes[function]; scope.Params == nil && spell.Among(" Python Ruby ", r.Language) {
			all = append(all, r.returnedBy(function)...)
		}
	}
	return all
}

// isMention reports a name that speaks of a field and does not hold it: a
// constant, or a flag.
func (r *reader) isMention(owner string, v summary.Value) bool {
	defs := r.definitions(v)
	text, constant := r.literal(v)
	return isConstantName(owner, v.Text) || isCase(r.Language, owner, v.Text) || len(defs) == 1 && isBoolean(r.Defs[defs[0]].Type) ||
		constant && strings.ToUpper(v.Text) == v.Text && !isSample(summary.Value{Kind: summary.Literal, Text: text})
}

// constantName returns the name of a constant whose text is in another file,
// such as TAX_ID or Columns.TAX_ID, and "" for any other value.
func (r *reader) constantName(v summary.Value) string {
	if v.Kind == summary.Symbol && strings.ToUpper(v.Text) == v.Text || v.Kind == summary.Member && isConstantName(r.Name(v.Parts[0]), v.Text) {
		return v.Text
	}
	return ""
}

func (r *reader) index(v summary.Value, u use) []flow {
	if len(v.Parts) < 2 {
		return r.anyOf(v.Parts, u)
	}
	key, isText := r.literal(v.Parts[1])
	if !isText {
		key = r.constantName(v.Parts[1])
	}
	if named := r.fieldsOf(v.Parts[0], key); len(named) > 0 && spell.IsKey(key) {
		return named
	}
	if v.Parts[1].Kind == summary.Constant && !strings.HasPrefix(v.Parts[1].Text, "-") {
		key = v.Parts[1].Text
	}
	return selected(key, r.flows(v.Parts[0], stored))
}

func (r *reader) isField(text string) bool { return spell.IsKey(text) && len(r.fieldsNamed(text)) > 0 }
