package catalog

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Fold hashes a word without its case and its underscores, so that ordersUrl
// and ORDERS_URL are one.
func Fold[Text string | []byte](word Text) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := uint64(offset)
	for i := range len(word) {
		if c := word[i]; c != '_' && inWord(c) {
			hash = (hash ^ uint64(c|0x20)) * prime
		}
	}
	return hash
}

func inWord(c byte) bool { return classes[c]&wordy != 0 }

func hasSuffixFold[Text string | []byte](word Text, lower string) bool {
	start := len(word) - len(lower)
	if start < 0 {
		return false
	}
	for i := range len(lower) {
		if word[start+i]|0x20 != lower[i]|0x20 {
			return false
		}
	}
	return true
}

func hasPrefixFold(word []byte, prefix string) bool {
	return len(word) >= len(prefix) && hasSuffixFold(word[:len(prefix)], prefix)
}

func endsWithAny[Text string | []byte](word Text, list string) bool {
	for ending := range strings.FieldsSeq(list) {
		if hasSuffixFold(word, ending) {
			return true
		}
	}
	return false
}

func lastWord(name string) string { return spell.Last(spell.Words(name)) }
