package tree

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Mount returns a tree that has the files of own, and each of some other trees as a
// folder in dir. Dir is the root, "", or a folder at the top that own lacks.
func Mount(own Tree, dir string, others map[string]Tree) Tree {
	if len(others) == 0 {
		return own
	}
	return &mounted{own, dir, others}
}

type mounted struct {
	own    Tree
	dir    string
	others map[string]Tree
}

// place returns the tree that holds a path, the folder at which that is mounted, and the path in it.
func (m *mounted) place(name string) (holder Tree, folder, inside string) {
	rest, isBelow := name, true
	if m.dir != "" {
		rest, isBelow = strings.CutPrefix(name, m.dir+"/")
	}
	top, inside, _ := strings.Cut(rest, "/")
	if other := m.others[top]; isBelow && other != nil {
		return other, path.Join(m.dir, top), inside
	}
	return m.own, "", name
}

// List implements [Tree].
func (m *mounted) List(dirs ...string) ([][]Entry, error) {
	lists := make([][]Entry, len(dirs))
	for i, dir := range dirs {
		if dir == m.dir && dir != "" {
			lists[i] = m.folders()
			continue
		}
		holder, folder, inside := m.place(dir)
		found, err := holder.List(inside)
		if err != nil {
			return nil, err
		}
		if lists[i] = below(folder, found[0]); dir == "" {
			lists[i] = slices.SortedFunc(slices.Values(slices.Concat(lists[i], m.atRoot())), ByPath)
		}
	}
	return lists, nil
}

// atRoot are the folders that mounting adds to the root.
func (m *mounted) atRoot() []Entry {
	if m.dir == "" {
		return m.folders()
	}
	return []Entry{{Path: m.dir, Kind: Dir}}
}

func (m *mounted) folders() (entries []Entry) {
	for _, name := range slices.Sorted(maps.Keys(m.others)) {
		entries = append(entries, Entry{Path: path.Join(m.dir, name), Kind: Dir})
	}
	return entries
}

// below moves entries into a folder.
func below(folder string, entries []Entry) []Entry {
	if folder == "" {
		return entries
	}
	moved := slices.Clone(entries)
	for i := range moved {
		moved[i].Path = folder + "/" + moved[i].Path
	}
	return moved
}

// Files implements [Flattener].
func (m *mounted) Files() ([]Entry, error) {
	own, err := Files(m.own)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(own)
	for name, other := range m.others {
		files, err := Files(other)
		if err != nil {
			return nil, err
		}
		all = append(all, below(path.Join(m.dir, name), files)...)
	}
	slices.SortFunc(all, ByPath)
	return all, nil
}

// Read implements [Tree]. It hands each run of entries in one tree to that tree.
func (m *mounted) Read(entries ...Entry) (blobs []Blob, err error) {
	for len(entries) > 0 {
		holder, first, _ := m.place(entries[0].Path)
		var batch []Entry
		for _, entry := range entries {
			var folder string
			if _, folder, entry.Path = m.place(entry.Path); folder != first {
				break
			}
			batch = append(batch, entry)
		}
		read, err := holder.Read(batch...)
		if err != nil {
			return nil, err
		}
		blobs, entries = append(blobs, read...), entries[len(batch):]
	}
	return blobs, nil
}
