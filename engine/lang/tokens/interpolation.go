package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// string reads a string's text and holes. One that is never closed ends with
// its line, unless it may span lines.
func (l *lexer) string(q quoting) {
	opener, start := l.emit(quote, q.opening), l.at
	for l.at < len(l.text) && (q.lines || l.text[l.at] != '\n') {
		rest := l.rest()
		if length := l.inert(q, rest); length > 0 {
			l.at = min(l.at+length, len(l.text))
			continue
		}
		if q.closing != "" && strings.HasPrefix(rest, q.closing) {
			l.run(q, start)
			l.close(opener, len(q.closing))
			return
		}
		l.run(q, start)
		if q.hole != "" && strings.HasPrefix(rest, q.hole) {
			l.hole(q)
		} else {
			l.variable()
		}
		start = l.at
	}
	l.run(q, start)
	l.close(opener, 0)
}

// inert is the length of the text at the start of rest that neither ends the
// string nor starts a hole.
func (l *lexer) inert(q quoting, rest string) int {
	switch {
	case q.hole == "{" && !l.is(PHP) && strings.HasPrefix(rest, "{{"):
		return 2
	case len(q.hole) > 1 && q.hole[0] == '{' && strings.HasPrefix(rest, q.hole+"{"):
		return 1
	case q.hole != "" && strings.HasPrefix(rest, q.hole) && (!l.is(PHP) || strings.HasPrefix(rest, "{$")):
		return 0
	case rest[0] == '\\' && (!q.raw || l.is(Python)):
		if strings.HasPrefix(rest, "\\\r\n") {
			return 3
		}
		return 2
	case q.raw && l.is(CSharp) && q.closing == `"` && strings.HasPrefix(rest, `""`):
		return 2
	case q.closing != "" && strings.HasPrefix(rest, q.closing):
		return 0
	case q.variables && rest[0] == '$' && syntax.Identifier(rest[1:]) != "":
		return 0
	}
	return 1
}

// run emits the text from start to here.
func (l *lexer) run(q quoting, start int) {
	if l.at == start {
		return
	}
	text := token{start: int32(start), end: int32(l.at), kind: escapedText, braced: q.hole == "{" && !l.is(PHP)}
	if q.raw {
		text.kind = rawText
	}
	l.tokens = append(l.tokens, text)
}

// maxFormat is the length of the longest format, such as :>10.2f, in a hole.
const maxFormat = 128

// hole reads an interpolation, without the format that may follow its code.
func (l *lexer) hole(q quoting) {
	opener, bracket, stops := l.emit(hole, len(q.hole)), "}", "}"
	if l.is(Swift) {
		bracket, stops = ")", ")"
	} else if l.is(CSharp | Python) {
		stops = "}:"
	}
	if !q.lines && !l.is(CSharp) {
		stops += "\n"
	}
	l.code(stops)
	if strings.HasPrefix(l.rest(), ":") {
		l.at += max(0, strings.IndexAny(l.text[l.at:min(l.at+maxFormat, len(l.text))], "}\"\n"))
	}
	length := 0
	for length < max(1, strings.Count(q.hole, "{")) && strings.HasPrefix(l.text[l.at+length:], bracket) {
		length++
	}
	l.close(opener, length)
}

// variable reads $name, with the one field or key that may follow it.
func (l *lexer) variable() {
	name, opener := syntax.Identifier(l.text[l.at+1:]), 0
	if l.is(PHP) { // where the $ is part of the name
		opener = l.emit(hole, 0)
		l.emit(word, 1+len(name))
	} else {
		opener = l.emit(hole, 1)
		l.emit(word, len(name))
	}
	for _, access := range [...]struct {
		in   Dialect
		mark string
	}{{PHP, "->"}, {PHP, "["}, {Groovy, "."}} {
		after, ok := strings.CutPrefix(l.rest(), access.mark)
		if field := syntax.Identifier(after); ok && l.is(access.in) && field != "" {
			l.emit(mark, len(access.mark))
			l.emit(word, len(field))
			break
		}
	}
	l.close(opener, 0)
}
