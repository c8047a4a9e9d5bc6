// Package build turns a syntax tree into a summary. It resolves each use of a
// variable to the definitions that reach it, so no consumer repeats scoping.
package build

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sort"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxDepth bounds a tree, and so the recursion of all who read its summary.
const maxDepth = 20_000

// ErrTooDeep is returned for a tree that nests past any real program.
var ErrTooDeep = errors.New("its code is nested too deeply")

type builder struct {
	summary.Code
	syntax.Dialect
	src []byte
	// lines holds the offset at which each line starts.
	lines []int
	// scope indexes the Scope being read.
	scope   int
	frames  []frame
	journal []change
	// repeats are the loops and closures that enclose the node being read, outermost first.
	repeats []repeat
	// arm counts the branches that enclose the node being read.
	arm   int
	depth int
	// err is the first limit that was passed. Nothing more is read after it.
	err error
}

// Code summarises the tree of src.
func Code(tree *syntax.Tree, dialect syntax.Dialect, src []byte) (summary.Code, error) {
	b := &builder{Dialect: dialect, src: src, lines: lineStarts(src), frames: []frame{{function: true}}}
	b.Scopes = []summary.Scope{{Span: b.span(&syntax.Node{End: len(src)})}}
	b.run([]*syntax.Node{tree.Root})
	if b.err != nil {
		return summary.Code{}, b.err
	}
	b.Words = b.place(tree.Words)
	return b.Code, nil
}

func lineStarts(src []byte) []int {
	starts := make([]int, 1, len(src)/32+1)
	for start := 0; ; starts = append(starts, start) {
		end := bytes.IndexByte(src[start:], '\n')
		if end < 0 {
			return starts
		}
		start += end + 1
	}
}

// lineAt is the line that holds an offset.
func (b *builder) lineAt(offset int) int { return sort.SearchInts(b.lines, offset+1) }

func (b *builder) span(n *syntax.Node) summary.Span {
	return summary.Span{
		Line:    b.lineAt(n.Start),
		EndLine: b.lineAt(max(n.End-1, n.Start)),
		Start:   n.Start,
		End:     n.End,
	}
}

// place orders words, drops those of a region that was read twice, and gives
// each its line.
func (b *builder) place(words []summary.Word) []summary.Word {
	slices.SortFunc(words, func(x, y summary.Word) int {
		if x.Start != y.Start {
			return int(x.Start - y.Start)
		}
		return int(y.End - x.End)
	})
	words = slices.CompactFunc(words, func(x, y summary.Word) bool { return x.Start == y.Start })
	line := 0
	for i := range words {
		for line < len(b.lines) && b.lines[line] <= int(words[i].Start) {
			line++
		}
		words[i].Line = int32(line)
	}
	return words
}

// value reads any node. A statement has the zero Value, which is Unknown.
func (b *builder) value(n *syntax.Node) (v summary.Value) {
	if n == nil || b.err != nil {
		return v
	}
	if b.depth == maxDepth {
		b.err = ErrTooDeep
		return v
	}
	b.depth++
	if n.Op < syntax.Type {
		v = b.expression(n)
	} else {
		v = b.statement(n)
	}
	b.depth--
	return v
}

func (b *builder) statement(n *syntax.Node) (v summary.Value) {
	switch n.Op {
	case syntax.Type:
		b.declareType(n)
	case syntax.Group:
		return b.sequence(n.Kids)
	case syntax.Block:
		return b.block(n)
	case syntax.Branch:
		if n.Text == syntax.Tested {
			b.noteIf(n.Kids)
		}
		if n.Text == syntax.Repeated {
			defer b.repeat(n.End)()
		}
		return b.branch(n.Kids)
	case syntax.Declare:
		b.declare(n)
	case syntax.Assign:
		return b.assign(n)
	case syntax.Outer:
		b.reachOut(n.Text)
	case syntax.Return:
		b.leave(n)
	case syntax.Import:
		b.Imports = append(b.Imports, summary.Import{Module: n.Text, Name: n.Key, As: n.Kids[0].Text, TypeOnly: n.Decl != nil && n.Decl.TypeOnly, Scope: b.scope, Span: b.span(n)})
	case syntax.Throw:
		for _, kid := range n.Kids {
			b.note(summary.Thrown, kid, b.value(kid))
		}
	case syntax.Package:
		b.Package = cmp.Or(b.Package, n.Text)
	default:
		b.run(n.Kids)
	}
	return v
}

// leave reads a return statement.
func (b *builder) leave(n *syntax.Node) {
	exit := summary.Exit{Scope: b.scope, Value: -1, Span: b.span(n)}
	for _, kid := range n.Kids {
		if v := b.value(kid); !v.IsBlank() {
			exit.Value = len(b.Scopes[b.scope].Returns)
			b.yield(v)
		}
	}
	b.Exits = append(b.Exits, exit)
	if scope := &b.Scopes[b.scope]; scope.Exit == 0 && b.arm == b.frames[b.functionFrame()].arm {
		scope.Exit = n.End
	}
}

// sequence reads statements in turn. Its value is that of the last.
func (b *builder) sequence(nodes []*syntax.Node) (last summary.Value) {
	var previous *syntax.Node
	for i, n := range nodes {
		if n == nil {
			continue
		}
		b.noteCatch(nodes[:i+1])
		if n.Is(syntax.Branch) && n.Text == syntax.Tested {
			b.note(summary.Condition, previous, last)
		} else {
			b.drop(previous, last)
		}
		previous, last = n, b.value(n)
	}
	return last
}

// run reads statements whose last value nothing takes either.
func (b *builder) run(nodes []*syntax.Node) {
	last := b.sequence(nodes)
	if len(nodes) > 0 {
		b.drop(nodes[len(nodes)-1], last)
	}
}

// drop keeps a value that is not used if it names anything: in Ruby, a name may be a call.
func (b *builder) drop(n *syntax.Node, v summary.Value) {
	isKept := n.Is(syntax.Assign) || v.Kind == summary.Result
	if !isKept && (v.Kind == summary.Symbol || len(v.Parts) > 0) {
		b.note(summary.Dropped, n, v)
	}
}

func (b *builder) note(kind summary.StatementKind, n *syntax.Node, v summary.Value) {
	if n != nil && !v.IsBlank() {
		statement := summary.Statement{Kind: kind, Value: v, Scope: b.scope, Span: b.span(n)}
		if kind == summary.Condition {
			statement.If = len(b.Ifs) // its arms are read next
		}
		b.Statements = append(b.Statements, statement)
	}
}

func (b *builder) block(n *syntax.Node) summary.Value {
	if !b.Implicit || n.Text == syntax.Confined {
		b.push(false)
		defer b.pop()
	}
	return b.sequence(n.Kids)
}
