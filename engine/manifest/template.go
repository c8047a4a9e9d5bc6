package manifest

import (
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A hole is a template expression. In the text, its number stands in its place
// between two private-use characters, which every syntax takes for letters.
type hole struct {
	source string
	value  summary.Value
}

const holeStart, holeEnd = "\ue000", "\ue001"

// cut records a template expression and returns the mark that stands for it.
func (r *reader) cut(source string, value summary.Value) string {
	r.holes = append(r.holes, hole{source, value})
	return holeStart + strconv.Itoa(len(r.holes)-1) + holeEnd
}

// pieces splits a text at its marks. A stretch between them is a literal hole.
func (r *reader) pieces(text string) []hole {
	var pieces []hole
	for {
		before, rest, _ := strings.Cut(text, holeStart)
		number, after, _ := strings.Cut(rest, holeEnd)
		i, err := strconv.Atoi(number)
		if err != nil || i < 0 || i >= len(r.holes) {
			return append(pieces, hole{text, literal(text)})
		}
		pieces, text = append(pieces, hole{before, literal(before)}, r.holes[i]), after
	}
}

// written restores a text's template expressions.
func (r *reader) written(text string) string {
	if len(r.holes) == 0 {
		return text
	}
	var out strings.Builder
	for _, piece := range r.pieces(text) {
		out.WriteString(piece.source)
	}
	return out.String()
}

// cutActions replaces each template action by what cut returns for its code.
// An action ends on its line, so that one opened in a comment hides nothing.
func cutActions(text, opener, closer string, cut func(code string, startsLine bool) string) string {
	if !strings.Contains(text, opener) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		for first := true; ; first = false {
			before, rest, _ := strings.Cut(line, opener)
			code, after, closed := strings.Cut(rest, closer)
			if !closed {
				break
			}
			out.WriteString(before + cut(code, first && strings.TrimSpace(before) == ""))
			line = after
		}
		out.WriteString(line)
	}
	return out.String()
}

// cutERB cuts out the Ruby in a Rails settings file, keeping what it reads
// from the environment: <%= ENV.fetch("DB_HOST") { "db" } %>.
func (r *reader) cutERB(text string) string {
	return cutActions(text, "<%", "%>", func(code string, _ bool) string {
		if !strings.HasPrefix(code, "=") {
			return ""
		}
		return r.cut("<%"+code+"%>", rubyValue(code))
	})
}

func rubyValue(code string) summary.Value {
	if name := strings.Trim(code, "=-@ \t"); !strings.Contains(code, "ENV") {
		if strings.ContainsAny(name, " (\"'") {
			return summary.Value{}
		}
		return expression(name)
	}
	var choices []summary.Value
	for _, text := range quoted(code) {
		if isVariableName(text) {
			choices = append(choices, variable(text))
		} else {
			choices = append(choices, literal(text))
		}
	}
	return fallback(choices...)
}
