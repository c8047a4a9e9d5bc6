package mask

import (
	"regexp"
	"strings"
	"sync"
)

// masked stands in for whatever an excerpt must not show.
const masked = "****"

// A cover is one excerpt and what becomes of each of its bytes.
type cover struct {
	basis
	text  string
	marks []mark
}

type mark uint8

const (
	shown mark = iota
	hidden
	// dropped leaves no trace. It is for comments.
	dropped
	// settled is an interpolation or a placeholder that is shown, whatever
	// becomes of the value around it.
	settled
	// sealed is hidden for good, whatever it looks like: a URL's password, say.
	sealed
)

// A span is text[start:end].
type span struct{ start, end int }

func (c *cover) at(s span) string { return c.text[s.start:s.end] }

// set marks the bytes of a span whose fate is still open.
func (c *cover) set(s span, m mark) {
	for i := s.start; i < s.end; i++ {
		if c.marks[i] == shown || c.marks[i] == hidden {
			c.marks[i] = m
		}
	}
}

// settle fixes a span as it now is, so that the value around it cannot change it.
func (c *cover) settle(s span) {
	for i := s.start; i < s.end; i++ {
		switch c.marks[i] {
		case shown:
			c.marks[i] = settled
		case hidden:
			c.marks[i] = sealed
		}
	}
}

// trim returns a span without the white space at its ends.
func (c *cover) trim(s span) span {
	text := c.at(s)
	s.start += len(text) - len(strings.TrimLeft(text, whiteSpace))
	s.end = s.start + len(strings.Trim(text, whiteSpace))
	return s
}

// until returns the position of the first of some characters in a span, or its end.
func (c *cover) until(s span, chars string) int {
	if i := strings.IndexAny(c.at(s), chars); i >= 0 {
		return s.start + i
	}
	return s.end
}

// through returns the position after the first closer in a span, or its end.
func (c *cover) through(s span, closer string) int {
	if i := strings.Index(c.at(s), closer); i >= 0 {
		return s.start + i + len(closer)
	}
	return s.end
}

// String puts one mask for each hidden run of a line. It keeps the lines, so
// that they can be numbered.
func (c *cover) String() string {
	var out []byte
	inMask := false
	for i := range len(c.text) {
		switch m := c.marks[i]; {
		case c.text[i] == '\n':
			out, inMask = append([]byte(strings.TrimRight(string(out), " \t")), '\n'), false
		case m == shown || m == settled:
			out, inMask = append(out, c.text[i]), false
		case m != dropped && !inMask:
			out, inMask = append(out, masked...), true
		}
	}
	return strings.TrimRight(string(out), whiteSpace)
}

const whiteSpace = " \t\r\n"

// isDelimiter reports a character that ends a word of a value.
func isDelimiter(c byte) bool { return strings.IndexByte(whiteSpace+"\"'`,;:=@/\\?&|()[]{}<>", c) >= 0 }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isIdentifierByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c >= 128 }

// lazy compiles a pattern when it is first used, since most runs quote nothing.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
