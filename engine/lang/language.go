// Package lang reads source code into summaries.
//
// Every language is first lowered to one small syntax tree, by a tree-sitter
// grammar and a table of its node kinds, or by the token reader. One builder
// then turns that tree into a summary, so scoping is written once.
package lang

import (
	"bytes"
	"path"
	"strings"
)

// A Language is what a file is written in.
type Language struct {
	// Name is as people write it, such as "C#". It is also Code.Language.
	Name    string
	Support Support
}

// Support says how much of a language is read.
type Support uint8

// The levels of support.
const (
	Source     Support = iota // read in full
	Script                    // read for literal destinations only
	Unreadable                // a programming language that we cannot read
)

// Of tells a file's language from its name. It reports false for what is not
// code: markup, styles, templates, data and assets.
func Of(file string) (Language, bool) {
	base := path.Base(file)
	if base == "Rakefile" {
		return Language{Name: "Ruby"}, true
	}
	return ofExtension(strings.ToLower(strings.TrimPrefix(path.Ext(base), ".")))
}

// OfContent is Of for a file whose first bytes are at hand, so that one
// without a descriptive name is known by its #! line.
func OfContent(file string, head []byte) (Language, bool) {
	if language, ok := Of(file); ok {
		return language, true
	}
	line, ok := bytes.CutPrefix(head, []byte("#!"))
	if !ok {
		return Language{}, false
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		program := strings.TrimRight(path.Base(word), "0123456789.")
		if language, ok := ofExtension(extensionOf(program)); ok {
			return language, true
		}
	}
	return Language{}, false
}

// extensionOf is the usual extension of the files that a program runs.
func extensionOf(program string) string {
	switch program {
	case "sh", "bash", "zsh", "dash", "ash", "ksh":
		return "sh"
	case "python", "pypy", "uv":
		return "py"
	case "node", "nodejs":
		return "js"
	case "deno", "bun", "tsx", "ts-node":
		return "ts"
	case "ruby", "jruby":
		return "rb"
	case "php", "lua", "groovy", "java", "scala", "swift", "dart", "raku":
		return program
	case "kotlin":
		return "kts"
	case "perl":
		return "pl"
	case "elixir":
		return "exs"
	case "escript":
		return "erl"
	case "Rscript":
		return "r"
	case "julia":
		return "jl"
	case "tclsh", "expect":
		return "tcl"
	case "pwsh":
		return "ps1"
	case "bb":
		return "clj"
	case "runghc", "runhaskell":
		return "hs"
	}
	return ""
}

func ofExtension(extension string) (Language, bool) {
	if extension == "" {
		return Language{}, false
	}
	padded := " " + extension + " "
	for _, known := range languages {
		if strings.Contains(known.extensions, padded) {
			return Language{known.name, known.support}, true
		}
	}
	return Language{}, false
}
