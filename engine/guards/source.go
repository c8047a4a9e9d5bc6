package guards

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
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
	// calls, statements and exits index each scope's own.
	calls, statements, exits [][]int
	linker                   *link.Linker
}

// open returns nil for a file that holds no source.
func open(linker *link.Linker, name string) *source {
	file := linker.Open(name)
	if file == nil || file.Family == catalog.Script {
		return nil
	}
	scopes := len(file.Scopes)
	s := &source{
		File: file, words: sync.OnceValue(file.Words), text: sync.OnceValue(func() []byte { return linker.Reader.Text(file.Path) }),
		linker: linker, calls: make([][]int, scopes), statements: make([][]int, scopes), exits: make([][]int, scopes),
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
	for i := range file.Calls {
		s.calls[file.Calls[i].Scope] = append(s.calls[file.Calls[i].Scope], i)
	}
	for i := range file.Statements {
		s.statements[file.Statements[i].Scope] = append(s.statements[file.Statements[i].Scope], i)
	}
	for i, exit := range file.Exits {
		s.exits[exit.Scope] = append(s.exits[exit.Scope], i)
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

// within yields a scope and those inside it.
func (s *source) within(scope int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := scope; at < len(s.Scopes) && s.Encloses(scope, at); at++ {
			if !yield(at) {
				return
			}
		}
	}
}

// valueOf returns what a name is set to, in this file or another, and any other value as it is.
func (s *source) valueOf(v summary.Value, scope int) summary.Value {
	if v.Kind != summary.Local && v.Kind != summary.Symbol && v.Kind != summary.Member {
		return v
	}
	declared := s.linker.Declarations(s.File, scope, v)
	if len(declared) != 1 || declared[0].Kind != link.Variable || declared[0].Def().Kind == summary.Param {
		return v
	}
	file, value := declared[0].File, declared[0].Def().Value
	if value.Kind == summary.Result && spell.Among(" Set set frozenset of asList listOf setOf arrayOf freeze ", file.Name(file.Calls[value.Ref].Callee)) {
		call := file.Calls[value.Ref]
		value = summary.Value{Kind: summary.List, Parts: call.Args}
		if len(call.Args) == 1 && call.Args[0].Kind != summary.Literal {
			value = call.Args[0]
		}
	}
	if value.Text == "freeze" {
		value = value.Owner()
	}
	if file != s.File { // only its texts mean anything here
		value = summary.Value{Kind: value.Kind, Text: value.Text, Parts: slices.DeleteFunc(slices.Clone(value.Parts), func(part summary.Value) bool { return part.Kind != summary.Literal })}
		if value.Kind != summary.Literal && !isList(value) {
			return v
		}
	}
	return value
}

// isList reports a list, however a language writes one.
func isList(v summary.Value) bool {
	isKeyed := func(part summary.Value) bool { return part.Key != "" }
	return v.Kind == summary.List || v.Kind == summary.Record && len(v.Parts) > 0 && !slices.ContainsFunc(v.Parts, isKeyed)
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
