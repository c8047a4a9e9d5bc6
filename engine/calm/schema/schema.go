// Package schema checks documents against JSON Schema 2020-12.
//
// It exists because the client starts on every agent edit. Of the Go libraries,
// one costs milliseconds at start-up, and the other stops at the first fault and
// does not say where it is. This one interprets the schema in place, and puts
// each fault on a value that knows its line. Its tests compare it with the first.
package schema

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// A Checker checks documents against schemas. It is not safe for concurrent use.
type Checker struct {
	// Chosen stands in for the entries of a prefixItems keyword.
	Chosen map[*document.Value][]*document.Value

	load         Loader
	targets      map[*document.Value]*document.Value
	ids          map[*document.Value][]*document.Value
	patterns     map[string]*regexp.Regexp
	sizes        map[*document.Value]int
	steps, depth int
}

// A Loader returns the document that a reference at some value names, without its fragment.
type Loader func(ref string, at *document.Value) (*document.Value, error)

// NewChecker returns a Checker whose checks share one budget of work.
func NewChecker(load Loader) *Checker {
	return &Checker{
		load: load, targets: map[*document.Value]*document.Value{}, ids: map[*document.Value][]*document.Value{},
		patterns: map[string]*regexp.Regexp{}, sizes: map[*document.Value]int{},
	}
}

// A Fault is one way in which a value fails.
type Fault struct {
	// At is the value, and Keyword the part of the schema that it fails.
	At, Keyword *document.Value
	// Message completes a sentence that starts with the value's name.
	Message string
	// Unchecked marks a keyword that could not be applied, rather than one that failed.
	Unchecked bool
}

// An outcome is the result of applying one schema to one value.
type outcome struct {
	faults []Fault
	// covered are the children that some keyword looked at, for unevaluated*.
	covered []*document.Value
}

func (o *outcome) fail(at, keyword *document.Value, format string, args ...any) {
	o.faults = append(o.faults, Fault{At: at, Keyword: keyword, Message: fmt.Sprintf(format, args...)})
}

func (o *outcome) merge(other outcome) {
	o.faults = append(o.faults, other.faults...)
	o.covered = append(o.covered, other.covered...)
}

func (o *outcome) passed() bool {
	return !slices.ContainsFunc(o.faults, func(f Fault) bool { return !f.Unchecked })
}

// Validate returns every fault of a value, under a schema that [Checker.Verify] accepts.
func (c *Checker) Validate(schema, value *document.Value) []Fault {
	result := c.apply(schema, value)
	if c.steps > maxSteps {
		return exhausted(value, schema)
	}
	return result.faults
}

func (c *Checker) apply(schema, value *document.Value) outcome {
	var o outcome
	if c.steps += 1 + len(value.Children); c.depth > maxDepth {
		c.steps = maxSteps + 1
	}
	if c.steps > maxSteps {
		return o
	}
	c.depth++
	defer func() { c.depth-- }()
	if schema.Is(document.Bool) && schema.Text == "false" {
		o.fail(value, schema, "is not allowed")
	}
	for _, keyword := range schema.Members() {
		if c.steps += c.cost(keyword, value); c.steps > maxSteps {
			return o
		}
		c.combine(&o, keyword, value)
		c.assert(&o, keyword, value)
	}
	switch value.Kind {
	case document.Object:
		c.applyToMembers(&o, schema, value)
		c.applyToRest(&o, schema.Get("unevaluatedProperties"), value)
	case document.Array:
		c.applyToItems(&o, schema, value)
		c.applyToRest(&o, schema.Get("unevaluatedItems"), value)
	default:
	}
	c.steps += len(o.faults) + len(o.covered)/stepSize
	return o
}

// combine applies the keywords whose subschemas judge the value itself.
func (c *Checker) combine(o *outcome, keyword, value *document.Value) {
	switch keyword.Key {
	case "$ref", "$dynamicRef":
		c.applyReference(o, keyword, value)
	case "allOf":
		for _, branch := range keyword.Items() {
			o.merge(c.apply(branch, value))
		}
	case "anyOf", "oneOf":
		c.choose(o, keyword, value)
	case "not":
		if result := c.apply(keyword, value); len(result.faults) == 0 {
			o.fail(value, keyword, "must not match %s", keyword.Brief())
		}
	case "if":
		branch := "else"
		if result := c.apply(keyword, value); result.passed() {
			branch = "then"
			o.merge(result)
		}
		o.merge(c.apply(keyword.Parent.Get(branch), value))
	case "dependentSchemas", "dependentRequired", "dependencies":
		for _, dependent := range keyword.Members() {
			if value.Get(dependent.Key) != nil {
				require(o, dependent, value)
				o.merge(c.apply(dependent, value))
			}
		}
	}
}

func (c *Checker) applyReference(o *outcome, keyword, value *document.Value) {
	if isMetaSchema(keyword.Text) {
		o.faults = append(o.faults, wellFormed(value, func(*document.Value) {})...)
		return
	}
	target, err := c.target(keyword)
	if err != nil {
		o.fail(value, keyword, "cannot be checked: %v", err)
		return
	}
	o.merge(c.apply(target, value))
}

// choose reports, when no branch fits, the faults of the one that came closest:
// that is nearly always the one that the author meant.
func (c *Checker) choose(o *outcome, keyword, value *document.Value) {
	var closest []outcome
	passed := 0
	for _, branch := range keyword.Items() {
		switch result := c.apply(branch, value); {
		case result.passed():
			passed++
			o.merge(result)
		case closest == nil || len(result.faults) < len(closest[0].faults):
			closest = []outcome{result}
		case len(result.faults) == len(closest[0].faults):
			closest = append(closest, result)
		}
	}
	switch {
	case passed > 1 && keyword.Key == "oneOf":
		o.fail(value, keyword, "must take exactly one of the forms in oneOf, and takes %d", passed)
	case passed == 0 && closest != nil:
		o.faults = append(o.faults, alternatives(closest)...)
	}
}

// alternatives joins branches that each miss one thing about the same value.
func alternatives(branches []outcome) []Fault {
	faults := slices.Clone(branches[0].faults)
	for _, other := range branches[1:min(len(branches), 6)] {
		if len(faults) == 1 && other.faults[0].At == faults[0].At && other.faults[0].Message != faults[0].Message {
			faults[0].Message += ", or " + other.faults[0].Message
		}
	}
	return faults
}

func (c *Checker) applyToChild(o *outcome, schema, child *document.Value) {
	if schema != nil {
		o.faults = append(o.faults, c.apply(schema, child).faults...)
		o.covered = append(o.covered, child)
	}
}

func (c *Checker) applyToMembers(o *outcome, schema, object *document.Value) {
	properties, patterns := schema.Get("properties"), schema.Get("patternProperties")
	additional, names := schema.Get("additionalProperties"), schema.Get("propertyNames")
	for _, member := range object.Children {
		before := len(o.covered)
		c.applyToChild(o, properties.Get(member.Key), member)
		for _, pattern := range patterns.Members() {
			if c.matches(o, pattern, pattern.Key, member, member.Key) {
				c.applyToChild(o, pattern, member)
			}
		}
		if len(o.covered) == before {
			c.applyToChild(o, additional, member)
		}
		for _, fault := range c.applyToName(names, member) {
			o.fail(member, names, "has a name that %s", fault.Message)
		}
	}
}

func (c *Checker) applyToName(schema, member *document.Value) []Fault {
	if schema == nil {
		return nil
	}
	return c.apply(schema, &document.Value{Kind: document.String, Text: member.Key}).faults
}

func (c *Checker) applyToItems(o *outcome, schema, array *document.Value) {
	prefix, rest := schema.Get("prefixItems").Items(), schema.Get("items")
	if chosen, ok := c.Chosen[schema.Get("prefixItems")]; ok {
		prefix = chosen
	}
	for i, item := range array.Children {
		if i < len(prefix) {
			c.applyToChild(o, prefix[i], item)
		} else {
			c.applyToChild(o, rest, item)
		}
	}
	if contains := schema.Get("contains"); contains != nil {
		c.count(o, contains, array)
	}
}

func (c *Checker) count(o *outcome, contains, array *document.Value) {
	found := 0.0
	for _, item := range array.Children {
		if result := c.apply(contains, item); result.passed() {
			found++
			o.covered = append(o.covered, item)
		}
	}
	least, ok := contains.Parent.Get("minContains").Float()
	if !ok {
		least = 1
	}
	if found < least {
		o.fail(array, contains, "must have at least %v of %s", least, contains.Brief())
	}
	if most, ok := contains.Parent.Get("maxContains").Float(); ok && found > most {
		o.fail(array, contains, "must have at most %v of %s", most, contains.Brief())
	}
}

func (c *Checker) applyToRest(o *outcome, schema, value *document.Value) {
	if schema == nil {
		return
	}
	covered := make(map[*document.Value]bool, len(o.covered))
	for _, child := range o.covered {
		covered[child] = true
	}
	for _, child := range value.Children {
		if !covered[child] {
			c.applyToChild(o, schema, child)
		}
	}
}
