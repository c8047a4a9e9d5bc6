package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

func isAssignment(operator string) bool {
	switch operator {
	case "=", ":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", ".=", "??=", "||=", "&&=", "<<=", "**=":
		return true
	}
	return false
}

// expression is nil if none starts here.
func (r *reader) expression() (n *node) {
	r.nested(func() {
		start := r.at
		if n = r.conditional(); n != nil && isAssignment(r.next()) {
			operator := strings.TrimPrefix(r.take(), ":")
			n = r.since(start, syntax.Make(syntax.Assign, operator, n, r.expression()))
		}
	})
	return n
}

func (r *reader) conditional() *node {
	n := r.binary(1)
	switch {
	case n == nil || !r.goesOn():
	case r.is(Python) && !r.context.pattern && r.accept("if"):
		condition := r.binary(1)
		r.accept("else")
		return syntax.If(condition, n, r.expression())
	case !r.is(Kotlin|Rust|Python|Go) && r.accept("?"):
		then := r.expression()
		r.accept(":")
		return syntax.If(n, then, r.expression())
	}
	return n
}

// goesOn reports whether the next token may continue an expression.
func (r *reader) goesOn() bool {
	return !r.peek().first || r.context.bracketed || !r.is(lineEnds) ||
		!r.is(Python) && r.sees(".", "?.", "&.", "?:", "??", "&&", "||", "?")
}

func (r *reader) binary(minimum int) *node {
	start := r.at
	left := r.unary()
	for left != nil && r.goesOn() {
		if tested, ok := r.typeTest(left); ok {
			left = tested
			continue
		}
		level := r.precedence(r.next())
		if level < minimum {
			break
		}
		operator := r.take()
		for r.sees(">", ">=") && operator[0] == '>' && r.touching(r.at) || operator == "not" && r.sees("in") {
			operator += r.take()
		}
		left = r.since(start, r.operation(left, operator, r.binary(level+1)))
	}
	return left
}

func (r *reader) operation(left *node, operator string, right *node) *node {
	switch {
	case operator == "to", operator == "->":
		return syntax.Infix(left, "to", right)
	case operator == ".." && r.is(Lua):
		operator = "+"
	case operator == "<<" && r.is(Ruby):
		return syntax.Shovel(left, right)
	case operator == "<<" && r.is(C) && left.Is(syntax.Call):
		left.Kids = append(left.Kids, right) // LOG(INFO) << x passes x
		return left
	case operator == "<<" && r.is(C):
		return syntax.Make(syntax.Call, "", left, right)
	}
	return syntax.Make(syntax.Binary, operator, left, right)
}

// typeTest reads "as T", "is T" and the other operators whose right side is no value.
func (r *reader) typeTest(left *node) (*node, bool) {
	switch {
	case !r.wordAt(r.at):
	case r.is(CSharp|Dart|JavaScript|Rust|braceClosures) && r.accept("as", "satisfies"):
		r.accept("?", "!")
		r.at = r.typeEnd(r.at)
		return left, true
	case r.sees("is") && !r.is(Go|JavaScript|Java|Rust|C|endWord), r.sees("instanceof"):
		test := syntax.Make(syntax.Other, r.take(), left)
		r.accept("not", "!")
		if end := r.typeEnd(r.at); r.is(typeFirst) && end > r.at && r.wordAt(end) && r.precedence(r.spelling(end)) == 0 && r.spelling(end) != "when" {
			typ := r.source(r.at, end)
			r.at = end
			return group(r.since(end, declare(r.variable(r.take()), typ, left)), syntax.Make(syntax.Other, test.Text)), true
		}
		test.Kids = append(test.Kids, r.unary())
		return test, true
	case r.is(CSharp|Scala) && r.ahead(1) == "{" && r.accept("switch", "match"):
		return group(left, r.arms()), true
	case r.is(CSharp) && r.ahead(1) == "{" && r.accept("with"):
		return syntax.Make(syntax.Record, "", append([]*node{left}, r.bracket()...)...), true
	}
	return nil, false
}

func (r *reader) unary() (n *node) {
	for r.transparent() {
		r.at++
	}
	start := r.at
	switch {
	case r.sees("!", "-", "+", "~"), r.sees("not") && r.is(Python|CSharp|endWord), r.is(JavaScript) && r.sees("typeof", "void", "delete"):
		operator := r.take()
		r.nested(func() { n = syntax.Make(syntax.Other, operator, r.unary()) })
		return n
	case r.sees("throw") && r.is(CSharp|Kotlin|PHP|Dart|Scala):
		r.at++
		return syntax.Make(syntax.Throw, "", r.expression())
	}
	if closure, ok := r.closure(); ok {
		n = r.since(start, closure)
		if !r.is(Go | JavaScript) {
			return n
		}
	} else if n = r.since(start, r.primary()); n == nil {
		return nil
	}
	return r.postfix(start, n)
}

// transparent reports whether the next token leaves the value after it as it
// is. It passes over all but the last token of a cast.
func (r *reader) transparent() bool {
	switch r.next() {
	case "&", "*", "**", "...", "++", "--", "<-":
		return true
	case "..":
		return r.is(CSharp | Rust)
	case "%", "?", "&&":
		return r.is(Rust)
	case "@":
		return r.is(PHP | C)
	case "await", "async", "yield", "co_await":
		return r.startsOperand(r.at + 1)
	case "ref", "out", "mut", "move", "static", "const", "go", "defer", "try":
		return r.wordAt(r.at+1) && r.precedence(r.ahead(1)) == 0 && !r.is(Python|endWord) || r.is(Rust) && strings.HasPrefix(r.ahead(1), "|")
	case "(":
		if end := r.typeEnd(r.at + 1); r.is(typeFirst|PHP) && end == int(r.peek().match) && end > r.at+1 && r.casts(end) {
			r.at = end
			return true
		}
	}
	return false
}

func (r *reader) casts(closer int) bool {
	switch r.spelling(closer + 1) {
	case "is", "as", "switch", "with", "instanceof", "and", "or", "async", "{", "[":
		return false
	}
	return r.startsOperand(closer+1) && !r.token(closer+1).first
}

func (r *reader) startsOperand(at int) bool {
	k := r.token(at).kind
	return k == word || k == number || k == quote || r.spelling(at) == "(" || r.spelling(at) == "[" || r.spelling(at) == "{"
}
