package calm

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
)

const reference = "../../../shared/calm"

func parse(t *testing.T, text string) *document.Value {
	t.Helper()
	root, fault := document.Parse("a.yaml", []byte(text))
	if fault != nil {
		t.Fatal(fault)
	}
	return root
}

// everything uses each key that any version defines, so that most versions find
// some of it wrong; the parts are therefore judged one at a time.
const everything = `
nodes:
  - {unique-id: a, node-type: service, name: A, description: d, run-as: x, data-classification: PII, metadata: [{k: v}],
     details: {detailed-architecture: x, required-pattern: y}, interfaces: [{unique-id: i, port: 1}]}
  - {unique-id: b, node-type: queue, name: B, description: d, metadata: {k: v}}
  - {unique-id: c, node-type: service, name: C, description: d, interfaces: [{unique-id: i, definition-url: u, config: {}}]}
  - {unique-id: d, node-type: service, name: D, description: d, interfaces: [{unique-id: i, interface-definition-url: u, configuration: {}}]}
relationships:
  - {unique-id: r, description: d, protocol: HTTP, authentication: Basic, metadata: [],
     relationship-type: {connects: {source: {node: a}, destination: {node: b, interfaces: [i]}}}}
  - {unique-id: r, relationship-type: {interacts: {actor: a, nodes: [b]}}}
  - {unique-id: r, relationship-type: {composed-of: {container: a, nodes: [b]}}}
  - {unique-id: r, relationship-type: {deployed-in: {container: a, nodes: [b]}}}
  - {unique-id: r, relationship-type: {options: [{description: d, nodes: [a], relationships: [r], controls: [c], metadata: [m]}]}}
flows:
  - {unique-id: f, name: F, description: d, requirement-url: u, metadata: [], controls: {},
     transitions: [{relationship-unique-id: r, sequence-number: 1, description: d, summary: s, direction: source-to-destination}]}
controls:
  new: {description: d, requirements: [{requirement-url: u, config-url: u}, {requirement-url: u, config: {}}]}
  old: {description: d, requirements: [{control-requirement-url: u, control-config-url: u}, {control-requirement-url: u, control-config: {}}]}
  odd_key: {description: d}
adrs: [u]
metadata: [{k: v}]
`

func officialSchemas(t *testing.T, edition string) schema.Loader {
	return func(ref string, _ *document.Value) (*document.Value, error) {
		text, err := os.ReadFile(filepath.Join(reference, "schemas", path.Base(edition), path.Base(ref)))
		if err != nil {
			t.Skipf("CALM's own schemas are not at hand: %v", err)
		}
		return parse(t, string(text)), nil
	}
}

// eachMutation changes one value at a time: out, to each other kind, or with an
// extra key. It undoes each change before the next.
func eachMutation(t *testing.T, root *document.Value, try func()) {
	for _, v := range slices.Collect(root.All()) {
		saved := *v
		for _, other := range []string{"other", "1", "1.5", "[]", "[1]", "{}", "null"} {
			replacement := parse(t, other)
			v.Kind, v.Text, v.Children = replacement.Kind, replacement.Text, replacement.Children
			try()
		}
		*v = saved
		for i := range saved.Children {
			v.Children = slices.Delete(slices.Clone(saved.Children), i, i+1)
			try()
		}
		v.Children = append(slices.Clone(saved.Children), &document.Value{Kind: document.String, Key: "extra"})
		try()
		*v = saved
	}
}

func TestSchemasAcceptAndRefuseWhatCALMsDo(t *testing.T) {
	for _, edition := range editions[rc1 : v12+1] {
		url := schemaHost + edition + "/meta/core.json"
		ours, theirs := NewValidator(nil), schema.NewChecker(officialSchemas(t, edition))
		official, _ := officialSchemas(t, edition)(url, nil)
		own, err := ours.load(url, official)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range parse(t, everything).Select("*/*") {
			list := &document.Value{Kind: part.Parent.Kind, Key: part.Parent.Key, Children: []*document.Value{part}}
			root := &document.Value{Kind: document.Object, Children: []*document.Value{list}}
			eachMutation(t, list, func() {
				if valid := len(ours.checker.Validate(own, root)) == 0; valid != (len(theirs.Validate(official, root)) == 0) {
					t.Errorf("%s: we say valid is %v of %s", edition, valid, root.Canonical())
				}
			})
		}
	}
}

func TestEverySchemaIsWellFormedAndHasCALMsDefinitions(t *testing.T) {
	names := []string{"calm", "core", "interface", "control", "flow", "units", "control-requirement", "evidence", "calm-timeline", "timeline", "decorators"}
	for i, edition := range editions {
		for _, name := range names[:pick(version(i) >= v12, len(names), 8)] {
			v := NewValidator(nil)
			own, err := v.load(schemaHost+edition+"/meta/"+name+".json", &document.Value{})
			if err != nil {
				t.Fatal(err)
			}
			for _, part := range append(own.Select("defs/*"), own) {
				if faults := v.checker.Verify(part); faults != nil {
					t.Errorf("%s %s: %+v", edition, name, faults)
				}
			}
			official, _ := os.ReadFile(filepath.Join(reference, "schemas", path.Base(edition), name+".json"))
			for _, definition := range parse(t, string(official)).Select("defs/*") {
				if own.Get("defs", definition.Key) == nil {
					t.Errorf("%s %s lacks %s", edition, name, definition.Key)
				}
			}
		}
	}
}
