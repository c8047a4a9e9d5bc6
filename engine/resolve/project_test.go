package resolve_test

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// others are the nodes that fixtures call.
var others = []string{"billing", "catalog", "orders-db", "cache", "bus"}

// A project is a fixture in which each top-level folder but shared is a node.
type project map[string][]byte

func (p project) paths() []string { return slices.Sorted(maps.Keys(p)) }

func (p project) Components() []string {
	nodes := slices.Clone(others)
	for path := range p {
		nodes = append(nodes, p.Component(path))
	}
	slices.Sort(nodes)
	return slices.DeleteFunc(slices.Compact(nodes), func(node string) bool { return node == "" })
}

func (p project) Roots(component string) []string { return []string{component} }

func (p project) Component(path string) string {
	if folder, _, nested := strings.Cut(path, "/"); nested && folder != "shared" {
		return folder
	}
	return ""
}

func (p project) Named(name string) string {
	if slices.Contains(p.Components(), name) {
		return name
	}
	return ""
}

func (p project) Sources(component string) []string {
	return slices.DeleteFunc(p.paths(), func(path string) bool { return p.Language(path) == "" || p.Component(path) != component })
}

func (p project) DeploymentSources() []string { return nil }

func (p project) Manifests() []string {
	return slices.DeleteFunc(p.paths(), func(path string) bool { return p.Language(path) != "" })
}

func (p project) Text(path string) []byte { return p[path] }

func (p project) Load([]string) {}

func (p project) Parse([]string) {}

func (p project) Connecting(paths []string) []string { return paths }

func (p project) Sieves(paths []string) []catalog.Sieve {
	sieves := make([]catalog.Sieve, len(paths))
	for i, path := range paths {
		sieves[i] = catalog.NewSieve(p[path])
	}
	return sieves
}

func (p project) Language(path string) string {
	language, _ := lang.Of(path)
	return language.Name
}

func (p project) Summary(path string) *summary.File {
	if p[path] == nil {
		return nil
	}
	file, err := manifest.Summarize(path, p[path])
	if p.Language(path) != "" {
		file, err = lang.InProcess{}.Summarize(context.Background(), path, p[path])
	}
	if err != nil {
		return nil
	}
	return file
}
