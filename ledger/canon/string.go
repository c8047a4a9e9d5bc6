package canon

import (
	"fmt"
	"unicode/utf8"
)

// AppendString appends s, escaped, as a JSON string (RFC 8785, section 3.2.2.2).
func AppendString(out []byte, s string) []byte {
	plain := 0
	for plain < len(s) && isPlain(s[plain]) {
		plain++
	}
	out = append(append(out, '"'), s[:plain]...)
	if plain < len(s) {
		out = appendEscaped(out, Escape(s[plain:]))
	}
	return append(out, '"')
}

func isPlain(c byte) bool { return ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' }

func appendEscaped(out []byte, s string) []byte {
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c >= ' ':
			out = append(out, c)
		case '\b' <= c && c <= '\r' && c != '\v':
			out = append(out, '\\', "btn-fr"[c-'\b'])
		default:
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return out
}

func appendKey(out []byte, name string) []byte { return append(AppendString(out, name), ':') }
