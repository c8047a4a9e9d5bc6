package taint

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// How the name of a field is spelled inside other names.
const (
	// forms may follow a field's name and still mean its value: ssn_value.
	forms = " value values val str string text raw plain plaintext digits number num no list input formatted full bytes param normalized normalised or as null none empty "
	// questions make a name a statement about the field: has_tax_id.
	questions = " has have had is are was should needs need requires require required valid validate validated verify check exists contains " +
		"include includes show hide use missing no without by for err error count num max min same " +
		"set update save change delete remove clear handle on send sends sending sent resend resent notify status enable enabled disable allow allowed can must will did via "
	// disguises make a name something that stands in for the field: masked_ssn.
	disguises = " mask masked redact redacted hash hashed encrypt encrypted tokenized tokenised obfuscated anonymized anonymised truncated last "
	// otherTokens make a token a position, a signal, a piece of syntax or a count of
	// a model's input. None of those is a credential.
	otherTokens = " page paging pagination continuation cursor next prev previous sync resume cancel cancellation stopping abort change " +
		"lock fencing idempotency injection lexer parser input output prompt completion total reasoning thought thoughts thinking cached estimated first per " +
		"eos bos pad unk sep cls special design syntax mio antlr logos macro "
	// references are the names of fields that end as a credential's does, and only point to something.
	references = " clientrequesttoken pullsecret existingsecret "
)

// A field is one that a control classifies.
type field struct {
	name string
	// folded is its last name: "number" for card.number.
	folded string
	// owner is the folded name before that, if any.
	owner string
}

func newField(name string) field {
	parts := strings.Split(name, ".")
	f := field{name: name, folded: spell.Fold(parts[len(parts)-1])}
	if len(parts) > 1 {
		f.owner = spell.Fold(parts[len(parts)-2])
	}
	return f
}

// namedBy reports whether a name, in words, stands for the field's value.
func (f field) namedBy(words []string) bool {
	want := f.owner + f.folded
	for end := len(words); end > 0; end-- {
		spelled := ""
		for start := end - 1; start >= 0 && len(spelled) <= len(want); start-- {
			if spelled = words[start] + spelled; spelled == want || strings.TrimSuffix(spelled, "s") == want {
				return !isReference(words[:start], want) && !slices.ContainsFunc(words[:start], f.isDeniedBy)
			}
		}
		if word := words[end-1]; !spell.Among(forms, word) && !isOneDigit(word) {
			break
		}
	}
	return false
}

// isReference reports whether a field's name, with the last few of the words before it, is one of the references.
func isReference(before []string, name string) bool {
	for _, word := range slices.Backward(before) {
		if name = word + name; spell.Among(references, name) {
			return true
		}
	}
	return false
}

// isDeniedBy reports a word that, before the field's name, makes it something else.
func (f field) isDeniedBy(word string) bool {
	return spell.Among(questions, word) || spell.Among(disguises, word) || f.folded == "token" && spell.Among(otherTokens, word)
}

// isOtherToken reports a name such as nextPageToken or CancellationToken.
func isOtherToken(name string) bool { return lastWord(name) == "token" && hasWord(otherTokens, name) }

func isOneDigit(word string) bool { return len(word) == 1 && spell.IsDigit(word[0]) }

// wordsOf splits at digits too, since ssn2 and last4 are spelled so.
func wordsOf(name string) []string { return spell.WordsAndNumbers(name) }

func lastWord(name string) string { return spell.Last(wordsOf(name)) }

func hasWord(list, name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return spell.Among(list, word) })
}
