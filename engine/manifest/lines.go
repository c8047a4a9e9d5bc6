package manifest

import (
	"fmt"
	"iter"
	"sort"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// numberedLines yields each line that is not blank, trimmed, with its number.
func numberedLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// A statement is a line and those that continue it.
type statement struct {
	text string
	span summary.Span
}

// continuedLines joins the lines that end in a backslash, keeping the line
// breaks, and drops # comments.
func continuedLines(text string) []statement {
	var statements []statement
	var open strings.Builder
	first, last := 0, 0
	for number, line := range numberedLines(text) {
		if line[0] == '#' {
			continue
		}
		if first == 0 {
			first, last = number, number
		}
		open.WriteString(strings.Repeat("\n", number-last))
		line, continued := strings.CutSuffix(line, `\`)
		open.WriteString(line)
		if last = number; !continued {
			statements = append(statements, statement{open.String(), summary.Span{Line: first, EndLine: last}})
			open.Reset()
			first = 0
		}
	}
	if first > 0 {
		statements = append(statements, statement{open.String(), summary.Span{Line: first, EndLine: last}})
	}
	return statements
}

// lineStarts finds the line of an offset in a text.
type lineStarts []int

func indexLines(text string) lineStarts {
	starts := make(lineStarts, 1, strings.Count(text, "\n")+1)
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return starts
}

func (s lineStarts) line(offset int) int { return sort.SearchInts(s, offset+1) }

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

func atLine(line int) summary.Span { return summary.Span{Line: line, EndLine: line} }
