package schema

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// Verify returns the faults of a schema itself: keywords of the wrong shape, and
// references that lead nowhere, in it and in all that it refers to.
func (c *Checker) Verify(schema *document.Value) []Fault {
	var faults []Fault
	seen := map[*document.Value]bool{schema: true}
	for queue := []*document.Value{schema}; len(queue) > 0; queue = queue[1:] {
		var references []*document.Value
		faults = append(faults, wellFormed(queue[0], func(ref *document.Value) { references = append(references, ref) })...)
		c.steps += c.size(queue[0]) / stepSize
		for _, ref := range references {
			if c.steps > maxSteps {
				return exhausted(schema, schema)
			}
			target, err := c.target(ref)
			if err != nil {
				faults = append(faults, Fault{At: ref, Keyword: ref, Message: "cannot be resolved: " + err.Error()})
			} else if !seen[target] {
				queue, seen[target] = append(queue, target), true
			}
		}
	}
	return faults
}

// wellFormed is what the meta schema of 2020-12 asks. It tells refer of each
// reference that validation can reach.
func wellFormed(schema *document.Value, refer func(*document.Value)) []Fault {
	if schema.Kind != document.Object && schema.Kind != document.Bool {
		return []Fault{{At: schema, Keyword: schema, Message: "must be a schema: an object, true or false"}}
	}
	var faults []Fault
	for _, keyword := range schema.Members() {
		if want, ok := shapeOf(keyword); !ok {
			faults = append(faults, Fault{At: keyword, Keyword: keyword, Message: "must be " + want})
			continue
		}
		inner := refer
		switch keyword.Key {
		case "$ref", "$dynamicRef":
			if !isMetaSchema(keyword.Text) {
				refer(keyword)
			}
		case "$defs", "definitions":
			inner = func(*document.Value) {}
		}
		for _, sub := range subschemas(keyword) {
			faults = append(faults, wellFormed(sub, inner)...)
		}
	}
	return faults
}

func subschemas(keyword *document.Value) []*document.Value {
	switch keyword.Key {
	case "allOf", "anyOf", "oneOf", "prefixItems", "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return keyword.Children
	case "items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties":
		return []*document.Value{keyword}
	}
	return nil
}

// shapeOf says what a keyword must hold, and whether it does.
func shapeOf(keyword *document.Value) (want string, ok bool) {
	number, isNumber := keyword.Float()
	switch keyword.Key {
	case "$id", "$schema", "$ref", "$dynamicRef", "$anchor", "$comment", "title", "description", "format", "pattern":
		return "a string", keyword.Is(document.String)
	case "properties", "patternProperties", "dependentSchemas", "dependentRequired", "dependencies", "$defs", "definitions":
		return "an object", keyword.Is(document.Object)
	case "allOf", "anyOf", "oneOf", "prefixItems", "enum":
		return "a list that is not empty", len(keyword.Items()) > 0
	case "examples":
		return "a list", keyword.Is(document.Array)
	case "uniqueItems", "deprecated", "readOnly", "writeOnly":
		return "true or false", keyword.Is(document.Bool)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return "a number", isNumber
	case "multipleOf":
		return "a number above zero", isNumber && number > 0
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		return "a whole number, zero or more", hasType(keyword, "integer") && number >= 0
	case "required":
		return "a list of different names", keyword.Is(document.Array) && distinctNames(keyword.Children, nil)
	case "type":
		types := []string{"null", "boolean", "number", "integer", "string", "array", "object"}
		return "one or more of JSON's types", len(keyword.List()) > 0 && distinctNames(keyword.List(), types)
	}
	return "", true
}

// distinctNames also requires them to be among the known ones, if any are given.
func distinctNames(names []*document.Value, known []string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		if !name.Is(document.String) || seen[name.Text] || known != nil && !slices.Contains(known, name.Text) {
			return false
		}
		seen[name.Text] = true
	}
	return true
}
