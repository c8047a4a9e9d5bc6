package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// Qualified is the Text of the name under which References imports a name
// that is written in full where it is used, as in com.acme.Vat.on(net).
const Qualified = "."

// References reads only a region's package, its imports and its qualified
// names, which takes a fraction of the time of reading its statements.
func References(region Region) (*syntax.Node, error) {
	region.End = lastImport(region)
	r := lex(&syntax.Tree{}, region)
	return group(r.repeat(r.reference, nil)...), r.err
}

// lastImport is an offset past which a region can name no other module.
func lastImport(region Region) int {
	text := region.Text[:region.End]
	if !region.Dialect.is(Go | JavaScript | Python) {
		return len(text)
	}
	last := max(strings.LastIndex(text, "import"), 0)
	if region.Dialect.is(JavaScript) {
		// The name of a module follows each of these at once.
		last = max(last, strings.LastIndex(text, "require"), lastFrom(text))
		return min(last+1024, len(text))
	}
	// A list of imports may go on for many lines, but not into a declaration.
	for _, declaration := range [...]string{"\nfunc ", "\ndef ", "\nclass "} {
		if at := strings.Index(text[last:], declaration); at >= 0 && !strings.Contains(text[last:last+at], "/*") {
			text = text[:last+at]
		}
	}
	return len(text)
}

// lastFrom finds the last "from" that is not followed by another word, as prose is.
func lastFrom(text string) int {
	at := strings.LastIndex(text, "from")
	for at >= 0 && syntax.Identifier(strings.TrimLeft(text[at+len("from"):min(at+16, len(text))], " ")) != "" {
		at = strings.LastIndex(text[:at], "from")
	}
	return at
}

func (r *reader) reference() *node {
	start := r.at
	switch k := r.peek().kind; {
	case k == hole && r.is(C):
		if directive := r.directive(); directive.Is(syntax.Import) {
			return r.since(start, directive)
		}
		return nil
	case r.is(Python) && r.sees("import_module", "__import__") && r.loadsModule():
		r.at += 2
		return r.since(start, syntax.ImportOf(r.string().Text, "", ""))
	case r.is(Rust) && r.sees("path") && r.spelling(start-1) == "[" && r.ahead(1) == "=" && r.token(start+2).kind == quote:
		r.at += 2
		return r.since(start, syntax.ImportOf("./"+r.string().Text, "", ""))
	case k != word, start > 0 && (r.spelling(start-1) == "." || r.spelling(start-1) == "->"):
		return nil
	case r.sees("namespace") && r.is(CSharp|PHP):
		r.at++
		return syntax.Make(syntax.Package, r.path())
	case r.sees("require", "require_relative", "import") && r.is(JavaScript|Ruby|Lua) && r.loadsModule():
		callee := r.variable(r.take())
		r.accept("(")
		return syntax.Requires(r.since(start, syntax.Make(syntax.Call, "", callee, r.string())))
	case r.sees("require") && r.is(JavaScript|Ruby):
		return r.besideFile()
	case r.startsImport():
		if n, ok := r.imports(); ok && !n.Is(syntax.Declare) {
			return r.spanAll(start, n)
		}
		r.at = start
	}
	return r.qualified()
}

// besideFile reads a require whose path is put together from the file's own folder,
// as in path.join(__dirname, "..", "vat") and File.expand_path("../vat", __dir__).
func (r *reader) besideFile() *node {
	start, folder, parts := r.at, "", []string{}
	for r.at++; r.peek().kind != none && !r.peek().first && !r.sees(";") && r.at < start+32; {
		switch {
		case r.peek().kind == quote:
			parts = append(parts, r.string().Text)
			continue
		case r.sees("__dirname", "__dir__"):
			folder = "./"
		case r.sees("__FILE__"):
			folder = "../"
		}
		r.at++
	}
	if folder == "" {
		r.at = start + 1
		return nil
	}
	return r.since(start, syntax.ImportOf(folder+strings.Join(parts, "/"), "", ""))
}

// spanAll gives each name of one import the span of its statement. Each line
// of a Go list is an import of its own.
func (r *reader) spanAll(start int, n *node) *node {
	if n.Is(syntax.Group) && !r.is(Go) {
		for _, kid := range n.Kids {
			r.spanAll(start, kid)
		}
	}
	return r.since(start, n)
}

func (r *reader) loadsModule() bool {
	return r.ahead(1) == "(" && r.token(r.at+2).kind == quote || !r.is(JavaScript) && r.token(r.at+1).kind == quote
}

// startsImport leaves out the keywords' other meanings, such as yield from and using (...).
func (r *reader) startsImport() bool {
	switch r.next() {
	case "from":
		return r.peek().first || r.spelling(r.at-1) == ";" || r.spelling(r.at-1) == ":"
	case "using":
		end := r.typeEnd(r.at + 1)
		return r.ahead(1) == "static" || r.spelling(end) == ";" || r.spelling(end) == "="
	case "import", "export", "package", "use", "crate", "require", "require_once", "include", "include_once":
		return true
	}
	return false
}

func (r *reader) qualified() *node {
	start, separator := r.at, "."
	switch {
	case r.is(PHP):
		separator = `\`
	case r.is(Rust):
		separator = "::"
	case !r.is(CSharp | Java | Kotlin | Scala | Groovy):
		return nil
	}
	if r.is(PHP) && !strings.HasPrefix(r.next(), separator) || !r.is(PHP) && r.ahead(1) != separator {
		return nil
	}
	if r.is(PHP) {
		return r.since(start, syntax.ImportPath(r.take(), separator, Qualified))
	}
	for r.at++; r.sees(separator) && r.wordAt(r.at+1); {
		r.at += 2
	}
	if r.at-start < 5 && !r.is(Rust) {
		return nil // a.b is far more often a variable's field
	}
	return r.since(start, syntax.ImportPath(r.source(start, r.at), separator, Qualified))
}
