package tokens

import "github.com/plumbgate/plumbgate/engine/lang/syntax"

// bracket reads the arguments, elements or fields in the bracket that opens here.
func (r *reader) bracket() (items []*node) {
	opener := r.text[r.peek().start]
	r.inside(context{bracketed: true}, func() { items = r.items(opener) })
	return items
}

// operands reads parentheses that only group, in which = assigns.
func (r *reader) operands() (items []*node) {
	r.inside(context{bracketed: true}, func() { items = r.items(0) })
	return items
}

func (r *reader) items(opener byte) []*node {
	return r.repeat(func() *node { return r.item(opener) }, nil)
}

func (r *reader) item(opener byte) *node {
	start := r.at
	if opener == '{' && r.is(JavaScript) {
		if method := r.with(func(c *context) { c.inType = true }, r.objectMethod); method != nil {
			return r.since(start, method)
		}
		r.at = start
	}
	if key, ok := r.key(opener); ok {
		if r.is(Ruby) && (r.done() || r.sees(",")) {
			return syntax.Keyed(key, r.variable(key))
		}
		return syntax.Keyed(key, r.comprehension(r.expression()))
	}
	if r.is(CSharp) && r.accept("out", "var") && r.wordAt(r.typeEnd(r.at)) {
		r.at = r.typeEnd(r.at)
	}
	n := r.expression()
	switch {
	case n == nil:
		return nil
	case r.accept(":") || r.is(Ruby|PHP|Rust) && r.accept("=>"):
		return r.comprehension(syntax.Pair(n, r.expression()))
	case opener == '{':
		return r.entry(r.comprehension(n))
	}
	return r.comprehension(n)
}

func (r *reader) objectMethod() *node {
	if r.modifiers(); !r.startsBareMethod() || r.startsFunction() {
		return nil
	}
	method := r.method(r.take(), "")
	return syntax.Keyed(method.Text, method)
}

// key reads "name:" or "name =", where that names an argument or a field.
func (r *reader) key(opener byte) (string, bool) {
	start := r.at
	if r.is(C) {
		r.accept(".")
	}
	key := r.path()
	colon := r.sees(":") && !r.is(Python|Lua|PHP) || r.sees(":") && r.is(PHP) && opener == '('
	equals := r.sees("=") && opener != 0 && !r.is(JavaScript|PHP|Ruby|Go)
	if key == "" || !colon && !equals {
		r.at = start
		return "", false
	}
	r.at++
	return key, true
}

// entry finds the key of a field that is written without the usual one.
func (r *reader) entry(n *node) *node {
	switch {
	case n.Is(syntax.Name) && r.is(JavaScript|Rust), r.is(CSharp) && (n.Is(syntax.Name) || n.Is(syntax.Member)):
		if r.is(JavaScript) && r.spelling(r.at-2) == "..." {
			return n
		}
		return syntax.Keyed(n.Text, n)
	case n.Is(syntax.Assign) && n.Kids[0].Is(syntax.Name): // a pattern's default
		return syntax.Keyed(n.Kids[0].Text, syntax.Make(syntax.Fallback, "", n.Kids...))
	case n.Is(syntax.Assign) && n.Kids[0].Is(syntax.List) && len(n.Kids[0].Kids) == 1: // ["key"] = value
		return syntax.Pair(n.Kids[0].Kids[0], n.Kids[1])
	case r.is(CSharp|C) && n.Is(syntax.List) && len(n.Kids) == 2 && n.Kids[0].Is(syntax.String): // {"key", value}
		return syntax.Pair(n.Kids[0], n.Kids[1])
	}
	return n
}

// comprehension reads the loops that follow an element in Python.
func (r *reader) comprehension(element *node) *node {
	if !r.is(Python) || !r.sees("for", "async") {
		return element
	}
	outer := r.context
	r.context.pattern = true // here "if" starts a filter
	clauses := r.repeat(func() *node {
		if r.accept("for", "if", "async") {
			return nil
		}
		return r.clause()
	}, nil)
	r.context = outer
	return syntax.Comprehension(clauses, element)
}
