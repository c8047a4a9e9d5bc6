package mask

import "strings"

var (
	// commandWord is a comment, an operator, or one word with its quotes.
	commandWord = lazy(`(?s)#[^\n]*|\\\n|[\n|;&]|(?:"(?:\\.|[^"\\])*(?:"|$)|'[^']*(?:'|$)|\\[^\n]|[^\s|;&"'\\])+`)
	assignment  = lazy(`^(?:\$(?:env:)?)?[A-Za-z_]\w*=`)
	program     = lazy(`^(?:[\w./-]*/)?(?:[a-z][a-z_.-]*\d?|[A-Z][a-z]+-[A-Za-z]+|[A-Z]{3,11})$`)
)

// commands masks a shell script or a Dockerfile: programs, flags and the names
// of variables are shown, and every argument is a value.
func (c *cover) commands(s span) {
	expectsProgram, inHeredoc, done := true, false, s.start
	for _, at := range commandWord().FindAllStringIndex(c.at(s), -1) {
		word := span{s.start + at[0], s.start + at[1]}
		switch text := c.at(word); {
		case text == "\\\n" || word.start < done:
		case strings.HasPrefix(text, `["`): // a Dockerfile's list of arguments
			done = c.until(span{word.start, s.end}, "\n")
			c.flow(span{word.start, done})
		case text == "\n", text == "|", text == ";", text == "&":
			expectsProgram = !inHeredoc && (text == "\n" || c.standsApart(word))
		case text[0] == '#':
			c.comment(word)
		case expectsProgram && assignment().MatchString(text):
			name := assignment().FindString(text)
			c.scalar(span{word.start + len(name), word.end}, name)
		case expectsProgram && program().MatchString(text):
			expectsProgram = precedesCommand(text)
		default:
			c.scalar(word, "")
			expectsProgram, inHeredoc = false, inHeredoc || strings.HasPrefix(text, "<<")
		}
	}
}

// standsApart tells an operator from a character in a value that lacks its quotes.
func (c *cover) standsApart(operator span) bool { return strings.HasPrefix(c.text[operator.end:], " ") }

// precedesCommand reports a word that is followed by a program or an assignment.
func precedesCommand(word string) bool {
	switch strings.ToLower(word) {
	case "run", "cmd", "entrypoint", "env", "arg", "export", "local", "readonly", "set", "sudo", "exec", "time", "nohup",
		"if", "then", "else", "do", "while", "until":
		return true
	}
	return false
}
