package infra

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// These are the operations on values that the formats have in common.

// interpolate replaces each placeholder in a text. One starts with open, and ends
// at the brace that matches open's first. A text that is just one placeholder becomes
// its value, whatever that is.
func interpolate(v *value, open string, lookUp func(content string) *value) *value {
	var parts []*value
	rest, braces := v.text, strings.Count(open, "{")
	for {
		before, after, found := strings.Cut(rest, open)
		end := closingBrace(after)
		if !found || end < 0 {
			break
		}
		if before != "" {
			parts = append(parts, text(before, v.at))
		}
		parts, rest = append(parts, lookUp(strings.TrimSpace(after[:end]))), after[min(end+braces, len(after)):]
	}
	switch {
	case len(parts) == 0:
		return v
	case len(parts) == 1 && rest == "":
		return parts[0].from(v)
	}
	return join(append(parts, text(rest, v.at)), "", v.at).from(v)
}

// closingBrace returns the offset of the first } that closes no { before it, or -1.
func closingBrace(s string) int {
	depth := 0
	for i := range len(s) {
		switch {
		case s[i] == '{':
			depth++
		case s[i] == '}' && depth == 0:
			return i
		case s[i] == '}':
			depth--
		}
	}
	return -1
}

func split(v *value, separator string) *value {
	if !v.is(textKind) || v.isUnknown() || separator == "" {
		return v
	}
	var items []*value
	for part := range strings.SplitSeq(v.text, separator) {
		items = append(items, text(strings.TrimSpace(part), v.at))
	}
	return list(items, v.at).from(v)
}

// index returns an item of a list, or a member of an object.
func index(container, key *value, at fact.Site) *value {
	if container.isUnknown() || !key.isKnown() {
		return unknown(at).from(container, key)
	}
	position, err := strconv.Atoi(key.String())
	if err != nil || !container.is(listKind) {
		return container.field(key.String()).from(key)
	}
	if position < 0 || position >= len(container.items) {
		return nil
	}
	return container.holding(container.items[position])
}

// choose takes one of two values. If the condition is unknown, it takes the one that
// is not null, or all of both lists: what may be granted counts as granted.
func choose(condition *value, then, otherwise func() *value, at fact.Site) *value {
	switch {
	case condition.isFalse():
		return otherwise().from(condition)
	case condition != nil && condition.isKnown():
		return then().from(condition)
	}
	a, b := then(), otherwise()
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.is(listKind) && b.is(listKind):
		return list(slices.Concat(a.each(), b.each()), at)
	case a.is(objectKind) && b.is(objectKind):
		return merged(at, b, a)
	case a.text == b.text:
		return a
	}
	return unknown(at).from(condition)
}

func equal(a, b *value, at fact.Site) *value {
	isComparable := func(v *value) bool { return v == nil || v.is(textKind) && v.isKnown() }
	switch {
	case isComparable(a) && isComparable(b):
		return boolean((a == nil) == (b == nil) && a.String() == b.String(), at).from(a, b)
	case a == nil && !b.isUnknown(), b == nil && !a.isUnknown():
		return boolean(false, at)
	}
	return unknown(at).from(a, b)
}

func not(v *value, at fact.Site) *value {
	if v == nil || !v.isKnown() {
		return unknown(at)
	}
	return boolean(v.isFalse(), at).from(v)
}

// logical is "and" if one operand that is false settles it, and "or" if one that is true does.
func logical(operands []*value, settling string, at fact.Site) *value {
	result := not(text(settling, at), at)
	for _, operand := range operands {
		if operand.String() == settling {
			return operand
		}
		if operand == nil || !operand.isKnown() {
			result = unknown(at)
		}
	}
	return result.from(operands...)
}
