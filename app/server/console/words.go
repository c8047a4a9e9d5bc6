package console

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/report"
	"github.com/plumbgate/plumbgate/app/server/web"
	"github.com/plumbgate/plumbgate/checks/render"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"tone": toneOf, "words": words, "number": number, "plural": plural, "join": strings.Join, "draw": draw,
		"describe": report.Describe, "typeName": report.TypeName, "headline": render.Headline, "css": web.CSS,
		"short":   func(id any) string { return fmt.Sprintf("%.7s", id) },
		"visible": func(text any) string { return visible(fmt.Sprint(text)) },
		"day":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"date":    date,
	}
}

// A tone is the colour of a badge, a notice or a series.
type tone string

const (
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
	info  tone = "info"
	plain tone = "plain"
)

// tones gives the words, as [words] spells them, that have a colour.
var tones = map[tone][]string{
	good: {
		"accepted", "active", "agreed", "allowed", "approved", "chain verified", "covered", "enforced", "enforcing",
		"enforcing throughout", "findings accepted", "fixed", "intact", "pass", "passed", "qualified", "required", "sound",
	},
	warn: {
		"any source", "borderline", "exception", "expiring", "interrupted", "merged in observe mode", "no controls", "not approved", "not required",
		"nothing to enforce", "observe", "observe mode", "open", "other engine", "review", "review required", "self-approved",
		"ungoverned", "waived", "warning only", "check not required",
	},
	bad: {
		"alarm", "below threshold", "broken", "bypass", "bypassed", "chain broken", "diverged", "divergence", "error", "evaluation failed", "expired",
		"failed", "flagged", "ledger gap", "never enforcing", "no access", "off", "quality failed", "refused", "undeclared", "violation",
	},
	info: {"began in the period", "bootstrap", "in force", "merge", "merged"},
}

func toneOf(word any) tone {
	spelled := strings.ToLower(words(word))
	for t, toned := range tones {
		if slices.Contains(toned, spelled) {
			return t
		}
	}
	return plain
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

// plural is as in "1 finding" and "1,200 repositories".
func plural(count any, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "ry"); {
	case number(count) == "1":
	case endsInY:
		noun = stem + "ries"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return number(count) + " " + noun
}

// date is a day as a form takes it.
func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// visible shows the characters that could hide or reorder quoted code, and keeps its lines.
func visible(text string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = render.Visible(line)
	}
	return strings.Join(lines, "\n")
}
