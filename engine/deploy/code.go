package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A use is a place where code relies on a framework, or serves a proto service.
type use struct {
	Word string
	Step fact.Step
	// Node is the one that serves the service, where shared code registers it.
	Node string
}

// spelling lists the files that the program runs and that have a word.
func (p *program) spelling(word string) []string {
	return p.Mentions(p.r, p.component, word)
}

// mentions reports whether the program's code spells a key: whole, or as a
// section's name in quotes and a field.
func (p *program) mentions(key string) bool {
	words := spell.Words(key)
	isNested := strings.ContainsAny(key, ".:") || strings.Contains(key, "__")
	for i := range words {
		section, field := strings.Join(words[:i], ""), strings.Join(words[i:], "")
		if i == 1 && !isNested || len(p.spelling(field)) == 0 {
			continue
		}
		quotesSection := func(file string) bool { return p.d.quotes.Ask(p.r, file+separator+section) }
		if i == 0 || slices.ContainsFunc(p.spelling(section), quotesSection) {
			return true
		}
	}
	return false
}

// fileQuotes reports whether a string in a file is a word, in any spelling.
func (s *state) fileQuotes(name, word string) bool {
	file := s.r.File(name)
	return file != nil && slices.ContainsFunc(file.Words(), func(w summary.Word) bool {
		return w.Literal && slices.ContainsFunc(strings.Split(w.Text, `"`), func(text string) bool { return spell.Same(text, word) })
	})
}

// firstUse finds where the program's own code shows a framework.
func (p *program) firstUse(sign *catalog.Sign) (fact.Step, bool) {
	var files []string
	for word := range strings.FieldsSeq(sign.Words) {
		files = append(files, without(p.MentioningIn(p.r, word, p.component), func(file string) bool { return !p.Owns(p.component, file) })...)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		for _, use := range p.d.uses.Ask(p.r, file) {
			if sign.HasWord(use.Word) {
				return use.Step, true
			}
		}
	}
	return fact.Step{}, false
}

// usesIn finds the annotations, base types and fields that show a framework of the JVM.
func (s *state) usesIn(name string) []use {
	if ext := path.Ext(name); ext != ".java" && ext != ".kt" {
		return nil
	}
	file := inventory.Code(s.r.File(name))
	if file == nil {
		return nil
	}
	var uses []use
	add := func(dotted string, scope int, span summary.Span) {
		word := dotted[strings.LastIndexByte(dotted, '.')+1:]
		if catalog.IsSignWord(word) {
			at := step(name, summary.Span{Line: span.Line, EndLine: span.Line}, "uses "+word)
			at.Symbol = file.Symbol(scope)
			uses = append(uses, use{Word: word, Step: at})
		}
	}
	for _, call := range file.Calls {
		if call.Form == summary.Annotation {
			add(file.Name(call.Callee), call.Scope, call.Span)
			uses = append(uses, exclusions(file.File, call)...)
		}
	}
	for i, scope := range file.Scopes {
		for _, base := range scope.Bases {
			add(base, i, scope.Span)
		}
	}
	for _, def := range file.Defs {
		add(def.Type, def.Scope, def.Span)
	}
	slices.SortStableFunc(uses, func(a, b use) int { return a.Step.Line - b.Step.Line })
	return uses
}

// exclusions are the classes that an annotation such as @SpringBootApplication(exclude = A.class) leaves out.
func exclusions(file *summary.File, annotation summary.Call) (classes []use) {
	for _, arg := range annotation.Args {
		if arg.Key != "exclude" && arg.Key != "excludeName" {
			continue
		}
		for v := range file.Walk(arg) {
			if _, class := lastTwo(cmp.Or(v.LiteralText(), file.Name(v))); strings.HasSuffix(class, "AutoConfiguration") {
				classes = append(classes, use{Word: class})
			}
		}
	}
	return classes
}

// hasSource reports whether a node has code of its own that is more than scripts.
func (s *state) hasSource(node string) bool {
	return slices.ContainsFunc(s.Sources(s.r, node), func(file string) bool {
		return s.Role(s.r, file) == fact.Source && !spell.Among(" .sql .tf ", path.Ext(file))
	})
}
