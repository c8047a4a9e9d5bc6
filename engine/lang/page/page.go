// Package page finds the code in markup. Each function returns its page with
// all else turned to spaces, so that lines and offsets stay as they were.
package page

import "strings"

// A stencil is a page of which only chosen stretches show.
type stencil struct {
	page  string
	shown []byte
}

func newStencil(page string) *stencil {
	s := &stencil{page, []byte(page)}
	for i, c := range s.shown {
		if c != '\n' {
			s.shown[i] = ' '
		}
	}
	return s
}

// show lets a stretch through, and ends its statement if there is room.
func (s *stencil) show(start, end int) {
	copy(s.shown[start:end], s.page[start:end])
	if end < len(s.shown) && s.shown[end] == ' ' {
		s.shown[end] = ';'
	}
}

// find is the offset of the next mark from an offset on, or the end of the text.
func find(text string, from int, mark string) int {
	from = min(from, len(text))
	before, _, _ := strings.Cut(text[from:], mark)
	return from + len(before)
}

// Scripts shows the script elements of a page.
func Scripts(page string) string { return component(page, func(*stencil, int, int) {}) }

// component shows a page's front matter and script elements. It hands on each stretch of
// markup between them that is no comment or style sheet.
func component(page string, markup func(s *stencil, start, end int)) string {
	s, from := newStencil(page), 0
	if strings.HasPrefix(page, "---") {
		from = find(page, len("---"), "\n---")
		s.show(len("---"), from)
	}
	for at := find(page, from, "<"); at < len(page); at = find(page, at+1, "<") {
		opening := at
		switch {
		case strings.HasPrefix(page[at:], "<!--"):
			at = find(page, at, "-->")
		case opensWith(page[at:], "<style"):
			at = max(at, find(page, at+1, "<")-1) // a style sheet holds no tag
		case opensWith(page[at:], "<script"):
			start := tagEnd(page, at)
			for at = find(page, start, "</"); at < len(page) && !opensWith(page[at:], "</script"); {
				at = find(page, at+1, "</")
			}
			s.show(start, at)
		default:
			continue
		}
		markup(s, from, opening)
		from = at
	}
	markup(s, from, len(page))
	return string(s.shown)
}

// opensWith matches a tag's whole name, in any letter case.
func opensWith(text, tag string) bool {
	return len(text) > len(tag) && strings.EqualFold(text[:len(tag)], tag) && strings.IndexByte(" \t\r\n\f/>", text[len(tag)]) >= 0
}

// tagEnd is the offset after a tag, whose attributes may quote a ">".
func tagEnd(page string, at int) int {
	for ; at < len(page) && page[at] != '>'; at++ {
		if page[at] == '"' || page[at] == '\'' {
			at = find(page, at+1, page[at:at+1])
		}
	}
	return min(at+1, len(page))
}

// Scriptlets shows what stands in <% and %>, as in JSP, ERB and EJS.
func Scriptlets(page string) string {
	s := newStencil(page)
	for at := find(page, 0, "<%"); at < len(page); at = find(page, at, "<%") {
		start := at + len("<%")
		if strings.HasPrefix(page[start:], "--") {
			at = find(page, start, "--%>")
			continue
		}
		at = find(page, start, "%>")
		if code := page[start:at]; code != "" && !strings.ContainsAny(code[:1], "#@%") {
			start = at - len(strings.TrimLeft(code, "=-!_"))
			s.show(start, start+len(strings.TrimRight(page[start:at], "-_")))
		}
	}
	return string(s.shown)
}
