package catalog

import (
	"bytes"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Sieve is a Bloom filter of a text's words, and of how they are used. It tells
// which files are worth parsing in a search for a name. With two bits for each
// byte of text, about one search in five hundred finds what is not there.
type Sieve []uint64

// A Usage is a way of using a word. A sieve errs towards seeing each.
type Usage uint64

// The usages.
const (
	Mention    Usage = iota // in any case
	Naming                  // with a capital, if it has one
	Definition              // of a global, a function, a type or a key
	Store                   // into an object's field, by an assignment or a call that is handed it
	// capitalised is added to the usages that keep the type Object apart from the keyword object.
	capitalised
)

// NewSieve returns the sieve of a text.
func NewSieve(text []byte) Sieve {
	s, at := make(Sieve, len(text)/32+4), wordPlace{}
	for line := range bytes.Lines(text) {
		at.enter(line)
		for start, word := range spell.Identifiers(line) {
			at.start, at.end = start, start+len(word)
			s.addWord(&at)
			at.previous = word
		}
	}
	return s
}

func (s Sieve) addWord(at *wordPlace) {
	fold, first := Fold(at.line[at.start:at.end]), at.line[at.start]
	before, after := at.line[max(at.start, 1)-1], nextMark(at.line[at.end:])
	if s.add(Mention, fold); spell.IsUpper(first) {
		s.add(Naming+capitalised, fold)
	}
	if isQuote(before) && at.isFirstArgument() {
		s.add(Definition, fold)
		s.add(Definition+capitalised, fold)
	} else if at.mayDefine(after) {
		s.add(Definition.of(first), fold)
	}
	if (before == '.' || before == '>' || before == ':' || before == '[' || isQuote(before)) && after != '(' && after != '.' {
		s.add(Store, fold)
	}
}

// of returns the usage under which a word is filed, given its first letter.
func (u Usage) of(first byte) Usage {
	switch {
	case (u == Naming || u == Definition) && spell.IsUpper(first):
		return u + capitalised
	case u == Naming:
		return Mention
	}
	return u
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func (s Sieve) add(usage Usage, fold uint64) {
	slot, bits := s.place(usage, fold)
	s[slot] |= bits
}

// Has is false if the text surely does not use a word so.
func (s Sieve) Has(usage Usage, word string) bool {
	if word != "" {
		usage = usage.of(word[0])
	}
	slot, bits := s.place(usage, Fold(word))
	return s[slot]&bits == bits
}

func (s Sieve) place(usage Usage, fold uint64) (slot, bits uint64) {
	const golden = 0x9e3779b97f4a7c15
	hash := (fold ^ fold>>29 + uint64(usage)) * golden
	return hash >> 40 * uint64(len(s)) >> 24, 1<<(hash>>34&63) | 1<<(hash>>28&63) | 1<<(hash>>22&63) | 1<<(hash>>16&63)
}
