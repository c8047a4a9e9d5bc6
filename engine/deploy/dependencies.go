package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

type dependency struct {
	summary.Dependency
	file string
	// local marks a library whose source is in the repository.
	local bool
}

// loadLibraries adds the dependencies of the repository's own libraries that the
// program is built with, and of theirs in turn, and the settings on their class path.
func (p *program) loadLibraries() {
	for i := 0; i < len(p.dependencies); i++ {
		p.dependencies[i].Name = p.aliased(p.dependencies[i])
		for _, file := range p.buildsOf(p.dependencies[i]) {
			if p.dependencies[i].local = true; p.Owner(file) == "" && !p.loaded[file] {
				p.load(file, false)
				p.loadResources(path.Dir(file))
			}
		}
	}
}

// buildsOf lists the build files here that a dependency may stand for.
func (s *state) buildsOf(d dependency) []string {
	if path.Base(d.file) == "package.json" {
		return s.Building(s.r, "package.json", d.Name)
	}
	return s.files().builds[spell.Fold(d.Name[strings.LastIndexAny(d.Name, ":/")+1:])]
}

// loadResources takes a JVM library's settings files as defaults. Only one application
// file on a class path counts, which is the program's own if it has any.
func (p *program) loadResources(library string) {
	isApplication := func(file string) bool { return strings.HasPrefix(path.Base(file), "application.") }
	for _, file := range p.files().inFolder[path.Join(library, "src/main/resources")] {
		isHidden := isApplication(file) && slices.ContainsFunc(p.files().owned[p.component], isApplication)
		if isInUse(file) && !isHidden && !p.loaded[file] && p.config(file).Format == summary.Settings {
			p.loaded[file] = true
			p.set(p.config(file).Bindings, entry{tier: shared, symbols: unset}, file)
		}
	}
}

const versionCatalog = "gradle/libs.versions.toml"

// aliased is a dependency's name, or that of the library which it stands for in
// Gradle's version catalog.
func (s *state) aliased(d dependency) string {
	alias, ok := strings.CutPrefix(d.Name, "libs.")
	if !ok {
		return d.Name
	}
	for folder := range ancestors(d.file) {
		for _, b := range s.config(path.Join(folder, versionCatalog)).Bindings {
			if field, ok := strings.CutPrefix(spell.Fold(b.Key), "libraries"+spell.Fold(alias)); ok && (field == "" || field == "module" || field == "name") {
				return b.Text
			}
		}
	}
	return d.Name
}

func (p *program) dependsOn(sign *catalog.Sign) (fact.Step, bool) {
	for _, d := range p.dependencies {
		if sign.ShownBy(d.Name) {
			return step(d.file, d.Span, "depends on "+d.Name), true
		}
	}
	return fact.Step{}, false
}
