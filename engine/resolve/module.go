package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// imported evaluates what an import brings in.
func (e *evaluator) imported(u *unit, imported summary.Import) []value {
	return e.once(question{ref: ref{u, imported.Start}, name: "import " + imported.As}, func() []value {
		qualified := u.qualifyType(imported.As)
		if found := e.ambient(u, qualified); found != nil {
			return found
		}
		if found := e.importedFromProject(u, imported); len(found) > 0 {
			return found
		}
		return []value{{form: library, names: []string{importedName(imported.Module, imported.As)}, qualified: qualified}}
	})
}

// importedName is what an import is taken to be called: data is settings, under any name.
func importedName(module, as string) string {
	if strings.HasSuffix(module, ".json") {
		return "settings"
	}
	return as
}

func (e *evaluator) importedFromProject(u *unit, imported summary.Import) []value {
	name := imported.Name
	if name == "" || name == defaultExport || name == "*" {
		return e.moduleValue(u, imported.Module, imported.As)
	}
	if found := e.inModule(e.moduleUnits(u, imported.Module, name), name); len(found) > 0 {
		return found
	}
	separator := "."
	if strings.HasSuffix(imported.Module, ".") {
		separator = ""
	}
	if whole := imported.Module + separator + name; spell.Last(catalog.Segments(whole)) == name {
		if files := e.moduleFiles(u, whole); len(files) > 0 && (commonEnding(catalog.Segments(stem(files[0])), catalog.Segments(whole)) > 1 || whole[0] == '.') {
			return e.moduleValue(u, whole, imported.As)
		}
	}
	if u.Package == "" && !strings.HasPrefix(imported.Module, ".") {
		return e.inModule(e.holding(u, e.workspaceFiles(imported.Module), name), name)
	}
	// Some languages let a package's name differ from its folder's.
	if !u.sameRoot(imported.Module) {
		return nil
	}
	return e.topLevel(e.search(u, name, func(other *unit) bool {
		return slices.Equal(catalog.Segments(other.Package), catalog.Segments(imported.Module)) && other.defines(name)
	}), name)
}

// workspaceFiles are those of a shared package whose entry file lies deeper than
// its folder, as libs/common/src/index.ts does.
func (e *evaluator) workspaceFiles(module string) []string {
	return without(e.corpus("").paths(), func(file string) bool { return !inPackage(file, module) })
}

// inPackage reports a file below a folder that is named as a module's last part.
func inPackage(file, module string) bool {
	return strings.Contains("/"+file, "/"+module[strings.LastIndexAny(module, "/.:")+1:]+"/")
}

func (u *unit) sameRoot(module string) bool {
	own, other := catalog.Segments(u.Package), catalog.Segments(module)
	return len(own) > 0 && len(other) > 0 && own[0] == other[0]
}

func (e *evaluator) moduleValue(u *unit, name, as string) []value {
	files := e.moduleFiles(u, name)
	if len(files) == 0 && strings.HasPrefix(name, "@") {
		files = e.workspaceFiles(name)
	}
	if len(files) == 0 {
		return nil
	}
	return []value{{form: module, files: files, at: frame{unit: u}, names: []string{as}}}
}

// inModule finds a module's member: a top-level name, something that it passes
// on from another, a field of what it exports, or a member of its one type.
func (e *evaluator) inModule(units []*unit, name string) []value {
	var found []value
	for _, u := range units {
		found = append(found, e.once(question{ref: ref{unit: u}, name: "." + name}, func() []value { return e.inUnit(u, name) })...)
	}
	return e.either(found)
}

func (e *evaluator) inUnit(u *unit, name string) []value {
	if found := e.definitions(frame{unit: u}, u.defsNamed(name, u.isExport)); len(found) > 0 {
		return found
	}
	if found := slices.DeleteFunc(each(e.exportsOf(u), func(v value) []value { return e.member(v, name) }), func(v value) bool {
		return v.form == unset && !v.configured
	}); anyDefinite(found) {
		return found
	}
	if found := e.inFile(frame{unit: u}, name); len(found) > 0 {
		return found
	}
	if imported, ok := u.imports[name]; ok {
		return e.imported(u, imported)
	}
	for _, scope := range u.scopes[path.Base(stem(u.path))] {
		if owner := (ref{u, scope}); u.Scopes[scope].Kind == summary.TypeScope && e.declares(owner, name) {
			return e.member(scopeValue(owner), name)
		}
	}
	for _, imported := range u.Imports {
		if imported.Name == "*" {
			if found := e.inModule(e.moduleUnits(u, imported.Module, name), name); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// A module's own value is summarised as a global called default, or as
// assignments to an object called exports.
const (
	defaultExport = "default"
	exportsObject = "exports"
)

func (u *unit) isExport(def summary.Def) bool {
	return def.Kind == summary.Field && u.Name(def.Target) == exportsObject
}

func (e *evaluator) exportsOf(u *unit) []value {
	whole := u.defsNamed(exportsObject, func(def summary.Def) bool { return def.Kind == summary.Field && def.Target.Kind == summary.Symbol })
	found := e.definitions(frame{unit: u}, slices.Concat(u.globals(defaultExport), whole))
	return append(found, e.evalAll(frame{unit: u}, u.Scopes[0].Returns)...)
}

// exported is the value of a module as a whole. Of a folder, only the file that
// stands for it counts.
func (e *evaluator) exported(m value) []value {
	var found []value
	for _, file := range m.files {
		if len(m.files) == 1 || path.Base(stem(file)) == "index" {
			if u := e.unit(file); u != nil {
				found = append(found, e.exportsOf(u)...)
			}
		}
	}
	return found
}
