package calls

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A lead is the first place where the code that a node runs has one kind of clue.
type lead struct {
	clue
	Path string
	// Way is how the node reaches a clue in shared code.
	Way *reach.Sink
}

// findLeads has one for each note, in the node's own code if it can.
func (f *Finder) findLeads(r *index.Reader, node string) (leads []lead) {
	add := func(l lead) {
		if !slices.ContainsFunc(leads, func(other lead) bool { return other.Note == l.Note }) {
			leads = append(leads, l)
		}
	}
	for _, path := range f.clues.Having(r, index.KeyOf("clues", node)) {
		for _, c := range f.clues.Ask(r, path) {
			if len(f.Owners(path)) == 1 || f.OwnerAt(path, f.symbolOf(r, path, c.ID)) == node {
				add(lead{clue: c, Path: path})
			}
		}
	}
	for _, mode := range [...]reach.Mode{reach.Sure, reach.Guess} {
		for _, way := range f.Sinks(r, node) {
			if way.Mode != mode {
				continue
			}
			for _, c := range f.clues.Ask(r, way.Path) {
				// The settings may pick another plugin than one that keeps its state in SQL.
				if c.ID == way.ID && (rank(lead{clue: c}) == 0 || !spell.HasWord(" plugin plugins ", way.Path)) {
					add(lead{clue: c, Path: way.Path, Way: &way})
				}
			}
		}
	}
	return leads
}

func (f *Finder) symbolOf(r *index.Reader, path string, id link.ID) string {
	for _, d := range f.References(r, path).Declarations {
		if d.ID == id {
			return d.Symbol
		}
	}
	return ""
}

// addInferred adds a guess for each node that a lead points at, and that no call was followed to.
func (g *collector) addInferred() {
	leads := slices.Clone(g.finder.leads.Ask(g.Reader, g.Node))
	// A product says more than its family, which it may make needless.
	slices.SortStableFunc(leads, func(a, b lead) int { return rank(a) - rank(b) })
	for _, l := range leads {
		client, nodes := g.inferredFrom(l, leads)
		for _, node := range nodes {
			if node != g.Node && !g.reaches(node) {
				g.addLead(l, fact.Endpoint{Client: client, Grade: fact.Guessed, Host: strings.ToLower(node), Shape: l.Note})
			}
		}
	}
}

// product is nil for a clue of another kind.
func (c clue) product() *guess.Product {
	if name, ok := strings.CutPrefix(c.Note, productClue); ok {
		return guess.ProductNamed(name)
	}
	return nil
}

func rank(l lead) int {
	if p := l.product(); p != nil && p.IsFamily() {
		return 1
	}
	return 0
}

func (g *collector) inferredFrom(l lead, all []lead) (fact.Client, []string) {
	if node, ok := strings.CutPrefix(l.Note, nodeClue); ok {
		return fact.SDK, []string{node}
	}
	if service, ok := strings.CutPrefix(l.Note, serviceClue); ok {
		if server, _ := g.deployment.Server(g.Reader, service); server != nil {
			return fact.GRPC, server.Names
		}
		return "", nil
	}
	p := l.product()
	if g.isAccountedFor(p) || p.SpeaksSQL() && !isOwnSQL(p, all) {
		return "", nil
	}
	return p.Client, guess.StoresOf(g.deployment.Stores(g.Reader), g.Node, p)
}

// isAccountedFor reports whether some call already shows where the node's client of a product goes.
func (g *collector) isAccountedFor(p *guess.Product) bool {
	if p.Name == guess.Tasks {
		return slices.ContainsFunc(g.found, func(f finding) bool { return f.Client == fact.Broker && f.isPlaced() })
	}
	for _, store := range g.deployment.Stores(g.Reader) {
		if !store.HasCode && store.MayBe(p) && g.reaches(store.ID) {
			return true
		}
	}
	return slices.ContainsFunc(g.found, func(f finding) bool {
		spoken := guess.ProductOf(f.Port, f.Scheme+" "+f.Library)
		areBothSQL := f.Client == fact.Database && spoken.SpeaksSQL() && p.SpeaksSQL()
		isSame := areBothSQL || spoken == p && !p.IsFamily()
		return isSame && f.isPlaced() && !slices.Contains(g.Nodes(), g.nodeOf(f))
	})
}

// isPlaced reports a finding whose host is known, and is no developer's machine.
func (f finding) isPlaced() bool { return f.Host != "" && !fact.IsLocal(f.Host) }

// isOwnSQL reports whether a node's use of SQL is likely that of its own database on a server. It
// is not if it embeds one, or has the drivers of many, as a program has that reads its users' databases.
func isOwnSQL(p *guess.Product, leads []lead) bool {
	const many = 3
	servers, embeds := 0, false
	for _, l := range leads {
		if other := l.product(); other != nil {
			if embeds = embeds || other.Name == guess.Embedded; other.SpeaksSQL() && !other.IsFamily() {
				servers++
			}
		}
	}
	return (servers > 0 || !embeds) && (servers < many || p.Name == guess.SQL)
}

// addLead puts an endpoint where a lead stands, or where the node's own code enters the way to it.
func (g *collector) addLead(l lead, endpoint fact.Endpoint) {
	marks := g.finder.References(g.Reader, l.Path).Marked
	line := int(marks[slices.IndexFunc(marks, func(m link.Mark) bool { return m.ID == l.ID && m.Note == l.Note })].Line)
	endpoint.Site = fact.Site{Path: l.Path, Line: line, EndLine: line, Symbol: g.finder.symbolOf(g.Reader, l.Path, l.ID)}
	_, name, _ := strings.Cut(l.Note, " ")
	endpoint.Trace = []fact.Step{{Site: endpoint.Site, Note: "uses a client of " + name}}
	f := finding{Endpoint: endpoint}
	if l.Way != nil && !l.Way.IsStarted() {
		if entered := g.atEntries(f, *l.Way, 1, false); len(entered) > 0 {
			f = entered[0]
		}
	}
	g.found = append(g.found, f)
}

// reaches reports whether any finding so far leads to a node.
func (g *collector) reaches(node string) bool {
	for ; g.counted < len(g.found); g.counted++ {
		g.reached[g.nodeOf(g.found[g.counted])] = true
	}
	return g.reached[node]
}

// nodeOf is the node that a finding leads to, or else its host.
func (g *collector) nodeOf(f finding) string {
	if node := g.Named(f.Host); node != "" {
		return node
	}
	if f.Callee != nil && len(f.Callee.Names) == 1 {
		return f.Callee.Names[0]
	}
	return f.Host
}
