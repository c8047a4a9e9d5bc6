package catalog

import (
	"bytes"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Signs are what a quick look at a file's text leaves possible.
type Signs struct {
	// Client is false where no row of a client library can match.
	Client bool
	// Callers are the offsets of calls that are named like a client's, if there is any address.
	Callers []int
	// Addresses are the offsets at which an address is written, named or read from a setting.
	Addresses []int
}

// Connects is false for a file that holds no client call.
func (s Signs) Connects() bool { return s.Client || len(s.Callers) > 0 && len(s.Addresses) > 0 }

// Exports is false for a file from which no other can take an address.
func (s Signs) Exports() bool { return s.Client || len(s.Addresses) > 0 }

// Scan takes that look. It runs on all that is read, so it leaves its loop for
// few words and marks.
func (c *Catalog) Scan(language string, text []byte) Signs {
	g := c.gate(language)
	s := scan{gate: g, catalog: c, text: text, present: make([]standing, g.count)}
	for at := 0; at < len(text); {
		start, seen := at, classes[text[at]]
		if at++; seen&wordy == 0 {
			if seen == telling {
				s.mark(start)
			}
			continue
		}
		for ; at < len(text) && classes[text[at]]&wordy != 0; at++ {
			seen |= classes[text[at]]
		}
		s.word(start, at, seen&lowerCase == 0)
	}
	return s.finish()
}

// The classes of byte.
const (
	wordy = 1 << iota
	lowerCase
	// telling marks those that may be part of an address, or bear on how a word stands.
	telling
)

var classes = func() (table [256]uint8) {
	for c := range byte(0x80) {
		switch {
		case spell.IsLower(c):
			table[c] = wordy | lowerCase
		case spell.IsLower(c|0x20) || c-'0' < 10 || c == '_':
			table[c] = wordy
		case bytes.IndexByte([]byte("\n:/=\"'`@[$"), c) >= 0:
			table[c] = telling
		}
	}
	return table
}()

// A scan is one pass over a text.
type scan struct {
	Signs
	*gate
	catalog *Catalog
	text    []byte
	// present says how each term has stood, and sightings where.
	present   []standing
	sightings []sighting
	// line is where this line starts, and marked is set once an annotation may have begun on it.
	line   int
	marked bool
	// importing is about the line that starts just before judged.
	judged    int
	importing bool
}

type sighting struct {
	term
	start, end int
}

func (s *scan) mark(at int) {
	switch c := s.text[at]; c {
	case '\n':
		s.line, s.marked = at+1, false
	case '$':
		if bytes.HasPrefix(s.text[at:], []byte("$.")) || bytes.HasPrefix(s.text[at:], []byte("$\n")) {
			s.present[dollar] |= named
		}
	case '@', '[':
		s.marked = true
	case '"', '\'', '`':
		s.marked = s.marked || c == '`'
		s.noteAddress(at, s.catalog.startsWithHost(s.text[at+1:]))
	default:
		s.noteAddress(at, showsAddressAt(s.text, at) || c == '/' && addsPathAt(s.text, at) ||
			c == ':' && s.commands && s.catalog.startsWithHost(s.text[at+1:]))
	}
}

func (s *scan) noteAddress(at int, shown bool) {
	if shown {
		s.Addresses = append(s.Addresses, at)
	}
}

func (s *scan) word(start, end int, capitals bool) {
	word := s.text[start:end]
	s.noteAddress(start, endsLikeAddress(word) || capitals && s.catalog.namesHost(word))
	var room [4]term
	terms := s.find(room[:0], word)
	if word[0] == '_' && len(word) > 1 {
		word = word[1:]
	}
	if word[0]|0x20 == 'c' && hasPrefixFold(word, "connect") || word[0]|0x20 == 'd' && hasPrefixFold(word, "dial") {
		terms = append(terms, likeCaller)
	}
	for _, number := range terms {
		switch {
		case number == likeSetting:
			s.noteAddress(start, s.namesSetting(start, end, capitals))
		case number != likeCaller:
			s.present[number] |= s.standingAt(start, end)
			s.sightings = append(s.sightings, sighting{number, start, end})
		case s.commands || s.calledAt(start, end):
			s.sightings = append(s.sightings, sighting{number, start, end})
		}
	}
}

// namesSetting reports a name such as ORDERS_API or config.api.
func (s *scan) namesSetting(start, end int, capitals bool) bool {
	word := string(s.text[start:end])
	if capitals && NamesVariable(word) {
		return MayNameAddress(word)
	}
	from := start
	for from > max(0, start-longestPath) && (inWord(s.text[from-1]) || strings.IndexByte(".->:?!()", s.text[from-1]) >= 0) {
		from--
	}
	return from < start && s.text[start-1] != '(' && NamesSettings(string(s.text[from:start])) && MayNameAddress(word)
}

const longestPath = 120

func (s *scan) finish() Signs {
	s.Client = s.open
	settings := make([]bool, s.count)
	for i := range s.needs {
		if n := &s.needs[i]; s.present[n.last]&n.as != 0 && n.accompanied(s.present) {
			s.Client, settings[n.last] = s.Client || n.connects, settings[n.last] || !n.connects
		}
	}
	for _, seen := range s.sightings {
		s.noteAddress(seen.start, settings[seen.term])
	}
	for _, seen := range s.sightings {
		if seen.term == likeCaller && len(s.Addresses) > 0 && s.isCaller(seen.start, seen.end) {
			s.Callers = append(s.Callers, seen.start)
		}
	}
	return s.Signs
}

// isCaller reports a call that has arguments, and is named as a client's is.
func (s *scan) isCaller(start, end int) bool {
	if bytes.HasPrefix(s.text[end:], []byte("()")) {
		return false
	}
	name, before := string(s.text[start:end]), s.text[max(0, start-longestPath):start]
	if NamesFactory(name) {
		name = wordAtEnd(bytes.TrimRight(before, ".:-> \t\r\n"))
	}
	if NamesConnector(name) {
		return true
	}
	if before, dotted := bytes.CutSuffix(before, []byte(".")); dotted {
		return NamesRequest(wordAtEnd(before), name)
	}
	return NamesRequest("", name)
}

func wordAtEnd(text []byte) string {
	start := len(text)
	for start > 0 && inWord(text[start-1]) {
		start--
	}
	return string(text[start:])
}
