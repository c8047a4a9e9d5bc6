package deploy

import (
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// mount loads a file, or those files in a folder that are no other component's.
// A folder that holds components is source, not settings.
func (p *program) mount(name string, input summary.Input) {
	if _, holdsComponents := p.names().below[name]; holdsComponents && !isProxyFolder(input.Target) {
		return
	}
	isOwn := func(file string) bool { return p.Owner(file) == p.component || p.isAlone(name) }
	switch entry, _ := p.r.Resolve(name); entry.Kind {
	case tree.File:
		p.loadGiven(name, input, isOwn(name))
	case tree.Dir:
		for _, file := range p.files().under(name) {
			// Several programs may share one folder of settings, and only a proxy reads its routes.
			isOthersRoutes := p.config(file).Format == summary.Proxy && !isProxyFolder(input.Target) && !p.isAlone(name)
			if p.Owner(file) == "" && isInUse(file) && p.receiver(file, "") == "" && !isOthersRoutes {
				p.load(file, isOwn(file))
			}
		}
		for _, file := range p.unnamedRoutes(name, input.Target) {
			p.loadGiven(file, summary.Input{Mounted: true}, isOwn(file))
		}
	default:
		if template := p.standIn(name); template != "" && !isExample(template) {
			p.load(template, isOwn(template))
		}
	}
}

// isProxyFolder reports a place in an image from which a proxy reads its routes.
func isProxyFolder(target string) bool {
	return containsAny(target, "etc/nginx", "nginx/conf", "etc/caddy", "etc/haproxy", "etc/apache2", "apache2/conf", "etc/httpd")
}

// unnamedRoutes lists the files of a proxy's folder whose names do not say what they are.
func (s *state) unnamedRoutes(folder, target string) (files []string) {
	if !isProxyFolder(target) {
		return nil
	}
	for _, entry := range s.r.List(folder) {
		if entry.Kind == tree.Dir {
			files = append(files, s.unnamedRoutes(entry.Path, target)...)
		} else if s.Of(entry.Path).Role == "" && !isExample(entry.Path) {
			files = append(files, entry.Path)
		}
	}
	return files
}

// loadGiven loads a file that the program is handed, whatever its name.
func (p *program) loadGiven(file string, input summary.Input, own bool) {
	if p.Of(file).Role == fact.Manifest || manifest.Reads(file) {
		p.load(file, own)
	} else if !p.loaded[file] {
		p.loaded[file] = true
		p.take(p.given(file, input), entry{own: own, symbols: unset}, file)
	}
}

// given reads a file that is no manifest by its name as what an input makes of it.
func (p *program) given(file string, input summary.Input) *summary.Config {
	if p.Of(file).IsCode() && input.Mounted || !manifest.MayBeGiven(file) {
		return &summary.Config{}
	}
	config, err := manifest.Given(input, p.r.Text(file))
	if err != nil {
		p.cutOff(step(file, summary.Span{Line: 1, EndLine: 1}, ""), "is past the limits on a file")
	}
	return &config
}

// indexComposeInputs has, for each file or folder that compose gives to a
// service, the components that get it.
func (s *state) indexComposeInputs() map[string][]string {
	inputs := map[string][]string{}
	for _, file := range s.composed().files {
		for _, w := range s.unit(file).workloads {
			for _, input := range w.Inputs {
				name := path.Join(path.Dir(file), plain(input.Path, w.unit.symbols))
				inputs[name] = append(inputs[name], w.component)
			}
		}
	}
	for name, components := range inputs {
		inputs[name] = slices.Compact(slices.Sorted(slices.Values(components)))
	}
	return inputs
}

// isAlone reports whether no other component is given a file or folder.
func (p *program) isAlone(name string) bool { return len(p.composeInputs()[name]) <= 1 }
