package publish

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/engine/fact"
)

func verdict(decision fact.Decision, mode fact.Mode, severities ...fact.Severity) fact.Verdict {
	v := fact.Verdict{Decision: decision, Mode: mode, Governed: true}
	for i, severity := range severities {
		v.Findings = append(v.Findings, fact.Finding{Severity: severity, Fingerprint: string(rune('a' + i)), Path: "f"})
	}
	return v
}

func TestConclusion(t *testing.T) {
	first := map[string]string{"a": "bob"}
	for name, c := range map[string]struct {
		report Report
		want   forge.Conclusion
	}{
		"allowed":                  {Report{Verdict: verdict(fact.Allowed, fact.Enforce, fact.Warning)}, forge.Success},
		"refused":                  {Report{Verdict: verdict(fact.Refused, fact.Enforce, fact.Error)}, forge.Failure},
		"to review":                {Report{Verdict: verdict(fact.ReviewRequired, fact.Enforce, fact.Review)}, forge.ActionRequired},
		"accepted":                 {Report{Verdict: verdict(fact.ReviewRequired, fact.Enforce, fact.Review, fact.Warning), Accepted: first}, forge.Success},
		"accepted in part":         {Report{Verdict: verdict(fact.ReviewRequired, fact.Enforce, fact.Review, fact.Review), Accepted: first}, forge.ActionRequired},
		"accepted, now an error":   {Report{Verdict: verdict(fact.Refused, fact.Enforce, fact.Error), Accepted: first}, forge.Failure},
		"observed":                 {Report{Verdict: verdict(fact.Refused, fact.Observe, fact.Error)}, forge.Neutral},
		"ungoverned":               {Report{Verdict: fact.Verdict{Decision: fact.Allowed}}, forge.Neutral},
		"ungoverned, to review":    {Report{Verdict: fact.Verdict{Decision: fact.ReviewRequired}}, forge.ActionRequired},
		"our failure, in any mode": {Report{Verdict: verdict(fact.Allowed, fact.Observe), Failure: "no disk"}, forge.Failure},
		"nothing at all":           {Report{}, forge.Failure},
	} {
		check := c.report.Check("name")
		if check.Conclusion != c.want || (check.Button != nil) != (c.want == forge.ActionRequired) {
			t.Errorf("%s: %s with buttons %v", name, check.Conclusion, check.Button)
		}
	}
}

func TestAnchorLiesInAHunk(t *testing.T) {
	diff := map[string]hunks{
		"f":       parseHunks("@@ -1,2 +1,3 @@\n a\n+b\n c\n@@ -20,2 +21,3 @@ func\n x\n+y\n z\n\\ No newline at end of file"),
		"deleted": parseHunks("@@ -1 +0,0 @@\n-a"),
		"binary":  parseHunks(""),
	}
	for _, c := range []struct {
		path                 string
		line, end, want, old int
	}{
		{"f", 2, 0, 2, 0}, {"f", 3, 9, 3, 2}, {"f", 4, 0, 0, 0}, {"f", 18, 22, 21, 20}, {"f", 24, 0, 0, 0}, {"f", 0, 0, 1, 1},
		{"deleted", 0, 0, 0, 0}, {"binary", 1, 0, 0, 0}, {"unchanged", 1, 0, 0, 0},
	} {
		if got, old := diff[c.path].anchor(fact.Finding{Line: c.line, EndLine: c.end}); got != c.want || old != c.old {
			t.Errorf("%+v: line %d, once %d", c, got, old)
		}
	}
}

func TestHugeFindingsFitGitHubsLimits(t *testing.T) {
	long := strings.Repeat("界`", 30000)
	huge := fact.Finding{RuleID: long, Severity: fact.Review, NodeID: long, Path: long, Summary: long, EvidenceExcerpt: fact.Excerpt(long), FixGuidance: long}
	r := Report{Verdict: verdict(fact.ReviewRequired, fact.Enforce), Record: Record{Seq: 1 << 40, URL: "https://example.com/v"}}
	for range 30 {
		r.Verdict.Findings = append(r.Verdict.Findings, huge)
	}
	r.Inputs = slices.Repeat([]fact.Input{{Repo: strings.Repeat("r", 100), Commit: "c0ffee"}}, 1000)
	check := r.Check("name")
	for _, text := range []string{check.Summary, r.text("", map[string]string{"": "prose"}, fixedText(r.Verdict.Findings)+r.footer())} {
		if len(text) > maxText || !strings.Contains(text, "left out") || !strings.Contains(text, r.Record.URL) {
			t.Errorf("%d bytes, ending %s", len(text), text[len(text)-300:])
		}
	}
	a, button := check.Annotations[0], check.Button
	if len([]rune(a.Title)) > 255 || len(a.Message) > 64000 || len(button.Description) > 40 {
		t.Errorf("title %d, message %d, button %+v", len(a.Title), len(a.Message), button)
	}
	if button.Name != forge.FindingsButton || button.Verdict != r.Record.Seq {
		t.Errorf("button = %+v", button)
	}
}

// FuzzAnchor holds that a comment is placed only on a line that a hunk's header announces.
func FuzzAnchor(f *testing.F) {
	f.Add("@@ -1,2 +1,3 @@\n a\n+b\n c\n@@ -20,2 +21,3 @@ func\n x\n+y\n z\n\\ No newline at end of file", uint16(18), uint16(22))
	f.Add("@@ -0,0 +1 @@\n+@@ -1 +9 @@\r", uint16(0), uint16(0))
	f.Add("@@ -0,0 +-1 @@\n+a", uint16(0), uint16(0))
	header := regexp.MustCompile(`(?m)^@@ -\S* \+(\S+?)(?:,(\S+))? @@`)
	f.Fuzz(func(t *testing.T, patch string, line, end uint16) {
		got, _ := parseHunks(patch).anchor(fact.Finding{Path: "f", Line: int(line), EndLine: int(end)})
		announces := func(hunk []string) bool {
			first, _ := strconv.Atoi(hunk[1])
			count, _ := strconv.Atoi(cmp.Or(hunk[2], "1"))
			return first <= got && got < first+count
		}
		if got != 0 && !slices.ContainsFunc(header.FindAllStringSubmatch(patch, -1), announces) {
			t.Errorf("line %d is in no hunk of %q", got, patch)
		}
	})
}
