package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

var bootLabel = index.KeyOf("loaded by a framework")

func bootLabels(_ string, isLoaded bool) []index.Label {
	if !isLoaded {
		return nil
	}
	return []index.Label{{Key: bootLabel}}
}

// bootOf is the framework that loads the file at a path, or nil.
func bootOf(file string) *catalog.Boot {
	for i := range catalog.Boots {
		if catalog.Boots[i].Loads(file) {
			return &catalog.Boots[i]
		}
	}
	return nil
}

func (g *Graph) mayBeLoaded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !g.MayBeJudgedCode(name) || bootOf(name) == nil })
}

func (g *Graph) isLoaded(r *index.Reader, name string) bool {
	boot, file := bootOf(name), inventory.Code(r.File(name))
	if file == nil || boot.Declares == "" {
		return file != nil
	}
	return slices.ContainsFunc(file.Defs, func(def summary.Def) bool { return def.Name == boot.Declares }) ||
		slices.ContainsFunc(file.Imports, func(imported summary.Import) bool { return imported.Name == "*" })
}

// findBooted lists the files that a framework loads for a node which is one process of
// an application, where they are not the node's own.
func (g *Graph) findBooted(r *index.Reader, node string) (booted []string) {
	loaded := g.loaded.Having(r, bootLabel)
	for i := range catalog.Boots {
		boot := &catalog.Boots[i]
		files := slices.DeleteFunc(slices.Clone(loaded), func(name string) bool { return bootOf(name) != boot })
		if len(files) == 0 || slices.ContainsFunc(files, func(name string) bool { return g.Owns(node, name) }) {
			continue
		}
		if root, ok := applicationRoot(r, boot, g.processFile(r, boot, node)); ok {
			booted = append(booted, slices.DeleteFunc(files, func(name string) bool {
				own, ok := applicationRoot(r, boot, name)
				return !ok || own != root
			})...)
		}
	}
	return booted
}

// processFile is a file of a node that shows it to run in a framework, or "".
func (g *Graph) processFile(r *index.Reader, boot *catalog.Boot, node string) string {
	var sources, scripts []string
	if boot.Words == "" {
		sources = g.Sources(r, node)
	}
	for word := range strings.FieldsSeq(boot.Words) {
		sources = append(sources, g.MentioningIn(r, word, node)...)
	}
	if i := slices.IndexFunc(sources, func(name string) bool { return path.Ext(name) == boot.Extension && g.Owns(node, name) }); i >= 0 {
		return sources[i]
	}
	for word := range strings.FieldsSeq(boot.Launchers) {
		scripts = append(scripts, g.MentioningIn(r, word, node)...)
	}
	if i := slices.IndexFunc(scripts, func(name string) bool { return g.Owns(node, name) && g.Role(r, name) == fact.Script }); i >= 0 {
		return scripts[i]
	}
	return ""
}

// applicationRoot is the nearest folder above a file that has one of a framework's build files.
func applicationRoot(r *index.Reader, boot *catalog.Boot, file string) (root string, ok bool) {
	if file == "" {
		return "", false
	}
	for above := range tree.Upward(path.Dir(file)) {
		for build := range strings.FieldsSeq(boot.Builds) {
			if r.Stat(path.Join(above, build)) != tree.Absent {
				return above, true
			}
		}
	}
	return "", false
}

// boot enters what loading a file runs, and all of it if the framework then calls its methods.
func (t *traversal) boot(f *file) {
	for _, d := range t.References(t.r, f.path).Declarations {
		if !d.IsFunction || bootOf(f.path).CallsMethods {
			t.enter(0, f, d.ID, Sure)
		}
	}
}
