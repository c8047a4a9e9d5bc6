package rules

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md and docs/packs.md")

func TestEveryRuleIsComplete(t *testing.T) {
	for _, rule := range All() {
		switch {
		case Lookup(strings.ToLower(rule.ID)) != rule:
			t.Errorf("%s: the id is taken twice", rule.ID)
		case rule.ID != ConstraintID && !slices.Contains(policy.RuleIDs, rule.ID):
			t.Errorf("%s: a config could not name it", rule.ID)
		case rule.Severity.Rank() == 0 && rule.Severity != fact.Off:
			t.Errorf("%s: no such severity as %q", rule.ID, rule.Severity)
		case rule.Run == nil || rule.Title == "" || strings.HasSuffix(rule.Title, "."):
			t.Errorf("%s: it needs a function, and a title that is no full sentence", rule.ID)
		case !strings.HasSuffix(rule.Doc, ".") || !strings.HasSuffix(rule.Fix, "."):
			t.Errorf("%s: its documentation and fix must be sentences", rule.ID)
		}
	}
}

func TestDocsAreTheRulesOwn(t *testing.T) {
	for page, want := range map[string]string{"../../docs/rules.md": Reference(), "../../docs/packs.md": PackReference()} {
		if *update {
			if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if text, err := os.ReadFile(page); err != nil || string(text) != want {
			t.Errorf("%s is not what the rules say (%v); run `make refresh`", page, err)
		}
	}
}

func TestEveryIDThatAConfigCanNameIsARule(t *testing.T) {
	for _, id := range policy.RuleIDs {
		if Lookup(id) == nil {
			t.Errorf("there is no rule %s", id)
		}
	}
}
