package claimcheck

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzPagesMakeUpTheDiff(f *testing.F) {
	f.Add("+a line\n", uint16(9000))
	f.Add("界", uint16(30000))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := "+" + strings.Repeat(strings.ToValidUTF8(piece[:min(len(piece), 16)], "?"), int(times))
		pages := paginate(text)
		for _, page := range pages {
			if len(page) > pageSize || !utf8.ValidString(page) {
				t.Fatalf("a page of %d bytes ends in %q", len(page), page[len(page)-4:])
			}
		}
		if strings.Join(pages, "") != text {
			t.Error("the pages differ from the diff")
		}
	})
}
