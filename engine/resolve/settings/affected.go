package settings

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// Affected says whose calls a change to a config file can move. All is set
// where it can move anyone's, as when a host name comes to mean another workload.
func Affected(base, head *Settings, file string) (components []string, all bool) {
	if !mayConfigure(file) && !mayDeploy(file) {
		return nil, false
	}
	defer base.lock()()
	defer head.lock()()
	old, changed := base.config(file), head.config(file)
	if gist(old) == gist(changed) {
		return nil, false
	}
	if traitsOf(old) != traitsOf(changed) || base.directory(file) != head.directory(file) ||
		head.project.Component(file) == "" && isSharedFormat(file, old, changed) {
		return nil, true
	}
	candidates := withoutEmpty(append(base.receivers(file), head.receivers(file)...))
	return slices.DeleteFunc(candidates, func(c string) bool { return base.program(c).gist() == head.program(c).gist() }), false
}

// traits are what one program's build means for the others.
type traits struct{ registers, isPlatform, servesConfig bool }

func traitsOf(build *summary.Config) traits {
	has := func(sign *catalog.Sign) bool {
		return slices.ContainsFunc(build.Dependencies, func(d summary.Dependency) bool { return sign.ShownBy(d.Name) })
	}
	return traits{has(catalog.Registers), has(catalog.Platform), has(catalog.ConfigServer)}
}

// isSharedFormat reports a file outside every component that any may load,
// mount or be served.
func isSharedFormat(file string, configs ...*summary.Config) bool {
	return slices.ContainsFunc(configs, func(c *summary.Config) bool {
		return c.Format == summary.Dotenv || c.Format == summary.Settings && isShareable(file) || c.Format == summary.Proto ||
			isModuleBuild(file) || strings.HasSuffix(file, versionCatalog)
	})
}

func withoutEmpty(components []string) []string {
	slices.Sort(components)
	return slices.DeleteFunc(slices.Compact(components), func(c string) bool { return c == "" })
}

// receivers are the components that may be given a file or what it defines.
func (s *Settings) receivers(file string) []string {
	owner := s.project.Component(file)
	if s.files().serving[path.Dir(file)] || isServable(file, owner) {
		return slices.Clone(s.project.Components())
	}
	found := []string{owner, s.names().below[path.Dir(file)], s.exactly(path.Base(path.Dir(file)))}
	for _, w := range s.config(file).Workloads {
		for _, input := range w.Inputs { // a file that others mount is no longer its folder's
			found = append(found, s.project.Component(path.Join(path.Dir(file), plain(input.Path, unset))))
		}
	}
	units := s.unitsAround(file)
	for _, u := range slices.Clone(units) {
		for _, name := range sortedKeys(u.bundles) {
			units = append(units, s.unitsNaming(name)...)
		}
	}
	for _, u := range units {
		found = append(found, sortedKeys(u.running)...)
	}
	return found
}

// unitsAround are a file's own unit, the charts inside that, and the units
// that may load, mount or build from the file.
func (s *Settings) unitsAround(file string) []*unit {
	key := s.files().unitOf(file)
	keys := slices.Concat([]string{key}, s.mentioning(strings.TrimPrefix(path.Base(file), ".")))
	for folder := range ancestors(file) {
		if s.files().charts[folder] {
			keys = append(keys, folder)
		}
	}
	for _, inner := range s.files().under(key) {
		keys = append(keys, s.files().unitOf(inner))
	}
	return s.withCompose(keys)
}

// directory spells out the names and ports that a file gives to components.
func (s *Settings) directory(file string) string {
	var out strings.Builder
	config := s.config(file)
	if !mayDeploy(file) && !mayName(file) {
		return ""
	}
	u := s.unit(s.files().unitOf(file))
	for _, w := range u.workloads {
		if len(w.names) > 0 || len(w.Ports) > 0 {
			fmt.Fprintln(&out, w.names, w.component, w.Ports, w.labels["app"], w.labels["app.kubernetes.io/name"])
		}
	}
	for _, name := range sortedKeys(u.services) {
		for _, v := range u.services[name] {
			fmt.Fprintln(&out, name, v.selector, u.name(v.External), v.Ports)
		}
	}
	for _, r := range u.routes {
		fmt.Fprintln(&out, r.Prefix, plain(r.Target, r.symbols))
	}
	own := &listeners{applications: map[string]answer{}, ports: map[string][]answer{}}
	if own.add("", file, config); mayName(file) && len(own.applications)+len(own.ports) > 0 {
		fmt.Fprintln(&out, sortedKeys(own.applications), sortedKeys(own.ports))
	}
	return out.String()
}
