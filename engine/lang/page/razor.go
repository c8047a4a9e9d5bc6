package page

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// Razor shows the C# that follows each @: directives, blocks and expressions.
func Razor(page string) string {
	s := newStencil(page)
	for at := find(page, 0, "@"); at < len(page); at = find(page, at, "@") {
		at = s.transition(at + 1)
	}
	return string(s.shown)
}

// transition shows the code that starts at an offset, and returns its end.
func (s *stencil) transition(start int) (end int) {
	rest := s.page[start:]
	keyword := syntax.Identifier(rest)
	after := start + len(keyword)
	switch {
	case strings.HasPrefix(rest, "*"):
		return find(s.page, start+1, "*@")
	case strings.HasPrefix(rest, "@"):
		return start + 1
	case keyword == "inject", keyword == "attribute", keyword == "using" && !strings.HasPrefix(strings.TrimSpace(rest[len(keyword):min(len(rest), 16)]), "("):
		end = find(s.page, after, "\n")
		if keyword != "using" {
			start = after
		}
		s.show(start, end)
		s.shown[start-1] = ';'
		return end
	case keyword == "code", keyword == "functions", strings.HasPrefix(rest, "{"):
		if keyword != "" {
			copy(s.shown[start-1:], "class") // so that what follows is read as members
		}
		return s.block(find(s.page, after, "{"))
	}
	switch keyword {
	case "if", "for", "foreach", "while", "switch", "using", "lock", "try":
		open := find(s.page, after, "{")
		s.show(start, open)
		return s.block(open)
	case "await":
		after = min(after+1, len(s.page))
	}
	end = s.expressionEnd(after)
	s.show(start, end)
	return end
}

func (s *stencil) expressionEnd(at int) int {
	for at += len(syntax.Identifier(s.page[at:])); at < len(s.page); {
		switch c := s.page[at]; {
		case c == '(' || c == '[':
			at = s.bracketEnd(at)
		case c == '.' && syntax.Identifier(s.page[at+1:]) != "":
			at += 1 + len(syntax.Identifier(s.page[at+1:]))
		default:
			return at
		}
	}
	return at
}

// block shows a block of code, but for its lines of markup.
func (s *stencil) block(open int) (end int) {
	end = s.bracketEnd(open)
	for goesOn(s.page[end:]) {
		end = s.bracketEnd(find(s.page, end, "{"))
	}
	at := open
	for line := range strings.Lines(s.page[open:end]) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "<") || strings.HasPrefix(trimmed, "@") {
			copy(s.shown[at:], Razor(strings.NewReplacer("{", " ", "}", " ").Replace(line)))
			s.showBraces(at, line)
		} else {
			copy(s.shown[at:], line)
		}
		at += len(line)
	}
	return end
}

// goesOn reports whether the text after a block adds another to its statement.
func goesOn(text string) bool {
	word := syntax.Identifier(strings.TrimLeft(text, " \t\r\n"))
	return word == "else" || word == "catch" || word == "finally"
}

func (s *stencil) showBraces(at int, line string) {
	for i := range len(line) {
		if line[i] == '{' || line[i] == '}' {
			s.shown[at+i] = line[i]
		}
	}
}

// bracketEnd is the offset after the bracket that opens at an offset.
func (s *stencil) bracketEnd(open int) int {
	depth := 0
	for at := open; at < len(s.page); at++ {
		switch c := s.page[at]; {
		case c == '"':
			if length := strings.IndexAny(s.page[at+1:], "\"\n"); length >= 0 && s.page[at+1+length] == '"' {
				at += 1 + length
			}
		case c == s.page[open]:
			depth++
		case c == ")]}"[strings.IndexByte("([{", s.page[open])]:
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(s.page)
}
