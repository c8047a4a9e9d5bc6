// Package render writes a verdict as text, JSON, SARIF, Markdown or GitLab's Code Quality report.
//
// Paths, names and excerpts come from the repository under judgement, so each
// format keeps them inert: they cannot move a terminal's cursor, mention a
// person or close a fence.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// An Answer is a verdict as a client gives it.
type Answer struct {
	fact.Verdict
	// Ledger is "unrecorded": only a pull request's verdict is evidence by the time it is read.
	Ledger string `json:"ledger"`
	Base   *Base  `json:"base,omitempty"`
	// Notice tells an agent that its clone has no base.
	Notice string `json:"notice,omitempty"`
}

// A Base is what a change was judged against.
type Base struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

func (b *Base) String() string { return fmt.Sprintf("Base: %s at %.12s", Visible(b.Ref), b.Commit) }

// Unrecorded returns the answer for a verdict that has reached no ledger. Its lists are never null.
func Unrecorded(v fact.Verdict) Answer {
	v.Findings = append([]fact.Finding{}, v.Findings...)
	for i, f := range v.Findings {
		v.Findings[i].Trace = append([]fact.Step{}, f.Trace...)
	}
	return Answer{Verdict: v, Ledger: "unrecorded"}
}

// JSON writes an unrecorded verdict as one indented object.
func JSON(w io.Writer, v fact.Verdict, base *Base) error {
	answer := Unrecorded(v)
	answer.Base = base
	return writeJSON(w, answer)
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Headline sums up a verdict in one line, such as "Refused: 2 errors, 1 to review".
func Headline(v fact.Verdict) string {
	if !v.Governed && len(v.Findings) == 0 {
		return "Allowed: no architecture governs this repository"
	}
	headline := "Allowed"
	switch v.Decision {
	case fact.Refused:
		headline = "Refused"
	case fact.ReviewRequired:
		headline = "Review required"
	}
	headline += ": " + tally(v.Findings)
	if v.Mode == fact.Observe && v.Decision != fact.Allowed {
		headline += " (observe mode: not blocking)"
	}
	return headline
}

func tally(findings []fact.Finding) string {
	counts := map[fact.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	if n := counts[fact.Error]; n > 0 {
		parts = append(parts, Plural(n, "error"))
	}
	if n := counts[fact.Review]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d to review", n))
	}
	if n := counts[fact.Warning]; n > 0 {
		parts = append(parts, Plural(n, "warning"))
	}
	if len(parts) == 0 {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

// Plural counts a noun that takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func place(repo, path string, line int) string {
	if repo != "" {
		path = repo + ":" + path
	}
	if line == 0 {
		return path
	}
	return path + ":" + strconv.Itoa(line)
}

// Trace returns a finding's trace, unless all that it has is the finding's own line.
func Trace(f fact.Finding) []fact.Step {
	if len(f.Trace) == 1 && f.Trace[0].Repo == "" && f.Trace[0].Path == f.Path && f.Trace[0].Line == f.Line {
		return nil
	}
	return f.Trace
}

func waiverNote(w *fact.Waiver) string { return "until " + w.Expires + ": " + w.Reason }

// Visible makes untrusted text one line in which every character can be seen.
// Control and formatting characters, which could drive a terminal or reorder
// what a reader sees, become their escapes.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// visibleLines is [Visible] for text whose line breaks are kept.
func visibleLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Visible(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// Inputs says, a line each, at which commit a verdict read other repositories.
func Inputs(inputs []fact.Input) string {
	var b strings.Builder
	for _, input := range inputs {
		fmt.Fprintf(&b, "Read %s at %s.\n", Visible(input.Repo), input.Commit)
	}
	return b.String()
}
