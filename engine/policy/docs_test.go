package policy

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
)

func readDoc(t *testing.T, name string) string {
	text, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t *testing.T, text string) *document.Value {
	root, fault := document.Parse("", []byte(text))
	if fault != nil {
		t.Fatal(fault)
	}
	return root
}

func examples(page, language string) []string {
	blocks := strings.Split(page, "```"+language+"\n")[1:]
	for i := range blocks {
		blocks[i], _, _ = strings.Cut(blocks[i], "```")
	}
	return blocks
}

func TestTheConfigSchemaHasTheKeysThatAreRead(t *testing.T) {
	root := parse(t, readDoc(t, "config.schema.json"))
	for path, want := range map[string][]string{
		"": configKeys, "governance/": governanceKeys, "governance/properties/sources/items/": sourceKeys, "mapping/items/": mappingKeys,
		"waivers/items/": waiverKeys, "approvers/items/": approverKeys, "clients/items/": clientKeys, "agents/items/": agentKeys, "claims/": claimsKeys, "claims/properties/require/items/": requireKeys,
	} {
		var got []string
		for _, property := range root.Select(when(path != "", "properties/") + path + "properties/*") {
			got = append(got, property.Key)
		}
		if !slices.Equal(union(got), union(want)) {
			t.Errorf("%s: the schema has %v, and %v are read", path, got, want)
		}
	}
}

func TestDocumentedConfigsAreSound(t *testing.T) {
	checker := schema.NewChecker(nil)
	root := parse(t, readDoc(t, "config.schema.json"))
	if faults := append(checker.Verify(root), checker.Validate(root, parse(t, "waivers: [{rule: a, reason: b}]"))...); len(faults) != 1 {
		t.Errorf("want only the waiver's fault, got %+v", faults)
	}
	others := map[string]files{"ledger": {"docs/ledger.calm.json": `{"nodes": []}`}}
	for _, config := range examples(readDoc(t, "policy.md")+readDoc(t, "central-policy.md"), "yaml") {
		f := shop().with(ConfigPath, config).edit(archPath, "https://controls.example.org/logs.json", controlPath)
		if got, refused := faults(must(t, Load, f.in(others, "shop"))), checker.Validate(root, parse(t, config)); got != "" || refused != nil {
			t.Errorf("%s: %s %+v", config, got, refused)
		}
	}
}

func TestDocumentedControlsAreRead(t *testing.T) {
	page := readDoc(t, "controls.md")
	example := strings.TrimSuffix(strings.TrimSpace(examples(page, "json")[0]), "}")
	if p := must(t, Validate, shop().edit(archPath, `{"nodes"`, example+`, "nodes"`).source()); faults(p) != "" || len(p.Controls[0].Properties) != 1 {
		t.Errorf("the example: %+v", p)
	}
	for _, key := range listKeys {
		if !strings.Contains(page, "| `"+key.names[0]+"` |") {
			t.Errorf("%s is not documented", key.names[0])
		}
	}
}
