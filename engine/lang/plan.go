package lang

import (
	"context"
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/page"
	"github.com/plumbgate/plumbgate/engine/lang/script"
	"github.com/plumbgate/plumbgate/engine/lang/sitter"
	"github.com/plumbgate/plumbgate/engine/lang/syntax"
	"github.com/plumbgate/plumbgate/engine/lang/tokens"
)

// maxParsed is the size of the largest file that a grammar is given. A parse
// can take two hundred times the size of its text in memory.
const maxParsed = 512 << 10

// A plan says how one language is read.
type plan struct {
	dialect tokens.Dialect
	// kinds is the grammar's table, or nil for a language that has no grammar.
	kinds   func() table
	grammar sitter.Grammar
	// code blanks out all of a file but the code that ships.
	code func(page string) string
	// script reads a language that is not read as a program.
	script func(text string) *syntax.Tree
}

func planFor(language, file string) plan {
	switch language {
	case "Go":
		return plan{dialect: tokens.Go, kinds: goKinds, grammar: sitter.Go}
	case "Java":
		return plan{dialect: tokens.Java, kinds: javaKinds, grammar: sitter.Java}
	case "Kotlin":
		return plan{dialect: tokens.Kotlin, kinds: kotlinKinds, grammar: sitter.Kotlin}
	case "Python":
		return plan{dialect: tokens.Python, kinds: pythonKinds, grammar: sitter.Python}
	case "Ruby":
		return plan{dialect: tokens.Ruby, kinds: rubyKinds, grammar: sitter.Ruby}
	case "Rust":
		return plan{dialect: tokens.Rust, kinds: rustKinds, grammar: sitter.Rust, code: tokens.WithoutRustTests}
	case "PHP":
		return plan{dialect: tokens.PHP, kinds: phpKinds, grammar: sitter.PHP}
	case "JavaScript":
		return plan{dialect: tokens.JavaScript, kinds: jsKinds, grammar: sitter.JavaScript}
	case "TypeScript":
		if strings.EqualFold(path.Ext(file), ".tsx") {
			return plan{dialect: tokens.JavaScript, kinds: jsKinds, grammar: sitter.TSX}
		}
		return plan{dialect: tokens.JavaScript, kinds: jsKinds, grammar: sitter.TypeScript}
	case "C#":
		return plan{dialect: tokens.CSharp}
	case "C", "C++", "Objective-C":
		return plan{dialect: tokens.C}
	case "Dart":
		return plan{dialect: tokens.Dart}
	case "Groovy":
		return plan{dialect: tokens.Groovy}
	case "Lua":
		return plan{dialect: tokens.Lua}
	case "Scala":
		return plan{dialect: tokens.Scala}
	case "Swift":
		return plan{dialect: tokens.Swift}
	case "Terraform":
		return plan{dialect: tokens.Terraform}
	case "Shell":
		return plan{script: script.Shell}
	case "PowerShell":
		return plan{script: script.PowerShell}
	case "Batch":
		return plan{script: script.Batch}
	case "SQL":
		return plan{script: script.SQL}
	}
	return planForPage(language)
}

// planForPage is the plan for markup that holds code.
func planForPage(language string) plan {
	host, code := "TypeScript", page.Scripts
	switch language {
	case "Vue":
		code = page.Vue
	case "Svelte", "Astro":
		code = page.Svelte
	case "Razor":
		host, code = "C#", page.Razor
	case "JSP":
		host, code = "Java", page.Scriptlets
	case "ERB":
		host, code = "Ruby", page.Scriptlets
	case "EJS":
		host, code = "JavaScript", page.Scriptlets
	}
	p := planFor(host, "")
	p.code = code
	return p
}

func (p plan) read(ctx context.Context, parse sitter.ParseFunc, src []byte) (*syntax.Tree, error) {
	text := p.text(src)
	if p.script != nil {
		tree := p.script(text)
		if len(tree.Words) > syntax.MaxWords {
			return nil, syntax.ErrTooLong
		}
		return tree, nil
	}
	whole := tokens.Region{Dialect: p.dialect, Text: text, End: len(text)}
	if p.kinds != nil && len(text) <= maxParsed {
		parsed, err := parse(ctx, p.grammar, text)
		if err != nil {
			return nil, err
		}
		if parsed != nil {
			w := &walker{compiled: compile(p.grammar, p.kinds), source: parsed, text: text, dialect: p.dialect}
			if w.file() {
				return &w.Tree, w.err
			}
		}
	}
	var tree syntax.Tree
	var err error
	tree.Root, err = tokens.Statements(&tree, whole)
	return &tree, err
}

func (p plan) scoping() syntax.Dialect {
	if p.script != nil {
		return syntax.Dialect{Implicit: true}
	}
	return p.dialect.Scoping()
}

// text is the code in src, at the same offsets.
func (p plan) text(src []byte) string {
	if p.code != nil {
		return p.code(legible(src, p.dialect))
	}
	return legible(src, p.dialect)
}
