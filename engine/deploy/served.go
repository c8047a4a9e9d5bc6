package deploy

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// receiver is the component that a file such as config/orders-docker.yml is
// named for, where the file lies in a config server or in no component.
func (s *state) receiver(file, owner string) string {
	if owner == "" && !strings.Contains(strings.ToLower(path.Dir(file)), "conf") || !isLoadable(file) {
		return ""
	}
	for name := spell.Stem(file); ; {
		if receiver := s.exactly(name); receiver != "" && receiver != owner && (owner == "" || s.servesConfig(owner)) {
			return receiver
		}
		i := strings.LastIndexAny(name, "-.")
		if i < 0 {
			return ""
		}
		name = name[:i]
	}
}

// servesConfig reports a config server, by its name or its build.
func (s *state) servesConfig(component string) bool {
	for _, root := range s.Policy.Roots(component) {
		for _, build := range []string{"pom.xml", "build.gradle", "build.gradle.kts"} {
			if slices.ContainsFunc(s.config(path.Join(root, build)).Dependencies, func(d summary.Dependency) bool { return catalog.ConfigServer.ShownBy(d.Name) }) {
				return true
			}
		}
	}
	return strings.Contains(strings.ToLower(component), "config")
}

// isServable reports a file that lies where a config server would keep it.
func isServable(file, owner string) bool {
	folder := strings.ToLower(path.Dir(file))
	inServer := strings.Contains(strings.ToLower(owner), "config") && strings.Contains(folder, "resources/")
	return (isYAML(file) || path.Ext(file) == ".properties") && (inServer || owner == "" && strings.Contains(folder, "config"))
}

// loadServed loads what a config server holds under the application's name, and
// the files that it hands to every application.
func (p *program) loadServed() {
	isClient := slices.ContainsFunc(p.keys, catalog.IsConfigServerKey)
	served := slices.Clone(p.files().served[p.component])
	for _, name := range p.query().property("spring.application.name") {
		served = append(served, without(p.files().servable, func(file string) bool { return !isProfileOf(spell.Stem(file), name.Text) })...)
	}
	for _, file := range without(served, func(file string) bool { return !isInUse(file) }) {
		p.load(file, true)
	}
	for _, folder := range sortedKeys(p.files().serving) {
		if !isClient && !slices.ContainsFunc(served, func(file string) bool { return path.Dir(file) == folder }) {
			continue
		}
		for _, file := range p.files().inFolder[folder] {
			if strings.HasPrefix(path.Base(file), "application") && isInUse(file) {
				p.load(file, false)
			}
		}
	}
}

// isProfileOf reports a file's name such as orders or orders-prod, for the application orders.
func isProfileOf(name, application string) bool {
	profile, ok := strings.CutPrefix(strings.ToLower(name)+"-", strings.ToLower(application)+"-")
	return ok && (profile == "" || catalog.IsEnvironment(strings.TrimSuffix(profile, "-")))
}
