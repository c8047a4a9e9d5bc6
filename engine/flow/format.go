package flow

import (
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// format fills the placeholders of each template with arguments.
func (e *Evaluator) format(templates []Value, at Frame, args []summary.Value) []Value {
	return Each(Each(templates, e.Texts), func(template Value) []Value {
		if template.Form != Text {
			return []Value{template}
		}
		return e.fill(template, func(name string, _ int) Piece {
			if arg, ok := Argument(args, name); ok {
				return e.piece(at, arg)
			}
			return Fixed(unknownNamed(name)...)
		})
	})
}

// FilledURI fills a URI template whose host is a variable. The variables are the
// call's last arguments, or a map in its last.
func (e *Evaluator) FilledURI(u *Use, template Value) []Value {
	count, args := strings.Count(template.Text, "{"), u.Call.Args
	if count == 0 || len(args) < 2 || template.HasHost() || template.Text[0] == '/' {
		return []Value{template}
	}
	variables := Without(e.Eval(u.Frame, args[len(args)-1]), func(v Value) bool { return v.Form != Record })
	return e.fill(template, func(name string, n int) Piece {
		switch position := len(args) - count + n; {
		case len(variables) > 0:
			return Fixed(Each(variables, func(v Value) []Value { return e.Member(v, name) })...)
		case position > 0 && position < len(args):
			return e.piece(u.Frame, args[position])
		}
		return Fixed(unknownNamed(name)...)
	})
}

// fill joins a template's text with what stands for its n'th placeholder.
func (e *Evaluator) fill(template Value, filler func(name string, n int) Piece) []Value {
	var pieces []Piece
	n := 0
	for _, part := range splitTemplate(template.Text) {
		if part.placeholder {
			pieces, n = append(pieces, filler(part.text, n)), n+1
		} else {
			pieces = append(pieces, Fixed(Value{Form: Text, Text: part.text, Names: template.Names, Gap: template.Gap}))
		}
	}
	return e.Concat(pieces...)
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
