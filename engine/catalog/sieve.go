package catalog

// A Sieve is a Bloom filter of a text's words, in any case. With two bits for each
// byte of text, about one search in a thousand finds a word that is not there.
type Sieve []uint64

// NewSieve returns the sieve of a text.
func NewSieve(text []byte) Sieve {
	s := make(Sieve, len(text)/32+4)
	for word := range Words(text) {
		for _, bit := range s.bits(Fold(word)) {
			s[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

// Lacks reports whether the text surely has no word with a Fold.
func (s Sieve) Lacks(fold uint64) bool {
	for _, bit := range s.bits(fold) {
		if s[bit/64]&(1<<(bit%64)) == 0 {
			return true
		}
	}
	return false
}

func (s Sieve) bits(hash uint64) (bits [3]uint64) {
	const golden, part = 0x9e3779b97f4a7c15, 21
	hash = (hash ^ hash>>29) * golden
	for i := range bits {
		bits[i] = (hash >> (1 + i*part) & (1<<part - 1)) * uint64(len(s)*64) >> part
	}
	return bits
}
