package calm

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

const sound = `
nodes:
  - {unique-id: a, node-type: service, name: A, description: first}
  - {unique-id: b, node-type: database, name: B, description: second, interfaces: [{unique-id: sql, port: 5432}]}
relationships:
  - {unique-id: r, protocol: TCP, relationship-type: {connects: {source: {node: a}, destination: {node: b, interfaces: [sql]}}}}
  - {unique-id: g, relationship-type: {composed-of: {container: a, nodes: [b]}}}
flows:
  - {unique-id: f, name: F, description: d, transitions: [{relationship-unique-id: r, sequence-number: 1, description: one}, {relationship-unique-id: g, sequence-number: 2, description: two}]}
`

const choice = `
properties:
  nodes:
    prefixItems:
      - properties: {unique-id: {const: a}}
      - oneOf:
          - properties: {unique-id: {const: b}, node-type: {const: database}}
          - properties: {unique-id: {const: c}, node-type: {const: service}}
  relationships:
    prefixItems:
      - properties:
          relationship-type:
            properties:
              options:
                prefixItems:
                  - oneOf:
                      - properties: {description: {const: store}, nodes: {const: [a2]}}
                      - properties: {description: {const: other}, nodes: {const: [c]}}
`

const history = `
current-moment: then
moments:
  - {unique-id: then, node-type: moment, name: T, description: d, valid-from: "2026-01-01", details: {}}
  - {unique-id: next, node-type: moment, name: N, description: d, details: {}}
`

func validator(t *testing.T) *Validator {
	files := map[string]string{
		"requirement": "{required: [owner]}", "config": "{owner: me}", "bad-schema": "{type: text}",
		"child": strings.Replace(sound, "description: first", "description: '', details: {detailed-architecture: child}", 1),
	}
	loaded := map[string]*document.Value{}
	return NewValidator(func(ref string, _ *document.Value) (*document.Value, error) {
		if files[ref] == "" {
			return nil, errors.New("absent")
		}
		if loaded[ref] == nil {
			loaded[ref] = parse(t, files[ref])
		}
		return loaded[ref], nil
	})
}

func rulesOf(v *Validator) string {
	var rules []string
	for _, p := range v.Problems {
		rules = append(rules, strings.TrimSuffix(p.Rule, "-in-architecture")+pick(p.Warning, "?", ""))
	}
	slices.Sort(rules)
	return strings.Join(slices.Compact(rules), " ")
}

func TestRulesOnDocuments(t *testing.T) {
	control := func(requirement string) string {
		return "name: A, controls: {c: {description: d, requirements: [{" + requirement + "}]}},"
	}
	for _, c := range []struct{ document, old, new, want string }{
		{sound, "", "", ""},
		{sound, "first", "''", "architecture-has-no-empty-string-properties"},
		{sound, "5432", "-1", "architecture-has-no-placeholder-properties-numerical?"},
		{sound, "first", "'[[ BOOLEAN_X ]]'", "architecture-has-no-placeholder-properties-boolean? architecture-has-no-placeholder-properties-string?"},
		{sound, "container: a", "container: z", "relationship-references-existing-nodes"},
		{sound, "{node: a}", "{node: z}", "connects-relationship-references-existing-nodes"},
		{sound, "nodes: [b]", "nodes: [z]", "composition-relationships-reference-existing-nodes"},
		{sound, "{node: a}", "{node: a, interfaces: [sql]}", "referenced-interfaces-defined-on-correct-node"},
		{sound, "[sql]", "[z]", "referenced-interfaces-defined referenced-interfaces-defined-on-correct-node"},
		{sound, "port: 5432}", "port: 5432}, {unique-id: a}", "unique-ids-must-be-unique"},
		{sound, "unique-id: g, rel", "unique-id: h, rel", "flow-transitions-references-existing-relationship"},
		{sound, "number: 2", "number: 1", "flow-transitions-have-unique-sequence-numbers"},
		{sound, "flows:\n", "flows:\n  - {unique-id: twin, name: N, description: d, transitions: &t [{relationship-unique-id: g, sequence-number: 1, description: d}]}\n  - {unique-id: twin, name: M, description: d, transitions: *t}\n", "flow-ids-should-be-unique?"},
		{sound, "TCP", "gRPC", "json-schema"},
		{sound, "nodes:\n", "$schema: https://calm.finos.org/release/1.3/meta/calm.json\nnodes:\n", ""},
		{sound, "nodes:\n", "$schema: https://calm.finos.org/release/9/meta/calm.json\nnodes:\n", "schema-unloadable"},
		{sound, "name: A,", control("requirement-url: requirement, config-url: config"), ""},
		{sound, "name: A,", control("requirement-url: requirement, config: {other: 1}"), ControlRule},
		{sound, "name: A,", control("requirement-url: requirement, config-url: absent"), ControlRule},
		{sound, "name: A,", control("requirement-url: bad-schema, config-url: config"), ControlRule},
		{sound, "name: A,", control("control-requirement-url: requirement, control-config: {}"), "control-legacy-naming? json-schema"},
		{sound, "name: A,", "name: A, details: {detailed-architecture: absent},", nestedRule},
		{sound, "name: A,", "name: A, details: {detailed-architecture: child, required-pattern: absent},", "architecture-has-no-empty-string-properties"},
		{"nodes: [{unique-id: a, node-type: actor, name: A, description: d}]", "", "", "architecture-has-nodes-relationships architecture-nodes-must-be-referenced?"},
		{history, "", "", ""},
		{history, "moment: then", "moment: never", "current-moment-must-reference-moment-in-timeline"},
		{history, "current-moment: then", "", "current-moment-required-when-moments-non-empty?"},
		{history, "name: N,", "name: N, valid-from: '2025-01-01',", "moments-after-current-moment-may-not-have-valid-from? moments-must-be-sorted-by-valid-from"},
		{history, "2026-01-01", "soon", "json-schema"},
		{"moments: []", "", "", "timeline-moments-must-be-non-empty?"},
	} {
		v := validator(t)
		v.Document(parse(t, strings.Replace(c.document, c.old, c.new, 1)), nil)
		if got := rulesOf(v); got != c.want {
			t.Errorf("%q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

func TestRulesOnPatterns(t *testing.T) {
	for replacement, want := range map[string]string{
		"[b]}":                              "",
		"[z]}":                              "group-relationship-with-const-nodes-references-existing-nodes-in-pattern",
		"[a]}":                              "nodes-referenced-in-pattern-decision-must-be-in-oneof-or-anyof-block",
		"[b]}, x: false":                    "pattern-has-no-empty-properties",
		"[b]}, x: {type: boolean}":          "avoid-boolean-properties?",
		"[b]}, x: {$ref: 'absent#/defs/x'}": "json-schema",
	} {
		v := validator(t)
		v.Pattern(parse(t, strings.Replace(choice, "[a2]}", replacement, 1)))
		if got := strings.TrimSpace(strings.Replace(rulesOf(v), "pattern-nodes-must-be-referenced?", "", 1)); got != want {
			t.Errorf("%s: got %q, want %q", replacement, got, want)
		}
	}
}

func TestPatternsDeclareIDsInEveryBranch(t *testing.T) {
	node := func(id string) string { return "{properties: {unique-id: {const: " + id + "}}}" }
	const repeated, unknown = "unique-ids-must-be-unique-in-pattern", "connects-relationship-references-existing-nodes-in-pattern"
	for _, c := range []struct{ nodes, want string }{
		{"prefixItems: [" + node("a") + "], items: {oneOf: [" + node("b") + "]}", ""},
		{"items: {anyOf: [" + node("a") + ", " + node("b") + "]}", ""},
		{"prefixItems: [" + node("a") + "]", unknown},
		{"prefixItems: [" + node("b") + "]", unknown},
		{"prefixItems: [" + node("a") + ", " + node("b") + "], items: {oneOf: [" + node("b") + "]}", repeated},
		{"prefixItems: [" + node("a") + ", {anyOf: [" + node("b") + ", " + node("b") + "]}]", repeated},
		{"prefixItems: [" + node("a") + ", {oneOf: [" + node("b") + ", " + node("r") + "]}]", repeated},
	} {
		v := validator(t)
		v.Pattern(parse(t, "properties:\n  nodes: {"+c.nodes+"}\n  relationships: {prefixItems: [{oneOf: [{properties: {unique-id: {const: r}, "+
			"relationship-type: {const: {connects: {source: {node: a}, destination: {node: b}}}}}}]}]}"))
		if got := rulesOf(v); got != c.want {
			t.Errorf("%s: got %q, want %q", c.nodes, got, c.want)
		}
	}
}

func TestAnOptionPicksItsBranchOfThePattern(t *testing.T) {
	pattern := parse(t, strings.Replace(choice, "a2", "b", 1))
	for decision, departs := range map[string]bool{"[{description: store, nodes: [b]}]": false, "[{description: other, nodes: [c]}]": true, "[]": false} {
		v := validator(t)
		v.Document(parse(t, strings.Replace(sound, "relationships:\n", "relationships:\n  - {unique-id: o, relationship-type: {options: "+decision+"}}\n", 1)), pattern)
		if got := slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.Pattern }); got != departs {
			t.Errorf("%s: got %+v", decision, v.Problems)
		}
	}
}
