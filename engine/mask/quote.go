// Package mask quotes source for people to read, without its secrets.
package mask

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
	// maxReadBytes reaches past the cut, so that the cut cannot hide a secret from the mask.
	maxReadBytes = maxExcerptBytes + 4096
)

// A Reader returns the text of a file, or nil if there is none.
type Reader func(path string) []byte

// Facts returns a copy of a side in which each site of each fact, trace steps
// included, has its masked excerpt. The text is the site's own Excerpt if it has
// one, and otherwise its lines. The side's policy is left as it is.
func Facts(side fact.Side, read Reader) fact.Side {
	policy := side.Policy
	side.Policy = nil
	side = side.MapSites(newQuoter(read).quote)
	side.Policy = policy
	return side
}

// Policy gives a site in a policy file its masked excerpt.
func Policy(site fact.Site, read Reader) fact.Site { return newQuoter(read).quote(site) }

// Opening quotes a file's first line that is not blank, if it has one.
func Opening(path string, text []byte) []fact.Site {
	rest := bytes.TrimLeft(text, " \t\r\n")
	if len(rest) == 0 {
		return nil
	}
	line := 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
	first, _, _ := bytes.Cut(rest[:min(len(rest), maxReadBytes)], []byte("\n"))
	return []fact.Site{newQuoter(nil).quote(fact.Site{Path: path, Line: line, Excerpt: fact.Excerpt(bytes.TrimSpace(first))})}
}

// A quoter splits each file into lines once, and masks each text once: in a
// minified file, every site has the same line.
type quoter struct {
	read     Reader
	lines    map[string][][]byte
	excerpts map[string]fact.Excerpt
}

func newQuoter(read Reader) *quoter {
	return &quoter{read: read, lines: map[string][][]byte{}, excerpts: map[string]fact.Excerpt{}}
}

func (q *quoter) quote(site fact.Site) fact.Site {
	text := string(site.Excerpt)
	if text == "" && site.Line > 0 && site.Repo == "" {
		text = dedent(q.linesOf(site))
	}
	if text == "" {
		return site
	}
	text = strings.ReplaceAll(cut(text, maxReadBytes), "\r\n", "\n")
	if q.excerpts[text] == "" {
		q.excerpts[text] = fact.Excerpt(cut(Patterns(text), maxExcerptBytes))
	}
	site.Excerpt = q.excerpts[text]
	return site
}

// linesOf returns the start of each of a site's first lines.
func (q *quoter) linesOf(site fact.Site) []string {
	all, split := q.lines[site.Path]
	if !split {
		all = bytes.Split(q.read(site.Path), []byte("\n"))
		q.lines[site.Path] = all
	}
	last := min(max(site.Line, site.EndLine), site.Line+maxExcerptLines-1)
	var lines []string
	for _, line := range all[min(site.Line-1, len(all)):min(last, len(all))] {
		lines = append(lines, string(bytes.TrimRight(line[:min(len(line), maxReadBytes)], " \t\r")))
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
