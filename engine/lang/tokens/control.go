package tokens

import "github.com/plumbgate/plumbgate/engine/lang/syntax"

// control reads a statement that directs the flow of control, if one starts here.
func (r *reader) control() (*node, bool) {
	if !r.wordAt(r.at) || isAssignment(r.ahead(1)) || r.ahead(1) == "." || r.context.inType && !r.is(Python|Ruby) {
		return nil, false
	}
	if r.is(CSharp|JavaScript) && (r.sees("await") && r.startsHeader(1) || r.sees("yield") && r.ahead(1) == "return") {
		r.at++
	}
	indent := r.column(r.at)
	switch keyword := r.take(); {
	case keyword == "if":
		return r.ifChain(indent), true
	case keyword == "unless" && r.is(Ruby):
		chain := r.ifChain(indent)
		chain.Kids[0] = syntax.Not(chain.Kids[0])
		return chain, true
	case keyword == "for", keyword == "while", keyword == "foreach" && r.is(CSharp|PHP), keyword == "until" && r.is(Ruby):
		r.accept("await")
		return syntax.Loop(r.header(), r.body(indent), r.end()), true
	case keyword == "catch" && !r.is(Python|Go|endWord), keyword == "except" && r.is(Python):
		return syntax.Maybe(r.handler(indent)), true
	case keyword == "switch" && !r.is(Python|endWord), keyword == "case" && r.is(Ruby):
		return r.switchCases(), true
	case keyword == "when" && r.is(Kotlin), keyword == "match" && r.is(Rust|PHP):
		return block(r.header(), r.arms()), true
	case keyword == "with" && r.is(Python), keyword == "try" && r.is(Java) && r.sees("("),
		r.is(CSharp) && r.sees("(") && (keyword == "using" || keyword == "lock" || keyword == "fixed"):
		return block(r.header(), r.body(indent)), true
	case keyword == "try" && r.sees("{", ":"), keyword == "finally", keyword == "else" && r.is(Python),
		keyword == "begin" && r.is(Ruby), keyword == "do" && !r.is(Python|Go|Ruby):
		return group(r.body(indent), r.end()), true
	case keyword == "return":
		return r.returned(), true
	case keyword == "throw" && !r.is(Python|Go), keyword == "raise" && r.is(Python):
		return syntax.Make(syntax.Throw, "", r.returned().Kids...), true
	}
	return nil, false
}

func (r *reader) startsHeader(n int) bool { return r.ahead(n) == "using" || r.ahead(n) == "foreach" }

func (r *reader) returned() *node {
	if !r.sameLine() && r.is(lineEnds|JavaScript) || r.is(Ruby) && r.sees("if", "unless") {
		return syntax.Make(syntax.Return, "")
	}
	results := r.list(r.expression)
	if r.is(Go) && len(results) == 2 {
		return syntax.GoReturn(results[0], results[1])
	}
	return syntax.Make(syntax.Return, "", syntax.Tuple(results))
}

// ifChain reads an if and its else-ifs in a loop, since generated code has thousands.
func (r *reader) ifChain(indent int) *node {
	var heads []*node
	arms := syntax.Make(syntax.Branch, syntax.Tested)
	for more := true; more; more = r.elseIf(indent) {
		if arms.Kids == nil {
			heads = append(heads, r.header())
			arms.Kids = append(arms.Kids, r.body(indent))
		} else {
			arms.Kids = append(arms.Kids, block(r.header(), r.body(indent)))
		}
	}
	var otherwise *node
	if r.continues(indent) && r.accept("else") {
		otherwise = r.body(indent)
	}
	arms.Kids = append(arms.Kids, otherwise)
	return block(append(heads, arms, r.end())...)
}

func (r *reader) continues(indent int) bool { return !r.is(Python) || r.column(r.at) == indent }

func (r *reader) elseIf(indent int) bool {
	if r.sees("else") && r.ahead(1) == "if" && !r.is(endWord) {
		r.at += 2
		return true
	}
	return r.continues(indent) && r.accept("elif", "elsif", "elseif")
}

// header reads what stands between a keyword and its body.
func (r *reader) header() *node {
	var clauses []*node
	if r.sees("(") && !r.is(bareHeaders) {
		r.inside(context{bracketed: true}, func() { clauses = r.repeat(r.clause, nil) })
		return group(clauses...)
	}
	start := r.at
	return r.with(func(c *context) { c.header = true }, func() *node {
		return group(r.repeat(r.clause, func() bool {
			return r.sees("{", ":", "then", "do") || r.peek().first && (r.at > start || r.is(Ruby))
		})...)
	})
}

// clause reads one part of a header: "x in xs", "xs as x" or a statement.
func (r *reader) clause() *node {
	start := r.at
	for at := start; at < min(start+16, r.limit) && r.spelling(at) != ";" && r.spelling(at) != "{"; at = r.after(at) {
		if r.introducesSource(at) && at > start {
			targets := r.loopVariables(start, at)
			r.at = at + 1
			if r.is(Go | Lua) {
				return r.since(start, syntax.GoRange(targets, r.expression()))
			}
			return r.since(start, syntax.Each(syntax.Tuple(targets), r.expression()))
		}
	}
	for _, read := range [...]func() (*node, bool){r.variables, r.typedDeclaration} {
		if n, ok := read(); ok {
			return r.since(start, n)
		}
		r.at = start
	}
	return r.since(start, r.aliased(r.simpleStatement()))
}

func (r *reader) introducesSource(at int) bool {
	keyword := r.at - 1
	if !r.is(bareHeaders) {
		keyword-- // before the parenthesis
	}
	if text := r.spelling(max(keyword, 0)); text != "for" && text != "foreach" && text != "await" {
		return false
	}
	switch r.spelling(at) {
	case "in", "of", "range", "<-":
		return true
	}
	return r.spelling(at) == ":" && r.is(typeFirst)
}

// loopVariables are the names before the source of a loop, without their types.
func (r *reader) loopVariables(from, to int) (names []*node) {
	for at := from; at < to; at++ {
		if after := r.spelling(at + 1); r.wordAt(at) && (at+1 == to || after == "," || after == ")" || after == "]" || after == "}" || after == ":=") {
			names = append(names, r.variable(r.spelling(at)))
		}
	}
	return names
}

// aliased reads the "as" of Python's with and PHP's foreach.
func (r *reader) aliased(source *node) *node {
	if !r.accept("as") {
		return source
	}
	target := r.conditional()
	if r.accept("=>") {
		target = r.conditional()
	}
	if r.is(PHP) {
		return syntax.Each(target, source)
	}
	return declare(target, "", source)
}

// handler reads a catch, from just after its keyword.
func (r *reader) handler(indent int) *node {
	if !r.sees("(") || r.is(Python) {
		return syntax.Handler(syntax.Catches, "", nil, r.header(), r.body(indent))
	}
	var types string
	var variable, filter *node
	if caught := r.parameters(); len(caught) > 0 {
		types, variable = caught[0].Decl.Type, caught[0]
	}
	if r.accept("when") {
		filter = r.header()
	}
	return syntax.Handler(syntax.Catches, types, variable, filter, r.body(indent))
}

// body reads what a header governs, which in Python is indented past indent.
func (r *reader) body(indent int) *node {
	switch {
	case r.is(Python):
		r.accept(":")
		return block(r.repeat(r.statement, func() bool { return r.peek().first && r.column(r.at) <= indent })...)
	case r.is(endWord):
		r.accept("then", "do")
		return block(r.repeat(r.statement, func() bool { return r.sees("end", "else", "elsif", "elseif", "when") })...)
	}
	return r.statement()
}

// end consumes the word that closes a block, in the languages that have one.
func (r *reader) end() *node {
	var rest []*node
	for r.is(endWord) && r.accept("else") {
		rest = append(rest, r.body(0))
	}
	if r.is(endWord) {
		r.accept("end")
	}
	if rest == nil {
		return nil
	}
	return syntax.Maybe(rest...)
}

// switchCases reads a switch whose arms start with labels.
func (r *reader) switchCases() *node {
	head, arms, exhaustive := r.header(), syntax.Make(syntax.Branch, ""), false
	label := func() bool { return r.sees("case", "default") || r.is(Ruby) && r.sees("when", "in", "else", "end") }
	arm := func() *node {
		exhaustive = exhaustive || r.sees("default", "else")
		var labels []*node
		if r.accept("case", "when", "in", "default", "else") {
			labels = r.patterns(":", "->", "then")
		}
		return group(append(labels, r.repeat(r.statement, label)...)...)
	}
	if r.is(Ruby) {
		arms.Kids = r.repeat(arm, func() bool { return r.sees("end") })
		r.accept("end")
	} else if r.sees("{") {
		r.inside(context{}, func() { arms.Kids = r.repeat(arm, nil) })
	}
	if !exhaustive {
		arms.Kids = append(arms.Kids, nil)
	}
	return block(head, arms)
}

// patterns reads what a case matches, up to and past one of the marks.
func (r *reader) patterns(marks ...string) []*node {
	outer := r.context
	r.context.pattern = true
	read := r.repeat(r.conditional, func() bool { return r.sees(marks...) || r.is(Ruby) && r.peek().first })
	r.context = outer
	r.accept(marks...)
	return read
}

// arms reads { pattern => value, ... } as any of the values.
func (r *reader) arms() *node {
	arms, exhaustive := syntax.Make(syntax.Branch, ""), !r.is(Kotlin)
	if !r.sees("{") {
		return nil
	}
	r.inside(context{}, func() {
		arms.Kids = r.repeat(func() *node {
			exhaustive = exhaustive || r.sees("else")
			arm := r.patterns("=>", "->")
			if r.is(CSharp | PHP) {
				arm = append(arm, r.expression())
			} else {
				arm = append(arm, r.statement())
			}
			r.accept(",")
			return block(arm...)
		}, nil)
	})
	if !exhaustive {
		arms.Kids = append(arms.Kids, nil)
	}
	return arms
}
