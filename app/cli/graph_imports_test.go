package cli_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestGraphShowsTheImportsThatCheckAllJudges(t *testing.T) {
	cases := judgetest.Own(t)
	c := cases[slices.IndexFunc(cases, func(c judgetest.Case) bool { return c.Name == "imports/go-modules" })]
	files := maps.Clone(c.Base)
	maps.Copy(files, c.Change)
	repo := gittest.New(t, files)

	var g adopt.Graph
	if err := json.Unmarshal([]byte(succeeded(t, repo.Dir, "graph", "--format", "json")), &g); err != nil {
		t.Fatal(err)
	}
	want := []adopt.Edge{
		{From: "bookings", To: "invoices", Declared: true, Place: adopt.Place{Path: "services/bookings/main.go", Line: 3}},
		{From: "rooms", To: "invoices", Place: adopt.Place{Path: "services/rooms/main.go", Line: 4}},
	}
	if !reflect.DeepEqual(g.Imports, want) {
		t.Errorf("the imports are %+v", g.Imports)
	}
	if slices.ContainsFunc(g.Unused, func(r adopt.Unused) bool { return r.Relationship == "bookings-to-invoices" }) {
		t.Error("a relationship that permits an import is listed as unused")
	}
	if text := succeeded(t, repo.Dir, "graph"); !strings.Contains(text, "imports, UNDECLARED") {
		t.Errorf("the table lacks the import:\n%s", text)
	}

	var verdict fact.Verdict
	if err := json.Unmarshal([]byte(plumbgate(t, repo.Dir, "", "check", "--all", "--format", "json").out), &verdict); err != nil {
		t.Fatal(err)
	}
	refused := slices.DeleteFunc(verdict.Findings, func(f fact.Finding) bool { return f.RuleID != "AR-REL-002" })
	if len(refused) != 1 || refused[0].NodeID != "rooms" || refused[0].Target != "invoices" {
		t.Errorf("check --all refuses %+v", refused)
	}
}
