package tree

import (
	"slices"
	"strings"
)

// A Change is one path at which two trees hold different files.
type Change struct {
	Path       string
	Base, Head Entry
}

// A Fetcher is a tree that shares its folders with others, so that one round trip can serve both.
type Fetcher interface {
	// Fetch is a hint that some entries are about to be listed, in one tree or another.
	Fetch(folders []Entry)
}

// Diff returns the files that differ, sorted by path. It never enters a folder
// that is the same on both sides, so its cost follows the change.
func Diff(base, head Tree) ([]Change, error) {
	var changes []Change
	var folders []Entry
	for dirs := []string{""}; len(dirs) > 0; {
		if fetcher, ok := base.(Fetcher); ok {
			fetcher.Fetch(folders)
		}
		before, err := base.List(dirs...)
		if err != nil {
			return nil, err
		}
		after, err := head.List(dirs...)
		if err != nil {
			return nil, err
		}
		dirs, folders = nil, nil
		for i := range before {
			for _, change := range Differing(before[i], after[i]) {
				if change.Base.Kind == Dir || change.Head.Kind == Dir {
					dirs, folders = append(dirs, change.Path), append(folders, change.Base, change.Head)
				}
				change.Base, change.Head = unlessDir(change.Base), unlessDir(change.Head)
				if !change.Base.Same(change.Head) {
					changes = append(changes, change)
				}
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// Differing pairs up two listings of a folder and drops what is the same.
func Differing(before, after []Entry) []Change {
	var changes []Change
	for len(before) > 0 || len(after) > 0 {
		var change Change
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].Path < after[0].Path:
			change, before = Change{Path: before[0].Path, Base: before[0]}, before[1:]
		case len(before) == 0 || after[0].Path < before[0].Path:
			change, after = Change{Path: after[0].Path, Head: after[0]}, after[1:]
		default:
			change = Change{Path: after[0].Path, Base: before[0], Head: after[0]}
			before, after = before[1:], after[1:]
		}
		if !change.Base.Same(change.Head) {
			changes = append(changes, change)
		}
	}
	return changes
}

func unlessDir(entry Entry) Entry {
	if entry.Kind == Dir {
		return Entry{}
	}
	return entry
}
