package tree

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// An Overlay is a tree with some files replaced or removed. Make its edits
// before it is shared: only reading is safe for concurrent use.
type Overlay struct {
	under Tree
	// edits holds, for each folder, the entries that take the place of under's.
	edits map[string]map[string]Entry
	// sources says which tree holds the content of each replaced file.
	sources map[string]Tree
}

// Over returns an overlay that so far equals a tree.
func Over(under Tree) *Overlay {
	return &Overlay{under: under, edits: map[string]map[string]Entry{}, sources: map[string]Tree{}}
}

// Of returns a tree that holds the given files.
func Of(files map[string]string) Tree {
	overlay := Over(Empty)
	for name, content := range files {
		overlay.Write(name, []byte(content))
	}
	return overlay
}

// MaxPath is Linux's limit on the length of a path.
const MaxPath = 4096

// CheckPath refuses a path that a repository cannot hold.
func CheckPath(name string) error {
	if len(name) > MaxPath || !fs.ValidPath(strings.ToValidUTF8(name, "_")) || name == "." || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%.200q is not a path inside the repository", name)
	}
	return nil
}

// Write gives a file new content.
func (o *Overlay) Write(name string, data []byte) {
	o.Take(content(data), Entry{Path: name, Kind: File})
}

// Link makes a path a symlink.
func (o *Overlay) Link(name string, target []byte) {
	o.Take(content(target), Entry{Path: name, Kind: Symlink})
}

// Withhold replaces a file with content that is unknown, for a reason.
func (o *Overlay) Withhold(name string, reason error) {
	o.Take(&literal{blob: Blob{Err: reason}}, Entry{Path: name, Kind: File})
}

// Put makes a path hold the file that another tree has there, or no file.
func (o *Overlay) Put(from Tree, name string, entry Entry) {
	if unlessDir(entry).Exists() {
		o.Take(from, entry)
	} else {
		o.Remove(name)
	}
}

// Take puts in an entry of another tree, without reading it.
func (o *Overlay) Take(from Tree, entry Entry) {
	o.sources[entry.Path] = from
	o.set(entry.Path, entry)
	for dir := Parent(entry.Path); dir != ""; dir = Parent(dir) {
		o.set(dir, Entry{Path: dir, Kind: Dir})
	}
}

// Remove takes a file out.
func (o *Overlay) Remove(name string) {
	if o.edits[Parent(name)][name].Kind != Dir {
		o.set(name, Entry{})
	}
	// A file that has replaced one of the folders above stays.
	for dir := Parent(name); dir != "" && !o.edits[Parent(dir)][dir].Exists(); dir = Parent(dir) {
		o.set(dir, Entry{Path: dir, Kind: Dir})
	}
}

func (o *Overlay) set(name string, entry Entry) {
	dir := Parent(name)
	if o.edits[dir] == nil {
		o.edits[dir] = map[string]Entry{}
	}
	o.edits[dir][name] = entry
}

// Edited returns the paths of the files that were replaced or removed, sorted.
func (o *Overlay) Edited() []string {
	var names []string
	for _, edits := range o.edits {
		for name, entry := range edits {
			if entry.Kind != Dir {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Stat implements [Statter].
func (o *Overlay) Stat(name string) (Entry, error) {
	if entry, edited := o.edits[Parent(name)][name]; edited {
		return entry, nil
	}
	return Stat(o.under, name)
}

// List implements [Tree].
func (o *Overlay) List(dirs ...string) ([][]Entry, error) {
	lists, err := o.under.List(dirs...)
	if err != nil {
		return nil, err
	}
	lists = slices.Clone(lists)
	for i, dir := range dirs {
		if edits := o.edits[dir]; edits != nil {
			lists[i] = edited(lists[i], edits)
		}
	}
	return lists, nil
}

func edited(list []Entry, edits map[string]Entry) []Entry {
	kept := slices.DeleteFunc(slices.Clone(list), func(entry Entry) bool {
		_, replaced := edits[entry.Path]
		return replaced
	})
	kept = slices.AppendSeq(kept, maps.Values(edits))
	kept = slices.DeleteFunc(kept, func(entry Entry) bool { return !entry.Exists() })
	slices.SortFunc(kept, ByPath)
	return kept
}

// Read implements [Tree], with one batch for each tree that holds content.
func (o *Overlay) Read(entries ...Entry) ([]Blob, error) {
	batches := map[Tree][]int{}
	for i, entry := range entries {
		source, replaced := o.sources[entry.Path]
		if !replaced {
			source = o.under
		}
		batches[source] = append(batches[source], i)
	}
	blobs := make([]Blob, len(entries))
	for source, indexes := range batches {
		batch := make([]Entry, len(indexes))
		for j, i := range indexes {
			batch[j] = entries[i]
		}
		read, err := source.Read(batch...)
		if err != nil {
			return nil, err
		}
		for j, i := range indexes {
			blobs[i] = read[j]
		}
	}
	return blobs, nil
}

// literal is the source of one file that was written in memory.
type literal struct {
	empty
	blob Blob
}

func content(data []byte) Tree {
	if len(data) > MaxBlob {
		return &literal{blob: Blob{Err: ErrTooLarge}}
	}
	return &literal{blob: Blob{Data: data}}
}

func (l *literal) Read(entries ...Entry) ([]Blob, error) {
	return slices.Repeat([]Blob{l.blob}, len(entries)), nil
}
