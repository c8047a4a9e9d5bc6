package manifest

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func isHelmTemplate(text string) bool {
	return strings.Contains(text, "{{") &&
		slices.ContainsFunc([]string{".Values", ".Release", ".Chart", "include \"", "template \""}, func(sign string) bool {
			return strings.Contains(text, sign)
		})
}

// parseTemplates returns a text's own template, under the name "", and those
// that it defines. It is nil for a text that is no Go template.
func parseTemplates(text string) map[string]*parse.Tree {
	if templateLimit(text) != nil {
		return nil
	}
	trees := map[string]*parse.Tree{}
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil
	}
	return trees
}

func templateLimit(text string) error {
	if line := tooDeep(text, "(", ")"); line > 0 || nestsTooDeep(text) {
		return tooNested(max(line, 1))
	}
	return nil
}

func nestsTooDeep(text string) bool {
	depth := 0
	for action := range strings.SplitSeq(text, "{{") {
		switch leadingName(strings.TrimLeft(action, "- \t\n")) {
		case "if", "with", "range", "define", "block":
			depth++
		case "end":
			depth--
		}
		if depth > maxDepth {
			return true
		}
	}
	return false
}

// helm reads a template as the YAML that it would give if every condition
// held, with its expressions as references.
func (r *reader) helm(text string) error {
	if err := templateLimit(text); err != nil {
		return err
	}
	tree := parseTemplates(text)[""]
	if tree == nil {
		return nil
	}
	every := r.sketch(text, tree, true)
	first := sync.OnceValue(func() []string { return r.sketch(text, tree, false) })
	line := 0
	for i, document := range every {
		roots, err := decodeYAML(document, line, r.limit)
		if err != nil && len(first()) == len(every) { // two branches clash, so keep the first of each
			roots, err = decodeYAML(first()[i], line, r.limit)
		}
		if errors.Is(err, errLimit) {
			return err
		}
		line += strings.Count(document, "\n") + 1
		for _, root := range roots {
			r.document(root)
			r.giveCopies(root, line+1)
		}
	}
	if len(r.Bundles) > 0 {
		r.Bundles[0].Inputs = append(r.Bundles[0].Inputs, chartFiles(text)...)
	}
	r.includeVariables(text)
	return nil
}

// includeVariables gives each container the named templates of variables that it includes.
func (r *reader) includeVariables(text string) {
	w := -1
	for number, line := range numberedLines(text) {
		for w+1 < len(r.Workloads) && r.Workloads[w+1].Line <= number {
			w++
		}
		if names := quoted(line); w >= 0 && hasAnyPrefix(strings.TrimLeft(line, "{- "), "include ", "template ") && len(names) > 0 && listsVariables(names[0]) {
			r.Workloads[w].Inputs = append(r.Workloads[w].Inputs, summary.Input{Bundle: literal(names[0]), Span: atLine(number)})
		}
	}
}

func listsVariables(template string) bool { return strings.Contains(strings.ToLower(template), "env") }

// chartFiles are the files and folders of the chart that a template copies in.
func chartFiles(text string) []summary.Input {
	var inputs []summary.Input
	for number, line := range numberedLines(text) {
		if _, call, ok := strings.Cut(line, ".Files.G"); ok && len(quoted(call)) > 0 {
			name, _, isGlob := strings.Cut(quoted(call)[0], "*")
			if isGlob {
				name = path.Dir(name)
			}
			inputs = append(inputs, summary.Input{Path: literal(name), Mounted: true, Span: atLine(number)})
		}
	}
	return inputs
}

func branchOf(n parse.Node) *parse.BranchNode {
	switch n := n.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

// partials reads a chart's named templates as values, and those that list variables as bundles.
func (r *reader) partials(text string) error {
	if err := templateLimit(text); err != nil {
		return err
	}
	r.Format = summary.ChartPartials
	trees, lines := parseTemplates(text), indexLines(text)
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		body := trees[name].Root
		value := newScope().node(body)
		if strings.Contains(body.String(), ".Values.fullnameOverride") {
			// The helper that "helm create" writes, for a release named as its chart.
			value = fallback(symbol(".Values.fullnameOverride"), symbol(".Values.nameOverride"), defaultName(body.String()))
		}
		if listsVariables(name) {
			roots, _ := decodeYAML(r.sketch(text, trees[name], true)[0], 0, r.limit) // what gives no YAML is skipped
			for _, root := range roots {
				r.Bundles = append(r.Bundles, summary.Bundle{Name: literal(name), Entries: r.environment(root, inPod), Span: root.span})
			}
		}
		if name != "" {
			r.Bindings = append(r.Bindings, summary.Binding{Key: name, Value: value, Span: atLine(lines.line(int(body.Pos)))})
		}
	}
	return nil
}

// defaultName is the name that a helper falls back on: default "orders" .Values.nameOverride.
func defaultName(helper string) summary.Value {
	before, _, found := strings.Cut(helper, `" .Values.nameOverride`)
	if !found {
		return symbol(".Chart.Name")
	}
	return literal(before[strings.LastIndexByte(before, '"')+1:])
}
