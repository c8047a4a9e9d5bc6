package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func function(name string, params []*node, body ...*node) *node {
	return &node{Op: syntax.Func, Text: name, Kids: body, Decl: &syntax.Decl{Params: params}}
}

func (r *reader) startsFunction() bool {
	switch r.next() {
	case "def":
		return r.is(Python|Ruby|Scala) || r.is(Groovy) && r.ahead(2) == "("
	case "func":
		return r.is(Go | Swift)
	case "fun":
		return r.is(Kotlin)
	case "fn":
		return r.is(Rust | PHP)
	case "function":
		return r.is(JavaScript | PHP | Lua)
	case "delegate":
		return r.is(CSharp) && !r.wordAt(r.at+1)
	}
	return false
}

// keywordFunction reads a function or a closure from just after its keyword.
func (r *reader) keywordFunction(indent int) *node {
	var receiver []*node
	if after := r.after(r.at); r.is(Go) && r.sees("(") && r.wordAt(after) && r.spelling(after+1) == "(" {
		receiver = r.parameters()
	}
	r.accept("*", "&")
	r.skipTypeArguments()
	name := r.path()
	if r.is(Lua) && r.accept(":") {
		name += "." + r.take()
	}
	f := r.signed(strings.TrimPrefix(name, "self."), "", indent)
	if len(receiver) > 0 && receiver[0].Kids[0] != nil {
		f.Decl.Owner, f.Decl.Receiver = receiver[0].Decl.Type, receiver[0].Kids[0].Text
	}
	if r.is(Python | Rust) {
		syntax.TakeReceiver(f)
	}
	return f
}

// startsBareMethod recognises a constructor, or a method with no keyword and no type.
func (r *reader) startsBareMethod() bool {
	if r.is(JavaScript) && r.context.inType && r.sees("get", "set", "*", "#") && r.wordAt(r.at+1) {
		r.at++
	}
	outside := r.is(C) && !r.context.inFunction
	if !r.wordAt(r.at) || !r.context.inType && !outside || r.is(Python|Ruby|Rust|Scala) {
		return false
	}
	start := r.at
	defer func() { r.at = start }()
	r.path()
	if r.skipTypeArguments(); !r.sees("(") {
		return false
	}
	after := r.spelling(r.after(r.at))
	return after == "{" || after == ":" || after == "=>" || after == "throws"
}

func (r *reader) method(name, result string) *node {
	f := r.signed(name, result, 0)
	f.Decl.Constructor = f.Decl.Constructor || result == "" && r.is(typeFirst) || f.Text == "init" && r.is(Swift)
	return f
}

// signed reads a function from just after its name.
func (r *reader) signed(name, result string, indent int) *node {
	name = strings.ReplaceAll(name, "::", ".")
	dot := strings.LastIndexByte(name, '.')
	f := function(name[dot+1:], nil)
	f.Decl.Owner, f.Decl.Type = name[:max(dot, 0)], result
	f.Decl.Constructor = spell.Among(" constructor __init__ __construct ", f.Text) || r.is(Ruby) && f.Text == "initialize"
	if r.skipTypeArguments(); r.sees("[") {
		r.take()
	}
	extension := r.is(CSharp) && r.ahead(1) == "this"
	for lists := 0; r.sees("(") && (lists == 0 || r.is(Scala)); lists++ {
		f.Decl.Params = append(f.Decl.Params, r.parameters()...)
	}
	if extension && len(f.Decl.Params) > 0 {
		f.Decl.Owner, f.Kids, f.Decl.Params = f.Decl.Params[0].Decl.Type, f.Decl.Params[:1:1], f.Decl.Params[1:]
		if strings.EqualFold(f.Decl.Owner, "string") { // any other type says more than its callers would
			f.Kids[0].Kids[1] = syntax.Make(syntax.Self, "")
		}
	}
	r.signatureTail(f)
	return r.functionBody(f, indent)
}

// signatureTail reads what stands between the parameters and the body: a
// result, constraints, or calls of other constructors.
func (r *reader) signatureTail(f *node) {
	if r.is(endWord) {
		return
	}
	for start := r.at; !r.done() && !r.sees("{", "=>", "=", ";") && r.at < start+lookahead*4; {
		switch {
		case r.is(Python) && r.sees(":"), r.peek().first && r.is(lineEnds|JavaScript):
			return
		case r.is(typeFirst) && r.wordAt(r.at) && r.ahead(1) == "(" && !r.sees("new"): // but not the constraint new()
			from := r.at
			f.Kids = append(f.Kids, r.since(from, r.invoke(r.primary(), "")))
		case !r.is(typeFirst) && (r.accept(":", "->") || r.is(Go) && r.at == start):
			f.Decl.Type = r.colonType()
			if r.is(Go) {
				f.Decl.Type, _, _ = strings.Cut(strings.TrimPrefix(f.Decl.Type, "("), ",")
				return
			}
		default:
			r.take()
		}
	}
}

func (r *reader) functionBody(f *node, indent int) *node {
	f.Decl.Yields = r.is(lastValue)
	body := r.with(func(c *context) { *c = context{inFunction: true, bracketed: c.bracketed && !r.is(Python|endWord)} }, func() *node {
		switch {
		case r.is(Python | endWord):
			return group(r.body(indent), r.end())
		case r.accept("=>", "=", "->"):
			return r.arrowBody(f)
		case r.sees("{"):
			return block(r.braces(context{})...)
		}
		return nil
	})
	if body != nil {
		f.Kids = append(f.Kids, body)
	}
	return f
}

func (r *reader) arrowBody(f *node) *node {
	if r.sees("{") && !r.is(Dart) {
		return block(r.braces(context{})...)
	}
	f.Decl.Yields = true
	return group(r.expression())
}

// parameters reads a list of them. One that is never closed ends at the body or
// with its line, so that it does not swallow the function's statements.
func (r *reader) parameters() (params []*node) {
	if r.peek().match == 0 {
		limit, end := r.limit, r.at+1
		for end < limit && !r.token(end).first && r.spelling(end) != "{" {
			end++
		}
		r.limit = end
		defer func() { r.limit = limit }()
	}
	r.inside(context{bracketed: true}, func() { params = r.repeat(r.parameter, nil) })
	return params
}

func (r *reader) parameter() *node {
	annotations := r.annotations()
	start := r.at
	property := r.modifiers() && r.is(JavaScript|PHP)
	if r.sees("{", "[") && r.is(Dart) {
		r.at++ // named and optional parameters
	}
	var target *node
	typ := ""
	if r.sees("{", "[", "(") && !r.is(typeFirst) {
		target = r.primary()
	} else if target, typ = r.parameterName(); target == nil {
		return nil
	}
	if r.accept(":") && !r.is(Ruby) {
		typ = r.colonType()
	}
	value := r.initializer()
	if r.is(Ruby) && value == nil && !r.sees(",", "|") {
		value = r.unary()
	}
	param := r.since(start, declare(target, typ, value))
	param.Decl.Property = property
	r.accept(",")
	return syntax.Annotate(param, annotations)
}

// parameterName finds the name among a parameter's words: Go's is the first,
// and any other's the last.
func (r *reader) parameterName() (name *node, typ string) {
	start, named := r.at, -1
	for !r.done() && !r.sees(",", "=", ":", ";") {
		if r.wordAt(r.at) && (named < 0 || !r.is(Go)) {
			named = r.at
		}
		r.at = max(r.after(r.at), r.typeArgumentsEnd(r.at))
	}
	switch {
	case named < 0:
		return nil, ""
	case r.is(Go):
		typ = r.source(named+1, r.at)
	case r.is(typeFirst | PHP):
		typ = strings.TrimPrefix(r.source(start, named), "this ")
	}
	return syntax.Make(syntax.Name, r.name(r.spelling(named))).At(int(r.token(named).start), int(r.token(named).end)), typ
}
