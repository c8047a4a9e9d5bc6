package guards_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guards"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
)

func handlersOf(t *testing.T, name, text string) []fact.Handler {
	t.Helper()
	files := linktest.Files{name: text}
	finder := guards.New(linktest.Program(files.Policy()))
	return finder.All(files.Open(t, finder.Program, finder.Queries()...), files.Paths())
}

func guardsOfRoute(t *testing.T, code string) []fact.Guard {
	t.Helper()
	handlers := handlersOf(t, "a.js", code+`router.get("/rooms", list0, rooms);`)
	return handlers[slices.IndexFunc(handlers, func(h fact.Handler) bool { return h.Route == "/rooms" })].Guards
}

func TestMiddlewareThatNamesItselfIsReadOnce(t *testing.T) {
	if found := guardsOfRoute(t, "const list0 = [requireAuth, () => UseGuards(list0, list1)], list1 = [() => UseGuards(list1)];"); found[0].Name != "requireAuth" {
		t.Errorf("got %+v", found)
	}
}

// Each list holds the next a thousand times.
func TestNestedListsOfMiddlewareAreReadOnce(t *testing.T) {
	code := "const list2 = requireAuth;"
	for i := range 2 {
		code += fmt.Sprintf("const list%d = [%s];", i, strings.Repeat(fmt.Sprintf("list%d,", i+1), 1000))
	}
	if found := guardsOfRoute(t, code); len(found) != 1 {
		t.Errorf("got %d guards", len(found))
	}
}

// Half-written code is judged too, and each guard that is found in it must be on one of its lines.
func TestHandlersOfDamagedCode(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	paths, _ := filepath.Glob("../../testdata/cases/guards/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if len(file.Data) == 0 {
				continue
			}
			at := random.IntN(len(file.Data))
			text := slices.Delete(file.Data, at, at+random.IntN(min(20, len(file.Data)-at)))
			for _, h := range handlersOf(t, file.Name, string(text)) {
				if slices.ContainsFunc(h.Guards, func(g fact.Guard) bool { return g.Line < 1 || g.Line > 1+strings.Count(string(text), "\n") }) {
					t.Errorf("a guard of %s is on no line of:\n%s", h.Name, text)
				}
			}
		}
	}
}
