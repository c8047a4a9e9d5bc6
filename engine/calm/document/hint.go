package document

import (
	"bytes"
	"fmt"
	"regexp"
)

// commonMistakes are what most often keeps a hand-written file from parsing, and
// what the parsers' own messages do not name.
var commonMistakes = []struct {
	// language is "YAML" or "JSON", or empty for both.
	language string
	pattern  string
	advice   string
}{
	{"", "(?m)^\\s*```", "remove the Markdown fence (```) around the text"},
	{"", `(?m)^\s*(//|/\*)`, "remove the comment: JSON has none, and YAML's start with #"},
	{"JSON", `,\s*[\]}]`, "remove the comma before the closing bracket"},
	{"YAML", `(?m)^ *\t`, "indent with spaces, not tabs"},
	{"", `(?m)(^[ -]*|:)\x{00A0}`, "replace the no-break space (U+00A0) with a plain one"},
	{"YAML", `(?m)(^ *- +|: +|[\[{,] *)[@*!]`, "put quotes around a value that starts with @, * or !"},
	{"JSON", `[\x{201C}\x{201D}]`, "replace the curly quotes with straight ones"},
}

// syntaxError adds to a parser's message the first common mistake that the text has, with its line.
func syntaxError(language string, data []byte, line int, cause string) *Error {
	fault := &Error{line, "not valid " + language + ": " + cause}
	for _, mistake := range commonMistakes {
		if mistake.language != "" && mistake.language != language {
			continue
		}
		// Compiled here, since only a broken file needs them and the client must start quickly.
		if at := regexp.MustCompile(mistake.pattern).FindIndex(data); at != nil {
			fault.Cause += fmt.Sprintf("; on line %d, %s", 1+bytes.Count(data[:at[1]-1], []byte("\n")), mistake.advice)
			break
		}
	}
	return fault
}
