package link

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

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
	written, isRooted := strings.CutPrefix(written, summary.Root)
	if isRooted {
		scope = 0
	}
	first, rest, _ := strings.Cut(written, ".")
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
