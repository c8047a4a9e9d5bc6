package hook

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// located returns the request with every path as the disk would take it.
func (r request) located() request {
	var roots []string
	for _, root := range r.roots {
		if root = realPath("", root, true); !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	var edits []edit
	for _, e := range r.edits {
		edits = append(edits, e.locate(roots[0])...)
	}
	r.roots, r.edits = roots, edits
	return r
}

// locate finds where the write would really land. Deleting a folder is deleting each file in it.
func (e edit) locate(dir string) (located []edit) {
	e.path = realPath(dir, e.path, !e.deletes)
	if e.from != "" {
		e.from = realPath(dir, e.from, true)
	}
	if !e.deletes {
		return []edit{e}
	}
	_ = filepath.WalkDir(e.path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			located = append(located, edit{path: name, deletes: true})
		}
		return nil
	})
	return located
}

// realPath follows the symlinks in a path that need not exist yet. The last
// name is followed only if through is set: deleting a link spares its target.
func realPath(dir, name string, through bool) string {
	for range tree.MaxLinks {
		name = absolute(dir, name)
		dir = realFolder(filepath.Dir(name))
		name = filepath.Join(dir, filepath.Base(name))
		target, err := os.Readlink(name)
		if err != nil || !through {
			break
		}
		name = target
	}
	return name
}

func realFolder(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil || dir == filepath.Dir(dir) {
		return cmp.Or(resolved, dir)
	}
	return filepath.Join(realFolder(filepath.Dir(dir)), filepath.Base(dir))
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func relative(root, name string) string {
	return filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(name, root), string(filepath.Separator)))
}
