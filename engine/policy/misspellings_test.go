package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestSlipLeavesAControlInDoubt(t *testing.T) {
	const configURL = `"config-url": "https://controls.example.org/logs.json"`
	for name, slipped := range map[string]files{
		"control":            shop().edit(archPath, `"controls"`, `"control"`),
		"contorls":           shop().edit(archPath, `"controls"`, `"contorls"`),
		"controls twice":     shop().edit(archPath, `"controls"`, `"Controls": {"a": {}}, "controls"`),
		"requirement":        shop().edit(archPath, `"requirements"`, `"requirement"`),
		"control-config-uri": shop().edit(archPath, `"config-url"`, `"control-config-uri"`),
		"config-file":        shop().edit(archPath, `"config-url"`, `"config-file"`),
		"cofnig":             shop().edit(archPath, configURL, `"cofnig": {"forbidden_in_logs": ["ssn"]}`),
		"no config":          shop().edit(archPath, configURL, `"forbidden_in_logs": ["ssn"]`),
		"beside":             shop().edit(archPath, ", "+configURL+"}]", "}], "+configURL),
		"a ready control":    shop().edit(archPath, configURL, `"use": "plumbgate:pii"`),
		"empty file":         shop().with(controlPath, "{}"),
		"empty in place":     shop().edit(archPath, configURL, `"config": {}`),
	} {
		controls := NewIndex(must(t, Load, slipped.source()), "").Node("orders").Controls
		if !slices.ContainsFunc(controls, func(c fact.Control) bool { return c.Unloadable != "" }) {
			t.Errorf("%s: no control is in doubt: %+v", name, controls)
		}
		problems := must(t, Validate, slipped.source()).Problems
		if !slices.ContainsFunc(problems, func(p fact.Problem) bool { return !p.Warning && strings.HasPrefix(p.Rule, "control-") }) {
			t.Errorf("%s: validate finds no fault in a control: %+v", name, problems)
		}
	}
}

func TestOtherKeysAreNoSlips(t *testing.T) {
	documented := shop().edit(archPath, `"name": "Billing",`, `"name": "Billing", "control": "team A", "contracts": [{"id": 1}],
		"controls": {"audit": {"description": "Yearly.", "requirement": "A report.", "owner": "risk"}},`)
	if got := faults(must(t, Load, documented.source())); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestMisnamedConfigIsEnforcedAndReported(t *testing.T) {
	for _, name := range []string{
		".plumbgate.yaml", ".plumbgate.yml", "plumbgate.yaml", ".plumbgate/Config.yaml", ".plumbgate/config.YAML", ".Plumbgate/config.yaml",
		"plumbgate/config.yaml", ".plumgate/config.yaml", ".plumbgate/confg.yml", ".plumbgate/plumbgate.yaml", ".archrails.yaml",
	} {
		p := must(t, Load, shop().with(ConfigPath, "").with(name, shop()[ConfigPath]).source())
		if got, owner := faults(p), NewIndex(p, "").Owner("services/orders/app.py", ""); got != "config-misnamed" || owner != "orders" || !MayBePolicy(name) {
			t.Errorf("%s: the faults are %q, and the code belongs to %q", name, got, owner)
		}
	}
	for _, name := range []string{"plumbgate.yaml", ".github/plumbgate.yml", "deploy/config.yaml"} {
		if p := must(t, Load, files{name: "kind: Deployment"}.source()); p != nil {
			t.Errorf("%s is taken for a config: %+v", name, p.Problems)
		}
	}
}
