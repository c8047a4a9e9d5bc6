package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// symbol finds what a free name stands for, looking outwards: the enclosing
// type, the file, its imports, the types inherited from, and then the project.
func (e *evaluator) symbol(at frame, name string) []value {
	u := at.unit
	owner := u.ownerOf(at.scope)
	if imported, ok := u.imports[name]; ok && len(u.globals(name)) == 0 {
		return e.imported(u, imported)
	}
	if fields := u.fields(owner, name); owner != "" && len(fields) > 0 && !e.defining(u, fields) &&
		len(u.globals(name)) == 0 && u.Defs[fields[0]].Name == name {
		return each(e.self(at), func(self value) []value { return e.member(self, name) })
	}
	if found := e.inFile(at, name); len(found) > 0 {
		return found
	}
	if found := e.ambient(u, u.qualifyType(name)); found != nil {
		return found
	}
	if found := e.inherited(at, name); len(found) > 0 {
		return found
	}
	if found := e.inProject(u, name); len(found) > 0 {
		return found
	}
	if u.table.Script() {
		return []value{settingOf(catalog.Variable, name)}
	}
	return []value{{form: library, names: []string{name}, qualified: u.qualifyType(name)}}
}

// defining reports whether one of some definitions is being evaluated, as in
// the field url = url, where the second must be something else.
func (e *evaluator) defining(u *unit, defs []int) bool {
	return len(defs) == 1 && e.active[question{ref: ref{u, defs[0]}, shallow: e.shallow}] && u.Name(u.Defs[defs[0]].Value) == u.Defs[defs[0]].Name
}

// inFile finds a global, function or type that the file itself defines.
func (e *evaluator) inFile(at frame, name string) []value {
	u := at.unit
	if globals := u.globals(name); len(globals) > 0 {
		found := e.definitions(frame{unit: u}, globals)
		if !anyDefinite(found) && blank(u.Defs[globals[0]].Value) {
			found = append(found, e.elsewhere(u, name)...)
		}
		return e.either(found)
	}
	found := e.presetValues(u, name)
	for _, scope := range u.visible(name, at.scope) {
		v := scopeValue(ref{u, scope})
		if v.at = at; v.form == function && u.ownerOf(scope) != "" {
			v.self = e.boundSelf(at)
		}
		found = append(found, v)
	}
	return found
}

// elsewhere evaluates the assignments that other files of a folder make to its global.
func (e *evaluator) elsewhere(u *unit, name string) []value {
	var found []value
	for _, other := range e.using(u, catalog.Naming, name) {
		if other != u && path.Dir(other.path) == path.Dir(u.path) {
			found = append(found, e.definitions(frame{unit: other}, other.globals(name))...)
		}
	}
	return found
}

func scopeValue(scope ref) value {
	s := scope.unit.Scopes[scope.index]
	if s.Kind == summary.TypeScope {
		return value{form: class, scope: scope, names: []string{s.Name}}
	}
	return value{form: function, scope: scope, at: frame{unit: scope.unit}}
}

// inherited finds a member of the enclosing types that is used without a receiver.
func (e *evaluator) inherited(at frame, name string) []value {
	u := at.unit
	for scope := at.scope; scope > 0; scope = u.Scopes[scope].Parent {
		if s := u.Scopes[scope]; s.Kind == summary.TypeScope && s.Name != "" {
			object := value{form: instance, scope: ref{u, scope}}
			if self := e.boundSelf(at); self != nil && u.ownerOf(at.scope) == s.Name {
				object = *self
			}
			if e.declares(object.scope, name) {
				return e.member(object, name)
			}
		}
	}
	return nil
}

// inProject finds a top-level name in another file: one that is imported
// wholesale, or else the nearest that defines it.
func (e *evaluator) inProject(u *unit, name string) []value {
	return e.once(question{ref: ref{unit: u}, name: name}, func() []value {
		for _, imported := range u.Imports {
			if imported.Name == "*" {
				if found := e.inModule(e.moduleUnits(u, imported.Module, name), name); len(found) > 0 {
					return found
				}
			}
		}
		return e.topLevel(nearest(u, e.search(u, name, func(other *unit) bool { return other != u && other.defines(name) })), name)
	})
}

// defines reports whether a file has a global, function or type of a name.
func (u *unit) defines(name string) bool {
	return len(u.globals(name)) > 0 || len(u.visible(name, 0)) > 0 || len(u.presets(name)) > 0
}

// nearest keeps the files that share the longest path with one.
func nearest(to *unit, units []*unit) []*unit {
	shared := func(u *unit) int {
		a, b := strings.Split(path.Dir(to.path), "/"), strings.Split(path.Dir(u.path), "/")
		n := 0
		for n < len(a) && n < len(b) && a[n] == b[n] {
			n++
		}
		if n == len(a) && n == len(b) {
			n++
		}
		return n
	}
	longest := 0
	for _, u := range units {
		longest = max(longest, shared(u))
	}
	return slices.DeleteFunc(units, func(u *unit) bool { return shared(u) < longest })
}

func (e *evaluator) topLevel(units []*unit, name string) []value {
	var found []value
	for _, u := range units {
		found = append(found, e.inFile(frame{unit: u}, name)...)
	}
	return distinct(found)
}
