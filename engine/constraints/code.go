package constraints

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func segments(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`.:/\()$`, r) })
}

// findIdentifiers finds a name, or a run of names such as System.exit, in code
// and in strings that are keys.
func (s *search) findIdentifiers() {
	for _, entry := range s.identifiers {
		want := segments(entry)
		if len(want) == 0 {
			continue
		}
		last := identifierTest(want[len(want)-1])
		for i := len(want) - 1; i < len(s.Words); i++ {
			word := s.Words[i]
			if _, tag, isTag := strings.Cut(word.Text, `:"`); isTag && s.Language == "Go" { // json:"cvv,omitempty"
				word.Text = tag[:max(0, strings.IndexAny(tag, `,"`))]
			}
			qualifiers := s.Words[i+1-len(want) : i]
			if last(word.Text) && (!word.Literal || spell.IsKey(word.Text)) &&
				slices.EqualFunc(want[:len(qualifiers)], qualifiers, func(name string, w summary.Word) bool { return fact.MatchName(name, w.Text) }) {
				s.add(fact.Use{Kind: fact.ForbiddenIdentifier, Entry: entry, Name: entry}, word.Span())
			}
		}
	}
}

// identifierTest accepts each language's spelling of a name, and its accessors.
// A single capitalised word is exact, so that Random leaves random alone.
func identifierTest(entry string) func(string) bool {
	if strings.Contains(entry, "*") || len(spell.WordsAndNumbers(entry)) < 2 && entry != strings.ToLower(entry) || isAcronym(entry) {
		return func(name string) bool { return fact.MatchName(entry, name) }
	}
	want := spell.Fold(entry)
	return func(name string) bool {
		if len(name) < len(want) {
			return false
		}
		folded := spell.Fold(name)
		return folded == want || strings.HasSuffix(folded, want) && spell.Among(" get set ", spell.FirstWord(name)) && len(folded) == len(want)+len("get")
	}
}

func isAcronym(name string) bool {
	return name == strings.ToUpper(name) && !strings.Contains(name, "_")
}

// findImports finds a module and all below it. Relative imports are the node's own.
func (s *search) findImports() {
	for _, entry := range s.imports {
		want := segments(strings.TrimPrefix(entry, "node:"))
		covers := func(name string) bool {
			got := segments(strings.TrimPrefix(name, "node:"))
			return len(want) > 0 && len(got) >= len(want) && slices.EqualFunc(want, got[:len(want)], fact.MatchName) &&
				strings.HasPrefix(name, ".") == strings.HasPrefix(entry, ".")
		}
		var previous string
		for _, imported := range s.Imports {
			// Taking one more name from a module is not importing it again.
			if covers(imported.Module+"."+imported.Name) && imported.Module != previous {
				previous = imported.Module
				s.add(fact.Use{Kind: fact.ForbiddenImport, Entry: entry, Name: entry, Shape: imported.Module}, imported.Span)
			}
		}
		s.findQualifiedUses(entry, covers)
		s.findLoads(entry, covers)
	}
}

// findLoads finds the modules and classes that a call loads by name.
func (s *search) findLoads(entry string, covers func(string) bool) {
	for _, call := range s.Calls {
		if len(call.Args) > 0 && call.Args[0].Kind == summary.Literal && spell.Among(" import_module __import__ forName ", call.Callee.Text) && covers(call.Args[0].Text) {
			s.add(fact.Use{Kind: fact.ForbiddenImport, Entry: entry, Name: entry, Shape: call.Args[0].Text}, call.Span)
		}
	}
}

// findQualifiedUses finds calls that name a package in full, and so need no import.
func (s *search) findQualifiedUses(entry string, covers func(string) bool) {
	if !spell.Among(" Java Kotlin C# Rust PHP ", s.Language) {
		return
	}
	for _, call := range s.Calls {
		root := call.Callee.Root()
		isInFull := call.Callee.Kind == summary.Member && root.Kind == summary.Symbol && s.AsImported(root.Text) == root.Text
		if isInFull && covers(s.Dotted(call.Callee)) {
			s.add(fact.Use{Kind: fact.ForbiddenImport, Entry: entry, Name: entry, Shape: s.Dotted(call.Callee)}, call.Span)
		}
	}
}

// findCalls finds calls, and the functions that are named to be called later, as in digestmod=hashlib.md5.
func (s *search) findCalls() {
	if len(s.calls) == 0 {
		return
	}
	find := func(callee summary.Value, at summary.Span, shape func() string) {
		spellings := s.spellings(callee)
		for _, entry := range s.calls {
			if slices.ContainsFunc(spellings, func(callee string) bool { return fact.MatchCall(entry, callee) }) && !isOtherMethod(entry, spellings[0]) {
				s.add(fact.Use{Kind: fact.ForbiddenCall, Entry: entry, Name: entry, Shape: shape()}, at)
			}
		}
	}
	findNamed := func(v summary.Value, at summary.Span) {
		if v.Kind == summary.Member {
			find(v, at, func() string { return v.Text })
		}
	}
	for i, call := range s.Calls {
		find(call.Callee, call.Span, func() string { return s.Wording(i, nil) })
		for _, arg := range call.Args {
			findNamed(arg, call.Span)
		}
	}
	for _, def := range s.Defs {
		findNamed(def.Value, def.Span)
	}
}

// spellings names a callee as written, as imported and by its receiver's type.
func (s *search) spellings(callee summary.Value) []string {
	written := s.Dotted(callee)
	spellings := []string{written, s.AsImported(written)}
	if callee.Kind == summary.Member {
		return append(spellings, s.AsImported(s.typeOf(callee.Parts[0])+"."+callee.Text))
	}
	for _, imported := range s.Imports {
		if imported.Name == "*" && callee.Kind == summary.Symbol && !s.declaresFunction(written) {
			spellings = append(spellings, imported.Module+"."+written)
		}
	}
	return spellings
}

// typeOf is the type that a value is declared with, or else the one that made it,
// as Runtime makes Runtime.getRuntime(). It is "?" if neither is known.
func (s *search) typeOf(v summary.Value) string {
	if def := s.definition(v); def != nil {
		if def.Type != "" {
			return def.Type
		}
		v = def.Value
	}
	if v.Kind != summary.Result || s.Calls[v.Ref].Callee.Root().Kind != summary.Symbol {
		return "?"
	}
	return s.Calls[v.Ref].Callee.Root().Text
}

// isOtherMethod keeps a plain word such as eval from naming model.eval(). A name
// of several words, such as printStackTrace, is particular enough to be a method.
func isOtherMethod(entry, callee string) bool {
	owner, _, isMethod := strings.Cut(callee, ".")
	return isMethod && len(spell.WordsAndNumbers(entry)) == 1 && !strings.Contains(entry, "*") && !spell.IsUpper(entry[0]) &&
		!spell.Among(" window global globalThis Kernel builtins ", owner)
}

func (s *search) declaresFunction(name string) bool {
	return slices.ContainsFunc(s.Scopes, func(scope summary.Scope) bool { return scope.Kind == summary.FunctionScope && scope.Name == name })
}

// definition returns the variable, global or field of this file that a value names, or nil.
func (s *search) definition(v summary.Value) *summary.Def {
	if v.Kind == summary.Local {
		return &s.Defs[v.Ref]
	}
	if s.outer == nil {
		s.outer = map[string]*summary.Def{}
		for i, def := range slices.Backward(s.Defs) {
			if def.Kind == summary.Global || def.Kind == summary.Field && def.Target.Kind != summary.Local {
				s.outer[def.Name] = &s.Defs[i]
			}
		}
	}
	return s.outer[s.Name(v)]
}
