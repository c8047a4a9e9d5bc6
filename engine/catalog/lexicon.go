package catalog

import "bytes"

// A lexicon numbers the words that a scan looks for. It files them by their
// last three letters, so that most words of a text are compared with none.
type lexicon struct {
	// first indexes the first entry with each tail. Entry 0 is no entry.
	first   [tails]uint16
	entries []entry
	letters []byte
	count   term
}

// A term is a word's number in a lexicon.
type term uint16

// An entry is a word, or the end of many.
type entry struct {
	// from and to are offsets in letters.
	from, to uint32
	fit      fit
	term     term
	next     uint16
}

// A fit is how a word must resemble an entry.
type fit uint8

const (
	exactly fit = iota
	folded      // in any case, and with any underscores
	ending      // as folded, after anything
)

const tails = 1 << 12

// tailOf hashes a word's last three characters, as Fold sees them.
func tailOf(word []byte) (tail uint32) {
	for i, taken := len(word)-1, 0; i >= 0 && taken < 3; i-- {
		if word[i] != '_' {
			tail, taken = tail*41+uint32(word[i]&31), taken+1
		}
	}
	return tail % tails
}

func (l *lexicon) newTerm() term {
	l.count++
	return l.count - 1
}

// add numbers a word, in which a * stands for any start. It reports false for
// one that would fit too much.
func (l *lexicon) add(word []byte, how fit) (term, bool) {
	if star := bytes.LastIndexByte(word, '*'); star >= 0 {
		word, how = word[star+1:], ending
	}
	if len(word) == 0 || how == ending && len(bytes.Trim(word, "_")) < 2 {
		return 0, false
	}
	for at := l.first[tailOf(word)]; at != 0; at = l.entries[at].next {
		if e := l.entries[at]; e.fit == how && e.term >= guesses && bytes.Equal(l.letters[e.from:e.to], word) {
			return e.term, true
		}
	}
	number := l.newTerm()
	l.enter(word, how, number)
	return number, true
}

func (l *lexicon) enter(word []byte, how fit, number term) {
	e := entry{from: uint32(len(l.letters)), to: uint32(len(l.letters) + len(word)), fit: how, term: number}
	l.letters = append(l.letters, word...)
	l.file(e, tailOf(word))
	if how == ending && len(bytes.Trim(word, "_")) == 2 {
		for before := range byte(32) {
			l.file(e, tailOf(append([]byte{before}, word...)))
		}
	}
}

func (l *lexicon) file(e entry, tail uint32) {
	e.next, l.first[tail] = l.first[tail], uint16(len(l.entries))
	l.entries = append(l.entries, e)
}

// find appends the terms that a word is.
func (l *lexicon) find(terms []term, word []byte) []term {
	for at := l.first[tailOf(word)]; at != 0; at = l.entries[at].next {
		if e := &l.entries[at]; e.fit.holds(word, l.letters[e.from:e.to]) {
			terms = append(terms, e.term)
		}
	}
	return terms
}

func (f fit) holds(word, known []byte) bool {
	if f == exactly {
		return string(word) == string(known)
	}
	for i, j := len(word)-1, len(known)-1; ; i, j = i-1, j-1 {
		for i >= 0 && word[i] == '_' {
			i--
		}
		for j >= 0 && known[j] == '_' {
			j--
		}
		if i < 0 || j < 0 || word[i]|0x20 != known[j]|0x20 {
			return j < 0 && (i < 0 || f == ending)
		}
	}
}
