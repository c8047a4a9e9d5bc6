package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve"
)

func newCatalog(extra ...fact.ClientCall) *catalog.Catalog {
	return catalog.New(extra, fact.Node{Hosts: others})
}

// TestIdioms runs the archives in testdata. A comment "want HOST..." demands
// those endpoints on its line: ? is unresolved, ~HOST a guess, and a port is
// compared where one is written. Any other endpoint fails.
func TestIdioms(t *testing.T) {
	eachArchive(t, func(t *testing.T, p project) {
		check(t, p, newCatalog())
		checkGate(t, p)
	})
}

// Half-written code is still judged, so no damage to a file may stop the resolver.
func TestDamagedCode(t *testing.T) {
	eachArchive(t, func(t *testing.T, p project) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, path := range p.paths() {
			whole, node := p[path], p.Component(path)
			for range rounds {
				start := random.IntN(len(whole))
				p[path] = slices.Concat(whole[:start], whole[min(start+1+random.IntN(12), len(whole)):])
				first, again := resolve.New(p, newCatalog()).Endpoints(node), resolve.New(p, newCatalog()).Endpoints(node)
				if !reflect.DeepEqual(first, again) {
					t.Errorf("%s, cut at %d, gives two answers", path, start)
				}
			}
			p[path] = whole
		}
	})
}

const rounds = 3

func eachArchive(t *testing.T, test func(*testing.T, project)) {
	t.Helper()
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			p := project{}
			for _, file := range archive.Files {
				p[file.Name] = file.Data
			}
			test(t, p)
		})
	}
}

func check(t *testing.T, p project, c *catalog.Catalog) {
	t.Helper()
	want, resolver := wanted(p), resolve.New(p, c)
	for _, node := range p.Components() {
		for _, e := range resolver.Endpoints(node) {
			got := fmt.Sprintf("%s:%d %s", e.Path, e.Line, destination(e))
			if i := slices.IndexFunc(want, func(w string) bool { return w == got || w == fmt.Sprintf("%s:%d", got, e.Port) }); i >= 0 {
				want = slices.Delete(want, i, i+1)
			} else {
				t.Errorf("unwanted: %s (port %d, %s)", got, e.Port, e.Shape)
			}
		}
	}
	for _, missing := range want {
		t.Errorf("missing: %s", missing)
	}
}

func wanted(p project) []string {
	var want []string
	for _, path := range p.paths() {
		for i, line := range strings.Split(string(p[path]), "\n") {
			_, hosts, _ := strings.Cut(line, " want ")
			for host := range strings.FieldsSeq(hosts) {
				want = append(want, fmt.Sprintf("%s:%d %s", path, i+1, host))
			}
		}
	}
	return want
}

func destination(e fact.Endpoint) string {
	switch e.Grade {
	case fact.Unresolved:
		return "?"
	case fact.Guessed:
		return "~" + e.Host
	}
	return e.Host
}

// checkGate requires that the quick test on a file's text hides no call.
func checkGate(t *testing.T, p project) {
	t.Helper()
	c := newCatalog()
	for _, path := range p.paths() {
		if language := p.Language(path); language != "" && !c.Scan(language, p[path]).Connects() {
			if hidden := resolve.New(p, c).EndpointsIn(path); len(hidden) > 0 {
				t.Errorf("the gate hides %s:%d", path, hidden[0].Line)
			}
		}
	}
}
