package mask

import (
	"path"
	"strings"
)

// A dialect is how one family of languages writes literals and comments.
type dialect struct {
	// comments open a comment that runs to the end of the line.
	comments []string
	// interpolation opens code inside the quotes in interpolating.
	interpolation, interpolating string
	// bracePrefixes are the letters before a string in which a brace opens code.
	bracePrefixes string
	// rawPrefixes and rawQuotes mark a string in which a backslash escapes nothing.
	rawPrefixes, rawQuotes string
	// dollarNames is set where "$name" is a variable.
	dollarNames bool
	// multiline is set where any string may span lines.
	multiline bool
	heredocs  bool
	regexps   bool
	// percentLiterals are Ruby's %w[] and %q().
	percentLiterals bool
	// longBrackets are Lua's [[ ]].
	longBrackets bool
	// lifetimes are Rust's 'a, which opens nothing.
	lifetimes bool
	// dollarQuotes are PostgreSQL's $$ $$.
	dollarQuotes bool
}

var (
	slashes = []string{"//"}
	hash    = []string{"#"}
)

// dialectOf returns the dialect of a file of code, or of data that quotes all its texts.
func dialectOf(extension string) (dialect, bool) {
	switch extension {
	case "go":
		return dialect{comments: slashes, rawQuotes: "`"}, true
	case "py", "pyi", "pyw", "wsgi":
		return dialect{comments: hash, bracePrefixes: "fFtT"}, true
	case "js", "jsx", "mjs", "cjs", "es6", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "ejs", "html", "htm":
		return dialect{comments: slashes, interpolation: "${", interpolating: "`", regexps: true}, true
	case "java", "jsp", "jspf", "jspx", "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "m", "mm", "proto", "json", "jsonc", "json5":
		return dialect{comments: slashes}, true
	case "cs", "csx", "razor", "cshtml":
		return dialect{comments: slashes, bracePrefixes: "$", rawPrefixes: "@"}, true
	case "kt", "kts", "groovy", "gvy", "gradle", "scala", "sc", "sbt":
		return dialect{comments: slashes, interpolation: "${", interpolating: `"`, dollarNames: true}, true
	case "dart":
		return dialect{comments: slashes, interpolation: "${", interpolating: `"'`, dollarNames: true, rawPrefixes: "r"}, true
	case "swift":
		return dialect{comments: slashes, interpolation: `\(`, interpolating: `"`}, true
	case "rs":
		return dialect{comments: slashes, rawPrefixes: "r", multiline: true, lifetimes: true}, true
	case "rb", "rake", "ru", "jbuilder", "erb":
		return dialect{comments: hash, interpolation: "#{", interpolating: "\"`", multiline: true, heredocs: true, regexps: true, percentLiterals: true}, true
	case "php", "phtml", "php5", "php7", "inc":
		return dialect{comments: []string{"//", "#"}, interpolation: "{$", interpolating: `"`, dollarNames: true, multiline: true, heredocs: true}, true
	case "lua":
		return dialect{comments: []string{"--"}, longBrackets: true}, true
	case "sql", "psql", "pgsql", "ddl":
		return dialect{comments: []string{"--"}, multiline: true, dollarQuotes: true}, true
	case "tf", "tfvars", "hcl":
		return dialect{comments: []string{"//", "#"}, interpolation: "${", interpolating: `"`, heredocs: true}, true
	case "toml":
		return dialect{comments: hash, rawQuotes: "'"}, true
	}
	return dialect{}, false
}

// excerpt masks the text of a site. A file of no known kind is read as settings,
// which shows the least.
func excerpt(file, text string, b basis) string {
	if !b.message {
		text = cut(text, maxLexedBytes)
	}
	c := &cover{basis: b, text: text, marks: make([]mark, len(text))}
	whole, name := span{0, len(text)}, strings.ToLower(path.Base(file))
	extension := extensionOf(name)
	switch d, isCode := dialectOf(extension); {
	case isCode:
		c.code(whole, d)
	case isCommands(name, extension):
		c.commands(whole)
	case isMarkup(text):
		c.markup(whole)
	default:
		c.settings(whole, extension == "yaml" || extension == "yml" || extension == "tpl")
	}
	if text = c.String(); text == "" {
		return masked
	}
	return Patterns(text)
}

func extensionOf(file string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")) }

// isCommands reports a file whose lines each start with a program or a directive.
func isCommands(name, extension string) bool {
	switch extension {
	case "sh", "bash", "zsh", "ksh", "ps1", "psm1", "bat", "cmd":
		return true
	}
	return mentions(name, "dockerfile", "containerfile", "caddyfile", "nginx") && extension != "yaml" && extension != "yml"
}

func isMarkup(text string) bool {
	return strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "<<")
}
