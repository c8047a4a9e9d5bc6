package bench

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// An edit is one kind of small change.
type edit struct {
	// branch starts the names of its branches, and does says what it does to the files.
	branch, does string
	// apply returns the nth of a change's files, before and after.
	apply func(s source, n int) (before, after []byte)
}

var edits = []edit{
	{"grow", "each gain a small function", func(s source, _ int) ([]byte, []byte) { return s.text, s.with(plainFunctions) }},
	{"call", "each gain one, of which one calls another node", func(s source, n int) ([]byte, []byte) {
		if n == 0 {
			return s.text, s.with(callingFunctions)
		}
		return s.text, s.with(plainFunctions)
	}},
	{"edit", "each regain a paragraph of their own code", func(s source, _ int) ([]byte, []byte) { return s.withoutAParagraph(), s.text }},
}

var plainFunctions = map[string]string{
	".go":   "func doubled(n int) int {\n\treturn 2 * n\n}\n",
	".py":   "def doubled(n):\n    return 2 * n\n",
	".js":   "function doubled(n) {\n  return 2 * n\n}\n",
	".java": "    static int doubled(int n) {\n        return 2 * n;\n    }\n",
}

// callingFunctions call a node that is declared, and that none of the edited nodes may call.
var callingFunctions = map[string]string{
	".go":   "func rates() {\n\thttp.Get(\"http://service-19/rates\")\n}\n",
	".py":   "def rates():\n    requests.get(\"http://service-19/rates\")\n",
	".js":   "function rates() {\n  globalThis.fetch('http://service-19/rates')\n}\n",
	".java": "    static void rates(RestTemplate web) {\n        web.getForObject(\"http://service-19/rates\", String.class);\n    }\n",
}

// with is the file with one more function at its end.
func (s source) with(functions map[string]string) []byte {
	at := len(s.text)
	if end := bytes.LastIndex(s.text, []byte("\n}")); path.Ext(s.name) == ".java" && end >= 0 {
		at = end + 1
	}
	return slices.Concat(s.text[:at], []byte("\n"+functions[path.Ext(s.name)]), s.text[at:])
}

// withoutAParagraph is the file as it might have been before an edit: it lacks
// the paragraph in its middle.
func (s source) withoutAParagraph() []byte {
	paragraphs := strings.SplitAfter(string(s.text), "\n\n")
	for step := range paragraphs {
		at := (len(paragraphs)/2 + step) % len(paragraphs)
		if standsAlone(paragraphs[at]) && at > 0 {
			return []byte(strings.Join(slices.Delete(paragraphs, at, at+1), ""))
		}
	}
	return s.text[:len(s.text)-1]
}

// standsAlone reports whether a paragraph is code that can go without breaking the syntax around it.
func standsAlone(text string) bool {
	balanced := func(open, shut string) bool { return strings.Count(text, open) == strings.Count(text, shut) }
	return strings.Contains(text, "(") && balanced("{", "}") && balanced("(", ")") && balanced("/*", "*/") &&
		strings.Count(text, `"""`)%2 == 0 && strings.Count(text, "`")%2 == 0 && !strings.HasSuffix(strings.TrimSpace(text), ":")
}
