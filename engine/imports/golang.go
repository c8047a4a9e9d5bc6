package imports

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// golang tries the importer's own module and its replacements, and then the
// modules of all nodes, as a workspace would.
func (r *Resolver) golang(dir, imported string) string {
	own := r.manifest(dir, "go.mod")
	if file := r.goPackage(r.goModules(own), imported); file != "" {
		return file
	}
	first, _, _ := strings.Cut(imported, "/")
	if isGoStandard(first) {
		return ""
	}
	if file := r.goPackage(r.published("go.mod", r.goModuleName), imported); file != "" || own != "" {
		return file
	}
	// With no module to say where the repository begins, any end of the path may be its folder.
	for rest := imported; strings.Contains(rest, "/"); _, rest, _ = strings.Cut(rest, "/") {
		if file := r.goFile(rest); file != "" {
			return file
		}
	}
	return ""
}

func isGoStandard(first string) bool {
	return spell.Among(" archive bufio bytes cmp compress container context crypto database embed encoding errors flag fmt go hash html"+
		" image io iter log maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text time"+
		" unicode unsafe ", first)
}

func (r *Resolver) goPackage(modules map[string]string, imported string) string {
	if dir := goFolder(modules, imported); dir != "" {
		return r.goFile(dir)
	}
	return ""
}

// goFolder is where a package lies, in the module with the longest name that holds it.
func goFolder(modules map[string]string, imported string) string {
	for module := range upward(imported) {
		if dir := modules[module]; dir != "" {
			return path.Join(dir, strings.TrimPrefix(imported, module))
		}
	}
	return ""
}

func (r *Resolver) goFile(dir string) string {
	for _, file := range r.Folder(dir) {
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			return file
		}
	}
	return ""
}

// goModules gives the folder of the module that a go.mod declares, and of each
// that it replaces with a folder.
func (r *Resolver) goModules(file string) map[string]string {
	return memo(r, "modules", file, func() map[string]string {
		if file == "" {
			return nil
		}
		modules := map[string]string{r.goModuleName(file): path.Dir(file)}
		for line := range strings.Lines(string(r.Text(file))) {
			before, after, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "replace "), "=>")
			if from, to := strings.Fields(before), strings.Fields(after); len(from) > 0 && len(to) > 0 && to[0][0] == '.' {
				modules[from[0]] = path.Join(path.Dir(file), to[0])
			}
		}
		return modules
	})
}

func (r *Resolver) goModuleName(file string) string {
	for line := range strings.Lines(string(r.Text(file))) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}
