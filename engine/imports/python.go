package imports

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// python looks where sys.path is likely to: in the folders above the importer,
// nearest first, and then among the packages that other nodes install.
func (r *Resolver) python(file string, imported summary.Import) string {
	name := strings.TrimLeft(imported.Module, ".")
	module := strings.ReplaceAll(name, ".", "/")
	in := func(dir string) string {
		dir = path.Join(dir, module)
		return cmp.Or(r.pythonFile(path.Join(dir, imported.Name)), r.pythonFile(dir))
	}
	if dots := len(imported.Module) - len(name); dots > 0 {
		return in(path.Join(file, strings.Repeat("../", dots)))
	}
	top, _, _ := strings.Cut(module, "/")
	if isPythonStandard(top) {
		return ""
	}
	for above := range upward(path.Dir(file)) {
		for _, dir := range [...]string{above, path.Join(above, "src")} {
			own := r.isFolder(path.Join(dir, top)) && r.Component(path.Join(dir, top, "_")) == r.Component(file)
			if found := in(dir); found != "" || own {
				return found
			}
		}
	}
	// A file that extends the path can reach a lone module, which nothing installs.
	extends := bytes.Contains(r.Text(file), []byte("sys.path"))
	return memo(r, "python", fmt.Sprint(module, " ", imported.Name, extends), func() string {
		return r.only(func(root string) string {
			for _, dir := range [...]string{root, path.Join(root, "src")} {
				if r.isFolder(path.Join(dir, top)) || extends && in(dir) != "" {
					return in(dir)
				}
			}
			return ""
		})
	})
}

func (r *Resolver) pythonFile(stem string) string { return r.file(stem, ".py", "/__init__.py") }

// isPythonStandard knows the commonest modules, and those that a node might be named as.
func isPythonStandard(name string) bool {
	return spell.Among(" __future__ abc argparse asyncio base64 calendar collections contextlib copy csv dataclasses datetime decimal email enum"+
		" functools hashlib html http io itertools json locale logging math numbers operator os pathlib platform profile queue random re"+
		" secrets select signal socket ssl statistics string subprocess sys tempfile threading time token types typing unittest urllib uuid"+
		" warnings xml ", name)
}

// ruby looks in the importer's own lib, and then in those of other nodes.
func (r *Resolver) ruby(file, module string) string {
	if strings.HasPrefix(module, ".") {
		return r.file(path.Join(path.Dir(file), module), ".rb", "")
	}
	return cmp.Or(r.nearest(path.Dir(file), "lib/"+module, ".rb"), r.only(func(root string) string {
		if !strings.Contains(module, "/") && path.Base(root) != module {
			return "" // more likely a gem, which the node merely wraps
		}
		return r.file(path.Join(root, "lib", module), ".rb")
	}))
}
