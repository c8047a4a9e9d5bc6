package lang

import (
	"cmp"
	"iter"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/lang/sitter"
	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/lang/tokens"
	"github.com/plumbgate/plumbgate/engine/summary"
)

type (
	node = sitter.Node
	// A reader lowers one kind of node. It returns nil for one that says nothing.
	reader func(w *walker, n node) *syntax.Node
	// A table gives the reader of each kind of node; a key may list several.
	// A kind that it leaves out is read by [operands].
	table map[string]reader
)

// compiled is a table, indexed by one grammar's symbols.
type compiled struct {
	once        sync.Once
	readers     []reader
	identifiers []bool
}

var tables [sitter.Grammars]compiled

func compile(grammar sitter.Grammar, kinds func() table) *compiled {
	c := &tables[grammar]
	c.once.Do(func() {
		byKind := table{}
		for names, read := range kinds() {
			for kind := range strings.FieldsSeq(names) {
				byKind[kind] = read
			}
		}
		for _, kind := range grammar.Kinds() {
			c.readers = append(c.readers, byKind[kind])
			c.identifiers = append(c.identifiers, isIdentifier(kind))
		}
	})
	return c
}

func isIdentifier(kind string) bool {
	return strings.Contains(kind, "identifier") || strings.HasSuffix(kind, "_variable") ||
		kind == "name" || kind == "constant" || kind == "hash_key_symbol"
}

// A walker lowers the tree of one file.
type walker struct {
	syntax.Tree
	*compiled
	source  *sitter.Tree
	text    string
	dialect tokens.Dialect
	// err is the token reader's, on any region that it was given.
	err error
	// reread counts the bytes that the token reader has been given.
	reread int
	// mended counts the parse errors that rereading has dealt with.
	mended int
	// astray is true once the tree is known to be wrong beyond mending.
	astray bool
	// fallible is true in a Go function that returns a value and an error.
	fallible bool
	// result is the name of a Go function's first result, which a bare return gives.
	result node
	// heredocs gives the body of each Ruby heredoc, once one is met.
	heredocs map[node]node
}

// file lowers the whole tree. It reports false if too little of it parsed.
func (w *walker) file() bool {
	w.Words = make([]summary.Word, 0, len(w.text)/12)
	for leaf := range w.source.Leaves() {
		if w.identifiers[leaf.Symbol()] {
			w.AddWord(strings.TrimLeft(leaf.Text(), "@$#"), leaf.Start(), leaf.End(), false)
		}
	}
	w.Root = w.read(w.source.Root())
	return w.mended == w.source.Root().Errors() && !w.overread() && !w.astray
}

// overread is true once errors within errors have had the text read too often.
func (w *walker) overread() bool { return w.reread > 4*len(w.text) }

func (w *walker) region(start, end int) tokens.Region {
	if w.reread += end - start; w.overread() {
		end = start
	}
	return tokens.Region{Dialect: w.dialect, Text: w.text, Start: start, End: end}
}

// byTokens reads statements that the grammar could not.
func (w *walker) byTokens(start, end int, inType bool) *syntax.Node {
	region := w.region(start, end)
	region.InType = inType
	lowered, err := tokens.Statements(&w.Tree, region)
	w.err = cmp.Or(w.err, err)
	return lowered
}

func (w *walker) read(n node) *syntax.Node {
	if !n.Named() || n.Start() == n.End() { // the grammar makes up what is missing
		return nil
	}
	if read := w.readers[n.Symbol()]; read != nil {
		return place(read(w, n), n)
	}
	return operands(w, n)
}

// place gives a lowered node the span of its source.
func place(lowered *syntax.Node, n node) *syntax.Node {
	if lowered == nil {
		return nil
	}
	return lowered.At(n.Start(), n.End())
}

func (w *walker) field(n node, role string) *syntax.Node { return w.read(n.Field(role)) }

// each reads nodes, and leaves out those that say nothing.
func (w *walker) each(nodes iter.Seq[node]) (lowered []*syntax.Node) {
	for n := range nodes {
		if kid := w.read(n); kid != nil {
			lowered = append(lowered, kid)
		}
	}
	return lowered
}

func (w *walker) kids(n node) []*syntax.Node { return w.each(n.Kids()) }

// ofKind reads the children of any of the kinds.
func (w *walker) ofKind(n node, kinds ...string) (lowered []*syntax.Node) {
	for kid := range n.Kids() {
		for _, kind := range kinds {
			if kid.Kind() == kind {
				lowered = appendSome(lowered, w.read(kid))
			}
		}
	}
	return lowered
}

// except reads the children that have none of the roles.
func (w *walker) except(n node, roles ...string) (lowered []*syntax.Node) {
kids:
	for kid := range n.Kids() {
		for _, role := range roles {
			if kid.Role() == role {
				continue kids
			}
		}
		lowered = appendSome(lowered, w.read(kid))
	}
	return lowered
}

func appendSome(nodes []*syntax.Node, n *syntax.Node) []*syntax.Node {
	if n == nil {
		return nodes
	}
	return append(nodes, n)
}

// texts is the source of each of n's children.
func texts(n node) (written []string) {
	for kid := range n.Kids() {
		written = append(written, kid.Text())
	}
	return written
}
