package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Callees returns what a call calls: a Function, a Type that it makes, or a name
// for the catalog.
func (l *Linker) Callees(call Ref) []Entity {
	return l.once(expression{call, summary.Unknown}, func() []Entity { return l.callees(call) })
}

func (l *Linker) callees(call Ref) []Entity {
	f, c := call.File, call.Call()
	callee := c.Callee
	if from, name, ok := l.picked(f, c.Scope, callee); ok {
		callee = summary.Value{Kind: summary.Member, Text: name, Parts: []summary.Value{from}}
	}
	found := l.Bind(f, c.Scope, callee)
	if slices.ContainsFunc(found, func(e Entity) bool { return e.Kind == Package || e.Kind == Instance }) {
		found = each(found, func(e Entity) []Entity {
			isNewThis := callee.Kind == summary.Self && c.Form == summary.Construct
			if e.Kind == Instance && (isNewThis || isBaseCall(f, callee)) {
				e.Kind = Type
			}
			return l.unwrapped(e)
		})
	}
	if name := f.Name(callee); (name == "__init__" || name == "__construct") && callee.Kind == summary.Member {
		return marked(l.super(f, c.Scope), func(e *Entity) { e.Kind = min(e.Kind, Type) })
	}
	return overloads(found, c.Args)
}

// isBaseCall reports the callee by which a constructor calls its base's.
func isBaseCall(f *File, callee summary.Value) bool {
	return callee.Kind == summary.Symbol && (callee.Text == "super" || callee.Text == "base" && f.Family == catalog.CSharp)
}

// overloads keeps the functions that can take some arguments, if any can.
func overloads(callees []Entity, args []summary.Value) []Entity {
	misfits := func(e Entity) bool { return e.Kind == Function && !e.File.Accepts(e.Index, args) }
	if len(callees) < 2 || !slices.ContainsFunc(callees, misfits) {
		return callees
	}
	if fitting := slices.DeleteFunc(slices.Clone(callees), misfits); slices.ContainsFunc(fitting, func(e Entity) bool { return e.Kind == Function }) {
		return fitting
	}
	return callees
}

// picked takes apart a callee such as axios[method] or getattr(session, verb).
// A function that is picked at run time is taken for a library's plainest.
func (l *Linker) picked(f *File, scope int, callee summary.Value) (from summary.Value, name string, ok bool) {
	if callee.Kind == summary.Local {
		callee = f.Defs[callee.Ref].Value
	}
	var operands []summary.Value
	if callee.Kind == summary.Index {
		operands = callee.Parts
	} else if callee.Kind == summary.Result && f.Calls[callee.Ref].Callee.Kind == summary.Symbol && l.Table(f).Knows(f.Calls[callee.Ref].Callee.Text, catalog.Lookup) {
		operands = f.Calls[callee.Ref].Args
	}
	if len(operands) != 2 || operands[1].Kind == summary.Constant { // a position is one of several results
		return from, "", false
	}
	if operands[1].Kind == summary.Literal {
		return operands[0], operands[1].Text, true
	}
	isLibrary := operands[0].Kind == summary.Symbol && slices.ContainsFunc(l.Lookup(f, 0, operands[0].Text), func(e Entity) bool { return e.Kind == Library })
	isClient := func(e Entity) bool {
		if e.Kind != Library {
			return false
		}
		_, connects := l.Table(f).First(catalog.Called, Extend(e.Name, "get"), catalog.Connect)
		return connects
	}
	return operands[0], "get", isLibrary || slices.ContainsFunc(l.Bind(f, scope, operands[0]), isClient)
}

// Loaded returns the import that a call such as require("x") is.
func (l *Linker) Loaded(call Ref) (imported summary.Import, ok bool) {
	c := call.Call()
	if len(c.Args) != 1 || c.Args[0].Kind != summary.Literal || !l.Table(call.File).Knows(call.File.Name(c.Callee), catalog.Import) {
		return imported, false
	}
	return summary.Import{Module: c.Args[0].Text, Span: c.Span}, true
}

func (l *Linker) result(call Ref) []Entity {
	if imported, ok := l.Loaded(call); ok {
		return l.Imported(call.File, imported)
	}
	return each(l.Callees(call), func(callee Entity) []Entity {
		switch callee.Kind {
		case Function:
			return l.resultOf(callee, call)
		case Type:
			return []Entity{{Kind: Instance, Ref: callee.Ref, OnSelf: callee.OnSelf}}
		case Library, Unknown:
			return l.libraryResult(callee, call)
		}
		return []Entity{callee} // a generated accessor, which is read as its field
	})
}

// resultOf is what a function returns to one call, which may say what its type parameter is.
func (l *Linker) resultOf(function Entity, call Ref) []Entity {
	found := l.Returned(function)
	isParameter := len(found) == 1 && found[0].Kind == Library && len(found[0].Name) == 1 && len(found[0].Name[0]) <= 2
	if asked := l.AskedFor(call); isParameter && len(asked) > 0 {
		return asked
	}
	// Inherited, a factory such as Base.create makes the type that it is called on.
	if len(found) == 1 && found[0].Kind == Instance && found[0].OnSelf && call.Call().Callee.Kind == summary.Member {
		owners := l.Bind(call.File, call.Call().Scope, call.Call().Callee.Parts[0])
		if len(owners) == 1 && owners[0].Kind == Type {
			return instances(owners, false)
		}
	}
	return found
}

// Returned is what a function returns: any object of its declared type, or else what its code shows.
func (l *Linker) Returned(function Entity) []Entity {
	return l.once(expression{function.Ref, summary.Function}, func() []Entity {
		f, s := function.File, function.Scope()
		if found := l.OfType(f, function.Index, s.Type, s.TypeArgs); len(found) > 0 {
			return found
		}
		if found := l.anyOf(f, function.Index, s.Returns); len(found) > 0 {
			return found
		}
		return unknown(s.Name)
	})
}

// AskedFor returns an object of the type that a call names, as a type argument or
// as its last argument, as a call to a container or a factory does.
func (l *Linker) AskedFor(call Ref) []Entity {
	f, c := call.File, call.Call()
	if len(c.TypeArgs) > 0 {
		return l.OfType(f, c.Scope, c.TypeArgs[0], c.TypeArgs[1:])
	}
	if len(c.Args) == 0 {
		return nil
	}
	last := c.Args[len(c.Args)-1]
	written := strings.TrimSuffix(f.Dotted(last), ".class")
	if isName := last.Kind == summary.Symbol || last.Kind == summary.Member; !isName || !spell.IsCapitalised(lastName(written)) || strings.ContainsAny(written, "?(") {
		return nil
	}
	return l.OfType(f, c.Scope, written, nil)
}

func (l *Linker) libraryResult(callee Entity, call Ref) []Entity {
	f, c := call.File, call.Call()
	for match := range l.Table(f).Find(catalog.Called, callee.Name) {
		switch {
		case match.Role == catalog.Instance, match.Role == catalog.Lookup && len(callee.Items) == 0:
			if asked := l.AskedFor(call); len(asked) > 0 && (match.Role == catalog.Instance || asked[0].Kind == Instance) {
				return asked
			}
		case match.Role == catalog.Lookup:
			return callee.Items
		case match.Role == catalog.Wrap:
			if function, ok := Wrapped(match.Row, c); ok {
				return l.Bind(f, c.Scope, function)
			}
		case match.Role == catalog.Pass && match.Specific && len(c.Args) == 1:
			return l.passed(f, c.Scope, c.Args[0], callee)
		}
	}
	if len(c.TypeArgs) == 1 && c.Form == summary.Invoke {
		if asked := l.AskedFor(call); len(asked) == 1 && asked[0].Kind == Instance {
			return asked
		}
	}
	callee.Ref = Ref{}
	return []Entity{callee}
}

// Wrapped returns the function that a call of a [catalog.Wrap] row is given. It is false
// where the call may also fix some positional arguments, which would shift the rest.
func Wrapped(r *catalog.Row, call *summary.Call) (function summary.Value, ok bool) {
	positional := 0
	for _, arg := range call.Args {
		if arg.Key == "" {
			positional++
		}
	}
	switch {
	case positional == 0, positional > 1 && r.Fixes:
		return function, false
	case r.At[0] == "this":
		return call.Callee.Owner(), call.Callee.Kind == summary.Member
	}
	return call.Args[0], true
}

// passed is the result of a library's function that hands an object back, as Object.freeze does.
func (l *Linker) passed(f *File, scope int, arg summary.Value, callee Entity) []Entity {
	return each(l.Bind(f, scope, arg), func(e Entity) []Entity {
		if e.Kind == Function && len(e.Scope().Params) == 0 {
			return l.Returned(e)
		}
		if e.Kind == Data || e.Kind == Unknown {
			return library(callee.Name)
		}
		return []Entity{e}
	})
}
