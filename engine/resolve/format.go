package resolve

import (
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// format fills the placeholders of each template with arguments.
func (e *evaluator) format(templates []value, at frame, args []summary.Value) []value {
	return each(each(templates, e.texts), func(template value) []value {
		if template.form != text {
			return []value{template}
		}
		return e.fill(template, func(name string, _ int) piece {
			if arg, ok := argument(args, name); ok {
				return func() []value { return e.eval(at, arg) }
			}
			return fixed(unknownNamed(name))
		})
	})
}

// filledURI fills a URI template whose host is a variable. The variables are the
// call's last arguments, or a map in its last.
func (e *evaluator) filledURI(c *clientCall, template value) []value {
	count, args := strings.Count(template.text, "{"), c.call.Args
	if count == 0 || len(args) < 2 || template.hasHost() || template.text[0] == '/' {
		return []value{template}
	}
	variables := without(e.eval(c.at, args[len(args)-1]), func(v value) bool { return v.form != record })
	return e.fill(template, func(name string, n int) piece {
		switch position := len(args) - count + n; {
		case len(variables) > 0:
			return fixed(each(variables, func(v value) []value { return e.member(v, name) }))
		case position > 0 && position < len(args):
			return func() []value { return e.eval(c.at, args[position]) }
		}
		return fixed(unknownNamed(name))
	})
}

// fill joins a template's text with what stands for its n'th placeholder.
func (e *evaluator) fill(template value, filler func(name string, n int) piece) []value {
	var pieces []piece
	n := 0
	for _, part := range splitTemplate(template.text) {
		if part.placeholder {
			pieces, n = append(pieces, filler(part.text, n)), n+1
		} else {
			pieces = append(pieces, fixed([]value{{form: text, text: part.text, names: template.names, gap: template.gap}}))
		}
	}
	return e.concat(pieces)
}

// A templatePart is text, or a placeholder with its argument's position or keyword.
type templatePart struct {
	text        string
	placeholder bool
}

// splitTemplate reads both families of placeholder: %s, %1$s, %[1]s and
// %(name)s; and {}, {0} and {name}.
func splitTemplate(template string) []templatePart {
	var parts []templatePart
	for next := 0; template != ""; {
		start := strings.IndexAny(template, "%{")
		if start < 0 {
			return append(parts, templatePart{text: template})
		}
		name, length := placeholder(template[start:])
		if length == 0 {
			parts, template = append(parts, templatePart{text: template[:start+1]}), template[start+1:]
			continue
		}
		if name == "" {
			name, next = strconv.Itoa(next), next+1
		}
		parts = append(parts, templatePart{text: template[:start]}, templatePart{name, true})
		template = template[start+length:]
	}
	return parts
}

// placeholder reads the placeholder that begins a text. Its length is 0 if there is none.
func placeholder(s string) (name string, length int) {
	if s[0] == '{' {
		inner, _, closed := strings.Cut(s[1:], "}")
		if !closed {
			return "", 0
		}
		name, _, _ = strings.Cut(inner, ":")
		return name, len(inner) + 2
	}
	rest := s[1:]
	if inner, after, ok := strings.Cut(rest, ")"); ok && rest[0] == '(' {
		name, rest = inner[1:], after
	} else if end := strings.IndexAny(rest, "$]"); end > 0 && end < 3 {
		if position, err := strconv.Atoi(strings.TrimPrefix(rest[:end], "[")); err == nil {
			name, rest = strconv.Itoa(position-1), rest[end+1:]
		}
	}
	if rest == "" || !strings.ContainsAny(rest[:1], "sdviu") {
		return "", 0
	}
	return name, len(s) - len(rest) + 1
}
