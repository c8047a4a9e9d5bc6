package link

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxDepth bounds the chain of definitions and calls behind one binding. Past it, a thing is Unknown.
const maxDepth = 72

// Bind returns what an expression may be, whoever calls the function around it.
func (l *Linker) Bind(f *File, scope int, v summary.Value) []Entity {
	return each(l.Declarations(f, scope, v), l.Held)
}

// Declarations is [Linker.Bind], but stops at the variable that an expression names.
func (l *Linker) Declarations(f *File, scope int, v summary.Value) []Entity {
	switch v.Kind {
	case summary.Symbol:
		if v.Rooted {
			scope = 0
		}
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
