package manifest

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A scope gives the expressions of a Helm template their values. The root
// object is the Symbol "", so that its members are spelled ".Values.a.b". A
// named template is the Symbol of its name.
type scope struct {
	dot       summary.Value
	variables map[string]summary.Value
}

func newScope() scope {
	return scope{dot: symbol(""), variables: map[string]summary.Value{"$": symbol("")}}
}

// enter returns the scope inside a with or range.
func (in scope) enter(branch *parse.BranchNode) scope {
	switch branch.NodeType {
	case parse.NodeWith:
		in.dot = in.pipe(branch.Pipe)
	case parse.NodeRange:
		in.dot = summary.Value{}
		for _, declared := range branch.Pipe.Decl {
			delete(in.variables, declared.Ident[0])
		}
	}
	return in
}

func (in scope) node(n parse.Node) summary.Value {
	switch n := n.(type) {
	case *parse.ListNode:
		return in.list(n)
	case *parse.TextNode:
		return literal(strings.TrimSpace(string(n.Text)))
	case *parse.ActionNode:
		if value := in.pipe(n.Pipe); len(n.Pipe.Decl) == 0 {
			return value
		}
		return literal("")
	case *parse.TemplateNode:
		return symbol(n.Name)
	case *parse.PipeNode:
		return in.pipe(n)
	case *parse.StringNode:
		return literal(n.Text)
	case *parse.NumberNode, *parse.BoolNode:
		return literal(n.String())
	case *parse.DotNode:
		return in.dot
	case *parse.FieldNode:
		return member(in.dot, n.Ident...)
	case *parse.VariableNode:
		return member(in.variables[n.Ident[0]], n.Ident[1:]...)
	case *parse.ChainNode:
		return member(in.node(n.Node), n.Field...)
	}
	if branch := branchOf(n); branch != nil {
		return in.choice(branch)
	}
	return summary.Value{}
}

func (in scope) list(list *parse.ListNode) summary.Value {
	if list == nil {
		return literal("")
	}
	parts := make([]summary.Value, len(list.Nodes))
	for i, n := range list.Nodes {
		parts[i] = in.node(n)
	}
	return bounded(concat(parts...))
}

// choice is either branch. "if x, then x, else y" is a fallback.
func (in scope) choice(branch *parse.BranchNode) summary.Value {
	test, then, otherwise := in.pipe(branch.Pipe), in.enter(branch).list(branch.List), in.list(branch.ElseList)
	if test.Kind == summary.Symbol && then.Kind == summary.Symbol && test.Text == then.Text {
		return fallback(then, otherwise)
	}
	return oneOf(then, otherwise)
}

func member(of summary.Value, names ...string) summary.Value {
	switch {
	case len(names) == 0:
		return of
	case of.Kind == summary.Symbol:
		return symbol(of.Text + "." + strings.Join(names, "."))
	}
	return summary.Value{}
}

func (in scope) pipe(pipe *parse.PipeNode) summary.Value {
	var piped []summary.Value
	for _, command := range pipe.Cmds {
		value := in.node(command.Args[0])
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			var args []summary.Value
			for _, arg := range command.Args[1:] {
				args = append(args, in.node(arg))
			}
			value = bounded(apply(function.Ident, append(args, piped...)))
		}
		piped = []summary.Value{value}
	}
	for _, declared := range pipe.Decl {
		name, value := declared.Ident[0], concat(slices.Clone(piped)...)
		if earlier := in.variables[name]; pipe.IsAssign && (earlier.Kind != summary.Literal || earlier.Text != "") {
			value = bounded(oneOf(earlier, value)) // a variable is assigned again under some condition
		}
		in.variables[name] = value
	}
	return concat(piped...)
}

// apply gives the result of the functions that addresses are made with.
func apply(function string, args []summary.Value) summary.Value {
	if len(args) == 0 {
		return summary.Value{}
	}
	first, last := args[0], args[len(args)-1]
	switch function {
	case "quote", "squote", "toString", "int", "lower", "trim", "trunc", "trimSuffix", "trimPrefix", "required", "b64enc":
		return last
	case "tpl":
		return first
	case "default":
		return fallback(last, first)
	case "coalesce", "or":
		return fallback(args...)
	case "ternary":
		return oneOf(args[:len(args)-1]...)
	case "print":
		return concat(args...)
	case "printf":
		return formatted(first.Text, args[1:])
	case "include":
		return symbol(first.Text)
	case "index", "get":
		for _, key := range args[1:] {
			first = member(first, key.Text)
		}
		return first
	}
	return summary.Value{}
}

func formatted(format string, args []summary.Value) summary.Value {
	var parts []summary.Value
	for _, arg := range args {
		before, after, ok := strings.Cut(format, "%")
		if !ok || after == "" {
			return summary.Value{}
		}
		parts, format = append(parts, literal(before), arg), after[1:]
	}
	return concat(append(parts, literal(format))...)
}
