package render

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		"see !12, %v2 or 50% now!":    "see `!12`, `%v2` or 50% now!",
		"Field 'tax_id' is logged.":   "Field 'tax_id' is logged.",
		"ask @org/team.":              "ask `@org/team`.",
		"fixes #12 and GH-3":          "fixes `#12` and `GH-3`",
		"see https://x.dev www.x.dev": "see `https://x.dev` `www.x.dev`",
		"[a](b) ![c](d)":              `\[a\](b) !\[c\](d)`,
		"<img src=x> &lt;":            `\<img src=x\> \&lt;`,
		"*a* _b_ ~~c~~ a|b":           `\*a\* \_b\_ \~\~c\~\~ a\|b`,
		"`x @a`":                      "\\`x `` @a` ``",
		`\ @a`:                        "\\\\ `@a`",
		"a\n\n# b\n> c":               "a `#` b \\> c",
		"- item":                      `\- item`,
		"1. item":                     `1\. item`,
		":tada: $x$":                  "`:tada:` `$x$`",
		"a\u202eb":                    `a\\u202eb`,
	} {
		if got := Inert(text); got != want {
			t.Errorf("Inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCodeAndFenceCannotBeClosed(t *testing.T) {
	if got, want := Code("a``b\nc"), "``` a``b\\nc ```"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Fence("a\r\n```\r\n@b"), "````text\na\n```\n@b\n````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdown(t *testing.T) {
	got := MarkdownWithin(sample(), 10000, map[string]string{"f1": "> A note"})
	for _, want := range []string{
		"## Refused: 1 error, 1 warning\n",
		`n0["web"] -.->|"AR-REL-001"| n1["billing"]`,
		"**error** `AR-REL-001` at `web/my app.js:9` in `web`\n\nweb calls billing.\n\n```text\nfetch(\n  url)\n```\n\n1. `compose.yaml:4` sets URL\n",
		"**Fix:** Add this:\n\n```text\n{\"a\": 1,\n \"b\": 2}\n```\n",
		"> A note\n\n**warning**",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestMarkdownKeepsToEveryBudget(t *testing.T) {
	v := sample()
	v.Findings = slices.Repeat(v.Findings[:1], 12)
	for budget := 0; budget < 6000; budget += 7 {
		got := MarkdownWithin(v, budget, nil)
		rest := len(v.Findings) - strings.Count(got, "**error**")
		if len(got) > budget || budget > 400 && rest > 0 && !strings.Contains(got, "\n"+Plural(rest, "more finding")+" left out") {
			t.Fatalf("in %d bytes:\n%s", budget, got)
		}
	}
}

func TestOneFindingFitsAComment(t *testing.T) {
	for _, unit := range []string{"\x00", "`", "@ ", "é", "\n\n    `"} {
		if got := FindingMarkdown(hostile(strings.Repeat(unit, 100_000)).Findings[0]); len(got) > 60_000 || !utf8.ValidString(got) {
			t.Errorf("%q: %d bytes", unit, len(got))
		}
	}
}

func TestMermaid(t *testing.T) {
	got := Mermaid(hostile("\"]\n```\nclick n0 <b>%%").Findings...)
	if strings.Count(got, "```") != 2 || strings.Count(got, `"`) != 6 || strings.ContainsAny(got, "<%") {
		t.Errorf("a label escapes:\n%s", got)
	}
	if got := Mermaid(sample().Findings[1]); got != "" {
		t.Errorf("a picture of no edge:\n%s", got)
	}
}
