package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// maxStrayTags bounds the searches for the end of a heredoc that has none.
const maxStrayTags = 100

// heredoc reads a body from the lines below, as if it stood at its tag. A tag
// that nothing ends is left to be read as a shift, so that it hides no code.
func (l *lexer) heredoc() bool {
	tag, raw, after := l.heredocTag()
	if tag == "" || l.strayTags == maxStrayTags {
		return false
	}
	start := l.resume
	if start <= l.at {
		start = l.lineEnd()
	}
	end, resume, ended := heredocEnd(l.text, start, tag)
	if !ended {
		l.strayTags++
		return false
	}
	q, whole := quoting{lines: true, raw: raw}, l.text
	if !raw {
		l.interpolating(&q)
	}
	l.at, end = syntax.HeredocText(l.text, start, end)
	l.text, l.resume = whole[:end], 0
	l.string(q)
	if l.text, l.at, l.resume = whole, after, resume; l.is(PHP) {
		l.at, l.resume = resume, 0
	}
	return true
}

// heredocTag reads the tag that opens here, if any, and finds the offset after it.
func (l *lexer) heredocTag() (tag string, raw bool, after int) {
	opening := "<<"
	if l.is(PHP) {
		opening = "<<<"
	}
	rest, opens := strings.CutPrefix(l.rest(), opening)
	if !opens || !l.is(Ruby|PHP|Terraform) {
		return "", false, 0
	}
	quoted := strings.TrimLeft(rest, "~-")
	tagged := strings.TrimLeft(quoted, `"'`)
	tag = syntax.Identifier(tagged)
	if l.is(Ruby) && len(tagged) == len(rest) && tag != strings.ToUpper(tag) {
		return "", false, 0 // list <<item
	}
	quotes := len(quoted) - len(tagged)
	return tag, strings.HasPrefix(quoted, "'"), min(len(l.text)-len(tagged)+len(tag)+quotes, len(l.text))
}

func heredocEnd(text string, start int, tag string) (end, resume int, ended bool) {
	end = min(start, len(text))
	for line := range strings.Lines(text[end:]) {
		if trimmed := strings.TrimLeft(line, " \t"); syntax.Identifier(trimmed) == tag {
			return end, end + len(line) - len(trimmed) + len(tag), true
		}
		end += len(line)
	}
	return 0, 0, false
}
