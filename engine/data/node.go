package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/sql"
)

// A gathering collects the facts of one node.
type gathering struct {
	*Finder
	r     *index.Reader
	node  string
	facts Facts
	seen  map[string]bool
}

func (f *Finder) gather(r *index.Reader, node string) Facts {
	g := &gathering{Finder: f, r: r, node: node, seen: map[string]bool{}}
	for _, key := range f.findings.Having(r, findingsLabel(node)) {
		if _, file, _ := strings.Cut(key, "\x00"); slices.Contains(f.Owners(file), node) && f.Of(file).IsJudged() {
			g.take(reach.Sink{Path: file})
		}
	}
	if node == "" {
		return Facts{Stored: g.facts.Stored}
	}
	for _, reached := range f.calls.Sinks(r, node) {
		// A node does not inherit the tables of another that it may import.
		if reached.Mode != reach.Foreign {
			g.take(reached)
		}
	}
	g.facts.Accesses = withoutNeedlessGuesses(g.facts.Accesses)
	return g.facts
}

// withoutNeedlessGuesses drops a guess where the same line is seen to make the same access.
func withoutNeedlessGuesses(accesses []fact.Access) []fact.Access {
	key := func(a fact.Access) string { return fmt.Sprintf("%#v", []any{a.Path, a.Line, a.Name, a.Direction}) }
	isSeen := map[string]bool{}
	for _, a := range accesses {
		if !a.Guessed {
			isSeen[key(a)] = true
		}
	}
	return slices.DeleteFunc(accesses, func(a fact.Access) bool { return a.Guessed && isSeen[key(a)] })
}

// take adds the findings of one declaration in shared code or, with no ID, of a file of the node's own.
func (g *gathering) take(from reach.Sink) {
	all := g.findings.Ask(g.r, nodeKey(g.node, from.Path))
	if all.TooDeep {
		g.facts.Unread = append(g.facts.Unread, fact.Unread{Path: from.Path, Cause: fmt.Sprintf("its SQL is nested more than %d deep", sql.MaxDepth)})
	}
	for _, found := range all.Accesses {
		if a := found.Fact; (from.ID == 0 || found.Sink == from.ID) && g.canJudge(a) {
			a.Guessed = a.Guessed || from.Mode == reach.Guess
			for _, at := range g.places(from, a.Site, a.Trace) {
				a.Site, a.Trace, a.Caller = at.site, at.trace, g.party(at.site)
				g.facts.Accesses = appendNew(g, g.facts.Accesses, a, accessKey(a))
			}
		}
	}
	if from.Mode == reach.Guess {
		return // what follows can refuse
	}
	for _, found := range all.Sent {
		if from.ID == 0 || found.Sink == from.ID {
			for _, at := range g.places(from, found.Fact.Site, found.Fact.Trace) {
				g.addSent(found.Fact, at)
			}
		}
	}
	for _, found := range all.Stored {
		if s := found.Fact; from.ID == 0 || found.Sink == from.ID {
			for _, at := range g.storagePlaces(from, s) {
				s.Site, s.Trace, s.Caller = at.site, at.trace, g.party(at.site)
				g.facts.Stored = appendNew(g, g.facts.Stored, s, storedKey(s))
			}
		}
	}
}

// canJudge is false for an access that no rule reads: most are to tables that are no asset.
func (g *gathering) canJudge(a fact.Access) bool {
	if g.everything || a.Kind != fact.Table {
		return g.wantsAccesses()
	}
	match := g.Policy.MatchAsset(a.Kind, a.Name)
	return len(match.Owners)+len(match.Covered) > 0
}

func appendNew[Fact any](g *gathering, all []Fact, f Fact, key string) []Fact {
	if g.seen[key] {
		return all
	}
	g.seen[key] = true
	return append(all, f)
}

// The keys tell facts apart by all that a rule reads of them.

func accessKey(a fact.Access) string {
	return fmt.Sprintf("%#v", []any{a.Path, a.Line, a.Caller, a.Kind, a.Name, a.Direction, a.Guessed, a.Origin, a.Shape})
}

func storedKey(s fact.Stored) string {
	return fmt.Sprintf("%#v", []any{s.Path, s.Line, s.Caller, s.Field, s.Routes, s.As})
}

func sentKey(s fact.Sent) string {
	key := fmt.Sprintf("%#v", []any{s.Path, s.Line, s.Caller, s.Field, s.Routes})
	if s.Call != nil {
		key += fmt.Sprintf("%#v", []any{s.Call.Host, s.Call.Port, s.Call.Grade})
	}
	if s.Message != nil {
		key += accessKey(*s.Message)
	}
	return key
}

// sharedCodeNote starts the trace of a fact or a call that stands where its node enters shared code.
const sharedCodeNote = "uses shared code"

// A place is where a fact stands for the node, with the way from there to its sink.
type place struct {
	site  fact.Site
	trace []fact.Step
}

func (g *gathering) owns(site fact.Site) bool { return g.OwnerAt(site.Path, site.Symbol) == g.node }

// places returns a fact's own, if that is the node's, and otherwise each place where
// the node enters the shared code that has it.
func (g *gathering) places(from reach.Sink, site fact.Site, trace []fact.Step) (all []place) {
	switch {
	case g.owns(site), from.ID != 0 && from.IsStarted():
		return []place{{site, trace}}
	case from.ID == 0:
		return nil // another node supplies it
	}
	var supplier fact.Site
	if site.Path != from.Path {
		supplier = site
	}
	for at := range g.calls.Sites(g.r, g.node, from, reach.Supplier{Site: supplier}) {
		all = append(all, place{at, slices.Concat([]fact.Step{{Site: at, Note: sharedCodeNote}}, trace)})
	}
	return all
}

// storagePlaces leaves an attribute where it is declared, be that in shared code.
func (g *gathering) storagePlaces(from reach.Sink, s fact.Stored) []place {
	if s.As == fact.AsAttribute {
		return []place{{s.Site, s.Trace}}
	}
	return g.places(from, s.Site, s.Trace)
}

func (g *gathering) party(site fact.Site) fact.Party {
	if g.owns(site) {
		return fact.Party{Path: site.Path, Symbol: site.Symbol}
	}
	return fact.Party{Names: []string{g.node}}
}

// Compare returns the facts that differ between two views, on each side.
func (f *Finder) Compare(base, head *index.View) (before, after Facts) {
	for _, node := range f.nodes.Differing(base, head) {
		old, now := f.Facts(base.Reader(), node), f.Facts(head.Reader(), node)
		appendDiffering(&before.Accesses, &after.Accesses, old.Accesses, now.Accesses, accessKey)
		appendDiffering(&before.Sent, &after.Sent, old.Sent, now.Sent, sentKey)
		appendDiffering(&before.Stored, &after.Stored, old.Stored, now.Stored, storedKey)
		after.Unread = append(after.Unread, now.Unread...)
	}
	return before, after
}

// appendDiffering leaves out the facts that both sides have alike, which Decide would pair off.
func appendDiffering[Fact any](before, after *[]Fact, old, now []Fact, key func(Fact) string) {
	lacking := func(facts, others []Fact) []Fact {
		have := map[string]bool{}
		for _, other := range others {
			have[key(other)] = true
		}
		return slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return have[key(f)] })
	}
	*before, *after = append(*before, lacking(old, now)...), append(*after, lacking(now, old)...)
}
