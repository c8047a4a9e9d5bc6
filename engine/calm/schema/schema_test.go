package schema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
)

func parse(t *testing.T, text string) *document.Value {
	t.Helper()
	root, fault := document.Parse("a.json", []byte(text))
	if fault != nil {
		t.Fatal(fault)
	}
	return root
}

// A maker draws small values and schemas over few names, so that they often meet.
type maker struct{ *rand.Rand }

func one[T any](m maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m maker) name() string { return one(m, "a", "b", "ab") }

func (m maker) several(most int, draw func() any) []any {
	items := []any{}
	for range m.IntN(most + 1) {
		items = append(items, draw())
	}
	return items
}

func (m maker) keyed(draw func() any) map[string]any {
	members := map[string]any{}
	for range m.IntN(4) {
		members[m.name()] = draw()
	}
	return members
}

func (m maker) value(depth int) any {
	inner := func() any { return m.value(depth - 1) }
	switch kind := m.IntN(3); {
	case depth > 0 && kind == 0:
		return m.several(3, inner)
	case depth > 0 && kind == 1:
		return m.keyed(inner)
	}
	return one[any](m, nil, true, 0, 1, 2, 1.5, "", "a", "ab", "éé")
}

func (m maker) schema(depth int) any {
	if depth == 0 || m.IntN(12) == 0 {
		return m.IntN(4) > 0
	}
	s := map[string]any{}
	for range 1 + m.IntN(3) {
		key, value := m.keyword(func() any { return m.schema(depth - 1) })
		s[key] = value
	}
	return s
}

func (m maker) keyword(sub func() any) (string, any) {
	switch m.IntN(11) {
	case 0:
		return "type", one[any](m, "object", "array", "string", "integer", "number", []string{"null", "boolean"}, "text")
	case 1:
		return one(m, "const", "enum"), append(m.several(2, func() any { return m.value(1) }), 1)
	case 2:
		return one(m, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
			"minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains"), one(m, 0, 1, 1, 2, 2, 0.5)
	case 3:
		return "required", m.several(2, func() any { return m.name() })
	case 4, 5:
		return one(m, "properties", "patternProperties", "dependentSchemas"), m.keyed(sub)
	case 6, 7:
		return one(m, "allOf", "anyOf", "oneOf", "prefixItems"), append(m.several(2, sub), sub())
	case 8, 9:
		return one(m, "items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties"), sub()
	}
	other := one(m, [2]any{"uniqueItems", true}, [2]any{"pattern", "^a"}, [2]any{"dependentRequired", map[string]any{"a": []string{"b"}}})
	return other[0].(string), other[1]
}

func both(t *testing.T, value any) (*document.Value, any) {
	text, _ := json.Marshal(value)
	theirs, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	return parse(t, string(text)), theirs
}

func TestAgreesWithAnotherValidator(t *testing.T) {
	m, verdicts := maker{rand.New(rand.NewPCG(1, 2))}, map[bool]int{}
	for range 2500 {
		ours, raw := both(t, map[string]any{"$ref": "#/$defs/s", "$defs": map[string]any{"s": m.schema(3)}})
		compiler := jsonschema.NewCompiler()
		_ = compiler.AddResource("mem:s", raw)
		theirs, err := compiler.Compile("mem:s")
		checker := schema.NewChecker(nil)
		if faults := checker.Verify(ours); (len(faults) == 0) != (err == nil) {
			t.Fatalf("%s: we find %v, they %v", ours.Canonical(), faults, err)
		}
		for i := 0; i < 12 && err == nil; i++ {
			value, raw := both(t, m.value(2))
			valid := len(checker.Validate(ours, value)) == 0
			if verdicts[valid]++; valid != (theirs.Validate(raw) == nil) {
				t.Fatalf("%s under %s: we say valid is %v", value.Canonical(), ours.Canonical(), valid)
			}
		}
	}
	if min(verdicts[true], verdicts[false]) < 3000 {
		t.Errorf("too few of one verdict to tell: %v", verdicts)
	}
}

func TestMessages(t *testing.T) {
	other := parse(t, `{"defs": {"a b": {"type": "string"}}}`)
	for _, c := range []struct{ schema, value, want string }{
		{`{"$ref": "other.json#/defs/a%20b"}`, `1`, "must be of type string, not number"},
		{`{"$ref": "#n", "$defs": {"x": {"$anchor": "n", "const": 2}}}`, `1`, "must be 2, not 1"},
		{`{"$id": "https://a.test/s", "$ref": "t", "$defs": {"x": {"$id": "https://a.test/t", "minimum": 2}}}`, `1`, "must be at least 2, not 1"},
		{`{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}`, `{}`, "must have 'a', or must have 'b'"},
		{`{"format": "date"}`, `"2027-02-30"`, "must have the format date"},
		{`{"format": "uri"}`, `"no scheme"`, "must have the format uri"},
		{`{"pattern": "^(?!x)"}`, `"x"`, "was not checked"},
		{`{"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}`, `1`, "cannot be checked"},
		{`{"$ref": "missing.json"}`, `1`, "cannot be checked: absent"},
	} {
		checker := schema.NewChecker(func(ref string, _ *document.Value) (*document.Value, error) {
			if ref != "other.json" {
				return nil, errors.New("absent")
			}
			return other, nil
		})
		if faults := checker.Validate(parse(t, c.schema), parse(t, c.value)); len(faults) != 1 || !strings.HasPrefix(faults[0].Message, c.want) {
			t.Errorf("%s: got %+v, want %s", c.schema, faults, c.want)
		}
	}
}

func TestTooMuchWorkIsRefused(t *testing.T) {
	var keys, doubling []string
	for i := range 30_000 {
		keys = append(keys, fmt.Sprintf(`"k%d": true`, i))
	}
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]}`, i, i+1))
	}
	wide := "{" + strings.Join(keys, ",") + "}"
	for _, text := range []string{
		`{"properties": ` + wide + `}`,
		`{"$ref": "#/$defs/0", "$defs": {"40": {"const": 1}, ` + strings.Join(doubling, ",") + `}}`,
		`{"$ref": "#/$defs/0", "$defs": {"40": false, ` + strings.Join(doubling, ",") + `}}`,
	} {
		if faults := schema.NewChecker(nil).Validate(parse(t, text), parse(t, wide)); len(faults) != 1 || !strings.Contains(faults[0].Message, "too many steps") {
			t.Errorf("%.40s: got %d faults", text, len(faults))
		}
	}
}

func TestManyCheapChecksShareOneBudget(t *testing.T) {
	checker, long := schema.NewChecker(nil), parse(t, `"`+strings.Repeat("a", 1<<20)+`"`)
	short := parse(t, `{"const": "b"}`)
	for range 200 {
		if strings.Contains(checker.Validate(short, long)[0].Message, "too many steps") {
			return
		}
	}
	t.Error("the budget never ran out")
}

// A schema that Verify accepts gives faults that lie in the value, and its
// negation accepts exactly what it refuses.
func FuzzSchema(f *testing.F) {
	f.Add(`{"properties": {"a": {"$ref": "#/$defs/s/$defs/n"}}, "$defs": {"n": {"$anchor": "n", "minimum": 2}}, "unevaluatedProperties": false}`, `{"a": 1, "b": 2}`)
	f.Add(`{"items": {"anyOf": [{"format": "uuid"}, {"$ref": "#/$defs/s"}]}, "contains": {"pattern": "^a"}, "uniqueItems": true}`, `["a", [], 1.0]`)
	absent := func(string, *document.Value) (*document.Value, error) { return nil, errors.New("absent") }
	f.Fuzz(func(t *testing.T, schemaText, valueText string) {
		root, fault := document.Parse("a.json", []byte(`{"allOf": [{"$ref": "#/$defs/s"}, {"not": {"$ref": "#/$defs/s"}}], "$defs": {"s": `+schemaText+`}}`))
		value, _ := document.Parse("a.json", []byte(valueText))
		checker := schema.NewChecker(absent)
		if !json.Valid([]byte(schemaText)) || fault != nil || value == nil || checker.Verify(root) != nil {
			return
		}
		pair := root.Get("allOf").Items()
		faults, negated := checker.Validate(pair[0], value), checker.Validate(pair[1], value)
		for _, fault := range append(faults, negated...) {
			if fault.At.Root() != value {
				t.Errorf("%q is not in the value", fault.Message)
			} else if strings.Contains(fault.Message, "too many steps") {
				return
			}
		}
		if (len(faults) == 0) == (len(negated) == 0) {
			t.Errorf("the schema finds %v, and its negation %v", faults, negated)
		}
	})
}
