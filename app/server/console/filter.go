package console

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize = 50
	// A filter with more than maxChoices values is typed, and suggests the commonest maxSuggested.
	maxChoices   = 40
	maxSuggested = 200
	maxCensus    = 5000
)

// A filter is a field of a list's form, with the values that it offers.
type filter struct {
	Name, Label string
	Options     []option
	// Typed makes it a text field. Fixed leaves out the choice "Any".
	Typed, Fixed bool
}

type option struct{ Value, Label string }

// choices is a filter of values that are known beforehand.
func choices[T ~string](name, label string, values ...T) filter {
	f := filter{Name: name, Label: label}
	for _, value := range values {
		f.Options = append(f.Options, option{string(value), words(value)})
	}
	return f
}

func sorting(orders ...string) filter {
	f := choices("sort", "Sort", orders...)
	f.Fixed = true
	return f
}

// offering is a filter of the values that occur. It also offers the one that the request has.
func (r *request) offering(name, label string, occurrences map[string]int) filter {
	delete(occurrences, "")
	values := commonest(occurrences, maxSuggested)
	f := filter{Name: name, Label: label, Typed: len(values) > maxChoices}
	if chosen := r.text(name); chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	slices.Sort(values)
	for _, value := range values {
		f.Options = append(f.Options, option{value, value})
	}
	return f
}

// A census counts the values that a filter will offer, among a list's newest rows.
// Counting them in every row of a year would cost more than the rest of the page.
type census struct {
	occurrences map[string]int
	rows        int
}

func newCensus() *census { return &census{occurrences: map[string]int{}} }

func (c *census) count(value string) {
	if c.rows++; !c.isPartial() {
		c.occurrences[value]++
	}
}

func (c *census) isPartial() bool { return c.rows > maxCensus }

// offeringFrom is [request.offering], as a text field if older rows may have other values.
func (r *request) offeringFrom(name, label string, c *census) filter {
	f := r.offering(name, label, c.occurrences)
	f.Typed = f.Typed || c.isPartial()
	return f
}

// commonest lists at most so many values, those that occur most first.
func commonest(occurrences map[string]int, most int) []string {
	values := slices.SortedFunc(maps.Keys(occurrences), func(a, b string) int {
		return cmp.Or(cmp.Compare(occurrences[b], occurrences[a]), cmp.Compare(a, b))
	})
	return values[:min(len(values), most)]
}

// IsFiltered reports whether the request's fields narrow or reorder a list.
func (r *request) IsFiltered() bool { return r.With("state", "") != r.URL.Path }

// isRepo takes a repository's name with or without its account. An empty one matches any.
func isRepo(wanted, fullName string) bool {
	if wanted == "" {
		return true
	}
	_, name, _ := strings.Cut(fullName, "/")
	return strings.EqualFold(wanted, fullName) || strings.EqualFold(wanted, name)
}

// is reports whether a value passes a filter, which any does if that is empty.
func is(wanted, value string) bool { return wanted == "" || wanted == value }

// A search is words that must all occur, in any case. "#7" is a pull request's number.
type search struct {
	words []string
	pull  int
}

func (r *request) searched() (s search) {
	for word := range strings.FieldsSeq(strings.ToLower(r.text("q"))) {
		if pull, err := strconv.Atoi(strings.TrimLeft(word, "#!")); err == nil && !isDigit(word[0]) && pull > 0 {
			s.pull = pull
		} else {
			s.words = append(s.words, word)
		}
	}
	return s
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (s search) finds(pull int, texts ...string) bool {
	if s.pull != 0 && s.pull != pull {
		return false
	}
	for _, word := range s.words {
		if !slices.ContainsFunc(texts, func(text string) bool { return containsFold(text, word) }) {
			return false
		}
	}
	return true
}

// containsFold copies nothing, since a search may try it on every change of a year.
func containsFold(text, word string) bool {
	for ; len(text) >= len(word); text = text[1:] {
		mayStart := text[0]|0x20 == word[0]|0x20 || text[0] >= 0x80
		if mayStart && strings.EqualFold(text[:len(word)], word) {
			return true
		}
	}
	return false
}

// A pager says where a page is in its list, and leads to its neighbours if it has any.
type pager struct{ Place, Previous, Next string }

// paginate cuts the request's page out of a whole list.
func paginate[T any](r *request, all []T) ([]T, pager) {
	lastPage := max((len(all)+pageSize-1)/pageSize, 1)
	page := int(min(max(r.count("page"), 1), int64(lastPage)))
	start, end := (page-1)*pageSize, min(page*pageSize, len(all))
	var p pager
	if lastPage > 1 {
		p.Place = number(start+1) + " to " + number(end) + " of " + number(len(all))
	}
	if page > 1 {
		p.Previous = r.With("page", strconv.Itoa(page-1))
	}
	if page < lastPage {
		p.Next = r.With("page", strconv.Itoa(page+1))
	}
	return all[start:end], p
}

// stateTabs is a row of tabs for the field "state", each with its count. That of "all" is their sum.
func (r *request) stateTabs(current string, counts map[string]int, states ...string) (tabs []link) {
	total := 0
	for _, count := range counts {
		total += count
	}
	counts["all"] = total
	for _, state := range states {
		tabs = append(tabs, link{Label: words(state), URL: r.With("state", state), Current: state == current, Count: number(counts[state])})
	}
	return tabs
}
