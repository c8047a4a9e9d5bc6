package adopt

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A project is a folder that holds one program or library.
type project struct {
	dir string
	// starts is set where it has an entry point, and isUsed where another project depends on it.
	starts, isUsed bool
	// hasImage is set where a Dockerfile lies in it, at any depth.
	hasImage bool
}

// findProjects lists the folders that are built by themselves, and the programs
// that such a folder is divided into or that lie between them.
func (s *Survey) findProjects() ([]project, error) {
	entries, err := s.entryPoints()
	if err != nil {
		return nil, err
	}
	starts, mains := map[string]bool{}, map[string][]string{}
	for _, file := range entries {
		module := s.folders.moduleOf(file)
		if path.Ext(file) == ".go" {
			mains[module] = append(mains[module], path.Dir(file))
		} else {
			starts[module] = true
		}
	}
	dirs := s.folders.projects()
	for module, commands := range mains {
		// A Go module is its one command, or else a library that several share.
		if commands = slices.Compact(commands); len(slices.DeleteFunc(slices.Clone(commands), isTooling)) <= 1 {
			starts[module] = true
			continue
		}
		dirs = append(slices.DeleteFunc(dirs, func(dir string) bool { return dir == module }), commands...)
		for _, command := range commands {
			starts[command] = true
		}
	}
	taken := setOf(dirs)
	for module := range starts {
		if !within(taken, module) && s.folders[module].builds {
			dirs = append(dirs, module)
		}
	}
	slices.Sort(dirs)
	used, projects := s.usedFolders(), []project{}
	for _, dir := range slices.Compact(dirs) {
		// Tauri keeps the native half of a desktop application there.
		if isHalf := path.Base(dir) == "src-tauri" && starts[path.Dir(dir)]; !isHalf {
			projects = append(projects, project{dir, starts[dir], used[dir], s.folders[dir].shipsWithin})
		}
	}
	return projects, nil
}

// entryPoints lists the files that a program starts from.
func (s *Survey) entryPoints() (entries []string, err error) {
	var candidates []string
	for _, file := range s.judged {
		module := s.folders.moduleOf(file)
		if spell.Among(" .go .java .kt .scala .csproj .fsproj ", path.Ext(file)) || path.Base(file) == "package.json" {
			candidates = append(candidates, file)
		} else if isEntryName(file, module) {
			entries = append(entries, file)
		}
	}
	err = s.readEach(candidates, func(file string, text []byte) {
		if showsEntry(file, text) && !s.isWorkspace(file, text) {
			entries = append(entries, file)
		}
	})
	slices.SortFunc(entries, func(a, b string) int { return strings.Compare(path.Dir(a), path.Dir(b)) })
	return entries, err
}

// isEntryName reports a file that is an entry point by its name and its place near
// the top of its module. A server.ts deep in a library is not one.
func isEntryName(file, module string) bool {
	const names = " main.py __main__.py app.py server.py manage.py wsgi.py asgi.py config.ru app.rb server.js server.ts app.js app.ts main.js main.ts " +
		"index.html index.php artisan program.cs mauiprogram.cs main.rs main.c main.cc main.cpp main.dart next.config.js next.config.mjs next.config.ts "
	inside := strings.TrimPrefix(strings.TrimPrefix(file, module+"/"), "src/")
	folder, isScript := path.Dir(inside), spell.Among(" .js .ts .html ", path.Ext(file))
	isNear := folder == "." || folder == "public" || !isScript && !strings.Contains(folder, "/")
	return isNear && spell.Among(names, strings.ToLower(path.Base(file)))
}

func showsEntry(file string, text []byte) bool {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(text, []byte(part)) })
	}
	switch path.Ext(file) {
	case ".go":
		return (bytes.HasPrefix(text, []byte("package main")) || has("\npackage main")) && !has("//go:build ignore", "//go:build tools")
	case ".json":
		return slices.ContainsFunc(configOf(file, text).Bindings, func(b summary.Binding) bool {
			return b.Key == "scripts.start" || b.Key == "bin" || strings.HasPrefix(b.Key, "bin.")
		})
	case ".csproj", ".fsproj":
		return has("Sdk.Web", "Sdk.Worker", "<OutputType>Exe")
	}
	return has("static void main(", "\nfun main(", "@SpringBootApplication", " def main(")
}

// isWorkspace reports a package.json whose scripts only start those of its packages.
func (s *Survey) isWorkspace(file string, text []byte) bool {
	return path.Base(file) == "package.json" &&
		(bytes.Contains(text, []byte(`"workspaces"`)) || slices.Contains(s.files, path.Join(path.Dir(file), "pnpm-workspace.yaml")))
}

// usedFolders are those whose build another build here depends on. Pages that a
// JVM build only packs, to serve them, are still a program.
func (s *Survey) usedFolders() map[string]bool {
	type artifact struct {
		name  string
		isNPM bool
	}
	artifactOf := func(file, name string) artifact {
		return artifact{spell.Fold(name[strings.LastIndexByte(name, ':')+1:]), path.Base(file) == "package.json"}
	}
	wanted := map[artifact]bool{}
	for file, config := range s.builds {
		for _, d := range config.Dependencies {
			if !isAppHost(path.Dir(file)) {
				wanted[artifactOf(file, d.Name)] = true
			}
		}
	}
	used := map[string]bool{}
	for file, config := range s.builds {
		dir := path.Dir(file)
		name := cmp.Or(config.Artifact, path.Base(dir))
		if isDotNet := strings.HasSuffix(file, "proj"); isDotNet {
			name = spell.Stem(file)
		}
		onlyPacks := path.Base(file) != "package.json" && s.builds[path.Join(dir, "package.json")] != nil
		used[dir] = used[dir] || wanted[artifactOf(file, name)] && !onlyPacks
	}
	return used
}

// configOf is empty for a file that cannot be read, which then shows nothing.
func configOf(file string, text []byte) *summary.Config {
	if read, err := manifest.Summarize(file, text); err == nil {
		return &read.Config
	}
	return &summary.Config{}
}

// toolingFolder is the outermost folder of a path that is for developers only, or "".
func toolingFolder(name string) string {
	const folders = " tools tool hack scripts script examples example samples contrib benchmarks bench dev ci fixtures "
	for end, parts := 0, strings.Split(name, "/"); end < len(parts); end++ {
		if spell.Among(folders, parts[end]) || spell.Among(" e2e test tests microbench benchmarks ", spell.LastWord(parts[end])) {
			return path.Join(parts[:end+1]...)
		}
	}
	return ""
}

func isTooling(name string) bool { return toolingFolder(name) != "" }

// isAppHost recognises the project that deploys the others, in .NET Aspire.
func isAppHost(dir string) bool { return strings.HasSuffix(strings.ToLower(dir), "apphost") }

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
