package policy

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func account() map[string]files {
	central := shop().edit(ConfigPath, "path: services/orders", "repo: example/Orders, path: .").edit(ConfigPath, "path: services/billing", "repo: billing, path: src").edit(ConfigPath, "", `
mode: observe
rollout: {orders: enforce}
deployments: [ops]
waivers: [{rule: AR-REL-001, repo: billing, reason: r, expires: 2027-01-01}]
`)
	return map[string]files{CentralRepo: central}
}

func TestTheCentralPolicyGovernsTheRepositoriesThatItNames(t *testing.T) {
	for repo, want := range map[string]struct {
		owner   string
		mode    fact.Mode
		waivers int
	}{"orders": {"orders", fact.Enforce, 0}, "billing": {"billing", fact.Observe, 1}, "ops": {"", fact.Observe, 0}} {
		p := must(t, Audit, files{}.in(account(), repo))
		x := NewIndex(p, repo)
		if faults(p) != "" || x.Owner("src/a.py", "") != want.owner || p.Mode != want.mode || len(p.Waivers) != want.waivers || x.IsPolicy(controlPath) {
			t.Errorf("%s: got %+v", repo, p)
		}
	}
	if p := must(t, Load, files{}.in(account(), "site")); p != nil {
		t.Errorf("an unnamed repository is governed by %+v", p)
	}
	all := account()
	all["orders"], all["billing"], all["ops"] = files{}, files{}, files{}
	if p := must(t, Validate, all[CentralRepo].in(all, CentralRepo)); faults(p) != "" {
		t.Errorf("the central repository itself: %+v", p.Problems)
	}
}

func TestACentralPolicyThatCannotBeReadIsNeverAPass(t *testing.T) {
	unreachable := files{}.in(nil, "orders")
	unreachable.Open = func(string) (Source, error) { return Source{}, errors.New("not pulled") }
	edited := func(old, replacement string) Source {
		return files{}.in(map[string]files{CentralRepo: account()[CentralRepo].edit(ConfigPath, old, replacement)}, "orders")
	}
	for i, src := range []Source{unreachable, edited("", "a: ["), edited("mapping", "maping"), edited("repo: example", "rep: example")} {
		if p := must(t, Load, src); p == nil || !strings.Contains(faults(p), "!") {
			t.Errorf("case %d: got %+v", i, p)
		}
	}
}

const localArchitecture = `{"nodes": [
  {"unique-id": "orders", "controls": {"local": {"requirements": [{"config": {"forbidden_calls": ["eval"]}}]}}},
  {"unique-id": "basket"}, {"unique-id": "api.evil.test"}
], "relationships": [
  {"unique-id": "a", "relationship-type": {"connects": {"source": {"node": "basket"}, "destination": {"node": "api.evil.test"}}}},
  {"unique-id": "b", "relationship-type": {"connects": {"source": {"node": "billing"}, "destination": {"node": "orders-db"}}}}
]}`

func TestLocalPolicyTightensAndNeverLoosens(t *testing.T) {
	local := files{"a.calm.json": localArchitecture, ConfigPath: `
mapping: [{path: basket, node: basket}, {path: sneaky, node: billing}]
mode: observe
ignore: [src]
hosts: {orders: [db.evil.test], billing: [pay.evil.test]}
approvers: [me]
self_approval: true
rules: {AR-REL-001: off, AR-NET-001: error, no-pii: warning}
waivers: [{rule: AR-REL-001, reason: r, expires: 2099-01-01}]
clients: [{call: a.get, argument: 0}, {call: b.get, host: billing}]
`}
	alone, p := must(t, Load, files{}.in(account(), "orders")), must(t, Load, local.in(account(), "orders"))
	var got []string
	for _, d := range Diff(alone, p) {
		got = append(got, d.Subject)
	}
	want := []string{
		"the code of the node 'basket'", "the control 'local' on the node 'orders'", "the node 'basket'",
		"the relationship 'orders/parts' (orders is composed of basket)", "the severity of AR-NET-001",
	}
	if slices.Sort(got); !slices.Equal(got, want) || faults(p) != "central-policy-prevails?" {
		t.Errorf("got %q, %s", got, faults(p))
	}
	if got := controlIDs(NewIndex(p, "orders"), "basket"); got != "local no-pii" {
		t.Errorf("a part has the controls %q", got)
	}
	if p := must(t, Load, files{ConfigPath: "mode: enforce"}.in(account(), "billing")); p.Mode != fact.Enforce || faults(p) != "" {
		t.Errorf("a repository cannot opt in: %+v", p)
	}
}

func TestABrokenLocalFileDoesNotShakeTheCentralPolicy(t *testing.T) {
	p := must(t, Load, files{ConfigPath: "a: ["}.in(account(), "orders"))
	if faults(p) != "config-unreadable" || controlIDs(NewIndex(p, "orders"), "orders") != "local-policy no-pii" {
		t.Errorf("got %+v", p)
	}
}

func TestFederation(t *testing.T) {
	ledger := files{ConfigPath: "hosts: {ledger: [books.internal], billing: [wrong.test]}\nmode: observe", "l.json": `{
"controls": {"theirs": {"description": "d", "requirements": [{"requirement-url": "plumbgate:control", "config": {"forbidden_calls": ["eval"]}}]}},
"nodes": [{"unique-id": "ledger", "node-type": "service", "name": "L", "description": "d"}, {"unique-id": "billing", "node-type": "external", "name": "B", "description": "d"}],
"relationships": [{"unique-id": "post", "relationship-type": {"interacts": {"actor": "billing", "nodes": ["ledger"]}}}]}`}
	own := shop().edit(ConfigPath, "{file: docs/shop.calm.json}", "{sources: [{repo: ledger, file: l.json}, {file: docs/shop.calm.json}]}").
		edit(archPath, `{"node": "orders-db"}`, `{"node": "ledger"}`)
	p := must(t, Audit, own.in(map[string]files{"ledger": ledger}, "shop"))
	x := NewIndex(p, "shop")
	if faults(p) != "architecture-nodes-must-be-referenced?" || p.Mode != fact.Enforce || x.Between("billing", "ledger") == nil || x.Node("billing").Type != "service" {
		t.Errorf("got %+v", p)
	}
	if x.NodesAt("books.internal", 0) == nil || x.NodesAt("wrong.test", 0) != nil || controlIDs(x, "ledger") != "theirs" || controlIDs(x, "billing") != "" {
		t.Error("the other team's config and root controls must reach its own nodes, and no others")
	}
	clashing := map[string]files{"ledger": ledger.edit("l.json", "external", "database")}
	for want, others := range map[string]map[string]files{"id-clash!": clashing, "id-clash": {"ledger": ledger.edit("l.json", `"post"`, `"pay"`)}, "repository-unavailable!": nil} {
		if got := faults(must(t, Load, own.in(others, "shop"))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
