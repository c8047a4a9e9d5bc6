package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (e *Evaluator) index(at Frame, v summary.Value) []Value {
	if len(v.Parts) < 2 {
		return []Value{{}}
	}
	key := v.Parts[1]
	if key.Kind == summary.Literal {
		return e.access(at, v, key.Text)
	}
	return Each(e.Eval(at, v.Parts[0]), func(object Value) []Value {
		if key.IsBlank() {
			return e.items(object)
		}
		return e.entry(object, e.Eval(at, key))
	})
}

// entry reads an object at a computed key. An unknown key may be any, and so
// may the name of an environment, since every one of them is taken to be deployed.
func (e *Evaluator) entry(object Value, keys []Value) []Value {
	return Each(Each(keys, e.Texts), func(key Value) []Value {
		position, err := strconv.Atoi(key.Text)
		switch {
		case key.Form != Text || strings.Contains(key.Text, hole) || key.Names != nil && catalog.IsEnvironment(key.Text):
			return Each(e.unwrapped(object), e.items)
		case err != nil:
			return e.Member(object, key.Text)
		case object.Form == List && position >= 0 && position < len(object.parts):
			return e.Eval(object.at, object.parts[position])
		case position == 0: // the first of several results, or of a split
			return []Value{object}
		}
		return unknownNamed(object.Names...)
	})
}

// AnyKey stands in a setting's key for each item of a list or a map.
const AnyKey = "*"

// shortTable is the most items that code is taken to use each of in the same way.
const shortTable = 24

// items are all that a collection holds, but for the section that tests use.
func (e *Evaluator) items(object Value) []Value {
	switch {
	case object.Form == List || object.Form == Record:
		var found []Value
		for i, part := range object.parts {
			if part.Key != "test" {
				item := Trail{pick: pick{object.at.File, int32(len(object.parts)), int32(i)}, InLongTable: len(object.parts) > shortTable}
				found = append(found, Through(item, e.Eval(object.at, part))...)
			}
		}
		return append(found, e.assigned(object, "")...)
	case object.Form == Library:
		if found := e.assigned(object, ""); len(found) > 0 {
			return found
		}
	case object.Form == Setting && len(object.Names) == 0:
		return []Value{{}}
	case object.Form == Setting && object.Name() != AnyKey:
		return []Value{object.below(AnyKey)}
	}
	return []Value{object}
}

// view evaluates a call that lists a map's keys, its values, or both in pairs.
func (e *Evaluator) view(u *Use) []Value {
	operand := e.Operand(u, u.At...)
	if operand == nil {
		return nil
	}
	return Each(Each(operand(), e.unwrapped), func(object Value) []Value {
		if object.Form == List || object.Form == Setting {
			return []Value{object}
		}
		if object.Form != Record {
			return nil
		}
		object.Form, object.parts = List, slices.Clone(object.parts)
		for i, part := range object.parts {
			switch key := (summary.Value{Kind: summary.Literal, Text: part.Key}); u.Role {
			case catalog.Keys:
				object.parts[i] = key
			case catalog.Pairs:
				object.parts[i] = summary.Value{Kind: summary.List, Parts: []summary.Value{key, part}}
			}
		}
		return []Value{object}
	})
}

// lookUpEntry evaluates a call such as get(key, default) on a map or on settings.
func (e *Evaluator) lookUpEntry(u *Use) []Value {
	if objects := e.Operand(u, u.Base...); objects != nil {
		plain := *u
		plain.Row = &catalog.Row{At: u.At, Default: u.Default}
		return Each(objects(), func(v Value) []Value { return e.lookUpEntry(plain.on(v)) })
	}
	if u.receiver == nil || u.receiver.Client != nil {
		return nil
	}
	object, key := *u.receiver, e.Operand(u, u.At...)
	switch {
	case key == nil && object.Form != Library && object.Form != Instance:
		return []Value{object}
	case key == nil:
		return nil
	case !object.Definite() && !object.Configured || object.Form == Library:
		return e.foreignEntry(u, object, key)
	}
	return e.orDefault(e.entry(object, key()), u)
}

// foreignEntry reads an object that the project does not define. It may be a
// container that is asked for a type, or settings, or no map at all.
func (e *Evaluator) foreignEntry(u *Use, object Value, key Piece) []Value {
	first, _ := u.Expression("0")
	if first.Kind == summary.Symbol {
		if asked := e.Eval(u.Frame, first); len(asked) == 1 && asked[0].Form == Class {
			return []Value{e.anyObjectOf(asked[0].Scope)}
		}
	}
	isFilled := len(e.mutationsOf(object.holder)) > 0
	switch {
	case isFilled:
	case first.Kind != summary.Literal || address.Shows(first.Text):
		return nil
	case catalog.IsVariable(first.Text):
		object = wholeSettings(catalog.Settings)
	case object.ofSettings || slices.ContainsFunc(object.Names, e.program.Hints.IsSettings):
		object = Value{Names: object.Names, ofSettings: object.ofSettings}
	}
	return e.orDefault(e.entry(object, key()), u)
}
