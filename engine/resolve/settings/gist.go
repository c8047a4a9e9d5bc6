package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// gist spells out all in a file that could bear on a call, without positions,
// versions or image tags.
func gist(c *summary.Config) string {
	var out strings.Builder
	if c.Format == summary.Build {
		fmt.Fprintln(&out, "builds", c.Artifact)
	}
	if c.Format != summary.Build && c.Format != summary.Proxy {
		gistBindings(&out, c.Bindings)
	}
	for _, d := range c.Dependencies {
		if !d.Development {
			fmt.Fprintln(&out, d.Name)
		}
	}
	for _, w := range c.Workloads {
		fmt.Fprintln(&out, w.Name, imageName(plain(w.Image, unset)), w.Ports)
		gistBindings(&out, w.Command)
		gistInputs(&out, w.Inputs)
	}
	for _, b := range c.Bundles {
		gistBindings(&out, b.Entries)
		gistInputs(&out, b.Inputs)
		for i := range b.Files {
			out.WriteString(gist(&b.Files[i].Config))
		}
	}
	for _, r := range slices.Concat(c.Routes, c.DevelopmentRoutes) {
		fmt.Fprintln(&out, r.Prefix, r.Target)
	}
	gistBindings(&out, c.Upstreams)
	gistBindings(&out, c.RPCs)
	return out.String()
}

func gistInputs(out *strings.Builder, inputs []summary.Input) {
	for _, input := range inputs {
		fmt.Fprintln(out, input.Path, input.Bundle)
	}
}

func gistBindings(out *strings.Builder, bindings []summary.Binding) {
	for _, b := range bindings {
		if !isVersion(b) {
			fmt.Fprintln(out, b.Key, b.Value, b.Workload, b.Profile)
		}
	}
}

// isVersion reports a tag, a digest or a version, which no address is made of.
func isVersion(b summary.Binding) bool {
	words := spell.Words(b.Key)
	return len(words) > 0 && slices.Contains([]string{"image", "tag", "version", "digest", "replicas", "cpu", "memory"}, words[len(words)-1]) &&
		b.Workload == "" && !strings.Contains(b.Text, "://")
}

// gist spells out everything that is set for the program.
func (p *program) gist() string {
	var out strings.Builder
	for _, key := range slices.Sorted(slices.Values(p.keys)) {
		for _, e := range p.entries[key] {
			fmt.Fprintln(&out, e.key, e.tier, e.own, texts(p.query().values(e)))
		}
	}
	for _, c := range slices.Concat(p.routed(), p.discovered(), p.commanded(), p.overflow) {
		fmt.Fprintln(&out, c.Shape, c.Address)
	}
	fmt.Fprintln(&out, p.examples())
	for _, r := range p.development {
		fmt.Fprintln(&out, r.Prefix, r.Target)
	}
	for _, w := range p.workloads {
		gistBindings(&out, w.Links)
	}
	for _, d := range p.dependencies {
		fmt.Fprintln(&out, d.Name)
	}
	return out.String()
}

func texts(settings []Setting) []string {
	found := make([]string, len(settings))
	for i, s := range settings {
		found[i] = s.Text
	}
	return found
}
