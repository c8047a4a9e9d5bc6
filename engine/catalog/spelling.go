package catalog

import (
	"strings"
	"unicode"
)

// among reports whether a word is in a list of words between spaces.
func among(list, word string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			break
		}
		if rest[i-1] == ' ' && rest[i+len(word)] == ' ' {
			return true
		}
		rest = rest[i+strings.IndexByte(rest[i:], ' '):]
	}
	return false
}

// split cuts a name into lower-case words, in any style of spelling.
func split(name string) []string {
	var words []string
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			upper := func(at int) bool { return part[at]-'A' < 26 }
			if upper(i) && (!upper(i-1) || i+1 < len(part) && !upper(i+1) && part[i+1:] != "s") {
				words, start = append(words, strings.ToLower(part[start:i])), i
			}
		}
		words = append(words, strings.ToLower(part[start:]))
	}
	return words
}

func lastWord(name string) string {
	words := split(name)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func joined(name string) string { return strings.Join(split(name), "") }

func endsWithAny[Text string | []byte](word Text, list string) bool {
	for ending := range strings.FieldsSeq(list) {
		if hasSuffixFold(word, ending) {
			return true
		}
	}
	return false
}
