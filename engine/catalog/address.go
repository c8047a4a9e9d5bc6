package catalog

import (
	"bytes"
	"iter"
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

// Holders yields the names that a line gives the value which has the byte at an offset.
func Holders(code []byte, at int) iter.Seq[[]byte] {
	const longestLead = 200
	before := code[max(0, at-longestLead):at]
	operator := max(0, bytes.LastIndexAny(before, "=:"))
	if bytes.ContainsRune(bytes.TrimLeft(before[operator:], "=:( \t\r\n"), '\n') {
		operator = 0
	}
	line := before[bytes.LastIndexByte(before[:operator], '\n')+1 : operator]
	return func(yield func([]byte) bool) {
		for start, name := range spell.Identifiers(line) {
			if !bytes.HasPrefix(line[start+len(name):], []byte("(")) && !yield(name) {
				return
			}
		}
	}
}

// IsLabel reports a text that could choose an address: part of a host's name,
// such as eu-west-1, or the name of a variable.
func IsLabel(text string) bool {
	const longestLabel = 63
	return text != "" && len(text) <= longestLabel &&
		(strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-.") == "" || NamesVariable(text+"_"))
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
