package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (e *evaluator) index(at frame, v summary.Value) []value {
	if len(v.Parts) < 2 {
		return []value{{}}
	}
	if key := v.Parts[1]; key.Kind == summary.Literal {
		return e.access(at, v, key.Text)
	}
	return each(e.eval(at, v.Parts[0]), func(object value) []value {
		if blank(v.Parts[1]) {
			return e.items(object)
		}
		return e.entry(object, e.eval(at, v.Parts[1]))
	})
}

// entry reads an object at a computed key. An unknown key may be any, and so
// may the name of an environment, since every one of them is taken to be deployed.
func (e *evaluator) entry(object value, keys []value) []value {
	return each(each(keys, e.texts), func(key value) []value {
		position, err := strconv.Atoi(key.text)
		switch {
		case key.form != text || strings.Contains(key.text, hole) || key.names != nil && catalog.NamesEnvironment(key.text):
			return each(e.unwrapped(object), e.items)
		case err != nil:
			return e.member(object, key.text)
		case object.form == list && position >= 0 && position < len(object.parts):
			return e.eval(object.at, object.parts[position])
		case position == 0: // the first of several results, or of a split
			return []value{object}
		}
		return unknownNamed(object.names...)
	})
}

// items are all that a collection holds, but for the section that tests use.
func (e *evaluator) items(object value) []value {
	switch {
	case object.form == list || object.form == record:
		var found []value
		for i, part := range object.parts {
			if part.Key != "test" {
				found = append(found, through(trail{pick: pick{object.at.unit, len(object.parts), i}}, e.eval(object.at, part))...)
			}
		}
		return append(found, e.assigned(object, "")...)
	case object.form == library:
		if found := e.assigned(object, ""); len(found) > 0 {
			return found
		}
	case object.form == setting && len(object.names) == 0:
		return []value{{}}
	case object.form == setting && object.name() != settings.Any:
		return []value{object.below(settings.Any)}
	}
	return []value{object}
}

// view evaluates a call that lists a map's keys, its values, or both in pairs.
func (e *evaluator) view(u use) []value {
	operand := e.operand(u, u.At)
	if operand == nil {
		return nil
	}
	return each(each(operand(), e.unwrapped), func(object value) []value {
		if object.form != record {
			return slices.DeleteFunc([]value{object}, func(v value) bool { return v.form != list && v.form != setting })
		}
		object.form, object.parts = list, slices.Clone(object.parts)
		for i, part := range object.parts {
			switch key := (summary.Value{Kind: summary.Literal, Text: part.Key}); u.Role {
			case catalog.Keys:
				object.parts[i] = key
			case catalog.Pairs:
				object.parts[i] = summary.Value{Kind: summary.List, Parts: []summary.Value{key, part}}
			}
		}
		return []value{object}
	})
}

// lookUpEntry evaluates a call such as get(key, default) on a map or on settings.
func (e *evaluator) lookUpEntry(u use) []value {
	if object := e.operand(u, u.Base); object != nil {
		u.Row = &catalog.Row{At: u.At, Default: u.Default}
		return each(object(), func(v value) []value { return e.lookUpEntry(u.on(v)) })
	}
	if u.receiver == nil || u.receiver.client != nil {
		return nil
	}
	object, key := *u.receiver, e.operand(u, u.At)
	switch {
	case key == nil && object.form != library && object.form != instance:
		return []value{object}
	case key == nil:
		return nil
	case !object.definite() && !object.configured || object.form == library:
		return e.foreignEntry(u, object, key)
	}
	return e.orDefault(e.entry(object, key()), u)
}

// foreignEntry reads an object that the project does not define. It may be a
// container that is asked for a type, or settings, or no map at all.
func (e *evaluator) foreignEntry(u use, object value, key piece) []value {
	first, _ := u.expression("0")
	if first.Kind == summary.Symbol && u.at.unit.isImported(first.Text) && len(e.typesNamed(u.at.unit, first.Text)) > 0 {
		return e.instanceFor(u)
	}
	switch {
	case first.Kind != summary.Literal && len(mutationsOf(object.holder)) == 0 || catalog.ShowsAddress(first.Text):
		return nil
	case slices.ContainsFunc(object.names, catalog.NamesSettings):
		object = value{names: object.names}
	case catalog.NamesVariable(first.Text) && len(mutationsOf(object.holder)) == 0:
		object = wholeSettings(catalog.Settings)
	}
	return e.orDefault(e.entry(object, key()), u)
}
