package sql

import (
	"regexp"
	"strings"
	"sync"

	"github.com/DataDog/go-sqllexer"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A token is a name, a keyword, a sign, a literal, or a whole group in parentheses.
type token struct {
	// word is an unquoted word in capitals, or a sign. It is "(" for a group, and
	// empty for a quoted name or a literal.
	word string
	// name is the token as an identifier, dotted and without quotes, if it can be one.
	name        string
	group       []token
	offset, end int
}

func (t token) isGroup() bool { return t.word == "(" }

// A script is a text as tokens.
type script struct {
	tokens []token
	// rollback is the offset from which a migration undoes itself.
	rollback int
	tooDeep  bool
	// unclosed says that a string ran to the end of the text.
	unclosed bool
}

// Patterns are compiled on first use, since the client starts on every edit.
var (
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[ \w.]*\}\}|[$#]?\{[\w.]*\}`) })
	// The marks of goose, sql-migrate, dbmate, MyBatis and Play.
	rollbackMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(--|#)[\s-]*(\+goose down|\+migrate down|migrate:down|//\s*@undo|!downs)`)
	})
	bracketedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[[\pL_#][\pL\pN_ $#@-]{0,127}\]`) })
)

// lex reads strings as the standard does. If that leaves one open, the text escapes
// its quotes with a backslash, as MySQL does.
func lex(text string) script {
	// The lexer must see a placeholder as part of a name, and NUL not as the end.
	masked := placeholder().ReplaceAllStringFunc(text, func(hole string) string { return strings.Repeat("_", len(hole)) })
	masked = strings.NewReplacer("\x00", " ", "\f", " ", "\ufeff", "   ", "\u00a0", "  ").Replace(masked)
	standard := lexAs(sqllexer.DBMSPostgres, text, masked)
	if standard.unclosed {
		if escaped := lexAs("", text, masked); !escaped.unclosed {
			return escaped
		}
	}
	return standard
}

func lexAs(dialect sqllexer.DBMSType, text, masked string) script {
	l := &lexer{script: script{rollback: len(text)}, dialect: dialect, text: text, masked: masked}
	l.scan(0, len(text), 0)
	l.tokens = l.nest(l.tokens)
	return l.script
}

// A lexer adds to the library's tokens the quotes and comments that it knows only
// in one dialect each.
type lexer struct {
	script
	dialect      sqllexer.DBMSType
	text, masked string
}

// scan appends the tokens of a part of the text.
func (l *lexer) scan(at, end, depth int) {
	for at < end {
		library := sqllexer.New(l.masked[at:end], sqllexer.WithDBMS(l.dialect))
		for inStep := true; inStep && at < end; {
			t := library.Scan()
			length := l.take(t.Type, at, at+len(t.Value), end, depth)
			at, inStep = at+max(length, 1), length > 0 && length == len(t.Value)
		}
	}
}

// take records the token that starts at an offset, and returns its true length.
func (l *lexer) take(kind sqllexer.TokenType, at, to, end, depth int) int {
	value, rest := l.masked[at:to], l.masked[at:end]
	switch {
	case kind == sqllexer.SPACE, kind == sqllexer.MULTILINE_COMMENT, value == "":
	case kind == sqllexer.COMMENT, strings.HasPrefix(rest, "# "):
		value, _, _ = strings.Cut(rest, "\n")
		if rollbackMark().MatchString(value) {
			l.rollback = min(l.rollback, at)
		}
	case value == "`":
		name, _, _ := strings.Cut(rest[1:], "`")
		value = rest[:min(len(name)+2, len(rest))]
		l.addName(at, at+len(value), "")
	case value == "[" && !l.isSubscript(at) && bracketedName().MatchString(rest):
		value = bracketedName().FindString(rest)
		l.addName(at, at+len(value), "")
	case kind == sqllexer.DOLLAR_QUOTED_STRING, kind == sqllexer.DOLLAR_QUOTED_FUNCTION:
		l.takeDollarQuoted(at, to, depth)
	case kind == sqllexer.STRING, kind == sqllexer.INCOMPLETE_STRING, kind == sqllexer.NUMBER:
		l.unclosed = l.unclosed || kind == sqllexer.INCOMPLETE_STRING
		l.tokens = append(l.tokens, token{offset: at, end: to})
	case kind == sqllexer.QUOTED_IDENT:
		l.addName(at, to, "")
	case value == "." || startsWord(value):
		if strings.HasPrefix(l.masked[to-1:end], "/*") {
			value = value[:len(value)-1] // the library takes a slash for part of a word
		}
		l.addName(at, at+len(value), strings.ToUpper(value))
	default:
		l.tokens = append(l.tokens, token{word: value, offset: at, end: to})
	}
	return len(value)
}

func startsWord(text string) bool {
	first := text[0] | ' '
	return 'a' <= first && first <= 'z' || text[0] == '_' || text[0] >= 0x80
}

// isSubscript tells the bracket of tags[i] from that of dbo.[Order Lines].
func (l *lexer) isSubscript(at int) bool {
	if len(l.tokens) == 0 {
		return false
	}
	last := l.tokens[len(l.tokens)-1]
	return last.end == at && (last.word == ")" || last.name != "" && l.text[at-1] != '.')
}

// takeDollarQuoted reads the body of DO $$ ... $$, or of a function, as statements.
func (l *lexer) takeDollarQuoted(at, to, depth int) {
	isBody := len(l.tokens) > 0 && (l.tokens[len(l.tokens)-1].word == "DO" || l.tokens[len(l.tokens)-1].word == "AS")
	if !isBody || depth >= MaxDepth {
		l.tooDeep = l.tooDeep || isBody
		l.tokens = append(l.tokens, token{offset: at, end: to})
		return
	}
	tag := strings.IndexByte(l.masked[at+1:], '$') + 2
	l.tokens = append(l.tokens, token{word: ";", offset: at, end: at + tag})
	l.scan(at+tag, to-tag, depth+1)
	l.tokens = append(l.tokens, token{word: ";", offset: to - tag, end: to})
}

// longestName is far above what any database allows for a name and its qualifiers.
const longestName = 1024

// addName appends an identifier, or joins it to the one before across a dot.
func (l *lexer) addName(at, to int, word string) {
	if n := len(l.tokens); n > 0 && l.tokens[n-1].name != "" && l.tokens[n-1].end == at {
		if last := l.tokens[n-1]; (l.text[at-1] == '.' || l.text[at] == '.') && to-last.offset < longestName {
			at, word, l.tokens = last.offset, "", l.tokens[:n-1]
		}
	}
	name := l.text[at:to]
	if strings.ContainsAny(name, "\"`[{") {
		name = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(placeholder().ReplaceAllString(name, fact.Hole))
	}
	l.tokens = append(l.tokens, token{word: word, name: name, offset: at, end: to})
}

// nest makes one token of each group. A parenthesis that is left open closes at the
// end of its statement.
func (l *lexer) nest(flat []token) []token {
	open := []token{{}}
	closeGroup := func() {
		group := open[len(open)-1]
		open = open[:len(open)-1]
		if len(open) > MaxDepth {
			l.tooDeep, group.group = true, nil
		}
		open[len(open)-1].group = append(open[len(open)-1].group, group)
	}
	for _, t := range append(flat, token{word: ";"}) {
		for t.word == ";" && len(open) > 1 {
			closeGroup()
		}
		switch {
		case t.isGroup():
			open = append(open, t)
		case t.word == ")" && len(open) > 1:
			closeGroup()
		default:
			open[len(open)-1].group = append(open[len(open)-1].group, t)
		}
	}
	return open[0].group
}
