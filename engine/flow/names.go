package flow

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// symbol evaluates a name that no enclosing function defines.
func (e *Evaluator) symbol(at Frame, v summary.Value) []Value {
	declared := e.Declarations(at.File, at.Scope, v)
	if len(declared) == 0 {
		return unknownNamed(v.Text)
	}
	if first := declared[0]; first.OnSelf && first.Kind != link.Type {
		if !e.isBeingDefined(declared) {
			return Each(e.receiver(at, first), func(self Value) []Value { return e.Member(self, v.Text) })
		}
		declared = e.Lookup(at.File, 0, v.Text)
	}
	if slices.ContainsFunc(declared, link.Entity.IsOurs) {
		return e.declared(at, declared, v.Text)
	}
	if at.File.Family == catalog.Script {
		return []Value{settingOf(catalog.Variable, v.Text)}
	}
	if found := e.presetConstant(at.File, v.Text); len(found) > 0 {
		return found
	}
	return e.declared(at, declared, v.Text)
}

// isBeingDefined reports a field whose value is its own name, as in url = url,
// where the second must be something else.
func (e *Evaluator) isBeingDefined(declared []link.Entity) bool {
	field := declared[0]
	return len(declared) == 1 && field.Kind == link.Variable && e.active[question{Ref: field.Ref}] && field.File.Name(field.Def().Value) == field.Def().Name
}

// receiver is the object of a member that is named without one. For a member of
// an outer type, that is any object of that type.
func (e *Evaluator) receiver(at Frame, member link.Entity) []Value {
	scope := member.Index
	if member.Kind == link.Variable {
		scope = member.Def().Scope
	}
	self, owners := e.self(at), e.Self(member.File, scope)
	inherits := func(v Value) bool {
		return v.Scope.File != nil && len(owners) > 0 && e.Inherits(v.Scope, owners[0].Ref)
	}
	if slices.ContainsFunc(self, inherits) {
		return self
	}
	return e.declared(at, owners, "")
}

// declared evaluates what the linker has bound a name to.
func (e *Evaluator) declared(at Frame, entities []link.Entity, name string) []Value {
	var found, held []Value
	for _, entity := range entities {
		switch entity.Kind {
		case link.Variable:
			held = append(held, e.variable(at, entity.Ref)...)
		case link.Function, link.Type:
			v := scopeValue(entity.Ref)
			if entity.File == at.File {
				v.at.bound = at.bound
			}
			found = append(found, v)
		case link.Instance:
			found = append(found, e.anyObjectOf(entity.Ref))
		case link.Package:
			found = append(found, Value{Form: Module, module: entity.Module, Names: []string{name}})
		case link.Picked:
			found = append(found, Each(e.exported(*entity.Module), func(whole Value) []Value { return e.Member(whole, entity.Name[0]) })...)
		case link.Record:
			found = append(found, RecordOf(Frame{File: entity.File, Scope: entity.Index}, entity.Parts))
		case link.Library:
			found = append(found, e.fromLibrary(at.File, entity.Name, name)...)
		default:
			found = append(found, Value{Names: []string{name}})
		}
	}
	if found = append(found, e.either(held)...); len(found) == 0 && len(entities) > 0 && entities[0].Kind == link.Picked {
		return unknownNamed(name)
	}
	return found
}

func (e *Evaluator) variable(at Frame, def link.Ref) []Value {
	if def.File != at.File {
		at = Frame{File: def.File}
	}
	return e.definition(at, def.Index)
}

// fromLibrary is the value of a library's name, which is called something here.
func (e *Evaluator) fromLibrary(f *link.File, qualified []string, name string) []Value {
	if found := e.ambient(f, qualified); found != nil {
		return found
	}
	if at := slices.Index(qualified, "json"); at > 0 && f.Family == catalog.JavaScript { // imported data is settings
		return []Value{{Form: Setting, source: catalog.Property, Names: qualified[at+1:]}}
	}
	return []Value{{Form: Library, Names: []string{name}, Qualified: qualified, ofSettings: slices.ContainsFunc(qualified, e.program.Hints.IsSettings)}}
}

func scopeValue(scope link.Ref) Value {
	if s := scope.Scope(); s.Kind == summary.TypeScope {
		return Value{Form: Class, Scope: scope, Names: []string{s.Name}}
	}
	return Value{Form: Function, Scope: scope, at: Frame{File: scope.File}}
}

func (e *Evaluator) anyObjectOf(t link.Ref) Value {
	name := t.Scope().Name
	return Value{Form: Instance, Scope: t, Names: []string{name}, ofSettings: e.program.Hints.IsSettings(name)}
}

// exported is the value of a module as a whole.
func (e *Evaluator) exported(module link.Module) []Value {
	f := e.Header(module.File)
	if f == nil {
		return nil
	}
	return e.once(question{Ref: link.Ref{File: f}, name: "exports"}, func() []Value {
		at := Frame{File: f}
		return append(e.declared(at, e.Whole(module), spell.Stem(f.Path)), e.evalAll(at, f.Scopes[0].Returns)...)
	})
}

func (e *Evaluator) unwrapped(v Value) []Value {
	if v.Form == Module {
		return e.exported(*v.module)
	}
	return []Value{v}
}

// self is the receiver: the one that the call was made on, or any of its type.
func (e *Evaluator) self(at Frame) []Value {
	for b := at.bound; b != nil; b = b.outer {
		if b.self != nil && b.function.File == at.File && at.File.Encloses(b.function.Index, at.Scope) {
			return []Value{*b.self}
		}
	}
	if method := (link.Ref{File: at.File, Index: at.File.OutermostFunction(at.Scope)}); link.IsText(method.Scope().Owner) {
		return e.extendedTexts(method)
	}
	if types := e.Self(at.File, at.Scope); slices.ContainsFunc(types, link.Entity.IsOurs) {
		return e.declared(at, types, "")
	}
	e.Cite(at.File.Path)
	return []Value{literalAround(at)}
}

// extendedTexts are those that an extension method of texts is called on.
func (e *Evaluator) extendedTexts(method link.Ref) (found []Value) {
	shares := e.share(method.File.ScopeID(method.Index))
	defer shares.close()
	for _, c := range e.callers(method) {
		found = append(found, shares.from(c.Ref, "passes it to", method.Scope().Name, e.piece(FrameOf(c.Ref), c.Call().Callee.Owner()))...)
		if shares.isSpent {
			return e.cutOff(found, "this")
		}
	}
	if len(found) == 0 {
		return []Value{{Form: Unsupplied, Names: []string{"this"}}}
	}
	return found
}

// literalAround is the record that a method is written in. Failing that, the
// receiver's fields are those that the file sets.
func literalAround(at Frame) Value {
	holdsMethod := func(part summary.Value) bool {
		return part.Kind == summary.Function && at.File.Encloses(part.Ref, at.Scope)
	}
	for _, def := range at.File.Defs {
		if def.Value.Kind == summary.Record && slices.ContainsFunc(def.Value.Parts, holdsMethod) {
			return RecordOf(Frame{File: at.File, Scope: def.Scope}, def.Value.Parts)
		}
	}
	return Value{Form: Instance, Scope: link.Ref{File: at.File}}
}
