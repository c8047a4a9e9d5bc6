package catalog

import (
	"bytes"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// ShowsAddress reports a text with a URL, a host and port, or a connection string in it.
func ShowsAddress(text string) bool {
	written := []byte(text)
	for at := range written {
		if showsAddressAt(written, at) {
			return true
		}
	}
	return false
}

func showsAddressAt(text []byte, i int) bool {
	if i == 0 || i+2 >= len(text) {
		return false
	}
	switch text[i] {
	case ':':
		return text[i+1] == '/' && text[i+2] == '/' || inWord(text[i-1]) && text[i+1]-'1' < 9 && text[i+2]-'0' < 10 && endsInName(text[:i])
	case '/':
		return text[i-1] == '}' && spell.IsLower(text[i+1])
	case '=':
		return inWord(text[i+1]) && (hasSuffixFold(text[:i], "host") || hasSuffixFold(text[:i], "server"))
	}
	return false
}

// addsPathAt reports a slash in code that begins a path which is added to something.
func addsPathAt(code []byte, i int) bool {
	before := code[max(0, i-80):i]
	if rest := bytes.TrimRight(before, "\"'`"); len(rest) == len(before)-1 {
		rest = bytes.TrimRight(bytes.TrimRight(rest, "fr$@"), " \t\r\n") // the quote may have a prefix
		return bytes.HasSuffix(rest, []byte("+")) || bytes.HasSuffix(rest, []byte(".")) || bytes.HasSuffix(rest, []byte("+="))
	}
	rest := bytes.TrimRightFunc(before, func(c rune) bool { return c < 0x80 && inWord(byte(c)) })
	return bytes.HasSuffix(rest, []byte("$")) || bytes.HasSuffix(before, []byte("}")) || bytes.HasSuffix(before, []byte("%s"))
}

// endsInName tells orders:8080 from a time of day.
func endsInName(text []byte) bool {
	rest := bytes.TrimRight(text, "0123456789")
	return len(rest) > 0 && (spell.IsLower(rest[len(rest)-1]) || rest[len(rest)-1] == '.' || rest[len(rest)-1] == '-')
}

// IsLabel reports a text that could be part of a host's name, such as eu-west-1.
func IsLabel(text string) bool {
	const longestLabel = 63
	return text != "" && len(text) <= longestLabel && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}

// LabelIn returns the label or the port that a line of code gives to a name, or "".
func LabelIn(line []byte) string {
	open := bytes.IndexAny(line, "\"'`")
	if open < 0 || !bytes.ContainsAny(line[:open], "=:") {
		return portIn(line)
	}
	if label, _, _ := bytes.Cut(line[open+1:], line[open:open+1]); IsLabel(string(label)) {
		return string(label)
	}
	return ""
}

func portIn(line []byte) string {
	at := bytes.LastIndexAny(line, "=:")
	value := bytes.TrimLeft(line[at+1:], " ")
	if digits := len(value) - len(bytes.TrimLeft(value, "0123456789")); at > 0 && digits > 1 {
		for _, name := range spell.Identifiers(line[:at]) {
			if NamesPort(string(name)) {
				return string(value[:digits])
			}
		}
	}
	return ""
}
