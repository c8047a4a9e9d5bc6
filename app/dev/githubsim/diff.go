package githubsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// maxPatchBytes is the size past which GitHub silently leaves a patch out.
const maxPatchBytes = 500 << 10

// A fileDiff is one changed file as GitHub lists it.
type fileDiff struct {
	path, previous, status, blob string
	// patch is bare hunks. It is empty for a binary or large file.
	patch                string
	additions, deletions int
}

func changedPaths(before, after tree) []string {
	var paths []string
	for path, e := range after {
		if old := before[path]; old.id != e.id || old.mode != e.mode {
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

// diff lists what head changed since it left base. Only a file moved unchanged
// counts as renamed.
func (r *Repo) diff(base, head *commit) []fileDiff {
	from := mergeBase(base, head)
	key := [2]*commit{from, head}
	if files, known := r.diffs[key]; known {
		return files
	}
	var files []fileDiff
	for _, path := range changedPaths(from.tree, head.tree) {
		files = append(files, diffFile(path, from.tree[path], head.tree[path]))
	}
	r.diffs[key] = pairRenames(files)
	return r.diffs[key]
}

func diffFile(path string, before, after entry) fileDiff {
	f := fileDiff{path: path, status: fileStatus(before, after), blob: cmp.Or(after.id, before.id)}
	if strings.Contains(before.content+after.content, "\x00") || len(before.content)+len(after.content) > 2*maxPatchBytes {
		return f
	}
	unified := string(diff.Diff("a", []byte(before.content), "b", []byte(after.content)))
	if start := strings.Index(unified, "@@ "); start >= 0 {
		f.patch = strings.TrimSuffix(unified[start:], "\n")
	}
	f.additions, f.deletions = strings.Count(f.patch, "\n+"), strings.Count(f.patch, "\n-")
	if len(f.patch) > maxPatchBytes {
		f.patch = ""
	}
	return f
}

func fileStatus(before, after entry) string {
	switch {
	case before.id == "":
		return "added"
	case after.id == "":
		return "removed"
	}
	return "modified"
}

func pairRenames(files []fileDiff) []fileDiff {
	removed, moved := map[string]string{}, map[string]bool{}
	for _, f := range files {
		if f.status == "removed" {
			removed[f.blob] = f.path
		}
	}
	for i, f := range files {
		if from, found := removed[f.blob]; found && f.status == "added" {
			files[i] = fileDiff{path: f.path, previous: from, status: "renamed", blob: f.blob}
			moved[from] = true
			delete(removed, f.blob)
		}
	}
	return slices.DeleteFunc(files, func(f fileDiff) bool { return moved[f.path] })
}

// hunkHolding returns the header of the hunk that shows the lines from first
// to last, on the "LEFT" or "RIGHT" side.
func (f fileDiff) hunkHolding(side string, first, last int) (header string, found bool) {
	for line := range strings.Lines(f.patch) {
		var oldStart, oldCount, start, count int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldStart, &oldCount, &start, &count); err != nil {
			continue
		}
		if side == "LEFT" {
			start, count = oldStart, oldCount
		}
		if start <= first && first <= last && last < start+count {
			return strings.TrimSpace(line), true
		}
	}
	return "", false
}
