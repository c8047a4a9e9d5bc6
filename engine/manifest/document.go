package manifest

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// document reads one YAML, JSON or TOML document for what it is, and records
// its keys.
func (r *reader) document(root *node) {
	if root.is(null) || root.is(scalar) || isData(root) {
		return
	}
	r.Format = cmp.Or(r.recognise(root), r.Format, summary.Settings)
	r.developmentProxy(root)
	first := len(r.Bindings)
	r.flatten("", root, 0)
	r.activate(r.Bindings[first:])
}

// recognise reads what a document describes, if it is more than settings.
func (r *reader) recognise(root *node) summary.Format {
	switch {
	case isBuildFile(r.name):
		r.build(root)
		return summary.Build
	case strings.HasPrefix(r.name, "kustomization."):
		r.kustomization(root)
	case root.get("kind") != nil && (root.get("apiVersion") != nil || root.get("metadata") != nil):
		r.object(root)
	case isJSONPatch(root):
		r.jsonPatch(root, summary.Value{}, "")
	case isComposeDocument(r.name, root):
		r.compose(root)
		return summary.Compose
	case isValuesFile(r.name) || root.get("image", "repository") != nil:
		r.chartValues(root, nil, &node{})
		return summary.ChartValues
	case r.name == "launchsettings.json":
		r.launchSettings(root)
		return summary.Launch
	case !r.platform(root):
		return 0
	}
	return summary.Deployment
}

// isData recognises large documents that describe rather than configure.
func isData(root *node) bool {
	return root.get("openapi").is(scalar) || root.get("swagger").is(scalar) || root.get("panels").is(list) ||
		root.str("kind") == "CustomResourceDefinition"
}

// flatten records every scalar under its dotted key.
func (r *reader) flatten(key string, n *node, depth int) {
	if n.bound || r.keyBytes > maxKeyBytes {
		return
	}
	if n.shape == scalar || n.shape == null {
		r.set(key, n.text, n.span)
	}
	for i, child := range n.children {
		switch {
		case n.shape == list:
			r.flatten(key+"["+strconv.Itoa(i)+"]", child, depth+1)
		case depth == 0:
			r.flatten(child.key, child, depth+1)
		default:
			r.flatten(key+"."+child.key, child, depth+1)
		}
	}
}

// activate gives a document's bindings the Spring profile that it is for.
func (r *reader) activate(document []summary.Binding) {
	profile := ""
	for _, b := range document {
		if key := strings.TrimSuffix(b.Key, "[0]"); key == "spring.profiles" || key == "spring.config.activate.on-profile" {
			profile = b.Text
		}
	}
	for i := range document {
		document[i].Profile = cmp.Or(document[i].Profile, profile)
	}
}
