package document_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

const sample = `{
  "name": "café \"x\"",
  "nodes": [
    {"unique-id": "a", "port": 8080},
    {"unique-id": "b",
     "open": true, "none": null}
  ]
}`

func parse(t *testing.T, name, text string) *document.Value {
	t.Helper()
	root, fault := document.Parse(name, []byte(text))
	if fault != nil {
		t.Fatal(fault)
	}
	return root
}

func TestValuesKnowWhereTheyAre(t *testing.T) {
	open := parse(t, "a.json", sample).Select("nodes/*/open")
	if len(open) != 1 || open[0].Line != 6 || open[0].Path() != "/nodes/b/open" {
		t.Errorf("got %+v", open)
	}
}

func TestSavedFormsMeanTheSame(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	want := parse(t, "a.json", sample).Digest(nil)
	for name, text := range map[string]string{
		"BOM":       "\ufeff" + sample,
		"CRLF":      strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":    wide,
		"escapes":   strings.NewReplacer("é", `\u00e9`, "8080", "8.08e3").Replace(sample),
		"reordered": `{"nodes":[{"none":null,"open":true,"unique-id":"b"},{"port":8080,"unique-id":"a"}],"name":"café \"x\""}`,
		"YAML":      "---\nname: café \"x\"\nnodes:\n- <<: {port: 8080, unique-id: z}\n  unique-id: a\n- {unique-id: b, open: True, none: ~}\n---\n",
	} {
		if got := parse(t, "a.json", text).Digest(nil); got != want {
			t.Errorf("%s has another digest", name)
		}
	}
}

func TestDifferentMeaningsDiffer(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{
		`{"a":1}`, `{"a":"1"}`, `{"a":[1]}`, `{"a":[1,1]}`, `{"a":[]}`, `{"a":{}}`, `{"a":null}`, `{"a":"null"}`, `{"a1":""}`,
		`{"a":1,"b":2}`, `{"a":2,"b":1}`, `{"prefixItems":[1,2]}`, `{"prefixItems":[2,1]}`,
	} {
		digest := parse(t, "a.json", text).Digest(nil)
		if other, taken := seen[digest]; taken {
			t.Errorf("%s and %s share a digest", text, other)
		}
		seen[digest] = text
	}
}

func TestFaultsNameLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := '1'; i <= '9'; i++ {
		bomb += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+", ", 10) + "]\n"
	}
	for text, want := range map[string]string{
		"{\n\"a\": 1,\n}":    "line 3: not valid JSON",
		"{\n// note\n}":      "line 2: not valid JSON",
		"a: 1\nb: 2\n\tc: 3": "not valid YAML",
		"a: 1\n---\nb: 2":    "line 3: a second YAML document",
		"a: &a [*a]":         "nest more than",
		"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 100) + "]": "aliases expand to more than",
		"a: [" + strings.Repeat("x,", 1<<20) + "]":                                          "the limit for YAML",
		bomb: "more than",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "nest more than",
		strings.Repeat(" ", document.MaxBytes+1):            "larger than",
	} {
		if _, fault := document.Parse("a.json", []byte(text)); fault == nil || !strings.Contains(fault.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, fault, want)
		}
	}
}

func plain(v *document.Value) any {
	switch v.Kind {
	case document.Object:
		members := map[string]any{}
		for _, member := range v.Children {
			members[member.Key] = plain(member)
		}
		return members
	case document.Array:
		items := []any{}
		for _, item := range v.Children {
			items = append(items, plain(item))
		}
		return items
	case document.String:
		return v.Text
	default:
		var scalar any
		_ = json.Unmarshal([]byte(v.Text), &scalar)
		return scalar
	}
}

func FuzzParseAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{sample, `[1,-2e3,"\\",{"":[]}]`, `{"a":1,"a":2}`, `7`, "a: [1, {b: c}]", "? [a]\n: b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, fault := document.Parse("a.json", []byte(text))
		var want any
		if fault == nil && root.Digest(nil) != "" && strings.ToValidUTF8(text, "") == text && json.Unmarshal([]byte(text), &want) == nil && !reflect.DeepEqual(plain(root), want) {
			t.Errorf("got %v, want %v", plain(root), want)
		}
	})
}

func TestFindTakesAnySpellingOfAKey(t *testing.T) {
	for key, want := range map[string]bool{"log-calls": true, "Log_Calls": true, "log Calls": true, "_logcalls": true, "log-call": false, "log-calls2": false, "": false} {
		if got := parse(t, "a.json", `{"`+key+`": 1}`).Find("log_calls") != nil; got != want {
			t.Errorf("%q: found is %v", key, got)
		}
	}
}

func TestACommonMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":       "on line 1, remove the Markdown fence",
		"// note\n{\n\"a\": 1\n}":    "on line 1, remove the comment",
		"{\n\"a\": [1,]\n}":          "on line 2, remove the comma",
		"a:\n\tb: 1\n":               "on line 2, indent with spaces",
		"a:\u00a01\nb:\n  c: 2\n":    "on line 1, replace the no-break space",
		"a: 1\nwho:\n  - @acme/team": "on line 3, put quotes around",
		"baseline: [*]":              "on line 1, put quotes around",
		"{\n\u201ca\u201d: 1}":       "on line 2, replace the curly quotes",
	} {
		if _, fault := document.Parse("", []byte(text)); fault == nil || !strings.Contains(fault.Cause, want) {
			t.Errorf("%q: got %v, want %q", text, fault, want)
		}
	}
}
