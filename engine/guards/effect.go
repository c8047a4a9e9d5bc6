package guards

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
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
	// Async marks a check that stops its caller only if that waits for it.
	Async bool
	Tests []fact.Case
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

// effectOf is that of one declaration, whose outermost scope is given, or 0. It has
// some refusals of its own, and some uses of what has an effect.
func (s *source) effectOf(root int, d link.Declaration, refusals []refusal, uses []use) effect {
	e := effect{ID: d.ID, Name: unqualified(d.Symbol)}
	isTypeOrRouter := root > 0 && (!s.IsFunction(root) || s.buildsRoutes(root))
	if isTypeOrRouter || catalog.RefusesOtherwise(wordsOf(e.Name)) {
		return effect{}
	}
	for _, u := range uses {
		if u.isGuard() && s.isMadeOf(root, d.ID, u) {
			e.Form = middleware
			e.note(u.SignIn, u.Privilege, u.Tests)
		}
	}
	if root == 0 {
		return e
	}
	refusals = s.countedRefusals(root, refusals, uses)
	for _, r := range refusals {
		e.note(r.demand == fact.SignIn, r.demand == fact.Privilege, s.casesAt(r.scope, r.Span, true))
	}
	// To call a check is to refuse there too.
	callsCheck := false
	for _, u := range uses {
		at, isCalled := s.placeOf(u)
		switch {
		case !isCalled || u.Form == denial:
		case u.Form == check || catalog.IsGuard(wordsOf(u.Name)):
			refusals, callsCheck = append(refusals, at), true
			e.note(u.SignIn, u.Privilege, u.Tests)
		case s.ScopeID(root) == d.ID:
			e.Form = max(e.Form, mayRefuse)
			e.note(u.SignIn, u.Privilege, nil)
		}
	}
	if len(refusals) > 0 {
		e.Form = max(e.Form, s.formOf(root, refusals, callsCheck))
		e.Reports = e.Form == check && s.Language == "Go" && s.Scopes[root].Type != ""
		e.Async = e.Form == check && s.isAsync(root)
	}
	if e.Form == mayRefuse {
		e.Tests = nil
	}
	return e
}

// countedRefusals are a function's own and those that it has a helper make. A 403
// counts only where the function looks at who is asking, or is such a helper itself.
func (s *source) countedRefusals(root int, own []refusal, uses []use) []refusal {
	all := slices.Clone(own)
	for _, u := range uses {
		if at, isCalled := s.placeOf(u); isCalled && u.Form == denial && !s.translates(at) {
			all = append(all, at)
		}
	}
	if len(all) == 0 || s.onlyDenies(all) || s.readsIdentity(root) {
		return all
	}
	return slices.DeleteFunc(all, func(r refusal) bool { return r.demand == fact.Privilege })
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

func (s *source) isAsync(function int) bool {
	return bytes.HasPrefix(s.text()[min(s.Scopes[function].Start, len(s.text())):], []byte("async "))
}
