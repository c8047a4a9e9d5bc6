package manifest

import "strings"

// A word is one word of a command line, and the offset at which it starts.
type word struct {
	text   string
	offset int
}

// shellWords splits a command as a shell does, with ; & and | as words of
// their own. References to variables stay as they are.
func shellWords(command string) []word {
	var words []word
	for i := 0; i < len(command); {
		switch c := command[i]; {
		case isSpace(c) || c == '\\' && strings.HasPrefix(command[i+1:], "\n"):
			i++
		case c == ';' || c == '&' || c == '|':
			words = append(words, word{";", i})
			i++
		default:
			text, end := shellWord(command, i)
			words = append(words, word{text, i})
			i = end
		}
	}
	return words
}

func shellWord(command string, i int) (string, int) {
	var text strings.Builder
	var quote byte
	for ; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(command):
			if i++; command[i] != '\n' {
				text.WriteByte(command[i])
			}
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (isSpace(c) || endsCommand(command[i:])):
			return text.String(), i
		default:
			text.WriteByte(c)
		}
	}
	return text.String(), i
}

// endsCommand tells "a; b" and "a&&b" from the ; and & inside an address.
func endsCommand(rest string) bool {
	return rest == ";" || hasAnyPrefix(rest, "; ", ";\n", "&&", "||")
}
