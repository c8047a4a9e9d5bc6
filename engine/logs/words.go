package logs

import (
	"github.com/plumbgate/plumbgate/engine/spell"
)

// wordsOf splits at digits too, since ssn2 and last4 are spelled so.
func wordsOf(name string) []string { return spell.WordsAndNumbers(name) }

func lastWord(name string) string { return spell.Last(wordsOf(name)) }
