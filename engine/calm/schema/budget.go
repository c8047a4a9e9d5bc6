package schema

import "github.com/plumbgate/plumbgate/engine/calm/document"

// A schema can ask for exponential or endless work, so a Checker is bounded. It
// counts steps and not time, so that the same files always get the same answer.
const (
	maxSteps = 10_000_000
	maxDepth = 500
	// stepSize is how many small comparisons count as a step.
	stepSize = 16
)

func exhausted(value, schema *document.Value) []Fault {
	return []Fault{{At: value, Keyword: schema, Message: "cannot be checked: its schema refers to itself without end, or takes too many steps"}}
}

// cost is the steps that a keyword takes besides those of its subschemas.
func (c *Checker) cost(keyword, value *document.Value) int {
	switch keyword.Key {
	case "const", "enum", "uniqueItems", "pattern", "format", "not", "contains":
		return c.size(keyword)/stepSize + (c.size(value)-1)*(1+len(keyword.Items()))
	case "$ref", "$dynamicRef":
		if isMetaSchema(keyword.Text) {
			return c.size(value) / stepSize
		}
	case "properties", "patternProperties", "required", "dependentRequired", "dependentSchemas", "dependencies":
		return len(keyword.Children) * (1 + len(value.Children)) / stepSize
	}
	return len(keyword.Parent.Children) / stepSize
}

// searchCost is the steps that finding a fragment took: by a pointer, or by a walk of the resource.
func (c *Checker) searchCost(resource, target *document.Value, fragment string) int {
	if target == nil || fragment != "" && fragment[0] != '/' {
		return c.size(resource) / stepSize
	}
	siblings := 0
	for ; target != resource; target = target.Parent {
		siblings += len(target.Parent.Children)
	}
	return siblings / stepSize
}

func (c *Checker) size(v *document.Value) int {
	size, known := c.sizes[v]
	if known || len(v.Children) == 0 {
		return max(size, 1+len(v.Text)/stepSize)
	}
	for _, child := range v.Children {
		size += stepSize/4 + c.size(child)
	}
	c.sizes[v] = size
	return size
}
