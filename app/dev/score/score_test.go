package score

import (
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func TestMeasureCountsEachKindOfDisagreement(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"web/app.py": `import requests
for_ = [requests.get("http://found"), requests.get("http://optional"), requests.get("http://extra"), requests.get("http://nobody.example.io")]
`})
	system := System{
		Nodes: []adopt.Node{{ID: "web", Type: "service", Paths: []string{"web"}}},
		Edges: []Label{{From: "web", To: "found"}, {From: "web", To: "missed"}, {From: "web", To: "optional", Optional: true}},
	}
	for _, id := range []string{"found", "missed", "optional", "extra"} {
		system.Nodes = append(system.Nodes, adopt.Node{ID: id, Type: "service"})
	}
	got, err := system.Measure(t.Context(), judge.New(lang.InProcess{}), repo.Dir)
	if want := "precision 0.500, recall 0.500 (1 found, 1 missed, 1 extra; 1 unknown hosts, 0 unresolved calls)"; err != nil || got.String() != want {
		t.Errorf("got %s: %v", got, err)
	}
}
