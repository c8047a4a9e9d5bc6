package adopt

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/rules"
)

// addImports lists each pair of nodes at its first import. A relationship that permits one is in use.
func (g *Graph) addImports(imports []rules.ImportEdge) {
	g.Imports = []Edge{}
	used := map[[2]string]bool{}
	for _, use := range imports {
		g.Imports = append(g.Imports, Edge{From: use.From, To: use.To, Declared: use.Declared, Place: placeOf(use.Site)})
		for _, r := range use.Relationships {
			used[[2]string{r.ID, r.To}] = true
		}
	}
	slices.SortFunc(g.Imports, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	g.Imports = slices.CompactFunc(g.Imports, Edge.joinsSame)
	g.Unused = slices.DeleteFunc(g.Unused, func(r Unused) bool { return used[[2]string{r.Relationship, r.To}] })
}
