package lang

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/tokens"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// addImplicitImports completes a file's imports with those that no import
// statement makes.
func addImplicitImports(code *summary.Code, dialect tokens.Dialect, src []byte) {
	switch dialect {
	case tokens.Java, tokens.Kotlin, tokens.Scala, tokens.Groovy, tokens.CSharp:
		code.Imports = append(code.Imports, qualifiedNames(code, src, ".", 3)...)
	case tokens.PHP:
		code.Imports = append(code.Imports, qualifiedNames(code, src, `\`, 2)...)
	case tokens.Rust:
		code.Imports = slices.Concat(code.Imports, qualifiedNames(code, src, "::", 2), pathAttributes(code, src))
	case tokens.Python:
		markTypeChecking(code)
		code.Imports = append(code.Imports, loadedModules(code)...)
	case tokens.JavaScript, tokens.Ruby:
		code.Imports = append(code.Imports, loadedModules(code)...)
	}
}

// qualifiedNames finds the names that are written in full outside any import,
// as com.acme.billing.Vat is. Only those of some number of parts count.
func qualifiedNames(code *summary.Code, src []byte, separator string, fewest int) (found []summary.Import) {
	joined := func(a, b summary.Word) bool {
		return !b.Literal && a.End <= b.Start && string(src[a.End:b.Start]) == separator
	}
	seen := map[string]bool{code.Package: true}
	for first := 0; first < len(code.Words); {
		last := first
		for last+1 < len(code.Words) && joined(code.Words[last], code.Words[last+1]) {
			last++
		}
		from, to := code.Words[first], code.Words[last]
		isLong := last+1-first >= fewest
		if first = last + 1; !isLong || from.Literal || isMemberOrImported(code, src, from) {
			continue
		}
		if written := string(src[from.Start:to.End]); !seen[written] {
			span := summary.Span{Line: int(from.Line), EndLine: int(to.Line), Start: int(from.Start), End: int(to.End)}
			module := strings.TrimSuffix(written, separator+to.Text)
			seen[written], found = true, append(found, summary.Import{Module: module, Name: to.Text, As: summary.Qualified, Span: span})
		}
	}
	return found
}

func isMemberOrImported(code *summary.Code, src []byte, word summary.Word) bool {
	inImport := func(imported summary.Import) bool { return imported.Holds(int(word.Start)) }
	return bytes.HasSuffix(src[:word.Start], []byte(".")) || slices.ContainsFunc(code.Imports, inImport)
}

// pathAttributes finds the files that Rust's #[path = "..."] makes modules of.
func pathAttributes(code *summary.Code, src []byte) (found []summary.Import) {
	for i, word := range code.Words[:max(0, len(code.Words)-1)] {
		if file := code.Words[i+1]; word.Text == "path" && file.Literal && bytes.HasSuffix(src[:word.Start], []byte("#[")) {
			found = append(found, summary.Import{Module: "./" + file.Text, Span: word.Span()})
		}
	}
	return found
}

// markTypeChecking marks the imports under Python's "if TYPE_CHECKING".
func markTypeChecking(code *summary.Code) {
	for _, test := range code.Statements {
		if test.Kind != summary.Condition || code.Name(test.Value) != "TYPE_CHECKING" {
			continue
		}
		at := slices.IndexFunc(code.Ifs, func(arms [2]summary.Span) bool { return arms[0].Start >= test.End })
		for i, imported := range code.Imports {
			if at >= 0 && code.Ifs[at][0].Holds(imported.Start) {
				code.Imports[i].TypeOnly = true
			}
		}
	}
}

// loadedModules finds the modules that calls load: by a name, by a path beside
// the file, or by a path whose folder alone is fixed. That ends in a slash.
func loadedModules(code *summary.Code) (found []summary.Import) {
	known := map[string]bool{}
	for _, imported := range code.Imports {
		known[imported.Module] = true
	}
	for _, call := range code.Calls {
		if len(call.Args) == 0 {
			continue
		}
		if module := loadedBy(code, call); module != "" && !known[module] {
			known[module], found = true, append(found, summary.Import{Module: module, Span: call.Span})
		}
	}
	return found
}

func loadedBy(code *summary.Code, call summary.Call) string {
	first := call.Args[0]
	switch callee := code.Dotted(call.Callee); {
	case call.Callee.Text == "import_module" || callee == "__import__":
		if first.Kind == summary.Concat { // the package alone is fixed
			fixed := first.Parts[0].LiteralText()
			return fixed[:max(0, strings.LastIndexByte(fixed, '.'))]
		}
		return modulePath(code, first)
	case call.Callee.Text == "require" || call.Callee.Text == "import":
		return modulePath(code, first)
	case callee == "URL" && len(call.Args) == 2 && call.Args[1].Text == "url" && isImportMeta(code, summary.Call{Callee: call.Args[1]}): // a worker's script
		if module := first.LiteralText(); strings.HasPrefix(module, ".") && spell.Among(" .js .mjs .ts .tsx ", path.Ext(module)) {
			return module
		}
	case callee == "require_relative" && first.Kind == summary.Concat:
		if folder := modulePath(code, first); folder != "" {
			return "./" + folder
		}
	case callee == "require.context" && first.Kind == summary.Literal:
		return strings.TrimSuffix(first.Text, "/") + "/"
	case strings.HasSuffix(callee, ".glob") && code.Language != "Ruby" && code.Language != "Python" && isImportMeta(code, call):
		fixed, _, _ := strings.Cut(first.LiteralText(), "*")
		return folderOf(fixed)
	}
	return ""
}

// isImportMeta reports a method of JavaScript's import.meta, which is no ordinary value.
func isImportMeta(code *summary.Code, call summary.Call) bool {
	owner := call.Callee.Owner()
	return owner.IsBlank() || strings.HasSuffix(code.Dotted(owner), "meta")
}

// folderOf is a path up to its last slash.
func folderOf(fixed string) string { return fixed[:strings.LastIndexByte(fixed, '/')+1] }

func modulePath(code *summary.Code, v summary.Value) string {
	if v.Kind == summary.Literal {
		return v.Text
	}
	if v.Kind == summary.Concat && v.Parts[0].Kind == summary.Literal {
		return folderOf(v.Parts[0].Text)
	}
	folder, parts := "", []string{}
	for part := range code.Walk(v) {
		switch {
		case part.Kind == summary.Literal:
			parts = append(parts, part.Text)
		case part.Text == "__dirname", part.Text == "__dir__":
			folder = "./"
		case part.Text == "__FILE__":
			folder = "../"
		}
	}
	if folder == "" {
		return ""
	}
	return folder + strings.Join(parts, "/")
}
