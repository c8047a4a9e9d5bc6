package catalog

import "iter"

// Words yields the identifiers in a text, wherever they stand.
func Words(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start, end := range wordsIn(text) {
			if !yield(text[start:end]) {
				return
			}
		}
	}
}

// wordsIn yields where each identifier starts and ends.
func wordsIn(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && inWord(text[i]) {
				i++
			}
			if i > start && !yield(start, i) {
				return
			}
		}
	}
}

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

func isLetter(lower byte) bool { return lower-'a' < 26 }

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
