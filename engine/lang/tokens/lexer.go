package tokens

import (
	"strings"
	"unicode/utf8"
)

type kind uint8

const (
	none kind = iota // past the end
	word
	number
	mark
	// A string is a quote, then runs of text and holes, up to the quote's match.
	// A hole is a bracket around code.
	quote
	escapedText
	rawText
	hole
	closer // of a quote or a hole
)

type token struct {
	start, end int32
	// match indexes the token that closes this one, or is 0 if none does.
	match int32
	kind  kind
	// first is true for the first token of a line.
	first bool
	// braced is true for text in which {{ stands for {.
	braced bool
}

// maxNesting is how deep brackets, strings and statements may nest.
const maxNesting = 1000

type lexer struct {
	Dialect
	// text ends where the region does, and at is an offset in it.
	text   string
	at     int
	tokens []token
	words  int
	// open indexes the brackets that are not closed yet, and unclosed counts
	// those of each shape.
	open     []int
	unclosed [3]int
	newLine  bool
	// resume is where code goes on after this line, past its heredocs.
	resume int
	// strayTags counts the heredocs that proved to have no end, and noPattern is
	// the offset up to which a search for the end of a pattern has failed.
	strayTags, noPattern int
	depth                int
	tooDeep              bool
}

func (l *lexer) emit(k kind, length int) int {
	l.tokens = append(l.tokens, token{start: int32(l.at), end: int32(l.at + length), kind: k, first: l.newLine})
	if l.at += length; k == word || k == quote {
		l.words++
	}
	l.newLine = false
	return len(l.tokens) - 1
}

func (l *lexer) rest() string { return l.text[l.at:] }

// skipPast moves beyond the next occurrence of end, or to the end of the text.
func (l *lexer) skipPast(end string) {
	before, _, _ := strings.Cut(l.rest(), end)
	l.newLine = l.newLine || strings.Contains(before, "\n")
	l.at = min(l.at+len(before)+len(end), len(l.text))
}

func (l *lexer) lineEnd() int {
	line, _, _ := strings.Cut(l.rest(), "\n")
	return l.at + len(line)
}

// code reads tokens up to the end of the text, or up to any of the bytes in
// stops that stands outside all brackets.
func (l *lexer) code(stops string) {
	if l.depth++; l.depth > maxNesting {
		l.tooDeep, l.at = true, len(l.text)
	}
	open, unclosed := l.open, l.unclosed
	l.open, l.unclosed = nil, [3]int{}
	for l.at < len(l.text) && (len(l.open) > 0 || strings.IndexByte(stops, l.text[l.at]) < 0) {
		l.next()
	}
	l.open, l.unclosed = open, unclosed
	l.depth--
}

func (l *lexer) next() {
	switch c := l.text[l.at]; {
	case c == '\n':
		l.at, l.newLine, l.resume = max(l.at+1, min(l.resume, len(l.text))), true, 0
	case c <= ' ':
		l.at++
	case c == '\\' && strings.HasPrefix(strings.TrimPrefix(l.text[l.at+1:], "\r"), "\n"):
		l.skipPast("\n")
	case isDigit(c):
		l.emit(number, l.numberLength())
	case isLetter(c) && l.plainWord():
	case c == '.' || c == ',' || c == ';' || c == '(' || c == ')' || c == '{' || c == '}': // these begin nothing longer
		l.mark()
	case l.comment(), l.quoted():
	case isLetter(c) || c == '@' && l.is(Ruby|CSharp) || c == '\\' && l.is(PHP):
		l.emit(word, l.wordLength())
	default:
		l.mark()
	}
}

// plainWord reads a word that cannot be the prefix of a string, as most are.
func (l *lexer) plainWord() bool {
	length := l.wordLength()
	if end := l.at + length; end < len(l.text) && strings.IndexByte("\"'@#`", l.text[end]) >= 0 {
		return false
	}
	l.emit(word, length)
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (l *lexer) wordLength() int {
	rest, n := l.rest(), 1
	for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n]) || rest[n] == '\\' && l.is(PHP)) {
		n++
	}
	if l.is(Ruby) && n < len(rest) && (rest[n] == '?' || rest[n] == '!') && !strings.HasPrefix(rest[n+1:], "=") {
		n++
	}
	return n
}

func (l *lexer) numberLength() int {
	rest, n := l.rest(), 1
	for n < len(rest) {
		joins := rest[n] == '.' || rest[n] == '\'' && l.is(C)
		if !isLetter(rest[n]) && !isDigit(rest[n]) && (!joins || n+1 == len(rest) || !isDigit(rest[n+1])) {
			break
		}
		n++
	}
	return n
}

// comment passes over a comment, or other text that is not code.
func (l *lexer) comment() bool {
	switch rest := l.rest(); {
	case isLetter(rest[0]):
		return false
	case l.is(slashComments) && strings.HasPrefix(rest, "/*"):
		l.at += 2
		l.skipPast("*/")
	case l.is(Lua) && strings.HasPrefix(rest, "--[["):
		l.skipPast("]]")
	case l.is(Ruby) && l.newLine && strings.HasPrefix(rest, "=begin"):
		l.skipPast("\n=end")
	case l.is(PHP) && strings.HasPrefix(rest, "?>"):
		l.markup()
	case l.is(preprocessed) && rest[0] == '#' && l.newLine:
		l.directive()
	case l.is(slashComments) && strings.HasPrefix(rest, "//"), l.is(Lua) && strings.HasPrefix(rest, "--"),
		l.is(hashComments) && rest[0] == '#' && (!l.is(PHP) || !strings.HasPrefix(rest, "#[")),
		l.at == 0 && strings.HasPrefix(rest, "#!/"):
		l.at = l.lineEnd()
	default:
		return false
	}
	return true
}

// markup passes over what PHP prints as it stands.
func (l *lexer) markup() {
	l.skipPast("<?")
	l.newLine = true
	if strings.HasPrefix(l.rest(), "php") {
		l.at += len("php")
	}
}

// directive keeps #include and #define as statements, and drops other
// directives, so that the code on both sides of an #if is read.
func (l *lexer) directive() {
	l.at = len(l.text) - len(strings.TrimLeft(l.text[l.at+1:], " \t"))
	if rest := l.rest(); !l.is(C) || !strings.HasPrefix(rest, "define") && !strings.HasPrefix(rest, "include") {
		l.at = l.lineEnd()
		return
	}
	opener := l.emit(hole, 0)
	l.code("\n")
	l.close(opener, 0)
}

func (l *lexer) close(opener, length int) {
	l.newLine = false
	at := l.emit(closer, length)
	l.tokens[opener].match = int32(at)
}

func (l *lexer) mark() {
	at := l.emit(mark, l.markLength())
	c := l.text[l.tokens[at].start]
	if shape := strings.IndexByte("([{", c); shape >= 0 {
		l.open = append(l.open, at)
		l.unclosed[shape]++
	} else if shape := strings.IndexByte(")]}", c); shape >= 0 && l.unclosed[shape] > 0 {
		for inner := -1; inner != shape; l.open = l.open[:len(l.open)-1] {
			opener := &l.tokens[l.open[len(l.open)-1]]
			inner = strings.IndexByte("([{", l.text[opener.start])
			if l.unclosed[inner]--; inner == shape {
				opener.match = int32(at)
			}
		}
	}
}

// markLength leaves >> as two marks, since it may close two type arguments.
func (l *lexer) markLength() int {
	rest := l.rest()
	switch rest[:min(3, len(rest))] {
	case "...", "===", "!==", "??=", "||=", "&&=", "?->", "<=>", "<<=", "**=":
		return 3
	}
	two := rest[:min(2, len(rest))]
	switch two {
	case "=>", "->", "::", "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "++", "--", "<<", "..", "**",
		"+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", ":=", "~=", "=~", ".=":
		return 2
	}
	if two == "?:" && l.is(Kotlin|Groovy|PHP|C) || two == "<-" && l.is(Go|Scala) || two == "&." && l.is(Ruby) {
		return 2
	}
	return 1
}
