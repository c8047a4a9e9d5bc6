package manifest

import "github.com/plumbgate/plumbgate/engine/summary"

// A node is a value of a YAML, JSON, TOML or XML document. Its methods accept
// nil, which is a value that is absent.
type node struct {
	shape shape
	// key is its name in the mapping that holds it.
	key      string
	text     string
	children []*node
	// span starts at the key, and textLine is where a scalar's text starts.
	span     summary.Span
	textLine int
	// bound marks a node whose bindings were made under keys of their own.
	bound bool
}

type shape uint8

const (
	null shape = iota
	scalar
	mapping
	list
)

// get follows a path of keys. Of a repeated key, the last counts.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		var found *node
		for _, child := range n.fields() {
			if child.key == key {
				found = child
			}
		}
		n = found
	}
	return n
}

func (n *node) is(s shape) bool { return n != nil && n.shape == s }

// str is the text of the scalar at a path of keys.
func (n *node) str(keys ...string) string {
	if n = n.get(keys...); n.is(scalar) {
		return n.text
	}
	return ""
}

// fields are the entries of a mapping.
func (n *node) fields() []*node {
	if n.is(mapping) {
		return n.children
	}
	return nil
}

// items are the entries of a list. Anything else is a list of one, as formats
// commonly allow.
func (n *node) items() []*node {
	switch {
	case n == nil || n.shape == null:
		return nil
	case n.shape == list:
		return n.children
	}
	return []*node{n}
}

// all returns the items under every occurrence of a key, which XML and the
// branches of a template repeat.
func (n *node) all(key string) []*node {
	var found []*node
	for _, child := range n.fields() {
		if child.key == key {
			found = append(found, child.items()...)
		}
	}
	return found
}

// walk visits n and, for as long as visit returns true, what lies below it.
func (n *node) walk(visit func(*node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}
