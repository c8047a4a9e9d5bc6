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
	all = withoutWeak(all)
	hasManySuppliers := slices.ContainsFunc(all, func(f finding) bool { return f.Path != all[0].Path })
	for _, f := range all {
		if reached.Mode == reach.Foreign && !g.leadsTo(f, g.Owner(reached.Path)) {
			continue
		}
		if reached.Mode == reach.Guess && f.Grade == fact.Resolved {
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
		g.found = append(g.found, g.atEntries(f, reached, most, hasManySuppliers)...)
	}
}

func (g *collector) leadsTo(f finding, node string) bool {
	return node != "" && (g.Named(f.Host) == node || f.Callee != nil && slices.Contains(f.Callee.Names, node))
}

// atEntries repeats a finding at the references that lead to it, the nearest first.
// One whose way is not known stays at its supplier.
func (g *collector) atEntries(f finding, reached reach.Sink, most int, hasManySuppliers bool) (entered []finding) {
	var supplier reach.Supplier
	if f.Site != f.Trace[0].Site {
		supplier = reach.Supplier{Site: f.Site, IsOneOfMany: hasManySuppliers}
	}
	for site := range g.finder.Sites(g.Reader, g.Node, reached, supplier) {
		at := f
		at.Site, at.Trace = site, slices.Concat([]fact.Step{{Site: site, Note: "uses shared code"}}, f.Trace)
		if entered = append(entered, at); len(entered) == most {
			break
		}
	}
	if len(entered) == 0 && supplier.IsOneOfMany {
		return []finding{f}
	}
	return entered
}
