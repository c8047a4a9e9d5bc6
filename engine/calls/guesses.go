package calls

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/address"
	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// addGuesses adds the addresses, in settings or in the code, that are handed to
// something though no sink was followed to their host.
func (g *collector) addGuesses() {
	reached, isLost := map[string]bool{}, false
	destination := func(f finding) string { return cmp.Or(g.Named(f.Host), f.Host) }
	for _, f := range g.found {
		reached[destination(f)], isLost = true, isLost || f.Grade == fact.Unresolved && !f.Configured
	}
	first := len(g.found)
	g.addOwnDatabase()
	for _, c := range g.deployment.Guesses(g.Reader, g.Node) {
		for _, f := range g.configured(c) {
			if f.Host != "" && !reached[destination(f)] && (c.Key == "" || g.handsOn(c.Key)) {
				f.Grade = fact.Guessed
				g.found = append(g.found, f)
			}
		}
	}
	for _, f := range g.found[first:] {
		reached[destination(f)] = true
	}
	for _, path := range g.finder.spelled.Having(g.Reader, index.KeyOf("spelled", g.Node)) {
		for _, loose := range g.finder.spelled.Ask(g.Reader, path) {
			g.addStray(loose, reached, isLost)
		}
	}
	g.addInferred()
}

// addOwnDatabase takes the few calls of a SQL library whose addresses are lost to lead to
// the node's database. A program that has many reaches databases that its users name.
func (g *collector) addOwnDatabase() {
	const few = 2
	var lost []finding
	sinks := map[link.ID]bool{}
	for _, f := range g.found {
		if f.Client == fact.Database && f.Grade == fact.Unresolved && !f.Weak && guess.SpeaksSQL(f.Library) {
			lost, sinks[f.Sink] = append(lost, f), true
		}
	}
	if len(lost) > 0 && len(sinks) <= few {
		if lost[0].Endpoint = g.atLikelyStore(lost[0].Endpoint, address.Address{}, lost[0].Library, ""); lost[0].Host != "" {
			g.found = append(g.found, lost[0])
		}
	}
}

func (g *collector) handsOn(key string) bool {
	return g.finder.handedOn.Ask(g.Reader, nodeKey(g.Node, key))
}

// addStray adds the address of a node not yet reached that the code spells out and
// hands on. A URL with no port is as likely a link, so it counts only where some
// sink's address was lost, as in a callback.
func (g *collector) addStray(loose looseText, reached map[string]bool, isLost bool) {
	addresses := address.Parse(loose.Text)
	at := slices.IndexFunc(addresses, func(a address.Address) bool {
		node := g.Named(a.Host)
		isNewNode := node != "" && node != g.Node && !reached[node]
		mayBeLink := a.Port == 0 && a.Client() == fact.HTTP
		return isNewNode && !a.Local() && (isLost || !mayBeLink)
	})
	if at < 0 || !g.owns(loose.Site) || g.followed[line{loose.Site.Path, loose.Site.Line}] {
		return
	}
	// Given straight to a call, a web address is often only a label, unless its key says what it is.
	a := addresses[at]
	isKeyed := guess.NamesAddress(loose.Key) || catalog.KeyOf(loose.Key) == catalog.AddressKey && a.Scheme == ""
	isUsed := a.IsStore() || isKeyed || isLost && a.Port != 0
	if loose.Holder != "" {
		isUsed = g.handsOn(loose.Holder)
	}
	if isUsed {
		f := finding{Endpoint: g.at(fact.Endpoint{Site: loose.Site, Shape: "constant"}, a, "", "")}
		f.Grade = fact.Guessed
		g.found = append(g.found, f)
	}
}
