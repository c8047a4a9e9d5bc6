package git

import (
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// WorkTree returns the files as they are on disk, with untracked ones and
// without those that git ignores.
//
// Asking git what differs costs a look at every file, so that waits until a
// folder is listed. Single files come straight from the disk.
func (r *Repo) WorkTree() tree.Tree {
	return &workTree{Folder: tree.Folder(r.Dir), scan: sync.OnceValues(r.scan)}
}

type workTree struct {
	tree.Folder
	scan func() (tree.Tree, error)
}

func (w *workTree) List(dirs ...string) ([][]tree.Entry, error) {
	scanned, err := w.scan()
	if err != nil {
		return nil, err
	}
	return scanned.List(dirs...)
}

// Files implements [tree.Flattener].
func (w *workTree) Files() ([]tree.Entry, error) {
	scanned, err := w.scan()
	if err != nil {
		return nil, err
	}
	return tree.Files(scanned)
}

// Read takes from git what is committed: a sparse checkout has no such file.
func (w *workTree) Read(entries ...tree.Entry) ([]tree.Blob, error) {
	for _, entry := range entries {
		if entry.ID != "" {
			scanned, err := w.scan()
			if err != nil {
				return nil, err
			}
			return scanned.Read(entries...)
		}
	}
	return w.Folder.Read(entries...)
}

// scan lays what git status reports over the commit that is checked out.
func (r *Repo) scan() (tree.Tree, error) {
	head, err := r.Head()
	if err != nil {
		return nil, err
	}
	differing, err := r.differing()
	if err != nil {
		return nil, err
	}
	disk, files := tree.Folder(r.Dir), tree.Over(r.Tree(head))
	for _, name := range differing {
		entry, err := disk.Stat(name)
		if err != nil {
			return nil, err
		}
		if entry.Kind == tree.Dir {
			// Git names a folder only for a repository inside this one, or a file that was there.
			if entry, err = nestedRepository(disk, name); err != nil {
				return nil, err
			}
		}
		files.Put(disk, name, entry)
	}
	return files, nil
}

func nestedRepository(disk tree.Folder, dir string) (tree.Entry, error) {
	marker, err := disk.Stat(dir + "/.git")
	if !marker.Exists() {
		return tree.Entry{}, err
	}
	return tree.Entry{Path: dir, Kind: tree.Submodule}, nil
}

// Ignored returns those of the paths that git ignores.
func (r *Repo) Ignored(paths []string) []string {
	cmd := r.command("check-ignore", "-z", "--stdin")
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	out, _ := cmd.Output() // it fails when there is none
	return records(out)
}
