package guards

import (
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A Finder holds the queries on guards. It is safe for concurrent use.
type Finder struct {
	*link.Program
	// configured holds the folded names of the config's guards.
	configured map[string]bool
	names      sync.Map // string -> name
	// own and effects hold what each file's declarations do to a caller: by that
	// file's code alone, and with the help of other files.
	own, effects index.Query[[]effect]
	digests      index.Query[digest]
}

// New returns the finder of a program's guards.
func New(program *link.Program) *Finder {
	f := &Finder{Program: program, configured: map[string]bool{}}
	for _, name := range program.Policy.Policy().Guards {
		f.configured[spell.Fold(name)] = true
	}
	f.own.Compute, f.effects.Compute = f.ownEffects, f.effectsWithHelpers
	f.digests = index.Query[digest]{Compute: f.digestOf, Roots: f.judged, Labels: digestLabels}
	return f
}

// Queries are the finder's, in order. They come after the linker's.
func (f *Finder) Queries() []index.AnyQuery { return []index.AnyQuery{&f.own, &f.effects, &f.digests} }

func (f *Finder) judged(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		file := f.Of(name)
		return file.Role == fact.Script || file.Role == "" || !file.IsJudged() || !f.IsAlwaysRead(name)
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
	sides := [2]*side{f.newSide(base), f.newSide(head)}
	// A handler or a guard may have moved to any changed file.
	files := sorted(slices.Concat(differing, f.judged(changed), f.judged(inheritorsOfChanged(sides, differing))))
	before = sides[0].handlers(files)
	sides[1].listCallsOfChecking(files, before)
	after = sides[1].handlers(files)
	related := sides[1].related(files, before, after)
	return byPath(before, related), byPath(after, related)
}

// listCallsOfChecking fills in what the functions call that had checks before, since one may have moved into any.
func (s *side) listCallsOfChecking(files []string, before []fact.Handler) {
	checking := map[string]bool{}
	for _, h := range before {
		checking[h.Name] = checking[h.Name] || h.Checks != nil
	}
	for u := range s.unitsIn(files) {
		if checking[u.Name] && u.Calls == nil && u.callees != nil {
			u.Calls = u.callees()
		}
	}
}

// inheritorsOfChanged lists the files that inherit from a class or a mount of some files
// which is not the same on both sides.
func inheritorsOfChanged(sides [2]*side, files []string) (inheritors []string) {
	type inherited struct {
		path   string
		digest index.Key
	}
	had := [2]map[inherited]bool{{}, {}}
	for i, s := range sides {
		for u := range s.unitsIn(files) {
			had[i][inherited{u.Path, inheritedDigest(u)}] = true
		}
	}
	for i, s := range sides {
		for u := range s.unitsIn(files) {
			if !had[1-i][inherited{u.Path, inheritedDigest(u)}] {
				inheritors = append(inheritors, s.inheritors(u, 0)...)
			}
		}
	}
	return inheritors
}

func byPath(lists ...[]fact.Handler) []fact.Handler {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b fact.Handler) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// related returns the handlers of other files that the rule may compare the given
// ones with. They are the same on both sides.
func (s *side) related(files []string, before, after []fact.Handler) (found []fact.Handler) {
	wanted, sought := s.needsOfChanged(before, after), map[index.Key]bool{}
	var others []string
	for range fact.CarrierDepth {
		for _, label := range wanted {
			if !sought[label] {
				sought[label], others = true, append(others, s.having(label)...)
			}
		}
		others = slices.DeleteFunc(sorted(others), func(name string) bool { _, isCompared := slices.BinarySearch(files, name); return isCompared })
		found, wanted = nil, nil
		for u := range s.unitsIn(others) {
			if slices.ContainsFunc(s.offers(u), func(label index.Key) bool { return sought[label] }) {
				found, wanted = append(found, s.effective(u)), append(wanted, s.carriers(&u.Handler)...)
			}
		}
	}
	return found
}
