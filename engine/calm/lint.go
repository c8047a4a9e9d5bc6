package calm

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// A linter runs the checks that a schema cannot express on one document. Rule
// names, and exactly where each rule looks, follow the official CLI.
type linter struct {
	*Validator
	root *document.Value
	// suffix ends the names of the rules that patterns and architectures share.
	suffix string
}

// ids is a set of values, by their canonical text.
type ids map[string]bool

func idsAt(root *document.Value, paths ...string) ids {
	set := ids{}
	for _, path := range paths {
		for _, id := range root.Select(path) {
			set[id.Canonical()] = true
		}
	}
	return set
}

func (l linter) errorf(rule string, at *document.Value, format string, args ...any) {
	l.add(Problem{Rule: rule, At: at, Message: describe(at) + " " + fmt.Sprintf(format, args...), Harmless: l.suffix == inPattern})
}

func (l linter) warnf(rule string, at *document.Value, format string, args ...any) {
	l.add(Problem{Rule: rule, At: at, Message: describe(at) + " " + fmt.Sprintf(format, args...), Warning: true})
}

// isBlank is JavaScript's falsy.
func isBlank(v *document.Value) bool {
	if number, ok := v.Float(); ok {
		return number == 0
	}
	return v == nil || v.Kind == document.Null || v.Kind == document.Bool && v.Text == "false" || v.Kind == document.String && v.Text == ""
}

func (l linter) hasLists(rule string, holder *document.Value) {
	for _, list := range []string{"nodes", "relationships"} {
		if isBlank(holder.Get(list)) {
			l.errorf(rule, holder, "must have '%s'", list)
		}
	}
}

// exist reports the names at the paths that are not among the known ids. Where
// the official CLI expects an object and meets a string, it takes that for the
// name, so callers also pass the path of the object.
func (l linter) exist(rule, noun string, known ids, paths ...string) {
	for _, path := range paths {
		for _, name := range l.root.Select(path) {
			if name.Is(document.String) && name.Text != "" && !known[name.Canonical()] {
				l.errorf(rule+l.suffix, name, "names the %s '%s', which does not exist", noun, name.Text)
			}
		}
	}
}

func (l linter) uniqueIDs(paths ...string) {
	seen := ids{}
	for _, path := range paths {
		for _, id := range l.root.Select(path) {
			if seen[id.Canonical()] {
				l.errorf("unique-ids-must-be-unique"+l.suffix, id, "repeats the id %s", id.Brief())
			}
			seen[id.Canonical()] = true
		}
	}
}

func (l linter) referenced(rule, nodes, relationships string) {
	named := ids{}
	for _, v := range l.root.Select(relationships + "/**") {
		if v.Kind == document.String {
			named[v.Canonical()] = true
		}
	}
	for _, id := range l.root.Select(nodes) {
		if !named[id.Canonical()] {
			l.warnf(rule, id, "names a node that is in no relationship")
		}
	}
}

// onNode checks that one end of a connection uses its own node's interfaces.
// Offered is nil when the node is unknown, which another rule reports.
func (l linter) onNode(end *document.Value, wanted []*document.Value, offered ids) {
	for _, name := range wanted {
		if isBlank(end.Get("node")) || offered != nil && !offered[name.Canonical()] {
			l.errorf("referenced-interfaces-defined-on-correct-node"+l.suffix, name, "names the interface %s, which the node '%s' does not have", name.Brief(), end.Get("node").Scalar())
		}
	}
}

func (l linter) placeholders(prefix string) {
	for v := range l.root.All() {
		if v.Text == "-1" {
			l.warnf(prefix+"numerical", v, "is still the placeholder -1")
		}
		name, ok := placeholder(v.Text)
		if ok {
			l.warnf(prefix+"string", v, "is still the placeholder %s", v.Text)
		}
		if ok && strings.HasPrefix(name, "BOOLEAN_") && strings.HasPrefix(prefix, "architecture") {
			l.warnf(prefix+"boolean", v, "is still the placeholder %s", v.Text)
		}
	}
}

// placeholder reads the name in [[ NAME ]].
func placeholder(text string) (string, bool) {
	inner, opened := strings.CutPrefix(text, "[[")
	inner, shut := strings.CutSuffix(inner, "]]")
	name := strings.TrimSpace(inner)
	return name, opened && shut && name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

func (l linter) noBlanks(rule string) {
	for v := range l.root.All() {
		if isBlank(v) {
			l.errorf(rule, v, "must not be empty, zero, false or null")
		}
	}
}

func (v *Validator) lintArchitecture(root *document.Value) {
	const kinds, ends = "relationships/*/relationship-type/*", "relationships/*/relationship-type/connects/*"
	l, nodes := linter{v, root, "-in-architecture"}, idsAt(root, "nodes/*/unique-id")
	l.hasLists("architecture-has-nodes-relationships", root)
	for value := range root.All() {
		if value.Kind == document.String && value.Text == "" {
			l.errorf("architecture-has-no-empty-string-properties", value, "must not be empty")
		}
	}
	l.placeholders("architecture-has-no-placeholder-properties-")
	l.exist("relationship-references-existing-nodes", "node", nodes, kinds+"/actor", kinds+"/container", kinds)
	l.exist("connects-relationship-references-existing-nodes", "node", nodes, ends+"/node", ends)
	l.exist("composition-relationships-reference-existing-nodes", "node", nodes, kinds+"/nodes/*")
	l.exist("referenced-interfaces-defined", "interface", idsAt(root, "nodes/*/interfaces/*/unique-id"), ends+"/interfaces/*")
	offered := map[string]ids{}
	for _, node := range root.Select("nodes/*") {
		if id := node.Get("unique-id").Scalar(); offered[id] == nil {
			offered[id] = idsAt(node, "interfaces/*/unique-id")
		}
	}
	for _, end := range root.Select(ends) {
		l.onNode(end, end.Get("interfaces").Items(), offered[end.Get("node").Scalar()])
		if single := end.Get("interface"); single.Is(document.String) {
			l.onNode(end, single.List(), offered[end.Get("node").Scalar()])
		}
	}
	l.referenced("architecture-nodes-must-be-referenced", "nodes/*/unique-id", "relationships/*/relationship-type")
	l.uniqueIDs("nodes/*/unique-id", "relationships/*/unique-id", "nodes/*/interfaces/*/unique-id")
	l.flows()
}

func (l linter) flows() {
	l.exist("flow-transitions-references-existing-relationship", "relationship",
		idsAt(l.root, "relationships/*/unique-id"), "flows/*/transitions/*/relationship-unique-id", "flows/*/transitions/*")
	named := ids{}
	for _, id := range l.root.Select("flows/*/unique-id") {
		if named[id.Canonical()] {
			l.warnf("flow-ids-should-be-unique", id, "repeats the id %s of another flow", id.Brief())
		}
		named[id.Canonical()] = true
	}
	for _, steps := range l.root.Select("flows/*/transitions") {
		seen := ids{}
		for _, number := range steps.Select("*/sequence-number") {
			if seen[number.Canonical()] {
				l.errorf("flow-transitions-have-unique-sequence-numbers", number, "repeats the number %s", number.Brief())
			}
			seen[number.Canonical()] = true
		}
	}
}
