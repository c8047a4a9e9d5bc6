package render

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// listedSkips is how many skipped files the text form names.
const listedSkips = 5

// Text writes the verdict as a compiler writes its errors, with the decision last.
func Text(w io.Writer, v fact.Verdict, colour bool) error {
	t := terminal{Writer: bufio.NewWriter(w), colour: colour}
	for _, f := range v.Findings {
		t.finding(f)
	}
	t.skipped(v.Skipped)
	fmt.Fprintln(t, t.paint(decisionStyle(v.Decision), Headline(v)), t.paint(faint, "(unrecorded)"))
	if !v.Governed {
		fmt.Fprintln(t, "Run `plumbgate init` to write one.")
	}
	return t.Flush()
}

// A terminal keeps the first write error until Flush.
type terminal struct {
	*bufio.Writer
	colour bool
}

// A style is the parameters of an ANSI escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	cyan   style = "1;36"
)

func (t terminal) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func decisionStyle(d fact.Decision) style {
	switch d {
	case fact.Refused:
		return red
	case fact.ReviewRequired:
		return yellow
	}
	return green
}

func severityStyle(s fact.Severity) style {
	switch s {
	case fact.Error:
		return red
	case fact.Review:
		return yellow
	}
	return cyan
}

func (t terminal) finding(f fact.Finding) {
	label := fmt.Sprintf("%s[%s]", f.Severity, f.RuleID)
	fmt.Fprintf(t, "%s: %s\n", t.paint(severityStyle(f.Severity), Visible(label)), t.paint(bold, Visible(f.Summary)))

	excerpt := visibleLines(string(f.EvidenceExcerpt))
	margin := strings.Repeat(" ", len(strconv.Itoa(f.Line+len(excerpt)-1)))
	fmt.Fprintf(t, "%s%s %s\n", margin, t.paint(blue, "-->"), Visible(place(f.Repo, f.Path, f.Line)))
	if f.EvidenceExcerpt != "" {
		t.excerpt(margin, f.Line, excerpt)
	}
	t.note(margin, "node", Visible(f.NodeID))
	t.note(margin, "relationship", Visible(f.RelationshipID))
	for _, step := range Trace(f) {
		t.note(margin, "trace", Visible(place(step.Repo, step.Path, step.Line)+": "+step.Note))
	}
	t.note(margin, "fix", visibleLines(f.FixGuidance)...)
	t.note(margin, "approvers", Visible(strings.Join(f.Approvers, ", ")))
	if f.Waiver != nil {
		t.note(margin, "waived", Visible(waiverNote(f.Waiver)))
	}
	if f.SuggestedWaiver != "" {
		t.note(margin, "urgent", visibleLines(waiverGuidance(f))...)
	}
	fmt.Fprintln(t)
}

func waiverGuidance(f fact.Finding) string {
	return "This waiver in the config would lower the error to a review:\n\n    " + strings.ReplaceAll(f.SuggestedWaiver, "\n", "\n    ")
}

func (t terminal) excerpt(margin string, first int, lines []string) {
	fmt.Fprintln(t, t.paint(blue, margin+" |"))
	for i, line := range lines {
		fmt.Fprintln(t, t.paint(blue, fmt.Sprintf("%*d |", len(margin), first+i)), line)
	}
	fmt.Fprintln(t, t.paint(blue, margin+" |"))
}

// note writes labelled lines, or nothing if they are empty.
func (t terminal) note(margin, label string, lines ...string) {
	if len(lines) == 1 && lines[0] == "" {
		return
	}
	fmt.Fprintf(t, "%s %s %s %s\n", margin, t.paint(blue, "="), t.paint(bold, label+":"), lines[0])
	for _, line := range lines[1:] {
		if line != "" {
			fmt.Fprintf(t, "%s   %s\n", margin, line)
		}
	}
}

func (t terminal) skipped(files []fact.Skipped) {
	for _, file := range files[:min(len(files), listedSkips)] {
		fmt.Fprintln(t, t.paint(faint, Visible(fmt.Sprintf("skipped %s (%s)", file.Path, file.Reason))))
	}
	if rest := len(files) - listedSkips; rest > 0 {
		fmt.Fprintln(t, t.paint(faint, fmt.Sprintf("skipped %d more; --format json lists them", rest)))
	}
}
