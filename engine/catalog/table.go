package catalog

import (
	"embed"
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

//go:embed tables
var tableFiles embed.FS

// A Table holds the rows for one family of languages.
type Table struct {
	Family Family
	// byName holds patterns by their last segment, and wild those whose last
	// segment has a *. The repository's own come first.
	own, wild []pattern
	byName    map[string][]pattern
	// libraries are the first names of the qualified patterns.
	libraries map[string]bool
	// providesByKey is set where a record can give a container a value.
	providesByKey bool
	// bindsByCall is set where a call, not a declaration, ties a type to settings.
	bindsByCall bool
}

// Script reports a language in which only literal destinations count.
func (t *Table) Script() bool { return t.Family == Script }

// usualNames is about how many names a large table has. Growing a map to it is slow.
const usualNames = 800

func newTable(family Family, own []fact.ClientCall) *Table {
	t := &Table{Family: family, own: ownPatterns(own), byName: make(map[string][]pattern, usualNames), libraries: make(map[string]bool, usualNames/4)}
	for row, patterns := range rowsOf(family) {
		for one := range expandBraces(patterns) {
			t.add(parsePattern(string(one), &row))
		}
	}
	return t
}

func ownPatterns(calls []fact.ClientCall) (patterns []pattern) {
	for _, call := range calls {
		if segments := Segments(strings.ReplaceAll(strings.ReplaceAll(call.Call, "->", "."), "()", "")); len(segments) > 0 {
			patterns = append(patterns, pattern{segments: segments, row: rowOf(call)})
		}
	}
	return patterns
}

// rowsOf yields a family's rows, those of vendors and the common ones, each with its
// patterns. It panics on a bad table, which is part of the program: a test reads them all.
func rowsOf(family Family) iter.Seq2[Row, string] {
	return func(yield func(Row, string) bool) {
		names := []string{string(family), "vendors/" + string(family), "common"}
		if family == Script || family == Other {
			names = slices.Delete(names, 1, 2)
		}
		for _, name := range names {
			text, err := tableFiles.ReadFile("tables/" + name + ".txt")
			if err != nil {
				panic(err)
			}
			for line := range strings.Lines(string(text)) {
				if line == "\n" || line[0] == '#' {
					continue
				}
				row, patterns, err := parseRow(line)
				if err != nil {
					panic(err)
				}
				if !yield(row, patterns) {
					return
				}
			}
		}
	}
}

func (t *Table) add(p pattern) {
	if strings.Contains(p.last(), "*") {
		t.wild = append(t.wild, p)
	} else {
		t.byName[p.last()] = append(t.byName[p.last()], p)
	}
	if len(p.segments) > 1 && p.row.Role == Connect {
		t.libraries[p.segments[0]] = true
	}
	t.providesByKey = t.providesByKey || p.row.Role == Provide && p.use == Keyed
	t.bindsByCall = t.bindsByCall || p.row.Role == Bind && p.use == Called && p.row.At[0] == "0"
}

// BindsByCall reports whether a call can tie a type to a section of settings.
func (t *Table) BindsByCall() bool { return t.bindsByCall }

// HasOwn reports whether the repository adds any rows.
func (t *Table) HasOwn() bool { return len(t.own) > 0 }

// Knows is a quick test of whether a function's name has a row of some roles.
func (t *Table) Knows(function string, roles ...Role) bool {
	return slices.ContainsFunc(t.byName[function], func(p pattern) bool { return slices.Contains(roles, p.row.Role) })
}

// Has is a quick test of whether one use of a name has a row of some roles.
func (t *Table) Has(use Use, name string, roles ...Role) bool {
	return slices.ContainsFunc(t.byName[name], func(p pattern) bool { return p.use == use && slices.Contains(roles, p.row.Role) })
}

// Mentions reports the name of a client library, such as redis.
func (t *Table) Mentions(library string) bool { return t.libraries[library] }

// ProvidesByKey reports whether a record can give an injection container a value.
func (t *Table) ProvidesByKey() bool { return t.providesByKey }

// A Match is a row that fits a name.
type Match struct {
	*Row
	// Star is what the pattern's first * stood for.
	Star string
	// Specific is set where the pattern names more than a function.
	Specific bool
	// Qualified is set where the pattern names what the function belongs to.
	Qualified bool
}

// Find yields the rows that fit a qualified name, in the order of the tables.
func (t *Table) Find(use Use, name []string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if len(name) == 0 {
			return
		}
		for _, patterns := range [...][]pattern{t.own, t.byName[name[len(name)-1]], t.wild} {
			for _, p := range patterns {
				if p.use != use {
					continue
				}
				if star, ok := p.match(name); ok && !yield(Match{p.row, star, len(p.segments) > 1 || !p.row.generic(), len(p.segments) > 1 || p.anchored}) {
					return
				}
			}
		}
	}
}

// First returns the first row that fits a name and has one of some roles.
func (t *Table) First(use Use, name []string, roles ...Role) (Match, bool) {
	for match := range t.Find(use, name) {
		if slices.Contains(roles, match.Role) {
			return match, true
		}
	}
	return Match{}, false
}

// Declared returns the repository's own row for a callee as it is written.
func (t *Table) Declared(written []string) (Match, bool) {
	for _, p := range t.own {
		if star, ok := p.match(written); ok {
			return Match{Row: p.row, Star: star}, true
		}
	}
	return Match{}, false
}
