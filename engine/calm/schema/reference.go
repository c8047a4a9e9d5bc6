package schema

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

func isMetaSchema(ref string) bool {
	_, rest, _ := strings.Cut(ref, "://")
	return strings.HasPrefix(rest, "json-schema.org/")
}

// Absolute resolves a reference against the $id in force at a value. Without
// one it is left as written.
func Absolute(ref string, at *document.Value) string {
	resource := resourceOf(at)
	base := resource.Get("$id").Scalar()
	if resource.Parent != nil {
		base = Absolute(base, resource.Parent)
	}
	if from, err := url.Parse(base); err == nil && from.Host != "" {
		if to, err := from.Parse(ref); err == nil {
			return to.String()
		}
	}
	return ref
}

// resourceOf is the nearest enclosing schema with an $id, or the document.
func resourceOf(at *document.Value) *document.Value {
	for at.Parent != nil && !at.Get("$id").Is(document.String) {
		at = at.Parent
	}
	return at
}

// target is the schema that a $ref names. A $dynamicRef is taken as a plain one.
func (c *Checker) target(keyword *document.Value) (*document.Value, error) {
	if target := c.targets[keyword]; target != nil {
		return target, nil
	}
	address, fragment, _ := strings.Cut(keyword.Text, "#")
	resource, err := c.resource(address, keyword)
	if err != nil {
		return nil, err
	}
	target := Fragment(resource, fragment)
	if c.steps += c.searchCost(resource, target, fragment); target == nil {
		return nil, fmt.Errorf("nothing is defined at %s", keyword.Text)
	}
	c.targets[keyword] = target
	return target, nil
}

func (c *Checker) resource(address string, at *document.Value) (*document.Value, error) {
	if address == "" {
		return resourceOf(at), nil
	}
	ids, absolute := c.identifiers(at.Root()), Absolute(address, at)
	c.steps += len(ids) / stepSize
	for _, id := range ids {
		if id.Text == address || id.Text == absolute {
			return id.Parent, nil
		}
	}
	return c.load(address, at)
}

// identifiers are the $id keywords of a document.
func (c *Checker) identifiers(root *document.Value) []*document.Value {
	if _, known := c.ids[root]; !known {
		c.ids[root] = root.Select("**/$id")
	}
	return c.ids[root]
}

// Fragment finds a JSON pointer or an anchor in a schema, or returns nil.
func Fragment(schema *document.Value, fragment string) *document.Value {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if fragment != "" && fragment[0] != '/' {
		return anchored(schema, fragment)
	}
	for _, step := range strings.Split(fragment, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(schema.Items()) {
			schema = schema.Children[i]
		} else {
			schema = schema.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return schema
}

func anchored(schema *document.Value, name string) *document.Value {
	for v := range schema.All() {
		if (v.Key == "$anchor" || v.Key == "$dynamicAnchor") && v.Text == name {
			return v.Parent
		}
	}
	return nil
}
