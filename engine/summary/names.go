package summary

import (
	"iter"
	"slices"
	"strings"
)

// Name is the last name in a value: c for a.b.c, and x for the variable x. It
// is empty for a value that is not spelled as a name.
func (c *Code) Name(v Value) string {
	switch v.Kind {
	case Symbol, Member:
		return v.Text
	case Local:
		return c.Defs[v.Ref].Name
	case OneOf:
		return v.Text
	}
	return ""
}

// Dotted spells a callee or a field as a path, the same in every language:
// "this.log.info" for $this->log->info, "log.With().Info" for a chain. Any
// other expression in it is "?".
func (c *Code) Dotted(v Value) string {
	return string(c.appendDotted(nil, v))
}

func (c *Code) appendDotted(path []byte, v Value) []byte {
	switch v.Kind {
	case Self:
		return append(path, "this"...)
	case Member:
		return append(append(c.appendDotted(path, v.Parts[0]), '.'), v.Text...)
	case Result:
		return append(c.appendDotted(path, c.Calls[v.Ref].Callee), "()"...)
	}
	if name := c.Name(v); name != "" {
		return append(path, name...)
	}
	return append(path, '?')
}

// Symbol is the dotted name of the declaration that a scope is, or lies in:
// "Orders.save". Closures without a name add nothing, and the file's is empty.
func (c *Code) Symbol(scope int) string {
	var names []string
	for ; scope > 0; scope = c.Scopes[scope].Parent {
		s := &c.Scopes[scope]
		if s.Name != "" {
			names = append(names, s.Name)
		}
		if s.Owner != "" && s.Parent == 0 {
			names = append(names, s.Owner)
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// ScopeAt is the innermost scope that holds a byte offset.
func (c *Code) ScopeAt(offset int) int {
	for scope := len(c.Scopes) - 1; scope > 0; scope-- {
		if span := c.Scopes[scope].Span; span.Start <= offset && offset < span.End {
			return scope
		}
	}
	return 0
}

// Walk yields a value and all that is written inside it, outermost first: its
// parts, and the callee and arguments of a call. It follows no variable and
// enters no closure.
func (c *Code) Walk(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) { c.walk(v, yield) }
}

func (c *Code) walk(v Value, yield func(Value) bool) bool {
	if !yield(v) {
		return false
	}
	inside := v.Parts
	if v.Kind == Result {
		if !c.walk(c.Calls[v.Ref].Callee, yield) {
			return false
		}
		inside = c.Calls[v.Ref].Args
	}
	for _, part := range inside {
		if !c.walk(part, yield) {
			return false
		}
	}
	return true
}

// AsImported respells a dotted name with its first name as it was imported:
// os.system for system, or subprocess.run for sp.run.
func (c *Code) AsImported(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	for _, imported := range slices.Backward(c.Imports) {
		if imported.As == first {
			module := strings.ReplaceAll(strings.TrimPrefix(imported.Module, "node:"), "/", ".")
			return strings.TrimSuffix(module+"."+imported.Name, ".") + dotted[len(first):]
		}
	}
	return dotted
}

// EachValue visits every value that is written in the file, and each of its parts.
func (c *Code) EachValue(visit func(Value)) {
	var all func(values ...Value)
	all = func(values ...Value) {
		for _, v := range values {
			visit(v)
			all(v.Parts...)
		}
	}
	for i := range c.Calls {
		all(c.Calls[i].Callee)
		all(c.Calls[i].Args...)
	}
	for i := range c.Defs {
		all(c.Defs[i].Value, c.Defs[i].Target)
	}
	for i := range c.Statements {
		all(c.Statements[i].Value)
	}
	for i := range c.Scopes {
		all(c.Scopes[i].Returns...)
	}
}
