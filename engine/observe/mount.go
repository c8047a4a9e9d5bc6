package observe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/inventory"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// mounts are other repositories, by the folder under which each appears.
type mounts map[string]opened

// mounts opens the repositories that hold deployments, and notes those that cannot be.
func (o *outside) mounts(repos []string, own string) mounts {
	all := mounts{}
	for _, repo := range repos {
		if strings.EqualFold(repo, own) {
			continue
		}
		if _, err := o.open(repo); err != nil {
			o.unavailable[repo] = fmt.Errorf("it holds deployments, and cannot be opened: %w", err)
		} else {
			all[inventory.MountOf(repo)] = o.opened[repo]
		}
	}
	return all
}

// over returns a tree with the mounts in it.
func (m mounts) over(files tree.Tree) tree.Tree {
	if len(m) == 0 {
		return files
	}
	return mounted{files, m}
}

type mounted struct {
	own tree.Tree
	mounts
}

// place returns the tree that holds a path, and the path in it.
func (m mounted) place(name string) (files tree.Tree, inside string) {
	repo, inside := inventory.Unmount(name)
	if repo == "" {
		return m.own, name
	}
	if other, ok := m.mounts[inventory.MountOf(repo)]; ok {
		return other.files, inside
	}
	return tree.Empty, inside
}

// List implements [tree.Tree].
func (m mounted) List(dirs ...string) ([][]tree.Entry, error) {
	lists := make([][]tree.Entry, len(dirs))
	for i, dir := range dirs {
		if dir == inventory.Mount {
			lists[i] = m.folders()
			continue
		}
		files, inside := m.place(dir)
		found, err := files.List(inside)
		if err != nil {
			return nil, err
		}
		for _, entry := range found[0] {
			if inside != dir {
				entry.Path = strings.TrimSuffix(strings.TrimSuffix(dir, inside), "/") + "/" + entry.Path
			}
			lists[i] = append(lists[i], entry)
		}
		if dir == "" {
			lists[i] = slices.SortedFunc(slices.Values(append(lists[i], tree.Entry{Path: inventory.Mount, Kind: tree.Dir})), tree.ByPath)
		}
	}
	return lists, nil
}

func (m mounted) folders() (entries []tree.Entry) {
	for _, folder := range slices.Sorted(maps.Keys(m.mounts)) {
		entries = append(entries, tree.Entry{Path: folder, Kind: tree.Dir})
	}
	return entries
}

// Read implements [tree.Tree].
func (m mounted) Read(entries ...tree.Entry) (blobs []tree.Blob, err error) {
	for len(entries) > 0 {
		files, _ := m.place(entries[0].Path)
		var batch []tree.Entry
		for _, entry := range entries {
			var holder tree.Tree
			if holder, entry.Path = m.place(entry.Path); holder != files {
				break
			}
			batch = append(batch, entry)
		}
		read, err := files.Read(batch...)
		if err != nil {
			return nil, err
		}
		blobs, entries = append(blobs, read...), entries[len(batch):]
	}
	return blobs, nil
}
