package inspect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
)

// Applies is a quick test on one of a file's trimmed lines. It reports whether
// the line may put a handler behind a parent, an annotation or middleware.
func Applies(lines []string, at int) bool {
	line := lines[at]
	if strings.HasSuffix(line, ",") && !strings.ContainsAny(line, "=:{") { // an argument on a line of its own
		for _, above := range slices.Backward(lines[max(0, at-4):at]) {
			if strings.HasSuffix(above, "(") || strings.HasSuffix(above, "[") {
				return applies(above) || catalog.RouteRoleOf("", fold(unqualified(above))) != catalog.NoRoute
			}
		}
	}
	return applies(line)
}

func applies(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	if strings.HasPrefix(line, "@") || strings.HasPrefix(line, "[") || among(" include before_action prepend_before_action extends : ", first) {
		return true
	}
	return strings.Contains(" "+line, " class ") || slices.ContainsFunc(appliers[:], func(mark string) bool { return strings.Contains(line, mark) })
}

var appliers = [...]string{`("/`, `('/`, "(`/", `"GET /`, `"POST /`, `"PUT /`, `"PATCH /`, `"DELETE /`, ".use(", ".Use(", ".With(", "Depends(", "layer(", ".wrap(", "middleware("}

// Declares is a quick test on a source file's text. False means that it has no
// class or function with one of the folded names.
func Declares(text []byte, names map[string]bool) bool {
	for line := range bytes.Lines(text) {
		if slices.ContainsFunc(declared(line), func(name string) bool { return names[fold(unqualified(name))] }) {
			return true
		}
	}
	return false
}

// declared returns the names that follow a line's declaring keywords.
func declared(line []byte) (names []string) {
	if method, ok := bytes.CutPrefix(line, []byte("func (")); ok {
		_, rest, _ := bytes.Cut(method, []byte(") "))
		line = append([]byte("func "), rest...)
	}
	for _, keyword := range [...]string{"class ", "module ", "interface ", "trait ", "def ", "function ", "func ", "fun ", "fn ", "const ", "exports."} {
		if _, rest, found := bytes.Cut(line, []byte(keyword)); found {
			name := strings.ReplaceAll(string(rest), "::", ".") + " "
			names = append(names, name[:strings.IndexAny(name, " \t\r\n(<:;={[")])
		}
	}
	return names
}
