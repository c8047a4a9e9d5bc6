package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// primary reads an operand, or is nil if none starts here.
func (r *reader) primary() (n *node) {
	switch r.peek().kind {
	case number:
		return syntax.Make(syntax.Constant, r.take())
	case quote:
		return r.strings()
	case word:
		r.nested(func() { n = r.word() })
		return n
	}
	switch r.next() {
	case "(":
		return syntax.Tuple(r.operands())
	case "[":
		return r.square()
	case "{":
		return r.curly()
	case ".", "::":
		if r.is(Swift|C|Ruby) && r.wordAt(r.at+1) {
			if r.take() == "::" && r.is(Ruby) {
				return syntax.Make(syntax.Rooted, r.take())
			}
			return syntax.Make(syntax.Symbol, r.take())
		}
	}
	return nil
}

func (r *reader) word() *node {
	switch next := r.next(); {
	case next == "true", next == "false", next == "null", next == "nil", next == "nullptr", next == "undefined",
		r.is(Python) && (next == "None" || next == "True" || next == "False"):
		return syntax.Make(syntax.Constant, r.take())
	case next == "this" && !r.is(Go|Python), next == "$this", next == "self" && !r.is(Go|Python|typeFirst|JavaScript), next == "static" && r.is(PHP):
		r.at++
		if r.is(Kotlin) && !r.sees("@") {
			return syntax.Make(syntax.Self, syntax.Receiver)
		}
		return syntax.Make(syntax.Self, "")
	case next == "new" && r.is(typeFirst|JavaScript|PHP|Scala):
		r.at++
		return r.construction()
	case next == "nameof" && r.is(CSharp) && r.ahead(1) == "(":
		r.at = r.after(r.at + 1)
		return syntax.Make(syntax.String, r.spelling(r.at-2))
	case r.is(Terraform) && (next == "var" || next == "local") && r.ahead(1) == ".":
		r.at += 2
		return syntax.Make(syntax.Symbol, r.take())
	case next == "new" && r.is(Go) && r.ahead(1) == "(":
		start := r.at + 2
		r.at = r.after(r.at + 1)
		return syntax.Construct(r.source(start, r.at-1), nil)
	case next == "map" && r.is(Go):
		return r.goComposite()
	case next == "class" && r.is(JavaScript):
		r.at++
		return r.typeDeclaration(next, 0)
	case r.is(endWord) && r.sees("end", "else", "elsif", "elseif", "when", "then", "do"), next == "else", next == "for" && r.is(Python):
		return nil
	case r.startsValuedControl():
		start := r.at
		if n, ok := r.control(); ok {
			return n
		}
		r.at = start
	}
	return r.variable(r.take())
}

// startsValuedControl recognises a statement that may stand as an operand.
func (r *reader) startsValuedControl() bool {
	switch r.next() {
	case "if", "when", "match", "case", "begin", "try", "return":
		return r.is(Kotlin | Rust | Scala | Ruby | PHP)
	case "switch":
		return r.is(Java | Dart)
	}
	return false
}

// variable is the node for a word that names something.
func (r *reader) variable(spelling string) *node {
	switch {
	case r.is(Ruby) && strings.HasPrefix(spelling, "@"):
		return syntax.Make(syntax.Member, bare(spelling), syntax.Make(syntax.Self, ""))
	case r.is(PHP) && !strings.HasPrefix(spelling, "$"):
		return syntax.Path(spelling)
	}
	return syntax.Make(syntax.Name, r.name(spelling))
}

// strings reads a string, and those that join it by standing next to it.
func (r *reader) strings() *node {
	parts := []*node{r.string()}
	for r.is(C|Python|Dart|Ruby) && r.peek().kind == quote && r.goesOn() {
		parts = append(parts, r.string())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return syntax.Make(syntax.Concat, "", parts...)
}

func (r *reader) string() *node {
	start := r.at
	var parts []*node
	r.inside(context{}, func() { parts = r.repeat(r.stringPart, nil) })
	switch {
	case len(parts) == 0:
		return r.since(start, syntax.Make(syntax.String, ""))
	case len(parts) == 1 && parts[0].Is(syntax.String):
		return r.since(start, parts[0])
	}
	return r.since(start, syntax.Make(syntax.Concat, "", parts...))
}

func (r *reader) stringPart() *node {
	t := r.peek()
	if t.kind == hole {
		var values []*node
		r.inside(context{bracketed: true}, func() { values = r.repeat(r.expression, nil) })
		if len(values) == 0 {
			return nil
		}
		return group(append(values[1:], values[0])...) // the rest is an alignment or a conversion
	}
	r.at++
	text := syntax.Text(r.text[t.start:t.end], t.kind == rawText)
	if t.braced {
		text = syntax.Unbrace(text)
	}
	r.tree.AddWord(text, int(t.start), int(t.end), true)
	return syntax.Make(syntax.String, text).At(int(t.start), int(t.end))
}

func (r *reader) square() *node {
	switch {
	case r.is(Go):
		return r.goComposite()
	case r.is(C) && r.wordAt(r.after(r.at+1)):
		return r.message()
	}
	return syntax.Collection(r.bracket())
}

// message reads Objective-C's [receiver name:a other:b].
func (r *reader) message() (call *node) {
	r.inside(context{bracketed: true}, func() {
		receiver := r.unary()
		call = syntax.Make(syntax.Call, "", syntax.Make(syntax.Member, r.take(), receiver))
		call.Kids = append(call.Kids, r.items('(')...)
	})
	return call
}

func (r *reader) curly() *node {
	switch {
	case r.context.header && !r.is(Ruby):
		return nil
	case r.is(braceClosures):
		return r.blockClosure(nil)
	case r.is(Rust) && r.token(r.at+1).kind != quote:
		return block(r.braces(context{})...)
	case r.is(JavaScript):
		return syntax.Make(syntax.Record, "", r.bracket()...)
	}
	return syntax.Collection(r.bracket())
}

// goComposite reads a slice or a map, with its elements if it has any.
func (r *reader) goComposite() *node {
	for r.take(); r.sameLine() && (r.wordAt(r.at) || r.sees("[", "*", ".")); {
		if spell.Among(" struct interface ", r.take()) {
			r.take()
		}
	}
	if r.sees("{") {
		return syntax.Collection(r.bracket())
	}
	if r.sees("(") {
		return syntax.Tuple(r.bracket())
	}
	return syntax.Make(syntax.Other, "")
}

// construction reads what follows "new".
func (r *reader) construction() *node {
	start := r.at
	if !r.sees("(") {
		r.at = r.typeEnd(start)
	}
	typ := r.source(start, r.at)
	if r.sees("[") || strings.HasSuffix(typ, "]") {
		sizes := r.repeat(func() *node { return group(r.bracket()...) }, func() bool { return !r.sees("[") })
		return group(append(sizes, r.elements())...)
	}
	if typ == "" && r.sees("{") {
		return syntax.Make(syntax.Record, "", r.bracket()...)
	}
	made := syntax.Make(syntax.New, "", nil)
	if typ != "" {
		made = syntax.Construct(bare(typ), nil)
	}
	if r.sees("(") {
		made.Kids = append(made.Kids, r.bracket()...)
	}
	if r.sees("{") && r.is(CSharp|C) {
		made.Kids = append(made.Kids, r.bracket()...)
	} else if r.sees("{") && !r.context.header {
		body := &node{Op: syntax.Type, Decl: &syntax.Decl{Bases: []string{typ}}}
		from := r.at
		r.since(start-1, made)
		body.Kids = r.braces(context{inType: true})
		return group(r.since(from, body), made)
	}
	return made
}

func (r *reader) elements() *node {
	if !r.sees("{") {
		return syntax.Make(syntax.List, "")
	}
	return syntax.Make(syntax.List, "", r.bracket()...)
}
