package constraints

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// findLiterals finds forbidden texts in strings and in the values of settings.
func (s *search) findLiterals() {
	for _, entry := range s.literals {
		use := fact.Use{Kind: fact.ForbiddenLiteral, Entry: entry, Name: entry}
		for _, word := range s.Words {
			if word.Literal && strings.Contains(word.Text, entry) {
				s.add(use, word.Span())
			}
		}
		for _, binding := range s.Bindings {
			if strings.Contains(binding.Text, entry) {
				s.add(use, binding.Span)
			}
		}
	}
}

// findPatterns finds forbidden patterns anywhere but in comments.
func (s *search) findPatterns() {
	for _, pattern := range s.patterns {
		entry := strings.TrimPrefix(pattern.String(), "(?m)")
		line, counted := 1, 0
		for _, match := range pattern.FindAllIndex(s.text, -1) {
			line, counted = line+bytes.Count(s.text[counted:match[0]], []byte("\n")), match[0]
			if match[1] > match[0] && !s.inComment(match[0], match[1]) {
				s.add(fact.Use{Kind: fact.ForbiddenPattern, Entry: entry, Name: entry}, summary.Span{Line: line, EndLine: line, Start: match[0]})
			}
		}
	}
}

// inComment reports whether a range of the text touches no word of the code, and
// follows the opening of a comment. A range can lack words for being a number.
func (s *search) inComment(start, end int) bool {
	next, _ := slices.BinarySearchFunc(s.Words, start, func(w summary.Word, at int) int { return int(w.End) - 1 - at })
	if next < len(s.Words) && int(s.Words[next].Start) < end {
		return false
	}
	const farthest = 4096
	from := max(0, start-farthest)
	if next > 0 {
		from = max(from, int(s.Words[next-1].End))
	}
	gap := string(s.text[from:start])
	line := gap[strings.LastIndexByte(gap, '\n')+1:]
	open := func(opener, closer string) bool {
		return strings.LastIndex(gap, opener) > strings.LastIndex(gap, closer)
	}
	if s.Language == "" { // a config file, where // is part of many values
		return strings.Contains(" "+line, " #") || strings.Contains(" "+line, " //") || open("<!--", "-->")
	}
	return strings.Contains(line, "//") || strings.Contains(line, "#") || strings.Contains(line, "-- ") || open("/*", "*/") || strings.Count(gap, `"""`)%2 == 1
}
