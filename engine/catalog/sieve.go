package catalog

import "bytes"

// A Sieve is a Bloom filter of a text's words, and of how they are used. It tells
// which files are worth parsing in a search for a name. With two bits for each
// byte of text, about one search in five hundred finds what is not there.
type Sieve []uint64

// A Usage is a way of using a word. A sieve errs towards seeing each.
type Usage uint64

// The usages.
const (
	Mention    Usage = iota // in any case
	Definition              // of a global, a function, a type or a key
	Store                   // into an object's field, by an assignment or a call that is handed it
	// capitalDefinition keeps the type Object apart from the keyword object.
	capitalDefinition
)

// NewSieve returns the sieve of a text.
func NewSieve(text []byte) Sieve {
	s := make(Sieve, len(text)/32+4)
	var last []byte
	for line := range bytes.Lines(text) {
		last = s.addLine(line, last)
	}
	return s
}

// addLine is told the last word so far, and returns the next.
func (s Sieve) addLine(line, previous []byte) []byte {
	for start, end := range wordsIn(line) {
		word, fold := line[start:end], Fold(line[start:end])
		before, after := line[max(start, 1)-1], nextMark(line[end:])
		s.add(Mention, fold)
		if isQuote(before) {
			s.add(Definition, fold)
			s.add(capitalDefinition, fold)
		} else if mayDefine(line, start, previous, after) {
			s.add(definitionOf(word[0]), fold)
		}
		if (before == '.' || before == '>' || before == ':' || before == '[' || isQuote(before)) && after != '(' && after != '.' {
			s.add(Store, fold)
		}
		previous = word
	}
	return previous
}

// mayDefine is told the word before this one, and the next character but spaces.
func mayDefine(line []byte, start int, previous []byte, after byte) bool {
	switch string(previous) {
	case "class", "interface", "enum", "record", "struct", "union", "trait", "protocol", "actor", "object", "type", "typealias", "module", "namespace", "mod",
		"extension", "impl", "def", "func", "fn", "fun", "function", "const", "let", "var", "val", "static", "mut", "local", "global", "define", "as", "for":
		return true
	}
	if after == '=' || after == ':' || after == '.' {
		return after != '.'
	}
	if start > longestPath || bytes.IndexByte(line[:start], '(') > 0 || bytes.HasPrefix(line, []byte("import ")) {
		return false
	}
	before := bytes.TrimSpace(line[:start])
	first, listed := len(before) == 0, bytes.HasSuffix(before, []byte(","))
	switch {
	case line[0] > ' ': // at the margin, where C needs no keyword
		return !inWord(after) || listed
	case line[0] == '\t' && line[1] > ' ': // where Go declares a group
		return (first || listed) && after != '('
	}
	return first && (after == ',' || after == '\n') // one of several that are assigned at once
}

// nextMark is the first character of a text but spaces, with a newline for none and a space for ==.
func nextMark(text []byte) byte {
	for i, c := range text {
		switch {
		case c == '=' && i+1 < len(text) && text[i+1] == '=':
			return ' '
		case c > ' ' || c == '\n':
			return c
		}
	}
	return '\n'
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func definitionOf(first byte) Usage {
	if first-'A' < 26 {
		return capitalDefinition
	}
	return Definition
}

func (s Sieve) add(usage Usage, fold uint64) {
	slot, bits := s.place(usage, fold)
	s[slot] |= bits
}

// Has is false if the text surely does not use a word so.
func (s Sieve) Has(usage Usage, word string) bool {
	if usage == Definition && word != "" {
		usage = definitionOf(word[0])
	}
	slot, bits := s.place(usage, Fold(word))
	return s[slot]&bits == bits
}

func (s Sieve) place(usage Usage, fold uint64) (slot, bits uint64) {
	const golden = 0x9e3779b97f4a7c15
	hash := (fold ^ fold>>29 + uint64(usage)) * golden
	return hash >> 40 * uint64(len(s)) >> 24, 1<<(hash>>34&63) | 1<<(hash>>28&63) | 1<<(hash>>22&63) | 1<<(hash>>16&63)
}
