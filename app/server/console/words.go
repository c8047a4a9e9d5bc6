package console

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/checks/render/diagram"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"tone": tone, "words": words, "number": number, "join": strings.Join, "diagram": drawing, "describe": report.Describe,
		"scoreChart": scoreChart, "headline": render.Headline, "controls": report.Controls,
		"short":   func(id any) string { return fmt.Sprintf("%.7s", id) },
		"visible": func(text any) string { return visible(fmt.Sprint(text)) },
		"day":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
	}
}

// A Tone is the colour of a badge, a notice or a series.
type Tone string

// The tones.
const (
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
	Info  Tone = "info"
	Plain Tone = "plain"
)

// tones gives the words, as [words] spells them, that have a colour.
var tones = map[Tone][]string{
	Good: {
		"allowed", "success", "passed", "identical", "intact", "accepted", "findings accepted", "fixed", "merged",
		"approved", "covered", "sound", "pass", "qualified", "agreed", "active", "required", "enforced",
	},
	Warn: {
		"review required", "review", "action required", "observe", "merged in observe mode", "waived", "exception", "self-approved",
		"borderline", "other engine", "not approved", "not required", "any source", "ungoverned", "interrupted",
	},
	Bad: {
		"refused", "error", "failure", "evaluation failed", "failed", "bypass", "bypassed", "undeclared", "different",
		"broken", "alarm", "diverged", "flagged", "violation", "below threshold", "quality failed",
	},
	Info: {"running", "live", "bootstrap"},
}

func tone(word any) Tone {
	spelled := strings.ToLower(words(word))
	for tone, toned := range tones {
		if slices.Contains(toned, spelled) {
			return tone
		}
	}
	return Plain
}

// words makes a name such as review_required or check.published fit to read.
func words(name any) string { return separators.Replace(fmt.Sprint(name)) }

var separators = strings.NewReplacer("_", " ", ".", " ")

// number groups the digits of a count.
func number(count any) string {
	digits := fmt.Sprint(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// visible shows the characters that could hide or reorder quoted code, and keeps its lines.
func visible(text string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = render.Visible(line)
	}
	return strings.Join(lines, "\n")
}

// drawing leaves out the diagram's own style, which the content policy forbids.
// The stylesheet colours it instead.
func drawing(d diagram.Diagram) template.HTML {
	before, rest, _ := strings.Cut(d.SVG(), "<style>")
	_, after, _ := strings.Cut(rest, "</style>")
	return template.HTML(before + after)
}
