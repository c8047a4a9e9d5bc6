package summary

import "iter"

// An Entry is a value written under a key, in a record or as a keyword argument.
type Entry struct {
	Value Value
	// Parent is the key or name of what holds it.
	Parent string
	Scope  int
	Span
}

// Entries yields those of a file, in its order.
func (c *Code) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		goesOn := true
		var visit func(v *Value, parent string, scope int, span Span)
		visit = func(v *Value, parent string, scope int, span Span) {
			if v.Key != "" {
				goesOn, parent = goesOn && yield(Entry{*v, parent, scope, span}), v.Key
			}
			for i := range v.Parts {
				visit(&v.Parts[i], parent, scope, span)
			}
		}
		for i := range c.Defs {
			def := &c.Defs[i]
			visit(&def.Value, def.Name, def.Scope, def.Span)
		}
		for i := range c.Calls {
			for call, at := &c.Calls[i], 0; at < len(call.Args); at++ {
				visit(&call.Args[at], c.Name(call.Callee), call.Scope, call.Span)
			}
		}
		for i := range c.Scopes {
			for scope, at := &c.Scopes[i], 0; at < len(scope.Returns); at++ {
				visit(&scope.Returns[at], scope.Name, i, scope.Span)
			}
		}
	}
}
