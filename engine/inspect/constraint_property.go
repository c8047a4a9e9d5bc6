package inspect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A bound is a [fact.Bound] made ready to test.
type bound struct {
	fact.Bound
	entry   string
	pattern *regexp.Regexp
}

func newBounds(controls []fact.Control) []bound {
	var bounds []bound
	for _, control := range controls {
		for _, stated := range control.Properties {
			b := bound{Bound: stated, entry: stated.String()}
			if stated.Pattern != "" {
				b.pattern, _ = regexp.Compile(stated.Pattern) // the policy reports one that does not compile
			}
			if !slices.ContainsFunc(bounds, func(other bound) bool { return other.entry == b.entry }) {
				bounds = append(bounds, b)
			}
		}
	}
	return bounds
}

// findProperties records each setting of a bounded property, within its bound or
// not, so that Decide can also tell when one is removed.
func (s *search) findProperties() {
	for _, b := range s.bounds {
		if !b.appliesTo(s.path) {
			continue
		}
		for _, binding := range s.Bindings {
			if !b.names(binding.Key) {
				continue
			}
			use := fact.Use{Kind: fact.PropertyKept, Entry: b.entry, Name: b.Key, Workload: binding.Workload, Profile: cmp.Or(binding.Profile, profileOf(s.path))}
			if value, known := valueOf(binding); known && !b.admits(value) {
				use.Kind, use.Shape = fact.PropertyOutOfBounds, use.Profile+" "+use.Workload
			}
			s.add(use, binding.Span)
		}
	}
}

func (b bound) appliesTo(file string) bool {
	return len(b.Files) == 0 || slices.ContainsFunc(b.Files, func(glob string) bool {
		return doublestar.MatchUnvalidated(path.Join("**", glob), file)
	})
}

// names accepts a key in any of its spellings, as Spring and ASP.NET do:
// SERVER_SSL_ENABLED is server.ssl.enabled. The items of a list share its key.
func (b bound) names(key string) bool {
	if strings.HasSuffix(key, "]") && !strings.HasSuffix(b.Key, "]") {
		key = key[:max(0, strings.LastIndexByte(key, '['))]
	}
	parts := strings.Split(b.Key, "*")
	for i := range parts {
		parts[i] = spell.Fold(parts[i])
	}
	return fact.MatchName(strings.Join(parts, "*"), spell.Fold(key))
}

// valueOf returns a property's value, or the default of its placeholder. One that
// is set elsewhere is judged where it is set.
func valueOf(binding summary.Binding) (value string, known bool) {
	v := binding.Value
	for v.Kind == summary.Fallback && len(v.Parts) > 0 {
		v = v.Parts[len(v.Parts)-1]
	}
	if v.Kind == summary.Literal || v.Kind == summary.Constant {
		return v.Text, true
	}
	return binding.Text, !strings.ContainsAny(binding.Text, "${") && v.Kind == summary.Unknown && binding.Text != ""
}

func (b bound) admits(value string) bool {
	if b.pattern != nil && !b.pattern.MatchString(value) {
		return false
	}
	if slices.ContainsFunc(b.OneOf, func(allowed string) bool { return sameValue(allowed, value) }) {
		return true
	}
	for item := range strings.SplitSeq(value, ",") {
		is := func(other string) bool { return sameValue(other, item) }
		if len(b.OneOf) > 0 && !slices.ContainsFunc(b.OneOf, is) || slices.ContainsFunc(b.NoneOf, is) ||
			b.Min != "" && !atMost(b.Min, item, b.Key) || b.Max != "" && !atMost(item, b.Max, b.Key) {
			return false
		}
	}
	return true
}
