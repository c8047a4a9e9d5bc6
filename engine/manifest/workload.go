package manifest

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// environment reads variables written as a mapping, as a list of NAME=value, or
// as a list of names and values.
func (r *reader) environment(n *node, d dialect) []summary.Binding {
	if n == nil {
		return nil
	}
	var env []summary.Binding
	for _, entry := range n.children {
		name, text, assigned := strings.Cut(entry.text, "=")
		switch value := cmp.Or(entry.get("value"), entry.get("Value")); {
		case n.shape == mapping && entry.shape != mapping:
			name, text, assigned = entry.key, entry.text, entry.shape == scalar
		case value.is(scalar):
			name, text, assigned = cmp.Or(entry.str("name"), entry.str("Name"), entry.str("key"), entry.key), value.text, true
			entry.span.EndLine = max(entry.span.Line, value.span.EndLine)
		}
		b := r.binding(name, text, d, entry.span)
		if !assigned && d == inCompose {
			b.Value, assigned = symbol(name), true // passed through from compose's own environment
		}
		if assigned && name != "" {
			env, entry.bound = append(append(env, b), r.inlineSettings(b)...), true
		}
	}
	return env
}

// inlineSettings are the properties in the variable that Spring reads as a file.
func (r *reader) inlineSettings(variable summary.Binding) []summary.Binding {
	if variable.Key != "SPRING_APPLICATION_JSON" {
		return nil
	}
	file, _ := r.embedded(&node{key: "application.json", text: variable.Text, textLine: variable.Line, span: variable.Span})
	return file.Bindings
}

// deploy records a workload, and its variables among the file's bindings.
func (r *reader) deploy(w summary.Workload) {
	for _, b := range w.Env {
		if w.Name.Kind == summary.Literal {
			b.Workload = w.Name.Text
		}
		r.Bindings = append(r.Bindings, b)
	}
	r.Workloads = append(r.Workloads, w)
}

// command reads a command line written as one text or as a list of words. A
// word with spaces, as after sh -c, is a command line itself.
func (r *reader) command(n *node, d dialect) []summary.Binding {
	var words []summary.Binding
	for _, item := range n.items() {
		words = append(words, r.words(item.text, d, item.textLine, 0)...)
	}
	return words
}

// maxQuoting bounds command lines within command lines.
const maxQuoting = 8

func (r *reader) words(command string, d dialect, line, depth int) []summary.Binding {
	var words []summary.Binding
	offset := 0
	for _, w := range shellWords(command) {
		line, offset = line+strings.Count(command[offset:w.offset], "\n"), w.offset
		switch {
		case !strings.ContainsAny(w.text, " \n") || w.text == command:
			words = append(words, r.binding("", w.text, d, atLine(line)))
		case depth < maxQuoting:
			words = append(words, r.words(w.text, d, line, depth+1)...)
		default:
			words = append(words, summary.Binding{Value: pastLimit(), Span: atLine(line)})
		}
	}
	return words
}
