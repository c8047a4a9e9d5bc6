package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func declare(target *node, typ string, value *node) *node {
	if value.Is(syntax.New) && value.Kids[0] == nil { // new(), of the declared type
		*value = *syntax.Construct(typ, value.Kids[1:]).At(value.Start, value.End)
	}
	n := syntax.Make(syntax.Declare, "", target, value)
	n.Decl = &syntax.Decl{Type: typ}
	return n
}

// keywordDeclaration reads a declaration that starts with a word such as
// "class", "func" or "let", if one starts here.
func (r *reader) keywordDeclaration() (*node, bool) {
	if !r.wordAt(r.at) {
		return nil, false
	}
	keyword, indent := r.next(), r.column(r.at)
	switch {
	case keyword == "object" && r.spelling(max(r.at-1, 0)) == "companion" && r.ahead(1) == "{":
		r.at++
		return group(r.braces(context{inType: true})...), true
	case r.startsType():
		r.at++
		return r.typeDeclaration(keyword, indent), true
	case r.startsFunction() && (r.wordAt(r.at+1) || r.is(Go) && r.wordAt(r.after(r.at+1)) && !r.context.inFunction):
		r.at++
		return r.keywordFunction(indent), true
	case keyword == "type" && r.is(Go) && r.wordAt(r.at+1):
		return r.goType(), true
	case keyword == "global" && r.is(Python|PHP) && r.wordAt(r.at+1):
		r.at++
		return group(r.list(func() *node { return syntax.Make(syntax.Outer, bare(r.take())) })...), true
	case r.context.inType && r.is(CSharp|Swift) && r.sees("get", "set", "init", "add", "remove") && !r.wordAt(r.at+1) && r.ahead(1) != "(":
		r.at++
		return r.functionBody(function(keyword, nil), indent), true
	}
	return r.variables()
}

func (r *reader) startsType() bool {
	if !r.wordAt(r.at+1) && (!r.sees("object", "impl", "class") || r.ahead(1) != "{" && r.ahead(1) != "<") {
		return false
	}
	switch r.next() {
	case "class":
		return !r.is(Go|Lua) && (!r.is(Swift) || r.ahead(1) != "func" && r.ahead(1) != "var")
	case "struct", "union":
		return r.is(CSharp|Rust|Swift) || r.is(C) && (r.ahead(2) == "{" || r.ahead(2) == ":")
	case "interface", "enum":
		return !r.is(Go | Python | endWord)
	case "record":
		return r.is(CSharp | Java)
	case "object":
		return r.is(Kotlin | Scala)
	case "trait":
		return r.is(Rust | Scala | PHP | Groovy)
	case "impl":
		return r.is(Rust)
	case "extension", "protocol", "actor", "mixin":
		return r.is(Swift | Dart)
	case "module":
		return r.is(Ruby)
	case "case":
		return r.is(Scala) && r.ahead(1) == "class"
	}
	return false
}

func (r *reader) goType() *node {
	r.at++
	t := &node{Op: syntax.Type, Text: r.take(), Decl: &syntax.Decl{}}
	for r.sameLine() && !r.sees("{") {
		r.take()
	}
	if r.sees("{") {
		r.inside(context{inType: true}, func() { t.Kids = r.repeat(func() *node { return r.goField(t) }, nil) })
	}
	return t
}

func (r *reader) goField(t *node) *node {
	start := r.at
	name := r.take()
	for r.sameLine() && r.peek().kind != quote {
		r.take()
	}
	if name == "*" || r.at == start+1 || r.spelling(start+1) == "." {
		t.Decl.Bases = append(t.Decl.Bases, r.source(start, r.at))
		return nil
	}
	declared := r.since(start, declare(r.variable(name), r.source(start+1, r.at), nil))
	if r.peek().kind == quote {
		return syntax.Annotate(declared, syntax.GoTags(r.string()))
	}
	return declared
}

// variables reads a declaration that starts with "var" or the like.
func (r *reader) variables() (*node, bool) {
	keyword := r.next()
	switch {
	case keyword == "var" && !r.is(Python|Rust|endWord), keyword == "val" && r.is(Kotlin|Scala),
		keyword == "let" && r.is(JavaScript|Rust|Swift), keyword == "const" && r.is(JavaScript|Go|Rust|PHP|Dart),
		keyword == "local" && r.is(Lua), keyword == "def" && r.is(Groovy), keyword == "final" && r.is(Dart):
		r.at++
	default:
		return nil, false
	}
	if r.is(Lua) && r.sees("function") {
		return r.keywordDeclaration()
	}
	if r.is(Go) && r.sees("(") {
		var specs []*node
		r.inside(context{}, func() { specs = r.repeat(r.goSpec, nil) })
		return group(specs...), true
	}
	if r.is(Go | Lua) {
		return r.goSpec(), true
	}
	return group(r.list(func() *node {
		declared := r.declarator("")
		if keyword == "var" && r.is(JavaScript) {
			declared.Text = syntax.Hoisted
		}
		return syntax.Required(declared)
	})...), true
}

// goSpec reads "a, b T = c, d".
func (r *reader) goSpec() *node {
	start := r.at
	targets, typ := r.list(func() *node { return r.variable(r.take()) }), ""
	if r.is(Go) && r.sameLine() {
		typ = r.colonType()
	}
	var values []*node
	if r.accept("=") {
		values = r.list(r.expression)
	}
	target, value := r.sides(targets, values)
	return syntax.Required(r.since(start, declare(target, typ, value)))
}

// declarator reads a name or a pattern, and any type and value that follow it.
func (r *reader) declarator(typ string) *node {
	for r.sees("mut", "*", "&") {
		r.at++
	}
	start := r.at
	var target *node
	if r.is(Rust) && r.wordAt(r.at) && r.ahead(1) == "(" {
		r.at++ // Some(x)
	}
	if r.wordAt(r.at) {
		target = r.variable(r.take())
	} else {
		target = r.primary()
	}
	if r.is(C) && r.sees("[") {
		r.take()
	}
	if r.accept("?", "!"); !r.is(typeFirst) && r.accept(":") {
		typ = r.colonType()
	}
	return r.since(start, declare(target, typ, r.initializer()))
}

func (r *reader) initializer() *node {
	switch {
	case r.accept("="):
		return r.expression()
	case r.is(Kotlin) && r.accept("by"):
		return syntax.Lazily(r.expression())
	case r.is(Kotlin) && r.sees("get") && r.ahead(3) == "=":
		r.at += 4
		return r.expression()
	}
	return nil
}

// typedDeclaration reads a declaration that no keyword announces, if one
// starts here: "Type name", or a member of a class.
func (r *reader) typedDeclaration() (*node, bool) {
	start := r.at
	if r.startsBareMethod() {
		return r.method(r.path(), ""), true
	}
	if r.context.inType && r.is(JavaScript|PHP|Rust) {
		return r.field()
	}
	if !r.is(typeFirst) {
		return nil, false
	}
	if r.is(Java|Groovy) || r.accept("template") {
		r.skipTypeArguments()
	}
	for r.is(C) && r.wordAt(r.at+1) && r.sees("struct", "long", "short", "signed") && r.ahead(2) != "=" {
		r.at++
	}
	from, end := r.at, r.typeEnd(r.at)
	if end == from || !r.wordAt(end) || r.is(Groovy) && (r.token(end).first || r.sees("print", "println")) {
		return nil, false
	}
	if r.at = end; r.is(Dart) && r.sees("get", "set") && r.wordAt(r.at+1) {
		r.at++
	}
	return r.named(start, r.source(from, end))
}

// named reads what follows the type of a declaration, if this is one.
func (r *reader) named(start int, typ string) (*node, bool) {
	named := r.at
	name := r.path()
	r.skipTypeArguments()
	switch {
	case r.is(C) && r.sees("(", "{") && r.at == named+1 && !r.token(named).first && r.constructs():
		made := r.since(start, syntax.Construct(typ, r.bracket()))
		return declare(r.variable(name), typ, made), true
	case r.sees("(") && r.declaresMethod():
		return r.method(name, typ), true
	case r.context.inType && r.sees("{", "=>"):
		return r.property(start, name, typ), true
	case r.sees("=", ";", ",", "[") || r.done() || r.peek().first && r.is(Groovy):
		r.at = named
		return group(r.list(func() *node { return r.declarator(typ) })...), true
	}
	return nil, false
}

// declaresMethod tells "T name(...)" from a stray word before a call, which
// has no body and stands where no signature could.
func (r *reader) declaresMethod() bool {
	if r.context.inType && !r.is(Groovy) || r.is(C) && !r.context.inFunction {
		return true
	}
	return spell.Among(" { => async where throws ", r.spelling(r.after(r.at)))
}

// constructs tells the variable in "T name(x);" from a function's prototype.
func (r *reader) constructs() bool {
	return r.sees("{") || r.spelling(r.after(r.at)) == ";" && (r.context.inFunction || r.token(r.at+1).kind == quote)
}

// property reads one of C#'s, whose value is its initializer or its expression.
func (r *reader) property(start int, name, typ string) *node {
	if r.accept("=>") {
		return declare(r.variable(name), typ, r.expression())
	}
	var value *node
	var accessors []*node
	for _, accessor := range r.braces(context{inType: true}) {
		switch {
		case accessor.Is(syntax.Func) && accessor.Text == "get" && accessor.Decl.Yields:
			value = accessor.Kids[0]
		case accessor.Is(syntax.Func) && len(accessor.Kids) == 0:
		default:
			accessor.Text = name
			accessors = append(accessors, accessor)
		}
	}
	if initial := r.initializer(); initial != nil {
		accessors, value = append(accessors, value), initial
	}
	return group(append([]*node{r.since(start, declare(r.variable(name), typ, value))}, accessors...)...)
}

// field reads a member of a class in the languages that put its type last or
// before a sigil.
func (r *reader) field() (*node, bool) {
	typ := ""
	if r.accept("#", "?"); r.is(PHP) && !strings.HasPrefix(r.next(), "$") {
		typ = r.take()
	}
	if !r.wordAt(r.at) || !spell.Among(" = : ; ? ! ", r.ahead(1)) {
		return nil, false
	}
	return r.declarator(typ), true
}
