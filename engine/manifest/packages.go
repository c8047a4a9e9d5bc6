package manifest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func (r *reader) depend(name, version string, development bool, span summary.Span) {
	r.dependAt("", name, version, development, span)
}

// dependAt adds a dependency that may be built from the project at a path.
func (r *reader) dependAt(project, name, version string, development bool, span summary.Span) {
	if name != "" {
		r.Dependencies = append(r.Dependencies, summary.Dependency{Name: name, Version: version, Path: project, Development: development, Span: span})
	}
}

// isBuildFile reports whether a JSON, TOML or YAML file lists dependencies.
func isBuildFile(name string) bool {
	switch name {
	case "package.json", "composer.json", "cargo.toml", "pyproject.toml", "pipfile", "pubspec.yaml", "chart.yaml":
		return true
	}
	return strings.HasSuffix(name, ".versions.toml")
}

func (r *reader) build(root *node) {
	r.Artifact = cmp.Or(root.str("name"), root.str("package", "name"), root.str("project", "name"), root.str("tool", "poetry", "name"))
	tables := []*node{root, root.get("workspace"), root.get("project"), root.get("tool", "poetry")}
	for _, table := range append(tables, root.get("target").fields()...) {
		r.dependencyTables(table, false)
	}
	for _, group := range root.get("tool", "poetry", "group").fields() {
		r.dependencyTables(group, group.key != "main")
	}
	for _, library := range root.get("libraries").fields() { // a Gradle version catalog
		r.coordinate(cmp.Or(library.text, library.str("module"), library.str("group")+":"+library.str("name")), false, library.span)
	}
}

func (r *reader) dependencyTables(holder *node, development bool) {
	for _, table := range holder.fields() {
		switch table.key {
		case "dependencies", "optionalDependencies", "peerDependencies", "require", "packages":
			r.dependencyTable(table, development)
		case "devDependencies", "require-dev", "dev-dependencies", "dev_dependencies", "build-dependencies", "dev-packages":
			r.dependencyTable(table, true)
		case "optional-dependencies", "dependency-groups":
			for _, group := range table.fields() {
				r.dependencyTable(group, table.key == "dependency-groups" || isForDevelopment(group.key))
			}
		}
	}
}

func (r *reader) dependencyTable(table *node, development bool) {
	for _, entry := range table.children {
		if table.is(list) && entry.is(scalar) {
			r.requirement(entry.text, development, entry.span)
			continue
		}
		name, version := cmp.Or(entry.str("package"), entry.key, entry.str("name")), cmp.Or(entry.text, entry.str("version"))
		if aliased, ok := strings.CutPrefix(version, "npm:"); ok && aliased != "" {
			rest, pinned, _ := strings.Cut(aliased[1:], "@")
			name, version = aliased[:1]+rest, pinned
		}
		project := entry.str("path")
		if protocol, linked, _ := strings.Cut(version, ":"); protocol == "file" || protocol == "link" {
			project = linked
		}
		r.dependAt(project, name, version, development, entry.span)
	}
}

// isForDevelopment reports a file or a group such as requirements-dev.txt or :test.
func isForDevelopment(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) }), func(word string) bool {
		return slices.Contains([]string{"dev", "develop", "development", "test", "tests", "testing", "lint", "doc", "docs"}, word)
	})
}

func (r *reader) requirements(text string) error {
	r.Format = summary.Build
	for _, s := range continuedLines(text) {
		if _, egg, ok := strings.Cut(s.text, "#egg="); ok {
			s.text = egg
		}
		r.requirement(cutComment(s.text), isForDevelopment(r.name), s.span)
	}
	return nil
}

// requirement reads one of Python's, such as "psycopg[binary]>=3.2; python_version>'3'".
func (r *reader) requirement(text string, development bool, span summary.Span) {
	end := strings.IndexAny(text+" ", " \t\n[<>=!~;@(")
	name, version := text[:end], text[end:]
	if _, afterExtras, ok := strings.Cut(version, "]"); ok {
		version = afterExtras
	}
	version = version[:strings.IndexAny(version+";", ";\n")]
	if !hasAnyPrefix(name, "-", ".") && !strings.Contains(name, "/") {
		r.depend(name, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(version), "==")), development, span)
	}
}

func (r *reader) goMod(text string) error {
	r.Format = summary.Build
	block := ""
	for number, line := range numberedLines(text) {
		line, comment, _ := strings.Cut(line, "//")
		words := strings.Fields(block + " " + strings.Replace(line, "(", " (", 1))
		switch {
		case len(words) < 2:
		case words[1] == "(":
			block = words[0]
		case words[1] == ")":
			block = ""
		case words[0] == "module":
			r.Artifact = unquote(words[1])
		case words[0] == "require" && len(words) > 2 && !strings.Contains(comment, "indirect"):
			r.depend(unquote(words[1]), words[2], false, atLine(number))
		}
	}
	return nil
}

// gemfile reads a Gemfile or a gemspec.
func (r *reader) gemfile(text string) error {
	r.Format = summary.Build
	inDevelopmentGroup := false
	for number, line := range numberedLines(text) {
		line = cutComment(line)
		texts, grouped := append(quoted(line), "", ""), ""
		if _, groups, ok := strings.Cut(line, "group"); ok {
			grouped = groups
		}
		development := isForDevelopment(grouped) && !strings.Contains(grouped, "production")
		switch {
		case leadingName(line) == "group":
			inDevelopmentGroup = development
		case line == "end":
			inDevelopmentGroup = false
		case leadingName(line) == "gem" || strings.Contains(line, ".add_") && strings.Contains(line, "dependency"):
			development = development || inDevelopmentGroup || strings.Contains(line, "add_development")
			r.depend(texts[0], versionLike(texts[1]), development, atLine(number))
		}
	}
	return nil
}

func versionLike(text string) string {
	if text != "" && strings.IndexByte("0123456789~<>=", text[0]) >= 0 {
		return text
	}
	return ""
}
