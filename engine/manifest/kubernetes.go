package manifest

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// object reads one Kubernetes object.
func (r *reader) object(n *node) {
	name := r.valueOf(n.get("metadata", "name"), inPod)
	switch kind := n.str("kind"); {
	case kind == "List" || kind == "Template":
		r.fillParameters(n)
		for _, item := range append(n.all("items"), n.all("objects")...) {
			r.object(item)
		}
	case kind == "Kustomization" || kind == "Component" && n.get("spec") == nil:
		r.kustomization(n)
	case kind == "ConfigMap" || kind == "Secret":
		r.bundle(n, name)
	case kind == "Service" && n.get("spec", "template") == nil:
		r.service(n, name)
	case kind == "Ingress" || kind == "HTTPRoute" || kind == "GRPCRoute" || kind == "VirtualService":
		r.ingress(n)
	case kind == "Component":
		r.daprComponent(n, name)
	case kind == "HelmRelease":
		r.chartValues(n.get("spec", "values"), nil, n.get("metadata", "name"))
	case kind == "Application" && n.get("spec", "source") != nil: // Argo CD
		r.chartValues(n.get("spec", "source", "helm", "valuesObject"), nil, n.get("metadata", "name"))
	case kind == "Config" && strings.HasPrefix(n.str("apiVersion"), "skaffold/"):
		r.skaffold(n)
	default:
		r.pods(n.get("spec"), n, name)
	}
}

// fillParameters puts the defaults of an OpenShift template's parameters in the place of each ${NAME} and ${{NAME}}.
func (r *reader) fillParameters(template *node) {
	defaults := map[string]string{}
	for _, parameter := range template.all("parameters") {
		if value := parameter.str("value"); value != "" {
			defaults[parameter.str("name")] = value
		}
	}
	fill := func(reference string) string {
		value, isSet := defaults[strings.Trim(reference, "${}")]
		if r.limit.nodes += len(value) / 16; !isSet || r.limit.isSpent() {
			return reference
		}
		return value
	}
	template.get("objects").walk(func(n *node) bool {
		n.text = parameterReference().ReplaceAllStringFunc(n.text, fill)
		return len(defaults) > 0
	})
}

var parameterReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(?:\w+|\{\w+\})\}`) })

// pods reads the containers below n, wherever this kind of object keeps them.
// Holder is the mapping around n, whose labels a pod has.
func (r *reader) pods(n, holder *node, name summary.Value) {
	containers := n.all("containers")
	for _, container := range containers {
		if r.limit.isSpent() {
			return
		}
		w := r.container(container, n)
		w.Name = name
		w.Labels = r.labels(holder.get("metadata", "labels"))
		if id := holder.get("metadata", "annotations", "dapr.io/app-id"); id != nil {
			w.Aliases = []summary.Value{r.valueOf(id, inPod)}
		}
		r.limit.nodes += len(w.Labels) + len(w.Inputs) + len(n.all("volumes")) // each container repeats its pod's
		if len(containers) > 1 {
			w.Container = container.str("name")
		}
		r.deploy(w)
	}
	for _, field := range n.fields() {
		r.pods(field, n, name)
	}
}

func (r *reader) container(n, pod *node) summary.Workload {
	w := summary.Workload{
		Image:   r.valueOf(n.get("image"), inPod),
		Command: append(r.command(n.get("command"), inPod), r.command(n.get("args"), inPod)...),
		Inputs:  r.mounts(n, pod),
		Span:    n.span,
	}
	for _, field := range n.fields() {
		if field.key == "env" {
			w.Env = append(w.Env, r.environment(field, inPod)...)
		}
	}
	w.Inputs = append(w.Inputs, r.references(n)...)
	return w
}

// references are the bundles that a container takes variables from.
func (r *reader) references(container *node) []summary.Input {
	var inputs []summary.Input
	add := func(ref *node, as string, entry *node) {
		if ref != nil {
			span := summary.Span{Line: entry.span.Line, EndLine: max(entry.span.Line, ref.span.EndLine)}
			inputs = append(inputs, summary.Input{Bundle: r.valueOf(ref.get("name"), inPod), Key: ref.str("key"), As: as, Span: span})
		}
	}
	for _, entry := range container.all("envFrom") {
		add(cmp.Or(entry.get("configMapRef"), entry.get("secretRef")), entry.str("prefix"), entry)
	}
	for _, entry := range container.all("env") {
		from := entry.get("valueFrom")
		add(cmp.Or(from.get("configMapKeyRef"), from.get("secretKeyRef")), entry.str("name"), entry)
	}
	return inputs
}

// mounts are the bundles that a container sees as files.
func (r *reader) mounts(container, pod *node) []summary.Input {
	mounted := map[string]bool{}
	for _, mount := range container.all("volumeMounts") {
		mounted[r.written(mount.str("name"))] = true
	}
	var inputs []summary.Input
	for _, volume := range pod.all("volumes") {
		if !mounted[r.written(volume.str("name"))] {
			continue
		}
		for _, source := range append(volume.get("projected").all("sources"), volume) {
			if name := cmp.Or(source.get("configMap", "name"), source.get("secret", "secretName"), source.get("secret", "name")); name != nil {
				inputs = append(inputs, summary.Input{Bundle: r.valueOf(name, inPod), Mounted: true, Span: name.span})
			}
		}
	}
	return inputs
}

func (r *reader) labels(n *node) []summary.Binding {
	var labels []summary.Binding
	for _, label := range n.fields() {
		labels = append(labels, r.binding(label.key, label.text, inPod, label.span))
	}
	return labels
}

func (r *reader) service(n *node, name summary.Value) {
	spec := n.get("spec")
	service := summary.Service{Name: name, Selector: r.labels(spec.get("selector")), Span: n.span}
	if external := spec.get("externalName"); external != nil {
		service.External, service.Span = r.valueOf(external, inPod), external.span
	} else if selector := spec.get("selector"); selector != nil {
		service.Span = selector.span
		for _, label := range selector.children {
			service.EndLine = max(service.EndLine, label.span.EndLine)
		}
	}
	for _, port := range spec.all("ports") {
		if port.get("nodePort") != nil {
			service.Ports = append(service.Ports, r.valueOf(port.get("nodePort"), inPod))
		}
		if spec.str("type") == "LoadBalancer" {
			service.Ports = append(service.Ports, r.valueOf(port.get("port"), inPod))
		}
	}
	r.Services = append(r.Services, service)
}
