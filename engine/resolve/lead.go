package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/resolve/settings"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// leads are the addresses, in settings or in the code, that are handed to
// something though no client call was followed to their host. Each is a guess.
func (e *evaluator) leads(found []finding) []finding {
	reached := map[string]bool{}
	for _, f := range found {
		reached[cmp.Or(e.project.Named(f.Host), f.Host)] = true
	}
	var leads []finding
	for _, c := range e.settings.Guesses(e.component) {
		for _, f := range e.configuredEndpoints([]settings.Connection{c}) {
			if f.Host != "" && !reached[cmp.Or(e.project.Named(f.Host), f.Host)] && e.namesSection(c.Key) && !e.onlyShown(c.Key) {
				f.Grade = fact.Guessed
				leads = append(leads, f)
			}
		}
	}
	for _, f := range leads {
		reached[e.project.Named(f.Host)] = true
	}
	lost := slices.ContainsFunc(found, func(f finding) bool { return f.Grade == fact.Unresolved && !f.configured })
	return append(leads, e.strays(reached, lost)...)
}

// namesSection reports whether the code names the section that a key is in. Many
// sections have an addr, and a program reads only some of them.
func (e *evaluator) namesSection(key string) bool {
	path := catalog.Segments(key)
	if len(path) < 2 || catalog.Distinctive(spell.Last(path)) {
		return true
	}
	section := strings.Join(spell.Words(path[len(path)-2]), "")
	return slices.ContainsFunc(e.anyMentioning(spell.Last(path)), func(u *unit) bool {
		return slices.ContainsFunc(u.Words, func(word summary.Word) bool {
			return strings.Contains(strings.Join(spell.Words(word.Text), ""), section)
		})
	})
}
