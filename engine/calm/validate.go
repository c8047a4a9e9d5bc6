package calm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
)

// A Validator gathers the problems of documents and of all that they refer to.
type Validator struct {
	// Thorough goes on where the official CLI gives up: at controls that are spelt
	// as before 1.0, at a $schema that cannot be loaded, and at an untyped relationship.
	Thorough bool
	Problems []Problem

	loadFile schema.Loader
	checker  *schema.Checker
	builtIns map[string]*document.Value
	// visited holds each document with each pattern that it was validated against.
	visited  map[[2]*document.Value]bool
	usable   map[*document.Value]bool
	reported map[Problem]bool
	counts   map[string]int
}

// NewValidator returns a Validator that finds with load what is not built in.
func NewValidator(load schema.Loader) *Validator {
	v := &Validator{
		loadFile: load, builtIns: map[string]*document.Value{}, visited: map[[2]*document.Value]bool{},
		usable: map[*document.Value]bool{}, reported: map[Problem]bool{}, counts: map[string]int{},
	}
	v.checker = schema.NewChecker(v.loadWhole)
	return v
}

// A Problem is one fault in a document.
type Problem struct {
	// Rule is the official CLI's name for it.
	Rule    string
	Message string
	At      *document.Value
	// Warning marks a problem that leaves the document valid.
	Warning bool
	// Pattern marks a departure from a pattern, as opposed to CALM itself.
	Pattern bool
	// Harmless marks an error that takes nothing from what can be enforced: another
	// version's spelling, a schema that is not at hand, or the style of a pattern.
	Harmless bool
}

// The rules that are not lint.
const (
	schemaRule     = "json-schema"
	unloadableRule = "schema-unloadable"
	nestedRule     = "node-details-validation"
	// ControlRule is broken by a control whose config fails its requirement.
	ControlRule = "control-requirement-validation"
)

// maxPerRule keeps the report on a hopeless document short enough to store.
const maxPerRule = 5000

func (v *Validator) add(p Problem) {
	if !v.reported[p] && !v.isBuiltIn(p.At) && v.counts[p.Rule] < maxPerRule {
		v.reported[p] = true
		v.counts[p.Rule]++
		v.Problems = append(v.Problems, p)
	}
}

// describe names a value for a message.
func describe(v *document.Value) string { return cmp.Or(v.Path(), "the document") }

// Document validates an architecture or a timeline against a pattern: the one
// given, else the one that its $schema names, else the schema of CALM 1.2.
func (v *Validator) Document(root, pattern *document.Value) {
	if v.visited[[2]*document.Value{root, pattern}] {
		return
	}
	v.visited[[2]*document.Value{root, pattern}] = true
	if root.Get("nodes") == nil && (root.Get("moments") != nil || strings.HasSuffix(root.Get("$schema").Scalar(), "/calm-timeline.json")) {
		v.lintTimeline(root)
		v.conform(root, cmp.Or(pattern, v.declaredSchema(root, timelineSchema)))
		return
	}
	if pattern == nil {
		pattern = v.declaredSchema(root, defaultSchema)
	}
	if pattern != nil {
		v.lintPattern(pattern)
	}
	v.lintArchitecture(root)
	v.conform(root, pattern)
	// The official CLI goes no further with a document that it cannot model.
	if !v.Thorough && slices.ContainsFunc(root.Get("relationships").Items(), lacksType) {
		return
	}
	architecture := Read(root)
	v.controls(architecture, pattern)
	for _, node := range architecture.Nodes {
		v.nested(node)
	}
}

func lacksType(relationship *document.Value) bool {
	return relationship.Get("relationship-type").Find("connects", "interacts", "composed-of", "deployed-in", "options") == nil
}

// Pattern validates a pattern by itself.
func (v *Validator) Pattern(pattern *document.Value) {
	v.lintPattern(pattern)
	v.verify(schemaRule, pattern)
}

func (v *Validator) declaredSchema(root *document.Value, fallback string) *document.Value {
	declared := root.Get("$schema")
	pattern, err := v.load(cmp.Or(declared.Scalar(), fallback), root)
	if err != nil {
		v.add(Problem{Rule: unloadableRule, At: cmp.Or(declared, root), Message: "the $schema cannot be loaded: " + err.Error()})
		if v.Thorough {
			pattern, _ = v.load(fallback, root)
		}
	} else if v.isBuiltIn(pattern) && strings.HasSuffix(declared.Scalar(), "/core.json") {
		v.add(Problem{
			Rule: "pattern-has-no-empty-properties", At: declared, Harmless: true,
			Message: "the $schema must be calm.json: the official CLI takes core.json for a pattern, and refuses it as one",
		})
	}
	return pattern
}

// verify reports whether a schema can be used, and its faults if it cannot.
func (v *Validator) verify(rule string, s *document.Value) bool {
	if usable, known := v.usable[s]; known {
		return usable
	}
	faults := v.checker.Verify(s)
	for _, fault := range faults {
		v.add(Problem{Rule: rule, At: fault.At, Message: "in the schema, " + describe(fault.At) + " " + fault.Message})
	}
	v.usable[s] = len(faults) == 0
	return v.usable[s]
}

func (v *Validator) conform(root, pattern *document.Value) {
	if pattern == nil || !v.verify(schemaRule, pattern) {
		return
	}
	v.checker.Chosen = chosen(pattern, root)
	for _, fault := range v.checker.Validate(pattern, root) {
		own := v.isBuiltIn(fault.Keyword)
		v.add(Problem{
			Rule: schemaRule, At: fault.At, Message: describe(fault.At) + " " + fault.Message, Warning: fault.Unchecked,
			Pattern: !own && fault.Keyword.Root() != root, Harmless: own && isOtherSpelling(fault),
		})
	}
}

// isOtherSpelling recognises a protocol in another case, and a key that is
// missing only because it is spelt as in another version.
func isOtherSpelling(fault schema.Fault) bool {
	if fault.At.Key == "protocol" {
		return slices.ContainsFunc(protocols, func(name string) bool { return strings.EqualFold(name, fault.At.Text) })
	}
	if fault.Keyword.Key != "required" {
		return false
	}
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return fault.At.Get(key) == nil })
	}
	isControl := func(prefix string) bool {
		return has(prefix+"requirement-url") && has(prefix+"config") != has(prefix+"config-url")
	}
	return isControl("") || isControl("control-") || has("relationship-unique-id", "sequence-number", "summary")
}

// nested validates a node's own architecture. As in the official CLI, a pattern
// that cannot be loaded is passed over for the next in line.
func (v *Validator) nested(node Node) {
	if node.Detail.Scalar() == "" || node.Detail.Parent.Key != "details" {
		return
	}
	child, err := v.load(node.Detail.Scalar(), node.Detail)
	if err != nil {
		v.add(Problem{Rule: nestedRule, At: node.Detail, Message: "the detailed architecture of '" + node.ID + "' cannot be loaded: " + err.Error()})
		return
	}
	var pattern *document.Value
	for _, ref := range []string{node.Pattern.Scalar(), child.Get("$schema").Scalar(), defaultSchema} {
		if pattern == nil && ref != "" {
			pattern, _ = v.load(ref, pick(ref == node.Pattern.Scalar(), node.Pattern, child))
		}
	}
	v.Document(child, pattern)
}
