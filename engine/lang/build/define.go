package build

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A site is a statement that binds names.
type site struct {
	*syntax.Node
	// def holds what all of its definitions share.
	def summary.Def
}

func (b *builder) site(n *syntax.Node) *site {
	s := &site{n, summary.Def{Scope: b.scope, Span: b.span(n)}}
	if n.Decl != nil {
		s.def.Type, s.def.TypeArgs = syntax.SplitType(n.Decl.Type)
		s.def.Pointer = strings.Contains(n.Decl.Type, "*")
		s.def.Annotations = b.annotations(n.Decl)
	}
	return s
}

func (b *builder) add(def summary.Def) int {
	b.Defs = append(b.Defs, def)
	return len(b.Defs) - 1
}

func (b *builder) declare(n *syntax.Node) {
	b.bind(b.site(n), n.Kids[0], b.value(n.Kids[1]))
}

func (b *builder) assign(n *syntax.Node) summary.Value {
	s, target := b.site(n), n.Kids[0]
	if n.Text == "=" {
		v := b.value(n.Kids[1])
		if member, ok := b.onReceiver(target); ok {
			b.setField(s, member, v)
		}
		b.bind(s, target, v)
		return v
	}
	operands := b.values(n.Kids)
	before := operands[0]
	v := b.combine(strings.TrimSuffix(n.Text, "="), operands)
	switch {
	case target.Is(syntax.Name):
		b.bind(s, target, v)
	case v.Kind == summary.Fallback: // a field has all that is ever put in it, so ||= adds only its right side
		b.setField(s, before, operands[1])
	default:
		b.setField(s, before, v)
	}
	return v
}

// bind gives the names in a pattern their parts of a value.
func (b *builder) bind(s *site, pattern *syntax.Node, v summary.Value) {
	switch {
	case pattern == nil:
	case pattern.Op == syntax.Name, pattern.Op == syntax.Symbol, pattern.Op == syntax.Rooted:
		b.bindName(s, pattern.Text, v)
	case pattern.Op == syntax.Fallback:
		b.bind(s, pattern.Kids[0], summary.Value{Kind: summary.Fallback, Parts: []summary.Value{v, b.value(pattern.Kids[1])}})
	case pattern.Op == syntax.List, pattern.Op == syntax.Record:
		for i, kid := range pattern.Kids {
			if kid != nil {
				b.bind(s, kid, partOf(v, pattern, i))
			}
		}
	case pattern.Op == syntax.Other:
		for _, kid := range pattern.Kids {
			b.bind(s, kid, v)
		}
	default:
		b.setField(s, b.value(pattern), v)
	}
}

// partOf is the part of v that the i'th element of a pattern takes.
func partOf(v summary.Value, pattern *syntax.Node, i int) summary.Value {
	switch key := pattern.Kids[i].Key; {
	case v.IsBlank():
		return v
	case key != "":
		return summary.Value{Kind: summary.Member, Text: key, Parts: []summary.Value{v}}
	case pattern.Op == syntax.Record:
		return v
	case v.Kind == summary.List && len(v.Parts) == len(pattern.Kids):
		return v.Parts[i]
	}
	position := summary.Value{Kind: summary.Constant, Text: strconv.Itoa(i)}
	return summary.Value{Kind: summary.Index, Parts: []summary.Value{v, position}}
}

func (b *builder) setField(s *site, field, v summary.Value) {
	if field.Kind != summary.Member && field.Kind != summary.Index {
		return
	}
	def := s.def
	def.Kind, def.Name, def.Target, def.Value = summary.Field, field.Text, field.Parts[0], v
	if field.Kind == summary.Index && namesKey(field.Parts[1]) {
		def.Name = field.Parts[1].Text
	}
	if isGlobalObject := spell.Among(" window globalThis global ", def.Target.Text); isGlobalObject {
		b.nameClosure(v, def.Name)
	} else {
		b.nameMember(v, def.Name)
	}
	b.add(def)
}

// namesKey reports a subscript that is a text, or a constant such as Config.HOST_KEY.
func namesKey(v summary.Value) bool {
	isName := v.Kind == summary.Symbol || v.Kind == summary.Member
	return v.Kind == summary.Literal || isName && strings.Contains(v.Text, "_") && v.Text == strings.ToUpper(v.Text)
}

func (b *builder) bindName(s *site, name string, v summary.Value) {
	if name == "_" || v.Kind == summary.Constant && b.Implicit && b.hasImported(name) { // as after an ImportError
		return
	}
	b.nameClosure(v, name)
	def := s.def
	def.Name, def.Value = name, v
	variable := b.variableFor(s, def)
	if variable == nil {
		def.Kind = summary.Global
		if b.enclosingType() != 0 {
			def.Kind, def.Target = summary.Field, summary.Value{Kind: summary.Self}
		}
		b.add(def)
		return
	}
	def.Kind = variable.declared.Kind
	if def.Type == "" {
		def.Type, def.TypeArgs = variable.declared.Type, variable.declared.TypeArgs
	}
	at := b.add(def)
	if s.Op == syntax.Declare && s.Kids[1] == nil && v.IsBlank() {
		variable.unset = at
	}
	if s.Text == "=" || s.Op == syntax.Declare {
		b.replace(variable, at)
	}
	if def.Kind != summary.Global || b.scope == 0 {
		b.set(variable, []int{at})
	}
}

// hasImported reports a name that one of the last few imports brought into this scope.
func (b *builder) hasImported(name string) bool {
	const few = 16
	return slices.ContainsFunc(b.Imports[max(len(b.Imports)-few, 0):], func(i summary.Import) bool { return i.As == name && i.Scope == b.scope })
}

// variableFor finds or makes the variable that a statement defines. There is
// none for a field, or for a global of another file.
func (b *builder) variableFor(s *site, def summary.Def) *variable {
	scope, function := &b.Scopes[b.scope], b.functionFrame()
	switch {
	case scope.Kind == summary.TypeScope && function == len(b.frames)-1:
		return nil
	case s.Op == syntax.Declare && s.Text != syntax.Hoisted && (!b.Implicit || s.Text == syntax.Confined):
		return b.newVariable(len(b.frames)-1, def)
	case s.Op == syntax.Assign && !b.Implicit:
		return b.lookup(def.Name)
	}
	v := b.frames[function].names[def.Name]
	if v == nil && s.Op == syntax.Assign && scope.Name == "" {
		v = b.lookup(def.Name)
	}
	if v == nil {
		v = b.newVariable(function, def)
	}
	return v
}

func (b *builder) newVariable(at int, def summary.Def) *variable {
	def.Kind = summary.Var
	if at == 0 {
		def.Kind = summary.Global
	}
	return b.enter(at, def.Name, &variable{declared: def, arm: b.frames[at].arm, unset: -1})
}

// reachOut makes assignments to a name go to the variable outside this function.
func (b *builder) reachOut(name string) {
	v := b.lookup(name)
	if v == nil {
		v = b.newVariable(0, summary.Def{Name: name})
	}
	b.enter(b.functionFrame(), name, v)
}
