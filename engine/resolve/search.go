package resolve

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// corpora are the code that a component can use: its own, then what is shared.
func (e *evaluator) corpora() []*corpus {
	if e.component == "" {
		return []*corpus{e.corpus("")}
	}
	return []*corpus{e.corpus(e.component), e.corpus("")}
}

// units parses files, keeping those whose names a file can use.
func (e *evaluator) units(from *unit, files []string) []*unit {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !catalog.Related(e.project.Language(file), from.Language) })
	e.project.Parse(files)
	var units []*unit
	for _, file := range files {
		if u := e.unit(file); u != nil {
			units = append(units, u)
		}
	}
	return units
}

// using lists the files that may use some words in one way: the component's own,
// and the shared ones too when the search starts among those.
func (e *evaluator) using(from *unit, usage catalog.Usage, words ...string) []*unit {
	files := e.corpus(e.component).using(usage, words...)
	if !e.owns(from) {
		files = append(files, e.corpus("").using(usage, words...)...)
	}
	return e.units(from, files)
}

func (e *evaluator) owns(u *unit) bool { return e.project.Component(u.path) == e.component }

// search lists the files that may define a word, and pass a test. It turns to shared
// code only when the component has none.
func (e *evaluator) search(from *unit, word string, test func(*unit) bool) []*unit {
	for _, c := range e.corpora() {
		units := slices.DeleteFunc(e.units(from, c.using(catalog.Definition, word)), func(u *unit) bool { return !test(u) })
		if len(units) > 0 {
			return units
		}
	}
	return nil
}

func (e *evaluator) moduleFiles(from *unit, module string) []string {
	for _, c := range e.corpora() {
		if files := c.moduleFiles(from.path, module); len(files) > 0 {
			return files
		}
	}
	return nil
}

// moduleUnits parses the files of a module that may hold a member.
func (e *evaluator) moduleUnits(from *unit, module, member string) []*unit {
	return e.holding(from, e.moduleFiles(from, module), member)
}

// holding parses those of some files that may hold a word, or pass it on.
func (e *evaluator) holding(from *unit, files []string, word string) []*unit {
	if len(files) > 1 {
		files = e.sifted(files, func(file string, words catalog.Sieve) bool {
			return words.Has(catalog.Mention, word) || path.Base(stem(file)) == "index"
		})
	}
	return e.units(from, files)
}

// sifted returns the files whose words pass a test.
func (e *evaluator) sifted(files []string, test func(file string, words catalog.Sieve) bool) (kept []string) {
	for i, words := range e.project.Sieves(files) {
		if test(files[i], words) {
			kept = append(kept, files[i])
		}
	}
	return kept
}

// anyMentioning lists the component's files, in any language, that may hold a
// key, be it spelled as one word or with hyphens.
func (e *evaluator) anyMentioning(key string) []*unit { return e.mentioningIn(key, "") }

// mentioningIn is anyMentioning for files that also name the key's section, or
// are named for it.
func (e *evaluator) mentioningIn(key, section string) []*unit {
	own := e.corpus(e.component)
	files := slices.Concat(own.mentioning(key), own.mentioning(spell.Words(key)...))
	files = e.sifted(files, func(file string, words catalog.Sieve) bool {
		lacks := func(word string) bool { return !words.Has(catalog.Mention, word) }
		return section == "" || !lacks(section) || !slices.ContainsFunc(spell.Words(section), lacks) || catalog.Fold(moduleName(file)) == catalog.Fold(section)
	})
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	e.project.Parse(files)
	var units []*unit
	for _, file := range files {
		if u := e.unit(file); u != nil && !u.table.Script() {
			units = append(units, u)
		}
	}
	return units
}

// lastIdentifier is the last identifier in a name such as billing-client.
func lastIdentifier(name string) (word string) {
	for _, w := range spell.Identifiers(name) {
		word = w
	}
	return word
}
