package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A quoting is the syntax of one string.
type quoting struct {
	// opening is the length of the prefix and the quote.
	opening int
	// closing ends the string. Without one, it runs to the end of the text.
	closing string
	// hole starts an interpolation, and its last byte is the bracket.
	hole string
	// variables is true where $name interpolates.
	variables bool
	raw       bool
	// lines is true for a string that may span lines.
	lines bool
}

// quoted reads a string, if one starts here.
func (l *lexer) quoted() bool {
	q, ok := l.quoting()
	if !ok {
		return l.heredoc() || l.pattern() || l.rubySymbol()
	}
	// A stray quote, as in the text of an element, must not hide its line.
	if line := l.text[l.at+q.opening:]; !q.lines && q.hole == "" && !closesOnLine(line, q.closing[0]) {
		l.emit(mark, q.opening)
		return true
	}
	l.string(q)
	return true
}

func closesOnLine(text string, closing byte) bool {
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == closing {
			return true
		}
		if strings.HasPrefix(text[i:], "\\\n") || strings.HasPrefix(text[i:], "\\\r\n") {
			return true
		}
	}
	return false
}

func (l *lexer) quoting() (q quoting, ok bool) {
	rest := l.rest()
	if q, ok = l.delimited(rest); ok {
		return q, true
	}
	length := strings.IndexAny(rest[:min(len(rest), 6)], "\"'`")
	if length < 0 || !l.prefix(rest[:length]) || l.label(rest[length:]) {
		return q, false
	}
	prefix, rest := rest[:length], rest[length:]
	q.closing = rest[:1]
	rest = rest[:min(len(rest), 32)]
	if run := len(rest) - len(strings.TrimLeft(rest, q.closing)); run >= 3 && l.is(tripleQuotes) && !strings.Contains(prefix, "@") {
		if q.closing = rest[:3]; l.is(CSharp) {
			q.closing = rest[:run]
		}
	}
	q.opening = length + len(q.closing)
	q.lines = len(q.closing) > 1 || q.closing == "`" || l.is(PHP|Ruby|Rust)
	l.interpolation(&q, prefix)
	q.closing += strings.Repeat("#", strings.Count(prefix, "#"))
	return q, true
}

// delimited recognises the strings that choose their own closing mark.
func (l *lexer) delimited(rest string) (q quoting, ok bool) {
	switch {
	case l.is(Lua) && strings.HasPrefix(rest, "[["):
		return quoting{opening: 2, closing: "]]", raw: true, lines: true}, true
	case l.is(C) && strings.HasPrefix(rest, `R"`):
		tag, _, found := strings.Cut(rest[2:min(len(rest), 20)], "(")
		return quoting{opening: len(tag) + 3, closing: ")" + tag + `"`, raw: true, lines: true}, found
	case l.is(Ruby) && rest[0] == '%' && len(rest) > 2:
		at := 1 + strings.Count("qQwWiIrx", rest[1:2])
		if shape := strings.IndexByte("([{", rest[at]); shape >= 0 {
			return quoting{opening: at + 1, closing: ")]}"[shape : shape+1], hole: "#{", lines: true}, true
		}
	}
	return q, false
}

// prefix reports whether a string may start with these letters and marks.
func (l *lexer) prefix(prefix string) bool {
	letters := ""
	switch l.Dialect {
	case CSharp:
		letters = "$@"
	case Python:
		letters = "rbfutRBFUT"
	case Rust:
		letters = "rbc#"
	case C:
		letters = "@LuU8"
	case Dart:
		letters = "r"
	case Scala:
		letters = "sfrawuiql"
	case Swift:
		letters = "#"
	}
	return strings.Trim(prefix, letters) == ""
}

// label reports whether a single quote starts a lifetime or a symbol.
func (l *lexer) label(rest string) bool {
	name := syntax.Identifier(rest[1:])
	return l.is(Rust|Scala) && rest[0] == '\'' && name != "" && !strings.HasPrefix(rest[1+len(name):], "'")
}

func (l *lexer) interpolation(q *quoting, prefix string) {
	double, triple := q.closing[0] == '"', len(q.closing) > 1
	switch l.Dialect {
	case CSharp:
		q.hole = strings.Repeat("{", strings.Count(prefix, "$"))
		q.raw = triple || strings.Contains(prefix, "@")
		q.lines = q.raw
	case Python:
		q.raw = strings.ContainsAny(prefix, "rR")
		if strings.ContainsAny(prefix, "fFtT") {
			q.hole = "{"
		}
	case Go:
		q.raw = q.closing == "`"
	case Rust:
		q.raw = strings.Contains(prefix, "r")
	case JavaScript:
		if q.closing == "`" {
			q.hole = "${"
		}
	case Swift:
		q.hole, q.raw = `\`+prefix+"(", prefix != ""
	case Terraform:
		q.hole = "${"
	case Ruby, PHP:
		if double {
			l.interpolating(q)
		}
	case Kotlin, Groovy, Scala, Dart:
		q.raw = triple && l.is(Kotlin|Scala) || l.is(Dart) && prefix != ""
		if l.is(Dart) && !q.raw || l.is(Scala) && prefix != "" || l.is(Kotlin|Groovy) && double {
			l.interpolating(q)
		}
	}
}

// interpolating gives a string its language's usual holes.
func (l *lexer) interpolating(q *quoting) {
	switch l.Dialect {
	case Ruby:
		q.hole = "#{"
	case PHP:
		q.hole, q.variables = "{", true
	default:
		q.hole, q.variables = "${", !l.is(Terraform)
	}
}

// pattern reads a regular expression, where a slash cannot be a division.
func (l *lexer) pattern() bool {
	rest := l.rest()
	if rest[0] != '/' || !l.is(JavaScript|Ruby) || strings.HasPrefix(rest, "/>") || l.at < l.noPattern || l.afterOperand() {
		return false
	}
	class, i := false, 1
	for ; i < min(len(rest), 4096) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			class = c == '['
		case c == '/' && !class:
			l.emit(number, i+1+len(syntax.Identifier(rest[i+1:])))
			return true
		}
	}
	l.noPattern = l.at + i
	return false
}

func (l *lexer) afterOperand() bool {
	if len(l.tokens) == 0 {
		return false
	}
	last := l.tokens[len(l.tokens)-1]
	text := l.text[last.start:min(int(last.end), len(l.text))]
	if last.kind == mark {
		return spell.Among(" ) ] } < ", text)
	}
	return last.kind != hole && text != "return" && text != "when"
}

func (l *lexer) rubySymbol() bool {
	if rest := l.rest(); !l.is(Ruby) || rest[0] != ':' || len(rest) < 2 || !isLetter(rest[1]) || l.at > 0 && isLetter(l.text[l.at-1]) {
		return false
	}
	opener := l.emit(quote, 1)
	l.emit(rawText, l.wordLength())
	l.close(opener, 0)
	return true
}
