package render

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// These keep one finding far below the 65,535 characters of a GitHub comment,
// even where every byte needs an escape.
const (
	longestName   = 200
	longestText   = 1500
	longestTrace  = 8
	mostApprovers = 10
)

// Markdown writes the whole verdict.
func Markdown(w io.Writer, v fact.Verdict) error {
	_, err := io.WriteString(w, MarkdownWithin(v, math.MaxInt, nil)+"\nThis verdict is unrecorded: it reached no ledger.\n")
	return err
}

// MarkdownWithin returns the verdict in at most budget bytes. Findings that do
// not fit are left out, the least severe first, and counted. Notes are trusted
// Markdown to put under a finding, by its fingerprint.
func MarkdownWithin(v fact.Verdict, budget int, notes map[string]string) string {
	top := "## " + Headline(v) + "\n\n"
	if picture := Mermaid(v.Findings...); len(picture) < budget/4 {
		top += picture
	}
	if len(v.Skipped) > 0 {
		top += fmt.Sprintf("Skipped %s, to which no rule applies.\n\n", Plural(len(v.Skipped), "changed file"))
	}
	pieces := make([]string, len(v.Findings))
	for i, f := range v.Findings {
		pieces[i] = FindingMarkdown(f) + "\n"
		if note := notes[f.Fingerprint]; note != "" {
			pieces[i] += strings.TrimRight(note, "\n") + "\n\n"
		}
	}
	if len(top) > budget {
		return ""
	}
	return top + Within(budget-len(top), pieces)
}

// Within joins as many of the first pieces, one for each finding, as fit in
// budget bytes together with a line that counts the rest.
func Within(budget int, pieces []string) string {
	if all := strings.Join(pieces, ""); len(all) <= budget {
		return all
	}
	rest := func(n int) string { return fmt.Sprintf("%s left out for length.\n", Plural(n, "more finding")) }
	room := budget - len(rest(len(pieces)))
	if room < 0 {
		return ""
	}
	shown := 0
	for ; len(pieces[shown]) <= room; shown++ {
		room -= len(pieces[shown])
	}
	return strings.Join(pieces[:shown], "") + rest(len(pieces)-shown)
}

// FindingMarkdown returns one finding, in a bounded size, ending with a line break.
func FindingMarkdown(f fact.Finding) string {
	name := func(text string) string { return Code(clip(text, longestName)) }
	heading := fmt.Sprintf("**%s** %s", Inert(string(f.Severity)), name(f.RuleID))
	if f.Path != "" {
		heading += " at " + name(place(f.Repo, f.Path, f.Line))
	}
	if f.NodeID != "" {
		heading += " in " + name(f.NodeID)
	}
	if f.RelationshipID != "" {
		heading += ", relationship " + name(f.RelationshipID)
	}
	blocks := []string{heading + "\n", Inert(clip(f.Summary, longestText)) + "\n"}
	if f.EvidenceExcerpt != "" {
		blocks = append(blocks, Fence(clip(string(f.EvidenceExcerpt), longestText)))
	}
	if trace := Trace(f); len(trace) > 0 {
		blocks = append(blocks, traceMarkdown(trace))
	}
	if f.FixGuidance != "" {
		blocks = append(blocks, "**Fix:** "+guidanceMarkdown(f.FixGuidance))
	}
	if len(f.Approvers) > 0 {
		blocks = append(blocks, "**Can accept:** "+Approvers(f.Approvers)+"\n")
	}
	if f.Waiver != nil {
		blocks = append(blocks, "**Waived** "+Inert(clip(waiverNote(f.Waiver), longestText))+"\n")
	}
	if f.SuggestedWaiver != "" {
		blocks = append(blocks, "**Urgent?** "+guidanceMarkdown(waiverGuidance(f)))
	}
	return strings.Join(blocks, "\n")
}

// Approvers lists people and teams as code, which notifies none of them.
func Approvers(who []string) string {
	var names []string
	for _, name := range who[:min(len(who), mostApprovers)] {
		names = append(names, Code(clip(name, longestName)))
	}
	if more := len(who) - mostApprovers; more > 0 {
		names = append(names, Plural(more, "other"))
	}
	return strings.Join(names, " or ")
}

func traceMarkdown(trace []fact.Step) string {
	var b strings.Builder
	for i, step := range trace[:min(len(trace), longestTrace)] {
		fmt.Fprintf(&b, "%d. %s %s\n", i+1, Code(clip(place(step.Repo, step.Path, step.Line), longestName)), Inert(clip(step.Note, longestName)))
	}
	if rest := len(trace) - longestTrace; rest > 0 {
		fmt.Fprintf(&b, "%d. and %s\n", longestTrace+1, Plural(rest, "more step"))
	}
	return b.String()
}

// guidanceMarkdown fences the indented paragraphs, which are text to paste.
func guidanceMarkdown(guidance string) string {
	paragraphs := strings.Split(clip(guidance, longestText), "\n\n")
	for i, paragraph := range paragraphs {
		// The first follows a label on its line, where a fence would not open.
		if snippet, ok := strings.CutPrefix(paragraph, "    "); ok && i > 0 {
			paragraphs[i] = Fence(strings.ReplaceAll(snippet, "\n    ", "\n"))
		} else {
			paragraphs[i] = Inert(paragraph) + "\n"
		}
	}
	return strings.Join(paragraphs, "\n")
}
