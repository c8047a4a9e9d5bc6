package resolve

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A corpus is the source of one component. It finds files by name without
// parsing any, and reads their text only when a word is first searched for.
type corpus struct {
	paths func() []string
	// modules lists files under their own stem and their folder's name.
	modules func() map[string][]string
	sieves  func() []catalog.Sieve
	found   cache[[]string]
}

func newCorpus(r *Resolver, component string) *corpus {
	p := r.project
	c := &corpus{paths: sync.OnceValue(func() []string { return p.Sources(component) })}
	c.modules = sync.OnceValue(func() map[string][]string {
		modules := map[string][]string{}
		for _, file := range c.paths() {
			for _, name := range slices.Compact([]string{spell.Last(catalog.Segments(stem(file))), spell.Last(catalog.Segments(path.Dir(file)))}) {
				modules[name] = append(modules[name], file)
			}
		}
		return modules
	})
	c.sieves = sync.OnceValue(func() []catalog.Sieve { return p.Sieves(c.paths()) })
	return c
}

func stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// mentioning lists the files that may hold all of some words, in any case.
func (c *corpus) mentioning(words ...string) []string { return c.using(catalog.Mention, words...) }

// using lists the files that may use all of some words in one way.
func (c *corpus) using(usage catalog.Usage, words ...string) []string {
	return slices.Clip(c.found.get(fmt.Sprint(usage, words), func() (files []string) {
		for i, sieve := range c.sieves() {
			if !slices.ContainsFunc(words, func(word string) bool { return !sieve.Has(usage, word) }) {
				files = append(files, c.paths()[i])
			}
		}
		return files
	}))
}

// moduleFiles lists the files that an import may mean: a file of that name, or
// those of a folder of that name. Build tools give modules all manner of
// prefixes, so the files whose paths share the longest ending with it win.
func (c *corpus) moduleFiles(from, module string) []string {
	want, exact := catalog.Segments(module), strings.HasPrefix(module, ".")
	if exact {
		want = catalog.Segments(relativeModule(from, module))
	}
	var best []string
	longest := 1
	for _, file := range c.modules()[spell.Last(want)] {
		length := max(2*commonEnding(want, catalog.Segments(stem(file)))+1, 2*commonEnding(want, catalog.Segments(path.Dir(file))))
		if length > longest {
			best, longest = nil, length
		}
		if length == longest && length > 1 && (!exact || length/2 == len(want)) && file != from {
			best = append(best, file)
		}
	}
	return best
}

// relativeModule resolves ./a/b, ../a.js and the dotted forms .a.b and ..a.
func relativeModule(from, module string) string {
	if !strings.Contains(module, "/") {
		name := strings.TrimLeft(module, ".")
		module = strings.Repeat("../", len(module)-len(name)-1) + strings.ReplaceAll(name, ".", "/")
	}
	if extension := path.Ext(module); slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".h", ".hpp", path.Ext(from)}, extension) {
		module = stem(module)
	}
	return path.Join(path.Dir(from), module)
}

func commonEnding(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
