package link

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// References are all that one file's names are bound to in the project.
type References struct {
	// Files are those that are referred to. The first is the file itself.
	Files []string
	// Declarations are the file's own units of reach.
	Declarations []Declaration
	All          []Reference
	// Methods are those that a call can reach without naming them.
	Methods []Method
}

// A Declaration is a function, a type, a global or the file's top level.
type Declaration struct {
	ID     ID
	Symbol string
}

// A Reference is one use of a declaration, or of a slot.
type Reference struct {
	Use Use
	// From indexes Declarations, and File indexes Files.
	From, File int32
	To         ID
	Line       int32
	// At indexes the call that Calls or Passes, and the definition that Stores.
	// It is -1 for a call that needs no brackets.
	At int32
	// Implicit is the name of a declaration in another file that no import brings in.
	Implicit string
}

// A Use is what a reference does.
type Use uint8

// The uses. All but the last two reach what they refer to.
const (
	Names      Use = iota // reads it, or has it for a type
	Calls                 // calls or constructs it
	Passes                // hands it to a call
	Extends               // inherits from it
	Loads                 // runs its file's top level, by an import
	Stores                // sets a field; To is the type's ID and the field
	Dispatches            // calls a method that some type has yet to supply; To is a slot
)

// A Method is what a slot leads to for objects of one type, once any are made.
// This is rapid type analysis: a call on an interface reaches the implementations
// that the same program constructs.
type Method struct {
	// Type is the making of such an object, and Method the declaration that then runs.
	Type, Slot, Method ID
	Dispatch           Dispatch
}

// A Dispatch is how a call finds a method that it does not name.
type Dispatch uint8

// The kinds of dispatch.
const (
	Virtual Dispatch = iota // by the declared type of its receiver
	OnSelf                  // from a base type's own code
	ByName                  // by its name alone, since nothing says what its receiver is
)

// VirtualSlot is the slot that a call on a method's declared type dispatches to.
func VirtualSlot(method Ref) ID {
	f, s := method.File, method.Scope()
	if f.Language != "Go" {
		return f.ScopeID(method.Index).variant("virtual")
	}
	// Any type with the same signature may stand in for an interface.
	signature := index.KeyOf("signature", s.Name, lastName(s.Type))
	for _, param := range s.Params {
		signature = signature.And(lastName(f.Defs[param].Type))
	}
	return ID(signature)
}

// SelfSlot is the slot that a call of a method on the receiver itself dispatches to.
func SelfSlot(method Ref) ID { return method.File.ScopeID(method.Index).variant("self") }

// NameSlot is the slot of the calls of a name on receivers that are not known.
func NameSlot(name string) ID { return ID(index.KeyOf("method", name)) }

// StoreSlot is the slot of the assignments to a field of objects that are not known.
func StoreSlot(name string) ID { return ID(index.KeyOf("field").With(nameHash(name))) }

// References returns a file's.
func (p *Program) References(r *index.Reader, path string) References {
	return p.references.Ask(r, path)
}

func referenceLabel(id ID) index.Key { return index.KeyOf("refers").With(uint64(id)) }

func (p *Program) referenceLabels(path string, references References) []index.Label {
	if !p.isOutlined(path) {
		return nil
	}
	var keys []index.Key
	for _, reference := range references.All {
		if reference.Use != Loads {
			keys = append(keys, referenceLabel(reference.To))
		}
	}
	for _, method := range references.Methods {
		if method.Dispatch == Virtual {
			keys = append(keys, implementsLabel(method.Slot))
		}
	}
	slices.Sort(keys)
	labels := make([]index.Label, 0, len(keys))
	for _, key := range slices.Compact(keys) {
		labels = append(labels, index.Label{Key: key})
	}
	return labels
}

// Referring lists the judged files that refer to a declaration or a slot.
func (p *Program) Referring(r *index.Reader, id ID) []string {
	return p.references.Having(r, referenceLabel(id))
}

func implementsLabel(slot ID) index.Key { return index.KeyOf("implements").With(uint64(slot)) }

// Implementing lists the judged files that have a method for a virtual slot.
func (p *Program) Implementing(r *index.Reader, slot ID) []string {
	return p.references.Having(r, implementsLabel(slot))
}

// Slots returns those through which a method can be called without being named.
func (l *Linker) Slots(method Ref) (slots []Method) {
	f, s := method.File, method.Scope()
	owners := l.Self(f, method.Index)
	if s.Kind != summary.FunctionScope || s.Name == "" || s.Owner == "" && f.Scopes[s.Parent].Kind != summary.TypeScope {
		return nil
	}
	add := func(slot ID, dispatch Dispatch) {
		slots = append(slots, Method{Slot: slot, Method: f.ScopeID(method.Index), Dispatch: dispatch})
	}
	add(NameSlot(s.Name), ByName)
	if f.Language == "Go" {
		add(VirtualSlot(method), Virtual)
		return slots
	}
	for _, owner := range owners {
		if owner.Kind != Instance && owner.Kind != Type {
			continue
		}
		for _, base := range l.Lineage(owner.Ref)[1:] {
			if base.Kind != Type {
				continue
			}
			overridden, _ := l.MethodsAndFields(base.Ref, s.Name)
			for _, other := range overridden {
				if other.Kind == Function && other.Scope().Static == s.Static {
					add(VirtualSlot(other.Ref), Virtual)
					add(SelfSlot(other.Ref), OnSelf)
				}
			}
		}
	}
	return slots
}
