package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// opaque begins the qualified name of something whose origin the file does not
// show. The names after it are as written, so a field called restTemplate can
// still match its type's rows.
const opaque = "?"

// maxQualify bounds the chain of definitions behind one name.
const maxQualify = 24

// qualify names what an expression is, from this file alone, in the terms of
// the catalog: requests.Session.get for session.get. It is nil for what the
// file itself defines.
func (u *unit) qualify(v summary.Value, scope int) []string {
	return u.qualifyWithin(v, scope, maxQualify)
}

func (u *unit) qualifyWithin(v summary.Value, scope, depth int) []string {
	if depth--; depth < 0 {
		return []string{opaque}
	}
	switch v.Kind {
	case summary.Symbol:
		return u.qualifySymbol(v.Text, scope, depth)
	case summary.Local:
		return u.qualifyDefs([]int{v.Ref}, depth)
	case summary.Member:
		return u.qualifyMember(v, scope, depth)
	case summary.Result:
		return u.qualifyResult(u.Calls[v.Ref], depth)
	case summary.OneOf, summary.Fallback:
		for _, part := range v.Parts {
			if name := u.qualifyWithin(part, scope, depth/2); len(name) > 0 && name[0] != opaque {
				return name
			}
		}
	case summary.Record, summary.List, summary.Function:
		return nil
	}
	return []string{opaque}
}

func (u *unit) qualifySymbol(name string, scope, depth int) []string {
	if owner := u.ownerOf(scope); owner != "" {
		if fields := u.fields(owner, name); len(fields) > 0 && u.Defs[fields[0]].Name == name && !u.isImported(name) {
			return u.qualifyDefs(fields, depth)
		}
	}
	if globals := u.globals(name); len(globals) > 0 && !u.isImported(name) {
		return u.qualifyDefs(globals, depth)
	}
	if !u.isImported(name) && slices.ContainsFunc(u.visible(name, scope), func(i int) bool { return i != u.named(scope) }) {
		return nil
	}
	return u.qualifyType(name)
}

func (u *unit) isImported(name string) bool {
	_, ok := u.imports[name]
	return ok && name != ""
}

// qualifyType spells out a dotted name by the file's imports.
func (u *unit) qualifyType(written string) []string {
	name := catalog.Segments(written)
	if len(name) == 0 {
		return []string{opaque}
	}
	imported, ok := u.imports[name[0]]
	if !ok {
		return name
	}
	if strings.HasPrefix(imported.Module, ".") {
		return append([]string{opaque}, name...)
	}
	module := catalog.Segments(imported.Module)
	if imported.Name != "" && imported.Name != defaultExport {
		module = append(module, imported.Name)
	}
	return append(module, name[1:]...)
}

func (u *unit) qualifyDefs(defs []int, depth int) []string {
	written := []string{opaque, u.Defs[defs[0]].Name}
	for _, i := range defs {
		if declared := u.Defs[i].Type; declared != "" && len(u.scopes[declared]) == 0 {
			return u.qualifyType(declared)
		} else if declared != "" {
			return []string{opaque}
		}
	}
	for _, i := range defs {
		def := u.Defs[i]
		if name := u.qualifyWithin(def.Value, def.Scope, depth/len(defs)); name == nil || name[0] != opaque {
			return name
		}
	}
	return written
}

func (u *unit) qualifyMember(v summary.Value, scope, depth int) []string {
	parent, owner := v.Parts[0], ""
	switch parent.Kind {
	case summary.Self:
		owner = u.ownerOf(scope)
	case summary.Local:
		owner = u.Defs[parent.Ref].Type
	}
	if fields := u.fields(owner, v.Text); len(fields) > 0 && (owner != "" || parent.Kind == summary.Self) {
		return u.qualifyDefs(fields, depth)
	}
	if parent.Kind == summary.Self && len(u.scopes[v.Text]) > 0 {
		return u.qualifyReturns(v.Text, depth)
	}
	name := u.qualifyWithin(parent, scope, depth)
	if name == nil && parent.Kind == summary.Symbol {
		name = u.qualifyReturns(parent.Text, depth)
	}
	if name == nil {
		name = []string{opaque}
	}
	return extend(name, v.Text)
}

// qualifyResult looks through the file's own functions, as in client().get.
func (u *unit) qualifyResult(call summary.Call, depth int) []string {
	if module, ok := u.loads(call); ok && !strings.HasPrefix(module, ".") {
		return catalog.Segments(module)
	}
	if u.table.Knows(u.Name(call.Callee), catalog.Instance) {
		if asked := u.askedFor(call).Type; asked != "" && len(u.scopes[asked]) == 0 {
			return u.qualifyType(asked)
		}
	}
	if name := u.qualifyWithin(call.Callee, call.Scope, depth); name != nil {
		return name
	}
	return u.qualifyReturns(u.Name(call.Callee), depth)
}

func (u *unit) qualifyReturns(function string, depth int) []string {
	for _, i := range u.scopes[function] {
		if s := u.Scopes[i]; s.Type != "" {
			return u.qualifyType(s.Type)
		} else if len(s.Returns) > 0 {
			return u.qualifyWithin(s.Returns[0], i, depth/2)
		}
	}
	return nil
}

// callee is the qualified name of what a call calls.
func (u *unit) callee(call summary.Call) []string {
	if call.Callee.Kind == summary.Member && call.Callee.Parts[0].Kind == summary.Self && len(u.scopes[call.Callee.Text]) > 0 {
		return nil
	}
	if name := u.Name(call.Callee); slices.Contains(baseCalls[:], name) && len(call.Args) > 0 {
		// The base's constructor is a library's client, where a type extends one.
		if function := u.Scopes[call.Scope]; function.Kind == summary.ConstructorScope && len(u.Scopes[function.Parent].Bases) > 0 {
			return u.qualifyType(u.Scopes[function.Parent].Bases[0])
		}
	}
	if from, name, ok := u.picked(call.Callee); ok {
		// A function picked from a library at run time is taken for its plainest.
		return extend(u.qualify(from, call.Scope), cmp.Or(literalText(name), "get"))
	}
	return u.qualify(call.Callee, call.Scope)
}

// picked takes apart from[name], and a call that means the same.
func (u *unit) picked(v summary.Value) (from, name summary.Value, ok bool) {
	if v.Kind == summary.Local {
		v = u.Defs[v.Ref].Value
	}
	operands := v.Parts
	if v.Kind == summary.Result && u.Calls[v.Ref].Callee.Kind == summary.Symbol && u.table.Knows(u.Calls[v.Ref].Callee.Text, catalog.Lookup) {
		operands = u.Calls[v.Ref].Args
	} else if v.Kind != summary.Index {
		return from, name, false
	}
	if len(operands) != 2 {
		return from, name, false
	}
	return operands[0], operands[1], true
}

func useOf(call summary.Call) catalog.Use {
	if call.Form == summary.Annotation {
		return catalog.Annotated
	}
	return catalog.Called
}

// loads reports a call that is an import written as an expression.
func (u *unit) loads(call summary.Call) (module string, ok bool) {
	if len(call.Args) != 1 || call.Args[0].Kind != summary.Literal || !u.table.Knows(u.Name(call.Callee), catalog.Import) {
		return "", false
	}
	return call.Args[0].Text, true
}
