package focus_test

import (
	"go/scanner"
	"go/token"
	"slices"
	"testing"

	"github.com/plumbgate/plumbgate/engine/focus"
)

// goWords are the names and the like that Go's own scanner finds, if it finds no fault.
func goWords(text []byte) (words []string, sound bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind == token.IDENT {
			words = append(words, word)
		}
	}
	return words, s.ErrorCount == 0
}

func FuzzCodeKeepsEveryName(f *testing.F) {
	f.Add([]byte("// a\n/* b\n// */ c\nd := `\n// e`; f\n/* g */ h /* i\n/* j */ k\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		want, sound := goWords(text)
		if got, _ := goWords(focus.Code("Go", text)); sound && !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
