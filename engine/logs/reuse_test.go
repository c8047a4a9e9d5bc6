package logs_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/logs"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// stored returns a query for the leaks of each file, which tells computed of each answer that it works out.
func stored(program *link.Program, computed func(path string)) *index.Query[[]fact.Logged] {
	finder := logs.New([]fact.Control{pii})
	return &index.Query[[]fact.Logged]{
		Roots: func(changed []string) []string { return changed },
		Compute: func(r *index.Reader, path string) []fact.Logged {
			computed(path)
			l := program.Linker(r)
			if file := l.Open(path); file != nil {
				return finder.Find(l, file)
			}
			return nil
		},
	}
}

func next(t *testing.T, view *index.View, files linktest.Files) *index.View {
	t.Helper()
	view, err := view.Next(tree.Of(files))
	if err != nil {
		t.Fatal(err)
	}
	return view
}

// A stored answer is reused only if it is still right: after any line is dropped or
// doubled, it is what a fresh index gives.
func TestReusedAnswersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range []string{"flows", "objects"} {
		all := linktest.Read(t, "testdata/"+name+".txtar")
		for _, edited := range all.Paths() {
			folder, _, _ := strings.Cut(edited, "/")
			files := maps.Clone(all)
			maps.DeleteFunc(files, func(path, _ string) bool { return !strings.HasPrefix(path, folder+"/") && path != "go.mod" })
			if len(files) < 3 {
				continue
			}
			program := linktest.Program(files.Policy())
			query := stored(program, func(string) {})
			base := files.Open(t, program, query)
			for range 8 {
				lines := strings.SplitAfter(all[edited], "\n")
				at := random.IntN(len(lines))
				files[edited] = strings.Join(slices.Replace(lines, at, at+1, strings.Repeat(lines[at], 2*random.IntN(2))), "")
				warm, cold := next(t, base, files).Reader(), files.Open(t, program, query).Reader()
				for _, path := range files.Paths() {
					if got, want := query.Ask(warm, path), query.Ask(cold, path); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
						t.Fatalf("after an edit of %s:%d, %s has\n%+v, and not\n%+v", edited, at+1, path, got, want)
					}
				}
			}
		}
	}
}

func TestAnAnswerDependsOnlyOnWhatItLookedInto(t *testing.T) {
	const helpers = "def other(x):\n    keep(x)\n\ndef note(value):\n    count(value)\n"
	files := linktest.Files{"app/util.py": helpers, "app/use.py": "from util import note\ndef f(user):\n    note(user.ssn)\n"}
	program := linktest.Program(files.Policy())
	var computed atomic.Int32
	query := stored(program, func(path string) {
		if path == "app/use.py" {
			computed.Add(1)
		}
	})
	base := files.Open(t, program, query)

	files["app/util.py"] = "# moved down\n" + strings.Replace(helpers, "keep(x)", "print(x)", 1)
	if found := query.Ask(next(t, base, files).Reader(), "app/use.py"); len(found) > 0 || computed.Load() != 1 {
		t.Errorf("an edit of another function gives %v, after %d computations", found, computed.Load())
	}
	files["app/util.py"] = strings.Replace(helpers, "count(value)", "print(value)", 1)
	if found := query.Ask(next(t, base, files).Reader(), "app/use.py"); len(found) != 1 {
		t.Errorf("an edit of the helper gives %v", found)
	}
}
