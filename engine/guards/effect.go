package guards

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// An effect is how one declaration turns callers away. It holds no position, so
// whoever uses the declaration outlasts most edits to its file.
type effect struct {
	ID   link.ID
	Name string
	Form form
	// SignIn and Privilege say whether it can answer 401, and 403.
	SignIn, Privilege bool
	// Reports marks a check that tells its caller by its result alone.
	Reports bool
	Tests   []fact.Case
}

// A form is how much of a declaration's job it is to refuse.
type form uint8

const (
	mayRefuse  form = iota + 1 // among other work, or in something that it calls
	middleware                 // it refuses, or else hands the request on
	check                      // it refuses, or else does nothing
	denial                     // it always refuses, as a helper that makes the answer does
)

func (e *effect) demand() fact.Demand {
	if e.Privilege {
		return fact.Privilege
	}
	return fact.SignIn
}

func (e *effect) isGuard() bool { return e != nil && (e.Form == middleware || e.Form == check) }

// A use is a reference to a declaration that has an effect.
type use struct {
	link.Reference
	*effect
}

// usesOf lists a file's references to the effects that a function gives for each file.
func usesOf(references *link.References, effectsIn func(file int) []effect) (uses []use) {
	effects := make([][]effect, len(references.Files))
	for file := range effects {
		effects[file] = effectsIn(file)
	}
	for _, reference := range references.All {
		in := effects[reference.File]
		if at, found := slices.BinarySearchFunc(in, reference.To, byID); found && reference.Use < link.Loads {
			uses = append(uses, use{reference, &in[at]})
		}
	}
	return uses
}

func byID(e effect, id link.ID) int { return cmp.Compare(e.ID, id) }

// ownEffects are those that a file's declarations have by its code alone.
func (f *Finder) ownEffects(r *index.Reader, name string) []effect {
	s := open(f.Linker(r), name)
	if s == nil {
		return nil
	}
	for scope := range s.Scopes {
		if s.refusalsIn(scope) != nil {
			return s.effects(f.References(r, name), nil)
		}
	}
	return nil
}

// effectsWithHelpers also count the own effects of what the declarations use in other files.
func (f *Finder) effectsWithHelpers(r *index.Reader, name string) []effect {
	references := f.References(r, name)
	helpers := usesOf(&references, func(file int) []effect {
		if file == 0 {
			return nil
		}
		return f.own.Ask(r, references.Files[file])
	})
	if helpers == nil {
		return f.own.Ask(r, name)
	}
	return open(f.Linker(r), name).effects(references, helpers)
}

// effects works out those of a file, sorted by ID. Each round follows one more call within it.
func (s *source) effects(references link.References, helpers []use) (found []effect) {
	const rounds = 4
	direct, roots := map[link.ID][]refusal{}, map[link.ID]int{}
	for scope := 1; scope < len(s.Scopes); scope++ {
		id, _ := s.Declaration(scope, s.Scopes[scope].Start)
		if _, known := roots[id]; !known {
			roots[id] = scope
		}
		if refusals := slices.DeleteFunc(s.refusalsIn(scope), s.translates); len(refusals) > 0 {
			direct[id] = append(direct[id], refusals...)
		}
	}
	for range rounds {
		used := map[link.ID][]use{}
		local := usesOf(&references, func(file int) []effect {
			if file > 0 {
				return nil
			}
			return found
		})
		for _, u := range slices.Concat(helpers, local) {
			if from := references.Declarations[u.From].ID; from != u.To {
				used[from] = append(used[from], u)
			}
		}
		next := map[link.ID]effect{}
		for _, d := range references.Declarations {
			if direct[d.ID] == nil && used[d.ID] == nil || d.Symbol == "" {
				continue
			}
			if e := s.effectOf(roots[d.ID], d, direct[d.ID], used[d.ID]); e.Form != 0 {
				next[d.ID] = e
			}
		}
		s.addClassEffects(next)
		found = slices.SortedFunc(maps.Values(next), func(a, b effect) int { return byID(a, b.ID) })
	}
	return found
}

// effectOf is that of one declaration, whose outermost scope is given, or 0.
func (s *source) effectOf(root int, d link.Declaration, refusals []refusal, uses []use) effect {
	e := effect{ID: d.ID, Name: unqualified(d.Symbol)}
	isFunction := root > 0 && s.ScopeID(root) == d.ID
	if root > 0 && (!s.IsFunction(root) || s.buildsRoutes(root)) || catalog.RefusesOtherwise(wordsOf(e.Name)) {
		return effect{}
	}
	refusals = slices.Clone(refusals)
	if root > 0 && !s.readsIdentity(root) && !s.onlyDenies(refusals) {
		refusals = slices.DeleteFunc(refusals, func(r refusal) bool { return r.demand == fact.Privilege })
	}
	for _, r := range refusals {
		e.note(r.demand == fact.SignIn, r.demand == fact.Privilege, s.casesAt(r.scope, r.Span, true))
	}
	for _, u := range uses {
		at, isCalled := s.placeOf(u)
		switch {
		case u.Form == denial && (root == 0 || u.Privilege && !s.readsIdentity(root) || !isCalled || s.translates(at)):
			continue
		case u.Form == denial:
			e.note(u.SignIn, u.Privilege, s.casesAt(at.scope, at.Span, true))
			refusals = append(refusals, at)
			continue
		case u.isGuard() && (!isFunction && s.composes(d.ID) || isFunction && unqualified(s.Scopes[root].Type) == u.Name):
			e.Form = middleware // a chain of middleware, or the factory of one
		case isCalled && (u.Form == check || catalog.IsGuard(wordsOf(u.Name))) && root > 0:
			refusals = append(refusals, at)
		case isCalled && isFunction:
			e.Form = max(e.Form, mayRefuse)
		default:
			continue
		}
		e.note(u.SignIn, u.Privilege, u.Tests)
	}
	if len(refusals) > 0 {
		e.Form = max(e.Form, s.formOf(root, refusals, uses))
		e.Reports = e.Form == check && s.Language == "Go" && s.Scopes[root].Type != ""
	}
	if e.Form == mayRefuse {
		e.Tests = nil
	}
	return e
}

func (e *effect) note(signIn, privilege bool, tests cases) {
	e.SignIn, e.Privilege, e.Tests = e.SignIn || signIn, e.Privilege || privilege, tests.or(e.Tests)
}

// placeOf is where a use calls its declaration, if it does.
func (s *source) placeOf(u use) (at refusal, isCalled bool) {
	at = refusal{name: u.Name, demand: u.demand()}
	switch {
	case u.Use != link.Calls:
		return at, false
	case u.At >= 0:
		at.scope, at.Span = s.Calls[u.At].Scope, s.Calls[u.At].Span
		return at, true
	}
	words := s.words() // a call without brackets
	first, _ := slices.BinarySearchFunc(words, u.Line, func(w summary.Word, line int32) int { return cmp.Compare(w.Line, line) })
	for _, word := range words[first:] {
		if word.Line != u.Line {
			break
		}
		if word.Text == u.Name {
			at.scope, at.Span = s.ScopeAt(int(word.Start)), word.Span()
			return at, true
		}
	}
	return at, false
}

// composes reports a variable that is set to a list or a call, which may put middleware together.
func (s *source) composes(id link.ID) bool {
	for _, at := range slices.Concat(slices.Collect(maps.Values(s.outer))...) {
		if def := &s.Defs[at]; s.DefID(at) == id {
			isTable := def.Value.Kind == summary.Result && slices.ContainsFunc(s.Calls[def.Value.Ref].Args, func(arg summary.Value) bool { return arg.Kind == summary.Record })
			return def.Value.Kind != summary.Record && !isTable
		}
	}
	return false
}

// buildsRoutes reports a function that makes a router. Its routes' refusals are not its own.
func (s *source) buildsRoutes(root int) bool {
	for scope := range s.within(root) {
		for _, at := range s.calls[scope] {
			call := &s.Calls[at]
			hasPath := len(call.Args) > 1 && slices.Contains([]byte(call.Args[0].LiteralText()), '/')
			if hasPath && call.Args[len(call.Args)-1].Kind != summary.Record && catalog.RouteRoleOf(s.Language, spell.Fold(s.Name(call.Callee))) != catalog.NoRoute {
				return true
			}
		}
	}
	return false
}

// onlyDenies reports refusals that no test stands before.
func (s *source) onlyDenies(refusals []refusal) bool {
	return len(refusals) > 0 && !slices.ContainsFunc(refusals, func(r refusal) bool {
		inCatch := slices.ContainsFunc(s.Catches, func(c summary.Catch) bool { return c.Holds(r.Start) })
		return inCatch || len(s.exits[r.scope]) > 1 || slices.ContainsFunc(s.Ifs, func(arms [2]summary.Span) bool { return s.Scopes[r.scope].Holds(arms[0].Start) })
	})
}

// formOf says how much of a function's job its refusals and checks are.
func (s *source) formOf(root int, refusals []refusal, uses []use) form {
	last := slices.MaxFunc(refusals, func(a, b refusal) int { return cmp.Compare(a.End, b.End) })
	end := last.End
	if around := s.branchesAround(last.scope, last.Start); len(around) > 0 {
		end = around[len(around)-1].arm.End
	}
	callsCheck := slices.ContainsFunc(uses, func(u use) bool { return u.Form != denial && u.Use == link.Calls })
	switch {
	case last.scope == root && !callsCheck && s.onlyDenies(refusals):
		return denial
	case s.isMiddleware(root):
		return middleware
	case last.scope == root && !s.worksBetween(root, s.endOfCheck(root, end), s.Scopes[root].End):
		return check
	}
	return mayRefuse
}

// isMiddleware reports a function that hands requests on, itself or in a closure, or
// that a framework asks whether one may go on.
func (s *source) isMiddleware(root int) bool {
	for scope := range s.within(root) {
		if slices.ContainsFunc(s.calls[scope], func(at int) bool { return s.handsOn(&s.Calls[at]) }) || s.callsSuper(scope) {
			return true
		}
	}
	name := spell.Fold(s.Scopes[root].Name)
	return catalog.IsGuardEntry(name) && !spell.Among(" handle call invoke dispatch ", name)
}

func (s *source) callsSuper(scope int) bool {
	isSuper := func(v summary.Value) bool { return v.Kind == summary.Symbol && v.Text == "super" }
	return slices.ContainsFunc(s.Scopes[scope].Returns, isSuper) ||
		slices.ContainsFunc(s.statements[scope], func(at int) bool { return s.Statements[at].Kind == summary.Dropped && isSuper(s.Statements[at].Value) })
}

// addClassEffects gives a class the effect of the method that requests pass through:
// the one that a framework calls on a filter, or that a Ruby module wraps its includer's in.
func (s *source) addClassEffects(effects map[link.ID]effect) {
	for scope := 1; scope < len(s.Scopes); scope++ {
		method := &s.Scopes[scope]
		if method.Kind != summary.FunctionScope || s.Scopes[method.Parent].Kind != summary.TypeScope {
			continue
		}
		wraps := s.Language == "Ruby" && s.Scopes[method.Parent].Bases == nil
		if e := effects[s.ScopeID(scope)]; e.Form == middleware && (wraps && s.callsSuper(scope) || catalog.IsGuardEntry(spell.Fold(method.Name))) {
			e.ID, e.Name = s.ScopeID(method.Parent), unqualified(s.Scopes[method.Parent].Name)
			if !catalog.RefusesOtherwise(wordsOf(e.Name)) {
				effects[e.ID] = e
			}
		}
	}
}
