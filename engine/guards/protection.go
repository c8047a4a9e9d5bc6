package guards

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A name is what the catalog and the config make of one.
type name struct {
	isGuard, isConfigured, isSuspect, isCheck, isGuardList, isGuardCode bool
	check                                                               catalog.AccessCheck
}

// nameOf is remembered, since the same few thousand names are called all over a program.
func (f *Finder) nameOf(written string) name {
	known, ok := f.names.Load(written)
	if !ok {
		folded, words := spell.Fold(written), wordsOf(written)
		isConfigured := f.configured[folded]
		known, _ = f.names.LoadOrStore(written, name{
			isGuard: isConfigured || catalog.IsGuard(words), isConfigured: isConfigured, isSuspect: catalog.MayBeGuard(words),
			isCheck: catalog.IsCheck(folded), isGuardList: catalog.IsGuardList(folded), isGuardCode: isConfigured || catalog.IsGuardCode(words),
			check: catalog.AccessCheckOf(written, words),
		})
	}
	return known.(name)
}

// isConfigured reports a member that the config lists with its qualifier, as in badge.scan.
func (f *Finder) isConfigured(qualifier, member string) bool {
	return len(f.configured) > 0 && qualifier != "" && f.configured[spell.Fold(qualifier+member)]
}

// isGuard reports a name that the config lists, or that is spelled as guards are.
func (h *handlers) isGuard(name string) bool { return h.finder.nameOf(name).isGuard }

// A protection is what one place says about who may pass.
type protection struct {
	guards []fact.Guard
	opener *fact.Guard
	// uses are the folded names that stand where a guard could, and are not named like one.
	uses []string
	// suspects and inert are as a [fact.Handler] has them.
	suspects []fact.Guard
	inert    []fact.InertGuard
}

func (p *protection) add(other protection) {
	p.guards, p.uses = append(p.guards, other.guards...), append(p.uses, other.uses...)
	p.suspects, p.inert = append(p.suspects, other.suspects...), append(p.inert, other.inert...)
	if p.opener == nil {
		p.opener = other.opener
	}
}

func (p protection) clone() protection {
	return protection{slices.Clone(p.guards), p.opener, slices.Clone(p.uses), slices.Clone(p.suspects), slices.Clone(p.inert)}
}

func (p protection) isEmpty() bool { return p.guards == nil && p.opener == nil }

// guard names a guard that is written in a span, on the line of its name.
func (h *handlers) guard(name string, args []summary.Value, in summary.Span) fact.Guard {
	guard := fact.Guard{Name: name, Site: fact.Site{Path: h.Path, Line: in.Line}, Demand: h.demand(name, args)}
	if len(args) > 0 {
		guard.Shape = h.Shape(summary.Value{Kind: summary.List, Parts: args})
		guard.When = h.rolesOf(name, args, h.ScopeAt(in.Start)).stated()
	}
	if guard.Demand == fact.Privilege {
		guard.Roles = h.namedRoles(args, h.ScopeAt(in.Start))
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
