package tree

import (
	"slices"
	"strings"
)

// A Flattener is a tree that can list all its files more cheaply than by a walk.
type Flattener interface {
	Files() ([]Entry, error)
}

// Files returns everything in a tree but folders, sorted by path. Callers must
// not change the result.
func Files(t Tree) ([]Entry, error) {
	if flattener, ok := t.(Flattener); ok {
		return flattener.Files()
	}
	return Walk(t, nil, "")
}

// Files implements [Flattener].
func (o *Overlay) Files() ([]Entry, error) {
	under, err := Files(o.under)
	if err != nil || len(o.edits) == 0 {
		return under, err
	}
	hidden := make([]bool, len(under))
	added := o.editsBelow("", func(from, to string) {
		for i := position(under, from); i < len(under) && under[i].Path < to; i++ {
			hidden[i] = true
		}
	})
	slices.SortFunc(added, ByPath)
	files := make([]Entry, 0, len(under)+len(added))
	for i, entry := range under {
		for len(added) > 0 && added[0].Path < entry.Path {
			files, added = append(files, added[0]), added[1:]
		}
		if !hidden[i] {
			files = append(files, entry)
		}
	}
	return append(files, added...), nil
}

// editsBelow returns the files that edits put under a folder, and tells hide
// each range of paths that they take the place of.
func (o *Overlay) editsBelow(dir string, hide func(from, to string)) (added []Entry) {
	for name, entry := range o.edits[dir] {
		hide(name, name+"\x00")
		if entry.Kind == Dir {
			added = append(added, o.editsBelow(name, hide)...)
			continue
		}
		if hide(name+"/", name+"0"); entry.Exists() { // '0' follows '/'
			added = append(added, entry)
		}
	}
	return added
}

func position(entries []Entry, name string) int {
	i, _ := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Path, name) })
	return i
}
