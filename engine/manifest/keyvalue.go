package manifest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func (r *reader) dotenv(text string) error {
	r.Format = summary.Dotenv
	for number, line := range numberedLines(text) {
		line = strings.TrimSpace(strings.TrimPrefix(cutComment(line), "export "))
		i := strings.IndexAny(line, "=:")
		if i <= 0 {
			continue
		}
		if len(r.Bindings) == maxVariables {
			return fmt.Errorf("line %d: it goes %w of %d variables", number, errLimit, maxVariables)
		}
		name, value := strings.TrimSpace(line[:i]), strings.TrimSpace(line[i+1:])
		b := r.binding(name, unquote(value), inShell, atLine(number))
		if strings.HasPrefix(value, "'") {
			b.Value = r.withHoles(literal(unquote(value)))
		}
		r.Bindings = append(r.Bindings, b)
	}
	return nil
}

// properties reads Java's format, with Spring's "#---" between documents and
// Quarkus' "%profile." before a key.
func (r *reader) properties(text string) error {
	r.Format = summary.Settings
	const separator = "\x00"
	unescape := strings.NewReplacer("\n", "", `\:`, ":", `\=`, "=", `\\`, `\`, `\ `, " ", `\#`, "#")
	document := 0
	for _, s := range continuedLines(strings.ReplaceAll(text, "\n#---\n", "\n"+separator+"\n")) {
		if s.text == separator {
			r.activate(r.Bindings[document:])
			document = len(r.Bindings)
		} else if !strings.HasPrefix(s.text, "!") {
			key, value := cutAssignment(s.text)
			r.property(unescape.Replace(key), unescape.Replace(value), s.span)
		}
	}
	r.activate(r.Bindings[document:])
	return nil
}

func (r *reader) property(key, value string, span summary.Span) {
	b := r.binding(key, value, inSettings, span)
	if profiled, ok := strings.CutPrefix(key, "%"); ok {
		b.Profile, b.Key, _ = strings.Cut(profiled, ".")
	}
	r.Bindings = append(r.Bindings, b)
}

// cutAssignment splits "key = value", "key: value" or "key value".
func cutAssignment(line string) (key, value string) {
	i := strings.IndexAny(line, "=: \t")
	if i < 0 {
		return line, ""
	}
	value = strings.TrimSpace(line[i:])
	if hasAnyPrefix(value, "=", ":") {
		value = strings.TrimSpace(value[1:])
	}
	return line[:i], value
}

// conf reads a .conf, .cfg or .ini file, which is a proxy's if it has a
// proxy's directives.
func (r *reader) conf(text string) error {
	if parse := proxySyntax(text); parse != nil {
		return parse(r, text)
	}
	r.sections(text)
	return nil
}

// sections reads keys under INI's [section], or inside the section { } of HOCON
// and of Logstash's pipelines.
func (r *reader) sections(text string) {
	r.Format = summary.Settings
	prefixes := []string{""}
	oneEach := strings.NewReplacer(" { ", " {\n", " }", "\n}", " => ", " = ")
	for number, line := range numberedLines(text) {
		for _, statement := range numberedLines(oneEach.Replace(cutComment(line))) {
			prefix := prefixes[len(prefixes)-1]
			key, value := cutAssignment(strings.TrimSuffix(statement, ","))
			switch {
			case hasAnyPrefix(line, ";", "//"):
			case statement[0] == '[' && strings.HasSuffix(statement, "]"):
				prefixes = []string{strings.Trim(statement, "[] ") + "."}
			case statement[0] == '}':
				prefixes = prefixes[:max(1, len(prefixes)-1)]
			case strings.HasSuffix(statement, "{") && len(prefixes) >= maxDepth:
				r.limit.err = cmp.Or(r.limit.err, tooNested(number))
			case strings.HasSuffix(statement, "{"):
				prefixes = append(prefixes, prefix+unquote(strings.TrimSuffix(key, "{"))+".")
			case hasAnyPrefix(value, `["`, "['"):
				r.set(prefix+unquote(key), strings.Join(quoted(value), ","), atLine(number))
			default:
				r.set(prefix+unquote(key), strings.ReplaceAll(unquote(value), `"`, ""), atLine(number))
			}
		}
	}
}

// prisma reads the data source of a schema, and none of its models.
func (r *reader) prisma(text string) error {
	start := strings.Index("\n"+text, "\ndatasource ")
	if start < 0 {
		return nil
	}
	source := cutActions(text[start:endOf(text, start, "}")], `env("`, `")`, func(name string, _ bool) string { return "${" + name + "}" })
	r.sections(strings.Repeat("\n", strings.Count(text[:start], "\n")) + source)
	return nil
}
