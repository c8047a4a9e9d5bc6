package policy

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func withApprovers(entries string) Source {
	return shop().edit(ConfigPath, `["@example/architects"]`, entries).source()
}

func TestAFindingNeedsTheApproversOfTheEntriesThatMatchIt(t *testing.T) {
	p := must(t, Validate, withApprovers(`
  - "@example/architects"
  - {who: Dana}
  - {who: ["@example/billing"], nodes: [billing]}
  - {who: "@sam, @kim", rules: [ar-net-001, no-pii], paths: ["services/*/pay/**"]}`))
	p.Relationships = append(p.Relationships, fact.Relationship{Kind: fact.ComposedOf, From: "billing", To: "invoices"})
	const pay = "services/orders/pay/a.py"
	for _, c := range []struct {
		finding     fact.Finding
		cause, want string
	}{
		{fact.Finding{RuleID: "AR-NET-001", NodeID: "orders", Path: "services/orders/a.py"}, "", "@dana @example/architects"},
		{fact.Finding{RuleID: "AR-MAP-001", Path: pay}, "", "@dana @example/architects"},
		{fact.Finding{RuleID: "AR-NET-001", Repo: "ops", Path: pay}, "", "@dana @example/architects"},
		{fact.Finding{RuleID: "AR-NET-001", Path: "compose.yaml"}, pay, "@kim @sam"},
		{fact.Finding{RuleID: logRule, ControlID: "no-pii", Path: pay}, "", "@kim @sam"},
		{fact.Finding{RuleID: "AR-MAP-002", NodeID: "invoices"}, "", "@example/billing"},
		{fact.Finding{RuleID: "AR-NET-001", NodeID: "billing", Path: pay}, "", "@example/billing @kim @sam"},
	} {
		c.finding.Approvers = NewIndex(p, "").Approvers(c.finding, fact.Site{Path: c.cause})
		if got := strings.Join(ApproversOf(p, c.finding), " "); got != c.want || faults(p) != "" {
			t.Errorf("%+v: got %s, with the faults %q", c.finding, got, faults(p))
		}
	}
}

func TestAFaultyEntryOfApproversNeverHandsItsFindingsToOthers(t *testing.T) {
	for entry, want := range map[string]string{
		"{nodes: [billing]}":           "config-invalid!",
		"{who: [], nodes: [billing]}":  "config-invalid!",
		"{who: a, node: billing}":      "config-invalid!",
		"{who: a, team: billing}":      "config-invalid!",
		"{who: a, nodes: []}":          "config-invalid!",
		"{who: a, paths: ['../x']}":    "config-invalid config-invalid!",
		"{who: a, paths: ['!legacy']}": "config-invalid!",
		"{who: a, nodes: [biling]}":    "config-unknown-node",
		"{who: a, rules: [AR-NET-1]}":  "config-unknown-rule",
	} {
		if got := faults(must(t, Audit, withApprovers("["+entry+"]"))); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}
