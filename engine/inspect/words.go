package inspect

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// isName reports whether a string is a key, such as "tax_id", rather than prose.
func isName(text string) bool {
	for i := range len(text) {
		if !spell.IsAlphanumeric(text[i]) && !strings.ContainsRune("_-.", rune(text[i])) {
			return false
		}
	}
	return text != ""
}

func firstWord(name string) string {
	if words := wordsOf(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// wordsOf splits at digits too, since ssn2 and last4 are spelled so.
func wordsOf(name string) []string { return spell.WordsAndNumbers(name) }

func lastWord(name string) string { return spell.Last(wordsOf(name)) }
