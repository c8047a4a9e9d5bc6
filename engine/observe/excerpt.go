package observe

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// An excerpt is enough to recognise a call by, and no more.
const (
	maxExcerptLines = 12
	maxExcerptBytes = 800
	// maskMargin is how far past the cut a secret is looked for, so that the cut cannot hide one from the mask.
	maskMargin = 4096
)

// quote gives a site its masked excerpt: the one it has, or else its lines.
func (s *side) quote(site fact.Site) fact.Site {
	text := string(site.Excerpt)
	if text == "" && site.Line > 0 && site.Repo == "" {
		f := s.file(site.Path)
		s.load(f)
		text = dedent(f.linesAt(site.Line, min(max(site.Line, site.EndLine), site.Line+maxExcerptLines-1)))
	}
	if text != "" {
		text = strings.ReplaceAll(cut(text, maxExcerptBytes+maskMargin), "\r\n", "\n")
		// In a minified file, every site has the same line.
		if s.excerpts[text] == "" {
			s.excerpts[text] = fact.Excerpt(cut(string(Mask(fact.Excerpt(text))), maxExcerptBytes))
		}
		site.Excerpt = s.excerpts[text]
	}
	return site
}

// opening quotes a file's first line that is not blank, if it has one.
func (f *file) opening() []fact.Site {
	text := bytes.TrimLeft(f.text, " \t\r\n")
	if len(text) == 0 {
		return nil
	}
	line := 1 + bytes.Count(f.text[:len(f.text)-len(text)], []byte("\n"))
	first, _, _ := bytes.Cut(text[:min(len(text), maxExcerptBytes+maskMargin)], []byte("\n"))
	return []fact.Site{f.side.quote(fact.Site{Path: f.path, Line: line, Excerpt: fact.Excerpt(bytes.TrimSpace(first))})}
}

// linesAt returns the start of each line in a range, counted from 1.
func (f *file) linesAt(first, last int) []string {
	if f.lines == nil {
		f.lines = bytes.Split(f.text, []byte("\n"))
	}
	var lines []string
	for _, line := range f.lines[min(first-1, len(f.lines)):min(last, len(f.lines))] {
		lines = append(lines, string(bytes.TrimRight(line[:min(len(line), maxExcerptBytes+maskMargin)], " \t\r")))
	}
	return lines
}

// dedent joins lines without the indentation of the first.
func dedent(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
	}
	return strings.Join(lines, "\n")
}

func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}
