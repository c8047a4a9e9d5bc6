package tokens

import "github.com/plumbgate/plumbgate/engine/lang/syntax"

// lookahead bounds each search through the tokens ahead, which keeps reading linear.
const lookahead = 96

// typeEnd indexes the token after the type that starts at an index, as typeFirst
// languages write one. It is that same index if none starts there.
func (r *reader) typeEnd(start int) int {
	at := start
	switch {
	case r.is(CSharp) && r.spelling(at) == "(" && r.tupleType(at):
		at = r.after(at)
	case r.wordAt(at) && !notAType(r.spelling(at)):
		for at++; at < start+lookahead; at += 2 {
			at = max(at, r.typeArgumentsEnd(at))
			if joint := r.spelling(at); joint != "." && joint != "::" || !r.wordAt(at+1) {
				break
			}
		}
	default:
		return start
	}
	for at < start+lookahead && r.typeSuffix(at) {
		at = r.after(at)
	}
	return at
}

func (r *reader) typeSuffix(at int) bool {
	switch r.spelling(at) {
	case "?":
		return r.touching(at)
	case "*", "**", "&", "&&", "const":
		return r.is(C)
	case "[":
		return r.spelling(at+1) == "]" || r.spelling(at+1) == ","
	}
	return false
}

func (r *reader) tupleType(at int) bool {
	if !r.wordAt(at + 1) {
		return false
	}
	end := r.typeEnd(at + 1)
	return r.spelling(end) == "," || r.wordAt(end) && r.spelling(end+1) == ","
}

func notAType(word string) bool {
	switch word {
	case "return", "new", "await", "throw", "else", "case", "yield", "goto", "delete", "assert", "in", "is", "as", "not", "from", "co_await":
		return true
	}
	return false
}

// typeArgumentsEnd indexes the token after <A, B>, or is 0 if there is no such thing.
func (r *reader) typeArgumentsEnd(start int) int {
	depth := 0
	for at := start; at < min(start+lookahead, r.limit); at++ {
		switch spelling := r.spelling(at); {
		case spelling == "<":
			depth++
		case depth == 0:
			return 0
		case spelling == ">":
			if depth--; depth == 0 {
				return at + 1
			}
		case spelling == "(" && r.wordAt(at-1) && !r.is(C), !r.wordAt(at) && !inTypeArguments(spelling) && r.token(at).kind != number:
			return 0
		}
	}
	return 0
}

func (r *reader) skipTypeArguments() { r.at = max(r.at, r.typeArgumentsEnd(r.at)) }

func inTypeArguments(mark string) bool {
	switch mark {
	case ",", ".", "::", "?", "*", "&", "[", "]", "(", ")", "|", ":", "'":
		return true
	}
	return false
}

// colonType reads a type that follows a name, whose end is known only by what
// comes next.
func (r *reader) colonType() string {
	start, depth := r.at, 0
	for ; !r.done() && r.at < start+lookahead*4 && (r.at == start || depth > 0 || r.sameLine()); r.take() {
		switch {
		case r.sees("<"):
			depth++
		case r.sees(">") && depth > 0:
			depth--
		case r.sees("=", ";"), depth == 0 && r.sees(",", "=>", ":", ">", "by", "where", "get"), r.sees("{") && (r.at > start || !r.is(JavaScript)):
			return r.source(start, r.at)
		}
	}
	return r.source(start, r.at)
}

// typeDeclaration reads a class or the like, from just after its keyword.
func (r *reader) typeDeclaration(keyword string, indent int) *node {
	isData := keyword == "record" || keyword == "case" || r.at > 1 && r.spelling(r.at-2) == "data"
	r.accept("class", "struct") // after "case", "enum" or "record"
	t := &node{Op: syntax.Type, Decl: &syntax.Decl{Data: isData}}
	if !r.sees("extends", "implements", "{") {
		r.skipTypeArguments()
		t.Text, _ = syntax.SplitType(r.path())
	}
	r.skipTypeArguments()
	if r.accept("constructor"); r.sees("(") && !r.is(Python) {
		t.Decl.Params = r.parameters()
		for _, param := range t.Decl.Params {
			param.Decl.Property = true
		}
	}
	r.bases(t)
	switch {
	case r.is(Python | Ruby):
		t.Kids = append(t.Kids, r.with(func(c *context) { c.inType = true }, func() *node { return group(r.body(indent).Kids...) }), r.end())
	case r.sees("{") && keyword == "enum" && !r.is(Java|Kotlin|Swift|Dart):
		t.Kids = r.bracket()
	case r.sees("{"):
		t.Kids = append(t.Kids, r.braces(context{inType: true})...)
	}
	if keyword == "impl" || keyword == "extension" {
		owner := t.Text
		if bases := t.Decl.Bases; r.is(Rust) && len(bases) > 0 {
			owner = bases[len(bases)-1] // impl Trait for Owner
		}
		return syntax.Own(group(t.Kids...), owner)
	}
	return t
}

// bases reads up to the body of a type, noting what it extends.
func (r *reader) bases(t *node) {
	if r.is(Python) && r.sees("(") {
		r.inside(context{}, func() { r.bases(t) })
		return
	}
	constraints := false
	for start := r.at; !r.done() && !r.sees("{", ";") && r.at < start+lookahead*4; {
		if r.is(Python) && r.sees(":") || r.peek().first && r.is(lineEnds) && !r.sees(":", "extends", "with") && r.spelling(r.at-1) != "," {
			return
		}
		constraints = constraints || r.sees("where", "permits")
		if end := r.typeEnd(r.at); end == r.at || constraints || r.modifier(r.next()) || r.sees("extends", "implements", "with", "for") {
			r.take()
		} else {
			r.base(t, end)
		}
	}
}

// base reads one type that ends at an index, with any call of its constructor.
func (r *reader) base(t *node, end int) {
	from := r.at
	if r.at = end; r.accept("=") { // Python's metaclass=M
		r.path()
		return
	}
	name := r.source(from, end)
	t.Decl.Bases = append(t.Decl.Bases, name)
	if r.sees("(") {
		t.Kids = append(t.Kids, r.since(from, syntax.Construct(name, r.bracket())))
	}
}
