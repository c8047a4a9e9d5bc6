// Package imports finds the file of a repository that an import names, by the
// rules of the importer's language. It looks at the importer's surroundings
// first, and at other nodes only for a name that is not found there.
package imports

import (
	"cmp"
	"iter"
	"path"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A Project is one tree, with its files given to nodes. Its root is ".". It is
// safe for concurrent use.
type Project interface {
	// Locate is where a path leads, through any symlinks, or "" if nowhere.
	Locate(name string) (target string, isFolder bool)
	// Folder lists the files directly in a folder.
	Folder(dir string) []string
	// Text is nil for a file that is absent.
	Text(name string) []byte
	// Components are the nodes, Component is the one that owns a path, Roots
	// are where a node's code lies, and Sources are its code files.
	Components() []string
	Component(name string) string
	Roots(node string) []string
	Sources(node string) []string
	// Paths are those of all the files, and cost a listing of the whole tree.
	Paths() []string
	// IsJudged reports whether a file is code that is not ignored.
	IsJudged(name string) bool
	// Load is a hint to fetch these texts in one batch.
	Load(names []string)
}

// A Resolver resolves the imports of one project. It is safe for concurrent use.
type Resolver struct {
	Project
	memos sync.Map
}

// New returns a Resolver, which has read nothing yet.
func New(project Project) *Resolver { return &Resolver{Project: project} }

// Resolve is the file that an import in a file names, or "" if that is none of
// the project's. For a package it is one of its files. A path into another node
// counts even where nothing is there, since a build may put it there.
func (r *Resolver) Resolve(file string, code *summary.Code, imported summary.Import) string {
	if found := r.existing(file, code, imported); found != "" {
		return found
	}
	named := path.Join(path.Dir(file), imported.Module)
	if code.Language == "Go" {
		named = goFolder(r.goModules(r.manifest(path.Dir(file), "go.mod")), imported.Module)
	} else if !strings.Contains(imported.Module, "../") {
		return ""
	}
	if owner := r.Component(named); named == "" || strings.HasPrefix(named, "..") || owner == "" || owner == r.Component(file) {
		return ""
	}
	return named
}

// Linked is the file that an import brings in from the importer's own node, or
// from code of no node. The latter may only be named as the import ends, or lie
// in a folder that is: builds link a shared library in more ways than can be followed.
func (r *Resolver) Linked(file string, code *summary.Code, imported summary.Import) string {
	node := r.Component(file)
	if node == "" || isStandard(code.Language, imported.Module) {
		return ""
	}
	var found string
	if isNamespaced(code.Language, imported) {
		found = r.namespaced(file, code, imported, false)
	} else {
		found = r.existing(file, code, imported)
	}
	if found == "" {
		shared, module := memo(r, "shared", "", r.sharedByName), imported.Module[strings.LastIndexAny(imported.Module, `./\:`)+1:]
		return cmp.Or(shared[spell.Fold(imported.Name)], shared[spell.Fold(module)])
	}
	if owner := r.Component(found); owner != node && owner != "" {
		return ""
	}
	return found
}

// isStandard reports a module that comes with its language.
func isStandard(language, module string) bool {
	top := module[:strings.IndexAny(module+".", `./\`)]
	switch language {
	case "Go":
		return isGoStandard(top) && !strings.HasPrefix(module, top+".")
	case "Python":
		return isPythonStandard(top)
	case "JavaScript", "TypeScript":
		return isNodeBuiltin(top)
	}
	return isPlatform(top)
}

func (r *Resolver) sharedByName() map[string]string {
	files := map[string]string{}
	for _, file := range r.Sources("") {
		for name := range strings.FieldsFuncSeq(strings.TrimSuffix(file, path.Ext(file)), func(c rune) bool { return c == '/' || c == '.' }) {
			files[spell.Fold(name)] = file
		}
	}
	delete(files, "")
	return files
}

func (r *Resolver) existing(file string, code *summary.Code, imported summary.Import) string {
	if isNamespaced(code.Language, imported) {
		return r.namespaced(file, code, imported, true)
	}
	dir := path.Dir(file)
	switch code.Language {
	case "Go":
		return r.golang(dir, imported.Module)
	case "JavaScript", "TypeScript", "Vue", "Svelte", "Astro":
		return r.javascript(dir, imported.Module)
	case "Python":
		return r.python(file, imported)
	case "Ruby":
		return r.ruby(file, imported.Module)
	case "Rust":
		if !strings.HasPrefix(imported.Module, "./") {
			return r.rust(file, imported)
		}
	case "C", "C++", "Objective-C":
		return r.nearest(dir, imported.Module, "")
	}
	return r.file(path.Join(dir, imported.Module), "")
}

// memo computes a value once for each kind and key.
func memo[T any](r *Resolver, kind, key string, compute func() T) T {
	known, ok := r.memos.Load([2]string{kind, key})
	if !ok {
		known, _ = r.memos.LoadOrStore([2]string{kind, key}, sync.OnceValue(compute))
	}
	return known.(func() T)()
}

// file is the first that exists of a stem with each of the endings.
func (r *Resolver) file(stem string, endings ...string) string {
	for _, ending := range endings {
		if target, isFolder := r.Locate(path.Clean(stem + ending)); target != "" && !isFolder {
			return target
		}
	}
	return ""
}

func (r *Resolver) isFolder(name string) bool {
	_, isFolder := r.Locate(name)
	return isFolder
}

// upward yields a folder and each one above it.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}

// nearest is the file with a name in a folder, or in the closest one above it.
func (r *Resolver) nearest(dir, name string, endings ...string) string {
	for above := range upward(dir) {
		if found := r.file(path.Join(above, name), endings...); found != "" {
			return found
		}
	}
	return ""
}

// manifest is nearest, for the files that every import asks about.
func (r *Resolver) manifest(dir, name string) string {
	return memo(r, name, dir, func() string { return r.nearest(dir, name, "") })
}

// published lists, by the name that each declares, the folders of the nodes'
// manifests of one kind. A name that several declare names none of them.
func (r *Resolver) published(manifest string, nameIn func(file string) string) map[string]string {
	return memo(r, "published", manifest, func() map[string]string {
		folders := map[string]string{}
		for _, file := range r.manifestsOfNodes(manifest) {
			name := nameIn(file)
			if other, taken := folders[name]; taken && other != path.Dir(file) {
				folders[name] = ""
			} else if name != "" {
				folders[name] = path.Dir(file)
			}
		}
		return folders
	})
}

func (r *Resolver) manifestsOfNodes(manifest string) (files []string) {
	for _, root := range r.roots() {
		if file := r.manifest(root, manifest); file != "" {
			files = append(files, file)
		}
	}
	return files
}

// roots are the folders at which nodes begin.
func (r *Resolver) roots() []string {
	return memo(r, "roots", "", func() (roots []string) {
		for _, node := range r.Components() {
			for _, root := range r.Roots(node) {
				roots = append(roots, r.narrow(node, root))
			}
		}
		return roots
	})
}

// narrow finds the folder of a node that is mapped by its name, and so may lie anywhere.
func (r *Resolver) narrow(node, root string) string {
	if root != "." || r.Component(".") == node {
		return root
	}
	for _, file := range r.Sources(node) {
		for above := range upward(file) {
			if r.Component(path.Join(path.Dir(above), "_")) != node {
				return above
			}
		}
	}
	return root
}

// only is the one file that find gives for any root, or "" if it gives files
// of several nodes: then nothing says which is meant.
func (r *Resolver) only(find func(root string) string) (found string) {
	for _, root := range r.roots() {
		if file := find(root); file != "" && found != "" && r.Component(file) != r.Component(found) {
			return ""
		} else if found == "" {
			found = file
		}
	}
	return found
}
