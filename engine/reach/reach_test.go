package reach_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// TestArchives checks each line that calls probe. After "by" it lists the nodes
// that run it, with a ~ for a guess and a ! through another node's code.
func TestArchives(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			files := linktest.Read(t, name)
			graph := reach.New(linktest.Program(files.Policy()), func(*index.Reader, string) []link.ID { return nil })
			r := files.Open(t, graph.Program, graph.Queries()...).Reader()
			for _, path := range files.Paths() {
				for i, line := range strings.Split(files[path], "\n") {
					if !strings.Contains(line, "probe(") {
						continue
					}
					_, want, _ := strings.Cut(line, " by ")
					if got := runners(graph, r, path, i+1); !slices.Equal(got, strings.Fields(want)) {
						t.Errorf("%s:%d is run by %q, want %q", path, i+1, got, want)
					}
				}
			}
		})
	}
}

func runners(graph *reach.Graph, r *index.Reader, path string, line int) (nodes []string) {
	f := graph.Linker(r).Open(path)
	site := fact.Site{Path: path, Line: line}
	for _, call := range f.Calls {
		if call.Line == line && f.Name(call.Callee) == "probe" {
			site.Symbol = f.Symbol(call.Scope)
		}
	}
	for _, node := range graph.Nodes() {
		if mode := graph.Mode(r, node, path, f.DeclarationAt(site), site.Symbol); mode != reach.Unreached {
			nodes = append(nodes, [...]string{reach.Guess: "~", reach.Foreign: "!"}[mode]+node)
		}
	}
	return nodes
}
