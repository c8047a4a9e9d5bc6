package inspect

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// A gate tells in one pass whether a text has any of some names, in any case and
// with any separators, at the start of a word. So tax_id opens for getTaxID, and
// ssn does not for className.
type gate struct {
	names []string
	// second holds, for the first byte of each name, the low five bits of what can
	// follow it. Few pairs pass, so the scan rarely leaves its loop.
	second [256]uint32
	always bool
}

// newGate takes folded names. An empty one opens the gate for every text.
func newGate(names []string) *gate {
	g := &gate{names: names}
	for _, name := range names {
		if name == "" {
			g.always = true
			continue
		}
		follows := ^uint32(0)
		if len(name) > 1 {
			follows = bit(name[1]) | bit('_') | bit('-')
		}
		g.second[name[0]] |= follows
		if spell.IsLower(name[0]) {
			g.second[name[0]-'a'+'A'] |= follows
		}
	}
	return g
}

func (g *gate) opens(text []byte) bool {
	if g.always || len(g.names) == 0 {
		return g.always
	}
	for i, c := range text {
		if i+1 < len(text) && g.second[c]&bit(text[i+1]) == 0 || !mayStartWord(text, i) {
			continue
		}
		for _, name := range g.names {
			if name[0] == spell.Lower(c) && spells(text[i:], name) {
				return true
			}
		}
	}
	return false
}

// bit is the same for both cases of a letter.
func bit(c byte) uint32 { return 1 << (c & 31) }

// mayStartWord is generous: it also accepts what follows an escape such as \n.
func mayStartWord(text []byte, i int) bool {
	return i == 0 || !spell.IsLower(text[i]) || !spell.IsLower(spell.Lower(text[i-1])) || i > 1 && text[i-2] == '\\'
}

func spells(text []byte, name string) bool {
	for _, c := range text {
		switch {
		case spell.Lower(c) == name[0]:
			if name = name[1:]; name == "" {
				return true
			}
		case c != '_' && c != '-' && c != ' ':
			return false
		}
	}
	return false
}

// anchor returns a folded name that any text matching a pattern must hold: the
// last of its names that no wildcard precedes. It is "" if there is none.
func anchor(pattern string) string {
	names := strings.FieldsFunc(pattern, func(r rune) bool { return r < 0x80 && r != '*' && r != '_' && !spell.IsAlphanumeric(byte(r)) })
	for i := len(names) - 1; i >= 0; i-- {
		if start, _, _ := strings.Cut(names[i], "*"); spell.Fold(start) != "" {
			return spell.Fold(start)
		}
	}
	return ""
}
