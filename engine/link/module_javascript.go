package link

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// javascript resolves a name that is no relative path: by the package's own
// imports, by the compiler's or the bundler's aliases, or as a package of the workspace.
func (r resolver) javascript(dir, module string) string {
	module, _, _ = strings.Cut(module, "?")
	if strings.HasPrefix(module, "#") {
		own := r.nearest(dir, "package.json", "")
		return r.firstScript(path.Dir(own), mapped(r.configs.packages.Get(r.reader, own).imports, module))
	}
	return cmp.Or(r.aliased(dir, module), r.bundled(dir, module), r.workspace(dir, module))
}

// script finds a module's file. TypeScript writes ./a.js for a.ts.
func (r resolver) script(stem string) string {
	if strings.HasSuffix(path.Ext(stem), "js") {
		if file := r.file(strings.TrimSuffix(stem, "js"), "js", "ts", "tsx"); file != "" {
			return file
		}
	}
	return r.file(stem, "", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json", ".vue",
		"/index.ts", "/index.tsx", "/index.js", "/index.jsx", "/index.mjs", "/src/index.ts", "/src/index.js", "/package.json")
}

// firstScript is the first of some paths below a folder that has a file. A path
// into a build's output stands for the source that it is built from.
func (r resolver) firstScript(dir string, targets []string) string {
	for _, target := range targets {
		target = path.Clean(target)
		candidates := []string{target}
		if output, rest, _ := strings.Cut(target, "/"); spell.Among(" dist build lib out ", output) {
			rest = strings.TrimSuffix(strings.TrimSuffix(rest, path.Ext(rest)), ".d")
			candidates = append(candidates, rest, path.Join("src", rest))
		}
		for _, candidate := range candidates {
			if file := r.script(path.Join(dir, candidate)); file != "" && path.Base(file) != "package.json" {
				return file
			}
		}
	}
	return ""
}

// mapped returns what a name becomes under patterns with a *. The pattern with
// the longest prefix comes first, and that sorts last.
func mapped(patterns map[string][]string, name string) (targets []string) {
	for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(patterns))) {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, ok := strings.CutPrefix(name, prefix)
		if !ok || !wild && rest != "" || !strings.HasSuffix(rest, suffix) {
			continue
		}
		for _, target := range patterns[pattern] {
			targets = append(targets, strings.Replace(target, "*", strings.TrimSuffix(rest, suffix), 1))
		}
	}
	return targets
}

// readJSON reads a file that may have comments. What is wrong in it is left out.
func readJSON(r *index.Reader, file string, into any) {
	_ = json.Unmarshal(manifest.PlainJSON(string(r.Text(file))), into)
}

// stringsIn lists the strings anywhere in a JSON value, in a fixed order.
func stringsIn(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, stringsIn(value[key])...)
		}
	}
	return all
}

// aliases are a tsconfig's, with those that it extends. Its folders are from the root.
type aliases struct {
	baseURL, pathsFrom string
	paths              map[string][]string
}

func readAliases(r *index.Reader, file string, depth int) (a aliases) {
	const deepest = 4
	var config struct {
		Extends         any
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	readJSON(r, file, &config)
	for _, parent := range stringsIn(config.Extends) {
		if strings.HasPrefix(parent, ".") && depth < deepest && a.paths == nil {
			a = readAliases(r, resolver{reader: r}.file(path.Join(path.Dir(file), parent), "", ".json"), depth+1)
		}
	}
	if options := config.CompilerOptions; options.BaseURL != "" {
		a.baseURL = path.Join(path.Dir(file), options.BaseURL)
	}
	if paths := config.CompilerOptions.Paths; paths != nil {
		a.paths, a.pathsFrom = paths, path.Dir(file)
	}
	return a
}

// aliased tries each config above a folder, nearest first: one that only refers
// to others leaves its aliases to them.
func (r resolver) aliased(dir, module string) string {
	for above := range tree.Upward(dir) {
		for _, name := range [...]string{"tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"} {
			config := r.file(path.Join(above, name), "")
			if config == "" {
				continue
			}
			a := r.configs.aliases.Get(r.reader, config)
			for _, target := range mapped(a.paths, module) {
				if file := r.script(path.Join(cmp.Or(a.baseURL, a.pathsFrom), target)); file != "" {
					return file
				}
				// A name that is computed has only its folder fixed.
				if folder := path.Join(cmp.Or(a.baseURL, a.pathsFrom), target); strings.HasSuffix(module, "/") && r.isFolder(folder) {
					return folder
				}
			}
			if a.baseURL != "" {
				return r.script(path.Join(a.baseURL, module))
			}
		}
	}
	return ""
}

// bundled resolves a name by the aliases of the bundler that builds a project's folder.
func (r resolver) bundled(dir, module string) string {
	for _, target := range mapped(r.configs.bundlers.Get(r.reader, dir), module) {
		if file := r.script(path.Join(dir, target)); file != "" {
			return file
		}
	}
	return ""
}

// builtInAliases are those that a framework has without being told.
var builtInAliases = map[string]map[string][]string{
	"vue":    {"@/*": {"src/*"}},
	"svelte": {"$lib": {"src/lib"}, "$lib/*": {"src/lib/*"}},
	"nuxt":   {"~/*": {"app/*", "*"}, "@/*": {"app/*", "*"}, "~~/*": {"*"}, "@@/*": {"*"}},
}

// readBundlerAliases gives a folder's as patterns. A target is the texts that are written
// in it, joined: src for resolve(__dirname, "src") or new URL("./src", import.meta.url).
func readBundlerAliases(r *index.Reader, dir string) map[string][]string {
	patterns := map[string][]string{}
	for _, bundler := range [...]string{"vite", "webpack", "rspack", "vue", "craco", "svelte", "nuxt", "astro", "rsbuild"} {
		config := inventory.Code(r.File(resolver{reader: r}.file(path.Join(dir, bundler+".config"), ".js", ".ts", ".mjs", ".mts", ".cjs")))
		if config == nil {
			continue
		}
		maps.Copy(patterns, builtInAliases[bundler])
		for entry := range config.Entries() {
			if entry.Parent != "alias" {
				continue
			}
			var target string
			for part := range config.Walk(entry.Value) {
				target = path.Join(target, part.LiteralText())
			}
			name, isExact := strings.CutSuffix(entry.Value.Key, "$")
			if patterns[name] = []string{target}; !isExact {
				patterns[path.Join(name, "*")] = []string{path.Join(target, "*")}
			}
		}
	}
	return patterns
}

type nodePackage struct {
	dependencies     map[string]string
	exports, imports map[string][]string
}

func readNodePackage(r *index.Reader, file string) nodePackage {
	var written struct {
		Main, Module, Exports         any
		Imports                       map[string]any
		Dependencies, DevDependencies map[string]string
	}
	readJSON(r, file, &written)
	p := nodePackage{map[string]string{}, map[string][]string{}, map[string][]string{}}
	maps.Copy(p.dependencies, written.DevDependencies)
	maps.Copy(p.dependencies, written.Dependencies)
	for name, targets := range written.Imports {
		p.imports[name] = stringsIn(targets)
	}
	subpaths, _ := written.Exports.(map[string]any)
	for subpath, targets := range subpaths {
		if strings.HasPrefix(subpath, ".") {
			p.exports[subpath] = stringsIn(targets)
		}
	}
	if len(p.exports) == 0 {
		p.exports["."] = stringsIn([]any{written.Exports, written.Module, written.Main})
	}
	return p
}

// workspace finds a package of this repository by its name. One that has no scope
// and is asked for by version is the registry's, whatever a node is called, unless a
// library repository builds it.
func (r resolver) workspace(dir, module string) string {
	parts := strings.SplitN(module, "/", 3)
	name, scoped := parts[0], len(parts) > 1 && strings.HasPrefix(module, "@")
	if scoped {
		name += "/" + parts[1]
	}
	own := r.nearest(dir, "package.json", "")
	wanted := r.configs.packages.Get(r.reader, own).dependencies[name]
	folder := ""
	switch protocol, linked, _ := strings.Cut(wanted, ":"); {
	case protocol == "file" || protocol == "link":
		folder = path.Join(path.Dir(own), linked)
	case scoped || protocol == "workspace" || wanted == "*" || wanted == "" && !isNodeBuiltin(name):
		folder = r.building("package.json", name)
	default:
		folder = r.published("package.json", name)
	}
	// With no build file to name it, a scoped package that nothing installs is the shared folder of its name.
	if folder == "" && scoped && wanted == "" && own == "" {
		if folders := r.SharedFolders(r.reader, parts[1]); len(folders) == 1 {
			folder = folders[0]
		}
	}
	if folder == "" {
		return ""
	}
	rest := strings.TrimPrefix(module, name)
	exported := mapped(r.configs.packages.Get(r.reader, path.Join(folder, "package.json")).exports, "."+rest)
	return cmp.Or(r.firstScript(folder, append(exported, "."+rest, "src"+rest)), r.script(folder))
}

func isNodeBuiltin(name string) bool {
	return strings.HasPrefix(name, "node:") || spell.Among(" assert buffer child_process cluster console crypto dns domain events fs http http2 https"+
		" module net os path process querystring readline stream timers tls url util vm worker_threads zlib ", name)
}
