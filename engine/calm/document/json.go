package document

import (
	"encoding/json"
	"strings"
)

// A jsonReader walks text that encoding/json has already found valid. It exists
// for the line numbers, which that package does not give.
type jsonReader struct {
	builder
	rest string
	line int
}

func parseJSON(text string) (*Value, *Error) {
	r := jsonReader{rest: text, line: 1}
	root := r.value(nil, 0)
	if r.err != nil {
		return nil, r.err
	}
	return root, nil
}

// peek moves to the next value or closing bracket, and returns its first byte.
func (r *jsonReader) peek() byte {
	for ; ; r.rest = r.rest[1:] {
		switch r.rest[0] {
		case '\n':
			r.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return r.rest[0]
		}
	}
}

func (r *jsonReader) value(parent *Value, depth int) *Value {
	first := r.peek()
	v, ok := r.newValue(parent, r.line, depth)
	if !ok {
		return v
	}
	switch first {
	case '{':
		v.Kind = Object
		r.children(v, '}', depth)
	case '[':
		v.Kind = Array
		r.children(v, ']', depth)
	case '"':
		v.Kind, v.Text = String, r.quoted()
	case 'n':
		v.Kind, v.Text = Null, r.bare()
	case 't', 'f':
		v.Kind, v.Text = Bool, r.bare()
	default:
		v.Kind, v.Text = Number, r.bare()
	}
	return v
}

func (r *jsonReader) children(v *Value, closer byte, depth int) {
	r.rest = r.rest[1:]
	first := len(r.pending)
	for r.err == nil && r.peek() != closer {
		key, line := "", r.line
		if v.Kind == Object {
			key = r.quoted()
		}
		child := r.value(v, depth+1)
		child.Key, child.Line = key, line
		r.pending = append(r.pending, child)
	}
	if r.adopt(v, first); r.err == nil {
		r.rest = r.rest[1:]
	}
}

func (r *jsonReader) quoted() string {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := r.rest[:end+1]
	r.rest = r.rest[end+1:]
	if !escaped {
		return literal[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // already validated
	return text
}

func (r *jsonReader) bare() string {
	end := strings.IndexAny(r.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(r.rest)
	}
	text := r.rest[:end]
	r.rest = r.rest[end:]
	return text
}
