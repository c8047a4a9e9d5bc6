package spell

import "iter"

// Identifiers yields the names in a text, wherever they stand, each with its offset.
func Identifiers[Text string | []byte](text Text) iter.Seq2[int, Text] {
	return func(yield func(int, Text) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && inIdentifier[text[i]] {
				i++
			}
			if i > start && !yield(start, text[start:i]) {
				return
			}
		}
	}
}

// InIdentifier reports a byte that a name can hold.
func InIdentifier(c byte) bool { return inIdentifier[c] }

var inIdentifier = func() (table [256]bool) {
	for c := range table {
		table[c] = IsAlphanumeric(byte(c)) || c == '_'
	}
	return table
}()
