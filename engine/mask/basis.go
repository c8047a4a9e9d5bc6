package mask

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A basis is what a finding rests on. A snapshot holds all of it in the clear,
// so showing it in an excerpt gives nothing away.
type basis struct {
	// stated holds the fact's own fields and the words in them, in lower case.
	stated map[string]bool
	// host is shown in pieces too, since code may put it together.
	host string
	// forbidden is the literal or the pattern that a control forbids.
	forbidden *regexp.Regexp
	// property is the folded name of a setting whose value is out of bounds.
	property string
	// message marks a log call, whose text is the evidence.
	message bool
	// guard marks a check of who is asking, whose roles are the evidence.
	guard bool
}

// basisOf reads the basis from any kind of fact.
func basisOf(f reflect.Value) basis {
	b := basis{stated: map[string]bool{}}
	b.collect(f)
	switch f := f.Interface().(type) {
	case fact.Endpoint:
		b.host = f.Host
	case fact.Handler:
		b.guard = true
	case fact.Use:
		b.constrain(f)
	}
	return b
}

func (b *basis) constrain(use fact.Use) {
	switch use.Kind {
	case fact.ForbiddenPattern:
		b.forbidden, _ = regexp.Compile(use.Entry)
	case fact.ForbiddenLiteral:
		b.forbidden, _ = regexp.Compile("(?i)" + regexp.QuoteMeta(use.Entry))
	case fact.PropertyKept, fact.PropertyOutOfBounds:
		b.property = fold(use.Name)
	}
}

// collect states every text and number in v, apart from its sites.
func (b *basis) collect(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[fact.Site]():
	case kind == reflect.String:
		b.state(v.String())
	case kind == reflect.Int:
		b.state(strconv.FormatInt(v.Int(), 10))
	case kind == reflect.Pointer && !v.IsNil():
		b.collect(v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			b.collect(v.Field(i))
		}
	case kind == reflect.Slice:
		for i := range v.Len() {
			b.collect(v.Index(i))
		}
	}
}

func (b *basis) state(text string) {
	text = strings.ToLower(text)
	b.stated[text] = true
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c < 128 && isDelimiter(byte(c)) }) {
		b.stated[word] = true
	}
}

// states reports whether the finding rests on a word.
func (b *basis) states(word string) bool {
	word = strings.ToLower(word)
	return b.stated[word] || b.isPieceOfHost(word)
}

func (b *basis) isPieceOfHost(word string) bool {
	const shortestPiece = 3
	return len(word) >= shortestPiece && (strings.HasPrefix(b.host, word) || strings.HasSuffix(b.host, word))
}

// bounds reports whether the finding is about the value under a key. Kubernetes
// and XML put a property's name and its "value" side by side.
func (b *basis) bounds(key string) bool {
	key = fold(key)
	if b.property == "" || key == "" {
		return false
	}
	return key == "value" || strings.HasSuffix(b.property, key)
}

// fold reduces a name to its letters and digits, in lower case.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if c < 128 && !isAlphanumeric(byte(c)) {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

// mentions reports whether a folded name has any of the words in it.
func mentions(folded string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(folded, word) })
}
