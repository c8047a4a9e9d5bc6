package lang

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/sitter"
)

// endangers reports whether text may overflow the 1 KB in which a grammar's
// scanner saves its state, which aborts the process.
func endangers(grammar sitter.Grammar, text string) bool {
	switch grammar {
	case sitter.Python:
		return indentations(text) > 200
	case sitter.Ruby:
		return longHeredocTags(text)
	default:
		return false
	}
}

// indentations counts the different ones, which bounds how deep blocks nest.
func indentations(text string) int {
	seen := map[string]bool{}
	last := ""
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\\\r\n", ""), "\\\n", "")) {
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t\f"))]; indent != last {
			seen[indent], last = true, indent
		}
	}
	return len(seen)
}

// longHeredocTags reports whether the tags on any line are long, together.
func longHeredocTags(text string) bool {
	for line := range strings.Lines(text) {
		if _, tags, found := strings.Cut(line, "<<"); found && len(tags) > 200 {
			return true
		}
		// A quoted tag goes on until its quote, on whatever line.
		for _, tag := range strings.Split(line, "<<")[1:] {
			if tag = strings.TrimLeft(tag, "~-"); tag != "" && strings.ContainsAny(tag[:1], "'\"`") && !strings.Contains(tag[1:], tag[:1]) {
				return true
			}
		}
	}
	return false
}
