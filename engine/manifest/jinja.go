package manifest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// cutTemplate cuts out the markup of Jinja, Handlebars, ERB, EJS and the Go templates
// of dockerize, gomplate and confd, leaving each line where it was. Conditions and
// loops are dropped, so every branch counts once.
func (r *reader) cutTemplate(text string) string {
	drop := func(string, bool) string { return "" }
	text = cutActions(cutActions(text, "{%", "%}", drop), "{#", "#}", drop)
	text = cutActions(r.cutERB(text), "{{{", "}}}", func(code string, _ bool) string { return "{{" + code + "}}" })
	if !strings.Contains(text, "{{") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		// An expression on a line of its own writes lines that nothing can stand for.
		isAlone := strings.HasPrefix(trimmed, "{{") && strings.Index(trimmed, "}}") == len(trimmed)-len("}}")
		out.WriteString(cutActions(line, "{{", "}}", func(code string, _ bool) string {
			if isAlone || isControl(code) {
				return ""
			}
			return r.cut("{{"+code+"}}", expression(code))
		}))
	}
	return out.String()
}

// hasJinja tells a statement of Jinja from the %d{...} of a log's pattern, and from one in a comment.
func hasJinja(text string) bool {
	if !strings.Contains(text, "{%") {
		return false
	}
	for _, line := range numberedLines(text) {
		if code, ok := strings.CutPrefix(line, "{%"); ok && spell.Among(" if for set include macro block ", leadingName(strings.TrimLeft(code, "-+ "))) {
			return true
		}
	}
	return false
}

// Rendered reads a text in which a template's variables may stand, as Ansible's own may.
func Rendered(text string) summary.Value {
	r := &reader{}
	return r.withHoles(literal(cutActions(text, "{{", "}}", func(code string, _ bool) string { return r.cut("", expression(code)) })))
}

// isControl reports an action that writes nothing itself, such as {{#if x}} or {{ end }}.
func isControl(code string) bool {
	code = strings.Trim(code, "-~ \t")
	keywords := []string{"if", "else", "end", "range", "with", "define", "block"}
	return hasAnyPrefix(code, "#", "/", "^", "!", ">") || slices.Contains(keywords, leadingName(code)) || strings.Contains(code, ":=")
}

var expressionToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'|[A-Za-z_][\w.]*|[~+]`) })

// expression is what a template's expression gives: a variable of the environment, or
// else one of the template's own, and then any default.
//
//	{{ orders_url | default('http://orders') }}    {{ default .Env.ORDERS "orders" }}
func expression(code string) summary.Value {
	const syntax = " default d or env getenv getv lookup if else not and is defined none safe quote trim lower string int tojson to_json mandatory "
	var references, defaults, inOrder []summary.Value
	joins := false
	for _, token := range expressionToken().FindAllString(code, -1) {
		text := unquote(token)
		last := text[strings.LastIndexByte(text, '.')+1:]
		switch isQuoted := text != token; {
		case token == "~" || token == "+":
			joins = true
			continue
		case strings.Contains(syntax, " "+text+" "):
			continue
		case isVariableName(last) && (!isQuoted || last == text):
			references = append(references, variable(last))
		case isQuoted:
			defaults, inOrder = append(defaults, literal(text)), append(inOrder, literal(text))
			continue
		default:
			references = append(references, symbol(summary.TemplateVariable+text))
		}
		inOrder = append(inOrder, references[len(references)-1])
	}
	hasDefault := strings.Contains(code, "default") || strings.Contains(code, " or ") || strings.Contains(code, "getenv") || strings.Contains(code, " else ")
	switch {
	case len(inOrder) == 0:
		return summary.Value{}
	case joins && !hasDefault:
		return concat(inOrder...)
	case hasDefault:
		return fallback(append(references, defaults...)...)
	case len(references) > 0:
		return references[0]
	}
	return defaults[0]
}
