package calls

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/guess"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// maxCarriers is how many names a setting is followed through before it is taken to go anywhere.
const maxCarriers = 12

// A spread follows one setting forwards, by the names that carry it.
type spread struct {
	*Finder
	r         *index.Reader
	node, key string
	carriers  []string
	file      *link.File
}

// isHandedOn reports whether code that a node runs gives a setting to a call that
// may connect, rather than only to prose, logs and redirects, or to nothing.
func (f *Finder) isHandedOn(r *index.Reader, question string) bool {
	node, key := splitKey(question)
	path := catalog.Segments(key)
	s := spread{Finder: f, r: r, node: node, key: key, carriers: []string{spell.Last(path)}}
	l := f.Linker(r)
	for i := 0; i < len(s.carriers); i++ {
		for _, name := range s.Mentions(s.r, s.node, s.carriers[i]) {
			// Many sections have an addr, and a program reads only some of them.
			if i == 0 && len(path) > 1 && !guess.Distinctive(spell.Last(path)) && !s.namesSection(name, path[len(path)-2]) {
				continue
			}
			if s.file = l.Open(name); s.file != nil && s.file.Family != catalog.Script && (i > maxCarriers || s.escapes()) {
				return true
			}
		}
	}
	return false
}

func (s *spread) namesSection(path, section string) bool {
	return slices.ContainsFunc(s.r.File(path).Words(), func(word summary.Word) bool { return strings.Contains(spell.Fold(word.Text), spell.Fold(section)) })
}

func (s *spread) carry(name string) {
	if name != "" && !guess.NamesAnything(name) && !s.carries(name) && !guess.NamesShownAddress(name) {
		s.carriers = append(s.carriers, name)
	}
}

func (s *spread) carries(name string) bool {
	return name != "" && slices.ContainsFunc(s.carriers, func(carrier string) bool { return spell.Same(carrier, name) })
}

// escapes notes the file's names that take the setting, and reports whether it
// is handed to a call that may connect.
func (s *spread) escapes() bool {
	f := s.file
	readsKey := func(annotation int) bool { return slices.ContainsFunc(f.Calls[annotation].Args, s.isKey) }
	for _, def := range f.Defs {
		if s.begins(def.Value) || slices.ContainsFunc(def.Annotations, readsKey) {
			s.carry(def.Name)
		}
	}
	for entry := range f.Entries() {
		if entry.Value.Kind != summary.Record && s.begins(entry.Value) && !guess.NamesDisplay(entry.Parent) {
			s.carry(entry.Value.Key)
		}
	}
	for _, scope := range f.Scopes {
		if slices.ContainsFunc(scope.Returns, s.begins) {
			s.carry(scope.Name)
		}
	}
	return slices.ContainsFunc(f.Calls, s.isHandedTo)
}

func (s *spread) isHandedTo(call summary.Call) bool {
	// What an object of settings is built with goes on under its field's name.
	isHanded := func(arg summary.Value) bool {
		return s.begins(arg) && (arg.Key == "" || !buildsSettings(s.file, &call))
	}
	if !slices.ContainsFunc(call.Args, isHanded) || strings.Contains(call.Args[0].LiteralText(), " ") || guess.NamesDisplay(s.file.Dotted(call.Callee)) {
		return false
	}
	id, symbol := s.file.Declaration(call.Scope, call.Start)
	return s.Mode(s.r, s.node, s.file.Path, id, symbol) <= reach.Guess
}

// isKey reports the key, alone or in a placeholder.
func (s *spread) isKey(v summary.Value) bool {
	name, _, _ := strings.Cut(v.Text, ":")
	return v.Kind == summary.Literal && (spell.Same(name, s.key) || spell.Same(v.Text, s.key))
}

// begins reports a value that starts with the setting, as an address would.
func (s *spread) begins(v summary.Value) bool {
	if v.Key != "" && guess.NamesShownAddress(v.Key) {
		return false
	}
	if s.carries(s.file.Name(v)) {
		return true
	}
	switch v.Kind {
	case summary.Concat:
		first := v.Parts[0]
		isPrefix := first.Kind == summary.Literal && !strings.Contains(first.Text, " ")
		return s.begins(first) || isPrefix && slices.ContainsFunc(v.Parts, s.begins)
	case summary.Index:
		return slices.ContainsFunc(v.Parts, s.isKey) || s.begins(v.Parts[0])
	case summary.Result:
		call := &s.file.Calls[v.Ref]
		return slices.ContainsFunc(call.Args, s.isKey) || s.begins(call.Callee)
	}
	return slices.ContainsFunc(v.Parts, s.begins)
}
