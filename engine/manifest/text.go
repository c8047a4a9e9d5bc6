package manifest

import "strings"

// endOfString returns the offset after the string that opens at start, or the
// end of the line if it is not closed.
func endOfString(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[start]:
			return i + 1
		}
	}
	return len(text)
}

// blankComments turns // and /* */ comments into spaces, keeping line breaks.
func blankComments(text, quotes string) string {
	out := []byte(text)
	for i := 0; i < len(text); {
		switch {
		case strings.IndexByte(quotes, text[i]) >= 0:
			i = endOfString(text, i)
		case strings.HasPrefix(text[i:], "//"):
			i = blank(out, i, endOf(text, i, "\n"))
		case strings.HasPrefix(text[i:], "/*"):
			i = blank(out, i, endOf(text, i+2, "*/"))
		default:
			i++
		}
	}
	return string(out)
}

func blank(text []byte, start, end int) int {
	for i := start; i < end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
	return end
}

// endOf returns the offset after the next closer, or the end of the text.
func endOf(text string, start int, closer string) int {
	if i := strings.Index(text[start:], closer); i >= 0 {
		return start + i + len(closer)
	}
	return len(text)
}

// cutComment drops a # comment that stands outside quotes and starts a word.
func cutComment(line string) string {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"' || c == '\'':
			i = endOfString(line, i) - 1
		case c == '#' && (i == 0 || isSpace(line[i-1])):
			return strings.TrimSpace(line[:i])
		}
	}
	return line
}

// unquote removes one pair of quotes.
func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

// quoted returns the contents of the strings in a line of code.
func quoted(line string) []string {
	var found []string
	for i := 0; i < len(line); i++ {
		if line[i] == '"' || line[i] == '\'' {
			end := endOfString(line, i)
			found = append(found, unquote(line[i:end]))
			i = end - 1
		}
	}
	return found
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// leadingName returns the identifier that s starts with.
func leadingName(s string) string {
	for i := range len(s) {
		if !isNameByte(s[i]) {
			return s[:i]
		}
	}
	return s
}

// isVariableName reports whether a key is spelled as variables are: DB_HOST.
func isVariableName(key string) bool {
	return len(key) > 1 && key[0] >= 'A' && key[0] <= 'Z' && leadingName(key) == key &&
		(key == strings.ToUpper(key) || strings.Contains(key, "__"))
}
