// Package document reads JSON and YAML into one tree that remembers its lines,
// so that every fault in a policy file can be pointed at.
package document

import (
	"iter"
	"strconv"
	"strings"
)

// A Kind is one of JSON's types.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String is the kind's name in JSON Schema.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[k]
}

// A Value is one value of a document. Its methods accept nil, which stands for
// an absent value, so look-ups chain.
type Value struct {
	// Text is a scalar's content: a string decoded, anything else as written.
	Text string
	// Key is the name of an object's member.
	Key string
	// Children are an array's items or an object's members, in order.
	Children []*Value
	Parent   *Value
	// Line counts from 1. For a member it is the line of the key.
	Line int
	Kind Kind
	// Repeated marks a member that replaced an earlier one with the same key.
	Repeated bool
	// index is an item's place in its array.
	index int32
}

// Is reports whether v is present and of the given kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// Get follows keys down through objects.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		v = v.member(key)
	}
	return v
}

func (v *Value) member(key string) *Value {
	for _, member := range v.Members() {
		if member.Key == key {
			return member
		}
	}
	return nil
}

// Members are an object's members, and none for any other value.
func (v *Value) Members() []*Value {
	if !v.Is(Object) {
		return nil
	}
	return v.Children
}

// Items are an array's items, and none for any other value.
func (v *Value) Items() []*Value {
	if !v.Is(Array) {
		return nil
	}
	return v.Children
}

// List is like Items, but takes a lone value for a list of one.
func (v *Value) List() []*Value {
	if v == nil || v.Kind == Null || v.Kind == Array {
		return v.Items()
	}
	return []*Value{v}
}

// Scalar is the text of a string, number or boolean, without surrounding space.
func (v *Value) Scalar() string {
	if v == nil || v.Kind == Null {
		return ""
	}
	return strings.TrimSpace(v.Text)
}

// Scalars are the texts in List that are not empty.
func (v *Value) Scalars() []string {
	var texts []string
	for _, item := range v.List() {
		if text := item.Scalar(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Float is the value of a number.
func (v *Value) Float() (float64, bool) {
	if !v.Is(Number) {
		return 0, false
	}
	number, err := strconv.ParseFloat(v.Text, 64)
	return number, err == nil
}

// All yields v and everything below it, in document order.
func (v *Value) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { _ = v == nil || v.walk(yield) }
}

func (v *Value) walk(yield func(*Value) bool) bool {
	if !yield(v) {
		return false
	}
	for _, child := range v.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Root is the top of the document that v is in.
func (v *Value) Root() *Value {
	for v.Parent != nil {
		v = v.Parent
	}
	return v
}
