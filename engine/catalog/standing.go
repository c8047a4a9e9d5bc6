package catalog

import (
	"bytes"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A standing is a set of the ways in which a word was written.
type standing uint8

const (
	mentioned standing = 1 << iota
	// named is more than a plain variable: it is called, reached through a dot,
	// reached into, quoted, capitalised or imported.
	named
	// called is also for one that is imported, or given another name to be called by.
	called
	// reached follows a dot or an arrow.
	reached
	annotating
)

func (s *scan) standingAt(start, end int) standing {
	// Commands need no brackets, and an import may give a name another.
	if s.commands || s.imports() {
		return ^standing(0)
	}
	how, after := mentioned, nextMark(s.text[end:])
	if s.calledAt(start, end) || s.isRenamed(start, after) {
		how |= named | called
	}
	if spell.IsUpper(s.text[start]) || strings.IndexByte(`{:.[-"'`, after) >= 0 {
		how |= named
	}
	switch s.text[max(start, 1)-1] {
	case '"', '`', '@', '[':
		how |= named | annotating
	case '.', ':', '>':
		how |= named | reached
	case '\'', '/', '-', '\\':
		how |= named
	}
	// An annotation may be qualified, or one of several in a list or a tag.
	if how&named != 0 && s.marked {
		how |= annotating
	}
	return how
}

// isRenamed reports a name that is all of an assigned value, a default or a
// fallback, or stands alone on its line as one of a list of imports.
func (s *scan) isRenamed(start int, after byte) bool {
	before := bytes.TrimRight(s.text[max(s.line, start-indentation):start], " \t")
	return strings.IndexByte(";,:)}", after) >= 0 && (len(before) == 0 || strings.IndexByte("=|?", before[len(before)-1]) >= 0)
}

// indentation is more than any list of imports has.
const indentation = 16

func (s *scan) calledAt(start, end int) bool {
	switch nextMark(s.text[end:]) {
	case '(', '<', '!', '?', '`', '\n':
		return true
	case '/':
		return s.text[end] == ' ' || bytes.HasPrefix(s.text[end:], []byte("/*")) || bytes.HasPrefix(s.text[end:], []byte("//"))
	case ':':
		return bytes.HasPrefix(s.text[end:], []byte("::<"))
	case '[': // type arguments
		_, rest, _ := bytes.Cut(s.text[end:min(len(s.text), end+longestPath)], []byte("]("))
		return spell.IsUpper(s.text[start]) && rest != nil
	case '{':
		return spell.IsUpper(s.text[start]) // a literal of a type
	}
	return false
}

// imports reports whether this line may bring in names, or take them out of a module.
func (s *scan) imports() bool {
	if s.judged <= s.line {
		line, _, _ := bytes.Cut(s.text[s.line:], []byte("\n"))
		wrapped := bytes.HasSuffix(bytes.TrimRight(s.text[:s.line], "\r\n"), []byte("import("))
		s.judged, s.importing = s.line+1, wrapped || mayImport(bytes.TrimLeft(line, " \t"))
	}
	return s.importing
}

func mayImport(line []byte) bool {
	for _, start := range [...]string{"import", "from ", "use ", "using ", "export {", "const {", "let {", "var {", "{", "} from", "} ="} {
		if line[0] == start[0] && bytes.HasPrefix(line, []byte(start)) {
			return true
		}
	}
	const longestRenaming = 80
	return len(line) < longestRenaming && bytes.Contains(line, []byte(" as ")) || bytes.Contains(line, []byte("require(")) || bytes.Contains(line, []byte("import"))
}
