package address

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// Shows reports a text with a URL, a host and port, or a connection string in it.
func Shows(text string) bool {
	for i := 1; i+2 < len(text); i++ {
		before, after := text[:i], text[i+1:]
		switch text[i] {
		case ':':
			if strings.HasPrefix(after, "//") || after[0] != '0' && spell.IsDigit(after[0]) && spell.IsDigit(after[1]) && endsInName(before) {
				return true
			}
		case '/':
			if text[i-1] == '}' && spell.IsLower(after[0]) {
				return true
			}
		case '=':
			key := strings.ToLower(before[max(0, i-len("server")):])
			if spell.InIdentifier(after[0]) && (strings.HasSuffix(key, "host") || key == "server") {
				return true
			}
		}
	}
	return false
}

// endsInName tells orders:8080 from a time of day.
func endsInName(text string) bool {
	name := strings.TrimRight(text, "0123456789")
	if name == "" || !spell.InIdentifier(text[len(text)-1]) {
		return false
	}
	last := name[len(name)-1]
	return spell.IsLower(last) || last == '.' || last == '-'
}
