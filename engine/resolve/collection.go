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
