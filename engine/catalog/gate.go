package catalog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A gate tells from a file's words alone whether any row could match in it. It
// is derived from the rows, so the two cannot drift apart, and is far cheaper to
// make than their table.
type gate struct {
	lexicon
	// commands is set for languages whose calls need no brackets.
	commands bool
	// lastFit is how the name of a function must be spelled.
	lastFit fit
	needs   []need
	// others holds every need's others, in one piece.
	others []term
	// open is set when a row needs no word at all.
	open bool
}

// A need is the words without which a pattern cannot match.
type need struct {
	// last is usually the function's name, and as is how it must be written.
	last term
	as   standing
	// connects is false for a row that reads a setting.
	connects bool
	// others must all be there, and so must one of anyOf, unless that is empty.
	others, anyOf []term
}

func newGate(family string, own []fact.ClientCall) *gate {
	const usualSize = 800
	g := &gate{commands: family == "ruby" || family == scripts || family == "other"}
	g.entries, g.needs, g.others = make([]entry, 1, usualSize), make([]need, 0, usualSize), make([]term, 0, usualSize)
	if family == scripts {
		g.lastFit = folded // as in SQL
	}
	g.addGuesses()
	for _, p := range ownPatterns(own) {
		g.addNeed(p.row.Role, []byte(strings.Join(p.segments, ".")), nil)
	}
	for row, patterns := range rowsOf(family) {
		if gated(row.Role) {
			anyOf := g.addAll(slices.Concat(row.When.Names, row.In, row.On))
			if row.Role == Spawn {
				anyOf = g.addAll(strings.Fields(spawnedClients))
			}
			for pattern := range expandBraces(patterns) {
				g.addNeed(row.Role, pattern, anyOf)
			}
		}
	}
	return g
}

// The first terms stand for kinds of word, and for jQuery's name, which is no word.
const (
	likeCaller term = iota
	likeSetting
	dollar
	guesses // counts them
)

// addGuesses enters how the names end that a guess may take for a client's call or a setting.
func (g *gate) addGuesses() {
	g.count = guesses
	for kind, list := range [...]string{likeCaller: verbs + verbEndings + connectorWords + setterEndings + factoryWords, likeSetting: looseWords} {
		for word := range strings.FieldsSeq(list) {
			g.enter([]byte(word), ending, term(kind))
		}
	}
}

func gated(role Role) bool { return connects(role) || readsSetting(role) }

func connects(role Role) bool { return role == Connect || role == Stub || role == Spawn }

func readsSetting(role Role) bool {
	return slices.Contains([]Role{Variable, Property, Flag, Option, Environ, Settings, Template, Preset, Discovery}, role)
}

// addAll numbers the longest word of each name. It returns nil if any name has none.
func (g *gate) addAll(names []string) (terms []term) {
	for _, name := range names {
		words := append(strings.FieldsFunc(name, func(c rune) bool { return !inPattern(c) }), "*")
		number, ok := g.add([]byte(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })), folded)
		if !ok {
			return nil
		}
		terms = append(terms, number)
	}
	return terms
}

func inPattern(c rune) bool { return c < 0x80 && inWord(byte(c)) || c == '*' }

func (g *gate) addNeed(role Role, pattern []byte, anyOf []term) {
	n, first := need{as: mentioned, connects: connects(role), anyOf: anyOf}, len(g.others)
	if bytes.HasPrefix(pattern, []byte("^$.")) {
		g.others = append(g.others, dollar)
	}
	dot := bytes.LastIndexByte(pattern, '.')
	g.addOthers(pattern[:dot+1], folded)
	if g.addOthers(pattern[dot+1:], g.lastFit) {
		n.as = standingOf(pattern, role)
	}
	if role == Stub && dot < 0 {
		n.anyOf = g.addAll(strings.Fields(stubWords))
	}
	if last := len(g.others) - 1; last >= first {
		n.last, n.others = g.others[last], g.others[first:last]
		g.needs = append(g.needs, n)
		return
	}
	g.open = g.open || n.anyOf == nil
	for _, n.last = range n.anyOf {
		g.needs = append(g.needs, n)
	}
}

// addOthers adds the words of some segments, and reports whether they have any.
func (g *gate) addOthers(segments []byte, how fit) bool {
	before := len(g.others)
	for word := range bytes.FieldsFuncSeq(segments, func(c rune) bool { return !inPattern(c) }) {
		if number, ok := g.add(word, how); ok {
			g.others = append(g.others, number)
		}
	}
	return len(g.others) > before
}

// standingOf says how a pattern's last word must stand for it to match.
func standingOf(pattern []byte, role Role) standing {
	switch {
	case Use(pattern[0]) == Annotated:
		return annotating
	case Use(pattern[0]) == Assigned || Use(pattern[0]) == Keyed || role == Environ || role == Settings:
		return mentioned
	case bytes.IndexByte(pattern, '.') >= 0:
		return called | reached
	case pattern[0] == '^':
		return called
	}
	return mentioned
}

// accompanied reports whether a text has the words that a need asks for beside its last.
func (n *need) accompanied(present []standing) bool {
	isNamed := func(t term) bool { return present[t]&named != 0 }
	return !slices.ContainsFunc(n.others, func(t term) bool { return !isNamed(t) }) && (n.anyOf == nil || slices.ContainsFunc(n.anyOf, isNamed))
}
