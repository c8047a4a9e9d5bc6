package mask

import (
	"slices"
	"strings"
)

// A token is a name, a literal or one punctuation mark.
type token struct {
	span
	kind tokenKind
	// content is a string without its quotes.
	content span
}

type tokenKind uint8

const (
	punctuation tokenKind = iota
	identifier
	number
	quoted
	comment
)

// A lexer splits code into tokens. It masks the code inside interpolations as it meets them.
type lexer struct {
	*cover
	dialect
	pos, end int
	tokens   []token
	// heredoc is the tag of a heredoc that starts on the next line.
	heredoc string
	// lost is set when a quote is never closed, so that code and text may have been swapped.
	lost bool
}

func (l *lexer) rest() string { return l.text[l.pos:l.end] }

func (l *lexer) remaining() span { return span{l.pos, l.end} }

func (l *lexer) emit(kind tokenKind, end int) {
	l.tokens = append(l.tokens, token{span: span{l.pos, end}, kind: kind})
	l.pos = end
}

// emitDelimited emits a string that has no escapes.
func (l *lexer) emitDelimited(opener int, closer string) {
	content := span{l.pos + opener, l.end}
	end := l.through(content, closer)
	content.end = content.start + len(strings.TrimSuffix(l.text[content.start:end], closer))
	l.emitString(content, end)
}

func (l *lexer) emitString(content span, end int) {
	l.emit(quoted, end)
	l.tokens[len(l.tokens)-1].content = content
}

func (l *lexer) run() {
	for l.pos < l.end {
		switch c := l.text[l.pos]; {
		case c == '\n' && l.heredoc != "":
			l.heredocBody()
		case strings.IndexByte(whiteSpace, c) >= 0:
			l.pos++
		case l.comment() || l.unusualString():
		case c == '"' || c == '`' || c == '\'' && !l.atLifetime():
			l.string()
		case isIdentifierByte(c):
			l.word()
		default:
			l.emit(punctuation, l.pos+1)
		}
	}
}

func (l *lexer) word() {
	kind, end := identifier, l.pos
	if isDigit(l.text[l.pos]) {
		kind = number
	}
	for end < l.end && (isIdentifierByte(l.text[end]) || kind == number && l.text[end] == '.') {
		end++
	}
	l.emit(kind, end)
}

func (l *lexer) comment() bool {
	opens := func(opener string) bool { return strings.HasPrefix(l.rest(), opener) }
	switch {
	case opens("/*"):
		l.emit(comment, l.through(span{l.pos + 2, l.end}, "*/"))
	case opens("<!--"):
		l.emit(comment, l.through(l.remaining(), "-->"))
	case slices.ContainsFunc(l.comments, opens) && !opens("#["): // #[ is PHP's attribute
		l.emit(comment, l.until(l.remaining(), "\n"))
	default:
		return false
	}
	return true
}

func (l *lexer) atLifetime() bool {
	rest := l.rest()
	return l.lifetimes && len(rest) > 2 && rest[1] != '\\' && rest[2] != '\''
}

var (
	heredocOpener = lazy(`^<<<?[-~]? ?["']?([A-Za-z_]\w*)["']?`)
	percentOpener = lazy(`^%[qQwWiIx]?[(\[{<|]`)
	dollarOpener  = lazy(`^\$\w*\$`)
	rawOpener     = lazy(`^(?:b?r(#+)"|R"(\w*)\()`)
	regexpLiteral = lazy(`^/(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n\\])+/`)
)

// unusualString reads a literal that does not start with a quote.
func (l *lexer) unusualString() bool {
	rest := l.rest()
	switch c := rest[0]; {
	case c == '<' && l.heredocs && heredocOpener().MatchString(rest):
		opener := heredocOpener().FindStringSubmatch(rest)
		l.heredoc = opener[1]
		l.emit(identifier, l.pos+len(opener[0]))
	case c == '%' && l.percentLiterals && percentOpener().MatchString(rest):
		l.percentLiteral(len(percentOpener().FindString(rest)))
	case c == '$' && l.dollarQuotes && dollarOpener().MatchString(rest):
		tag := dollarOpener().FindString(rest)
		l.emitDelimited(len(tag), tag)
	case l.longBrackets && strings.HasPrefix(rest, "[["):
		l.emitDelimited(2, "]]")
	case strings.IndexByte("brR", c) >= 0 && rawOpener().MatchString(rest):
		opener := rawOpener().FindStringSubmatch(rest)
		if c == 'R' {
			l.emitDelimited(len(opener[0]), ")"+opener[2]+`"`)
		} else {
			l.emitDelimited(len(opener[0]), `"`+opener[1])
		}
	case c == '/' && l.regexps && l.expectsOperand() && regexpLiteral().MatchString(rest):
		end := l.pos + len(regexpLiteral().FindString(rest))
		l.emitString(span{l.pos + 1, end - 1}, end)
	default:
		return false
	}
	return true
}

func (l *lexer) expectsOperand() bool {
	if len(l.tokens) == 0 {
		return true
	}
	last := l.tokens[len(l.tokens)-1]
	return last.kind == punctuation && strings.ContainsAny(l.at(last.span), "(,=:[!&|?{;~")
}

func (l *lexer) percentLiteral(opener int) {
	if l.text[l.pos+opener-1] == '|' {
		l.emitDelimited(opener, "|")
		return
	}
	end := l.closing(span{l.pos + opener - 1, l.end})
	l.emitString(span{l.pos + opener, end}, min(end+1, l.end))
}

// heredocBody reads up to the line that starts with the tag.
func (l *lexer) heredocBody() {
	body := span{l.pos + 1, l.pos + 1}
	for line := range strings.Lines(l.text[body.start:l.end]) {
		if strings.TrimRight(strings.TrimSpace(line), ";,)") == l.heredoc {
			break
		}
		body.end += len(line)
	}
	l.heredoc = ""
	l.emitString(body, body.end)
}

// string reads a literal from its opening quote.
func (l *lexer) string() {
	quote, prefix := l.text[l.pos:l.pos+1], l.prefix()
	raw := strings.ContainsAny(prefix, l.rawPrefixes) || strings.Contains(l.rawQuotes, quote)
	multiline := l.multiline || raw || quote == "`"
	opener := ""
	if strings.ContainsAny(prefix, l.bracePrefixes) {
		opener = "{"
	} else if strings.Contains(l.interpolating, quote) && !raw {
		opener = l.interpolation
	}
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(l.rest(), triple) && !raw {
		quote, multiline = triple, true
	}
	start := l.pos + len(quote)
	for i := start; i < l.end; {
		switch rest := l.text[i:l.end]; {
		case strings.HasPrefix(rest, quote):
			l.emitString(span{start, i}, i+len(quote))
			return
		case rest[0] == '\n' && !multiline:
			i = l.end
		case opener == "{" && strings.HasPrefix(rest, "{{"):
			i += 2
		case opener != "" && strings.HasPrefix(rest, opener):
			i = l.interpolated(i, opener)
		case opener != "" && l.dollarNames && rest[0] == '$':
			i = l.variable(i)
		case rest[0] == '\\' && !raw:
			i += 2
		default:
			i++
		}
	}
	// An excerpt may well end inside a block of text, but inside a short string only if it was cut there.
	wasCut := strings.HasSuffix(l.text, ellipsis) && !strings.Contains(l.text[start:], "\n")
	l.lost = l.lost || len(quote) == 1 && !wasCut
	l.emitString(span{start, l.end}, l.end)
}

// prefix returns the marks directly before a quote, such as f, rb or $@.
func (l *lexer) prefix() string {
	const longestPrefix = 2
	start := l.pos
	for start > 0 && (isAlphanumeric(l.text[start-1]) || strings.IndexByte("$@", l.text[start-1]) >= 0) {
		start--
	}
	if l.pos-start > longestPrefix {
		return ""
	}
	return l.text[start:l.pos]
}

var plainDefault = lazy(`^\$\{[\w.-]+:`)

// interpolated masks the code in an interpolation, and returns the position after it.
func (l *lexer) interpolated(start int, opener string) int {
	bracket := start + strings.IndexAny(opener, "{(")
	closer := l.closing(span{bracket, l.end})
	if closer == l.end || plainDefault().MatchString(l.text[start:closer]) {
		return start + len(opener) // it is text, or a placeholder such as ${key:default}
	}
	l.code(span{bracket + 1, closer}, l.dialect)
	l.settle(span{start, closer + 1})
	return closer + 1
}

// variable keeps a $name inside a string, and returns the position after it.
func (l *lexer) variable(start int) int {
	end := start + 1
	for end < l.end && isIdentifierByte(l.text[end]) {
		end++
	}
	if end > start+1 && !isDigit(l.text[start+1]) {
		l.settle(span{start, end})
	}
	return end
}

// closing returns the position of the bracket that closes the one which a span
// starts with, or the span's end.
func (c *cover) closing(s span) int {
	opener := c.text[s.start]
	closer := ")]}>"[strings.IndexByte("([{<", opener)]
	for i, depth := s.start, 0; i < s.end; i++ {
		switch c.text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		case '"', '\'':
			if length := strings.IndexByte(c.text[i+1:s.end], c.text[i]); length >= 0 {
				i += length + 1
			}
		}
	}
	return s.end
}
