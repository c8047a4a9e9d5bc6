package resolve

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// access evaluates a.name and a["name"].
func (e *evaluator) access(at frame, v summary.Value, name string) []value {
	u := at.unit
	if v.Kind == summary.Member {
		if found := e.ambient(u, u.qualify(v, at.scope)); found != nil {
			return found
		}
		if imported, ok := u.imports[u.Dotted(v)]; ok { // a module that is imported by its dotted name
			return e.imported(u, imported)
		}
	}
	found := each(e.eval(at, v.Parts[0]), func(object value) []value { return e.member(object, name) })
	if slices.ContainsFunc(found, func(v value) bool { return v.definite() && v.form != library }) || v.Parts[0].Kind == summary.Self {
		return withoutAbsent(found)
	}
	// An object that we know nothing of may still have its field set in this file.
	target := u.Dotted(v.Parts[0])
	if defs := u.defsNamed(name, func(def summary.Def) bool {
		return def.Kind == summary.Field && def.Name == name && u.Dotted(def.Target) == target
	}); len(defs) > 0 && !strings.Contains(target, opaque) {
		if set := e.either(e.definitions(frame{unit: u}, defs)); len(set) > 0 {
			return set
		}
	}
	return found
}

// member reads a field, method or entry of an object.
func (e *evaluator) member(object value, name string) []value {
	if !e.spend() {
		return unknownNamed(name)
	}
	e.depth++
	values := e.memberOf(object, name)
	e.depth, e.left = e.depth-1, e.left-len(values)/2
	return values
}

func (e *evaluator) memberOf(object value, name string) []value {
	switch object.form {
	case text:
		return partOfURL(object, name)
	case setting:
		return []value{object.below(name)}
	case record:
		if catalog.NamesCopy(name) {
			return []value{object}
		}
		return e.entryOf(object, name)
	case list:
		return []value{object}
	case instance, class:
		return e.field(object, name)
	case function:
		return each(e.invoke(object, nil, object.at), func(result value) []value { return e.member(result, name) })
	case module:
		if found := e.inModule(e.holding(object.at.unit, object.files, name), name); len(found) > 0 {
			return found
		}
	case library:
		return e.libraryMember(object, name)
	case unset:
		if object.configured {
			return []value{object}
		}
		return []value{{form: unset}}
	}
	return unknownNamed(extend(object.names, name)...)
}

func (e *evaluator) libraryMember(object value, name string) []value {
	found := e.assigned(object, name)
	if arg, ok := argument(object.parts, name); ok && object.built {
		found = append(found, e.eval(object.at, arg)...)
	}
	if len(found) > 0 {
		return e.either(found)
	}
	if catalog.NamesSpelling(name) && len(mutationsOf(object.holder)) > 0 {
		return []value{object} // a builder's text has the address that its fields were given
	}
	return []value{{form: library, names: extend(object.names, name), qualified: extend(object.qualified, name), client: object.client}}
}

// entryOf reads a record. A later key or spread overrides an earlier one.
func (e *evaluator) entryOf(object value, name string) []value {
	found := e.assigned(object, name)
	var doubt []value
	for _, part := range slices.Backward(object.parts) {
		if part.Key == "" {
			spread := each(e.eval(object.at, part), func(v value) []value { return e.member(v, name) })
			if anyDefinite(spread) {
				return e.either(append(found, spread...))
			}
			doubt = append(doubt, spread...)
		} else if catalog.Fold(part.Key) == catalog.Fold(name) {
			return e.either(append(found, e.eval(object.at, part)...))
		}
	}
	if found = append(found, doubt...); len(found) == 0 {
		return []value{{form: unset, names: []string{name}}}
	}
	return e.either(found)
}

// self is the receiver: the one that the call was made on, or any of its type.
func (e *evaluator) self(at frame) []value {
	if self := e.boundSelf(at); self != nil {
		return []value{*self}
	}
	u := at.unit
	owner := u.ownerOf(at.scope)
	var found []value
	for _, t := range e.typesNamed(u, owner) {
		found = append(found, value{form: instance, scope: t, names: []string{owner}})
	}
	if len(found) == 0 {
		return []value{u.literalAround(at.scope)}
	}
	return found
}

// literalAround is the record that a method is written in. Failing that, the
// receiver's fields are those that the file sets.
func (u *unit) literalAround(scope int) value {
	for _, def := range u.Defs {
		if def.Value.Kind == summary.Record && slices.ContainsFunc(def.Value.Parts, func(part summary.Value) bool {
			return part.Kind == summary.Function && u.encloses(part.Ref, scope)
		}) {
			return value{form: record, parts: def.Value.Parts, at: frame{unit: u, scope: def.Scope}}
		}
	}
	return value{form: instance, scope: ref{u, 0}}
}

func (e *evaluator) boundSelf(at frame) *value {
	for b := at.bound; b != nil; b = b.outer {
		if b.self != nil && b.function.unit == at.unit && at.unit.encloses(b.function.index, at.scope) {
			return b.self
		}
	}
	return nil
}
