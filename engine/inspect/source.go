package inspect

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A source is one file's summary, with its names indexed.
type source struct {
	*summary.Code
	path string
	// outer holds the globals and fields by name, and functions the named scopes.
	outer, functions map[string][]int
	imports          map[string]summary.Import
}

func newSource(path string, code *summary.Code) *source {
	s := &source{Code: code, path: path, outer: map[string][]int{}, functions: map[string][]int{}, imports: importsByAlias(code)}
	for i, def := range code.Defs {
		if def.Kind == summary.Global || def.Kind == summary.Field && def.Target.Kind != summary.Local {
			s.outer[def.Name] = append(s.outer[def.Name], i)
		}
	}
	for i, scope := range code.Scopes {
		if scope.Kind == summary.FunctionScope && scope.Name != "" {
			s.functions[scope.Name] = append(s.functions[scope.Name], i)
		}
	}
	return s
}

func importsByAlias(code *summary.Code) map[string]summary.Import {
	imports := make(map[string]summary.Import, len(code.Imports))
	for _, imported := range code.Imports {
		imports[imported.As] = imported
	}
	return imports
}

// qualified spells a dotted callee with its first name as it was imported:
// os.system for system, or subprocess.run for sp.run.
func qualified(imports map[string]summary.Import, callee string) string {
	first, _, _ := strings.Cut(callee, ".")
	imported, ok := imports[first]
	if !ok {
		return callee
	}
	module := strings.ReplaceAll(strings.TrimPrefix(imported.Module, "node:"), "/", ".")
	return strings.TrimSuffix(module+"."+imported.Name, ".") + callee[len(first):]
}

// functionsCalled returns the functions of this file that a callee may be.
func (s *source) functionsCalled(callee summary.Value) []int {
	functions := s.functions[s.Name(callee)]
	if callee.Kind != summary.Member || callee.Parts[0].Kind == summary.Self {
		return functions
	}
	owner := s.Name(callee.Parts[0])
	if callee.Parts[0].Kind == summary.Local {
		owner = s.Defs[callee.Parts[0].Ref].Type
	}
	return slices.DeleteFunc(slices.Clone(functions), func(i int) bool {
		return owner == "" || s.Scopes[i].Owner != owner && s.Scopes[s.Scopes[i].Parent].Name != owner
	})
}

// definitions returns what a name may have been declared as.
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

func (s *source) siteOfCall(call int) fact.Site {
	return siteOf(s.path, s.Code, s.Calls[call].Scope, s.Calls[call].Span)
}

// ownerOf returns what a method is called on, and nothing for a function.
func ownerOf(call summary.Call) summary.Value {
	if call.Callee.Kind != summary.Member {
		return summary.Value{}
	}
	return call.Callee.Parts[0]
}

// rootOf returns what a chain of members starts from.
func rootOf(v summary.Value) summary.Value {
	for v.Kind == summary.Member {
		v = v.Parts[0]
	}
	return v
}

// wordsIn returns the identifiers and strings that start in a span.
func (s *source) wordsIn(span summary.Span) []summary.Word {
	from := func(offset int) int {
		return sort.Search(len(s.Words), func(i int) bool { return int(s.Words[i].Start) >= offset })
	}
	return s.Words[from(span.Start):from(max(span.Start, span.End))]
}

func holds(span summary.Span, offset int) bool { return span.Start <= offset && offset < span.End }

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

func inImport(code *summary.Code, word summary.Word) bool {
	return slices.ContainsFunc(code.Imports, func(i summary.Import) bool { return holds(i.Span, int(word.Start)) })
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
