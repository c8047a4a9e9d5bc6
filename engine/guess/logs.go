package guess

import "github.com/plumbgate/plumbgate/engine/spell"

// NamesLogHelper reports a function such as log_event, whose body is not in the project.
func NamesLogHelper(name string) bool {
	words := spell.WordsAndNumbers(name)
	if len(words) < 2 || words[0] != "log" {
		return false
	}
	return !spell.Among(" in out on off user level file path dir ", words[1]) && !spell.IsDigit(words[1][0])
}
