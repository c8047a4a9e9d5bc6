package git

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// Tree returns a commit's files. They are read as they are asked for.
func (r *Repo) Tree(commit Commit) tree.Tree {
	if commit.ID == "" {
		return tree.Empty
	}
	return r.treeAt(commit.tree)
}

// Staged returns the files that a commit made now would hold.
func (r *Repo) Staged() (tree.Tree, error) {
	out, err := r.Run("write-tree")
	return r.treeAt(strings.TrimSpace(string(out))), err
}

func (r *Repo) treeAt(id string) tree.Tree {
	known, ok := r.trees.Load(id)
	if !ok {
		files := sync.OnceValues(func() ([]tree.Entry, error) { return r.listAll(id) })
		known, _ = r.trees.LoadOrStore(id, &storedTree{repo: r, root: id, files: files, lists: map[string][]tree.Entry{}})
	}
	return known.(*storedTree)
}

// A storedTree is a tree object and what lies under it.
type storedTree struct {
	repo  *Repo
	root  string
	files func() ([]tree.Entry, error)

	mu    sync.Mutex
	lists map[string][]tree.Entry
}

func (t *storedTree) List(dirs ...string) ([][]tree.Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.load(dirs); err != nil {
		return nil, err
	}
	lists := make([][]tree.Entry, len(dirs))
	for i, dir := range dirs {
		lists[i] = t.lists[dir]
	}
	return lists, nil
}

// load lists folders and those above them, in one round trip for each depth.
func (t *storedTree) load(dirs []string) error {
	var missing, parents []string
	for _, dir := range dirs {
		if _, listed := t.lists[dir]; listed {
			continue
		}
		if missing = append(missing, dir); dir != "" {
			parents = append(parents, tree.Parent(dir))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := t.load(slices.Compact(parents)); err != nil {
		return err
	}
	var folders []tree.Entry
	for _, dir := range missing {
		if entry := t.entry(dir); entry.Kind == tree.Dir {
			folders = append(folders, entry)
		} else {
			t.lists[dir] = nil
		}
	}
	lists, err := t.repo.listFolders(folders)
	for i, list := range lists {
		t.lists[folders[i].Path] = list
	}
	return err
}

// Fetch implements [tree.Fetcher]. A folder that cannot be read fails when it is listed.
func (t *storedTree) Fetch(folders []tree.Entry) {
	_, _ = t.repo.listFolders(slices.DeleteFunc(slices.Clone(folders), func(e tree.Entry) bool { return e.Kind != tree.Dir || e.ID == "" }))
}

func (t *storedTree) entry(dir string) tree.Entry {
	if dir == "" {
		return tree.Entry{Kind: tree.Dir, ID: t.root}
	}
	return tree.Find(t.lists[tree.Parent(dir)], dir)
}

func (t *storedTree) Read(entries ...tree.Entry) ([]tree.Blob, error) {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	found, err := t.repo.objects.get(ids)
	blobs := make([]tree.Blob, len(found))
	for i, blob := range found {
		switch {
		case blob.id == "":
			blobs[i].Err = errors.New("its content is missing from this clone")
		case blob.large:
			blobs[i].Err = tree.ErrTooLarge
		default:
			blobs[i].Data = blob.data
		}
	}
	return blobs, err
}

// listFolders returns the entries of tree objects, reading only those that no
// other commit has brought in at the same path.
func (r *Repo) listFolders(folders []tree.Entry) ([][]tree.Entry, error) {
	lists := make([][]tree.Entry, len(folders))
	var ids []string
	var unknown []int
	for i, folder := range folders {
		if list, known := r.folders.Load(folder); known {
			lists[i] = list.([]tree.Entry)
		} else {
			ids, unknown = append(ids, folder.ID), append(unknown, i)
		}
	}
	found, err := r.objects.get(ids)
	if err != nil {
		return nil, err
	}
	for j, i := range unknown {
		if lists[i], err = parseFolder(folders[i], found[j]); err != nil {
			return nil, err
		}
		r.folders.Store(folders[i], lists[i])
	}
	return lists, nil
}

// parseFolder reads a tree object: "MODE NAME", NUL and a binary id for each entry.
func parseFolder(folder tree.Entry, raw object) ([]tree.Entry, error) {
	if raw.id == "" || raw.large {
		return nil, fmt.Errorf("folder %q is missing from this clone, or too large", folder.Path)
	}
	prefix, idSize := folder.Path+"/", len(raw.id)/2
	if folder.Path == "" {
		prefix = ""
	}
	entries := make([]tree.Entry, 0, len(raw.data)/(idSize+16))
	for data := raw.data; len(data) > 0; {
		mode, rest, _ := bytes.Cut(data, []byte{' '})
		name, rest, _ := bytes.Cut(rest, []byte{0})
		if len(rest) < idSize || !plainName(name) {
			return nil, fmt.Errorf("folder %q is malformed", folder.Path)
		}
		entries = append(entries, tree.Entry{Path: prefix + string(name), Kind: kindOf(string(mode)), ID: hex.EncodeToString(rest[:idSize])})
		data = rest[idSize:]
	}
	slices.SortFunc(entries, tree.ByPath)
	return entries, nil
}

func plainName(name []byte) bool {
	return len(name) > 0 && string(name) != "." && string(name) != ".." && bytes.IndexByte(name, '/') < 0
}

func kindOf(mode string) tree.Kind {
	switch strings.TrimLeft(mode, "0") {
	case "":
		return tree.Absent
	case "40000":
		return tree.Dir
	case "120000":
		return tree.Symlink
	case "160000":
		return tree.Submodule
	}
	return tree.File
}
