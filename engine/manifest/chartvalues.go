package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// chartValues finds the variables in a Helm chart's values, which templates
// copy wholesale with range or toYaml. They go to a workload named after the
// section that they stand in; at the top that is release, the chart's own.
func (r *reader) chartValues(n, section, release *node) {
	if n == nil || release == nil {
		return
	}
	owner := cmp.Or(section, n)
	w := summary.Workload{Name: literal(cmp.Or(owner.str("fullnameOverride"), owner.str("name"), owner.str("nameOverride"), release.text)), Span: n.span}
	if section != nil && owner.str("name") == "" {
		w.Name = literal(cmp.Or(section.str("fullnameOverride"), section.key))
	}
	if image := cmp.Or(owner.get("image", "repository"), owner.get("image", "name"), owner.get("image")); image.is(scalar) {
		w.Image = r.valueOf(image, inPod)
	}
	r.gather(&w, n, release)
	if len(w.Env) > 0 || len(w.Inputs) > 0 || w.Image.Kind != summary.Unknown {
		r.Workloads = append(r.Workloads, w)
	}
}

// gather adds the variables below n to w, and starts a workload at each section.
func (r *reader) gather(w *summary.Workload, n, release *node) {
	w.Inputs = append(w.Inputs, r.references(n)...)
	for _, field := range n.fields() {
		switch {
		case field.is(scalar) && isVariableName(field.key):
			w.Env = append(w.Env, r.binding(field.key, field.text, inPod, field.span))
		case isEnvironmentKey(field.key) && !slices.ContainsFunc(field.fields(), isGroup):
			w.Env = append(w.Env, r.environment(field, inPod)...)
			field.walk(func(n *node) bool { n.bound = false; return true }) // templates refer to them by path
		case isGroupingKey(field.key):
			r.gather(w, field, release)
		case field.is(list):
			for _, item := range field.children {
				if item.get("name") != nil {
					r.chartValues(item, item, release)
				}
			}
		case field.is(mapping):
			r.chartValues(field, field, release)
		}
	}
}

func isGroup(n *node) bool { return n.is(list) || n.is(mapping) && n.get("value") == nil }

func isEnvironmentKey(key string) bool {
	key = strings.ToLower(key)
	return key == "envoverrides" || hasAnySuffix(key, "env", "envs", "envvars", "env_vars", "environment", "environments", "variables")
}

// isGroupingKey reports whether a key groups a workload's values rather than
// naming another workload.
func isGroupingKey(key string) bool {
	switch strings.ToLower(key) {
	case "global", "common", "default", "defaults", "config", "configs", "configuration", "configmap", "configmaps", "secret", "secrets",
		"data", "stringdata", "settings", "container", "deployment", "statefulset", "spec", "app", "application", "main", "plain", "normal", "open":
		return true
	}
	return isEnvironmentKey(key)
}
