// Package adopt starts a repository on plumbgate: it lists the calls that a
// whole tree makes, and drafts an architecture and config from them.
package adopt

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/rules"
)

// A Graph is the runtime calls and data accesses of a whole tree, set against its architecture.
// Each list has a pair once, with one place that shows it.
type Graph struct {
	Edges []Edge `json:"edges"`
	// Accesses have a pair once for each direction.
	Accesses []Access `json:"accesses"`
	// Unlisted are what a draft makes its data assets of.
	Unlisted []Unlisted `json:"-"`
	// Unknown are calls to a host that is no node.
	Unknown []Unknown `json:"unknown"`
	// Unresolved are calls whose address is run-time data, each where it stands.
	Unresolved []Unresolved `json:"unresolved"`
	// Unused are the relationships that no call or access was found for, from the nodes
	// whose code is here.
	Unused []Unused `json:"unused"`
	// Imports are the pairs of nodes of which one uses the code of the other.
	Imports []Edge `json:"imports"`
}

// A Place is a line of a file.
type Place struct {
	// Repo is set where the file lies in another repository.
	Repo string `json:"repo,omitempty"`
	Path string `json:"path"`
	Line int    `json:"line"`
}

func placeOf(site fact.Site) Place { return Place{site.Repo, site.Path, site.Line} }

// An Edge says that one node calls another.
type Edge struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Declared bool   `json:"declared"`
	Place
	// Guess marks an edge that rests on a name or a port alone.
	Guess bool `json:"guess,omitempty"`
	// Trace leads from the call to where its destination comes from.
	Trace []fact.Step `json:"trace,omitempty"`
	// grants is set in a draft, on the relationship with a data asset.
	grants fact.Direction
}

func (e Edge) joinsSame(other Edge) bool { return e.From == other.From && e.To == other.To }

// An Unknown is a call to a host that is no node.
type Unknown struct {
	From string `json:"from"`
	Host string `json:"host"`
	Place
	Client fact.Client `json:"-"`
}

// An Unresolved is a call that goes somewhere the repository does not say.
type Unresolved struct {
	From string `json:"from"`
	Place
}

// An Unused is a declared relationship with no code behind it.
type Unused struct {
	Relationship string `json:"relationship_id"`
	From         string `json:"from"`
	To           string `json:"to"`
	Place
}

// GraphOf binds the calls in a snapshot of a whole tree, which must have a policy.
func GraphOf(s *fact.Snapshot) *Graph {
	index := policy.NewIndex(s.Base.Policy, s.Repo)
	calls := rules.Bind(index, s.Head.Endpoints)
	slices.SortStableFunc(calls, bestFirst)
	uses := rules.BindAccesses(index, s.Head.Accesses)
	g := &Graph{Edges: []Edge{}, Accesses: []Access{}, Unknown: []Unknown{}, Unresolved: []Unresolved{}, Unused: unused(index, calls, uses)}
	g.addAccesses(uses)
	for _, call := range calls {
		switch place := placeOf(call.Site); {
		case call.To != "":
			g.Edges = append(g.Edges, Edge{From: call.From, To: call.To, Declared: call.Declared, Place: place, Guess: call.Guess, Trace: call.Trace})
		case call.Host != "":
			g.Unknown = append(g.Unknown, Unknown{call.From, call.Host, place, call.Client})
		default:
			g.Unresolved = append(g.Unresolved, Unresolved{call.From, place})
		}
	}
	g.Edges = slices.CompactFunc(g.Edges, Edge.joinsSame)
	g.Unknown = slices.CompactFunc(g.Unknown, func(a, b Unknown) bool { return a.From == b.From && a.Host == b.Host })
	g.addImports(rules.BindImports(index, s.Head.Imports))
	g.Unresolved = slices.Compact(g.Unresolved)
	return g
}

// bestFirst orders calls by their ends, and for each pair puts a sure one first.
func bestFirst(a, b rules.Edge) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Target(), b.Target()), cmp.Compare(doubt(a.Guess), doubt(b.Guess)),
		cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
}

func doubt(isGuess bool) int {
	if isGuess {
		return 1
	}
	return 0
}

func unused(index *policy.Index, calls []rules.Edge, uses []rules.AssetUse) []Unused {
	used := map[[2]string]bool{}
	for _, use := range uses {
		for _, r := range use.Grants {
			used[[2]string{r.ID, r.To}] = used[[2]string{r.ID, r.To}] || r.Grants(use.Direction)
		}
	}
	for _, call := range calls {
		for _, r := range call.Relationships {
			used[[2]string{r.ID, r.To}] = true
		}
	}
	found := []Unused{}
	for _, r := range index.Policy().Relationships {
		if r.Kind == fact.Connects && !used[[2]string{r.ID, r.To}] && len(index.Roots(r.From)) > 0 {
			found = append(found, Unused{r.ID, r.From, r.To, placeOf(r.Site)})
		}
	}
	return found
}
