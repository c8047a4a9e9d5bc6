package imports_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/imports"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// open indexes two trees under one policy.
func open(t *testing.T, p *fact.Policy, before, after linktest.Files) (finder *imports.Finder, base, head *index.View) {
	t.Helper()
	graph := reach.New(linktest.Program(p), func(*index.Reader, string) []link.ID { return nil })
	finder = imports.New(graph)
	base = before.Open(t, graph.Program, slices.Concat(graph.Queries(), finder.Queries())...)
	head, err := base.Next(tree.Of(after))
	if err != nil {
		t.Fatal(err)
	}
	return finder, base, head
}

func TestAnEditThatMovesNoImportComparesNothing(t *testing.T) {
	before := linktest.Files{"rooms/a.js": `import "../invoices/tax";`, "rooms/b.js": "export const b = 1;", "invoices/tax.js": "export const tax = 1;"}
	after := maps.Clone(before)
	after["rooms/b.js"], after["invoices/tax.js"] = `import "./a";`, "export const tax = 2;"
	finder, base, head := open(t, before.Policy(), before, after)
	if old, current := finder.Compare(base, head); old != nil || current != nil {
		t.Errorf("got %+v and %+v", old, current)
	}
}

func TestIgnoredCodeOfNoNodeAnswersToItsImporter(t *testing.T) {
	files := linktest.Files{
		"rooms/a.js": "export const a = 1;", "rooms/b.js": `import { fee } from "../shared/tests/fees"; fee();`, "invoices/tax.js": "export const tax = 1;",
		"shared/tests/fees.js": `import { tax } from "../../invoices/tax"; export function fee() { return tax; }`,
	}
	finder, _, head := open(t, files.Policy(), files, files)
	_, got := finder.Compare(head.Empty(), head)
	if len(got) != 1 || got[0].Path != "shared/tests/fees.js" || got[0].Importer != "rooms/b.js" {
		t.Errorf("got %+v", got)
	}
}

// Each round edits, adds or removes a file of a random web of imports, under layers and no_cycles.
func TestCompareGivesTheVerdictOfAllImports(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyFile := func() string {
		return fmt.Sprintf("%s/%c/%d.ts", [...]string{"rooms", "rooms", "rooms", "invoices", "gateway"}[random.IntN(5)], 'a'+random.IntN(4), random.IntN(2))
	}
	anyText := func() (text string) {
		for range random.IntN(3) {
			text += fmt.Sprintf("import %s{ x } from '../../%s';\n", [...]string{"", "", "type "}[random.IntN(3)], anyFile())
		}
		return text
	}
	refused := 0
	for range 150 {
		before := linktest.Files{"rooms/main.ts": "", "invoices/main.ts": "", "gateway/main.ts": ""}
		for range 20 {
			before[anyFile()] = anyText()
		}
		after := maps.Clone(before)
		delete(after, anyFile())
		after[anyFile()] = anyText()
		p := before.Policy()
		p.AllowTypeImports = random.IntN(2) == 0
		p.Controls = []fact.Control{{ID: "modules", NoCycles: true, Layers: []string{"a/**", "b/**"}}}
		finder, base, head := open(t, p, before, after)
		verdict := func(old, current []fact.Import) fact.Verdict {
			return decide.Decide(&fact.Snapshot{Base: fact.Side{Policy: p, Imports: old}, Head: fact.Side{Imports: current}})
		}
		_, allBefore := finder.Compare(base.Empty(), base)
		_, allAfter := finder.Compare(head.Empty(), head)
		got, want := verdict(finder.Compare(base, head)), verdict(allBefore, allAfter)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("from %q\nto %q\ngot %+v\nwant %+v", before, after, got.Findings, want.Findings)
		}
		if slices.ContainsFunc(got.Findings, func(f fact.Finding) bool { return f.RuleID == "modules" }) {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no round broke the control")
	}
}
