package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxCarriers is how many names a setting is followed through before it is
// taken to go anywhere.
const maxCarriers = 12

// onlyShown follows a setting forwards by name, and reports whether it ends
// only in prose, logs, redirects and the like, or nowhere.
func (e *evaluator) onlyShown(key string) bool {
	s := spread{key: key, carriers: []string{spell.Last(catalog.Segments(key))}}
	for i := 0; i < len(s.carriers); i++ {
		for _, u := range e.anyMentioning(s.carriers[i]) {
			if s.unit = u; i > maxCarriers || s.escapes() {
				return false
			}
		}
	}
	return s.read
}

// A spread is the names that carry one setting.
type spread struct {
	*unit
	key      string
	carriers []string
	// read is set once the code is seen to read the key.
	read bool
}

func (s *spread) carry(name string) {
	if name != "" && !s.carries(name) && !catalog.NamesShownAddress(name) {
		s.carriers = append(s.carriers, name)
	}
}

func (s *spread) carries(name string) bool {
	return name != "" && slices.ContainsFunc(s.carriers, func(carrier string) bool { return catalog.Fold(carrier) == catalog.Fold(name) })
}

// escapes notes the file's names that take the setting, and reports whether it
// is handed to a call that may connect.
func (s *spread) escapes() bool {
	s.read = s.read || slices.ContainsFunc(s.Words, func(word summary.Word) bool { return s.spells(word.Text) })
	for _, def := range s.Defs {
		if s.begins(def.Value) || slices.ContainsFunc(def.Annotations, func(i int) bool { return slices.ContainsFunc(s.Calls[i].Args, s.isKey) }) {
			s.carry(def.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.entries())) {
		for _, entry := range s.entries()[key] {
			if entry.value.Kind != summary.Record && s.begins(entry.value) && !catalog.NamesDisplay(entry.parent) {
				s.carry(entry.value.Key)
			}
		}
	}
	for _, scope := range s.Scopes {
		if slices.ContainsFunc(scope.Returns, s.begins) {
			s.carry(scope.Name)
		}
	}
	return slices.ContainsFunc(s.Calls, func(call summary.Call) bool {
		prose := len(call.Args) > 0 && call.Args[0].Kind == summary.Literal && strings.Contains(call.Args[0].Text, " ")
		// What an object of settings is built with goes on under its field's name.
		isHanded := func(arg summary.Value) bool {
			return s.begins(arg) && (arg.Key == "" || !s.buildsSettings(call))
		}
		return slices.ContainsFunc(call.Args, isHanded) && !prose && !catalog.NamesDisplay(s.Dotted(call.Callee))
	})
}

// buildsSettings reports a call that makes the file's own object of settings.
func (u *unit) buildsSettings(call summary.Call) bool {
	name := u.Name(call.Callee)
	return name == ownType || catalog.NamesSettings(name) && len(u.scopes[name]) > 0
}

func (s *spread) isKey(v summary.Value) bool {
	return v.Kind == summary.Literal && s.spells(v.Text)
}

// spells reports the key, alone or in a placeholder.
func (s *spread) spells(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	return catalog.Fold(name) == catalog.Fold(s.key) || catalog.Fold(text) == catalog.Fold(s.key)
}

// begins reports a value that starts with the setting, as an address would.
func (s *spread) begins(v summary.Value) bool {
	if catalog.NamesShownAddress(v.Key) {
		return false
	}
	if s.carries(s.Name(v)) {
		return true
	}
	switch v.Kind {
	case summary.Concat:
		first := v.Parts[0]
		return s.begins(first) || first.Kind == summary.Literal && !strings.Contains(first.Text, " ") && slices.ContainsFunc(v.Parts, s.begins)
	case summary.Index:
		return slices.ContainsFunc(v.Parts, s.isKey) || s.begins(v.Parts[0])
	case summary.Result:
		call := s.Calls[v.Ref]
		return slices.ContainsFunc(call.Args, s.isKey) || s.begins(call.Callee)
	}
	return slices.ContainsFunc(v.Parts, s.begins)
}
