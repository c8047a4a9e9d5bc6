package manifest

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A copied is a section of a chart's values that a template writes out whole.
type copied struct {
	section summary.Value
	line    int
}

// noteCopy records a range over a section's keys and values, or its toYaml.
func (s *sketcher) noteCopy(pipe *parse.PipeNode, in scope) {
	for _, command := range pipe.Cmds {
		candidates := []summary.Value{in.pipe(&parse.PipeNode{Cmds: []*parse.CommandNode{command}})}
		for _, arg := range command.Args {
			candidates = append(candidates, in.node(arg))
		}
		isSection := func(v summary.Value) bool { return v.Kind == summary.Symbol && strings.HasPrefix(v.Text, ".Values.") }
		if i := slices.IndexFunc(candidates, isSection); i >= 0 && s.everyBranch {
			s.copies = append(s.copies, copied{candidates[i], s.lines.line(int(pipe.Position()))})
			return
		}
	}
}

// giveCopies adds to a ConfigMap or a Secret the sections that are copied into its data.
// The document ends before a line.
func (r *reader) giveCopies(root *node, end int) {
	kind := root.str("kind")
	if kind != "ConfigMap" && kind != "Secret" || len(r.Bundles) == 0 {
		return
	}
	bundle := &r.Bundles[len(r.Bundles)-1]
	for _, c := range r.copies {
		field := lastBefore(root, c.line)
		if c.line >= end || field == nil || field.key != "data" && field.key != "stringData" {
			continue
		}
		entry := lastBefore(field, c.line)
		isInFile := entry != nil && syntaxOf(entry.key) != nil
		bundle.Inputs = append(bundle.Inputs, summary.Input{Bundle: c.section, Mounted: isInFile, Span: atLine(c.line)})
	}
}

// lastBefore is the last field of a mapping that starts on or before a line.
func lastBefore(n *node, line int) (last *node) {
	for _, field := range n.fields() {
		if field.span.Line <= line {
			last = field
		}
	}
	return last
}
