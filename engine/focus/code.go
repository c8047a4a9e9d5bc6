package focus

import (
	"bytes"
	"slices"
)

// A commenting is how a language writes the comments that [Code] may drop.
type commenting struct {
	line   string
	blocks bool
	// exits are the ways back into code from a line of a string, or of markup,
	// that only looks like a comment. A comment that holds one is kept.
	exits []string
}

func commentingOf(language string) commenting {
	switch language {
	case "Go":
		return commenting{"//", true, []string{"`"}}
	case "Java":
		return commenting{"//", true, []string{`"""`, `\u`}}
	case "Kotlin":
		return commenting{"//", true, []string{`"""`, "$", "/*"}}
	case "JavaScript", "TypeScript":
		return commenting{"//", true, []string{"`", "{", "<", ">", "\u2028", "\u2029"}}
	case "Python":
		return commenting{"#", false, []string{`"""`, "'''", "{", "coding"}}
	case "C#", "Rust", "PHP", "C", "C++":
		return commenting{"//", false, []string{`"`, "'", "`", "{", "$", "?>", "/*", "\u0085", "\u2028", "\u2029"}}
	}
	return commenting{}
}

// Code returns a source file's text without the comments that have lines of
// their own, which are half of many files.
func Code(language string, text []byte) []byte {
	style := commentingOf(language)
	if style.line == "" {
		return text
	}
	code := make([]byte, 0, len(text))
	for blocks := style.blocks; len(text) > 0; {
		indent := indentOf(text)
		start, length := text[indent:], 0
		switch {
		case len(start) == 0 || start[0] != style.line[0] || continued(code):
		case bytes.HasPrefix(start, []byte(style.line)) && style.holdsNoCode(start[:lineLength(start)]):
			text = start[lineLength(start):]
			continue
		case blocks && bytes.HasPrefix(start, []byte("/*")) && !bytes.HasPrefix(start, []byte("/*/")): // which may close one
			comment, rest, closed := bytes.Cut(start[len("/*"):], []byte("*/"))
			if blocks = closed; closed && style.holdsNoCode(comment) {
				// An empty comment still closes one that began on an earlier line.
				code, text = append(append(code, text[:indent]...), "/**/"...), rest
				continue
			} else if closed {
				length = len(text) - len(rest)
			}
		}
		if length == 0 {
			length = lineLength(text)
		}
		code, text = append(code, text[:length]...), text[length:]
	}
	return bytes.Clone(code) // without the room that the comments took
}

func lineLength(text []byte) int {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return end + 1
	}
	return len(text)
}

func indentOf[Text string | []byte](line Text) (indent int) {
	for indent < len(line) && (line[indent] == ' ' || line[indent] == '\t') {
		indent++
	}
	return indent
}

// continued reports whether the last line of a text runs on into the next.
func continued(text []byte) bool {
	return bytes.HasSuffix(text, []byte("\\\n")) || bytes.HasSuffix(text, []byte("\\\r\n"))
}

// hasBareReturn reports a text in which a carriage return alone ends a line.
func hasBareReturn(text []byte) bool {
	return bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n"))
}

func (c commenting) holdsNoCode(comment []byte) bool {
	holds := func(part string) bool { return bytes.Contains(comment, []byte(part)) }
	return !hasBareReturn(comment) && !holds("*/") && !slices.ContainsFunc(c.exits, holds)
}
