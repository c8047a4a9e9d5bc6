package inspect

import "strings"

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isAlphanumeric counts every byte of a character beyond ASCII as a letter.
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c >= 0x80 }

func lower(c byte) byte {
	if isUpper(c) {
		return c - 'A' + 'a'
	}
	return c
}

// fold makes all spellings of a name one: tax_id, taxId and TAX-ID are "taxid".
func fold(name string) string {
	folded := make([]byte, 0, len(name))
	for i := range len(name) {
		if isAlphanumeric(name[i]) {
			folded = append(folded, lower(name[i]))
		}
	}
	return string(folded)
}

// wordsOf splits a name into folded words: getTaxID2 is get, tax, id, 2.
func wordsOf(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		if i < len(name) && isAlphanumeric(name[i]) && !startsWord(name, i) {
			continue
		}
		if word := fold(name[start:i]); word != "" {
			words = append(words, word)
		}
		start = i
	}
	return words
}

func startsWord(name string, i int) bool {
	if i == 0 || isDigit(name[i]) != isDigit(name[i-1]) {
		return true
	}
	// The last capital of a run starts a word (SSNValue), but for a plural (SSNs).
	rest := name[i+1:]
	plural := strings.HasPrefix(rest, "s") && (len(rest) == 1 || !isLower(rest[1]))
	return isUpper(name[i]) && (!isUpper(name[i-1]) || rest != "" && isLower(rest[0]) && !plural)
}

func lastWord(name string) string {
	if words := wordsOf(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// isName reports whether a string is a key, such as "tax_id", rather than prose.
func isName(text string) bool {
	for i := range len(text) {
		if !isAlphanumeric(text[i]) && !strings.ContainsRune("_-.", rune(text[i])) {
			return false
		}
	}
	return text != ""
}

// among reports whether a word is in a list that has a space around each word.
// Lists are constants so that they cost nothing at start-up.
func among(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func firstWord(name string) string {
	if words := wordsOf(name); len(words) > 0 {
		return words[0]
	}
	return ""
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
