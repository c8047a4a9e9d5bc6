package cli_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/rules"
)

func TestRulesListsAndExplainsEachRule(t *testing.T) {
	dir := t.TempDir()
	list := plumbgate(t, dir, "", "rules")
	for _, rule := range rules.All() {
		if !strings.Contains(list.out, rule.ID) || !strings.Contains(list.out, rule.Title) {
			t.Errorf("the list lacks %s: %+v", rule.ID, list)
		}
		if run := plumbgate(t, dir, "", "rules", strings.ToLower(rule.ID)); run.code != 0 || !strings.Contains(run.out, rule.Doc) {
			t.Errorf("%s: %+v", rule.ID, run)
		}
	}
	if run := plumbgate(t, dir, "", "rules", "--format", "markdown"); run.out != rules.Reference() {
		t.Errorf("the reference: %+v", run)
	}
	if run := plumbgate(t, dir, "", "rules", "AR-NONE-001"); run.code != 2 || !strings.Contains(run.err, "AR-NONE-001") {
		t.Errorf("an unknown rule: %+v", run)
	}
}

func TestRulesListsAPack(t *testing.T) {
	dir := t.TempDir()
	if list := plumbgate(t, dir, "", "rules"); !strings.Contains(list.out, "nydfs-500") {
		t.Errorf("the list lacks the packs:\n%s", list.out)
	}
	run := plumbgate(t, dir, "", "rules", "plumbgate:PCI-DSS")
	for _, want := range []string{"It is no certification", "PCI DSS 4.0.1 3.3.1", "card-secrets-stored (error)", "card-data-sent (review)"} {
		if run.code != 0 || !strings.Contains(run.out, want) {
			t.Errorf("exit %d, and no %q in:\n%s", run.code, want, run.out)
		}
	}
}
