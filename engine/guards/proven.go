package guards

import (
	"bytes"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// proofs holds what the linker and the effects say of the names that a file uses.
type proofs struct {
	// byName has the effects of what the file refers to, under the names that it uses.
	byName map[string]*effect
	// called has, for each scope, its calls to what has an effect.
	called map[int][]provenCall
	// own has the effects of the file's own declarations.
	own []effect
}

type provenCall struct {
	*effect
	// call is -1 for one without brackets.
	call int
	at   refusal
}

func (h *handlers) readProofs() {
	r := h.linker.Reader
	references := h.finder.References(r, h.Path)
	h.proofs = proofs{byName: map[string]*effect{}, called: map[int][]provenCall{}, own: h.finder.effects.Ask(r, h.Path)}
	for _, u := range usesOf(&references, func(file int) []effect { return h.finder.effects.Ask(r, references.Files[file]) }) {
		h.proofs.byName[h.localName(u, references.Files[u.File])] = u.effect
		if at, isCalled := h.placeOf(u); isCalled {
			known := slices.ContainsFunc(h.proofs.called[at.scope], func(other provenCall) bool { return other.at.Span == at.Span })
			if !known {
				h.proofs.called[at.scope] = append(h.proofs.called[at.scope], provenCall{u.effect, int(u.At), at})
			}
		}
	}
}

// localName is what this file calls a declaration of another.
func (h *handlers) localName(u use, file string) string {
	isWhole := u.Name == "default" || u.Name == "exports"
	for _, imported := range h.Imports {
		isRenamed := imported.Name == u.Name || isWhole && (imported.Name == "" || imported.Name == "default")
		if isRenamed && imported.As != u.Name && imported.As != summary.Qualified && h.linker.Target(h.File, imported) == file {
			return imported.As
		}
	}
	return u.Name
}

// effectNamed is the effect of what a name stands for: a declaration, a variable of
// a type that has one or, for Ruby's before_action, a method of the class.
func (h *handlers) effectNamed(name string, how reading) *effect {
	if how.quoted && h.Language == "Ruby" {
		class := link.Entity{Kind: link.Instance, Ref: link.Ref{File: h.File, Index: h.TypeAround(h.ScopeAt(how.in.Start))}}
		for _, method := range h.linker.Member(class, name) {
			if method.Kind == link.Function {
				return effectWith(h.finder.effects.Ask(h.linker.Reader, method.File.Path), method.File.ScopeID(method.Index))
			}
		}
	}
	if e := h.proofs.byName[name]; e != nil || len(h.outer[name]) != 1 {
		return e
	}
	return h.proofs.byName[unqualified(h.Defs[h.outer[name][0]].Type)]
}

func effectWith(effects []effect, id link.ID) *effect {
	if at, found := slices.BinarySearchFunc(effects, id, byID); found {
		return &effects[at]
	}
	return nil
}

// proven reads middleware that is known only by what its code does. One that
// answers 401 is surely a guard. A 403 has other uses, so its loss only asks.
func (h *handlers) proven(name string, e *effect, args []summary.Value, in summary.Span) fact.Guard {
	guard := h.guard(name, args, in)
	guard.Proven, guard.Tests = true, e.Tests
	if !e.SignIn || e.Form == mayRefuse {
		guard.Guessed, guard.Inline, guard.Demand = true, e.Form != mayRefuse, e.demand()
	}
	return guard
}

// provenChecks reads a function's calls to the project's own checks. A call to code
// that may refuse among other work can stand in for one, and is no loss itself.
func (h *handlers) provenChecks(scope int) (p protection) {
	for _, c := range h.proofs.called[scope] {
		if c.Form == denial || c.call >= 0 && h.Calls[c.call].Form != summary.Invoke {
			continue
		}
		guard := h.guard(c.Name, nil, c.at.Span)
		guard.Guessed, guard.Inline, guard.Proven, guard.Demand = true, c.Form == check, true, c.demand()
		if c.Form == check {
			guard.When = h.casesAt(scope, c.at.Span, h.isGuardCode(scope)).and(h.rolesOfCall(c.call)).stated()
		}
		switch {
		case c.Reports && h.isDropped(c.call):
			p.inert = append(p.inert, fact.InertGuard{Guard: guard, Why: fact.Ignored})
		case c.Async && h.isDropped(c.call) && !h.isAwaited(c.at.Start):
			p.inert = append(p.inert, fact.InertGuard{Guard: guard, Why: fact.NotAwaited})
		default:
			p.guards = append(p.guards, guard)
		}
	}
	return p
}

func (h *handlers) isAwaited(offset int) bool {
	before := h.text()[:min(offset, len(h.text()))]
	return bytes.HasSuffix(bytes.TrimRight(before, " \t\r\n("), []byte("await"))
}

func (h *handlers) rolesOfCall(call int) cases {
	if call < 0 {
		return always
	}
	return h.rolesOf(h.Name(h.Calls[call].Callee), h.Calls[call].Args, h.Calls[call].Scope)
}

// isDropped reports a call whose result nothing takes.
func (h *handlers) isDropped(call int) bool {
	if h.taken == nil {
		h.taken = make([]bool, len(h.Calls))
		h.EachValue(func(v summary.Value) {
			if v.Kind == summary.Result {
				h.taken[v.Ref] = true
			}
		})
	}
	return call >= 0 && !h.taken[call]
}

// ownEffect is that of the declaration that a scope is or lies in.
func (h *handlers) ownEffect(scope int) *effect {
	if len(h.proofs.own) == 0 {
		return nil
	}
	id, _ := h.Declaration(scope, h.Scopes[scope].Start)
	return effectWith(h.proofs.own, id)
}

// isGuardCode reports a scope whose job it is to let a request in or to turn it away.
func (h *handlers) isGuardCode(scope int) bool {
	e := h.ownEffect(scope)
	onlyGuards := e.isGuard() && (e.Form == middleware || !h.takesRequest(&h.Scopes[scope]))
	return onlyGuards || spell.Fold(h.Scopes[scope].Name) == "middleware"
}
