package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func (r *reader) postfix(start int, n *node) *node {
	for !r.done() && r.goesOn() {
		next := r.suffix(n)
		if next == nil {
			break
		}
		n = r.since(start, next)
	}
	if r.is(Ruby) && n.Is(syntax.Member) && n.Text == "new" {
		return r.since(start, syntax.Make(syntax.Call, "", n))
	}
	return n
}

// suffix reads one access or call on n, or is nil if none follows.
func (r *reader) suffix(n *node) *node {
	switch {
	case r.accessor():
		return r.member(n)
	case r.sees("("):
		return r.invoke(n, "")
	case r.sees("[") && (r.touching(r.at) || !r.is(Ruby|C|CSharp)):
		return syntax.Make(syntax.Index, "", n, syntax.Tuple(r.bracket()))
	case r.sees("<") && r.is(generics):
		return r.generic(n)
	case r.is(Rust) && r.sees("!") && r.token(r.at+1).match > 0:
		r.at++
		return syntax.Expand(n, r.bracket())
	case r.sees("++", "--") && r.sameLine(), r.sees("!") && r.touching(r.at), r.sees("?") && r.touching(r.at) && (r.is(Rust) || r.ahead(1) == "["):
		r.at++
		return n
	case r.sees("{") && !r.context.header && r.sameLine(), r.is(Ruby) && r.sees("do") && !r.context.header:
		return r.braced(n)
	case r.is(Ruby|Groovy|Lua) && r.startsCommand(n), r.is(PHP) && n.Text == "echo" && n.Is(syntax.Symbol):
		return r.command(n)
	}
	return nil
}

func (r *reader) accessor() bool {
	switch r.next() {
	case ".":
		return !r.is(PHP)
	case "?.", "::", "&.", "?->":
		return true
	case "->":
		return r.is(C | PHP)
	case ":":
		return r.is(Lua)
	case "..":
		return r.is(Dart)
	}
	return false
}

func (r *reader) member(n *node) *node {
	r.at++
	if r.sees("#") && r.wordAt(r.at+1) {
		r.at += 2
		return syntax.Make(syntax.Member, r.source(r.at-2, r.at), n)
	}
	switch {
	case r.sees("<"):
		if generic := r.generic(n); generic != nil {
			return generic
		}
		r.skipTypeArguments()
	case r.is(Go) && r.sees("("):
		r.take()
		return n
	case r.is(Rust) && r.accept("await"):
		return n
	}
	if k := r.peek().kind; k != word && k != number {
		return n
	}
	return syntax.Make(syntax.Member, r.name(r.take()), n)
}

// generic reads type arguments after a name, unless the < is a comparison.
func (r *reader) generic(n *node) *node {
	start, end := r.at, r.typeArgumentsEnd(r.at)
	switch after := r.spelling(end); {
	case end == 0:
	case after == "(":
		r.at = end
		return r.invoke(n, r.source(start, end))
	case after == "." || after == "::" || after == ")" || after == "{" && r.is(Kotlin|C):
		r.at = end
		return n
	}
	return nil
}

func (r *reader) invoke(callee *node, typeArguments string) *node {
	start := r.at
	if callee.Is(syntax.Name) && r.is(Java|PHP) && !strings.HasPrefix(r.spelling(start-1), "$") {
		callee.Op = syntax.Symbol
	}
	call := syntax.Make(syntax.Call, typeArguments, callee)
	call.Kids = append(call.Kids, r.bracket()...)
	if r.calls++; r.calls > syntax.MaxCalls {
		r.fail(syntax.ErrTooManyCalls)
	}
	return r.requires(start, call)
}

func (r *reader) requires(arguments int, call *node) *node {
	if !r.is(JavaScript | Ruby | Lua) {
		return call
	}
	return syntax.Requires(r.since(max(arguments-1, 0), call))
}

// braced reads a brace after an operand: a trailing closure, or the fields of a struct.
func (r *reader) braced(n *node) *node {
	if r.is(Go) && n.Is(syntax.Index) {
		n = n.Kids[0] // its type arguments
	}
	named := n.Is(syntax.Name) || n.Is(syntax.Member) || n.Is(syntax.Symbol)
	switch {
	case r.is(braceClosures|Ruby) && n.Is(syntax.Call):
		n.Kids = append(n.Kids, r.blockClosure(nil))
		return r.scoped(n)
	case r.is(braceClosures|Ruby) && named:
		return r.scoped(syntax.Make(syntax.Call, "", n, r.blockClosure(nil)))
	case r.is(Go|Rust) && named:
		return syntax.Make(syntax.New, "", append([]*node{n}, r.bracket()...)...)
	case r.is(Lua) && named:
		return syntax.Make(syntax.Call, "", n, r.primary())
	}
	return nil
}

func (r *reader) scoped(call *node) *node {
	if r.is(Kotlin) {
		return syntax.Scoped(call)
	}
	return call
}

// startsCommand recognises the arguments of a call that has no parentheses.
func (r *reader) startsCommand(callee *node) bool {
	if !callee.Is(syntax.Name) && !callee.Is(syntax.Member) || !r.sameLine() || r.touching(r.at) && !r.is(Lua) {
		return false
	}
	if r.is(Lua) || !r.wordAt(r.at) {
		return r.peek().kind == quote || !r.is(Lua) && (r.peek().kind == number || r.sees("[", "->"))
	}
	return !spell.Among(" if unless while until do end then and or in else rescue as instanceof ", r.next())
}

func (r *reader) command(callee *node) *node {
	start, call := r.at, syntax.Make(syntax.Call, "", callee)
	if r.is(Lua) {
		call.Kids = append(call.Kids, r.string())
		return r.requires(start, call)
	}
	r.with(func(c *context) { c.header = r.is(Ruby) }, func() *node {
		call.Kids = append(call.Kids, r.list(func() *node { return r.item('(') })...)
		return nil
	})
	return r.requires(start, call)
}
