package guards

import (
	"iter"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/parallel"
)

// A unit is a handler, with its ties to code in other files as the linker binds them.
type unit struct {
	fact.Handler
	// parents are the types that its class inherits from, nearest first.
	parents []place
	// target is what a mount leads to.
	target place
	// router names the variable that a route hangs from, if any.
	router string
	// callees lists what a function calls, for one whose Calls are not always needed.
	callees func() []string
}

// A place is a declaration, or with no symbol a whole file.
type place struct{ Path, Symbol string }

// isUnder reports whether a unit of a mount's target file is one of those that it mounts.
func (u *unit) isUnder(target place) bool {
	isRoute := u.Serves && (!u.IsFunction() || u.router != "")
	return isRoute && (target.Symbol == "" || target.Symbol == u.router || strings.HasPrefix(u.Symbol+".", target.Symbol+"."))
}

// rootName is the name of the outermost router of this file that one hangs from.
func rootName(r *router) (name string) {
	for depth := 0; r != nil && depth < maxMounts; depth++ {
		if r.name != "" {
			name = r.name
		}
		if len(r.parents) == 0 {
			break
		}
		r = r.parents[0].on
	}
	return name
}

// A side reads the handlers of one tree, each file once.
type side struct {
	*Finder
	view  *index.View
	units map[string][]unit
}

func (f *Finder) newSide(view *index.View) *side { return &side{f, view, map[string][]unit{}} }

// load reads some files on all cores.
func (s *side) load(files []string) {
	files = slices.DeleteFunc(sorted(files), func(name string) bool { _, known := s.units[name]; return known })
	for i, units := range parallel.Map(files, func(name string) []unit { return s.read(s.view.Reader(), name) }) {
		s.units[files[i]] = units
	}
}

func (s *side) unitsOf(name string) []unit {
	if _, known := s.units[name]; !known {
		s.load([]string{name})
	}
	return s.units[name]
}

// unitsIn yields those of some files, in order.
func (s *side) unitsIn(files []string) iter.Seq[*unit] {
	s.load(files)
	return func(yield func(*unit) bool) {
		for _, name := range files {
			for i := range s.units[name] {
				if !yield(&s.units[name][i]) {
					return
				}
			}
		}
	}
}

func (s *side) having(label index.Key) []string { return s.digests.Having(s.view.Reader(), label) }

// handlers returns those of some files, each with the guards that it inherits.
func (s *side) handlers(files []string) (all []fact.Handler) {
	for u := range s.unitsIn(files) {
		all = append(all, s.effective(u))
	}
	return all
}

func (s *side) effective(u *unit) fact.Handler {
	h := u.Handler
	mounted, isMounted := s.fromMounts(u, 0)
	h.Inherited, h.Placed = slices.Concat(s.fromParents(u), mounted), h.Placed || isMounted
	if h.IsMount() && s.isGuardedWithin(u.target) {
		h.Groups = nil // it needs no guard like its siblings'
	}
	return h
}

// isGuardedWithin reports a mount's target that has guards of its own.
func (s *side) isGuardedWithin(target place) bool {
	return target.Path != "" && slices.ContainsFunc(s.unitsOf(target.Path), func(u unit) bool { return u.Guards != nil })
}

// fromParents returns the guards of a class's ancestors, up to one that waives them.
func (s *side) fromParents(u *unit) (guards []fact.Guard) {
	for _, parent := range u.parents {
		units := s.unitsOf(parent.Path)
		at := slices.IndexFunc(units, func(other unit) bool { return other.Kind == fact.ClassHandler && other.Name == parent.Symbol })
		if at < 0 {
			continue
		}
		if guards = append(guards, units[at].Guards...); units[at].Opener != nil {
			break
		}
	}
	return guards
}

// fromMounts returns the guards that stand before a route's router. One that only
// some of its mounts have is conditional.
func (s *side) fromMounts(u *unit, depth int) (guards []fact.Guard, isMounted bool) {
	if depth > fact.CarrierDepth || !u.Serves {
		return nil, false
	}
	var ways [][]fact.Guard
	for mount := range s.unitsIn(s.having(mountsLabel(u.Path))) {
		if mount.target.Path == u.Path && mount != u && u.isUnder(mount.target) {
			above, _ := s.fromMounts(mount, depth+1)
			ways = append(ways, slices.Concat(mount.Guards, above))
		}
	}
	for _, guard := range slices.Concat(ways...) {
		isIt := func(other fact.Guard) bool { return other.Name == guard.Name && other.Shape == guard.Shape }
		isOpen := func(way []fact.Guard) bool { return len(way) == 0 }
		if !slices.ContainsFunc(guards, isIt) {
			guard.Conditional = guard.Conditional || slices.ContainsFunc(ways, isOpen)
			guards = append(guards, guard)
		}
	}
	return guards, ways != nil
}

// inheritors lists the files whose handlers inherit from one: its subclasses, or what it mounts.
func (s *side) inheritors(u *unit, depth int) (files []string) {
	if u.Kind == fact.ClassHandler {
		return s.having(extendsLabel(place{u.Path, u.Name}))
	}
	if u.target.Path == "" || depth > fact.CarrierDepth {
		return nil
	}
	for inner := range s.unitsIn([]string{u.target.Path}) {
		if inner.target.Path != "" && inner != u {
			files = append(files, s.inheritors(inner, depth+1)...)
		}
	}
	return append(files, u.target.Path)
}
