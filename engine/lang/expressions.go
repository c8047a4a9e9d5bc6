package lang

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// operands reads a node that its table leaves out. One that merely wraps a
// value, as parentheses, await and casts do, stands for that value.
func operands(w *walker, n node) *syntax.Node {
	switch kids := w.kids(n); len(kids) {
	case 0:
		return nil
	case 1:
		return kids[0]
	default:
		return place(syntax.Make(syntax.Other, "", kids...), n)
	}
}

func skip(*walker, node) *syntax.Node             { return nil }
func self(*walker, node) *syntax.Node             { return syntax.Make(syntax.Self, "") }
func name(_ *walker, n node) *syntax.Node         { return syntax.Make(syntax.Name, n.Text()) }
func symbol(_ *walker, n node) *syntax.Node       { return syntax.Make(syntax.Symbol, n.Text()) }
func constant(_ *walker, n node) *syntax.Node     { return syntax.Make(syntax.Constant, n.Text()) }
func qualified(_ *walker, n node) *syntax.Node    { return syntax.Path(n.Text()) }
func list(w *walker, n node) *syntax.Node         { return syntax.Make(syntax.List, "", w.kids(n)...) }
func record(w *walker, n node) *syntax.Node       { return syntax.Make(syntax.Record, "", w.kids(n)...) }
func subscript(w *walker, n node) *syntax.Node    { return index(w.read(n.Kid(0)), w.read(n.Kid(1))) }
func index(source, key *syntax.Node) *syntax.Node { return syntax.Make(syntax.Index, "", source, key) }

// inner reads a node as the one child that has a role.
func inner(role string) reader {
	return func(w *walker, n node) *syntax.Node { return w.field(n, role) }
}

func member(object, field string) reader {
	return func(w *walker, n node) *syntax.Node {
		return syntax.Make(syntax.Member, n.Field(field).Text(), w.field(n, object))
	}
}

// keyword reads an argument or a field whose key is a bare name.
func keyword(key, value string) reader {
	return func(w *walker, n node) *syntax.Node {
		return syntax.Keyed(n.Field(key).Text(), w.field(n, value))
	}
}

// shorthand reads {x}, which is {x: x}.
func shorthand(w *walker, n node) *syntax.Node { return syntax.Keyed(n.Text(), name(w, n)) }

func pair(w *walker, n node) *syntax.Node {
	return syntax.Pair(w.field(n, "key"), w.field(n, "value"))
}

func binary(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Binary, n.Field("operator").Text(), w.field(n, "left"), w.field(n, "right"))
}

// operation reads an operator that computes something new from its operands.
// Those that only point at a value, or assert that there is one, are left out.
func operation(w *walker, n node) *syntax.Node {
	var operator []string
	for kid := range n.All() {
		if !kid.Named() && !strings.HasSuffix(kid.Kind(), "comment") {
			operator = append(operator, kid.Kind())
		}
	}
	switch text := strings.Join(operator, " "); text {
	case "&", "*", "!!", "<-", "@":
		return operands(w, n)
	case "delete":
		return deletion(w, n)
	default:
		return syntax.Make(syntax.Other, text, w.kids(n)...)
	}
}

func (w *walker) invoke(callee *syntax.Node, typeArguments, arguments node) *syntax.Node {
	n := syntax.Make(syntax.Call, typeArguments.Text(), callee)
	n.Kids = append(n.Kids, w.kids(arguments)...)
	return n
}

func call(w *walker, n node) *syntax.Node {
	return w.invoke(w.field(n, "function"), n.Field("type_arguments"), n.Field("arguments"))
}

// method is the callee of a call that may have a receiver.
func (w *walker) method(receiver node, name string) *syntax.Node {
	if !receiver.Exists() {
		return syntax.Make(syntax.Symbol, name)
	}
	return syntax.Make(syntax.Member, name, w.read(receiver))
}

func (w *walker) literal(text string, start, end int) *syntax.Node {
	w.AddWord(text, start, end, true)
	return syntax.Make(syntax.String, text).At(start, end)
}

// A decoder lowers a run of a string's text.
type decoder func(w *walker, start, end int) *syntax.Node

func escaped(w *walker, start, end int) *syntax.Node {
	return w.literal(syntax.Text(w.text[start:end], false), start, end)
}

func verbatim(w *walker, start, end int) *syntax.Node {
	return w.literal(syntax.Text(w.text[start:end], true), start, end)
}

// quoted reads a string whose first and last children are its quotes.
func quoted(decode decoder) reader {
	return func(w *walker, n node) *syntax.Node {
		var first, last node
		for kid := range n.All() {
			if last = kid; !first.Exists() {
				first = kid
			}
		}
		if first == last {
			return decode(w, min(n.Start()+1, n.End()), max(n.End()-1, min(n.Start()+1, n.End())))
		}
		return w.template(n, first.End(), last.Start(), decode)
	}
}

// backticks reads a command for the shell as the call that does the same.
func backticks(w *walker, n node) *syntax.Node {
	return syntax.Make(syntax.Call, "", syntax.Make(syntax.Symbol, "system"), quoted(escaped)(w, n))
}

// template reads the text from start to end, in which any child of n that is
// not itself text is an interpolation.
func (w *walker) template(n node, start, end int, decode decoder) *syntax.Node {
	var parts []*syntax.Node
	for kid := range n.Kids() {
		if kid.Start() < start || kid.End() > end || isText(kid.Kind()) {
			continue
		}
		from, to := kid.Start(), kid.End()
		if from > start && to < end && w.text[from-1] == '{' && w.text[to] == '}' && w.text[from] == '$' && n.Has("{") {
			from, to = from-1, to+1 // PHP keeps the braces of {$x} outside the child
		}
		parts, start = append(parts, decode(w, start, from), w.read(kid)), to
	}
	last := decode(w, start, max(start, end))
	if parts == nil {
		return last
	}
	return syntax.Make(syntax.Concat, "", append(parts, last)...)
}

func isText(kind string) bool {
	return strings.HasSuffix(kind, "content") || strings.HasSuffix(kind, "fragment") ||
		strings.HasPrefix(kind, "escape") || kind == "nowdoc_string"
}

// unquoted is the text of a plain string, such as a module's name.
func unquoted(n node) string { return syntax.Unescape(strings.Trim(n.Text(), "\"'`")) }
