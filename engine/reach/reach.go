package reach

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Graph holds the queries of reach. It is safe for concurrent use.
type Graph struct {
	*link.Program
	sinks func(r *index.Reader, path string) []link.ID

	edges                        index.Query[edges]
	exits, groupExits, nodeExits index.Query[[]exit]
	commands                     index.Query[[]command]
	loaded                       index.Query[bool]
	booted                       index.Query[[]string]
	nodes                        index.Query[reached]
	// The last two are parts of a node's answer, so that their readers outlast most changes to it.
	paths   index.Query[[]string]
	entered index.Query[[]Sink]
}

// New returns the graph of a program. The function lists the declarations of a
// file whose entries are wanted, and may ask only queries that come before these.
func New(program *link.Program, sinks func(r *index.Reader, path string) []link.ID) *Graph {
	g := &Graph{Program: program, sinks: sinks}
	g.edges.Compute = g.findEdges
	g.exits = index.Query[[]exit]{Compute: g.findExits, Roots: g.ownedSource, Labels: exitLabels}
	g.commands = index.Query[[]command]{Compute: g.findCommands, Roots: g.startingManifests, Labels: commandLabels}
	g.loaded = index.Query[bool]{Compute: g.isLoaded, Roots: g.mayBeLoaded, Labels: bootLabels}
	g.booted.Compute = g.findBooted
	g.nodes = index.Query[reached]{Compute: g.traverse, Always: g.Nodes(), Labels: reachLabels}
	g.groupExits.Compute, g.nodeExits.Compute = g.findGroupExits, g.findNodeExits
	g.paths.Compute = g.findIgnored
	g.entered.Compute = func(r *index.Reader, node string) []Sink { return g.nodes.Ask(r, node).Sinks }
	return g
}

// Queries are the graph's, in order.
func (g *Graph) Queries() []index.AnyQuery {
	return []index.AnyQuery{&g.edges, &g.exits, &g.groupExits, &g.nodeExits, &g.commands, &g.loaded, &g.booted, &g.nodes, &g.paths, &g.entered}
}

// A Mode is how a declaration is reached. The lower is the surer.
type Mode uint8

// The modes.
const (
	Sure    Mode = iota
	Guess        // through a call that only a method's name ties to it
	Foreign      // through the code of another node
	Unreached
)

// reached is all that one node runs outside its own judged code. Each list is sorted.
type reached struct {
	// Paths are of the files in which it reaches anything but through another node.
	Paths                []string
	Sure, Guess, Foreign []link.ID
	Sinks                []Sink
}

func (all *reached) byMode() [Unreached][]link.ID {
	return [...][]link.ID{Sure: all.Sure, Guess: all.Guess, Foreign: all.Foreign}
}

func reachLabel(path string) index.Key { return index.KeyOf("reached", path) }

// modeKeys starts the keys of the versions that say how a node reaches each declaration.
func modeKeys(node string) index.Key { return index.KeyOf("mode", node) }

func reachLabels(node string, all reached) []index.Label {
	labels, keys := make([]index.Label, 0, len(all.Paths)+len(all.Sure)+len(all.Guess)+len(all.Foreign)), modeKeys(node)
	for _, path := range all.Paths {
		labels = append(labels, index.Label{Key: reachLabel(path)})
	}
	for mode, ids := range all.byMode() {
		for _, id := range ids {
			labels = append(labels, index.Label{Key: keys.With(uint64(id)), Version: uint64(mode) + 1})
		}
	}
	return labels
}

// Reaching lists the nodes that run some of a file which is not their own judged code.
func (g *Graph) Reaching(r *index.Reader, path string) []string {
	return g.nodes.Having(r, reachLabel(path))
}

// Runs reports whether a file is a node's own, or has anything that the node reaches.
func (g *Graph) Runs(r *index.Reader, node, path string) bool {
	return g.Owns(node, path) || slices.Contains(g.Reaching(r, path), node)
}

// Mentions lists the judged files that have a word, and that a node runs.
func (g *Graph) Mentions(r *index.Reader, node, word string) []string {
	return slices.DeleteFunc(slices.Clone(g.MentioningIn(r, word, g.OwnersRun(r, node)...)), func(path string) bool { return !g.Runs(r, node, path) })
}

// OwnersRun lists the owners of the files that a node may run: itself, "" for shared code, and
// any whose files its framework loads.
func (g *Graph) OwnersRun(r *index.Reader, node string) []string {
	owners := []string{node, ""}
	for _, path := range g.booted.Ask(r, node) {
		if !slices.Contains(owners, g.Owner(path)) {
			owners = append(owners, g.Owner(path))
		}
	}
	return owners
}

// Owns reports a judged file of a node.
func (g *Graph) Owns(node, path string) bool {
	file := g.Of(path)
	return file.Owner == node && file.IsJudged()
}

// Mode says how a node reaches a declaration, which has a symbol.
func (g *Graph) Mode(r *index.Reader, node, path string, id link.ID, symbol string) Mode {
	if g.Of(path).IsJudged() && g.OwnerAt(path, symbol) == node {
		return Sure
	}
	r.Depend(modeKeys(node).With(uint64(id)))
	all := g.nodes.Peek(r, node)
	for mode, ids := range all.byMode() {
		// What only other nodes' code leads to counts only where it lies in theirs, or beside what the node runs.
		if _, found := slices.BinarySearch(ids, id); found && (Mode(mode) != Foreign || g.Owner(path) != "" || g.Runs(r, node, path)) {
			return Mode(mode)
		}
	}
	return Unreached
}

// Ignored lists the files that the policy exempts, and that a node runs all the same.
func (g *Graph) Ignored(r *index.Reader, node string) []string { return g.paths.Ask(r, node) }

func (g *Graph) findIgnored(r *index.Reader, node string) []string {
	return slices.DeleteFunc(slices.Clone(g.nodes.Ask(r, node).Paths), func(path string) bool { return g.Of(path).IsJudged() })
}

// Sinks lists those that a node reaches outside its own judged code, by path.
func (g *Graph) Sinks(r *index.Reader, node string) []Sink { return g.entered.Ask(r, node) }

// SurelyRun lists the files that a node surely runs some of, besides its own. The answer
// changes often, so no query should ask for it.
func (g *Graph) SurelyRun(r *index.Reader, node string) []string {
	all := g.nodes.Ask(r, node)
	return slices.DeleteFunc(slices.Clone(all.Paths), func(path string) bool {
		_, isSure := slices.BinarySearch(all.Sure, link.Init(path))
		return !isSure
	})
}

// ReachedIn lists the files below a folder that a node runs, and that are not its own judged code.
func (g *Graph) ReachedIn(r *index.Reader, node, folder string) []string {
	return tree.Below(g.nodes.Ask(r, node).Paths, folder)
}
