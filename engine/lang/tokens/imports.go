package tokens

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// imports reads an import or the name of a package, if one starts here.
func (r *reader) imports() (*node, bool) {
	if start := r.at; r.is(PHP) && r.accept("require", "require_once", "include", "include_once") {
		file := r.expression()
		return syntax.Includes(file, r.source(start, r.at)), true
	}
	if !r.wordAt(r.at) || r.context.inType || isAssignment(r.ahead(1)) || r.ahead(1) == "." && !r.is(Python) || r.ahead(1) == "(" && !r.is(Go) {
		return nil, false
	}
	switch keyword := r.take(); {
	case keyword == "package" && r.is(Go|Java|braceClosures), keyword == "namespace" && r.is(C|CSharp|PHP):
		return r.namespace(), true
	case keyword == "using" && r.is(CSharp|C):
		return r.using()
	case keyword == "import" && r.is(Go|JavaScript|Dart):
		return r.quotedImports(), true
	case keyword == "export" && r.is(JavaScript|Dart) && r.reexports():
		return r.quotedImports(), true
	case keyword == "crate" && r.is(Rust) && r.spelling(max(r.at-2, 0)) == "extern":
		return r.importTree("", "::"), true
	case keyword == "from" && r.is(Python):
		return r.pythonFrom(), true
	case keyword == "import" && r.is(Python):
		return group(r.list(func() *node { return r.pythonImport("") })...), true
	case keyword == "import" && r.is(Java|braceClosures):
		r.accept("static")
		return r.importTree("", "."), true
	case keyword == "use" && r.is(Rust):
		return r.importTree("", "::"), true
	case keyword == "use" && r.is(PHP):
		r.accept("function", "const")
		return r.importTree("", `\`), true
	}
	return nil, false
}

func (r *reader) reexports() bool {
	if r.sees("type") && r.ahead(1) == "{" {
		r.at++
	}
	return r.sees("*") || r.peek().kind == quote || r.sees("{") && r.spelling(r.after(r.at)) == "from"
}

// path reads names joined by dots or by double colons.
func (r *reader) path() string {
	var path strings.Builder
	for r.wordAt(r.at) {
		if path.WriteString(r.take()); !r.sees(".", "::") || !r.wordAt(r.at+1) {
			break
		}
		path.WriteString(r.take())
	}
	return path.String()
}

func (r *reader) namespace() *node {
	declared := syntax.Make(syntax.Package, r.path())
	if !r.sees("{") {
		return declared
	}
	return group(append([]*node{declared}, r.braces(context{})...)...)
}

// using reads a directive, and leaves a using statement to others.
func (r *reader) using() (*node, bool) {
	whole, as := !r.accept("static"), ""
	r.accept("namespace")
	if r.ahead(1) == "=" {
		as, whole = r.take(), false
		r.at++
	}
	start := r.at
	path := strings.TrimPrefix(r.path(), "global::")
	if r.at = max(r.at, r.typeEnd(start)); r.wordAt(r.at) && r.sameLine() {
		r.at = start
		return r.typedDeclaration()
	}
	if whole {
		return syntax.ImportOf(path, "*", ""), true
	}
	return syntax.ImportPath(path, ".", as), true
}

// importTree reads a.b.C, a.b.*, a.b.C as D, and a.b.{C, D}.
func (r *reader) importTree(prefix, separator string) *node {
	start := r.at
	path := prefix + r.path()
	if r.accept(separator) {
		path += separator
	}
	if r.sees("{") {
		var imports []*node
		r.inside(context{}, func() { imports = r.repeat(func() *node { return r.importTree(path, separator) }, nil) })
		return group(imports...)
	}
	if r.sameLine() && r.accept("*") {
		path += "*"
	}
	if r.at == start {
		return nil
	}
	return r.since(start, syntax.ImportPath(strings.TrimSuffix(path, "::self"), separator, r.alias()))
}

func (r *reader) alias() string {
	if r.accept("as") {
		return r.take()
	}
	return ""
}

func (r *reader) pythonFrom() *node {
	start := r.at
	for r.sameLine() && !r.sees("import") {
		r.at++
	}
	from, imports := r.source(start, r.at), group()
	one := func() *node { return r.pythonImport(from) }
	if r.accept("import"); r.sees("(") {
		r.inside(context{}, func() { imports.Kids = r.repeat(one, nil) })
	} else {
		imports.Kids = r.list(one)
	}
	return imports
}

func (r *reader) pythonImport(from string) *node {
	start := r.at
	if r.accept("*") {
		return r.since(start, syntax.ImportOf(from, "*", ""))
	}
	module, member := r.path(), ""
	as := module
	if module == "" {
		return nil
	}
	if r.sees("as") {
		as = r.alias()
	}
	if from != "" {
		module, member = from, module
	}
	return r.since(start, syntax.ImportOf(module, member, as))
}

// quotedImports reads the imports of the languages that quote a module's name.
func (r *reader) quotedImports() *node {
	if r.is(Go) && r.sees("(") {
		var imports []*node
		r.inside(context{}, func() { imports = r.repeat(r.quotedImports, nil) })
		return group(imports...)
	}
	start := r.at
	imports := r.importedNames()
	if r.peek().kind != quote {
		return nil
	}
	module := r.string().Text
	if imports == nil && r.spelling(start) == "*" {
		imports = append(imports, syntax.ImportOf("", "*", ""))
	} else if imports == nil {
		imports = append(imports, syntax.ImportOf("", "", r.alias()))
	}
	for _, imported := range imports {
		if imported.Text = module; r.is(Go) {
			*imported = *syntax.GoImport(module, imported.Kids[0].Text)
		}
		r.since(start, imported)
	}
	return group(imports...)
}

func (r *reader) importedNames() (imports []*node) {
	named := func() *node {
		if r.wordAt(r.at+1) && r.ahead(1) != "as" {
			r.accept("type")
		}
		if !r.wordAt(r.at) {
			return nil
		}
		name := r.take()
		imported := syntax.ImportOf("", name, name)
		if r.sees("as") {
			imported.Kids[0].Text = r.alias()
		}
		return imported
	}
	for start := r.at; r.peek().kind != quote && r.at < min(start+1000, r.limit) && !r.sees(";", "import", "="); {
		switch {
		case r.sees("{"):
			r.inside(context{}, func() { imports = append(imports, r.repeat(named, nil)...) })
		case r.wordAt(r.at) && !r.sees("from", "as", "type"):
			imports = append(imports, syntax.ImportOf("", "", r.take()))
		default:
			r.at++
		}
	}
	return imports
}

// directive reads #include "file" and #define NAME value.
func (r *reader) directive() (n *node) {
	r.inside(context{}, func() {
		switch keyword := r.take(); {
		case keyword == "include" && r.peek().kind == quote:
			n = syntax.ImportOf(r.string().Text, "*", "")
		case keyword == "include":
			n = syntax.ImportOf("<"+strings.Trim(r.source(r.at, r.limit), "<>")+">", "*", "")
		case r.ahead(1) == "(" && r.touching(r.at+1):
			n = function(r.take(), r.parameters(), r.statements()...)
			n.Decl.Yields = true
		default:
			n = declare(r.variable(r.take()), "", group(r.statements()...))
		}
	})
	return n
}
