// Package spell takes names apart, so that tax_id, taxId and TAX-ID are one.
package spell

import (
	"path"
	"slices"
	"strings"
)

// Among reports whether a word is in a list that has a space around each word.
// Such a list is a constant, and so costs nothing at start-up.
func Among(list, word string) bool {
	for rest := list; word != ""; {
		i := strings.Index(rest, word)
		if i < 0 {
			break
		}
		if i > 0 && rest[i-1] == ' ' && strings.HasPrefix(rest[i+len(word):], " ") {
			return true
		}
		rest = rest[i+1:]
	}
	return false
}

// Fold drops a name's case and separators.
func Fold(name string) string {
	plain := 0
	for plain < len(name) && IsAlphanumeric(name[plain]) && !IsUpper(name[plain]) {
		plain++
	}
	if plain == len(name) {
		return name
	}
	folded := append(make([]byte, 0, 64), name[:plain]...) // on the stack, for most names
	for i := plain; i < len(name); i++ {
		if IsAlphanumeric(name[i]) {
			folded = append(folded, Lower(name[i]))
		}
	}
	return string(folded)
}

// Words splits a name into folded words: getS3URLs is get, s3, urls.
func Words(name string) []string { return split(name, startsWord) }

// WordsAndNumbers also splits at digits: getTaxID2 is get, tax, id, 2.
func WordsAndNumbers(name string) []string {
	return split(name, func(name string, i int) bool { return IsDigit(name[i]) != IsDigit(name[i-1]) || startsWord(name, i) })
}

func split(name string, starts func(name string, i int) bool) (words []string) {
	rest, size := Fold(name), 0
	if rest == "" {
		return nil
	}
	words = make([]string, 0, 4)
	for i := 0; i <= len(name); i++ {
		isLetter := i < len(name) && IsAlphanumeric(name[i])
		if size > 0 && (!isLetter || starts(name, i)) {
			words, rest, size = append(words, rest[:size]), rest[size:], 0
		}
		if isLetter {
			size++
		}
	}
	return slices.Clip(words)
}

// startsWord takes the last capital of a run for a start (SSNValue), but for a plural (SSNs).
func startsWord(name string, i int) bool {
	rest := name[i+1:]
	plural := strings.HasPrefix(rest, "s") && (len(rest) == 1 || !IsLower(rest[1]))
	return IsUpper(name[i]) && (!IsUpper(name[i-1]) || rest != "" && IsLower(rest[0]) && !plural)
}

// Last is the last of some words, or "".
func Last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// IsLower reports a small letter of ASCII.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsUpper reports a capital of ASCII.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsDigit reports a digit of ASCII.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsAlphanumeric counts every byte of a character beyond ASCII as a letter.
func IsAlphanumeric(c byte) bool { return IsLower(c) || IsUpper(c) || IsDigit(c) || c >= 0x80 }

// Lower makes a capital of ASCII small.
func Lower(c byte) byte {
	if IsUpper(c) {
		return c - 'A' + 'a'
	}
	return c
}

// Stem is a file's name without its folder and extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Hash is a hash of a name's [Fold], which needs no allocation.
func Hash(name string) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := uint64(offset)
	for i := range len(name) {
		if IsAlphanumeric(name[i]) {
			hash = (hash ^ uint64(Lower(name[i]))) * prime
		}
	}
	return hash
}

// Same reports whether two names differ only in case and separators.
func Same(a, b string) bool { return a == b || Hash(a) == Hash(b) }

// LastWord is the last of a name's [Words], or "".
func LastWord(name string) string { return Last(Words(name)) }

// HasWord reports whether any of a name's [Words] is [Among] a list.
func HasWord(list, name string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return Among(list, word) })
}

// IsCapitalised reports a name that starts with a capital.
func IsCapitalised(name string) bool { return name != "" && IsUpper(name[0]) }

// IsKey reports whether a string is a key, such as "tax_id", rather than prose.
func IsKey(text string) bool {
	for i := range len(text) {
		if !IsAlphanumeric(text[i]) && !strings.ContainsRune("_-.", rune(text[i])) {
			return false
		}
	}
	return text != ""
}

// FirstWord is the first of a name's [WordsAndNumbers], or "".
func FirstWord(name string) string {
	if words := WordsAndNumbers(name); len(words) > 0 {
		return words[0]
	}
	return ""
}
