package focus

import "strings"

// A scanner counts brackets outside strings and comments. It knows only what
// most languages share. Where one has more, such as a regular expression with a
// lone bracket, the count comes out wrong and the file is not narrowed.
type scanner struct {
	text         string
	hashComments bool

	at, depth int
	// last is the last character of code so far.
	last        byte
	assignments []int
	broken      bool
}

// special marks the characters at which scanning has something to do.
var special = [256]bool{'\n': true, '(': true, ')': true, '[': true, ']': true, '{': true, '}': true, '"': true, '\'': true, '`': true, '/': true, '#': true, '=': true, '<': true}

// scanLine moves past the next line, and reports whether it holds any code.
func (s *scanner) scanLine() (hasCode bool) {
	from := s.at
	note := func(to int) {
		for to > from && s.text[to-1] <= ' ' {
			to--
		}
		if to > from {
			hasCode, s.last = true, s.text[to-1]
		}
	}
	for text := s.text; ; {
		at := s.at
		for at < len(text) && !special[text[at]] {
			at++
		}
		if at == len(text) || text[at] == '\n' {
			note(at)
			s.at = min(at+1, len(text))
			return hasCode
		}
		if end := s.commentEnd(at); end > at {
			note(at)
			from, s.at = end, end
		} else {
			s.at = s.tokenEnd(at)
		}
	}
}

// commentEnd returns the end of the comment that starts at an offset, or that offset.
func (s *scanner) commentEnd(at int) int {
	switch rest := s.text[at:]; {
	case s.hashComments && rest[0] == '#', !s.hashComments && strings.HasPrefix(rest, "//"):
		if end := strings.IndexByte(rest, '\n'); end >= 0 {
			return at + end
		}
		return len(s.text)
	case !s.hashComments && strings.HasPrefix(rest, "/*"):
		return s.past("*/", at+len("/*"))
	}
	return at
}

func (s *scanner) tokenEnd(at int) int {
	switch rest := s.text[at:]; rest[0] {
	case '(', '[', '{':
		s.depth++
	case ')', ']', '}':
		s.depth--
		s.broken = s.broken || s.depth < 0
	case '=':
		if len(rest) > 1 && (rest[1] == '=' || rest[1] == '>') {
			return at + 2
		}
		s.assignments = append(s.assignments, at)
	case '<':
		// A heredoc's lines would be taken for code.
		s.broken = s.broken || startsHeredoc(rest)
	case '`':
		return s.past("`", at+1)
	case '"', '\'':
		if len(rest) > 2 && rest[1] == rest[0] && rest[2] == rest[0] {
			return s.past(rest[:3], at+3)
		}
		return at + quotedLength(rest)
	}
	return at + 1
}

func startsHeredoc(text string) bool {
	tag, shifts := strings.CutPrefix(text, "<<")
	return shifts && tag != "" && (strings.ContainsRune(`<~-"'`, rune(tag[0])) || tag[0]-'A' < 26)
}

func (s *scanner) past(closer string, from int) int {
	end := strings.Index(s.text[from:], closer)
	if end < 0 {
		s.broken = true
		return len(s.text)
	}
	return from + end + len(closer)
}

// quotedLength takes a quote that its line does not close for an apostrophe.
func quotedLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 1
}

// bracketedLength measures the brackets that a text opens with, and what they
// hold. That is all of the text if they do not close.
func bracketedLength(text string) int {
	if !strings.HasPrefix(text, "(") && !strings.HasPrefix(text, "[") {
		return 0
	}
	s := scanner{text: text, at: 1, depth: 1}
	for s.depth > 0 && s.at < len(text) {
		s.at = s.tokenEnd(s.at)
	}
	return s.at
}
