package mask

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// value hides a literal value, but for the parts that a finding rests on. Key
// is the name that the value is given to, or "".
func (c *cover) value(s span, key string) {
	text := c.at(s)
	if isHarmless(text) || c.states(text) || c.isHostList(text) {
		return
	}
	c.placeholders(s)
	c.set(s, hidden)
	c.urls(s)
	c.leadingPath(s)
	c.words(s, c.bounds(key))
	c.forbiddenText(s)
	c.delimiters(s)
}

var (
	// smallNumber is too short to be a secret, or is a version.
	smallNumber = lazy(`^(?:\d{0,2}|[v^~]?\d{1,3}(?:\.\d{1,3}){1,2})$`)
	hostList    = lazy(`^[\w.-]+:\d{2,5}(?:, ?[\w.-]+:\d{2,5})+$`)
)

// isHarmless reports a word of a protocol or a format, which is nobody's secret.
func isHarmless(word string) bool {
	switch word {
	case "true", "false", "True", "False", "null", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "Bearer", "Basic",
		"http", "https", "tcp", "udp", "jdbc", "r2dbc", "thin", "localhost", "application/json", "@", ":", "/", "://", "?", "&", ";", ",", "=", " ", `\`:
		return true
	}
	return smallNumber().MatchString(word)
}

// isHostList reports a list of servers, one of which the finding is about.
func (c *cover) isHostList(text string) bool {
	return c.host != "" && strings.Contains(text, c.host+":") && hostList().MatchString(text)
}

// placeholder is ${NAME} or ${NAME:-default}, a template's {{ action }}, $(NAME), $NAME, %NAME%, or a format verb.
var placeholder = lazy(`\$\{[\w.\[\]-]+(?::?[-=?+]|:|\})|\{\{.*?\}\}|\$\([A-Z]\w*\)|\$[A-Z][A-Z0-9_]+\b|%[A-Z][A-Z_]+%|%[sdv]\b|\{\d?\}`)

// placeholders keeps the references to other settings in a value. A default is a value of its own.
func (c *cover) placeholders(s span) {
	for s.start < s.end {
		at := placeholder().FindStringIndex(c.at(s))
		if at == nil {
			return
		}
		found := span{s.start + at[0], s.start + at[1]}
		switch text := c.at(found); {
		case strings.HasPrefix(text, "{{"):
			c.code(span{found.start + 2, found.end - 2}, dialect{})
			c.settle(found)
		case strings.HasPrefix(text, "${") && !strings.HasSuffix(text, "}"):
			closer := c.closing(span{found.start + 1, s.end})
			c.fallback(span{found.end, closer})
			found.end = min(closer+1, s.end)
			c.settle(found)
		case strings.HasPrefix(text, "${") || c.startsWord(found.start, s): // the $WORD of pa$WORD is none
			c.settle(found)
		}
		s.start = found.end
	}
}

// fallback masks a placeholder's default, which may hold further placeholders.
func (c *cover) fallback(s span) {
	const deepest = 4
	if strings.Count(c.at(s), "${") > deepest {
		c.set(s, hidden)
	} else {
		c.value(s, "")
	}
}

func (c *cover) startsWord(i int, in span) bool {
	return i == in.start || isDelimiter(c.text[i-1]) || c.marks[i-1] == settled
}

// words shows the words of a value that are names or evidence. With all, it
// shows every word that does not look like a secret.
func (c *cover) words(s span, all bool) {
	var previous span
	for word := range c.wordsIn(s) {
		text := c.at(word)
		isBounded := all || c.follows(word, previous, "=") && c.bounds(strings.TrimPrefix(c.at(previous), "-D"))
		switch {
		case c.states(text):
			c.set(word, shown)
			c.pathAfter(word.end, s)
		case isBounded && !looksRandom(text), c.isPairKey(word, s), c.isHeaderName(word, s), c.isProgram(word, s):
			c.set(word, shown)
		case isHarmless(text) && !isDigit(text[0]), strings.Contains(text, ".") && isHarmless(text):
			c.set(word, shown)
		case isFlag(text) && c.startsArgument(word.start, s):
			c.flag(word)
		}
		previous = word
	}
}

// wordsIn yields the words of a value that are still hidden.
func (c *cover) wordsIn(s span) iter.Seq[span] {
	return func(yield func(span) bool) {
		start := s.start
		for i := s.start; i <= s.end; i++ {
			if i < s.end && c.marks[i] == hidden && !isDelimiter(c.text[i]) {
				continue
			}
			if i > start && !yield(span{start, i}) {
				return
			}
			start = i + 1
		}
	}
}

func (c *cover) follows(word, previous span, separator string) bool {
	return c.text[previous.end:word.start] == separator
}

func (c *cover) startsArgument(i int, in span) bool {
	return i == in.start || strings.IndexByte(whiteSpace+`"'`, c.text[i-1]) >= 0
}

// connectionKeys are the words of the keys in connection strings.
var connectionKeys = []string{
	"host", "hostname", "hostaddr", "server", "source", "address", "endpoint", "port", "database", "databasename", "dbname", "catalog",
	"user", "username", "uid", "id", "password", "pwd", "sslmode", "ssl", "encrypt", "driver", "accountname", "accountkey",
}

// isPairKey reports the key in key=value. Any word could be one, the start of a
// password too, so it must be a usual key, a variable's name or part of a query.
func (c *cover) isPairKey(word, in span) bool {
	text, after := c.at(word), c.text[word.end:in.end]
	if two, _, found := strings.Cut(text+after, "="); found && slices.Contains([]string{"Data Source", "User Id", "User ID", "Initial Catalog"}, two) {
		return true
	}
	if !strings.HasPrefix(after, "=") || looksRandom(text) {
		return false
	}
	before := c.text[in.start:word.start]
	inQuery := strings.HasSuffix(before, "?") && c.isVisible(word.start-2) || strings.HasSuffix(before, "&") && c.showsQuery(span{in.start, word.start})
	return inQuery || slices.Contains(connectionKeys, strings.ToLower(text)) || variableName().MatchString(text)
}

func (c *cover) isVisible(i int) bool {
	return i >= 0 && (c.marks[i] == shown || c.marks[i] == settled)
}

// showsQuery reports whether the first key of a query is shown in a span.
func (c *cover) showsQuery(s span) bool {
	mark := c.until(s, "?")
	return mark+1 < s.end && c.isVisible(mark+1)
}

var headerName = lazy(`^(?:Authorization|Cookie|Accept|Host|[A-Z][A-Za-z]*(?:-[A-Za-z]+)+)$`)

func (c *cover) isHeaderName(word, in span) bool {
	return strings.HasPrefix(c.text[word.end:in.end], ":") && c.startsArgument(word.start, in) && headerName().MatchString(c.at(word))
}

// isProgram reports the first word of a command line that names the finding's host.
func (c *cover) isProgram(word, in span) bool {
	arguments := c.text[word.end:in.end]
	namesHost := c.host != "" && strings.Contains(arguments, c.host)
	return word.start == in.start && strings.HasPrefix(arguments, " ") && namesHost && program().MatchString(c.at(word))
}

var flag = lazy(`^(?:--[a-z][a-z-]*$|-D[a-z]+(?:\.[a-z-]+)+$|-[A-Za-z])`)

func isFlag(word string) bool { return strings.HasPrefix(word, "-") && flag().MatchString(word) }

// flag shows a flag's name. After a short flag's letter comes its value, as in -px.
func (c *cover) flag(word span) {
	name := span{word.start, word.start + len(flag().FindString(c.at(word)))}
	if c.states(c.text[name.end:word.end]) {
		name = word
	}
	c.set(name, shown)
}

// forbiddenText shows what a control forbids, unless that is a secret.
func (c *cover) forbiddenText(s span) {
	if c.forbidden == nil {
		return
	}
	for _, at := range c.forbidden.FindAllStringIndex(c.at(s), -1) {
		if match := (span{s.start + at[0], s.start + at[1]}); !looksRandom(c.at(match)) {
			c.set(match, shown)
		}
	}
}

// delimiters shows the one delimiter on each side of what is shown, and the white space and quotes next to it.
func (c *cover) delimiters(s span) {
	var touching []int
	for i := s.start; i < s.end; i++ {
		touchesShown := i > s.start && c.isVisible(i-1) || i+1 < s.end && c.isVisible(i+1)
		if c.marks[i] == hidden && isDelimiter(c.text[i]) && touchesShown {
			touching = append(touching, i)
		}
	}
	for _, i := range touching {
		c.marks[i] = shown
	}
	for start := s.start; start < s.end; start++ {
		end := start
		for end < s.end && c.marks[end] == hidden {
			end++
		}
		c.showPadding(span{start, end}, end-start == s.end-s.start)
		start = end
	}
}

// showPadding shows the white space and the quotes at the ends of a hidden run. It
// shows all of a run that is only the punctuation between other parts of a value.
func (c *cover) showPadding(run span, wholeValue bool) {
	const padding = whiteSpace + `"'`
	text := c.at(run)
	if !wholeValue && strings.Trim(text, padding+`,;:/\()[]{}<>`) == "" {
		c.set(run, shown)
		return
	}
	c.set(span{run.start, run.end - len(strings.TrimLeft(text, padding))}, shown)
	c.set(span{run.start + len(strings.TrimRight(text, padding)), run.end}, shown)
}

var uuid = lazy(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-`)

// looksRandom reports a text with a stretch that no person would choose as a
// name: one that is long, and keeps changing between digits, capitals and small letters.
func looksRandom(text string) bool {
	const shortest, lettersPerChange = 12, 3
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		changes := 0
		for i := 1; i < len(word); i++ {
			startsCapital := unicode.IsUpper(rune(word[i])) && !unicode.IsUpper(rune(word[i-1]))
			if startsCapital || isDigit(word[i]) != isDigit(word[i-1]) {
				changes++
			}
		}
		changesOften := len(word) >= shortest && (changes+1)*lettersPerChange >= len(word)
		isLongAndMixed := len(word) >= 2*shortest && changes > 0 && strings.ContainsAny(word, "0123456789")
		if changesOften || isLongAndMixed {
			return true
		}
	}
	return strings.Count(text, "-") >= 4 && uuid().MatchString(text)
}
