package constraints

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A bound is a [fact.Bound] made ready to test.
type bound struct {
	fact.Bound
	entry string
}

func newBounds(controls []fact.Control) []bound {
	var bounds []bound
	for _, control := range controls {
		for _, stated := range control.Properties {
			b := bound{Bound: stated, entry: stated.String()}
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
		if !policy.BoundsFile(b.Bound, s.path) {
			continue
		}
		for _, binding := range s.Bindings {
			if !b.names(binding.Key) {
				continue
			}
			use := fact.Use{Kind: fact.PropertyKept, Entry: b.entry, Name: b.Key, Workload: binding.Workload, Profile: cmp.Or(binding.Profile, profileOf(s.path))}
			if value, known := valueOf(binding); known && !policy.Admits(b.Bound, value) {
				use.Kind, use.Shape = fact.PropertyOutOfBounds, use.Profile+" "+use.Workload
			}
			s.add(use, binding.Span)
		}
	}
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

// profileOf returns the prod of application-prod.yml or appsettings.prod.json.
func profileOf(file string) string {
	stem := strings.TrimPrefix(spell.Stem(file), ".")
	if i := strings.IndexAny(stem, "-."); i >= 0 {
		return stem[i+1:]
	}
	return ""
}
