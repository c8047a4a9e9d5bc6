package build

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// within reads the inside of a new scope. That code may run once, often or
// never, so its assignments to outer variables add to what reaches them.
func (b *builder) within(scope summary.Scope, read func()) int {
	scope.Parent = b.scope
	b.Scopes = append(b.Scopes, scope)
	at := len(b.Scopes) - 1
	b.scope = at
	mark := b.fork()
	b.push(true)
	read()
	b.pop()
	skipped := join{arms: 1}
	b.rewind(mark, &skipped, true)
	b.scope = scope.Parent
	b.merge(&skipped)
	return at
}

func (b *builder) function(n *syntax.Node) int {
	decl := n.Decl
	scope := summary.Scope{Kind: summary.FunctionScope, Name: n.Text, Static: decl.Static, Annotations: b.annotations(decl), Span: b.span(n)}
	scope.Type, scope.TypeArgs = syntax.SplitType(decl.Type)
	scope.Owner, _ = syntax.SplitType(decl.Owner)
	if decl.Constructor {
		scope.Kind = summary.ConstructorScope
	}
	defer b.repeat(math.MaxInt)()
	return b.within(scope, func() {
		if decl.Receiver != "" {
			b.newVariable(len(b.frames)-1, summary.Def{Name: decl.Receiver}).receiver = true
		}
		for _, param := range decl.Params {
			b.parameter(param)
		}
		if decl.Yields {
			b.yield(b.sequence(n.Kids))
		} else {
			b.run(n.Kids)
		}
	})
}

func (b *builder) yield(v summary.Value) {
	if !v.IsBlank() {
		b.Scopes[b.scope].Returns = append(b.Scopes[b.scope].Returns, v)
	}
}

func (b *builder) parameter(n *syntax.Node) {
	s, pattern := b.site(n), n.Kids[0]
	def := s.def
	def.Kind, def.Value = summary.Param, b.value(n.Kids[1])
	if pattern.Is(syntax.Name) {
		def.Name, def.Variadic = pattern.Text, b.isVariadic(pattern)
	}
	at := b.add(def)
	b.Scopes[b.scope].Params = append(b.Scopes[b.scope].Params, at)
	argument := summary.Value{Kind: summary.Local, Ref: at}
	if def.Name == "" {
		s.def.Type, s.def.TypeArgs, s.def.Annotations = "", nil, nil
		b.bind(s, pattern, argument)
		return
	}
	b.newVariable(len(b.frames)-1, def).reach = []int{at}
	if n.Decl != nil && n.Decl.Property {
		def.Kind, def.Scope, def.Value = summary.Field, b.enclosingType(), argument
		def.Target = summary.Value{Kind: summary.Self}
		b.add(def)
	}
}

// variadicBefore is how the text before the name of a variadic parameter ends: ...rest,
// String... rest, *rest, vararg rest, or params string[] rest.
var variadicBefore = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\.\.\.|[(,|]\s*\*|\bvararg|\bparams\s[^,(]*)\s*\$?$`)
})

// isVariadic goes by the marks around a parameter's name, which every reader passes over.
func (b *builder) isVariadic(name *syntax.Node) bool {
	const near = 48
	if name.End == 0 || name.End > len(b.src) {
		return false
	}
	before, after := b.src[max(name.Start-near, 0):name.Start], bytes.TrimLeft(b.src[name.End:min(name.End+near, len(b.src))], " \t")
	isMarked := bytes.ContainsAny(before[max(len(before)-2, 0):], ".*") || bytes.Contains(before, []byte("vararg")) || bytes.Contains(before, []byte("params "))
	return bytes.HasPrefix(after, []byte("...")) || isMarked && variadicBefore().Match(before)
}

func (b *builder) declareType(n *syntax.Node) {
	scope := summary.Scope{Kind: summary.TypeScope, Name: n.Text, Data: n.Decl.Data, Annotations: b.annotations(n.Decl), Span: b.span(n)}
	for _, written := range n.Decl.Bases {
		if base, _ := syntax.SplitType(written); base != "" {
			if strings.HasPrefix(written, "::") {
				base = summary.Root + base
			}
			scope.Bases = append(scope.Bases, base)
		}
	}
	b.within(scope, func() {
		if _, ok := b.receiver(); ok {
			b.newVariable(len(b.frames)-1, summary.Def{Name: syntax.Receiver}).receiver = true
		}
		if params := n.Decl.Params; len(params) > 0 {
			primary := syntax.Make(syntax.Func, n.Text).At(params[0].Start, params[len(params)-1].End)
			primary.Decl = &syntax.Decl{Params: params, Constructor: true}
			b.function(primary)
		}
		b.run(n.Kids)
	})
}

// receiver is the object that the enclosing [syntax.Scoped] block runs on.
func (b *builder) receiver() (summary.Value, bool) {
	if !b.Receivers || b.lookup(syntax.Receiver) == nil {
		return summary.Value{}, false
	}
	object := b.use(syntax.Receiver)
	return object, object.Kind == summary.Local
}

// onReceiver reads a name that is no variable as a member of the receiver. Whether that has such
// a member is not known here, so a call or an assignment is recorded both with and without it.
func (b *builder) onReceiver(name *syntax.Node) (member summary.Value, ok bool) {
	object, ok := b.receiver()
	if !ok || !name.Is(syntax.Name) || b.lookup(name.Text) != nil || spell.IsCapitalised(name.Text) {
		return member, false
	}
	return b.located(name, summary.Value{Kind: summary.Member, Text: name.Text, Parts: []summary.Value{object}}), true
}

func (b *builder) annotations(decl *syntax.Decl) (calls []int) {
	for _, annotation := range decl.Annotations {
		calls = append(calls, b.call(annotation))
	}
	return calls
}

// enclosingType is the scope of the nearest type, or 0 outside any.
func (b *builder) enclosingType() int {
	scope := b.scope
	for scope != 0 && b.Scopes[scope].Kind != summary.TypeScope {
		scope = b.Scopes[scope].Parent
	}
	return scope
}

// nameClosure names a closure after what it is assigned to.
func (b *builder) nameClosure(v summary.Value, name string) {
	if v.Kind == summary.Function && b.Scopes[v.Ref].Name == "" {
		b.Scopes[v.Ref].Name = name
	}
}

// nameMember names a closure after its key or field.
func (b *builder) nameMember(v summary.Value, key string) {
	if b.nameClosure(v, key); v.Kind == summary.Function {
		b.Scopes[v.Ref].Keyed = true
	}
}
