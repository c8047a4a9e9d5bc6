package script

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/lang/syntax"
)

// separators end a command.
const separators = "\n;&|()"

// word reads one word, with its quotes undone.
func (s *shell) word(end byte) *syntax.Node {
	start := s.at
	word := s.expand(" \t\r" + separators + string([]byte{end}))
	s.at = max(s.at, start+1)
	if word.Op == syntax.String {
		s.AddWord(word.Text, start, s.at, true)
	}
	return word.At(start, s.at)
}

// expand reads text and expansions up to one of the stops, outside quotes.
func (s *shell) expand(stops string) *syntax.Node {
	var parts []*syntax.Node
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			parts = append(parts, syntax.Make(syntax.String, syntax.Text(text.String(), true)))
			text.Reset()
		}
	}
	for quoted := false; s.at < len(s.text) && (quoted || strings.IndexByte(stops, s.text[s.at]) < 0); {
		if expansion := s.expansion(); expansion != nil {
			flush()
			parts = append(parts, expansion)
			continue
		}
		c := s.text[s.at]
		switch s.at++; {
		case c == '"':
			quoted = !quoted
		case c == '\'' && !quoted && s.escape != batch:
			text.WriteString(s.skipTo("'"))
			s.at = min(s.at+1, len(s.text))
		case c == s.escape && s.at < len(s.text):
			s.at += len(s.rest()) - len(strings.TrimPrefix(s.rest(), "\r"))
			text.WriteString(strings.TrimPrefix(s.rest()[:min(1, len(s.rest()))], "\n"))
			s.at = min(s.at+1, len(s.text))
		default:
			text.WriteByte(c)
		}
	}
	switch flush(); len(parts) {
	case 0:
		return syntax.Make(syntax.String, "")
	case 1:
		return parts[0]
	}
	return syntax.Make(syntax.Concat, "", parts...)
}

// expansion reads a variable or a substitution, if one starts here.
func (s *shell) expansion() *syntax.Node {
	rest := s.rest()
	if s.depth == maxNesting || len(rest) < 2 || strings.IndexByte("$`%", rest[0]) < 0 {
		return nil
	}
	s.depth++
	defer func() { s.depth-- }()
	name := syntax.Identifier(rest[1:])
	switch {
	case s.escape == batch:
		if rest[0] == '%' && name != "" && strings.HasPrefix(rest[1+len(name):], "%") {
			return s.variable(name, len(name)+2)
		}
	case rest[0] == '`' && s.escape != powerShell:
		s.at++
		return syntax.Make(syntax.Other, "", s.commands('`'))
	case rest[0] != '$':
	case rest[1] == '(':
		s.at += 2
		return syntax.Make(syntax.Other, "", s.commands(')'))
	case rest[1] == '{':
		return s.braced()
	case name == "env" && s.escape == powerShell && strings.HasPrefix(rest, "$env:"):
		name = syntax.Identifier(rest[len("$env:"):])
		return s.variable(name, len("$env:")+len(name))
	case name != "":
		return s.variable(name, 1+len(name))
	case strings.IndexByte("0123456789@*#?!$", rest[1]) >= 0:
		s.at += 2
		return syntax.Make(syntax.Other, "")
	}
	return nil
}

func (s *shell) variable(name string, length int) *syntax.Node {
	s.AddWord(name, s.at, s.at+length, false)
	if s.at += length; s.assigned[name] {
		return syntax.Make(syntax.Name, name)
	}
	return syntax.Make(syntax.Variable, name)
}

// braced reads ${NAME}, with any default.
func (s *shell) braced() *syntax.Node {
	start, name := s.at, syntax.Identifier(s.rest()[2:])
	value := s.variable(name, 2+len(name))
	s.at += len(s.rest()) - len(strings.TrimPrefix(s.rest(), ":"))
	operator := s.rest()[:min(1, len(s.rest()))]
	if operator != "}" {
		s.at += len(operator)
	}
	operand := s.expand("}\n")
	s.at = min(s.at+1, len(s.text))
	switch {
	case name == "":
		return syntax.Make(syntax.Other, "", operand)
	case operator == "=":
		s.assigned[name] = true
		return syntax.Make(syntax.Assign, "=", syntax.Make(syntax.Name, name), syntax.Make(syntax.Fallback, "", value, operand)).At(start, s.at)
	case operator == "-":
		return syntax.Make(syntax.Fallback, "", value, operand)
	case operator == "}" || operator == "?":
		return value
	}
	return syntax.Make(syntax.Other, operator, value, operand)
}
