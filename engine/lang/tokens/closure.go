package tokens

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// closure reads one in any of its forms, if one starts here.
func (r *reader) closure() (*node, bool) {
	arrow := ""
	if r.is(fatArrows) {
		arrow = "=>"
	} else if r.is(Java) {
		arrow = "->"
	}
	switch {
	case r.is(CSharp) && r.sees("[") && r.wordAt(r.at+1) && (r.wordAt(r.after(r.at)) || r.spelling(r.after(r.at)) == "("):
		attributes := r.annotations()
		return syntax.Annotate(r.expression(), attributes), true
	case r.startsFunction() && (!r.is(Python|Ruby|Scala|Groovy) || r.wordAt(r.at+1)):
		indent := r.column(r.at)
		r.at++
		return r.keywordFunction(indent), true
	case arrow != "" && !r.context.pattern && r.wordAt(r.at) && r.ahead(1) == arrow:
		return r.functionBody(function("", r.parametersUntil(r.at+1)), 0), true
	case arrow != "" && !r.context.pattern && r.sees("(") && r.arrowFollows(arrow):
		f := function("", r.parameters())
		if r.accept("async"); r.accept(":") {
			f.Decl.Type = r.colonType()
		}
		return r.functionBody(f, 0), true
	case r.is(Python) && r.accept("lambda"):
		return r.expressionClosure(r.parametersBefore(":")), true
	case r.is(Rust) && r.accept("||"):
		return r.expressionClosure(nil), true
	case r.is(Rust) && r.accept("|"):
		return r.expressionClosure(r.parametersBefore("|")), true
	case r.is(C) && r.sees("[") && r.spelling(r.after(r.at)) == "(", r.is(C) && r.sees("^"), r.is(Ruby) && r.sees("->"):
		if r.take(); r.is(Ruby) && r.sees("(") {
			return r.blockClosure(r.parameters()), true
		}
		return r.signed("", "", 0), true
	}
	return nil, false
}

func (r *reader) arrowFollows(arrow string) bool {
	at := r.after(r.at)
	if r.is(Dart) && !r.context.header {
		return spell.Among(" => { async ", r.spelling(at))
	}
	if r.is(JavaScript) && r.spelling(at) == ":" {
		at = r.typeEnd(at + 1)
	}
	return r.spelling(at) == arrow
}

func (r *reader) expressionClosure(params []*node) *node {
	f := function("", params, r.expression())
	f.Decl.Yields = true
	return f
}

// parametersBefore reads parameters that a mark ends, if it comes soon, and the mark.
func (r *reader) parametersBefore(marks ...string) []*node {
	for at := r.at; at < min(r.at+lookahead, r.limit); at = r.after(at) {
		if slices.Contains(marks, r.spelling(at)) {
			params := r.parametersUntil(at)
			r.accept(marks...)
			return params
		}
		if r.is(braceClosures) && (r.spelling(at) == "(" && at > r.at || !r.wordAt(at) && !inTypeArguments(r.spelling(at)) || r.spelling(at) == "for") {
			break
		}
	}
	return nil
}

func (r *reader) parametersUntil(end int) []*node {
	limit := r.limit
	r.limit = end
	defer func() { r.limit = limit }()
	if r.sees("(") {
		return r.parameters()
	}
	return r.repeat(r.parameter, nil)
}

// blockClosure reads { x -> ... }, or Ruby's do |x| ... end.
func (r *reader) blockClosure(params []*node) *node {
	start, f := r.at, function("", params)
	f.Decl.Yields = true
	head := func() {
		switch {
		case r.is(Ruby) && r.accept("|"):
			f.Decl.Params = r.parametersBefore("|")
		case r.is(Swift):
			f.Decl.Params = r.parametersBefore("in")
		case !r.is(Ruby):
			f.Decl.Params = r.parametersBefore("->", "=>")
		}
	}
	if r.sees("{") {
		r.inside(context{inFunction: true}, func() { head(); f.Kids = r.statements() })
	} else if r.accept("do") {
		head()
		r.functionBody(f, 0)
	}
	if f.Decl.Params == nil && r.is(Kotlin|Groovy) {
		f.Decl.Params = append(f.Decl.Params, r.since(start, declare(r.variable("it"), "", nil)))
	}
	return r.since(start, f)
}
