package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func TestNoFilesIsNoPolicy(t *testing.T) {
	if p := must(t, Load, files{"main.go": "", "testdata/x.calm.json": "{}"}.source()); p != nil {
		t.Errorf("got %+v", p)
	}
}

func TestAFullConfigNeedsNoWalk(t *testing.T) {
	remote := shop().edit(archPath, "controls.example.org/logs.schema", "elsewhere.test/logs.schema").source()
	remote.Walk = nil
	if p := must(t, Load, remote); len(p.Sought) != 1 {
		t.Errorf("with a schema that is not at hand: %+v", p)
	}
	src := shop().source()
	src.Walk = nil
	if p := must(t, Audit, src); faults(p) != "" || len(p.Documents) != 4 {
		t.Errorf("got %+v", p)
	}
}

func TestAFailureToReadIsAnErrorAndAnUnreadableFileAProblem(t *testing.T) {
	src := shop().source()
	src.Read = func(string) ([]byte, error) { return nil, errors.New("disk") }
	if _, err := Load(src); err == nil {
		t.Error("the failure was lost")
	}
	src.Read = func(string) ([]byte, error) { return nil, ErrUnreadable }
	if got := faults(must(t, Load, src)); got != "config-unreadable!" {
		t.Errorf("got %s", got)
	}
}

func TestValidateReportsEachFault(t *testing.T) {
	config := func(old, replacement string) files { return shop().edit(ConfigPath, old, replacement) }
	control := func(old, replacement string) files { return shop().edit(controlPath, old, replacement) }
	for i, c := range []struct {
		files files
		want  string
	}{
		{config("", "x-team: a\nscopes: []\n"), ""},
		{config("", "a: [\n"), "config-unreadable!"},
		{config("version: 1", "version: 2"), "config-invalid!"},
		{config("approvers", "aprovers"), "config-misspelt-key!"},
		{config("", "Approvers: [me]\n"), "config-misspelt-key!"},
		{config("", "approvers: [me]\n"), "config-invalid!"},
		{config(`["@example/architects"]`, "[{team: a}]"), "config-invalid!"},
		{config("calm.json}", "calm.json, approvers: [me]}"), "config-misspelt-key!"},
		{config("", "colour: blue\n"), "config-unknown-key?"},
		{config("", "mode: observ\n"), "config-invalid"},
		{config("", "rules: {AR-MAP-002: loud}\n"), "config-invalid!"},
		{config("", "rules: {AR-MAP-02: error}\n"), "config-unknown-rule"},
		{config("", "rules: {no-pii: review, ar-map-001: off}\n"), ""},
		{config("", "waivers: [{rule: AR-REL-001, reason: r}]\n"), "config-invalid"},
		{config("", "waivers: [{rule: AR-REL-001, expires: 2027-01-01}]\n"), "config-invalid"},
		{config("", "waivers: [{rule: AR-REL-001, reason: r, expires: 01/02/2027}]\n"), "config-invalid"},
		{config("", "waivers: [{rule: AR-REL-001, reason: r, expires: 2027-01-01, paths: [a]}]\n"), "config-invalid config-misspelt-key"},
		{config("node: billing", "node: billing, note: new"), "config-unknown-key?"},
		{control("]}", `], "properties": {"cipher": {"name": "AES", "bits": 256}}}`), ""},
		{config("", "clients: [{call: f, client: smoke}]\n"), "config-invalid!"},
		{config("", "agents: [{account: 41898282, capabilities: [a]}]\n"), "config-invalid"},
		{config("", "claims: {require: [{capability: a}], checked_phases: {a: [NEW]}}\n"), "config-invalid"},
		{config("tools/**", "'!tools'"), "config-invalid!"},
		{config("tools/**", "'"+strings.Repeat("{a,b}", 30)+"'"), "config-invalid"},
		{control("]}", `], "forbidden_in_logs": ["pin"]}`), "control-invalid"},
		{config("tools/**", "'*.py'"), "path-matches-no-file?"},
		{config("node: billing", "node: biling"), "config-unknown-node"},
		{config("services/billing", "services/orders/"), "config-invalid!"},
		{config("services/billing", "services/gone"), "mapping-matches-no-file"},
		{config("services/billing", "../billing"), "config-invalid"},
		{config("services/billing", "'services/orders/app.py#Ledger'"), ""},
		{config("services/billing", "'services/orders/app.py#Other'"), "mapping-matches-no-file"},
		{config("[pg.internal]", "[“pg.internal”]"), "config-invalid"},
		{config("[pg.internal]", "'pg.internal, pg.local:5432'"), ""},
		{config("{orders-db:", "{order-db:"), "config-unknown-node"},
		{config("calm.json}", "calm.json, pattern: gone.json}"), "schema-unloadable"},
		{config("  - {path: services/orders, node: orders}\n", ""), "control-never-engages?"},
		{shop().with(".archrails/config.yml", "version: 1"), "config-shadowed?"},
		{shop().with(archPath, ""), "architecture-unreadable!"},
		{shop().with(archPath, "[]"), "architecture-unreadable!"},
		{shop().with(controlPath, ""), "control-requirement-validation"},
		{shop().with(controlPath, "[]"), "control-requirement-validation"},
		{control("]}", `], "forbidden_cals": ["eval"]}`), "control-misspelt-key"},
		{control("]}", `], "forbidden_patterns": ["(?<=a)"]}`), "control-invalid"},
		{control("]}", `], "required_properties": [{"key": "k", "mni": 1}]}`), "control-misspelt-key"},
		{control("]}", `], "forbidden_ports": [23], "owner": "me"}`), "control-unknown-key?"},
		{control(`"ssn", "tax_id"`, ""), "control-never-engages"},
		{shop().with(controlPath, `{"owner": "me"}`).with(schemaPath, "{}"), "control-never-engages?"},
		{files{"a.calm.json": shop()[archPath], "b.calm.json": "{}"}, "config-invalid!"},
		{files{ConfigPath: "version: 1"}, "config-invalid!"},
	} {
		p := must(t, Validate, c.files.source())
		if got := faults(p); got != c.want {
			t.Errorf("case %d: got %q, want %q: %+v", i, got, c.want, p.Problems)
		}
		for _, problem := range p.Problems {
			if c.files[problem.Site.Path] == "" || problem.Site.Line == 0 {
				t.Errorf("case %d: %+v is nowhere", i, problem)
			}
		}
		if len(p.Waivers) > 0 || p.Mode != fact.Enforce {
			t.Errorf("case %d loosened the policy", i)
		}
	}
}

func TestAuditSortsProblemsByRuleAndForgivesSpelling(t *testing.T) {
	old := shop().edit(archPath, `"requirement-url"`, `"control-requirement-url"`).edit(archPath, `"config-url"`, `"control-config-url"`)
	patterned := shop().edit(archPath, `{"nodes"`, `{"$schema": "p.json", "nodes"`)
	for i, c := range []struct {
		files files
		want  fact.Area
	}{
		{old, ""},
		{shop().edit(archPath, "HTTPS", "https"), ""},
		{shop().with(schemaPath, ""), ""},
		{shop().with(controlPath, ""), ""},
		{shop().with(controlPath, "{"), fact.InControl},
		{old.with(controlPath, `{"forbidden_calls": ["eval"]}`), fact.InControl},
		{shop().edit(archPath, "HTTPS", "pigeon"), fact.InArchitecture},
		{shop().edit(archPath, `"unique-id": "pay"`, `"unique-id": "charge"`), fact.InFlow},
		{patterned.with("docs/p.json", `{"properties": {"nodes": {"maxItems": 2, "uniqueItems": false}, "relationships": {}}}`), fact.InPattern},
	} {
		var got fact.Area
		for _, problem := range must(t, Audit, c.files.source()).Problems {
			got += fact.Area(when(!problem.Warning, string(problem.Area)))
		}
		if got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestAnOldProblemKeepsItsSubjectWhenItMoves(t *testing.T) {
	base := shop().edit(archPath, `, "description": "Pay."`, "")
	head := base.edit(archPath, `"transitions": [`, `"transitions": [{"relationship-unique-id": "store", "sequence-number": 0, "description": "d"},`)
	before, after := must(t, Audit, base.source()).Problems, must(t, Audit, head.source()).Problems
	if len(before) != 1 || len(after) != 1 || before[0].Subject != after[0].Subject {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestSeverityAndGuidanceMayBeOnTheControl(t *testing.T) {
	f := shop().edit(archPath, `"No PII.",`, `"No PII.", "severity": "review", "fix-guidance": "Stop.",`).with(controlPath, `{"constraints": {"forbidden-fields": ["a"]}}`)
	if c := must(t, Load, f.source()).Nodes[0].Controls[0]; c.Severity != fact.Review || c.FixGuidance != "Stop." || len(c.ForbiddenIdentifiers) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestReferencesResolveWithoutFetching(t *testing.T) {
	bare := shop().edit(ConfigPath, "references", "x-references")
	identified := bare.edit(controlPath, "{", `{"$id": "https://controls.example.org/logs.json", `)
	for name, f := range map[string]files{
		"beside the file": bare.edit(archPath, "https://controls.example.org/logs.json", `.\\controls\\logs.json`),
		"from the root":   bare.edit(archPath, "https://controls.example.org/logs.json", controlPath),
		"by $id":          identified.with("policy/any.json", identified[controlPath]).with(controlPath, ""),
		"inline":          bare.edit(archPath, `"config-url": "https://controls.example.org/logs.json"`, `"config": {"neverLog": ["ssn", "tax_id"]}`),
	} {
		if c := must(t, Load, f.source()).Nodes[0].Controls[0]; len(c.ForbiddenInLogs) != 2 || c.Unloadable != "" {
			t.Errorf("%s: got %+v", name, c)
		}
	}
	if x := NewIndex(must(t, Load, identified.source()), ""); !x.MayChangePolicy("controls/rival.json") || x.MayChangePolicy("web/package.json") {
		t.Error("a file that could answer the $id must be watched, and no other")
	}
	rival := identified.with("controls/rival.json", `{"$id": "https://controls.example.org/logs.json"}`)
	if c := must(t, Load, rival.source()).Nodes[0].Controls[0]; !strings.Contains(c.Unloadable, "both") {
		t.Errorf("two files with one $id: got %+v", c)
	}
}

func TestControlKeysAndBounds(t *testing.T) {
	c := must(t, Load, shop().with(controlPath, `
forbidden-fields: [a]
forbiddenSymbols: b
banned_imports: [c]
approved-libraries: [{name: d}]
Severity: Medium
remediation: e
required-values: {ssl: true, tls: {min: 1.10}, debug: {not: "on"}, days: {max: 90, required: false}}
`).source()).Nodes[0].Controls[0]
	var bounds []string
	for _, b := range c.Properties {
		bounds = append(bounds, describeBound(b)+";")
	}
	const want = "[a b] [c] [d] review e [ssl must be true; tls must be at least 1.10; debug must be not on if set; days must be at most 90 if set;]"
	if got := fmt.Sprintln(c.ForbiddenIdentifiers, c.ForbiddenImports, c.AllowedDependencies, c.Severity, c.FixGuidance, bounds); got != want+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestReadyControlsAreSound(t *testing.T) {
	for _, name := range namesIn("ready") {
		f := shop().edit(archPath, "https://controls.example.org/logs.json", readyScheme+name).edit(archPath, "https://controls.example.org/logs.schema.json", "plumbgate:control")
		if p := must(t, Validate, f.source()); faults(p) != "" || !Constrains(p.Nodes[0].Controls[0]) {
			t.Errorf("%s: %+v", name, p.Problems)
		}
	}
	classified := shop().edit(archPath, `"Bills."`, `"Bills.", "data-classification": "PII"`)
	if got := controlIDs(NewIndex(must(t, Load, classified.source()), ""), "billing"); got != classifiedID {
		t.Errorf("a PII node has %q", got)
	}
}

func TestNodesOwnCodeWithoutAMapping(t *testing.T) {
	architecture := shop().edit(archPath, `"Stores."`, `"Stores.", "metadata": [{"path": "./db/"}]`)[archPath]
	x := NewIndex(must(t, Load, files{"shop.calm.json": architecture}.source()), "")
	for file, want := range map[string]string{
		"src/orders/a.go": "orders", "Billing/clients/orders/a.go": "billing", "db/init.py": "orders-db", "orders-db/a.py": "", "reorders/a.go": "",
	} {
		if got := x.Owner(file, ""); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestAFolderOwnedByNameIsStillIgnoredAmongTests(t *testing.T) {
	x := NewIndex(must(t, Load, files{"shop.calm.json": shop()[archPath]}.source()), "")
	for file, want := range map[string]string{"tests/orders/a.py": test, "node_modules/orders/a.js": vendored, "src/orders/a.py": ""} {
		if got, _ := x.Ignored(file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestArchRailsConfig(t *testing.T) {
	f := shop().with(ConfigPath, "").with(".archrails/config.yml", `
default_architecture: layered
governance:
  provider: calm
  sources: [{id: order, file: docs/shop.calm.json, paths: [apps/one/], owned_by: team}]
references: {"https://controls.example.org": docs/controls}
review: {on: pull_request, enforce_governance: false}
integrations: {github: {app: archrails}}
`)
	p := must(t, Audit, f.source())
	if faults(p) != "" || p.Mode != fact.Observe || NewIndex(p, "").Owner("apps/one/a.py", "") != "orders" {
		t.Errorf("got %+v", p)
	}
	if must(t, Load, f.edit(".archrails/config.yml", "owned_by: team", "enforce_governance: true").source()).Mode != fact.Enforce {
		t.Error("a source that enforces does not")
	}
}

func TestAMappedNestedNodeIsPartOfItsParent(t *testing.T) {
	f := shop().edit(archPath, `"Takes orders."`, `"Takes orders.", "details": {"detailed-architecture": "inner.json"}`).
		with("docs/inner.json", `{"nodes": [{"unique-id": "basket", "node-type": "service"}, {"unique-id": "billing", "node-type": "system"}]}`)
	if x := NewIndex(must(t, Load, f.source()), ""); x.Node("basket") != nil || !x.IsPolicy("docs/inner.json") {
		t.Error("an unmapped detail must be watched and not enforced")
	}
	p := must(t, Load, f.edit(ConfigPath, "mapping:\n", "mapping:\n  - {path: services/orders/basket, node: basket}\n").source())
	if x := NewIndex(p, ""); faults(p) != "" || controlIDs(x, "basket") != "no-pii" || x.Between("basket", "billing") == nil {
		t.Errorf("got %+v", p)
	}
}

func TestNamesMayBeJoinedByCommas(t *testing.T) {
	p := must(t, Load, shop().with(controlPath, `{"forbidden_in_logs": "ssn, tax_id,", "forbidden_literals": "a, b"}`).source())
	if c := p.Nodes[0].Controls[0]; !slices.Equal(c.ForbiddenInLogs, []string{"ssn", "tax_id"}) || !slices.Equal(c.ForbiddenLiterals, []string{"a, b"}) {
		t.Errorf("got %+v", c)
	}
}

func TestALoneArchitectureIsFoundInAnyLetterCase(t *testing.T) {
	if p := must(t, Load, files{"Shop.Calm.JSON": shop()[archPath]}.source()); p == nil || len(p.Nodes) != 3 {
		t.Errorf("got %+v", p)
	}
}

func FuzzPolicyFiles(f *testing.F) {
	f.Add(shop()[ConfigPath], shop()[archPath], shop()[controlPath])
	f.Add("mapping: {a: b}\nagents: [1]\ngovernance: docs/shop.calm.json", "nodes: [1, {controls: {a: 1}}]\nrelationships: [[]]\n$schema: '#'", "properties: [{}]")
	before := must(f, Load, shop().source())
	f.Fuzz(func(t *testing.T, config, architecture, control string) {
		src := shop().with(ConfigPath, config).with(archPath, architecture).with(controlPath, control).source()
		p := must(t, Validate, src)
		if Diff(before, p); Diff(p, must(t, Validate, src)) != nil {
			t.Error("the same files differ")
		}
		if quick := must(t, Load, src); p != nil && len(quick.Nodes) != len(p.Nodes) {
			t.Errorf("a quick load has %d nodes, and a strict one %d", len(quick.Nodes), len(p.Nodes))
		}
		if p != nil && len(p.Nodes) == 0 && len(Diff(before, p)) == 0 {
			t.Error("the policy was lost, and that is no difference")
		}
	})
}

func TestExpiryDates(t *testing.T) {
	for written, want := range map[string]string{
		"2027-06-30": "2027-06-30", "2027/6/30": "2027-06-30", "30 June 2027": "2027-06-30", "2027-06-30T23:00:00-05:00": "2027-07-01",
		"30/06/2027": "2027-06-30", "6/30/2027": "2027-06-30", "30.06.2027": "2027-06-30", "1 May 2027": "2027-05-01",
		"06/07/2027": "", "2027-02-30": "", "never": "",
	} {
		if got := readDay(written); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

// estate is the shop with more services, each with an interface, a control and two calls.
func estate(services int) files {
	var nodes, relationships, mapping strings.Builder
	for i := range services {
		fmt.Fprintf(&nodes, `{"unique-id": "n%d", "node-type": "service", "name": "Service %[1]d", "description": "Does one part of the work.",
			"interfaces": [{"unique-id": "n%[1]d-api", "host": "n%[1]d.internal", "port": 8443}],
			"controls": {"no-pii": {"description": "No PII.", "requirements": [{"requirement-url": "https://controls.example.org/logs.schema.json", "config-url": "https://controls.example.org/logs.json"}]}}},`, i)
		for _, to := range []string{"billing", "orders"} {
			fmt.Fprintf(&relationships, `{"unique-id": "n%d-%s", "protocol": "HTTPS", "relationship-type": {"connects": {"source": {"node": "n%[1]d"}, "destination": {"node": "%[2]s"}}}},`, i, to)
		}
		fmt.Fprintf(&mapping, "  - {path: services/n%d, node: n%[1]d}\n", i)
	}
	return shop().edit(archPath, `"nodes": [`, `"nodes": [`+nodes.String()).edit(archPath, `"relationships": [`, `"relationships": [`+relationships.String()).
		edit(ConfigPath, "mapping:\n", "mapping:\n"+mapping.String())
}

func BenchmarkLoad(b *testing.B) {
	for _, services := range []int{30, 300, 3000} {
		src := estate(services).source()
		for name, read := range map[string]func(Source) (*fact.Policy, error){"load": Load, "validate": Validate} {
			b.Run(fmt.Sprint(name, "/", services), func(b *testing.B) {
				for b.Loop() {
					NewIndex(must(b, read, src), "")
				}
			})
		}
	}
}

func TestABoundWithNoValueIsAFault(t *testing.T) {
	for _, bound := range []string{`{"min": null}`, `{"max": ""}`, `{"one_of": []}`, `{"pattern": null}`, `{"min": [1]}`} {
		p := must(t, Load, shop().edit(controlPath, "]}", `], "required_properties": {"tls": `+bound+`}}`).source())
		if faults(p) != "control-invalid" || p.Nodes[0].Controls[0].Unloadable == "" {
			t.Errorf("%s: got %+v", bound, p.Problems)
		}
	}
}
