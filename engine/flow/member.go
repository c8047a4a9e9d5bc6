package flow

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func sameName(a, b string) bool { return a == b || spell.Hash(a) == spell.Hash(b) }

// access evaluates a.name and a["name"].
func (e *Evaluator) access(at Frame, v summary.Value, name string) []Value {
	f, owner := at.File, v.Parts[0]
	if found := e.platformMember(at, v); found != nil {
		return found
	}
	objects := e.Eval(at, owner)
	found := Each(objects, func(object Value) []Value { return e.Member(object, name) })
	if slices.ContainsFunc(found, func(v Value) bool { return v.Definite() && v.Form != Library }) || owner.Kind == summary.Self {
		return withoutAbsent(found)
	}
	// What seemed a library's may be a name in full from one of the project's namespaces.
	if v.Kind == summary.Member && slices.ContainsFunc(objects, Value.mayBeNamespace) {
		if declared := e.Declarations(f, at.Scope, v); len(declared) > 0 && declared[0].IsOurs() {
			return e.declared(at, declared, name)
		}
	}
	// An object that we know nothing of may still have its field set in this file.
	target := f.Dotted(owner)
	defs := defsNamed(e.Linker, f, name, func(def *summary.Def) bool {
		return def.Kind == summary.Field && def.Name == name && f.Dotted(def.Target) == target
	})
	if len(defs) > 0 && !strings.Contains(target, link.Opaque) {
		if set := e.either(e.definitions(Frame{File: f}, defs)); len(set) > 0 {
			return set
		}
	}
	return found
}

func (v Value) mayBeNamespace() bool { return v.Form == Library && v.holder.File == nil }

// platformMember evaluates a member such as process.env, and is nil for any other.
func (e *Evaluator) platformMember(at Frame, v summary.Value) []Value {
	if v.Kind != summary.Member || !e.Table(at.File).Knows(v.Text, ambientRoles...) {
		return nil
	}
	for _, entity := range e.Declarations(at.File, at.Scope, v) {
		if found := e.ambient(at.File, entity.Name); found != nil {
			return found
		}
	}
	return nil
}

// Member reads a field, method or entry of an object.
func (e *Evaluator) Member(object Value, name string) []Value {
	return e.step(name, func() []Value { return e.memberOf(object, name) })
}

func (e *Evaluator) memberOf(object Value, name string) []Value {
	switch object.Form {
	case Text:
		return partOfURL(object, name)
	case Setting:
		return []Value{object.below(name)}
	case Record:
		if catalog.IsCopy(name) {
			return []Value{object}
		}
		return e.entryOf(object, name)
	case List:
		return []Value{object}
	case Instance, Class:
		return e.field(object, name)
	case Function:
		return Each(e.invoke(object, nil, object.at), func(result Value) []Value { return e.Member(result, name) })
	case Module:
		return e.moduleMember(object, name)
	case Library:
		return e.libraryMember(object, name)
	case Unset:
		if object.Configured {
			return []Value{object}
		}
		return []Value{{Form: Unset}}
	}
	return object.lost(name)
}

// moduleMember prefers a field of what a module exports as a whole to a name that it may keep to itself.
func (e *Evaluator) moduleMember(module Value, name string) []Value {
	isNoField := func(v Value) bool { return v.Form == Unset && !v.Configured }
	fields := Without(Each(e.exported(*module.module), func(whole Value) []Value { return e.Member(whole, name) }), isNoField)
	if slices.ContainsFunc(fields, Value.isInformative) {
		return fields
	}
	declared := e.Export(*module.module, name)
	if len(declared) > 0 && declared[0].Kind != link.Picked {
		return e.declared(Frame{File: e.Header(module.module.Target)}, declared, name)
	}
	if len(fields) > 0 {
		return fields
	}
	return module.lost(name)
}

func (e *Evaluator) libraryMember(object Value, name string) []Value {
	found := e.assigned(object, name)
	if arg, ok := Argument(object.parts, name); ok && object.built {
		found = append(found, e.Eval(object.at, arg)...)
	}
	if len(found) > 0 {
		return e.either(found)
	}
	if catalog.IsSpelling(name) && len(e.mutationsOf(object.holder)) > 0 {
		return []Value{object} // a builder's text has the address that its fields were given
	}
	return []Value{{
		Form: Library, Names: link.Extend(object.Names, name), Qualified: link.Extend(object.Qualified, name),
		Client: object.Client, Chain: e.chained(object.Chain, name), ofSettings: object.ofSettings,
	}}
}

// entryOf reads a record. A later key or spread overrides an earlier one.
func (e *Evaluator) entryOf(object Value, name string) []Value {
	found := e.assigned(object, name)
	var doubt []Value
	for _, part := range slices.Backward(object.parts) {
		if part.Key != "" {
			if sameName(part.Key, name) {
				return e.either(append(found, e.Eval(object.at, part)...))
			}
			continue
		}
		spread := Each(e.Eval(object.at, part), func(v Value) []Value { return e.Member(v, name) })
		if anyDefinite(spread) {
			return e.either(append(found, spread...))
		}
		doubt = append(doubt, spread...)
	}
	if found = append(found, doubt...); len(found) == 0 {
		return []Value{{Form: Unset, Names: []string{name}}}
	}
	return e.either(found)
}
