package render

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/engine/fact"
)

func sample() fact.Verdict {
	return fact.Verdict{
		Decision: fact.Refused, Governed: true, Mode: fact.Enforce, Engine: "1.0.0",
		Skipped: []fact.Skipped{{Path: "README.md", Reason: "a document"}},
		Findings: []fact.Finding{{
			RuleID: "AR-REL-001", Severity: fact.Error, NodeID: "web", Target: "billing", Path: "web/my app.js", Line: 9, EndLine: 10,
			Summary: "web calls billing.", EvidenceExcerpt: "fetch(\n  url)", Fingerprint: "f1",
			FixGuidance: "Add this:\n\n    {\"a\": 1,\n     \"b\": 2}", SuggestedWaiver: "waivers:\n  - {rule: AR-REL-001}",
			Trace: []fact.Step{{Site: fact.Site{Path: "compose.yaml", Line: 4}, Note: "sets URL"}},
		}, {
			RuleID: "AR-MAP-001", Severity: fact.Warning, Path: "lib/x.py", Line: 1, Summary: "No node.", Fingerprint: "f2",
			Trace:  []fact.Step{{Site: fact.Site{Path: "lib/x.py", Line: 1}, Note: "adds nothing"}},
			Waiver: &fact.Waiver{Reason: "Moving", Expires: "2027-06-30"},
		}},
	}
}

// hostile is a verdict in which every text from a repository is the given one.
func hostile(text string) fact.Verdict {
	v := sample()
	v.Skipped = []fact.Skipped{{Path: text, Reason: text}}
	v.Findings = []fact.Finding{{
		RuleID: text, Severity: fact.Error, NodeID: text, RelationshipID: text, Target: text, Path: text, Line: 1, Summary: text,
		EvidenceExcerpt: fact.Excerpt(text), FixGuidance: text, SuggestedWaiver: text, Waiver: &fact.Waiver{Reason: text, Expires: text},
		Trace: slices.Repeat([]fact.Step{{Site: fact.Site{Repo: text, Path: text}, Note: text}}, 20),
	}}
	return v
}

func asText(t *testing.T, v fact.Verdict, colour bool) string {
	t.Helper()
	var b strings.Builder
	if err := Text(&b, v, colour); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	const want = `error[AR-REL-001]: web calls billing.
  --> web/my app.js:9
   |
 9 | fetch(
10 |   url)
   |
   = node: web
   = trace: compose.yaml:4: sets URL
   = fix: Add this:
         {"a": 1,
          "b": 2}
   = urgent: This waiver in the config would lower the error to a review:
         waivers:
           - {rule: AR-REL-001}

warning[AR-MAP-001]: No node.
 --> lib/x.py:1
  = waived: until 2027-06-30: Moving

skipped README.md (a document)
Refused: 1 error, 1 warning (unrecorded)
`
	if diff := cmp.Diff(want, asText(t, sample(), false)); diff != "" {
		t.Error(diff)
	}
	coloured := asText(t, sample(), true)
	if plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""); plain != want || coloured == want {
		t.Errorf("colour must add escapes and nothing else:\n%q", coloured)
	}
}

func TestTextCannotDriveATerminal(t *testing.T) {
	got := asText(t, hostile("a\x1b[2J\r\x00\u009b\u202e\xff\nAllowed: no findings\n::error::x"), false)
	if strings.ContainsAny(got, "\x1b\r\x00\u009b\u202e") || !utf8.ValidString(got) || strings.Contains(got, "\nAllowed") || strings.Contains(got, "\n::") {
		t.Errorf("%q", got)
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestAFailedWriteIsReported(t *testing.T) {
	for i, err := range []error{Text(brokenPipe{}, sample(), false), JSON(brokenPipe{}, sample(), nil), SARIF(brokenPipe{}, sample()), Markdown(brokenPipe{}, sample())} {
		if err == nil {
			t.Errorf("format %d hides it", i)
		}
	}
}

func TestHeadline(t *testing.T) {
	for want, v := range map[string]fact.Verdict{
		"Allowed: no findings":                             {Decision: fact.Allowed, Governed: true, Mode: fact.Observe},
		"Allowed: no architecture governs this repository": {Decision: fact.Allowed},
		"Review required: 1 to review (observe mode: not blocking)": {
			Decision: fact.ReviewRequired, Governed: true, Mode: fact.Observe, Findings: []fact.Finding{{Severity: fact.Review}}},
	} {
		if got := Headline(v); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestJSONHasNoNullLists(t *testing.T) {
	for _, v := range []fact.Verdict{{}, sample()} {
		var b strings.Builder
		if err := JSON(&b, v, nil); err != nil || strings.Contains(b.String(), "null") || !strings.Contains(b.String(), `"findings": [`) {
			t.Errorf("%v: %s", err, &b)
		}
	}
}

func TestSARIF(t *testing.T) {
	var b strings.Builder
	var log sarifLog
	if err := errors.Join(SARIF(&b, sample()), json.Unmarshal([]byte(b.String()), &log)); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	first := run.Results[0]
	at := first.Locations[0].PhysicalLocation
	got := []any{log.Version, first.Level, at.ArtifactLocation.URI, at.Region.StartLine, first.PartialFingerprints["plumbgate/v1"], len(first.RelatedLocations),
		len(run.Results), strings.HasPrefix(run.Tool.Driver.Rules[first.RuleIndex].ShortDescription.Text, "The change calls")}
	if diff := cmp.Diff([]any{"2.1.0", "error", "web/my%20app.js", 9, "f1", 1, 1, true}, got); diff != "" {
		t.Error(diff)
	}
	b.Reset()
	if err := SARIF(&b, fact.Verdict{}); err != nil || !strings.Contains(b.String(), `"results": []`) {
		t.Errorf("a clean run needs an empty list of results: %s", &b)
	}
}
