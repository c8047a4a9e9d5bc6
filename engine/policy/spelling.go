package policy

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// plainKey folds a key, and the words that authors use for forbidden and allowed.
func plainKey(key string) string {
	key = document.Fold(key)
	for _, word := range []string{"banned", "denied", "disallowed", "prohibited", "blocked"} {
		if rest, ok := strings.CutPrefix(key, word); ok {
			return "forbidden" + rest
		}
	}
	for _, word := range []string{"approved", "permitted"} {
		if rest, ok := strings.CutPrefix(key, word); ok {
			return "allowed" + rest
		}
	}
	return key
}

// plainSpelling makes one of the spellings that are read alike.
func plainSpelling() document.Spelling {
	folded := map[string]string{} // a document repeats a few keys many times
	return func(key, text string) (string, string) {
		plain, known := folded[key]
		if !known {
			plain = strings.TrimPrefix(plainKey(key), "control")
			folded[key] = plain
		}
		if plain == "protocol" {
			text = strings.ToLower(text)
		}
		return plain, text
	}
}

// withoutProse is for a document whose descriptions are only for people.
func withoutProse(plain document.Spelling) document.Spelling {
	return func(key, text string) (string, string) { return plain(key, when(key != "description", text)) }
}

// nearest returns the known word that a written one is probably a misspelling of.
func nearest(written string, known []string) (string, bool) {
	best, bestDistance, written := "", 3, document.Fold(written)
	for _, word := range known {
		allowed := min(len(word)/4+1, 3)
		if d := distance(written, document.Fold(word), 3); d < min(bestDistance, max(allowed, 2)) {
			best, bestDistance = word, d
		}
	}
	return best, best != ""
}

// suggestion is a hint to end a message with, or nothing.
func suggestion(written string, known []string) string {
	if word, ok := nearest(written, known); ok {
		return "; did you mean '" + word + "'?"
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of adjacent
// letters between two words, and gives up at the limit.
func distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return min(len(a)+len(b), limit)
	}
	if limit <= 1 {
		return limit
	}
	rest := min(distance(a[1:], b, limit-1), distance(a, b[1:], limit-1), distance(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], limit-1))
	}
	return rest + 1
}
