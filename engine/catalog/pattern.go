package catalog

import (
	"iter"
	"strings"
)

// A Use is the way in which code uses a name.
type Use byte

// The uses of a name. A table marks the last three with =, : and @.
const (
	Called    Use = 0
	Assigned  Use = '='
	Keyed     Use = ':' // a key of a record, or a keyword
	Annotated Use = '@'
)

// A pattern matches the end of a qualified name, or all of it when anchored
// with ^. A segment may hold one *, and ** is any number of segments. Only the
// last segment is compared with case, since libraries differ in how they spell the rest.
type pattern struct {
	use      Use
	anchored bool
	segments []string
	row      *Row
}

func parsePattern(text string, row *Row) pattern {
	p := pattern{row: row}
	if use := Use(text[0]); use == Assigned || use == Keyed || use == Annotated {
		p.use, text = use, text[1:]
	}
	text, p.anchored = strings.CutPrefix(text, "^")
	p.segments = strings.Split(text, ".")
	return p
}

func (p pattern) last() string { return p.segments[len(p.segments)-1] }

// match also returns what the first * stood for.
func (p pattern) match(name []string) (star string, ok bool) {
	if len(name) == 0 {
		return "", false
	}
	star, ok = matchSegment(p.last(), name[len(name)-1], false)
	if !ok {
		return "", false
	}
	return p.matchFront(p.segments[:len(p.segments)-1], name[:len(name)-1], star)
}

func (p pattern) matchFront(segments, name []string, star string) (string, bool) {
	if len(segments) == 0 {
		return star, !p.anchored || len(name) == 0
	}
	front, last := segments[:len(segments)-1], segments[len(segments)-1]
	if last == "**" {
		for end := len(name); end >= 0; end-- {
			if star, ok := p.matchFront(front, name[:end], star); ok {
				return star, true
			}
		}
		return "", false
	}
	if len(name) == 0 {
		return "", false
	}
	earlier, ok := matchSegment(last, name[len(name)-1], true)
	if !ok {
		return "", false
	}
	if earlier != "" {
		star = earlier
	}
	return p.matchFront(front, name[:len(name)-1], star)
}

func matchSegment(segment, word string, anyCase bool) (star string, ok bool) {
	equal := func(a, b string) bool { return a == b }
	if anyCase {
		equal, word = strings.EqualFold, strings.TrimLeft(word, "_")
	}
	prefix, suffix, wild := strings.Cut(segment, "*")
	if !wild {
		return "", equal(segment, word)
	}
	end := len(word) - len(suffix)
	if end < len(prefix) || !equal(prefix, word[:len(prefix)]) || !equal(suffix, word[end:]) {
		return "", false
	}
	return word[len(prefix):end], true
}

// expandBraces yields a.b and a.c for a.{b,c}, each in the place of the last.
func expandBraces(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { expand(make([]byte, 0, 64), text, yield) }
}

func expand(done []byte, text string, yield func([]byte) bool) bool {
	plain, rest, braced := strings.Cut(text, "{")
	if done = append(done, plain...); !braced {
		return yield(done)
	}
	choices, rest, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		if !expand(append(done, choice...), rest, yield) {
			return false
		}
	}
	return true
}

// Segments splits a module's or a type's name, however its language separates
// the parts. It leaves out major versions, as in pgx/v5.
func Segments(name string) []string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "@")
	var segments []string
	for segment := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '.' || c == '/' || c == ':' || c == '\\' }) {
		if len(segment) < 2 || segment[0] != 'v' || strings.Trim(segment[1:], "0123456789") != "" {
			segments = append(segments, segment)
		}
	}
	return segments
}
