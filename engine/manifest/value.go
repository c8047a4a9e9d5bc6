package manifest

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func literal(text string) summary.Value  { return summary.Value{Kind: summary.Literal, Text: text} }
func variable(name string) summary.Value { return summary.Value{Kind: summary.Variable, Text: name} }
func symbol(name string) summary.Value   { return summary.Value{Kind: summary.Symbol, Text: name} }

func fallback(parts ...summary.Value) summary.Value { return compound(summary.Fallback, parts) }
func oneOf(parts ...summary.Value) summary.Value    { return compound(summary.OneOf, parts) }

func concat(parts ...summary.Value) summary.Value {
	isEmpty := func(part summary.Value) bool { return part.Kind == summary.Literal && part.Text == "" }
	return compound(summary.Concat, slices.DeleteFunc(parts, isEmpty))
}

func compound(kind summary.Kind, parts []summary.Value) summary.Value {
	switch len(parts) {
	case 0:
		return literal("")
	case 1:
		return parts[0]
	}
	return summary.Value{Kind: kind, Parts: parts}
}

// rewrite replaces the leaves of a value.
func rewrite(value summary.Value, replace func(summary.Value) summary.Value) summary.Value {
	if len(value.Parts) == 0 {
		return replace(value)
	}
	parts := make([]summary.Value, len(value.Parts))
	for i, part := range value.Parts {
		parts[i] = rewrite(part, replace)
	}
	value.Parts = parts
	return value
}

// bounded gives up on a value that has grown, by substitution into itself,
// past any real address.
func bounded(value summary.Value) summary.Value {
	if size(value) > 200 {
		return pastLimit()
	}
	return value
}

func size(value summary.Value) int {
	total := 1
	for _, part := range value.Parts {
		total += size(part)
	}
	return total
}

// value reads a text's references and template expressions.
func (r *reader) value(text string, d dialect) summary.Value {
	if isValuesFile(r.name) && isHelmTemplate(text) {
		if templateLimit(text) != nil {
			return pastLimit()
		}
		if tree := parseTemplates(text)[""]; tree != nil { // for the chart to pass to tpl
			return newScope().node(tree.Root)
		}
	}
	return r.withHoles(interpolate(text, d, 0))
}

// withHoles puts the value of each template expression in the place of its mark.
func (r *reader) withHoles(value summary.Value) summary.Value {
	if len(r.holes) == 0 {
		return value
	}
	return rewrite(value, func(leaf summary.Value) summary.Value {
		if leaf.Kind != summary.Literal {
			return leaf
		}
		var parts []summary.Value
		for _, piece := range r.pieces(leaf.Text) {
			parts = append(parts, piece.value)
		}
		return concat(parts...)
	})
}

// valueOf is the value of a scalar, or Unknown for anything else.
func (r *reader) valueOf(n *node, d dialect) summary.Value {
	if !n.is(scalar) {
		return summary.Value{}
	}
	return r.value(n.text, d)
}

func (r *reader) binding(key, text string, d dialect, span summary.Span) summary.Binding {
	return summary.Binding{Key: r.written(key), Text: r.written(text), Value: r.value(strings.TrimSpace(text), d), Span: span}
}

// set records a key of a settings file.
func (r *reader) set(key, text string, span summary.Span) {
	if r.keyBytes += len(key); r.keyBytes <= maxKeyBytes {
		r.Bindings = append(r.Bindings, r.binding(key, text, inSettings, span))
	}
}
