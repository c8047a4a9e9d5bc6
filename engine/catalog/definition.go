package catalog

import "bytes"

// A wordPlace is where a word stands, as far as that tells a definition from a use.
type wordPlace struct {
	line       []byte
	start, end int
	previous   []byte
	// nested is set below a line at the margin that began a class, or a function that can make no global.
	nested bool
}

func (p *wordPlace) enter(line []byte) {
	if p.line = line; !inWord(line[0]) && line[0] != '}' {
		return
	}
	p.nested = false
	for _, opening := range [...]string{"func ", "def ", "class ", "public ", "final ", "abstract ", "export class "} {
		p.nested = p.nested || line[0] == opening[0] && bytes.HasPrefix(line, []byte(opening))
	}
}

// isFirstArgument is for a word in quotes, which may be the key that a call defines.
func (p *wordPlace) isFirstArgument() bool {
	before := bytes.TrimSpace(p.line[max(0, p.start-longestPath):max(0, p.start-1)])
	return len(before) == 0 || bytes.HasSuffix(before, []byte("(")) || bytes.HasSuffix(before, []byte(":")) || isQuote(before[max(0, len(before)-2)])
}

// mayDefine is told the next character but spaces.
func (p *wordPlace) mayDefine(after byte) bool {
	inside := p.nested && p.line[0] <= ' '
	switch string(p.previous) {
	case "class", "interface", "enum", "record", "struct", "union", "trait", "protocol", "actor", "object", "type", "typealias", "module", "namespace", "mod",
		"extension", "impl", "global", "define":
		return true
	case "def", "func", "fn", "fun", "function", "const", "let", "var", "val", "static", "mut", "local", "as", "for":
		return !inside
	}
	if inside || after == '.' || string(p.line[p.start:p.end]) == "func" {
		return false
	}
	return after == '=' || after == ':' || p.mayLackKeyword(after)
}

func (p *wordPlace) mayLackKeyword(after byte) bool {
	if p.start > longestPath || bytes.IndexByte(p.line[:p.start], '(') > 0 || bytes.HasPrefix(p.line, []byte("import ")) {
		return false
	}
	before := bytes.TrimSpace(p.line[:p.start])
	first, listed := len(before) == 0, bytes.HasSuffix(before, []byte(","))
	switch {
	case p.line[0] > ' ': // at the margin, as in C
		return !inWord(after) || listed
	case p.line[0] == '\t' && p.line[1] > ' ': // one of a group, as in Go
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
