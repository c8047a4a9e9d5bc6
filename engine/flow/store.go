package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// setOutside evaluates what other code puts in a type's field: by a literal of
// the type, in a subtype, by an assignment, or by a call that is handed the field.
// The object is of some type that inherits it, and gets nothing from that type's siblings.
func (e *Evaluator) setOutside(t, objectType link.Ref, name string) []Value {
	if t.Index == 0 {
		return nil
	}
	return e.once(question{Ref: objectType, name: "set " + name}, func() []Value {
		id := t.File.ScopeID(t.Index)
		found := e.builtWith(t, name)
		for _, subtype := range e.subtypesWith(objectType, name) {
			_, fields := e.MethodsAndFields(subtype, name)
			found = append(found, e.declared(Frame{File: subtype.File}, fields, name)...)
		}
		for use := range e.uses(t.File, id.Field(name), link.Stores) {
			if at, target := use.target(); objectType != t && e.isOfOtherType(at, target, objectType) {
				continue
			}
			if found = append(found, e.storedBy(use, name)...); e.isSpent() {
				return e.cutOff(found, name)
			}
		}
		for use := range e.uses(t.File, link.StoreSlot(name), link.Stores) {
			if e.isSpent() {
				return e.cutOff(found, name)
			}
			if use.At >= 0 && e.mayBeObjectOf(use.file, &use.file.Defs[use.At], t) {
				found = append(found, e.storedBy(use, name)...)
			}
		}
		return found
	})
}

// isOfOtherType reports an expression whose type rules out that it is an object of some type.
func (e *Evaluator) isOfOtherType(at Frame, v summary.Value, t link.Ref) bool {
	types := e.Bind(at.File, at.Scope, v)
	return len(types) > 0 && !slices.ContainsFunc(types, func(other link.Entity) bool {
		return other.Kind != link.Instance || !e.areSiblings(other.Ref, t)
	})
}

// areSiblings reports two types with a base in common, of which neither extends the other.
func (e *Evaluator) areSiblings(a, b link.Ref) bool {
	if e.Inherits(a, b) || e.Inherits(b, a) {
		return false
	}
	return slices.ContainsFunc(e.Lineage(a), func(base link.Entity) bool { return base.Kind == link.Type && e.Inherits(b, base.Ref) })
}

// target is the object whose field a reference stores in.
func (use reference) target() (Frame, summary.Value) {
	at := Frame{File: use.file, Scope: use.Scope(use.file)}
	if call, isCall := use.StoringCall(); isCall {
		return at, use.file.Calls[call].Callee.Owner()
	}
	return at, use.file.Defs[use.At].Target
}

func (e *Evaluator) storedBy(use reference, name string) []Value {
	index, isCall := use.StoringCall()
	if !isCall {
		return e.definition(Frame{File: use.file}, int(use.At))
	}
	call := link.Ref{File: use.file, Index: index}
	if args := call.Call().Args; len(args) == 1 {
		if callees := e.Callees(call); len(callees) == 1 && callees[0].Kind == link.Function {
			return nil // a setter that is written out has its own assignment
		}
		return Through(StepAt(use.file, call.Call().Span, call.Call().Scope, "sets", name), e.Eval(FrameOf(call), args[0]))
	}
	return e.filledBy(call, name)
}

// mayBeObjectOf reports an assignment to a field of an object that the linker cannot tell, and that is of a type.
func (e *Evaluator) mayBeObjectOf(f *link.File, assignment *summary.Def, t link.Ref) bool {
	if f == t.File && f.Family == catalog.Go { // as made by new(T)
		return true
	}
	objects := Each(e.Peek(Frame{File: f, Scope: assignment.Scope}, assignment.Target), e.gotten)
	return slices.ContainsFunc(objects, func(v Value) bool { return v.Form == Instance && e.Inherits(v.Scope, t) })
}

// builtWith evaluates a field in the constructions of a type that name it.
func (e *Evaluator) builtWith(t link.Ref, name string) (found []Value) {
	made := t.File.ScopeID(t.Index).Constructed()
	shares := e.share(made)
	defer shares.close()
	for use := range e.uses(t.File, made, link.Calls) {
		call := link.Ref{File: use.file, Index: int(use.At)}
		if arg, ok := e.fieldArgument(t, call.Call().Args, name); ok {
			if found = append(found, shares.from(call, "sets", name, e.piece(FrameOf(call), arg))...); shares.isSpent {
				return e.cutOff(found, name)
			}
		}
	}
	return found
}
