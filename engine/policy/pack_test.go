package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// under is the shop with one more control on billing.
func under(requirements string) files {
	return shop().edit(archPath, `"Bills."`, `"Bills.", "controls": {"law": {"description": "The law.", "requirements": [`+requirements+`]}}`)
}

func requiring(name string) string {
	return `{"requirement-url": "plumbgate:control", "config-url": "plumbgate:` + name + `"}`
}

func lawOf(t *testing.T, f files) []fact.Control {
	p := must(t, Validate, f.source())
	if faults(p) != "" {
		t.Errorf("%+v", p.Problems)
	}
	return slices.DeleteFunc(NewIndex(p, "").NodeControls("billing"), func(c fact.Control) bool { return c.ID != "law" })
}

// What a pack holds is its users' policy. To change a digest here, say in
// CHANGELOG.md what changes for them.
var packDigests = map[string]string{
	"dora":      "a9b5212f8ab4",
	"gdpr":      "424d97ce4455",
	"hipaa":     "8f7f9472b43f",
	"iso-27001": "ba84f634c811",
	"mifid-ii":  "3d11ece8d157",
	"nist-csf":  "3644a67784c8",
	"nydfs-500": "d73b30300dbf",
	"pci-dss":   "4091aa922873",
	"soc2":      "1977f383f017",
	"sox":       "9fc3ed7ec8a5",
}

func TestPacks(t *testing.T) {
	if len(Packs()) != len(packDigests) {
		t.Errorf("%d packs, and %d digests", len(Packs()), len(packDigests))
	}
	for _, pack := range Packs() {
		controls := lawOf(t, under(requiring(pack.ID)))
		if len(controls) != len(pack.Controls()) {
			t.Errorf("%s: %d of %d controls were read", pack.ID, len(controls), len(pack.Controls()))
		}
		for _, c := range controls {
			if description, _ := DescribeReady(c.Part); !Constrains(c) || len(c.Clauses) == 0 || description == "" {
				t.Errorf("%s: %s needs a constraint, a clause and a description", pack.ID, c.Part)
			}
		}
		content, _ := json.Marshal(controls)
		if got := fmt.Sprintf("%.12s", digestOf(content)); got != packDigests[pack.ID] {
			t.Errorf("the content of %s is now %s", pack.ID, got)
		}
	}
}

func TestEveryReadyControlIsDocumented(t *testing.T) {
	page := readDoc(t, "controls.md")
	for _, name := range namesIn("ready") {
		if !strings.Contains(page, "[`plumbgate:"+name+"`]") {
			t.Errorf("%s is not", name)
		}
	}
}

func TestASeverityBesideAPackHoldsForAllOfIt(t *testing.T) {
	controls := lawOf(t, under(strings.Replace(requiring("pci-dss"), "{", `{"severity": "warning", `, 1)))
	if len(controls) == 0 || slices.ContainsFunc(controls, func(c fact.Control) bool { return c.Severity != fact.Warning }) {
		t.Errorf("got %+v", controls)
	}
}

func TestTwoPacksInOneControlKeepTheirClauses(t *testing.T) {
	var cited []string
	for _, c := range lawOf(t, under(requiring("gdpr")+","+requiring("dora"))) {
		if c.Part == "backups" {
			cited = append(cited, c.Clauses[0].Standard+" "+c.Clauses[0].ID)
		}
	}
	if got := strings.Join(cited, "; "); got != "GDPR Art. 32(1)(c); DORA Art. 12(1)(a)" {
		t.Errorf("got %s", got)
	}
}

func TestDroppingAPackLoosens(t *testing.T) {
	both, one := under(requiring("gdpr")+","+requiring("dora")), under(requiring("gdpr"))
	got := Diff(must(t, Load, both.source()), must(t, Load, one.source()))
	if len(got) != 1 || !got[0].Loosens || !strings.HasPrefix(got[0].Summary, "Drops dora from the packs of the control 'law'") {
		t.Errorf("got %+v", got)
	}
}

func TestAMisspeltPackIsNamed(t *testing.T) {
	p := must(t, Load, under(requiring("hippa")).source())
	if len(p.Problems) != 1 || !strings.Contains(p.Problems[0].Message, "did you mean 'hipaa'?") {
		t.Errorf("got %+v", p.Problems)
	}
}
