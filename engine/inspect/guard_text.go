package inspect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// Applies is a quick test on one of a file's trimmed lines. It reports whether
// the line may put a handler behind a parent, an annotation or middleware.
func Applies(lines []string, at int) bool {
	line := lines[at]
	if strings.HasSuffix(line, ",") && !strings.ContainsAny(line, "=:{") { // an argument on a line of its own
		for _, above := range slices.Backward(lines[max(0, at-4):at]) {
			if strings.HasSuffix(above, "(") || strings.HasSuffix(above, "[") {
				return applies(above) || catalog.RouteRoleOf("", spell.Fold(unqualified(above))) != catalog.NoRoute
			}
		}
	}
	return applies(line)
}

func applies(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	if strings.HasPrefix(line, "@") || strings.HasPrefix(line, "[") || spell.Among(" include before_action prepend_before_action extends : ", first) {
		return true
	}
	return strings.Contains(" "+line, " class ") || slices.ContainsFunc(appliers[:], func(mark string) bool { return strings.Contains(line, mark) })
}

var appliers = [...]string{`("/`, `('/`, "(`/", `"GET /`, `"POST /`, `"PUT /`, `"PATCH /`, `"DELETE /`, ".use(", ".Use(", ".With(", "Depends(", "layer(", ".wrap(", "middleware("}

// Declares is a quick test on a source file's text. False means that it has no
// class or function with one of the folded names.
func Declares(text []byte, names map[string]bool) bool {
	return declares(text, func(name string) bool { return names[spell.Fold(name)] })
}

// DeclaresGuard is [Declares] for any function that is itself a guard.
func DeclaresGuard(text []byte) bool {
	return declares(text, func(name string) bool { return catalog.IsGuardCode(wordsOf(name)) })
}

func declares(text []byte, wanted func(name string) bool) bool {
	for _, keyword := range [...]string{"class ", "module ", "interface ", "trait ", "def ", "function ", "func ", "fun ", "fn ", "const ", "exports."} {
		for _, rest, found := bytes.Cut(text, []byte(keyword)); found; _, rest, found = bytes.Cut(rest, []byte(keyword)) {
			if wanted(declaredName(rest)) {
				return true
			}
		}
	}
	return false
}

// declaredName is the name that follows a keyword, less a Go method's receiver and any namespace.
func declaredName(text []byte) string {
	const longest = 200
	name := string(text[:min(len(text), longest)]) + " "
	if strings.HasPrefix(name, "(") {
		_, name, _ = strings.Cut(name, ") ")
	}
	name = strings.ReplaceAll(name, "::", ".")
	return unqualified(name[:max(0, strings.IndexAny(name, " \t\r\n(<:;={["))])
}
