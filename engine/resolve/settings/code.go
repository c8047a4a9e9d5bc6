package settings

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// code is what a component's source shows of the settings that it uses.
type code struct {
	// names are its identifiers and dotted keys, folded; quoted are those that
	// open a string.
	names, quoted map[uint64]bool
	uses          []use
}

// A use is a place where code relies on a framework, or serves a proto service.
type use struct {
	word string
	step fact.Step
}

func (p *program) readCode() *code {
	c := &code{names: map[uint64]bool{}, quoted: map[uint64]bool{}}
	sources := p.project.Sources(p.component)
	p.project.Load(sources)
	for _, file := range sources {
		text := p.project.Text(file)
		for line := range bytes.Lines(text) {
			c.scan(bytes.TrimSpace(line))
		}
		if showsFramework(file, text) {
			c.uses = append(c.uses, usesIn(file, p.project.Summary(file))...)
		}
	}
	return c
}

func (c *code) scan(line []byte) {
	if len(line) == 0 || bytes.IndexByte([]byte("*#"), line[0]) >= 0 || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("/*")) {
		return
	}
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && (inName(line[i]) || line[i] == '.' || line[i] == ':') {
			i++
		}
		if i == start {
			continue
		}
		key := line[start:i]
		if start > 0 && line[start-1] == '{' {
			key, _, _ = bytes.Cut(key, []byte(":")) // ${key:default}
		}
		c.names[catalog.Fold(key)] = true
		if start > 0 && bytes.IndexByte([]byte(`"'{`), line[start-1]) >= 0 {
			c.quoted[catalog.Fold(key)] = true
		}
		for _, word := range spell.Identifiers(key) {
			c.names[catalog.Fold(word)] = true
		}
	}
}

// mentions reports whether the code spells a key: whole, or as a section's
// name in quotes and a field.
func (c *code) mentions(key string) bool {
	words := spell.Words(key)
	for i := range words {
		head, tail := strings.Join(words[:i], ""), strings.Join(words[i:], "")
		isSection := i > 0 && c.quoted[catalog.Fold(head)] && (i > 1 || strings.ContainsAny(key, ".:") || strings.Contains(key, "__"))
		if c.names[catalog.Fold(tail)] && (i == 0 || isSection) {
			return true
		}
	}
	return false
}

// showsFramework is a quick test on the text of a source file.
func showsFramework(file string, text []byte) bool {
	if !strings.HasSuffix(file, ".java") && !strings.HasSuffix(file, ".kt") {
		return false
	}
	for _, word := range spell.Identifiers(text) {
		if catalog.IsSignWord(word) {
			return true
		}
	}
	return false
}

// usesIn finds the annotations, base types and fields that show a framework.
func usesIn(path string, file *summary.File) []use {
	if file == nil {
		return nil
	}
	var uses []use
	add := func(name string, scope int, span summary.Span) {
		word := name[strings.LastIndexByte(name, '.')+1:]
		if catalog.IsSignWord([]byte(word)) {
			at := step(path, summary.Span{Line: span.Line, EndLine: span.Line}, "uses "+word)
			at.Symbol = file.Symbol(scope)
			uses = append(uses, use{word, at})
		}
	}
	for _, call := range file.Calls {
		if call.Form == summary.Annotation {
			add(file.Name(call.Callee), call.Scope, call.Span)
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
	slices.SortStableFunc(uses, func(a, b use) int { return a.step.Line - b.step.Line })
	return uses
}
