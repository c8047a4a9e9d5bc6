package calls

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/flow"
	"github.com/plumbgate/plumbgate/engine/reach"
)

// maxEntries is how many lines of a node one call in shared code is reported at.
const maxEntries = 50

// enter adds the findings of a sink that lies outside the node's own judged code.
// Each stands where the node supplies its address, or else wherever it enters that code.
func (g *collector) enter(reached reach.Sink) {
	all := flow.Without(g.findingsIn(reached.Path), func(f finding) bool { return f.Sink != reached.ID })
	for _, f := range withoutWeak(all) {
		if reached.Mode == reach.Foreign && !g.leadsTo(f, g.Owner(reached.Path)) {
			continue
		}
		if reached.Mode == reach.Guess {
			if f.Grade == fact.Unresolved {
				continue
			}
			f.Grade = fact.Guessed
		}
		if g.owns(f.Site) || reached.IsStarted() {
			g.found = append(g.found, f)
			continue
		}
		most := maxEntries
		if f.Grade != fact.Resolved || g.Named(f.Host) == "" && f.Callee == nil {
			most = 1 // it can only ask for review, and one is enough however many ways lead to it
		}
		g.found = append(g.found, g.atEntries(f, reached, most)...)
	}
}

func (g *collector) leadsTo(f finding, node string) bool {
	return node != "" && (g.Named(f.Host) == node || f.Callee != nil && slices.Contains(f.Callee.Names, node))
}

// atEntries repeats a finding at the references that lead to it, the nearest first.
func (g *collector) atEntries(f finding, reached reach.Sink, most int) (entered []finding) {
	var supplier fact.Site
	if f.Site != f.Trace[0].Site {
		supplier = f.Site
	}
	for site := range g.finder.Sites(g.Reader, g.Node, reached, supplier) {
		at := f
		at.Site, at.Trace = site, slices.Concat([]fact.Step{{Site: site, Note: "uses shared code"}}, f.Trace)
		if entered = append(entered, at); len(entered) == most {
			break
		}
	}
	return entered
}
