package guards

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A source is one file's summary, with its names indexed.
type source struct {
	*link.File
	// words and text are read on first use, since most files need neither.
	words func() summary.WordList
	text  func() []byte
	// outer holds the globals and fields by name, and functions the named scopes.
	outer, functions map[string][]int
	imports          map[string]summary.Import
}

func newSource(r *index.Reader, file *link.File) *source {
	s := &source{
		File: file, words: sync.OnceValue(file.Words), text: sync.OnceValue(func() []byte { return r.Text(file.Path) }),
		outer: map[string][]int{}, functions: map[string][]int{}, imports: make(map[string]summary.Import, len(file.Imports)),
	}
	for _, imported := range file.Imports {
		s.imports[imported.As] = imported
	}
	for i := range file.Defs {
		if def := &file.Defs[i]; def.Kind == summary.Global || def.Kind == summary.Field && def.Target.Kind != summary.Local {
			s.outer[def.Name] = append(s.outer[def.Name], i)
		}
	}
	for i := range file.Scopes {
		if scope := &file.Scopes[i]; scope.Kind == summary.FunctionScope && scope.Name != "" {
			s.functions[scope.Name] = append(s.functions[scope.Name], i)
		}
	}
	return s
}

// definitions returns what a name may have been declared as in this file.
func (s *source) definitions(v summary.Value) []int {
	switch v.Kind {
	case summary.Local:
		return []int{v.Ref}
	case summary.Symbol, summary.Member:
		return s.outer[v.Text]
	}
	return nil
}

// literal returns the text of a string, or of a name that is set to one once.
func (s *source) literal(v summary.Value) (string, bool) {
	if defs := s.definitions(v); len(defs) == 1 && s.Defs[defs[0]].Kind != summary.Param {
		v = s.Defs[defs[0]].Value
	}
	return v.Text, v.Kind == summary.Literal
}

// wordsIn returns the identifiers and strings that start in a span.
func (s *source) wordsIn(span summary.Span) []summary.Word {
	words := s.words()
	from := func(offset int) int {
		return sort.Search(len(words), func(i int) bool { return int(words[i].Start) >= offset })
	}
	return words[from(span.Start):from(max(span.Start, span.End))]
}

// stringsIn returns the words of the strings that are written in a value. It is never nil.
func (s *source) stringsIn(v summary.Value) []string {
	texts := []string{}
	for part := range s.Walk(v) {
		if part.Kind == summary.Literal {
			texts = append(texts, strings.Fields(part.Text)...)
		}
	}
	return texts
}

func (s *source) inImport(word summary.Word) bool {
	return slices.ContainsFunc(s.Imports, func(i summary.Import) bool { return i.Holds(int(word.Start)) })
}

// lineOf returns the text of a word's line, without the space around it.
func lineOf(text []byte, word summary.Word) string {
	const farthest = 200
	start := min(int(word.Start), len(text))
	before, after := text[max(0, start-farthest):start], text[start:min(len(text), start+farthest)]
	after, _, _ = bytes.Cut(after, []byte("\n"))
	return strings.TrimSpace(string(before[bytes.LastIndexByte(before, '\n')+1:]) + string(after))
}

// options are a call's arguments, and the fields of those that are records.
func options(args []summary.Value) []summary.Value {
	all := slices.Clone(args)
	for _, arg := range args {
		all = append(all, arg.Parts...)
	}
	return all
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// wordsOf splits at digits too, since Http403 is spelled so.
func wordsOf(name string) []string { return spell.WordsAndNumbers(name) }

func lastWord(name string) string { return spell.Last(wordsOf(name)) }
