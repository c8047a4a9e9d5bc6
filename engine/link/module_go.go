package link

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// golang tries the importer's own module and its replacements, and then every
// other module of the tree, as a workspace would.
func (r resolver) golang(dir, imported, node string) Module {
	own := r.nearest(dir, "go.mod", "")
	modules := r.configs.goModules.Get(r.reader, own)
	var named string
	for module := range tree.Upward(imported) { // the longest name first
		root := modules[module]
		if root == "" && strings.Contains(module, ".") {
			root = r.building("go.mod", module)
		}
		if root == "" {
			continue
		}
		folder := path.Join(root, strings.TrimPrefix(imported, module))
		if found := r.goPackage(folder); found.Exists() {
			return found
		}
		if named == "" && modules[module] != "" {
			named = folder
		}
	}
	// With no module to say where the repository begins, any end of the path may be its folder.
	for rest := imported; own == "" && strings.Contains(rest, "/"); _, rest, _ = strings.Cut(rest, "/") {
		_, inner, _ := strings.Cut(rest, "/")
		candidates := []string{rest}
		for _, root := range r.Policy.Roots(node) {
			candidates = append(candidates, path.Join(root, inner))
		}
		for _, folder := range candidates {
			if found := r.goPackage(folder); found.Exists() {
				return found
			}
		}
	}
	return Module{Target: named}
}

func (r resolver) goPackage(dir string) Module {
	if entry, _ := r.reader.Resolve(dir); entry.Kind == tree.Dir {
		dir = entry.Path
	}
	files := GoFiles(r.reader, dir)
	if len(files) == 0 {
		return Module{}
	}
	return Module{Family: r.family, Dir: dir, Target: files[0]}
}

// GoFiles lists the files of the package in a folder.
func GoFiles(r *index.Reader, dir string) (files []string) {
	if dir == "." {
		dir = ""
	}
	for _, entry := range r.List(dir) {
		if entry.Kind != tree.Dir && strings.HasSuffix(entry.Path, ".go") && !strings.HasSuffix(entry.Path, "_test.go") {
			files = append(files, entry.Path)
		}
	}
	return files
}

// readGoModules gives the folder of the module that a go.mod declares, and of each
// that it replaces with a folder.
func readGoModules(r *index.Reader, file string) map[string]string {
	modules := map[string]string{}
	for line := range strings.Lines(string(r.Text(file))) {
		before, after, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "replace "), "=>")
		from, to := strings.Fields(before), strings.Fields(after)
		switch {
		case len(from) > 1 && from[0] == "module":
			modules[strings.Trim(from[1], `"`)] = path.Dir(file)
		case len(from) > 0 && len(to) > 0 && to[0][0] == '.':
			modules[from[0]] = path.Join(path.Dir(file), to[0])
		}
	}
	return modules
}
