package deploy

import (
	"path"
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

// loadLibraries adds the dependencies of the repository's own libraries that
// the program is built with, and of theirs in turn.
func (p *program) loadLibraries() {
	for i := 0; i < len(p.dependencies); i++ {
		p.dependencies[i].Name = p.aliased(p.dependencies[i])
		name := p.dependencies[i].Name
		for _, file := range p.files().builds[spell.Fold(name[strings.LastIndexAny(name, ":/")+1:])] {
			if p.dependencies[i].local = true; p.Owner(file) == "" {
				p.load(file, false)
			}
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
