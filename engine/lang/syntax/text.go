package syntax

import (
	"strconv"
	"strings"
	"unicode"
)

// Unescape undoes the backslash escapes that the languages share. One that
// none of them knows, as in a pattern's \d, stays as written.
func Unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			if out.Len() == 0 {
				return text
			}
			return out.String() + text
		}
		meaning, length := escape(after)
		out.WriteString(before)
		out.WriteString(meaning)
		text = after[length:]
	}
}

// escape reads what follows a backslash, and says how long it is.
func escape(text string) (meaning string, length int) {
	switch c := text[0]; {
	case c == '\n':
		return "", 1
	case c == 'n' || c == 't' || c == 'r':
		at := strings.IndexByte("ntr", c)
		return "\n\t\r"[at : at+1], 1
	case strings.HasPrefix(text, "u{"):
		return codePoint(text, 2, 6, 16, "}")
	case c == 'u':
		return codePoint(text, 1, 4, 16, "")
	case c == 'U':
		return codePoint(text, 1, 8, 16, "")
	case c == 'x':
		return codePoint(text, 1, 2, 16, "")
	case '0' <= c && c <= '7':
		return codePoint(text, 0, 3, 8, "")
	case c < unicode.MaxASCII && !unicode.IsLetter(rune(c)):
		return text[:1], 1
	}
	return `\`, 0
}

func codePoint(text string, from, digits, base int, closer string) (meaning string, length int) {
	for end := min(from+digits, len(text)); end > from; end-- {
		point, err := strconv.ParseUint(text[from:end], base, 31)
		if err == nil && strings.HasPrefix(text[end:], closer) {
			return string(rune(point)), end + len(closer)
		}
	}
	return `\`, 0
}

// Text is the value of a string's source, whatever the file's line ends.
func Text(source string, raw bool) string {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	if raw {
		return source
	}
	return Unescape(source)
}

// SplitType separates a type as written into its dotted name and those of its
// arguments: "&mut a::B<C, D>" is a.B of C and D.
func SplitType(written string) (name string, args []string) {
	written = strings.TrimLeft(written, ": \t\r\n*&?[].-><\\")
	end := strings.IndexAny(written, "<[(|{")
	if end < 0 {
		return typeName(written), nil
	}
	if written[end] == '<' || written[end] == '[' {
		args = TypeArguments(written[end:])
	}
	if _, value, isClosed := strings.Cut(written, "]"); isClosed && written[:end] == "map" { // Go's map[K]V
		if name, _ := SplitType(value); name != "" {
			args = append(args, name)
		}
	}
	return typeName(written[:end]), args
}

// TypeArguments lists the names in "<A, B<C>>" or "[A, B[C]]": A, B and C.
func TypeArguments(written string) (args []string) {
	depth, start := 0, 1
	for i, c := range []byte(written) {
		opens, closes := strings.IndexByte("<[({", c) >= 0, strings.IndexByte(">])}", c) >= 0
		if depth > 0 && (opens || closes || c == ',') {
			first, _, _ := strings.Cut(written[start:i], "|") // of User | null
			if name := typeName(first); name != "" {
				args = append(args, name)
			}
		}
		if opens {
			depth++
		} else if closes {
			depth--
		}
		if depth == 0 {
			break
		}
		if opens || closes || c == ',' {
			start = i + 1
		}
	}
	return args
}

// typeName drops the modifiers and marks around a type's name.
func typeName(written string) string {
	written = strings.TrimRight(written, " \t\r\n?*&!.:")
	written = strings.TrimLeft(written[strings.LastIndexAny(written, " \t\n*&?")+1:], `\:`)
	if written == "var" || written == "auto" {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(written, "::", "."), `\`, ".")
}

// Path is the node for a type or a qualified name, as written.
func Path(written string) *Node {
	name, _ := SplitType(written)
	var n *Node
	for part := range strings.SplitSeq(name, ".") {
		if n == nil {
			n = Make(Symbol, part)
		} else {
			n = Make(Member, part, n)
		}
	}
	return n
}

// Construct makes a value of a type as written.
func Construct(written string, args []*Node) *Node {
	n := Make(New, "", append([]*Node{Path(written)}, args...)...)
	if at := strings.IndexAny(written, "<["); at > 0 {
		n.Text = written[at:]
	}
	return n
}

// ImportPath imports the last part of a qualified name, which may be "*".
func ImportPath(path, separator, as string) *Node {
	path = strings.TrimPrefix(strings.Join(strings.Fields(path), ""), separator)
	module, name := path, ""
	if at := strings.LastIndex(path, separator); at >= 0 {
		module, name = path[:at], path[at+len(separator):]
	}
	if as == "" && name != "*" {
		as = strings.TrimPrefix(path, module+separator)
	}
	return ImportOf(module, name, as)
}

// Unbrace undoes the doubling of braces in a string that interpolates with them.
func Unbrace(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
}

// Identifier is the name with which text begins, if it does.
func Identifier(text string) string {
	for i, c := range text {
		if c != '_' && !unicode.IsLetter(c) && (i == 0 || !unicode.IsDigit(c)) {
			return text[:i]
		}
	}
	return text
}

// SingleQuoted is the value of a string that escapes only quotes and backslashes.
func SingleQuoted(source string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Text(source, true), `\'`, `'`), `\\`, `\`)
}

// HeredocText narrows a heredoc's body to leave out the space around it.
func HeredocText(text string, start, end int) (from, to int) {
	body := text[start:max(start, end)]
	from = start + len(body) - len(strings.TrimLeft(body, " \t\r\n"))
	return from, from + len(strings.TrimRight(text[from:start+len(body)], " \t\r\n"))
}

// Indentation is the width of the space that starts the line in which an
// offset lies. It looks back no further than any likely indentation.
func Indentation(text string, offset int) int {
	before := text[max(0, offset-512):offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}
