package imports

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

func (r *Resolver) rust(file string, imported summary.Import) string {
	names := append(strings.Split(imported.Module, "::"), imported.Name)
	own := r.manifest(path.Dir(file), "Cargo.toml")
	switch first := names[0]; {
	case first == "crate" && own != "":
		return r.rustModule(path.Join(path.Dir(own), "src"), names[1:])
	case first == "super":
		dir := strings.TrimSuffix(strings.TrimSuffix(file, ".rs"), "/mod")
		for ; len(names) > 0 && names[0] == "super"; names = names[1:] {
			dir = path.Dir(dir)
		}
		return r.rustModule(dir, names)
	case first != strings.ToLower(first), spell.Among(" crate self std core alloc ", first),
		r.rustModule(path.Dir(file), names[:1]) != "", r.rustModule(strings.TrimSuffix(file, ".rs"), names[:1]) != "":
		return ""
	}
	crate := r.crate(own, names[0])
	if crate == "" {
		return ""
	}
	if module := r.rustModule(path.Join(crate, "src"), names[1:]); module != "" {
		return module
	}
	return r.file(crate, "/src/lib.rs")
}

// rustModule is the file of the longest run of names that is a module under a folder.
func (r *Resolver) rustModule(dir string, names []string) (file string) {
	for _, name := range names {
		dir = path.Join(dir, name)
		found := r.file(dir, ".rs", "/mod.rs")
		if found == "" {
			break
		}
		file = found
	}
	return file
}

// crate is the folder of a dependency, unless that comes from a registry.
func (r *Resolver) crate(manifest, name string) string {
	dependency, declared := r.cargo(manifest)[name]
	if _, after, ok := strings.Cut(dependency, `path="`); ok {
		folder, _, _ := strings.Cut(after, `"`)
		return path.Join(path.Dir(manifest), folder)
	}
	if declared && !strings.Contains(dependency, "workspace=true") {
		return ""
	}
	return r.published("Cargo.toml", func(file string) string {
		return strings.ReplaceAll(strings.Trim(r.cargo(file)["package.name"], `="`), "-", "_")
	})[name]
}

// cargo gives what a Cargo.toml says of each dependency, without spaces, and
// its own name under "package.name".
func (r *Resolver) cargo(file string) map[string]string {
	return memo(r, "cargo", file, func() map[string]string {
		entries, table := map[string]string{}, ""
		if file == "" {
			return entries
		}
		for line := range strings.Lines(string(r.Text(file))) {
			line, _, _ = strings.Cut(strings.Join(strings.Fields(strings.ReplaceAll(line, "'", `"`)), ""), "#")
			key := line[:max(0, strings.IndexAny(line, ".="))]
			_, dependency, _ := strings.Cut(table, "dependencies.")
			switch {
			case strings.HasPrefix(line, "["):
				table = strings.Trim(line, "[]")
			case table == "package" && key == "name":
				entries["package.name"] = line[len(key):]
			case dependency != "":
				entries[strings.ReplaceAll(dependency, "-", "_")] += line
			case strings.HasSuffix(table, "dependencies") && key != "":
				entries[strings.ReplaceAll(key, "-", "_")] += line
			}
		}
		return entries
	})
}
