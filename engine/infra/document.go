package infra

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// document returns a file of YAML or JSON as it is written, or nil if there is none.
func (r *reader) document(file string) (*value, error) {
	if parsed, ok := r.documents[file]; ok {
		return parsed, nil
	}
	data, _ := r.files.Read(file)
	parsed, err := parseDocument(data, fact.Site{Path: file, Line: 1})
	if err == nil {
		r.documents[file] = parsed
	}
	return parsed, err
}

// parseDocument reads YAML or JSON whose first line is at a site.
func parseDocument(data []byte, start fact.Site) (*value, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		data = bytes.ReplaceAll(data, []byte("\t"), []byte(" ")) // JSON may be indented with tabs, and YAML may not
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil || len(root.Content) == 0 {
		return nil, err
	}
	return (&decoder{start: start, anchored: map[*yaml.Node]*value{}}).decode(root.Content[0]), nil
}

// structured returns the document that a text holds, such as an IAM policy in a
// string. Any other value is returned as it is.
func structured(v *value) *value {
	if !v.is(textKind) || v.isUnknown() {
		return v
	}
	parsed, _ := parseDocument([]byte(v.text), v.at) // what is no document is unknown
	if parsed == nil || parsed.is(textKind) {
		return unknown(v.at).from(v)
	}
	return parsed.from(v)
}

type decoder struct {
	start fact.Site
	// anchored are the nodes that aliases can lead to, each decoded once.
	anchored map[*yaml.Node]*value
}

func (d *decoder) site(n *yaml.Node) fact.Site {
	return fact.Site{Path: d.start.Path, Line: d.start.Line + n.Line - 1}
}

// decode writes CloudFormation's short forms in full: !Ref a is {Ref: a}.
func (d *decoder) decode(n *yaml.Node) *value {
	if n.Kind == yaml.AliasNode {
		return d.anchored[n.Alias].usedAt(d.site(n), "is the anchor "+n.Value)
	}
	v := d.untagged(n)
	if name, isShortForm := strings.CutPrefix(n.Tag, "!"); isShortForm && !strings.HasPrefix(name, "!") {
		if name != "Ref" && name != "Condition" {
			name = "Fn::" + name
		}
		var call record
		call.set(name, v)
		v = call.object(d.site(n))
	}
	if n.Anchor != "" {
		d.anchored[n] = v
	}
	return v
}

func (d *decoder) untagged(n *yaml.Node) *value {
	switch n.Kind {
	case yaml.SequenceNode:
		items := make([]*value, len(n.Content))
		for i, item := range n.Content {
			items[i] = d.decode(item)
		}
		return list(items, d.site(n))
	case yaml.MappingNode:
		return d.mapping(n)
	}
	if n.Tag == "!!null" {
		return nil
	}
	return text(n.Value, d.site(n))
}

// mapping lets its own keys outrank those that << merges in, wherever that is written.
func (d *decoder) mapping(n *yaml.Node) *value {
	var own record
	var inherited []*value
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, member := n.Content[i], d.decode(n.Content[i+1])
		if key.Tag == "!!merge" {
			inherited = append(inherited, member.each()...)
			continue
		}
		if member != nil && n.Content[i+1].Kind == yaml.MappingNode {
			member.at = d.site(key) // an object is shown at its key
		}
		own.set(key.Value, member)
	}
	if len(inherited) == 0 {
		return own.object(d.site(n))
	}
	slices.Reverse(inherited)
	return merged(d.site(n), append(inherited, own.object(d.site(n)))...)
}

// mapTexts returns a value in which each text is replaced, when it is first asked for.
// If call returns true for an object, its result replaces that object.
func (b *budget) mapTexts(v *value, replace func(*value) *value, call func(*value) (*value, bool)) *value {
	if v == nil {
		return nil
	}
	return b.evaluate(v.at, func() *value {
		switch v.kind {
		case textKind:
			return replace(v)
		case listKind:
			items := make([]*value, len(v.items))
			for i, item := range v.items {
				items[i] = b.mapTexts(item, replace, call)
			}
			return list(items, v.at).from(v)
		}
		if result, isCall := call(v); isCall {
			return result.from(v)
		}
		return object(v.keys, v.at, func(key string) *value { return b.mapTexts(v.member(key), replace, call) }).from(v)
	})
}
