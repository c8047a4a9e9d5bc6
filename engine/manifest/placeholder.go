package manifest

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// A dialect is a way of writing references inside a value.
type dialect uint8

const (
	// inSettings has ${key:default}, ${NAME:-default} and Symfony's %env(NAME)%.
	inSettings dialect = iota
	// inShell has $NAME and ${NAME:-default}.
	inShell
	// inCompose is the shell's, filled in by compose; $$ leaves one for the program.
	inCompose
	// inPod adds Kubernetes' $(NAME) to the shell's.
	inPod
)

// maxReferenceDepth bounds defaults within defaults.
const maxReferenceDepth = 16

// interpolate reads the references in a text.
func interpolate(text string, d dialect, depth int) summary.Value {
	if depth > maxReferenceDepth {
		return pastLimit()
	}
	var parts []summary.Value
	start := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '$' && text[i] != '%' {
			continue
		}
		if value, length := reference(text[i:], d, depth); length > 0 {
			parts = append(parts, literal(text[start:i]), value)
			start = i + length
			i = start - 1
		}
	}
	if start == 0 {
		return literal(text)
	}
	return concat(append(parts, literal(text[start:]))...)
}

// reference reads the reference that s starts with. Its length is zero if
// there is none.
func reference(s string, d dialect, depth int) (summary.Value, int) {
	switch {
	case strings.HasPrefix(s, "${"):
		end := closingBrace(s)
		if end == len(s) {
			return literal(s), end
		}
		return braced(s[2:end], d, depth), end + 1
	case d == inSettings && strings.HasPrefix(s, "%env("):
		end := endOf(s, 0, ")%")
		processors := strings.TrimSuffix(s[len("%env("):end], ")%")
		return variable(processors[strings.LastIndexByte(processors, ':')+1:]), end
	case s[0] != '$':
		return summary.Value{}, 0
	case d == inCompose && strings.HasPrefix(s, "$$") && !strings.HasPrefix(s, "$$$"):
		if value, length := reference(s[1:], inShell, depth); length > 0 {
			return value, length + 1
		}
		return literal("$"), 2
	case d == inPod && strings.HasPrefix(s, "$("):
		if name := leadingName(s[2:]); strings.HasPrefix(s[2+len(name):], ")") {
			return variable(name), len(name) + 3
		}
	}
	if name := leadingName(s[1:]); name != "" && name[0] > '9' && (d != inSettings || isVariableName(name)) {
		return named(name, d), len(name) + 1
	}
	return summary.Value{}, 0
}

// closingBrace finds the brace that closes the first, or the end of s.
func closingBrace(s string) int {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(s)
}

// braced reads what stands between ${ and }.
func braced(inner string, d dialect, depth int) summary.Value {
	if d == inSettings {
		inner = strings.TrimPrefix(strings.TrimPrefix(inner, "?"), "env:")
	}
	name := leadingName(inner)
	if key, _, _ := strings.Cut(inner, ":"); d == inSettings || strings.HasPrefix(inner[len(name):], ".") {
		name, d = key, inSettings
	}
	ref, rest := named(strings.TrimSpace(name), d), inner[len(name):]
	switch operator := strings.TrimPrefix(rest, ":"); {
	case rest == "" || strings.HasPrefix(operator, "?"):
		return ref
	case hasAnyPrefix(operator, "-", "="):
		return fallback(ref, interpolate(operator[1:], d, depth+1))
	case strings.HasPrefix(operator, "+"):
		return oneOf(interpolate(operator[1:], d, depth+1), literal(""))
	case rest[0] == ':' && !strings.HasPrefix(operator, "#{"):
		return fallback(ref, interpolate(operator, d, depth+1))
	case rest[0] == ':':
		return ref
	}
	return summary.Value{}
}

func named(name string, d dialect) summary.Value {
	switch d {
	case inSettings:
		return summary.Value{Kind: summary.Property, Text: name}
	case inCompose:
		return symbol(name)
	}
	return variable(name)
}
