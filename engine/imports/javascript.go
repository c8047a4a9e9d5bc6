package imports

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/manifest"
	"github.com/plumbgate/plumbgate/engine/spell"
)

func (r *Resolver) javascript(dir, module string) string {
	module, _, _ = strings.Cut(module, "?")
	if strings.HasPrefix(module, ".") {
		return r.script(path.Join(dir, module))
	}
	if file := r.aliased(dir, module); file != "" {
		return file
	}
	return r.workspace(dir, module)
}

// script finds a module's file. TypeScript writes ./a.js for a.ts.
func (r *Resolver) script(stem string) string {
	if ext := path.Ext(stem); strings.HasSuffix(ext, "js") {
		if file := r.file(strings.TrimSuffix(stem, "js"), "js", "ts", "tsx"); file != "" {
			return file
		}
	}
	return r.file(stem, "", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json", ".vue",
		"/index.ts", "/index.tsx", "/index.js", "/index.jsx", "/src/index.ts", "/src/index.js", "/package.json")
}

// decode reads a JSON file that may have comments. What is wrong in it is left out.
func (r *Resolver) decode(file string, into any) {
	if file != "" {
		_ = json.Unmarshal(manifest.PlainJSON(string(r.Text(file))), into)
	}
}

// aliases are a tsconfig's, with those it extends. Its folders are from the root.
type aliases struct {
	baseURL, pathsFrom string
	paths              map[string][]string
}

func (r *Resolver) aliasesIn(file string, depth int) (a aliases) {
	var config struct {
		Extends         json.RawMessage
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	r.decode(file, &config)
	parents := make([]string, 1)
	if json.Unmarshal(config.Extends, &parents[0]) != nil {
		_ = json.Unmarshal(config.Extends, &parents) // or it is absent
	}
	for _, parent := range parents {
		if strings.HasPrefix(parent, ".") && depth < 4 && a.paths == nil {
			a = r.aliasesIn(r.file(path.Join(path.Dir(file), parent), "", ".json"), depth+1)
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

func (r *Resolver) aliased(dir, module string) string {
	config := cmp.Or(r.manifest(dir, "tsconfig.json"), r.manifest(dir, "jsconfig.json"), r.manifest(dir, "tsconfig.base.json"))
	a := memo(r, "aliases", config, func() aliases { return r.aliasesIn(config, 0) })
	// The pattern with the longest prefix wins, and that sorts last.
	for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(a.paths))) {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, ok := strings.CutPrefix(module, prefix)
		if !ok || !wild && rest != "" || !strings.HasSuffix(rest, suffix) {
			continue
		}
		for _, target := range a.paths[pattern] {
			target = strings.Replace(target, "*", strings.TrimSuffix(rest, suffix), 1)
			if file := r.script(path.Join(cmp.Or(a.baseURL, a.pathsFrom), target)); file != "" {
				return file
			}
		}
	}
	if a.baseURL == "" {
		return ""
	}
	return r.script(path.Join(a.baseURL, module))
}

type nodePackage struct {
	Name                          string
	Dependencies, DevDependencies map[string]string
}

func (r *Resolver) nodePackage(file string) nodePackage {
	return memo(r, "package", file, func() (p nodePackage) {
		r.decode(file, &p)
		return p
	})
}

// workspace finds a package of this repository by its name. One that has no
// scope and is asked for by version is the registry's, whatever a node is called.
func (r *Resolver) workspace(dir, module string) string {
	parts := strings.SplitN(module, "/", 3)
	name, scoped := parts[0], len(parts) > 1 && strings.HasPrefix(module, "@")
	if scoped {
		name += "/" + parts[1]
	}
	own := r.manifest(dir, "package.json")
	wanted := cmp.Or(r.nodePackage(own).Dependencies[name], r.nodePackage(own).DevDependencies[name])
	protocol, linked, _ := strings.Cut(wanted, ":")
	folder := ""
	switch {
	case protocol == "file" || protocol == "link":
		folder = path.Join(path.Dir(own), linked)
	case scoped || protocol == "workspace" || wanted == "*" || wanted == "" && !isNodeBuiltin(name):
		folder = r.published("package.json", func(file string) string { return r.nodePackage(file).Name })[name]
	}
	if folder == "" {
		return ""
	}
	rest := strings.TrimPrefix(module, name)
	return cmp.Or(r.script(folder+rest), r.script(folder+"/src"+rest), r.script(folder))
}

func isNodeBuiltin(name string) bool {
	return strings.HasPrefix(name, "node:") || spell.Among(" assert buffer child_process cluster console crypto dns domain events fs http http2 https"+
		" module net os path process querystring readline stream timers tls url util vm worker_threads zlib ", name)
}
