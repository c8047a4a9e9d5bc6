package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxDepth bounds the chain of definitions and calls behind one binding. Past it, a thing is Unknown.
const maxDepth = 48

// Bind returns what an expression may be, whoever calls the function around it.
func (l *Linker) Bind(f *File, scope int, v summary.Value) []Entity {
	return each(l.Declarations(f, scope, v), l.Held)
}

// Declarations is [Linker.Bind], but stops at the variable that an expression names.
func (l *Linker) Declarations(f *File, scope int, v summary.Value) []Entity {
	switch v.Kind {
	case summary.Symbol:
		return l.symbol(f, scope, v.Text)
	case summary.Local:
		return []Entity{{Kind: Variable, Ref: Ref{f, v.Ref}}}
	case summary.Self:
		return l.Self(f, scope)
	case summary.Member:
		return l.member(f, scope, v.Parts[0], v.Text)
	case summary.Index:
		return l.indexed(f, scope, v)
	case summary.Result:
		return l.once(expression{Ref{f, v.Ref}, summary.Result}, func() []Entity { return l.result(Ref{f, v.Ref}) })
	case summary.Function:
		return []Entity{scopeEntity(Ref{f, v.Ref})}
	case summary.Record:
		return []Entity{{Kind: Record, Ref: Ref{f, scope}, Parts: v.Parts}}
	case summary.OneOf, summary.Fallback:
		return l.anyOf(f, scope, v.Parts)
	case summary.Literal, summary.Constant, summary.Concat, summary.List, summary.Variable:
		return data
	}
	return unknown()
}

// anyOf is the union of alternatives, less the nulls among them.
func (l *Linker) anyOf(f *File, scope int, values []summary.Value) (all []Entity) {
	for _, v := range values {
		if v.Kind != summary.Constant {
			all = union(all, l.Bind(f, scope, v))
		}
	}
	return all
}

func (l *Linker) symbol(f *File, scope int, name string) []Entity {
	switch {
	case name == "Self" && f.Family == catalog.Rust, name == Construct && f.Family == catalog.Ruby:
		return marked(l.Self(f, scope), func(e *Entity) { e.Kind, e.OnSelf = min(e.Kind, Type), true })
	case name == "super" || name == "base" && f.Family == catalog.CSharp:
		return l.super(f, scope)
	}
	return l.Lookup(f, scope, name)
}

// super is the receiver as an object of its base. In Ruby it is the base's method.
func (l *Linker) super(f *File, scope int) []Entity {
	return each(l.Self(f, scope), func(self Entity) []Entity {
		if self.Kind == Unknown {
			return unknown()
		}
		lineage := l.Lineage(self.Ref)
		if len(lineage) < 2 {
			return unknown()
		}
		base := lineage[1]
		if base.Kind == Type && f.Family == catalog.Ruby {
			method := lastName(f.Symbol(scope))
			if found := l.declaredMember(Entity{Kind: self.Kind, Ref: base.Ref}, method, true); len(found) > 0 {
				return found
			}
		}
		if base.Kind == Type {
			base.Kind = Instance
		}
		return []Entity{base}
	})
}

// Self returns the receiver of the method around a scope.
func (l *Linker) Self(f *File, scope int) []Entity {
	if owner := f.ownerOutside(scope); owner != "" {
		return instances(l.TypeNamed(f, 0, owner), false)
	}
	t := f.TypeAround(scope)
	switch {
	case t == 0:
		return unknown()
	case f.isStatic(scope):
		return []Entity{{Kind: Type, Ref: Ref{f, t}}}
	}
	return []Entity{{Kind: Instance, Ref: Ref{f, t}}}
}

func (l *Linker) member(f *File, scope int, owner summary.Value, name string) []Entity {
	found := each(l.Bind(f, scope, owner), func(of Entity) []Entity { return l.Member(of, name) })
	if !slices.ContainsFunc(found, Entity.IsOurs) {
		if extensions := l.Extensions(f, name); len(extensions) > 0 {
			return extensions
		}
	}
	return found
}

func (l *Linker) indexed(f *File, scope int, v summary.Value) []Entity {
	if len(v.Parts) < 2 {
		return unknown()
	}
	key := v.Parts[1]
	return each(l.Bind(f, scope, v.Parts[0]), func(of Entity) []Entity {
		switch {
		case key.Kind == summary.Literal && of.Kind != Instance && len(of.Items) == 0:
			return l.Member(of, key.Text)
		case len(of.Items) > 0:
			return of.Items
		case of.Kind == Record:
			return l.anyOf(of.File, of.Index, of.Parts[:min(len(of.Parts), maxEntities)])
		case key.Kind == summary.Constant && key.Text == "0": // the first of several results
			return []Entity{of}
		case key.Kind != summary.Constant && (of.Kind == Instance && f.Family == catalog.Go || of.Kind == Library):
			return []Entity{of} // a slice has the type of its items, and a library's members are its own
		}
		return unknown()
	})
}

// once memoises what an expression is. While it is being worked out, it is nothing.
func (l *Linker) once(key expression, work func() []Entity) []Entity {
	found, known := l.bound[key]
	if known {
		return found
	}
	if l.depth > maxDepth {
		return unknown()
	}
	l.bound[key] = nil
	l.depth++
	found = work()
	l.depth--
	l.bound[key] = found
	return found
}

// Held returns what a declaration holds. Any other entity is itself.
func (l *Linker) Held(e Entity) []Entity {
	switch e.Kind {
	case Variable:
		return l.once(expression{e.Ref, summary.Local}, func() []Entity { return l.variable(e.Ref) })
	case Picked:
		whole := each(l.Whole(*e.Module), l.Held)
		found := each(whole, func(of Entity) []Entity {
			if of.Kind == Package && *of.Module == *e.Module {
				return nil
			}
			return l.Member(of, e.Name[0])
		})
		if found = slices.DeleteFunc(slices.Clone(found), func(e Entity) bool { return e.Kind == Picked }); len(found) == 0 {
			return unknown(e.Name...)
		}
		return each(found, l.Held)
	}
	return []Entity{e}
}

func (l *Linker) variable(at Ref) []Entity {
	f, def := at.File, at.Def()
	if found := l.OfType(f, def.Scope, def.Type, def.TypeArgs); len(found) > 0 {
		return found
	}
	var found []Entity
	if !def.Value.IsBlank() && def.Value.Kind != summary.Constant {
		found = l.Bind(f, def.Scope, def.Value)
	}
	if def.Kind == summary.Param || len(found) == 0 && def.Value.Kind != summary.Constant {
		found = union(found, unknown(def.Name))
	}
	return each(found, func(e Entity) []Entity {
		if e.Kind == Unknown {
			return unknown(def.Name)
		}
		return []Entity{e}
	})
}

// OfType returns any object of a declared type. It is empty where the type says
// nothing, as any and var do.
func (l *Linker) OfType(f *File, scope int, written string, args []string) []Entity {
	switch {
	case written == "", spell.Among(" any object auto var val dynamic unknown mixed interface interface{} self ", strings.ToLower(written)) && written != "Self":
		return nil
	case IsText(written):
		return data
	}
	types := l.TypeNamed(f, scope, written)
	if len(types) != 1 || types[0].Kind != Library {
		return slices.DeleteFunc(instances(types, true), func(e Entity) bool { return e.Kind == Unknown })
	}
	outer := Entity{Kind: Library, Name: types[0].Name}
	if len(args) == 0 {
		return []Entity{outer}
	}
	if _, holds := l.Table(f).First(catalog.Called, outer.Name, catalog.Holder); holds {
		return l.OfType(f, scope, args[0], args[1:])
	}
	outer.Items = l.OfType(f, scope, args[len(args)-1], nil)
	return []Entity{outer}
}

// IsText reports a type whose values are texts or numbers.
func IsText(written string) bool {
	return spell.Among(" string str char int integer long int32 int64 uint16 u16 number bool boolean ", strings.ToLower(lastName(written)))
}

func instances(types []Entity, declared bool) []Entity {
	return marked(types, func(e *Entity) {
		switch e.Kind {
		case Type:
			*e = Entity{Kind: Instance, Ref: e.Ref, Declared: declared}
		case Library:
			e.Ref = Ref{}
		default:
			*e = unknown()[0]
		}
	})
}

// TypeNamed returns what a type's dotted name refers to.
func (l *Linker) TypeNamed(f *File, scope int, written string) []Entity {
	return each(l.typeDeclarations(f, scope, written), l.unwrapped)
}

func (l *Linker) typeDeclarations(f *File, scope int, written string) []Entity {
	first, rest, _ := strings.Cut(strings.TrimPrefix(written, "."), ".")
	found := l.symbol(f, scope, first)
	// A property may be named as its type is.
	if scope > 0 && len(found) > 0 && found[0].OnSelf && found[0].Kind != Type {
		found = l.symbol(f, 0, first)
	}
	for name := range strings.FieldsFuncSeq(rest, func(c rune) bool { return c == '.' }) {
		found = each(found, func(of Entity) []Entity { return l.Member(of, name) })
	}
	return found
}

// unwrapped is Held, and takes a module for its own value.
func (l *Linker) unwrapped(e Entity) []Entity {
	return each(l.Held(e), func(held Entity) []Entity {
		if held.Kind != Package {
			return []Entity{held}
		}
		return each(l.Whole(*held.Module), l.Held)
	})
}

// Callees returns what a call calls: a Function, a Type that it makes, or a name
// for the catalog.
func (l *Linker) Callees(call Ref) []Entity {
	f, c := call.File, call.Call()
	callee := c.Callee
	if from, name, ok := l.picked(f, callee); ok {
		callee = summary.Value{Kind: summary.Member, Text: name, Parts: []summary.Value{from}}
	}
	found := l.Bind(f, c.Scope, callee)
	if slices.ContainsFunc(found, func(e Entity) bool { return e.Kind == Package || e.Kind == Instance }) {
		found = each(found, func(e Entity) []Entity {
			if isBaseCall(f, callee) && e.Kind == Instance {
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

// picked takes apart a callee such as axios[method] or getattr(requests, verb).
// A function that is picked at run time is taken for a library's plainest.
func (l *Linker) picked(f *File, callee summary.Value) (from summary.Value, name string, ok bool) {
	if callee.Kind == summary.Local {
		callee = f.Defs[callee.Ref].Value
	}
	var operands []summary.Value
	if callee.Kind == summary.Index {
		operands = callee.Parts
	} else if callee.Kind == summary.Result && f.Calls[callee.Ref].Callee.Kind == summary.Symbol && l.Table(f).Knows(f.Calls[callee.Ref].Callee.Text, catalog.Lookup) {
		operands = f.Calls[callee.Ref].Args
	}
	if len(operands) != 2 {
		return from, "", false
	}
	if operands[1].Kind == summary.Literal {
		return operands[0], operands[1].Text, true
	}
	isLibrary := operands[0].Kind == summary.Symbol && slices.ContainsFunc(l.Lookup(f, 0, operands[0].Text), func(e Entity) bool { return e.Kind == Library })
	return operands[0], "get", isLibrary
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
	if last.Kind != summary.Symbol && last.Kind != summary.Member || !spell.IsCapitalised(lastName(written)) || strings.ContainsAny(written, "?(") {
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
