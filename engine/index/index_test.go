package index_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A wiki is a small analysis. Each file lists the files that it links to. Its report has
// their sizes, which is a read of files that may be absent, and the files that link to it.
type wiki struct {
	links, reports index.Query[[]string]
	computed       atomic.Int64
}

func (w *wiki) open(t *testing.T, store *index.Store, files map[string]string) *index.View {
	t.Helper()
	all := func(changed []string) []string { return changed }
	w.links = index.Query[[]string]{Roots: all, Labels: linkLabels, Compute: func(r *index.Reader, path string) []string {
		return strings.Fields(string(r.Text(path)))
	}}
	w.reports = index.Query[[]string]{Roots: all, Compute: w.report}
	view, err := store.Open(t.Context(), &index.Schema{
		Context: "wiki", Treatment: func(string) index.Treatment { return index.OnDemand }, Queries: []index.AnyQuery{&w.links, &w.reports},
	}, tree.Of(files))
	if err != nil {
		t.Fatal(err)
	}
	return view
}

func linkLabels(_ string, targets []string) (labels []index.Label) {
	for _, target := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		labels = append(labels, index.Label{Key: index.KeyOf(target)})
	}
	return labels
}

func (w *wiki) report(r *index.Reader, path string) (lines []string) {
	w.computed.Add(1)
	for _, target := range w.links.Ask(r, path) {
		lines = append(lines, fmt.Sprint(target, " has ", len(r.Text(target))))
	}
	return append(lines, w.links.Having(r, index.KeyOf(path))...)
}

func (w *wiki) read(view *index.View, files map[string]string) map[string]string {
	reports := map[string]string{}
	for path := range files {
		reports[path] = strings.Join(w.reports.Ask(view.Reader(), path), ", ")
	}
	return reports
}

// Each step is a new process on the same folder, and there are enough for stacks to be flattened and rebuilt.
func TestAnyHistoryGivesTheAnswersOfAFreshIndex(t *testing.T) {
	random, folder, files := rand.New(rand.NewPCG(3, 4)), t.TempDir(), map[string]string{}
	page := func() string { return fmt.Sprintf("d%d/p%d", random.IntN(4), random.IntN(10)) }
	var history []map[string]string
	for step := range 300 {
		if step%17 == 16 {
			files = maps.Clone(history[random.IntN(len(history))])
		}
		for range 1 + random.IntN(6) {
			files[page()] = page() + " " + strings.Repeat(page()+" ", random.IntN(3))
		}
		delete(files, page())
		history = append(history, maps.Clone(files))
		var warm, cold wiki
		want, got := cold.read(cold.open(t, index.NewStore(""), files), files), warm.read(warm.open(t, index.NewStore(folder), files), files)
		if !maps.Equal(want, got) {
			t.Fatalf("step %d:\n got %v\nwant %v", step, got, want)
		}
	}
}

func TestOnlyWhatReadAChangeIsComputedAgain(t *testing.T) {
	store, files := index.NewStore(t.TempDir()), map[string]string{"home": "missing"}
	for i := range 200 {
		files[fmt.Sprint("page", i)] = "home"
	}
	var w wiki
	w.open(t, store, files)
	w.computed.Store(0)
	files["missing"] = "\n"
	reports := w.read(w.open(t, store, files), files)
	if reports["missing"] != "home" || !strings.HasPrefix(reports["home"], "missing has 1") {
		t.Errorf("got %q and %q", reports["missing"], reports["home"])
	}
	if computed := w.computed.Load(); computed != 2 {
		t.Errorf("%d reports were computed, want those two", computed)
	}
}
