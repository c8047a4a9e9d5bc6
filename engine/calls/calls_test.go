package calls_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/calls"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
)

// others are the nodes that have no code.
var others = []string{"billing", "catalog", "orders-db", "cache", "bus"}

// TestIdioms runs the archives in testdata. A comment "want HOST..." demands
// those endpoints on its line: ? is unresolved, ~HOST a guess, and a port is
// compared where one is written. Any other endpoint fails.
func TestIdioms(t *testing.T) { eachArchive(t, check) }

// Half-written code is still judged, so no damage to a file may stop the engine.
func TestDamagedCode(t *testing.T) {
	eachArchive(t, func(t *testing.T, files linktest.Files) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 4 {
			for _, path := range files.Paths() {
				start := random.IntN(len(files[path]) + 1)
				files[path] = files[path][:start] + files[path][min(start+1+random.IntN(12), len(files[path])):]
			}
			if !reflect.DeepEqual(endpoints(t, files), endpoints(t, files)) {
				t.Fatal("the same files give two answers")
			}
		}
	})
}

func eachArchive(t *testing.T, test func(*testing.T, linktest.Files)) {
	t.Helper()
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) { test(t, linktest.Read(t, name)) })
	}
}

func endpoints(t *testing.T, files linktest.Files, clients ...fact.ClientCall) (all []fact.Endpoint) {
	t.Helper()
	policy := files.Policy(others...)
	policy.Clients = clients
	program := linktest.Program(policy)
	finder := calls.New(program)
	r := files.Open(t, program, finder.Queries()...).Reader()
	for _, node := range program.Nodes() {
		all = append(all, finder.Endpoints(r, node)...)
	}
	return all
}

func check(t *testing.T, files linktest.Files) {
	t.Helper()
	want := wanted(files)
	for _, e := range endpoints(t, files) {
		got := fmt.Sprintf("%s:%d %s", e.Path, e.Line, destination(e))
		if i := slices.IndexFunc(want, func(w string) bool { return w == got || w == fmt.Sprintf("%s:%d", got, e.Port) }); i >= 0 {
			want = slices.Delete(want, i, i+1)
		} else {
			t.Errorf("unwanted: %s (port %d, %s)", got, e.Port, e.Shape)
		}
	}
	for _, missing := range want {
		t.Errorf("missing: %s", missing)
	}
}

func wanted(files linktest.Files) (want []string) {
	for _, path := range files.Paths() {
		for i, line := range strings.Split(files[path], "\n") {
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

func TestACostlyCallerOfAWrapperHidesNoOther(t *testing.T) {
	var costly strings.Builder
	for i := range 400 {
		fmt.Fprintf(&costly, "def step%d(x): return x.a%d or x.b or x.c or x.d or x.e or x.f or x.g\n", i, i)
	}
	costly.WriteString("def costly(x): Client(")
	for i := range 400 {
		fmt.Fprintf(&costly, "step%d(x) or ", i)
	}
	files := linktest.Files{
		"orders/a.py":      "from client import Client\n" + costly.String() + "x)\n",
		"orders/client.py": "import requests\nclass Client:\n    def __init__(self, url): self.url = url\n    def get(self): requests.get(self.url.strip() + '/x')\n",
		"compose.yaml":     "services:\n  orders:\n    build: orders\n    environment:\n",
	}
	const callers = 30
	for i := range callers {
		files[fmt.Sprintf("orders/z%d.py", i)] = fmt.Sprintf("import os\nfrom client import Client\nClient(os.environ['PEER_%d'])\n", i)
		files["compose.yaml"] += fmt.Sprintf("      PEER_%d: http://billing:%d\n", i, 8000+i)
	}
	found := slices.DeleteFunc(endpoints(t, files), func(e fact.Endpoint) bool { return e.Grade != fact.Resolved || e.Host != "billing" })
	if len(found) != callers {
		t.Errorf("%d of %d callers are followed to their host", len(found), callers)
	}
}
