package tokens

import "github.com/plumbgate/plumbgate/engine/lang/syntax"

func (r *reader) statements() []*node { return r.repeat(r.statement, nil) }

// braces reads the statements in the bracket that opens here.
func (r *reader) braces(c context) (statements []*node) {
	r.inside(c, func() { statements = r.statements() })
	return statements
}

func (r *reader) statement() (n *node) {
	r.nested(func() {
		annotations := r.annotations()
		start := r.at
		r.modifiers()
		annotations = append(annotations, r.annotations()...)
		r.modifiers()
		n = r.modified(r.since(start, r.bareStatement()))
		n = syntax.Annotate(n, annotations)
		r.accept(";")
	})
	return n
}

func (r *reader) bareStatement() *node {
	switch {
	case r.is(Terraform):
		return r.terraform()
	case r.peek().kind == hole:
		return r.directive()
	case r.sees("{") && !r.is(Python|endWord):
		return block(r.braces(context{})...)
	case r.is(Python) && r.peek().kind == quote && r.docstring():
		return nil
	}
	for _, read := range [...]func(*reader) (*node, bool){
		(*reader).imports, (*reader).keywordDeclaration, (*reader).control, (*reader).typedDeclaration,
	} {
		start := r.at
		if n, ok := read(r); ok {
			return n
		}
		r.at = start
	}
	return r.simpleStatement()
}

// docstring passes over a string that stands alone and interpolates nothing.
func (r *reader) docstring() bool {
	end := r.after(r.at)
	if end > r.at+3 || end < r.limit && !r.token(end).first {
		return false
	}
	r.at = end
	return true
}

// simpleStatement reads an expression, or an assignment of several values.
func (r *reader) simpleStatement() *node {
	if !r.is(Go | Python | endWord) {
		return r.expression()
	}
	targets := r.list(r.conditional)
	if r.is(Python) && len(targets) == 1 && !r.context.header && r.accept(":") {
		typ := r.colonType()
		return declare(targets[0], typ, r.initializer())
	}
	if !isAssignment(r.next()) {
		return group(targets...)
	}
	operator := r.take()
	target, value := r.sides(targets, r.list(r.expression))
	if operator == ":=" {
		return declare(target, "", value)
	}
	return syntax.Make(syntax.Assign, operator, target, value)
}

func (r *reader) sides(targets, values []*node) (target, value *node) {
	if r.is(Go) {
		return syntax.GoSides(targets, values)
	}
	return syntax.Tuple(targets), syntax.Tuple(values)
}

// list reads what commas join.
func (r *reader) list(read func() *node) (nodes []*node) {
	for {
		if n := read(); n != nil {
			nodes = append(nodes, n)
		}
		if !r.accept(",") {
			return nodes
		}
	}
}

// modified reads the "if" that Ruby may put after a statement.
func (r *reader) modified(n *node) *node {
	switch {
	case !r.is(Ruby) || n == nil || !r.sameLine():
	case r.accept("if", "while", "rescue"):
		return syntax.If(r.expression(), n, nil)
	case r.accept("unless", "until"):
		return syntax.If(syntax.Not(r.expression()), n, nil)
	}
	return n
}

// modifiers passes over words such as "public".
func (r *reader) modifiers() (seen bool) {
	for ; r.modifier(r.next()); r.at++ {
		switch following := r.ahead(1); {
		case r.sees("export") && following == "type":
			return seen
		case r.is(Dart) && r.ahead(2) == "=":
			return seen // here it declares
		case r.wordAt(r.at + 1), following == "@", following == "*" && r.is(JavaScript):
		case following == "(" && r.is(Rust):
			r.at = r.after(r.at+1) - 1
		case following == "(" && r.is(CSharp) && r.wordAt(r.after(r.at+1)):
		default:
			return seen
		}
		seen = true
	}
	return seen
}

func (r *reader) annotations() (annotations []*node) {
	for {
		start := r.at
		switch {
		case r.is(atAnnotations) && r.sees("@") && r.wordAt(r.at+1) && r.ahead(1) != "interface":
			r.at++
			annotations = append(annotations, r.since(start, r.annotation()))
		case r.is(Rust|PHP) && r.sees("#") && r.ahead(1) == "[":
			r.at++
			annotations = append(annotations, r.attributes()...)
		case r.is(CSharp) && r.sees("[") && r.wordAt(r.at+1):
			annotations = append(annotations, r.attributes()...)
		default:
			return annotations
		}
	}
}

func (r *reader) attributes() (attributes []*node) {
	r.inside(context{bracketed: true}, func() { attributes = r.repeat(r.annotation, nil) })
	return attributes
}

func (r *reader) annotation() *node {
	start := r.at
	if r.wordAt(r.at) && r.ahead(1) == ":" && !r.is(Python) {
		r.at += 2 // the target, as in [return: A] and @field:A
	}
	if !r.wordAt(r.at) {
		return nil
	}
	kids := []*node{syntax.Path(r.path())}
	if r.sees("<") {
		r.skipTypeArguments()
	}
	if r.sees("(") && r.sameLine() {
		kids = append(kids, r.bracket()...)
	}
	return r.since(start, syntax.Make(syntax.Annotation, "", kids...))
}
