package link

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Kind is what sort of thing a name refers to.
type Kind uint8

// The kinds of entity. Lookups give declarations, among them Variable and Picked;
// binding goes on to what those hold.
const (
	Unknown  Kind = iota // it depends on a caller, or on run-time data
	Data                 // a text, a number or a list
	Library              // anything that the project does not declare
	Package              // one of the project's modules
	Type                 // one of its types, as a value
	Instance             // an object of that type
	Function             // one of its functions, methods or closures
	Record               // an object literal
	Variable             // a global or a field
	Picked               // the member Name[0] of what a module exports as a whole
)

// Opaque begins the Name of an Unknown. The names after it are as they are spelled.
const Opaque = "?"

// A Ref is a scope, a definition or a call of a file, by its index.
type Ref struct {
	File  *File
	Index int
}

// Scope is the scope that the ref stands for.
func (r Ref) Scope() *summary.Scope { return &r.File.Scopes[r.Index] }

// Def is the definition that the ref stands for.
func (r Ref) Def() *summary.Def { return &r.File.Defs[r.Index] }

// Call is the call that the ref stands for.
func (r Ref) Call() *summary.Call { return &r.File.Calls[r.Index] }

// An Entity is one thing that a name or an expression may refer to.
type Entity struct {
	Kind Kind
	// Ref is a Variable's definition, and the scope of a Type, Instance or Function.
	// For a Record it is the scope that it is written in. For a Library it is set
	// while the name may yet turn out to start one of the project's namespaces, and
	// is then the scope that the name is written in.
	Ref
	// Name is a Library's or an Unknown's: the import path or type, then each member.
	Name   []string
	Module *Module
	// Parts are a Record's fields.
	Parts []summary.Value
	// Items are what a library's collection holds, by its type argument.
	Items []Entity
	// Declared marks an Instance that may as well be of any subtype.
	Declared bool
	// OnSelf marks a member of the enclosing type that is named without a receiver.
	OnSelf bool
	// Implicit marks a declaration of another file that is seen without an import.
	Implicit bool
}

func (e Entity) same(other Entity) bool {
	return e.Kind == other.Kind && e.Ref == other.Ref && e.Declared == other.Declared && slices.Equal(e.Name, other.Name) &&
		(e.Module == other.Module || e.Module != nil && other.Module != nil && *e.Module == *other.Module) && len(e.Parts) == len(other.Parts)
}

// maxEntities is how many things one expression is bound to. Past it, the rest are Unknown.
const maxEntities = 24

// union adds the entities that a list lacks.
func union(all []Entity, more []Entity) []Entity {
	if len(all) == 0 {
		return slices.Clip(more)
	}
	for _, e := range more {
		if len(all) >= maxEntities {
			e = unknown()[0]
		}
		if !slices.ContainsFunc(all, e.same) {
			all = append(slices.Clip(all), e)
		}
	}
	return all
}

// each is the union of what a function makes of every entity.
func each(entities []Entity, f func(Entity) []Entity) (all []Entity) {
	for _, e := range entities {
		all = union(all, f(e))
	}
	return all
}

func unknown(spelled ...string) []Entity {
	return []Entity{{Name: append([]string{Opaque}, spelled...)}}
}

func library(name []string) []Entity { return []Entity{{Kind: Library, Name: name}} }

var data = []Entity{{Kind: Data}}

// IsOurs reports an entity that the project declares.
func (e Entity) IsOurs() bool { return e.Kind > Library }

// Extend returns a name with one more part, and leaves the name as it is.
func Extend(name []string, part string) []string { return append(slices.Clip(name), part) }

func scopeEntity(scope Ref) Entity {
	if scope.Scope().Kind == summary.TypeScope {
		return Entity{Kind: Type, Ref: scope}
	}
	return Entity{Kind: Function, Ref: scope}
}

// marked returns copies of entities with one change.
func marked(entities []Entity, mark func(*Entity)) []Entity {
	entities = slices.Clone(entities)
	for i := range entities {
		mark(&entities[i])
	}
	return entities
}
