package lang

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// A statement is one child of a block, as the grammar saw it.
type statement struct {
	lowered    *syntax.Node
	start, end int
	broken     bool
}

// statements reads a block's children. Where the grammar fails, its tree says
// little about what was meant, so those lines go to the token reader.
func (w *walker) statements(n node) []*syntax.Node {
	if n.Errors() == 0 {
		return attach(w.kids(n))
	}
	var all []statement
	for kid := range n.Kids() {
		expected := w.mended + kid.Errors()
		lowered := w.read(kid)
		all = append(all, statement{lowered, kid.Start(), kid.End(), w.mended < expected})
		w.mended = expected
	}
	var lowered []*syntax.Node
	for len(all) > 0 {
		length := w.passage(all)
		if passage := all[:length]; slices.ContainsFunc(passage, func(s statement) bool { return s.broken }) {
			lowered = append(lowered, w.byTokens(passage[0].start, w.gapEnd(n, all[length:]), holdsMembers(n.Kind())))
		} else {
			for _, s := range passage {
				lowered = appendSome(lowered, s.lowered)
			}
		}
		all = all[length:]
	}
	return attach(lowered)
}

// gapEnd is where the rest of a block's statements begin. A grammar that fails
// may leave text out of its tree altogether, up to the end of the file.
func (w *walker) gapEnd(block node, rest []statement) int {
	switch {
	case len(rest) > 0:
		return rest[0].start
	case block == w.source.Root():
		return len(w.text)
	}
	return block.End()
}

// passage counts the leading statements that may be one in the writer's mind:
// those that share a line, or lie in a bracket or a block that a broken one opened.
func (w *walker) passage(all []statement) int {
	open, header := 0, false
	for i, s := range all[:len(all)-1] {
		if s.broken {
			text := w.text[s.start:s.end]
			open += countAny(text, "([{") - countAny(text, ")]}")
			header = true
		}
		gap := w.text[s.end:max(s.end, all[i+1].start)]
		indented := header && syntax.Indentation(w.text, all[i+1].start) > syntax.Indentation(w.text, all[0].start)
		if open <= 0 && !indented && strings.Contains(gap, "\n") {
			return i + 1
		}
	}
	return len(all)
}

func holdsMembers(kind string) bool {
	return strings.HasSuffix(kind, "class_body") || strings.HasSuffix(kind, "declaration_list") || kind == "interface_body"
}

func countAny(text, marks string) (count int) {
	for i := range len(marks) {
		count += strings.Count(text, marks[i:i+1])
	}
	return count
}

// attach puts annotations that stand as statements on what follows them.
func attach(statements []*syntax.Node) []*syntax.Node {
	var pending []*syntax.Node
	attached := statements[:0]
	for _, s := range statements {
		if s.Is(syntax.Annotation) {
			pending = append(pending, s)
		} else {
			attached, pending = append(attached, syntax.Annotate(s, pending)), nil
		}
	}
	return append(attached, pending...)
}

func block(w *walker, n node) *syntax.Node { return syntax.Make(syntax.Block, "", w.statements(n)...) }
func group(w *walker, n node) *syntax.Node { return syntax.Make(syntax.Group, "", w.statements(n)...) }

// sequence and scoped are group and block for the parts of one statement.
func sequence(w *walker, n node) *syntax.Node { return syntax.Make(syntax.Group, "", w.kids(n)...) }
func scoped(w *walker, n node) *syntax.Node   { return syntax.Make(syntax.Block, "", w.kids(n)...) }

func maybe(w *walker, n node) *syntax.Node { return syntax.Maybe(w.kids(n)...) }
func loop(w *walker, n node) *syntax.Node  { return syntax.Loop(w.kids(n)...) }

func returns(w *walker, n node) *syntax.Node { return syntax.Make(syntax.Return, "", w.kids(n)...) }
func throws(w *walker, n node) *syntax.Node  { return syntax.Make(syntax.Throw, "", w.kids(n)...) }

// conditional reads an if or a ternary. Several alternatives form a chain.
func conditional(consequence string) reader {
	return func(w *walker, n node) *syntax.Node {
		root := syntax.If(w.field(n, "condition"), w.field(n, consequence), nil)
		open := root
		for _, alternative := range n.Fields("alternative") {
			next := w.read(alternative)
			open.Kids[1].Kids[1] = next
			if !alternative.Field("condition").Exists() || !next.Is(syntax.Group) {
				break
			}
			open = next
		}
		return root
	}
}

// negated reads an unless as an if with the opposite condition.
func negated(read reader) reader {
	return func(w *walker, n node) *syntax.Node {
		test := read(w, n)
		test.Kids[0] = syntax.Not(test.Kids[0])
		return test
	}
}

// choice reads a switch: its head, and then one of the children of the kinds
// in arms. Unless one of them is of the kind otherwise, none may run.
func (w *walker) choice(head []*syntax.Node, body node, otherwise string, arms ...string) *syntax.Node {
	lowered := w.ofKind(body, append(arms, otherwise)...)
	if otherwise != "" && !body.Has(otherwise) {
		lowered = append(lowered, nil)
	}
	return syntax.Make(syntax.Block, "", append(head, syntax.Make(syntax.Branch, "", lowered...))...)
}

// forEach reads a loop over the elements of a source.
func forEach(pattern, source string) reader {
	return func(w *walker, n node) *syntax.Node {
		return syntax.Loop(syntax.Each(w.field(n, pattern), w.field(n, source)), w.field(n, "body"))
	}
}

func assignment(w *walker, n node) *syntax.Node {
	operator := "="
	if written := n.Field("operator"); written.Exists() {
		operator = written.Text()
	}
	return syntax.Make(syntax.Assign, operator, w.field(n, "left"), w.field(n, "right"))
}

// declare makes a declaration of a variable, a field or a parameter.
func declare(at node, pattern *syntax.Node, typ string, value *syntax.Node) *syntax.Node {
	n := place(syntax.Make(syntax.Declare, "", pattern, value), at)
	n.Decl = &syntax.Decl{Type: typ}
	return n
}

// declaration reads one whose parts have roles.
func declaration(pattern, value string) reader {
	return func(w *walker, n node) *syntax.Node {
		return declare(n, w.field(n, pattern), n.Field("type").Text(), w.field(n, value))
	}
}

// function makes a function, with an empty name for a closure.
func function(name string, params []*syntax.Node, result string, body ...*syntax.Node) *syntax.Node {
	n := syntax.Make(syntax.Func, name, body...)
	n.Decl = &syntax.Decl{Type: result}
	for _, param := range params {
		if !param.Is(syntax.Declare) {
			param = asParameter(param)
		}
		n.Decl.Params = append(n.Decl.Params, param)
	}
	return n
}

// asParameter declares a bare name or pattern, which may have a default.
func asParameter(pattern *syntax.Node) *syntax.Node {
	if pattern.Is(syntax.Fallback) {
		return syntax.Make(syntax.Declare, "", pattern.Kids...)
	}
	return syntax.Make(syntax.Declare, "", pattern, nil)
}

// yielding marks a function as returning the value of its body.
func yielding(f *syntax.Node, yields bool) *syntax.Node {
	f.Decl.Yields = yields
	return f
}

func typeOf(name string, bases []string, members ...*syntax.Node) *syntax.Node {
	n := syntax.Make(syntax.Type, name, members...)
	n.Decl = &syntax.Decl{Bases: bases}
	return n
}

// namespace reads a module that is written inside a file. Its names count as the file's own, too.
func namespace(w *walker, n node) *syntax.Node {
	body := n.Field("body")
	if !body.Exists() {
		return nil
	}
	return syntax.Namespace(n.Field("name").Text(), place(group(w, body), body))
}

// deletion reads the removal of a field as setting it to null.
func deletion(w *walker, n node) *syntax.Node {
	targets := w.kids(n)
	if len(targets) == 1 && targets[0].Is(syntax.List) {
		targets = targets[0].Kids
	}
	for i, target := range targets {
		targets[i] = place(syntax.Make(syntax.Assign, "=", target, syntax.Make(syntax.Constant, "null")), n)
	}
	return syntax.Make(syntax.Group, "", targets...)
}
