package deploy

import (
	"cmp"
	"path"
	"slices"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// loadShared loads the files above the component's folders, and the dependencies of a parent build.
func (p *program) loadShared() {
	for _, root := range p.Policy.Roots(p.component) {
		codebase := p.codebaseOf(root)
		for folder := range ancestors(root) {
			p.loadAbove(folder, folder == codebase)
		}
	}
}

// codebaseOf is the folder of the one application that a node without a build of its
// own is a part of, as the web, worker and clock processes of a Rails app are. It is
// "" if there is none. A Go module or a Cargo workspace is not one: each of its
// programs links only what it imports.
func (p *program) codebaseOf(root string) string {
	isOtherBuild := func(file string) bool {
		return isModuleBuild(file) || path.Base(file) == "go.mod" || path.Base(file) == "Cargo.toml"
	}
	standsAlone := func(file string) bool {
		return isApplicationBuild(file) || isOtherBuild(file) || hasWord(file, "dockerfile")
	}
	if slices.ContainsFunc(p.files().owned[p.component], standsAlone) {
		return ""
	}
	for folder := range ancestors(root) {
		switch files := p.files().inFolder[folder]; {
		case slices.ContainsFunc(files, isOtherBuild):
			return ""
		case slices.ContainsFunc(files, isApplicationBuild):
			return folder
		}
	}
	return ""
}

// shareEnvironment gives a process that nothing deploys by itself the variables of the other
// processes of its application, or of the node that it lies in, since it then runs in their container or is set up as they are.
func (p *program) shareEnvironment() {
	roots := p.Policy.Roots(p.component)
	if len(p.workloads) > 0 || len(roots) == 0 {
		return
	}
	codebase, enclosing := p.codebase(), p.Owner(path.Join(path.Dir(roots[0]), "_"))
	if codebase == "" && enclosing == "" {
		return
	}
	for _, node := range p.Nodes() {
		sibling := &program{state: p.state, component: node}
		isSibling := codebase != "" && (sibling.codebase() == codebase || slices.Contains(p.Policy.Roots(node), codebase))
		if node == p.component || !isSibling && node != enclosing {
			continue
		}
		for _, u := range p.unitsOf(node) {
			for _, w := range u.running[node] {
				env := map[string]*entry{}
				p.environment(w, env, 0)
				for _, name := range sortedKeys(env) {
					env[name].own = false
					p.add(env[name])
				}
			}
		}
	}
}

// codebase is that of the first of the program's folders that has one.
func (p *program) codebase() (folder string) {
	for _, root := range p.Policy.Roots(p.component) {
		folder = cmp.Or(folder, p.codebaseOf(root))
	}
	return folder
}

func isApplicationBuild(file string) bool {
	return slices.Contains([]string{"Gemfile", "composer.json", "requirements.txt", "pyproject.toml", "Pipfile", "package.json", "mix.exs"}, path.Base(file))
}

func (p *program) loadAbove(folder string, isCodebase bool) {
	files := p.files().inFolder[folder]
	for _, name := range configFolders {
		files = slices.Concat(files, p.files().inFolder[path.Join(folder, name)])
	}
	for _, file := range files {
		// The rest of a codebase may be a node's, as its web process is beside a worker in a folder of its own.
		isOthers := p.Owner(file) != "" && (!isCodebase || !p.isRunFrom(folder))
		if p.loaded[file] || isOthers || !isInUse(file) || p.receiver(file, "") != "" {
			continue
		}
		if isJVMBuild(file) || p.names().below[folder] == p.component {
			p.load(file, true)
		} else if isCodebase && (isApplicationBuild(file) || catalog.IsDatabaseFile(file)) {
			p.load(file, false)
		} else if config := p.shareable(file); config != nil {
			p.loaded[file] = true
			p.set(config.Bindings, entry{tier: shared, variable: config.Format == summary.Dotenv, symbols: unset}, file)
		}
	}
}

// isRunFrom reports whether nothing shows the program to be built apart from a folder above it.
func (p *program) isRunFrom(folder string) bool {
	isApart := func(w *workload) bool { return w.context != "" && w.context != folder }
	return p.d.hasCode.Ask(p.r, p.component) && !slices.ContainsFunc(p.workloads, isApart)
}

func (s *state) shareable(file string) *summary.Config {
	if !isShareable(file) {
		return nil
	}
	if config := s.config(file); config.Format == summary.Dotenv || config.Format == summary.Settings {
		return config
	}
	return nil
}
