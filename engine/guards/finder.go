package guards

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/parallel"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Finder holds the queries on guards. It is safe for concurrent use.
type Finder struct {
	*link.Program
	// configured holds the folded names of the config's guards.
	configured map[string]bool
	digests    index.Query[digest]
}

// New returns the finder of a program's guards.
func New(program *link.Program) *Finder {
	f := &Finder{Program: program, configured: map[string]bool{}}
	for _, name := range program.Policy.Policy().Guards {
		f.configured[spell.Fold(unqualified(name))] = true
	}
	f.digests = index.Query[digest]{Compute: f.digestOf, Roots: f.judgedSource, Labels: digestLabels}
	return f
}

// Queries are the finder's, in order. They come after the linker's.
func (f *Finder) Queries() []index.AnyQuery { return []index.AnyQuery{&f.digests} }

func (f *Finder) judgedSource(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		file := f.Of(name)
		return !file.IsJudged() || file.Role != fact.Source
	})
}

// Compare returns the handlers that the guard rule needs on each side of a change
// to some paths. It returns nothing unless some file's guards differ.
func (f *Finder) Compare(base, head *index.View, changed []string) (before, after []fact.Handler) {
	differing := slices.DeleteFunc(f.digests.Differing(base, head), func(name string) bool {
		return f.digests.Ask(base.Reader(), name).Guarding == f.digests.Ask(head.Reader(), name).Guarding
	})
	if len(differing) == 0 {
		return nil, nil
	}
	// A handler or a guard may have moved to any changed file.
	files := sorted(append(differing, f.judgedSource(changed)...))
	before, after = f.readAll(base, files), f.readAll(head, files)
	related := f.related(head, files, slices.Concat(before, after))
	return byPath(before, related), byPath(after, related)
}

func (f *Finder) readAll(view *index.View, files []string) []fact.Handler {
	return slices.Concat(parallel.Map(files, func(name string) []fact.Handler { return f.read(view.Reader(), name) })...)
}

func byPath(lists ...[]fact.Handler) []fact.Handler {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b fact.Handler) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// related returns the handlers of other files that the rule may compare some with.
// They are the same on both sides.
func (f *Finder) related(view *index.View, files []string, handlers []fact.Handler) (found []fact.Handler) {
	sought, others := map[index.Key]bool{}, map[string][]fact.Handler{}
	isSought := func(h fact.Handler) bool {
		return slices.ContainsFunc(f.offers(&h), func(key index.Key) bool { return sought[key] })
	}
	for depth := range fact.CarrierDepth {
		var unread []string
		for i := range handlers {
			for _, key := range f.needs(&handlers[i], depth == 0) {
				if !sought[key] {
					sought[key], unread = true, append(unread, f.digests.Having(view.Reader(), key)...)
				}
			}
		}
		unread = slices.DeleteFunc(sorted(unread), func(name string) bool {
			_, isCompared := slices.BinarySearch(files, name)
			return isCompared || others[name] != nil
		})
		for _, h := range f.readAll(view, unread) {
			others[h.Path] = append(others[h.Path], h)
		}
		found = nil
		for _, name := range slices.Sorted(maps.Keys(others)) {
			found = append(found, slices.DeleteFunc(slices.Clone(others[name]), func(h fact.Handler) bool { return !isSought(h) })...)
		}
		handlers = found
	}
	return found
}
