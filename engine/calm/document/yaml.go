package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxYAMLMarks is checked first, because the library holds a whole document, at
// hundreds of bytes a value, before we can count any.
const maxYAMLMarks = maxValues / 2

func parseYAML(data []byte) (*Value, *Error) {
	if valueMarks(data) > maxYAMLMarks {
		return nil, &Error{1, fmt.Sprintf("the file holds more than about %d values, the limit for YAML", maxYAMLMarks)}
	}
	root := &Value{Kind: Null, Line: 1}
	var b builder
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); b.err == nil; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, yamlError(data, err)
		}
		switch next := b.fromYAML(node.Content[0], nil, 0); {
		case next.Kind == Null:
		case root.Kind == Null:
			root = next
		default:
			return nil, &Error{next.Line, "a second YAML document starts here, and only one is allowed"}
		}
	}
	return nil, b.err
}

// valueMarks counts the marks that can start a value. It is never far too low.
func valueMarks(data []byte) (count int) {
	for _, mark := range []string{",", ":", "- ", "-\t", "-\n", "-\r", "?", "[", "{"} {
		count += bytes.Count(data, []byte(mark))
	}
	return count
}

// yamlError takes the line out of the message, the only place where it is.
func yamlError(data []byte, err error) *Error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	where, rest, _ := strings.Cut(cause, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
		return syntaxError("YAML", data, line, rest)
	}
	return syntaxError("YAML", data, 1, cause)
}

func (b *builder) fromYAML(node *yaml.Node, parent *Value, depth int) *Value {
	b.bytes += len(node.Value)
	v, ok := b.newValue(parent, node.Line, depth)
	if !ok {
		return v
	}
	switch node.Kind {
	case yaml.AliasNode:
		return b.fromYAML(node.Alias, parent, depth+1)
	case yaml.SequenceNode:
		v.Kind = Array
		b.itemsFromYAML(node, v, depth)
	case yaml.MappingNode:
		v.Kind = Object
		b.membersFromYAML(node, v, depth)
	default:
		v.Kind, v.Text = yamlScalar(node)
	}
	return v
}

func (b *builder) itemsFromYAML(node *yaml.Node, array *Value, depth int) {
	first := len(b.pending)
	for i := 0; i < len(node.Content) && b.err == nil; i++ {
		item := b.fromYAML(node.Content[i], array, depth+1)
		b.pending = append(b.pending, item)
	}
	b.adopt(array, first)
}

func (b *builder) membersFromYAML(node *yaml.Node, object *Value, depth int) {
	var merged []*Value
	first := len(b.pending)
	for i := 0; i+1 < len(node.Content) && b.err == nil; i += 2 {
		key := node.Content[i]
		b.bytes += len(key.Value)
		member := b.fromYAML(node.Content[i+1], object, depth+1)
		member.Key, member.Line = key.Value, key.Line
		if key.Tag == "!!merge" {
			merged = append(merged, member.List()...)
		} else {
			b.pending = append(b.pending, member)
		}
	}
	b.adopt(object, first)
	inherit(object, merged)
}

// inherit applies YAML's merge key: own members win, then the earliest source.
func inherit(object *Value, sources []*Value) {
	if len(sources) == 0 {
		return
	}
	present := make(map[string]bool)
	for _, member := range object.Children {
		present[member.Key] = true
	}
	for _, source := range sources {
		for _, member := range source.Members() {
			if !present[member.Key] {
				present[member.Key], member.Parent = true, object
				object.Children = append(object.Children, member)
			}
		}
	}
}

// yamlScalar keeps the text as written: version 1.10 must not become 1.1, nor a
// date a timestamp.
func yamlScalar(node *yaml.Node) (Kind, string) {
	switch node.ShortTag() {
	case "!!null":
		return Null, "null"
	case "!!bool":
		return Bool, strings.ToLower(node.Value)
	case "!!int", "!!float":
		if _, err := strconv.ParseFloat(node.Value, 64); err == nil {
			return Number, node.Value
		}
	}
	return String, node.Value
}
