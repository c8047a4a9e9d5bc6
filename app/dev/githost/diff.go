package githost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// maxPatchBytes is the size past which no forge shows a patch.
const maxPatchBytes = 500 << 10

// A FileDiff is one changed file.
type FileDiff struct {
	// Previous is set for a file that was renamed.
	Path, Previous string
	// Status is "added", "removed", "modified" or "renamed".
	Status, Blob string
	// Patch is bare hunks. It is empty for a binary or large file.
	Patch                string
	Additions, Deletions int
}

// ChangedPaths lists, in order, the paths at which two trees differ.
func ChangedPaths(before, after Tree) []string {
	var paths []string
	for path, e := range after {
		if old := before[path]; old.ID != e.ID || old.Mode != e.Mode {
			paths = append(paths, path)
		}
	}
	for path := range before {
		if _, kept := after[path]; !kept {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Diff lists what head changed since it left base. Only a file moved unchanged
// counts as renamed.
func (repo *Repo[P]) Diff(base, head *Commit[P]) []FileDiff {
	from := base.MergeBase(head)
	key := [2]*Commit[P]{from, head}
	if files, known := repo.diffs[key]; known {
		return files
	}
	var files []FileDiff
	for _, path := range ChangedPaths(from.Tree, head.Tree) {
		files = append(files, diffFile(path, from.Tree[path], head.Tree[path]))
	}
	repo.diffs[key] = pairRenames(files)
	return repo.diffs[key]
}

func diffFile(path string, before, after Entry) FileDiff {
	f := FileDiff{Path: path, Status: FileStatus(before, after), Blob: cmp.Or(after.ID, before.ID)}
	if strings.Contains(before.Content+after.Content, "\x00") || len(before.Content)+len(after.Content) > 2*maxPatchBytes {
		return f
	}
	unified := string(diff.Diff("a", []byte(before.Content), "b", []byte(after.Content)))
	if start := strings.Index(unified, "@@ "); start >= 0 {
		f.Patch = strings.TrimSuffix(unified[start:], "\n")
	}
	f.Additions, f.Deletions = strings.Count(f.Patch, "\n+"), strings.Count(f.Patch, "\n-")
	if len(f.Patch) > maxPatchBytes {
		f.Patch = ""
	}
	return f
}

// FileStatus is the Status of a path whose entry changed.
func FileStatus(before, after Entry) string {
	switch {
	case before.ID == "":
		return "added"
	case after.ID == "":
		return "removed"
	}
	return "modified"
}

func pairRenames(files []FileDiff) []FileDiff {
	removed, moved := map[string]string{}, map[string]bool{}
	for _, f := range files {
		if f.Status == "removed" {
			removed[f.Blob] = f.Path
		}
	}
	for i, f := range files {
		if from, found := removed[f.Blob]; found && f.Status == "added" {
			files[i] = FileDiff{Path: f.Path, Previous: from, Status: "renamed", Blob: f.Blob}
			moved[from] = true
			delete(removed, f.Blob)
		}
	}
	return slices.DeleteFunc(files, func(f FileDiff) bool { return moved[f.Path] })
}

// A Line is one that a patch shows. Old is zero if it was added, and New if it was removed.
type Line struct {
	Old, New int
	// Hunk is the header of the hunk that holds it.
	Hunk string
}

// Lines lists the lines of the patch.
func (f FileDiff) Lines() (lines []Line) {
	var next Line
	for text := range strings.Lines(f.Patch) {
		switch text[0] {
		case '@':
			var oldCount, newCount int
			_, err := fmt.Sscanf(text, "@@ -%d,%d +%d,%d @@", &next.Old, &oldCount, &next.New, &newCount)
			must(err)
			next.Hunk = strings.TrimSpace(text)
		case '+':
			lines = append(lines, Line{New: next.New, Hunk: next.Hunk})
			next.New++
		case '-':
			lines = append(lines, Line{Old: next.Old, Hunk: next.Hunk})
			next.Old++
		case ' ':
			lines = append(lines, next)
			next.Old++
			next.New++
		}
	}
	return lines
}
