package mask

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/parallel"
)

// An excerpt is enough to recognise a call by, and no more.
const (
	maxExcerptLines = 12
	maxExcerptBytes = 800
	// maxReadBytes reaches past the cut, so that the cut cannot hide a secret from the mask.
	maxReadBytes = maxExcerptBytes + 4096
	// maxLexedBytes needs less of a margin, since a value that is cut short is still hidden.
	maxLexedBytes = maxExcerptBytes + 400
)

const ellipsis = "…"

// A Reader returns the text of a file, or nil if there is none.
type Reader func(path string) []byte

// Facts returns a copy of a side in which each site of each fact, trace steps
// included, has its masked excerpt. The text is the site's own Excerpt if it has
// one, and otherwise its lines. The side's policy is left as it is.
//
// A literal is shown if the fact states it in a field or in a note of its trace.
// Facts are found by reflection, so a new kind is masked like the others.
func Facts(side fact.Side, read Reader) fact.Side {
	q := newQuoter(read)
	fields := reflect.ValueOf(&side).Elem()
	for i := range fields.NumField() {
		facts := fields.Field(i)
		if facts.Kind() != reflect.Slice || facts.Len() == 0 {
			continue
		}
		alone := make([]fact.Side, facts.Len())
		for n := range alone {
			reflect.ValueOf(&alone[n]).Elem().Field(i).Set(facts.Slice(n, n+1))
		}
		quoted := reflect.MakeSlice(facts.Type(), 0, facts.Len())
		for _, one := range parallel.Map(alone, func(one fact.Side) fact.Side { return one.MapSites(q.forFact(reflect.ValueOf(one).Field(i).Index(0))) }) {
			quoted = reflect.AppendSlice(quoted, reflect.ValueOf(one).Field(i))
		}
		facts.Set(quoted)
	}
	return side
}

// Policy gives a site in a policy file its masked excerpt. A policy is stored
// whole, and all of its line is evidence, so only patterns apply.
func Policy(site fact.Site, read Reader) fact.Site {
	site.Excerpt = fact.Excerpt(cut(Patterns(newQuoter(read).textOf(site)), maxExcerptBytes))
	return site
}

// Opening quotes a file's first line that is not blank, if it has one.
func Opening(path string, text []byte) []fact.Site {
	rest := bytes.TrimLeft(text, whiteSpace)
	if len(rest) == 0 {
		return nil
	}
	line := 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
	first, _, _ := bytes.Cut(rest[:min(len(rest), maxReadBytes)], []byte("\n"))
	first = bytes.TrimSpace(first)
	// A comment, a docstring or a directive sets nothing, and is what tells the file from others.
	_, isCode := dialectOf(extensionOf(path))
	isHeading := isCode && heading().Match(first) || bytes.HasPrefix(first, []byte("#!"))
	quoted := Patterns(string(first))
	if !isHeading {
		quoted = excerpt(path, string(first), basis{})
	}
	return []fact.Site{{Path: path, Line: line, Excerpt: fact.Excerpt(cut(quoted, maxExcerptBytes))}}
}

var heading = lazy(`^(?:(?://|/\*|#|--|""")[^=]*|["']use \w+["'];?)$`)

// A quoter splits each file into lines once, and masks a site once for each
// basis: in a minified file, every site has the same line.
type quoter struct {
	// mu guards read and lines.
	mu       sync.Mutex
	read     Reader
	lines    map[string][][]byte
	excerpts sync.Map // quotation -> fact.Excerpt
}

type quotation struct {
	site    fact.Site
	basis   string
	message bool
}

func newQuoter(read Reader) *quoter {
	return &quoter{read: read, lines: map[string][][]byte{}}
}

// forFact returns the function that quotes the sites of one fact.
func (q *quoter) forFact(f reflect.Value) func(fact.Site) fact.Site {
	b := basisOf(f)
	id := fmt.Sprintln(f.Type().Name(), b.host, b.forbidden, b.property, slices.Sorted(maps.Keys(b.stated)))
	logged, isLog := f.Interface().(fact.Logged)
	return func(site fact.Site) fact.Site {
		b.message = isLog && site == logged.Site
		key := quotation{site, id, b.message}
		if known, done := q.excerpts.Load(key); done {
			site.Excerpt = known.(fact.Excerpt)
		} else if text := q.textOf(site); text != "" {
			site.Excerpt = fact.Excerpt(cut(excerpt(site.Path, text, b), maxExcerptBytes))
			q.excerpts.Store(key, site.Excerpt)
		}
		return site
	}
}

func (q *quoter) textOf(site fact.Site) string {
	text := string(site.Excerpt)
	if text == "" && site.Line > 0 && site.Repo == "" {
		text = dedent(q.linesOf(site))
	}
	return strings.ReplaceAll(cut(text, maxReadBytes), "\r\n", "\n")
}

// linesOf returns the start of each of a site's first lines.
func (q *quoter) linesOf(site fact.Site) []string {
	all := q.linesIn(site.Path)
	last := min(max(site.Line, site.EndLine), site.Line+maxExcerptLines-1)
	var lines []string
	for _, line := range all[min(site.Line-1, len(all)):min(last, len(all))] {
		lines = append(lines, string(bytes.TrimRight(line[:min(len(line), maxReadBytes)], " \t\r")))
	}
	return lines
}

func (q *quoter) linesIn(path string) [][]byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lines[path] == nil {
		q.lines[path] = bytes.Split(q.read(path), []byte("\n"))
	}
	return q.lines[path]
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
	return text[:size] + ellipsis
}
