package spell_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/spell"
)

func TestWords(t *testing.T) {
	for name, want := range map[string][2]string{
		"":            {"", ""},
		"tax_id":      {"tax id", "tax id"},
		"_TAX-ID":     {"tax id", "tax id"},
		"getTaxID2":   {"get tax id2", "get tax id 2"},
		"SSNValue":    {"ssn value", "ssn value"},
		"getS3URLs":   {"get s3 urls", "get s 3 urls"},
		"neo4j.größe": {"neo4j größe", "neo 4 j größe"},
	} {
		got := [2]string{strings.Join(spell.Words(name), " "), strings.Join(spell.WordsAndNumbers(name), " ")}
		if got != want || spell.Fold(name) != strings.ReplaceAll(want[0], " ", "") {
			t.Errorf("%q has the words %q, and folds to %q", name, got, spell.Fold(name))
		}
	}
}

func TestAmongFindsOnlyWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"url": true, "urls": true, "curl": true, "ur": false, "rls": false, "": false, " ": false} {
		if got := spell.Among(" curl urls url ", word); got != want {
			t.Errorf("%q: %v", word, got)
		}
	}
}
