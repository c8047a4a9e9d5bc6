package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func isComposeDocument(name string, root *node) bool {
	isService := func(n *node) bool {
		return n.get("image").is(scalar) || n.get("build") != nil || n.get("environment") != nil
	}
	return isCompose(name) || !isValuesFile(name) && slices.ContainsFunc(root.get("services").fields(), isService)
}

func (r *reader) compose(root *node) {
	files := map[string]string{}
	for _, defined := range append(slices.Clone(root.get("configs").fields()), root.get("secrets").fields()...) {
		files[defined.key] = defined.str("file")
	}
	// The first version of the format has its services at the top.
	for _, service := range cmp.Or(root.get("services"), root).fields() {
		if service.is(mapping) && !strings.HasPrefix(service.key, "x-") {
			r.composeService(service, files)
		}
	}
	r.daprSidecars(root.get("services"))
}

// composeService reads one service. Files are those of the configs and secrets, by name.
func (r *reader) composeService(service *node, files map[string]string) {
	w := summary.Workload{
		Name:      literal(service.key),
		Aliases:   r.composeAliases(service),
		Image:     r.valueOf(service.get("image"), inCompose),
		BuildArgs: r.environment(service.get("build", "args"), inCompose),
		Env:       r.environment(service.get("environment"), inCompose),
		Inputs:    r.composeInputs(service, files),
		Command:   append(r.command(service.get("entrypoint"), inCompose), r.command(service.get("command"), inCompose)...),
		Ports:     r.composePorts(service),
		Links:     r.composeLinks(service),
		BaseFile:  service.str("extends", "file"),
		BaseName:  cmp.Or(service.str("extends", "service"), service.str("extends")),
		Span:      service.span,
	}
	if build := service.get("build"); build != nil {
		w.Context = r.value(cmp.Or(build.str("context"), build.text, "."), inCompose)
		w.Dockerfile = r.value(cmp.Or(build.str("dockerfile"), service.str("dockerfile"), "Dockerfile"), inCompose)
	}
	w.Labels = r.environment(cmp.Or(service.get("labels"), service.get("deploy", "labels")), inCompose)
	r.Bindings = append(append(r.Bindings, w.BuildArgs...), w.Labels...)
	r.deploy(w)
}

func (r *reader) composeAliases(service *node) []summary.Value {
	names := append(service.all("container_name"), service.all("hostname")...)
	for _, network := range service.get("networks").fields() {
		names = append(names, network.all("aliases")...)
	}
	var aliases []summary.Value
	for _, name := range names {
		aliases = append(aliases, r.valueOf(name, inCompose))
	}
	return aliases
}

func (r *reader) composeInputs(service *node, files map[string]string) []summary.Input {
	var inputs []summary.Input
	add := func(path string, mounted bool, n *node) {
		if path != "" {
			target := cmp.Or(n.str("target"), append(splitColons(n.text), "")[1])
			inputs = append(inputs, summary.Input{Path: r.value(path, inCompose), Mounted: mounted, Target: target, Span: n.span})
		}
	}
	for _, file := range service.all("env_file") {
		add(cmp.Or(file.str("path"), file.text), false, file)
	}
	for _, volume := range service.all("volumes") {
		if source := cmp.Or(volume.str("source"), splitColons(volume.text)[0]); hasAnyPrefix(source, ".", "$") {
			add(strings.NewReplacer("${PWD}", ".", "$PWD", ".").Replace(source), true, volume)
		}
	}
	for _, use := range append(service.all("configs"), service.all("secrets")...) {
		add(files[cmp.Or(use.str("source"), use.text)], true, use)
	}
	return inputs
}

func (r *reader) composePorts(service *node) []summary.Value {
	var ports []summary.Value
	for _, port := range service.all("ports") {
		published := port.str("published")
		if parts := splitColons(port.text); len(parts) > 1 {
			published = parts[len(parts)-2]
		}
		if published != "" {
			ports = append(ports, r.value(published, inCompose))
		}
	}
	return ports
}

func (r *reader) composeLinks(service *node) []summary.Binding {
	var links []summary.Binding
	for _, link := range append(service.all("links"), service.all("external_links")...) {
		if target, alias, ok := strings.Cut(link.text, ":"); ok && alias != target {
			links = append(links, r.binding(alias, target, inCompose, link.span))
		}
	}
	return links
}

// splitColons splits at the colons that stand outside ${NAME:-default}.
func splitColons(text string) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "${") {
			i += closingBrace(text[i:])
		} else if text[i] == ':' {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
