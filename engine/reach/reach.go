package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
)

// A Graph holds the queries of reach. It is safe for concurrent use.
type Graph struct {
	*link.Program
	sinks func(r *index.Reader, path string) []link.ID

	edges    index.Query[edges]
	exits    index.Query[[]exit]
	commands index.Query[[]command]
	nodes    index.Query[reached]
	// The last three are parts of a node's answer, so that their readers outlast most changes to it.
	files   index.Query[File]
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
	g.nodes = index.Query[reached]{Compute: g.traverse, Roots: func([]string) []string { return g.Nodes() }, Labels: reachLabels}
	g.files.Compute = g.findFile
	g.paths.Compute = g.findIgnored
	g.entered.Compute = func(r *index.Reader, node string) []Sink { return g.nodes.Ask(r, node).Sinks }
	return g
}

// Queries are the graph's, in order.
func (g *Graph) Queries() []index.AnyQuery {
	return []index.AnyQuery{&g.edges, &g.exits, &g.commands, &g.nodes, &g.files, &g.paths, &g.entered}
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

// reached is all that one node runs outside its own judged code.
type reached struct {
	Files []File
	Sinks []Sink
}

// A File is what a node reaches of one file.
type File struct {
	Path string
	// IDs are those of the declarations in each mode, sorted.
	Sure, Guess, Foreign []link.ID
}

// A Sink is a reached declaration, with the places where the node's own code enters the way to it.
type Sink struct {
	Path    string
	ID      link.ID
	Mode    Mode
	Entries []Entry
}

// An Entry is the references of one of a node's files to one declaration or slot.
// For a file that a manifest starts, it is that manifest, and To is zero.
type Entry struct {
	Path string
	To   link.ID
	// Via are the declarations from there to the sink, less the sink.
	Via []Declaration
}

// A Declaration is named by its file and symbol.
type Declaration struct{ Path, Symbol string }

func reachLabel(path string) index.Key { return index.KeyOf("reached", path) }

func reachLabels(_ string, all reached) (labels []index.Label) {
	for _, file := range all.Files {
		if len(file.Sure)+len(file.Guess) > 0 {
			labels = append(labels, index.Label{Key: reachLabel(file.Path)})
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
	if g.Owner(path) == "" && !slices.Contains(g.Reaching(r, path), node) {
		return Unreached
	}
	file := g.files.Ask(r, node+"\x00"+path)
	for mode, ids := range [...][]link.ID{Sure: file.Sure, Guess: file.Guess, Foreign: file.Foreign} {
		if _, found := slices.BinarySearch(ids, id); found {
			return Mode(mode)
		}
	}
	return Unreached
}

func (g *Graph) findFile(r *index.Reader, key string) File {
	node, path, _ := strings.Cut(key, "\x00")
	files := g.nodes.Ask(r, node).Files
	if at, found := slices.BinarySearchFunc(files, path, func(f File, path string) int { return cmp.Compare(f.Path, path) }); found {
		return files[at]
	}
	return File{}
}

// Ignored lists the files that the policy exempts, and that a node runs all the same.
func (g *Graph) Ignored(r *index.Reader, node string) []string { return g.paths.Ask(r, node) }

func (g *Graph) findIgnored(r *index.Reader, node string) (paths []string) {
	for _, file := range g.nodes.Ask(r, node).Files {
		if !g.Of(file.Path).IsJudged() && len(file.Sure)+len(file.Guess) > 0 {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// Sinks lists those that a node reaches outside its own judged code, by path.
func (g *Graph) Sinks(r *index.Reader, node string) []Sink { return g.entered.Ask(r, node) }

// Files lists all that a node reaches. The answer changes often, so no query should ask for it.
func (g *Graph) Files(r *index.Reader, node string) []File { return g.nodes.Ask(r, node).Files }
