package lang

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func rubyKinds() table {
	return table{
		"class module singleton_class":         rubyClass,
		"method singleton_method":              rubyMethod,
		"block do_block lambda":                rubyBlock,
		"optional_parameter keyword_parameter": declaration("name", "value"),
		"assignment operator_assignment":       assignment,
		"if elsif conditional":                 conditional("consequence"),
		"unless":                               negated(conditional("consequence")),
		"if_modifier":                          conditional("body"),
		"unless_modifier":                      negated(conditional("body")),
		"case case_match":                      rubyCase,
		"when in_clause":                       sequence,
		"for":                                  forEach("pattern", "value"),
		"rescue_modifier":                      rubyRescue,
		"rescue":                               rubyHandler,
		"return":                               rubyReturn,
		"yield":                                rubyYield,
		"call":                                 rubyCall,
		"element_reference":                    subscript,
		"scope_resolution":                     rubyScope,
		"binary":                               rubyBinary,
		"unary":                                operation,
		"hash":                                 record,
		"pair":                                 rubyPair,
		"identifier constant":                  name,
		"global_variable super":                symbol,
		"instance_variable class_variable":     rubyField,
		"self":                                 self,
		"string delimited_symbol":              rubyString,
		"subshell":                             backticks,
		"chained_string":                       adjacent,
		"bare_string bare_symbol":              rubyWord,
		"simple_symbol hash_key_symbol":        rubyWord,
		"heredoc_beginning":                    rubyHeredoc,
		"heredoc_body":                         skip,
		"integer float true false nil":         constant,

		"program body_statement block_body then else do begin ensure parenthesized_statements": group,
		"while until while_modifier until_modifier":                                            loop,
		"array string_array symbol_array left_assignment_list right_assignment_list " +
			"destructured_left_assignment destructured_parameter": list,
	}
}

func rubyClass(w *walker, n node) *syntax.Node {
	if n.Kind() == "singleton_class" {
		body := w.field(n, "body")
		for _, member := range cmp.Or(body, &syntax.Node{}).Kids {
			if member.Is(syntax.Func) {
				member.Decl.Static = true
			}
		}
		return body
	}
	parent := n.Field("superclass")
	name, _ := syntax.SplitType(n.Field("name").Text())
	return typeOf(name, texts(parent), w.read(parent), w.field(n, "body"))
}

func rubyMethod(w *walker, n node) *syntax.Node {
	f := function(n.Field("name").Text(), w.kids(n.Field("parameters")), "", w.field(n, "body"))
	f.Decl.Constructor, f.Decl.Static = f.Text == "initialize", n.Kind() == "singleton_method"
	return yielding(f, true)
}

func rubyBlock(w *walker, n node) *syntax.Node {
	params, body := w.kids(n.Field("parameters")), n.Field("body")
	if n.Kind() == "lambda" {
		body = body.Field("body")
	}
	return yielding(function("", params, "", w.read(body)), true)
}

func rubyCase(w *walker, n node) *syntax.Node {
	return w.choice([]*syntax.Node{w.field(n, "value")}, n, "else", "when", "in_clause")
}

func rubyRescue(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Branch, "", w.kids(n)...)
}

func rubyHandler(w *walker, n node) *syntax.Node {
	variable := w.read(n.Field("variable").Kid(0))
	return syntax.Maybe(syntax.Handler(syntax.Rescues, n.Field("exceptions").Text(), variable, w.field(n, "exceptions"), w.field(n, "body")))
}

func rubyReturn(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Return, "", syntax.Tuple(w.kids(n.Kid(0))))
}

// rubyCall reads a.b as a field, although it is a call, since that is how it
// is written in every other language. What makes an object or reads a stream stays a call.
func rubyCall(w *walker, n node) *syntax.Node {
	method, arguments, block := n.Field("method").Text(), n.Field("arguments"), n.Field("block")
	callee := w.method(n.Field("receiver"), method)
	if !arguments.Exists() && !block.Exists() && !spell.Among(" new read ", method) {
		return callee
	}
	made := place(w.invoke(callee, node{}, arguments), n)
	made.Kids = appendSome(made.Kids, w.read(block))
	if callee.Is(syntax.Symbol) && method == "raise" {
		return syntax.Make(syntax.Throw, "", made)
	}
	return syntax.Requires(made)
}

// rubyYield reads a call of the method's block.
func rubyYield(w *walker, n node) *syntax.Node {
	return w.invoke(syntax.Make(syntax.Symbol, summary.Block), node{}, n.Kid(0))
}

func rubyScope(w *walker, n node) *syntax.Node {
	if !n.Field("scope").Exists() {
		return syntax.Make(syntax.Rooted, n.Field("name").Text())
	}
	return w.method(n.Field("scope"), n.Field("name").Text())
}

func rubyBinary(w *walker, n node) *syntax.Node {
	lowered := binary(w, n)
	if lowered.Text == "<<" {
		return syntax.Shovel(lowered.Kids[0], lowered.Kids[1])
	}
	return lowered
}

func rubyPair(w *walker, n node) *syntax.Node {
	if !n.Field("value").Exists() {
		return shorthand(w, n.Field("key"))
	}
	return pair(w, n)
}

func rubyField(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Member, strings.TrimLeft(n.Text(), "@"), self(w, n))
}

func rubyString(w *walker, n node) *syntax.Node {
	if strings.HasPrefix(n.Text(), "'") || strings.HasPrefix(n.Text(), "%q") {
		return quoted(singleQuoted)(w, n)
	}
	return quoted(escaped)(w, n)
}

// singleQuoted decodes a string in which only a quote and a backslash are escaped.
func singleQuoted(w *walker, start, end int) *syntax.Node {
	return w.literal(syntax.SingleQuoted(w.text[start:end]), start, end)
}

func rubyWord(w *walker, n node) *syntax.Node {
	if n.Kind() == "simple_symbol" {
		return verbatim(w, n.Start()+1, n.End())
	}
	return w.template(n, n.Start(), n.End(), verbatim)
}

// rubyHeredoc reads the next body, which the grammar keeps far from its tag.
func rubyHeredoc(w *walker, n node) *syntax.Node {
	if w.heredocs == nil {
		w.heredocs = w.source.Match("heredoc_beginning", "heredoc_body")
	}
	body := w.heredocs[n]
	end := body.Find("heredoc_end")
	if end.Text() == "" || strings.Contains(body.Text(), "#{<<") {
		w.astray = true // the grammar takes all that follows for the body, and sees no error
		return nil
	}
	start, stop := syntax.HeredocText(w.text, body.Start(), end.Start())
	return w.template(body, start, stop, escaped)
}
