package adopt

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// An Access says that a node reads a data asset, or that it writes it.
type Access struct {
	From      string         `json:"from"`
	To        string         `json:"to"`
	Direction fact.Direction `json:"access"`
	Declared  bool           `json:"declared"`
	Place
	// Guess marks an access that rests on a name, or on part of one.
	Guess bool `json:"guess,omitempty"`
}

// An Unlisted is a use of a topic, queue, table or bucket that is no data asset.
type Unlisted struct {
	From string
	Kind fact.AssetKind
	Name string
	Place
	Guess bool
}

// addAccesses keeps one use for each node, asset and direction, a sure one if there is any.
func (g *Graph) addAccesses(uses []rules.AssetUse) {
	slices.SortStableFunc(uses, func(a, b rules.AssetUse) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Asset, b.Asset), cmp.Compare(a.Direction, b.Direction),
			cmp.Compare(doubt(a.Guess), doubt(b.Guess)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	for _, use := range uses {
		if place := placeOf(use.Site); use.Asset == "" {
			g.Unlisted = append(g.Unlisted, Unlisted{use.From, use.Kind, use.Name, place, use.Guessed})
		} else if !use.Companion || len(use.Grants) == 0 {
			g.Accesses = append(g.Accesses, Access{use.From, use.Asset, use.Direction, use.Granted, place, use.Guess})
		}
	}
	g.Accesses = slices.CompactFunc(g.Accesses, func(a, b Access) bool { return a.From == b.From && a.To == b.To && a.Direction == b.Direction })
}
