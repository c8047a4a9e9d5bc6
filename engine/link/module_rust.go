package link

import (
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// rust resolves a path of modules. Its last names may be items of the last module found.
func (r resolver) rust(file, written string) Module {
	names := strings.Split(written, "::")
	own := r.nearest(path.Dir(file), "Cargo.toml", "")
	at := rustModuleOf(file)
	switch first := names[0]; {
	case first == "crate":
		at, names = r.crateRoot(own, file), names[1:]
	case first == "self":
		if at, names = r.rustModule(at.Dir, names[min(1, len(names)-1)]), names[min(2, len(names)):]; written == "self" {
			return rustModuleOf(file)
		}
	case first == "super":
		for ; len(names) > 0 && names[0] == "super"; names = names[1:] {
			if parent := path.Dir(at.Dir); parent == r.crateRoot(own, file).Dir {
				at = r.crateRoot(own, file)
			} else {
				at = r.rustModule(path.Dir(parent), path.Base(parent))
			}
		}
	case first != strings.ToLower(first), spell.Among(" std core alloc ", first):
		return Module{}
	case r.rustModule(at.Dir, first).Exists():
	default:
		at, names = r.crateRoot(r.crate(own, first), ""), names[1:]
	}
	for _, name := range names {
		inner := r.rustModule(at.Dir, name)
		if !at.Exists() || !inner.Exists() {
			break
		}
		at = inner
	}
	at.Family = r.family
	return at
}

// rustModuleOf is the module that a file is.
func rustModuleOf(file string) Module {
	dir := strings.TrimSuffix(file, ".rs")
	if spell.Among(" mod main lib ", path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return Module{File: file, Dir: dir, Target: file}
}

func (r resolver) rustModule(dir, name string) Module {
	file := r.file(path.Join(dir, name), ".rs", "/mod.rs")
	if file == "" || dir == "" || name == "" {
		return Module{}
	}
	return Module{Family: r.family, File: file, Dir: path.Join(dir, name), Target: file}
}

// crateRoot is the top module of the crate with a manifest, or with none the one around a file.
func (r resolver) crateRoot(manifest, file string) Module {
	root := ""
	if manifest != "" {
		root = r.file(path.Dir(manifest), "/src/lib.rs", "/src/main.rs")
	} else if file != "" {
		root = r.nearest(path.Dir(file), "main", ".rs")
	}
	switch {
	case root != "":
		return rustModuleOf(root)
	case manifest != "":
		return Module{Dir: path.Join(path.Dir(manifest), "src")}
	}
	if crate, _, ok := strings.Cut(file, "/src/"); ok {
		return Module{Dir: path.Join(crate, "src")}
	}
	return Module{}
}

// crate is the manifest of a dependency, unless that comes from a registry.
func (r resolver) crate(manifest, name string) string {
	dependency, declared := r.configs.crates.Get(r.reader, manifest)[name]
	folder := ""
	if _, after, ok := strings.Cut(dependency, `path="`); ok {
		folder, _, _ = strings.Cut(after, `"`)
		folder = path.Join(path.Dir(manifest), folder)
	} else if !declared || strings.Contains(dependency, "workspace=true") {
		folder = r.building("Cargo.toml", name)
	} else {
		folder = r.published("Cargo.toml", name)
	}
	if folder == "" {
		return ""
	}
	return path.Join(folder, "Cargo.toml")
}

// readCrates gives what a Cargo.toml says of each dependency, without spaces.
func readCrates(text []byte) map[string]string {
	entries, table := map[string]string{}, ""
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(strings.Join(strings.Fields(strings.ReplaceAll(line, "'", `"`)), ""), "#")
		key := line[:max(0, strings.IndexAny(line, ".="))]
		_, dependency, _ := strings.Cut(table, "dependencies.")
		switch {
		case strings.HasPrefix(line, "["):
			table = strings.Trim(line, "[]")
		case dependency != "":
			entries[strings.ReplaceAll(dependency, "-", "_")] += line
		case strings.HasSuffix(table, "dependencies") && key != "":
			entries[strings.ReplaceAll(key, "-", "_")] += line
		}
	}
	return entries
}
