package lang

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/engine/lang/tokens"
)

// legible is src without the bytes that could hide code from a reader while a
// compiler still sees it. Every offset stays as it was.
func legible(src []byte, dialect tokens.Dialect) string {
	if dialect == tokens.Java {
		src = unescapeLineEnds(src)
	} else if dialect == tokens.CSharp && bytes.ContainsAny(src, "\u0085\u2028\u2029") {
		src = []byte(strings.NewReplacer("\u0085", "\n ", "\u2028", "\n  ", "\u2029", "\n  ").Replace(string(src)))
	}
	if utf8.Valid(src) && bytes.IndexByte(src, 0) < 0 && bytes.Count(src, []byte("\r")) == bytes.Count(src, []byte("\r\n")) {
		return string(src)
	}
	clean := bytes.Clone(src)
	for at := 0; at < len(clean); {
		c, size := utf8.DecodeRune(clean[at:])
		switch {
		case c == 0:
			clean[at] = ' '
		case c == '\r' && !bytes.HasPrefix(clean[at:], []byte("\r\n")):
			clean[at] = '\n'
		case c == utf8.RuneError && size == 1:
			clean[at] = '_'
		}
		at += size
	}
	return string(clean)
}

// unescapeLineEnds ends a comment at \u000a, as Java does.
func unescapeLineEnds(src []byte) []byte {
	if !bytes.Contains(src, []byte(`u000`)) {
		return src
	}
	const end = "\n     "
	return []byte(strings.NewReplacer(`\\`, `\\`, `\u000a`, end, `\u000A`, end, `\u000d`, end, `\u000D`, end).Replace(string(src)))
}

// disguised says why a source file's bytes are not the code that a compiler gets.
func disguised(src []byte, dialect tokens.Dialect) error {
	opening := src[:min(len(src), 512)]
	switch {
	case bytes.HasPrefix(src, []byte("version https://git-lfs.")):
		return errors.New("it is a pointer to code that is stored in Git LFS")
	case bytes.Count(opening, []byte{0}) > max(4, len(opening)/4):
		return errors.New("it is not UTF-8, and has no byte order mark to say what it is")
	case dialect == tokens.Python && bytes.Contains(opening, []byte("coding")) && escapingCodec().Match(opening):
		return errors.New("it declares an encoding in which comments can hold code")
	case (dialect == tokens.Java || dialect == tokens.CSharp || dialect == tokens.JavaScript) && escapesLetter(src) && escapedName().Match(src):
		return errors.New("it spells a name with a Unicode escape")
	}
	return nil
}

// escapesLetter is a quick test for a Unicode escape in the range of the ASCII letters.
func escapesLetter(src []byte) bool {
	for found := true; found; {
		if _, src, found = bytes.Cut(src, []byte(`\u00`)); len(src) > 0 && '4' <= src[0] && src[0] <= '7' {
			return true
		}
	}
	return false
}

var (
	escapingCodec = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\A(?:.*\n)?[ \t]*#.*coding[:=][ \t]*(?:u(?:tf)?[-_]?7|\S*escape)`)
	})
	// escapedName finds an escaped ASCII letter in the name of a member, outside the line's strings.
	escapedName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:[^"'/*\n]|"[^"\n]*"|'[^'\n]*')*\.\w*\\u00(?:[46][1-9a-fA-F]|[57][0-9aA])`)
	})
)
