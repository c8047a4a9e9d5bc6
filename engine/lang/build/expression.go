package build

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (b *builder) expression(n *syntax.Node) summary.Value {
	switch n.Op {
	case syntax.Name:
		return b.located(n, b.use(n.Text))
	case syntax.Symbol, syntax.Rooted:
		return b.located(n, summary.Value{Kind: summary.Symbol, Text: n.Text, Rooted: n.Op == syntax.Rooted})
	case syntax.Self:
		if object, ok := b.receiver(); ok && n.Text == syntax.Receiver {
			return object
		}
		return summary.Value{Kind: summary.Self}
	case syntax.String:
		return summary.Value{Kind: summary.Literal, Text: n.Text}
	case syntax.Constant:
		return summary.Value{Kind: summary.Constant, Text: n.Text}
	case syntax.Variable:
		return summary.Value{Kind: summary.Variable, Text: n.Text}
	case syntax.Concat:
		return concat(b.values(n.Kids))
	case syntax.Fallback:
		return b.fallback(n.Kids)
	case syntax.Binary:
		return b.binary(n)
	case syntax.Member:
		return b.located(n, summary.Value{Kind: summary.Member, Text: n.Text, Parts: b.values(n.Kids)})
	case syntax.Index:
		return summary.Value{Kind: summary.Index, Parts: b.values(n.Kids)}
	case syntax.Record:
		return b.record(n)
	case syntax.List:
		return summary.Value{Kind: summary.List, Parts: b.values(n.Kids)}
	case syntax.Call, syntax.New, syntax.Annotation, syntax.Macro:
		return summary.Value{Kind: summary.Result, Ref: b.call(n)}
	case syntax.Func:
		return summary.Value{Kind: summary.Function, Ref: b.function(n)}
	default:
		return summary.Value{Text: n.Text, Parts: b.values(n.Kids)}
	}
}

// located gives a name the line on which it ends, where its reader placed it.
func (b *builder) located(n *syntax.Node, v summary.Value) summary.Value {
	if n.End > 0 && (v.Kind == summary.Symbol || v.Kind == summary.Member) {
		v.Line = int32(b.lineAt(n.End - 1))
	}
	return v
}

func (b *builder) values(nodes []*syntax.Node) []summary.Value {
	if len(nodes) == 0 {
		return nil
	}
	values := make([]summary.Value, len(nodes))
	for i, n := range nodes {
		if n != nil {
			values[i] = b.value(n)
			values[i].Key = n.Key
		}
	}
	return values
}

func (b *builder) record(n *syntax.Node) summary.Value {
	name, _ := syntax.SplitType(n.Text)
	fields := b.values(n.Kids)
	for _, field := range fields {
		b.nameMember(field, field.Key)
	}
	return summary.Value{Kind: summary.Record, Text: name, Parts: fields}
}

func (b *builder) call(n *syntax.Node) int {
	call := summary.Call{
		Form:     form(n.Op),
		Callee:   b.value(n.Kids[0]),
		TypeArgs: syntax.TypeArguments(n.Text),
		Args:     b.values(n.Kids[1:]),
		Scope:    b.scope,
		Span:     b.span(n),
	}
	if member, ok := b.onReceiver(n.Kids[0]); ok && n.Op == syntax.Call {
		implied := call
		implied.Callee = member
		b.Calls = append(b.Calls, implied)
	}
	if b.Calls = append(b.Calls, call); len(b.Calls) > syntax.MaxCalls {
		b.err = syntax.ErrTooManyCalls
	}
	return len(b.Calls) - 1
}

func form(op syntax.Op) summary.CallForm {
	switch op {
	case syntax.New:
		return summary.Construct
	case syntax.Annotation:
		return summary.Annotation
	case syntax.Macro:
		return summary.Macro
	default:
		return summary.Invoke
	}
}

// meaning is the kind of value that a binary operator yields.
func (b *builder) meaning(operator string) summary.Kind {
	switch operator {
	case "+", ".":
		return summary.Concat
	case "??", "?:":
		return summary.Fallback
	case "||", "or":
		if b.Truthy {
			return summary.Fallback
		}
	}
	return summary.Unknown
}

// binary reads a run of one operator at once, however long: generated code
// joins thousands of strings.
func (b *builder) binary(n *syntax.Node) summary.Value {
	var operands []*syntax.Node
	left := n
	for ; left.Is(syntax.Binary) && left.Text == n.Text; left = left.Kids[0] {
		operands = append(operands, left.Kids[1])
	}
	operands = append(operands, left)
	slices.Reverse(operands)
	if b.meaning(n.Text) == summary.Fallback {
		return b.fallback(operands)
	}
	return b.combine(n.Text, b.values(operands))
}

func (b *builder) combine(operator string, operands []summary.Value) summary.Value {
	switch b.meaning(operator) {
	case summary.Concat:
		return concat(operands)
	case summary.Fallback:
		return summary.Value{Kind: summary.Fallback, Parts: operands}
	default:
		return summary.Value{Text: operator, Parts: operands}
	}
}

// fallback leaves out an alternative that throws, since it gives no value.
func (b *builder) fallback(nodes []*syntax.Node) summary.Value {
	var parts []summary.Value
	for _, n := range nodes {
		if v := b.value(n); !ends(n) {
			parts = append(parts, v)
		}
	}
	return several(summary.Fallback, parts)
}

// several is a choice among parts, unless there is none to make.
func several(kind summary.Kind, parts []summary.Value) summary.Value {
	switch len(parts) {
	case 0:
		return summary.Value{}
	case 1:
		return parts[0]
	}
	return summary.Value{Kind: kind, Parts: parts}
}

// concat flattens its operands and joins neighbouring literals, so that the
// places where a formatter breaks a string leave no trace.
func concat(operands []summary.Value) summary.Value {
	parts := make([]summary.Value, 0, len(operands))
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			parts = append(parts, summary.Value{Kind: summary.Literal, Text: text.String()})
			text.Reset()
		}
	}
	for i, operand := range operands {
		pieces := operands[i : i+1]
		if operand.Kind == summary.Concat {
			pieces = operand.Parts
		}
		for _, piece := range pieces {
			if piece.Kind == summary.Literal {
				text.WriteString(piece.Text)
				continue
			}
			flush()
			parts = append(parts, piece)
		}
	}
	if len(parts) == 0 {
		return summary.Value{Kind: summary.Literal, Text: text.String()}
	}
	flush()
	return summary.Value{Kind: summary.Concat, Parts: parts}
}
