package manifest

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbgate/plumbgate/engine/spell"
)

func (r *reader) yaml(text string) error {
	if r.inTemplates && strings.Contains(text, "{{") {
		return r.helm(text)
	}
	documents, err := parseYAML(r.cutERB(text), 0, r.limit)
	if err != nil && strings.Contains(text, "${") { // between YAML's own braces, only envsubst makes it valid
		filled := cutActions(text, "${", "}", func(code string, _ bool) string {
			return r.cut("${"+code+"}", braced(code, inSettings, 0))
		})
		if repaired, again := parseYAML(filled, 0, r.limit); again == nil {
			documents, err = repaired, nil
		}
	}
	if err != nil {
		return err
	}
	for _, document := range documents {
		r.document(document)
	}
	return nil
}

// parseYAML reads every document of a text that starts after line offset.
func parseYAML(text string, offset int, limit *budget) ([]*node, error) {
	documents, err := decodeYAML(text, offset, limit)
	if err != nil && strings.ContainsAny(text, "\t@") {
		if repaired, again := decodeYAML(repairYAML(text), offset, limit); again == nil {
			return repaired, nil
		}
	}
	return documents, err
}

// repairYAML mends two things that real files have and YAML forbids: tabs for
// indentation, and Maven's @project.version@, which the build replaces.
func repairYAML(text string) string {
	var out strings.Builder
	unreserve := strings.NewReplacer(": @", ": _", "- @", "- _")
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " \t")
		out.WriteString(strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "  "))
		out.WriteString(unreserve.Replace(rest))
	}
	return out.String()
}

func decodeYAML(text string, offset int, limit *budget) ([]*node, error) {
	// The decoder builds a whole document before any of it can be counted.
	if strings.Count(text, ",")+strings.Count(text, "- ") > maxNodes {
		return nil, tooMany(offset + 1)
	}
	var documents []*node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	converter := yamlConverter{limit, offset}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		for _, content := range document.Content {
			root, err := converter.convert(content, 0)
			if err != nil {
				return nil, err
			}
			documents = append(documents, root)
		}
	}
}

// A yamlConverter makes nodes, with aliases and merge keys written out.
type yamlConverter struct {
	*budget
	offset int
}

func (c *yamlConverter) convert(from *yaml.Node, depth int) (*node, error) {
	line := from.Line + c.offset
	if err := c.spend(depth, line); err != nil {
		return nil, err
	}
	n := &node{span: atLine(line), textLine: line}
	switch from.Kind {
	case yaml.AliasNode:
		return c.convert(from.Alias, depth+1)
	case yaml.MappingNode:
		n.shape = mapping
		return n, c.fill(n, from.Content, depth)
	case yaml.SequenceNode:
		if isFunctionTag(from.Tag) { // the arguments of !Join or !If are no list of addresses
			n.shape, n.text = scalar, tagged(from.Tag, "")
			break
		}
		n.shape = list
		for _, item := range from.Content {
			child, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	default:
		return n, c.setScalar(n, from)
	}
	return n, nil
}

func (c *yamlConverter) setScalar(n *node, from *yaml.Node) error {
	if from.Tag == "!!null" {
		return nil
	}
	n.shape, n.text = scalar, tagged(from.Tag, from.Value)
	if from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		n.textLine++
		n.span.EndLine += max(1, strings.Count(n.text, "\n"))
	}
	// A long text costs as much as many values, each time that an alias repeats it.
	c.nodes += len(n.text) / 64
	if c.isSpent() {
		return tooMany(n.span.Line)
	}
	return nil
}

// isFunctionTag reports a tag whose value is worked out elsewhere, as CloudFormation's are.
func isFunctionTag(tag string) bool {
	return spell.Among(" !Ref !GetAtt !ImportValue !Join !Select !If !FindInMap !Sub !secret !vault ", tag)
}

// tagged writes a tag's argument as the reference that it is. It names something, and is no value.
func tagged(tag, text string) string {
	switch {
	case tag == "!Sub" && text != "":
		return text
	case isFunctionTag(tag):
		return "${" + tag + "}"
	case strings.EqualFold(tag, "!env") && isVariableName(text):
		return "${" + text + "}"
	}
	return text
}

func (c *yamlConverter) fill(n *node, pairs []*yaml.Node, depth int) error {
	var merged []*node
	for i := 0; i+1 < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		child, err := c.convert(value, depth+1)
		if err != nil {
			return err
		}
		if key.Tag == "!!merge" {
			merged = append(merged, child.items()...)
			continue
		}
		if child.key = key.Value; key.Alias != nil {
			child.key = key.Alias.Value
		}
		if value.Kind != yaml.AliasNode {
			child.span.Line = key.Line + c.offset
		}
		n.children = append(n.children, child)
	}
	merge(n, merged)
	return nil
}

// merge adds the fields that n lacks; an earlier source wins over a later one.
func merge(n *node, sources []*node) {
	if len(sources) == 0 {
		return
	}
	has := map[string]bool{}
	for _, field := range n.children {
		has[field.key] = true
	}
	for _, source := range sources {
		for _, field := range source.fields() {
			if !has[field.key] {
				has[field.key] = true
				n.children = append(n.children, field)
			}
		}
	}
}
