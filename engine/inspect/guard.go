package inspect

import (
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

var guardGate = sync.OnceValue(func() *gate { return newGate(catalog.GuardHints()) })

// MayGuard is a quick test on a source file's text. Where it finds neither,
// no handler in the file has a guard, or an opener.
func MayGuard(text []byte) (guards, opens bool) {
	seen := map[string]bool{}
	for start, end := 0, 0; start < len(text) && !opens; start = end + 1 {
		for end = start; end < len(text) && (spell.IsAlphanumeric(text[end]) || text[end] == '_'); {
			end++
		}
		word, mark := text[start:end], text[max(start-1, 0)]
		switch {
		case string(word) == "Public" && mark == '@':
			opens = true
		case string(word) == "middleware":
			guards = guards || strings.IndexByte(`>:'"`, mark) >= 0 // Laravel's, whose guards are strings
		case string(word) == "protected" && end+1 < len(text) && text[end] == ' ' && spell.IsAlphanumeric(text[end+1]): // the modifier
		case len(word) >= len("jwt") && !seen[string(word)]:
			seen[string(word)] = true
			if guardGate().opens(word) {
				name := spell.Fold(string(word))
				opens = catalog.MayOpen(name)
				guards = guards || isGuard(string(word)) || catalog.IsCheck(name) || catalog.IsAccessRule(name) && name != "access" ||
					string(word) != "claims" && catalog.IsCredential(name) || catalog.RefusalOf(wordsOf(string(word))) != 0
			}
		}
	}
	return guards || opens, opens
}

func isGuard(name string) bool { return catalog.IsGuard(wordsOf(name)) }

// A protection is what one place says about who may pass.
type protection struct {
	guards []fact.Guard
	opener *fact.Guard
	// uses are the folded names that stand where a guard could, and are not named like one.
	uses []string
}

func (p *protection) add(other protection) {
	p.guards, p.uses = append(p.guards, other.guards...), append(p.uses, other.uses...)
	if p.opener == nil {
		p.opener = other.opener
	}
}

func (p protection) clone() protection {
	return protection{slices.Clone(p.guards), p.opener, slices.Clone(p.uses)}
}

func (p protection) isEmpty() bool { return p.guards == nil && p.opener == nil }

// guard names a guard that is written in a span, on the line of its name.
func (h *handlers) guard(name string, args []summary.Value, in summary.Span) fact.Guard {
	guard := fact.Guard{Name: name, Site: fact.Site{Path: h.path, Line: in.Line}, Demand: h.demand(name, args)}
	if len(args) > 0 {
		guard.Shape = h.Shape(summary.Value{Kind: summary.List, Parts: args})
	}
	const farthest = 200
	words := h.wordsIn(in)
	for _, word := range slices.Backward(words[max(0, len(words)-farthest):]) {
		if word.Text == name {
			guard.Line = int(word.Line)
			break
		}
	}
	return guard
}

// demand reads how much a guard asks. An argument that is no text may ask anything.
func (h *handlers) demand(name string, args []summary.Value) fact.Demand {
	for _, arg := range args {
		text, ok := h.literal(arg)
		if !ok {
			text = "unknown " + h.Name(arg)
		}
		name += " " + arg.Key + " " + text
	}
	return catalog.DemandOf(wordsOf(name))
}

func (h *handlers) guarded(name string, args []summary.Value, in summary.Span) protection {
	return protection{guards: []fact.Guard{h.guard(name, args, in)}}
}

func (h *handlers) opened(name string, in summary.Span) protection {
	opener := h.guard(name, nil, in)
	return protection{opener: &opener}
}
