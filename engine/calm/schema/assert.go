package schema

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/engine/calm/document"
)

// assert applies the keywords that need no subschema.
func (c *Checker) assert(o *outcome, keyword, value *document.Value) {
	switch keyword.Key {
	case "type":
		if types := keyword.Scalars(); !slices.ContainsFunc(types, func(name string) bool { return hasType(value, name) }) {
			o.fail(value, keyword, "must be of type %s, not %s", strings.Join(types, " or "), value.Kind)
		}
	case "const":
		if !equal(keyword, value) {
			o.fail(value, keyword, "must be %s, not %s", keyword.Brief(), value.Brief())
		}
	case "enum":
		if !slices.ContainsFunc(keyword.Items(), func(option *document.Value) bool { return equal(option, value) }) {
			o.fail(value, keyword, "must be one of %s, not %s", keyword.Brief(), value.Brief())
		}
	case "required":
		require(o, keyword, value)
	case "pattern":
		if value.Kind == document.String && !c.matches(o, keyword, keyword.Text, value, value.Text) {
			o.fail(value, keyword, "must match the pattern %s", keyword.Text)
		}
	case "format":
		if value.Kind == document.String && !c.hasFormat(value.Text, keyword.Text) {
			o.fail(value, keyword, "must have the format %s, and is %s", keyword.Text, value.Brief())
		}
	case "uniqueItems":
		if keyword.Text == "true" {
			unique(o, keyword, value)
		}
	default:
		if limit, ok := keyword.Float(); ok {
			boundNumber(o, keyword, value, limit)
			boundSize(o, keyword, value, limit)
		}
	}
}

func hasType(value *document.Value, name string) bool {
	if number, ok := value.Float(); ok && name == "integer" {
		return number == math.Trunc(number)
	}
	return value.Kind.String() == name
}

func equal(a, b *document.Value) bool {
	if a.Kind != b.Kind || a.Kind == document.String {
		return a.Kind == b.Kind && a.Text == b.Text
	}
	return a.Canonical() == b.Canonical()
}

func require(o *outcome, names, value *document.Value) {
	for _, name := range names.Items() {
		if value.Kind == document.Object && value.Get(name.Text) == nil {
			o.fail(value, names, "must have '%s'", name.Text)
		}
	}
}

func unique(o *outcome, keyword, value *document.Value) {
	seen := map[string]bool{}
	for _, item := range value.Items() {
		text := item.Canonical()
		if seen[text] {
			o.fail(value, keyword, "must not repeat %s", item.Brief())
		}
		seen[text] = true
	}
}

func boundNumber(o *outcome, keyword, value *document.Value, limit float64) {
	number, ok := value.Float()
	var want string
	switch key := keyword.Key; {
	case !ok:
		return
	case key == "minimum" && number < limit:
		want = "at least"
	case key == "maximum" && number > limit:
		want = "at most"
	case key == "exclusiveMinimum" && number <= limit:
		want = "more than"
	case key == "exclusiveMaximum" && number >= limit:
		want = "less than"
	case key == "multipleOf" && math.Abs(number/limit-math.Round(number/limit)) > 1e-9:
		want = "a multiple of"
	default:
		return
	}
	o.fail(value, keyword, "must be %s %s, not %s", want, keyword.Text, value.Text)
}

func boundSize(o *outcome, keyword, value *document.Value, limit float64) {
	size, suffix, unit := float64(len(value.Children)), "", ""
	switch value.Kind {
	case document.String:
		size, suffix, unit = float64(utf8.RuneCountInString(value.Text)), "Length", "characters"
	case document.Array:
		suffix, unit = "Items", "items"
	case document.Object:
		suffix, unit = "Properties", "keys"
	default:
		return
	}
	if keyword.Key == "min"+suffix && size < limit {
		o.fail(value, keyword, "must have at least %s %s", keyword.Text, unit)
	}
	if keyword.Key == "max"+suffix && size > limit {
		o.fail(value, keyword, "must have at most %s %s", keyword.Text, unit)
	}
}

// matches says so when a pattern needs look-around or a back-reference, which
// JavaScript has and RE2 lacks, and then lets the text pass.
func (c *Checker) matches(o *outcome, keyword *document.Value, pattern string, at *document.Value, text string) bool {
	compiled := c.compile(pattern)
	if compiled == nil {
		o.faults = append(o.faults, Fault{at, keyword, "was not checked against the pattern " + pattern + ", which is not in RE2 syntax", true})
		return true
	}
	return compiled.MatchString(text)
}

// compile returns nil for a pattern that does not compile.
func (c *Checker) compile(pattern string) *regexp.Regexp {
	compiled, known := c.patterns[pattern]
	if !known {
		compiled, _ = regexp.Compile(pattern)
		c.patterns[pattern] = compiled
	}
	return compiled
}
