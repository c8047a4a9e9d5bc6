package git

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// Files implements [tree.Flattener].
func (t *storedTree) Files() ([]tree.Entry, error) { return t.files() }

// listAll takes a process of its own. Asking for each folder in turn costs ten times as much.
func (r *Repo) listAll(root string) ([]tree.Entry, error) {
	out, err := r.Run("ls-tree", "-r", "-z", "--full-tree", root)
	if err != nil {
		return nil, err
	}
	listing := string(out)
	files := make([]tree.Entry, 0, strings.Count(listing, "\x00"))
	for record := range strings.SplitSeq(listing, "\x00") {
		// A record is "MODE TYPE ID", a tab and the path.
		if object, name, ok := strings.Cut(record, "\t"); ok {
			mode, _, _ := strings.Cut(object, " ")
			files = append(files, tree.Entry{Path: name, Kind: kindOf(mode), ID: object[strings.LastIndexByte(object, ' ')+1:]})
		}
	}
	if !slices.IsSortedFunc(files, tree.ByPath) { // as in a tree that git did not write
		slices.SortFunc(files, tree.ByPath)
	}
	return files, nil
}
