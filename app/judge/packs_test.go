package judge_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// underPack has a node named app, which may call a partner.
const underPack = `{"nodes": [
  {"unique-id": "app", "node-type": "service", "name": "App", "description": "Is regulated.",
   "controls": {"law": {"description": "The law.", "requirements": [{"requirement-url": "plumbgate:control", "config-url": "plumbgate:%s"}]}}},
  {"unique-id": "partner", "node-type": "service", "name": "Partner", "description": "Is called."}
], "relationships": [{"unique-id": "tell", "relationship-type": {"connects": {"source": {"node": "app"}, "destination": {"node": "partner"}}}}]}`

func TestEachControlOfAPackEngages(t *testing.T) {
	for _, pack := range policy.Packs() {
		for _, control := range pack.Controls() {
			t.Run(pack.ID+"/"+control, func(t *testing.T) {
				t.Parallel()
				archive, err := txtar.ParseFile(filepath.Join(judgetest.Root(t), "testdata", "packs", control+".txtar"))
				if err != nil {
					t.Fatal(err)
				}
				checkPackFixture(t, pack, pack.ClausesOf(control), archive)
			})
		}
	}
}

func checkPackFixture(t *testing.T, pack *policy.Pack, clauses []fact.Clause, archive *txtar.Archive) {
	judgeFolder := func(folder string) (gittest.Files, []fact.Finding) {
		c := judgetest.Case{Base: gittest.Files{"app.calm.json": fmt.Sprintf(underPack, pack.ID)}, Change: gittest.Files{}}
		for _, file := range archive.Files {
			if name, isIn := strings.CutPrefix(file.Name, folder); isIn {
				c.Change["app/"+name] = string(file.Data)
			}
		}
		if len(c.Change) == 0 {
			t.Errorf("there is nothing in %s", folder)
		}
		return c.Change, verdictOf(t, judge.New(lang.InProcess{}), c.Landing(t)).Findings
	}
	files, findings := judgeFolder("violating/")
	for file := range files {
		for _, clause := range clauses {
			cites := func(f fact.Finding) bool {
				return f.Path == file && slices.Contains(f.Clauses, clause) && strings.Contains(f.Summary, clause.ID)
			}
			if !slices.ContainsFunc(findings, cites) {
				t.Errorf("no finding in %s cites %s: %+v", file, clause.ID, findings)
			}
		}
	}
	if _, findings := judgeFolder("harmless/"); len(findings) > 0 {
		t.Errorf("the harmless files got %+v", findings)
	}
}
