// Package linktest indexes small projects for the tests of the engine's packages.
package linktest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// Files are a project's, by path. Each top folder but shared is a node of its name.
type Files map[string]string

// Read loads an archive.
func Read(t testing.TB, name string) Files {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files := Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// Paths are those of the files, sorted.
func (files Files) Paths() []string { return slices.Sorted(maps.Keys(files)) }

// Policy declares the files' nodes, and others that have no code.
func (files Files) Policy(others ...string) *fact.Policy {
	p, ids := &fact.Policy{}, slices.Clone(others)
	for _, name := range files.Paths() {
		if folder, _, nested := strings.Cut(name, "/"); nested && folder != "shared" {
			ids, p.Mapping = append(ids, folder), append(p.Mapping, fact.Mapping{Path: folder, Node: folder})
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		p.Nodes = append(p.Nodes, fact.Node{ID: id, Type: "service", Hosts: []string{id}})
	}
	p.Mapping = slices.Compact(p.Mapping)
	return p
}

// Program returns the program under a policy.
func Program(p *fact.Policy) *link.Program {
	return link.New(inventory.New(policy.NewIndex(p, "")), catalog.New(p.Clients))
}

// Open indexes the files with a program's queries, and any that come after those.
func (files Files) Open(t testing.TB, program *link.Program, later ...index.AnyQuery) *index.View {
	t.Helper()
	schema := program.Schema(lang.InProcess{})
	schema.Queries = slices.Concat([]index.AnyQuery{&program.Query}, program.Queries(), later)
	view, err := index.NewStore("").Open(t.Context(), schema, tree.Of(files))
	if err != nil {
		t.Fatal(err)
	}
	return view
}
