package link

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// python looks where sys.path is likely to: in the folders above the importer,
// nearest first, and then among the packages that are installed from the tree.
func (r resolver) python(dir, name, node string) Module {
	module := strings.ReplaceAll(name, ".", "/")
	top, _, _ := strings.Cut(module, "/")
	if isPythonStandard(top) {
		return Module{}
	}
	for above := range tree.Upward(dir) {
		// The folder of a package is not on the path, unless a script is run from it.
		isPackage := r.file(above, "/__init__.py") != ""
		for _, root := range [...]string{above, path.Join(above, "src")} {
			found := r.pythonModule(path.Join(root, module))
			isBareFolder := found.File == "" && module == top
			yieldsToLibrary := (isPackage || isBareFolder) && r.isLibraryName(top)
			if found.Exists() && !yieldsToLibrary {
				return found
			}
			// A package with an __init__.py hides every other of its name. A namespace package does not.
			if !isPackage && r.file(path.Join(root, top), "/__init__.py") != "" && r.Owner(path.Join(root, top, "_")) == node {
				return Module{}
			}
		}
	}
	installed := r.only([]string{top, "src/" + top, "../" + top + "/__init__.py"}, func(root string) Module {
		// A lone module is installed by nothing, and counts only for a file that extends the path.
		for _, root := range [...]string{root, path.Join(root, "src")} {
			if r.isFolder(path.Join(root, top)) {
				return r.pythonModule(path.Join(root, module))
			}
		}
		if path.Base(root) == top && r.file(root, "/__init__.py") != "" {
			return r.pythonModule(path.Join(path.Dir(root), module))
		}
		return Module{}
	})
	if installed.Exists() || r.isLibraryName(top) {
		return installed
	}
	// A shared package may be installed from anywhere in the tree.
	isInner := func(folder string) bool { return r.file(path.Dir(folder), "/__init__.py") != "" }
	if folders := slices.DeleteFunc(r.SharedFolders(r.reader, top), isInner); len(folders) == 1 {
		return r.pythonModule(path.Join(path.Dir(folders[0]), module))
	}
	return Module{}
}

// isLibraryName reports a name that the catalog knows as a library's, as redis is.
// A module of that name inside a package, or a folder with no code, does not hide it.
func (r resolver) isLibraryName(name string) bool { return r.Catalog.Table(r.family).Mentions(name) }

// onExtendedPath finds a lone module at the root of a node, for a file that edits sys.path.
func (r resolver) onExtendedPath(name string) Module {
	if isPythonStandard(name) || r.isLibraryName(name) {
		return Module{}
	}
	return r.only([]string{name + ".py", "src/" + name + ".py"}, func(root string) Module {
		return r.inFile(r.file(path.Join(root, name), ".py") + r.file(path.Join(root, "src", name), ".py"))
	})
}

func (r resolver) pythonModule(stem string) Module {
	module := Module{Family: r.family, File: r.file(stem, ".py", "/__init__.py")}
	if r.isFolder(stem) {
		module.Dir = stem
	}
	if !module.Exists() {
		return Module{}
	}
	module.Target = cmp.Or(module.File, module.Dir)
	return module
}

// isPythonStandard knows the commonest modules, and those that a node might be named as.
func isPythonStandard(name string) bool {
	return spell.Among(" __future__ abc argparse asyncio base64 calendar collections contextlib copy csv dataclasses datetime decimal email enum"+
		" functools hashlib html http io itertools json locale logging math numbers operator os pathlib platform profile queue random re"+
		" secrets select signal socket ssl statistics string subprocess sys tempfile threading time token types typing unittest urllib uuid"+
		" warnings xml ", name)
}

// ruby looks in the importer's own lib, and then in those of the other nodes and gems.
func (r resolver) ruby(dir, module string) string {
	if file := r.nearest(dir, "lib/"+module, ".rb"); file != "" {
		return file
	}
	return r.only([]string{"lib/" + module + ".rb"}, func(root string) Module {
		if !strings.Contains(module, "/") && path.Base(root) != module {
			return Module{} // more likely a gem, which the node merely wraps
		}
		return r.inFile(r.file(path.Join(root, "lib", module), ".rb"))
	}).File
}
