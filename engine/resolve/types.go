package resolve

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// lineage lists a type and the project's types that it inherits from, nearest first.
func (e *evaluator) lineage(t ref) []ref {
	types := []ref{t}
	for i := 0; i < len(types) && i < maxLineage; i++ {
		for _, base := range types[i].unit.Scopes[types[i].index].Bases {
			for _, parent := range e.typesNamed(types[i].unit, base) {
				if !slices.Contains(types, parent) {
					types = append(types, parent)
				}
			}
		}
	}
	return types
}

const maxLineage = 8

func (t ref) name() string { return t.unit.Scopes[t.index].Name }

// homes are the files that may hold a type's member: its own, and for languages
// that declare methods outside their type, its neighbours.
func (e *evaluator) homes(t ref, name string) []*unit {
	homes := []*unit{t.unit}
	if t.index == 0 || t.unit.holdsMethods(t.index) {
		return homes
	}
	for _, u := range e.holding(t.unit, e.neighbours(t.unit), name) {
		if u != t.unit {
			homes = append(homes, u)
		}
	}
	return homes
}

func (u *unit) holdsMethods(scope int) bool {
	return scope+1 < len(u.Scopes) && u.Scopes[scope+1].Parent == scope && u.Scopes[scope+1].Kind != summary.TypeScope
}

func (e *evaluator) neighbours(u *unit) []string {
	folder := path.Dir(u.path)
	files := e.corpus(e.project.Component(u.path)).modules()[spell.Last(catalog.Segments(folder))]
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Dir(file) != folder || path.Ext(file) != path.Ext(u.path) })
}

// methods lists a type's own methods and inner types of a name.
func (e *evaluator) methods(t ref, name string) []ref {
	var found []ref
	for _, u := range e.homes(t, name) {
		for _, i := range u.scopes[name] {
			s := u.Scopes[i]
			inside := s.Owner == "" && u.ownerOf(s.Parent) == t.name() && (t.index == 0 || u.Scopes[s.Parent].Kind == summary.TypeScope)
			if s.Kind != summary.ConstructorScope && (inside || s.Owner != "" && u.ownerOf(i) == t.name()) {
				found = append(found, ref{u, i})
			}
		}
	}
	return found
}

func (e *evaluator) methodNames(t ref) []string {
	var names []string
	for i, s := range t.unit.Scopes {
		if s.Kind == summary.FunctionScope && t.unit.ownerOf(i) == t.name() {
			names = append(names, s.Name)
		}
	}
	return names
}

// declares reports whether a type has or inherits a member.
func (e *evaluator) declares(t ref, name string) bool {
	return slices.ContainsFunc(e.lineage(t), func(t ref) bool { return len(t.unit.fields(t.name(), name)) > 0 || len(e.methods(t, name)) > 0 })
}
