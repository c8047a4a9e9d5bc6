package logs

import (
	"slices"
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

// options are a call's arguments, and the fields of those that are records.
func options(args []summary.Value) []summary.Value {
	all := slices.Clone(args)
	for _, arg := range args {
		all = append(all, arg.Parts...)
	}
	return all
}
