package link

import (
	"iter"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/codec"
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
	// Marked are the declarations that [Program.Mark] picked.
	Marked []Mark
}

// A Mark is a note on a declaration, and the first lines that gave rise to it.
type Mark struct {
	ID            ID
	Note          string
	Line, EndLine int32
}

// A Declaration is a function, a type, a global or the file's top level.
type Declaration struct {
	ID     ID
	Symbol string
	// IsFunction marks one that runs only when it is called.
	IsFunction bool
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
	// Offset is that call's or definition's, as [File.Offset] gives it.
	Offset int32
	// Implicit is the name of a declaration in another file that no import brings in.
	Implicit string
}

// Transcode implements [codec.Transcoder], since a tree has very many references.
func (r *Reference) Transcode(c *codec.Coder) {
	codec.Int(c, &r.Use)
	for _, n := range [...]*int32{&r.From, &r.File, &r.Line, &r.Offset} {
		codec.Int(c, n)
	}
	codec.Signed(c, &r.At)
	codec.Hash(c, &r.To)
	c.String(&r.Implicit)
}

// Scope is that of the call or the definition which makes a reference of a file.
func (r *Reference) Scope(f *File) int {
	call, isStoringCall := r.StoringCall()
	switch {
	case isStoringCall:
		return f.Calls[call].Scope
	case r.Use == Stores:
		return f.Defs[r.At].Scope
	}
	return f.Calls[r.At].Scope
}

// isActive reports a reference through which a value can come: a call, a store, or a subtype.
func (r *Reference) isActive() bool { return r.At != -1 || r.Use == Extends }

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

// IsOfProtocol reports a method of a Python protocol, which a class satisfies without naming it.
func IsOfProtocol(method Ref) bool {
	bases := method.File.Scopes[method.Scope().Parent].Bases
	return method.File.Family == catalog.Python && slices.ContainsFunc(bases, func(base string) bool { return lastName(base) == "Protocol" })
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
	var labels []index.Label
	places := map[ID]int{}
	for i := range references.All {
		reference := &references.All[i]
		if !reference.isActive() {
			continue
		}
		at, known := places[reference.To]
		if !known {
			at, places[reference.To] = len(labels), len(labels)
			labels, keys = append(labels, index.Label{Key: usesKey(path, reference.To)}), append(keys, referenceLabel(reference.To))
		}
		from := references.Declarations[reference.From].ID
		labels[at].Version = uint64(index.Key(labels[at].Version).With(uint64(from)).With(uint64(reference.Offset)<<8|uint64(reference.Use))) + 1
	}
	for _, method := range references.Methods {
		if method.Dispatch == Virtual {
			keys = append(keys, implementsLabel(method.Slot))
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		labels = append(labels, index.Label{Key: key})
	}
	return labels
}

func usesKey(path string, id ID) index.Key { return index.KeyOf("uses", path).With(uint64(id)) }

// Uses yields the references of one file that call, pass, set or extend a declaration or
// a slot, each with the declaration that it stands in. It is no dependency on their lines.
func (p *Program) Uses(r *index.Reader, path string, id ID) iter.Seq2[Reference, Declaration] {
	ask := p.references.Ask
	if p.isOutlined(path) {
		ask = p.references.Peek
		r.Depend(usesKey(path, id))
	}
	references := ask(r, path)
	return func(yield func(Reference, Declaration) bool) {
		for i := range references.All {
			if use := &references.All[i]; use.To == id && use.isActive() && !yield(*use, references.Declarations[use.From]) {
				return
			}
		}
	}
}

// Referring lists the judged files that have any [Program.Uses] of a declaration or a slot.
func (p *Program) Referring(r *index.Reader, id ID) []string {
	return p.references.Having(r, referenceLabel(id))
}

// ReferringIn is [Program.Referring] among the files of some nodes, where "" stands for shared code.
func (p *Program) ReferringIn(r *index.Reader, id ID, owners ...string) []string {
	return p.references.HavingIn(r, referenceLabel(id), owners...)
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
	isOfType := s.Owner != "" || s.Kind == summary.FunctionScope && f.Scopes[s.Parent].Kind == summary.TypeScope
	if s.Kind != summary.FunctionScope || s.Name == "" || !isOfType {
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
