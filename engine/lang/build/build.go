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
	// lines holds the offset at which each line starts.
	lines []int
	// scope indexes the Scope being read.
	scope   int
	frames  []frame
	journal []change
	// arm counts the branches that enclose the node being read.
	arm     int
	depth   int
	tooDeep bool
}

// Code summarises the tree of src.
func Code(tree *syntax.Tree, dialect syntax.Dialect, src []byte) (summary.Code, error) {
	b := &builder{Dialect: dialect, lines: lineStarts(src), frames: []frame{{function: true}}}
	b.Scopes = []summary.Scope{{Span: b.span(&syntax.Node{End: len(src)})}}
	b.value(tree.Root)
	if b.tooDeep {
		return summary.Code{}, ErrTooDeep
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

func (b *builder) span(n *syntax.Node) summary.Span {
	return summary.Span{
		Line:    sort.SearchInts(b.lines, n.Start+1),
		EndLine: sort.SearchInts(b.lines, max(n.End, n.Start+1)),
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
	if n == nil {
		return v
	}
	if b.depth == maxDepth {
		b.tooDeep = true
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
		return b.block(n.Kids)
	case syntax.Branch:
		if n.Text == syntax.Tested {
			b.noteIf(n.Kids)
		}
		return b.branch(n.Kids)
	case syntax.Declare:
		b.declare(n)
	case syntax.Assign:
		return b.assign(n)
	case syntax.Outer:
		b.reachOut(n.Text)
	case syntax.Return:
		for _, kid := range n.Kids {
			b.yield(b.value(kid))
		}
		if scope := &b.Scopes[b.scope]; scope.Exit == 0 && b.arm == b.frames[b.functionFrame()].arm {
			scope.Exit = n.End
		}
	case syntax.Import:
		b.Imports = append(b.Imports, summary.Import{Module: n.Text, Name: n.Key, As: n.Kids[0].Text, Span: b.span(n)})
	case syntax.Package:
		b.Package = cmp.Or(b.Package, n.Text)
	default:
		b.sequence(n.Kids)
	}
	return v
}

func (b *builder) sequence(nodes []*syntax.Node) (last summary.Value) {
	for _, n := range nodes {
		if n != nil {
			last = b.value(n)
		}
	}
	return last
}

func (b *builder) block(nodes []*syntax.Node) summary.Value {
	if b.Implicit {
		return b.sequence(nodes)
	}
	b.push(false)
	defer b.pop()
	return b.sequence(nodes)
}
