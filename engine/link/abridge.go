package link

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// An abridger keeps of a file what a name in another can be bound through: its
// declarations, and the values that they hold or return. Of
//
//	def client(base): log.info("new client"); return Session(base + "/v1", retries())
//
// that is the function, its parameter, and a call of Session with two arguments. So
// linking a file decodes little of those that it imports, and an edit of their
// other statements does not link it again.
type abridger struct {
	whole *summary.Code
	// These say what is kept, and later what its new index is.
	scopes, defs, calls []int
}

const kept = 1

func abridge(whole *summary.Code) summary.Code {
	a := &abridger{whole, make([]int, len(whole.Scopes)), make([]int, len(whole.Defs)), make([]int, len(whole.Calls))}
	for i := range whole.Scopes {
		if s := &whole.Scopes[i]; s.Kind != summary.FunctionScope || s.Name != "" || whole.Scopes[s.Parent].Kind == summary.TypeScope {
			a.keepScope(i)
		}
	}
	for i := range whole.Defs {
		if a.isDeclaration(&whole.Defs[i]) {
			a.keepDef(i)
		}
	}
	for i := range whole.Calls {
		if isMixin(&whole.Calls[i]) || editsPath(&whole.Calls[i]) {
			a.keepCall(i)
		}
	}
	for _, imported := range whole.Imports {
		a.keepScope(imported.Scope)
	}
	return a.copy()
}

// isDeclaration is false for what a function sets on some other object than its own or its module's.
func (a *abridger) isDeclaration(def *summary.Def) bool {
	if def.Kind != summary.Field {
		return def.Kind == summary.Global
	}
	return def.Target.Kind == summary.Self || def.Scope == 0 || isExport(a.whole, def)
}

func (a *abridger) keepScope(i int) {
	if a.scopes[i] == kept {
		return
	}
	a.scopes[i] = kept
	s := &a.whole.Scopes[i]
	a.keepScope(max(s.Parent, 0))
	for _, param := range s.Params {
		a.keepDef(param)
	}
	for _, annotation := range s.Annotations {
		a.keepCall(annotation)
	}
	a.keepValues(s.Returns...)
}

func (a *abridger) keepDef(i int) {
	if def := &a.whole.Defs[i]; a.defs[i] != kept {
		a.defs[i] = kept
		a.keepScope(def.Scope)
		a.keepValues(def.Value, def.Target)
	}
}

func (a *abridger) keepCall(i int) {
	call := &a.whole.Calls[i]
	if a.calls[i] == kept {
		return
	}
	a.calls[i] = kept
	a.keepScope(call.Scope)
	a.keepValues(call.Callee)
	for _, arg := range call.Args {
		if bindsThrough(call, arg) {
			a.keepValues(arg)
		}
	}
}

// bindsThrough reports an argument that can say what its call returns: a name,
// which may be a type's, a key, or the one object that a library hands back.
func bindsThrough(call *summary.Call, arg summary.Value) bool {
	isName := arg.Root().Kind == summary.Symbol || arg.Kind == summary.Literal && len(call.Args) == 2
	return call.Form != summary.Annotation && (len(call.Args) == 1 || isName)
}

// isOpaque reports a value that is bound to the same whatever its parts are.
func isOpaque(v summary.Value) bool {
	return v.Kind == summary.Unknown || v.Kind == summary.Concat || v.Kind == summary.List
}

func (a *abridger) keepValues(values ...summary.Value) {
	for _, v := range values {
		switch {
		case v.Kind == summary.Local:
			a.keepDef(v.Ref)
		case v.Kind == summary.Result:
			a.keepCall(v.Ref)
		case v.Kind == summary.Function:
			a.keepScope(v.Ref)
		case !isOpaque(v):
			a.keepValues(v.Parts...)
		}
	}
}

func (a *abridger) copy() summary.Code {
	short := summary.Code{Language: a.whole.Language, Package: a.whole.Package, Imports: slices.Clone(a.whole.Imports)}
	short.Scopes, short.Defs, short.Calls = keep(a.whole.Scopes, a.scopes), keep(a.whole.Defs, a.defs), keep(a.whole.Calls, a.calls)
	for i := range short.Scopes {
		s := &short.Scopes[i]
		if i > 0 {
			s.Parent = a.scopes[s.Parent]
		}
		s.Params, s.Annotations, s.Returns = renumbered(s.Params, a.defs), renumbered(s.Annotations, a.calls), a.values(s.Returns)
	}
	for i := range short.Imports {
		short.Imports[i].Scope = a.scopes[short.Imports[i].Scope]
	}
	for i := range short.Defs {
		def := &short.Defs[i]
		def.Scope, def.Value, def.Target = a.scopes[def.Scope], a.value(def.Value), a.value(def.Target)
		def.Later, def.Annotations = nil, nil
	}
	for i := range short.Calls {
		call := &short.Calls[i]
		args := make([]summary.Value, len(call.Args))
		for position, arg := range call.Args {
			if args[position] = (summary.Value{Text: Opaque}); bindsThrough(call, arg) {
				args[position] = a.key(arg)
			}
		}
		call.Scope, call.Callee, call.Args = a.scopes[call.Scope], a.value(call.Callee), args
	}
	return short
}

// keep returns the items that are marked, and turns each mark into its item's new index.
func keep[Item any](items []Item, marks []int) (remaining []Item) {
	for i, mark := range marks {
		if mark == kept {
			marks[i], remaining = len(remaining), append(remaining, items[i])
		}
	}
	return remaining
}

func renumbered(old, indexes []int) (list []int) {
	for _, i := range old {
		list = append(list, indexes[i])
	}
	return list
}

func (a *abridger) values(whole []summary.Value) []summary.Value {
	short := make([]summary.Value, len(whole))
	for i, v := range whole {
		short[i] = a.value(v)
	}
	return short
}

// key is value for a place where the text of a literal matters.
func (a *abridger) key(v summary.Value) summary.Value {
	if v.Kind == summary.Literal {
		return v
	}
	return a.value(v)
}

func (a *abridger) value(v summary.Value) summary.Value {
	switch v.Line = 0; {
	case v.Kind == summary.Local:
		v.Ref = a.defs[v.Ref]
	case v.Kind == summary.Result:
		v.Ref = a.calls[v.Ref]
	case v.Kind == summary.Function:
		v.Ref = a.scopes[v.Ref]
	case v.Kind == summary.Literal:
		v.Text = ""
	case v.Kind == summary.Index && len(v.Parts) == 2:
		v.Parts = []summary.Value{a.value(v.Parts[0]), a.key(v.Parts[1])}
	case isOpaque(v) && !v.IsBlank():
		v.Text, v.Parts = Opaque, nil
	default:
		v.Parts = a.values(v.Parts)
	}
	return v
}
