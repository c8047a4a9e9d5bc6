package link

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Module is what an import's path leads to. The zero Module is a library's.
type Module struct {
	Family catalog.Family
	// File holds the module's top-level names. A Go package, or a Python one with
	// no __init__.py, has none.
	File string
	// Dir holds a Go package's files, or the modules inside a Python or Rust one.
	Dir string
	// Target is the path that stands for the module in a finding. It is set even
	// where nothing is there, since a build may put it there.
	Target string
}

// Exists reports a module that is in the tree.
func (m Module) Exists() bool { return m.File != "" || m.Dir != "" }

// Module resolves a path, as the language of the file that imports it would.
func (l *Linker) Module(f *File, written string) Module {
	r := resolver{l.Program, l.Reader, f.Family}
	switch {
	case f.Family == catalog.Python && strings.HasPrefix(written, "."):
		name := strings.TrimLeft(written, ".")
		return r.pythonModule(path.Join(f.Path, strings.Repeat("../", len(written)-len(name)), strings.ReplaceAll(name, ".", "/")))
	case strings.HasPrefix(written, "."):
		return r.relative(f.Dir, written)
	case f.Family == catalog.Rust:
		return r.rust(f.Path, written)
	case f.Family == catalog.C:
		return r.inFile(r.nearest(f.Dir, written, ""))
	case f.Family == catalog.Other:
		return r.inFile(r.file(path.Join(f.Dir, written), ""))
	}
	// These lookups read build files, so each is stored: a version bump then relinks nothing.
	dir := f.Dir
	if f.Family == catalog.Go || f.Family == catalog.JavaScript {
		dir = l.configs.project.Get(l.Reader, dir)
	}
	module := l.modules.Ask(l.Reader, strings.Join([]string{string(f.Family), dir, written, l.Owner(f.Path)}, "\x00"))
	if !module.Exists() && f.extendsPath {
		return r.onExtendedPath(written)
	}
	return module
}

func (p *Program) findModule(reader *index.Reader, key string) Module {
	parts := strings.SplitN(key, "\x00", 4)
	if len(parts) < 4 {
		return Module{}
	}
	r, dir, written := resolver{p, reader, catalog.Family(parts[0])}, parts[1], parts[2]
	switch r.family {
	case catalog.Go:
		return r.golang(dir, written, parts[3])
	case catalog.JavaScript:
		return r.inFile(r.javascript(dir, written))
	case catalog.Python:
		return r.python(dir, written, parts[3])
	case catalog.Ruby:
		return r.inFile(r.ruby(dir, written))
	}
	return Module{}
}

// submodule is the module of a name inside another.
func (l *Linker) submodule(outer Module, name string) Module {
	r := resolver{l.Program, l.Reader, outer.Family}
	switch {
	case outer.Dir == "":
	case outer.Family == catalog.Python:
		return r.pythonModule(path.Join(outer.Dir, name))
	case outer.Family == catalog.Rust:
		return r.rustModule(outer.Dir, name)
	}
	return Module{}
}

// Target returns the path in the tree that an import names, or "" for a library's.
func (l *Linker) Target(f *File, imported summary.Import) string {
	if isNamespaced(f, imported) {
		return l.namespacedTarget(f, imported)
	}
	if f.Family == catalog.Python && imported.Name != "" && imported.Name != "*" {
		separator := "."
		if strings.HasSuffix(imported.Module, ".") {
			separator = ""
		}
		if inner := l.Module(f, imported.Module+separator+imported.Name); inner.Exists() {
			return inner.Target
		}
	}
	module := l.Module(f, imported.Module)
	if inner := l.submodule(module, imported.Name); f.Family == catalog.Rust && inner.Exists() {
		return inner.Target
	}
	return module.Target
}

// sharesProduct reports two namespaces with the same first two names, as Microsoft.eShop.Basket and Microsoft.eShop.Orders have.
func sharesProduct(a, b string) bool {
	first, second := strings.SplitN(a, ".", 3), strings.SplitN(b, ".", 3)
	return len(first) > 1 && len(second) > 1 && slices.Equal(first[:2], second[:2])
}

func (l *Linker) namespacedTarget(f *File, imported summary.Import) string {
	name := dotted(imported.Module)
	if imported.Name != "*" {
		name = join(name, imported.Name)
	}
	// Projects put their extension methods in the platform's namespaces, which every file imports anyway.
	root, _, _ := strings.Cut(name, ".")
	if f.Family == catalog.CSharp && imported.Name == "*" && spell.Among(" System Microsoft ", root) && !sharesProduct(name, f.Package) {
		return ""
	}
	for ; name != ""; name = qualifier(name) {
		if l.isDeclared(f.Family, lastName(name)) {
			if found := l.declaredIn(f, name, func(string) bool { return true }); len(found) > 0 {
				return found[0].File.Path
			}
		}
		// A type that is not here may be generated, and is still known by its package.
		if imported.As != summary.Qualified && name != dotted(f.Package) {
			homes := l.homes.Ask(l.Reader, string(f.Family)+" "+name)
			if homes = l.preferred(f.Path, homes, func(string) bool { return true }); len(homes) > 0 {
				return homes[0]
			}
		}
		isPackage := imported.Name == "*" && f.Family != catalog.JVM || !spell.IsCapitalised(lastName(name)) && name != join(dotted(imported.Module), imported.Name)
		if isPackage || imported.As != summary.Qualified && f.Family != catalog.JVM {
			break
		}
	}
	return ""
}

// A resolver finds the files of one family's modules.
type resolver struct {
	*Program
	reader *index.Reader
	family catalog.Family
}

func (r resolver) inFile(file string) Module {
	if file == "" {
		return Module{}
	}
	// Data is read as settings are, and an asset is nothing to follow.
	if !r.Of(file).IsCode() && path.Ext(file) != "" {
		return Module{Target: file}
	}
	return Module{Family: r.family, File: file, Target: file}
}

func (r resolver) relative(dir, written string) Module {
	written, _, _ = strings.Cut(written, "?")
	named := path.Join(dir, written)
	var file string
	switch {
	case strings.HasSuffix(written, "/") && !r.isFolder(named), named == "..", strings.HasPrefix(named, "../"):
	case r.family == catalog.JavaScript:
		file = r.script(named)
	case r.family == catalog.Ruby:
		file = r.file(named, ".rb", "")
	default:
		file = r.file(named, "")
	}
	mayBeElsewhere := strings.Contains(written, "../") || strings.HasSuffix(written, "/") && r.isFolder(named)
	if file == "" && mayBeElsewhere && !strings.HasPrefix(named, "..") {
		return Module{Target: named}
	}
	return r.inFile(file)
}

// file is the first that exists of a stem with each of the endings.
func (r resolver) file(stem string, endings ...string) string {
	for _, ending := range endings {
		if entry, _ := r.reader.Resolve(path.Clean(stem + ending)); entry.Kind == tree.File {
			return entry.Path
		}
	}
	return ""
}

func (r resolver) isFolder(name string) bool {
	entry, _ := r.reader.Resolve(name)
	return name == "." || entry.Kind == tree.Dir
}

// nearest is the file with a name in a folder, or in the closest one above it.
func (r resolver) nearest(dir, name string, endings ...string) string {
	for above := range tree.Upward(dir) {
		if found := r.file(path.Join(above, name), endings...); found != "" {
			return found
		}
	}
	return ""
}

// building is the folder of the one build file of a kind that gives what it builds
// a name. Where several do, the name tells nothing.
func (r resolver) building(manifest, name string) string {
	if files := r.Building(r.reader, manifest, name); len(files) == 1 {
		return path.Dir(files[0])
	}
	return ""
}

// published is [resolver.building] for a package that is asked for by version, which only a library repository answers.
func (r resolver) published(manifest, name string) string {
	if folder := r.building(manifest, name); r.Of(folder).InLibrary {
		return folder
	}
	return ""
}

// findRootsWith lists the folders from which packages are installed, which are those of the
// nodes and those with a build file, and that have something at a path.
func (p *Program) findRootsWith(r *index.Reader, name string) []string {
	return slices.DeleteFunc(slices.Clone(p.configs.roots.Get(r, p)), func(root string) bool {
		entry, _ := r.Resolve(path.Join(root, name))
		return !entry.Exists()
	})
}

// only is the one module that find gives for any root that has one of some paths, or
// none if it gives modules of several nodes: then nothing says which is meant.
func (r resolver) only(paths []string, find func(root string) Module) (found Module) {
	var roots []string
	for _, name := range paths {
		roots = append(roots, r.rootsWith.Ask(r.reader, name)...)
	}
	for _, root := range roots {
		switch module := find(root); {
		case !module.Exists():
		case !found.Exists():
			found = module
		case r.Owner(module.Target) != r.Owner(found.Target):
			return Module{}
		}
	}
	return found
}

// configs caches what build files say.
type configs struct {
	// project is the nearest folder with a go.mod, a package.json or a tsconfig.json,
	// and buildRoot the nearest with the build file of one program.
	project, buildRoot index.Memo[string, string]
	roots              index.Memo[*Program, []string]
	goModules, crates  index.Memo[string, map[string]string]
	packages           index.Memo[string, nodePackage]
	aliases            index.Memo[string, aliases]
	bundlers           index.Memo[string, map[string][]string]
}

func newConfigs() configs {
	return configs{
		project:   index.Memo[string, string]{Compute: nearestWith("go.mod", "package.json", "tsconfig.json", "jsconfig.json")},
		buildRoot: index.Memo[string, string]{Compute: nearestWith("Gemfile", "pom.xml", "build.gradle", "build.gradle.kts", "composer.json", ".csproj")},
		roots:     index.Memo[*Program, []string]{Compute: findRoots},
		goModules: index.Memo[string, map[string]string]{Compute: readGoModules},
		crates:    index.Memo[string, map[string]string]{Compute: func(r *index.Reader, file string) map[string]string { return readCrates(r.Text(file)) }},
		bundlers:  index.Memo[string, map[string][]string]{Compute: readBundlerAliases},
		packages:  index.Memo[string, nodePackage]{Compute: readNodePackage},
		aliases:   index.Memo[string, aliases]{Compute: func(r *index.Reader, file string) aliases { return readAliases(r, file, 0) }},
	}
}

// nearestWith returns the function that finds the nearest folder with one of some
// files. A name that starts with a dot is an extension.
func nearestWith(names ...string) func(*index.Reader, string) string {
	return func(r *index.Reader, dir string) string {
		for above := range tree.Upward(dir) {
			for _, name := range names {
				if name[0] == '.' {
					name = path.Base(above) + name // as projects are named
				}
				if r.Stat(path.Join(above, name)) != tree.Absent {
					return above
				}
			}
		}
		return "."
	}
}

func findRoots(r *index.Reader, p *Program) (roots []string) {
	for _, node := range p.Nodes() {
		for _, root := range p.Policy.Roots(node) {
			roots = append(roots, p.narrowed(r, node, root))
		}
	}
	for _, file := range p.Manifests(r) {
		if spell.Among(" pyproject.toml setup.cfg ", path.Base(file)) || path.Ext(file) == ".gemspec" {
			roots = append(roots, path.Dir(file))
		}
	}
	return roots
}

// narrowed finds the folder of a node that is mapped by its name, and so may lie anywhere.
func (p *Program) narrowed(r *index.Reader, node, root string) string {
	if root != "." || p.Owner(".") == node {
		return root
	}
	for _, file := range p.Sources(r, node) {
		for above := range tree.Upward(file) {
			if p.Owner(path.Join(path.Dir(above), "_")) != node {
				return above
			}
		}
	}
	return root
}
