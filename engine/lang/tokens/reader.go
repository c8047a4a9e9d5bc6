package tokens

import (
	"errors"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

type node = syntax.Node

// ErrTooDeep is returned for code that nests past any real program.
var ErrTooDeep = errors.New("its code is nested too deeply")

// A Region is a stretch of a file's text.
type Region struct {
	Dialect    Dialect
	Text       string
	Start, End int
	// InType is true among the members of a type.
	InType bool
}

// Statements reads a region as statements, and adds its words to tree.
func Statements(tree *syntax.Tree, region Region) (*syntax.Node, error) {
	r := newReader(tree, region)
	return syntax.Make(syntax.Group, "", r.statements()...), r.err
}

// Arguments reads a region as what stands between the parentheses of a call.
func Arguments(tree *syntax.Tree, region Region) ([]*syntax.Node, error) {
	r := newReader(tree, region)
	r.context.bracketed = true
	return r.items('('), r.err
}

type reader struct {
	Dialect
	tree   *syntax.Tree
	text   string
	tokens []token
	// at indexes the next token, and limit the closer of the enclosing bracket.
	at, limit    int
	context      context
	depth, calls int
	err          error
}

// A context is what the enclosing construct means for the code inside it.
type context struct {
	// inType is true among a type's members, and inFunction anywhere in a function.
	inType, inFunction bool
	// bracketed is true where line ends mean nothing.
	bracketed bool
	// header is true before a body, where a brace is not an operand.
	header bool
	// pattern is true before the arrow of a case, which is not a closure's.
	pattern bool
}

// newReader adds the region's words to tree.
func newReader(tree *syntax.Tree, region Region) *reader {
	r := lex(tree, region)
	for _, t := range r.tokens[r.at:] {
		if t.kind == word {
			tree.AddWord(bare(r.text[t.start:t.end]), int(t.start), int(t.end), false)
		}
	}
	return r
}

func lex(tree *syntax.Tree, region Region) *reader {
	l := &lexer{Dialect: region.Dialect, text: region.Text[:region.End], at: region.Start, newLine: true}
	l.tokens = make([]token, 0, (region.End-region.Start)/6)
	if l.is(PHP) && l.at == 0 {
		l.markup()
	}
	l.code("")
	r := &reader{Dialect: l.Dialect, tree: tree, text: l.text, tokens: l.tokens, limit: len(l.tokens)}
	r.context.inType = region.InType
	if l.tooDeep {
		r.fail(ErrTooDeep)
	} else if l.words > syntax.MaxWords {
		r.fail(syntax.ErrTooLong)
	}
	return r
}

// bare is a name without its sigil.
func bare(name string) string { return strings.TrimLeft(name, "$@") }

// name is a word without the sigil that is no part of a name in this language.
func (r *reader) name(spelling string) string {
	if r.is(PHP | CSharp) {
		return bare(spelling)
	}
	return spelling
}

// fail gives up: with no tokens left, every loop ends.
func (r *reader) fail(cause error) { r.err, r.at = cause, len(r.tokens) }

func (r *reader) done() bool { return r.at >= r.limit }

// token is the one at an index, or the zero token beyond the enclosing bracket.
func (r *reader) token(at int) token {
	if at >= r.limit {
		return token{}
	}
	return r.tokens[at]
}

func (r *reader) peek() token { return r.token(r.at) }

// spelling is the text of a word, a number or a mark.
func (r *reader) spelling(at int) string {
	if t := r.token(at); t.kind <= mark {
		return r.text[t.start:t.end]
	}
	return ""
}

func (r *reader) next() string         { return r.spelling(r.at) }
func (r *reader) ahead(n int) string   { return r.spelling(r.at + n) }
func (r *reader) wordAt(at int) bool   { return r.token(at).kind == word }
func (r *reader) sameLine() bool       { return !r.done() && !r.peek().first }
func (r *reader) touching(at int) bool { return at > 0 && r.token(at).start == r.token(at-1).end }

func (r *reader) sees(spellings ...string) bool { return slices.Contains(spellings, r.next()) }

func (r *reader) accept(spellings ...string) bool {
	seen := r.sees(spellings...)
	if seen {
		r.at++
	}
	return seen
}

// take consumes the next token, or the whole of the bracket that it opens.
func (r *reader) take() string {
	spelling := r.next()
	if !r.done() {
		r.at = r.after(r.at)
	}
	return spelling
}

// after indexes what follows a token and any bracket that it opens.
func (r *reader) after(at int) int { return max(at, int(r.token(at).match)) + 1 }

// source is the text of the tokens from one index up to another.
func (r *reader) source(from, to int) string {
	if to = min(to, len(r.tokens)); to <= from {
		return ""
	}
	return r.text[r.tokens[from].start:max(r.tokens[from].start, r.tokens[to-1].end)]
}

// since gives a node the span of the tokens read since an index.
func (r *reader) since(from int, n *node) *node {
	if to := min(r.at, len(r.tokens)); n != nil && from < to {
		n.At(int(r.tokens[from].start), int(max(r.tokens[from].end, r.tokens[to-1].end)))
	}
	return n
}

// column is how far a token is indented.
func (r *reader) column(at int) int { return syntax.Indentation(r.text, int(r.token(at).start)) }

// inside reads the contents of the bracket that opens here.
func (r *reader) inside(c context, read func()) {
	end, closed := r.closing()
	limit, outer := r.limit, r.context
	r.at, r.limit, r.context = r.at+1, end, c
	r.context.inFunction = c.inFunction || outer.inFunction && !c.inType
	r.nested(read)
	r.limit, r.context = limit, outer
	if r.at = max(r.at, end); closed {
		r.at = max(r.at, end+1)
	}
}

// closing finds where a bracket ends. One that is never closed ends with its
// statement, as its writer most likely meant.
func (r *reader) closing() (end int, closed bool) {
	if match := int(r.peek().match); match > 0 && match < r.limit {
		return match, true
	}
	brace, indent := r.next() == "{", r.column(r.at)
	for end = r.at + 1; end < min(r.at+lookahead, r.limit); end = r.after(end) {
		if !brace && r.spelling(end) == ";" || r.token(end).first && r.column(end) <= indent {
			return end, false
		}
	}
	return r.limit, false
}

func (r *reader) nested(read func()) {
	if r.depth++; r.depth > maxNesting {
		r.fail(ErrTooDeep)
	} else {
		read()
	}
	r.depth--
}

// with reads under a changed context.
func (r *reader) with(change func(*context), read func() *node) *node {
	outer := r.context
	change(&r.context)
	defer func() { r.context = outer }()
	return read()
}

// repeat reads nodes until stop says so. A token that starts none is passed over.
func (r *reader) repeat(read func() *node, stop func() bool) (nodes []*node) {
	for !r.done() && (stop == nil || !stop()) {
		before := r.at
		if n := read(); n != nil {
			nodes = append(nodes, n)
		}
		if r.at == before {
			r.at++
		}
	}
	return nodes
}

func group(kids ...*node) *node { return syntax.Make(syntax.Group, "", kids...) }
func block(kids ...*node) *node { return syntax.Make(syntax.Block, "", kids...) }
