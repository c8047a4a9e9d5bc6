// Package tree is the engine's view of a repository: a [Tree] lists and reads
// blobs, and trees are compared, overlaid, patched and merged in memory.
package tree

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
)

// MaxBlob is the size of the largest file that a tree hands out.
const MaxBlob = 16 << 20

// ErrTooLarge is the fault of a blob past [MaxBlob].
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxBlob>>20)

// A Tree is a set of files that does not change. It is safe for concurrent use.
//
// Both methods take batches, because a round trip to git costs more than most
// objects do. Their error means that the tree itself failed.
type Tree interface {
	// List returns each folder's entries, sorted by path. The root is "". A
	// folder that is absent has no entries. Callers must not change the result.
	List(dirs ...string) ([][]Entry, error)
	// Read returns the content of files and the target of symlinks.
	Read(entries ...Entry) ([]Blob, error)
}

// An Entry is one name in a tree. The zero Entry stands for no file.
type Entry struct {
	// Path is slash-separated and relative to the root.
	Path string
	Kind Kind
	// ID is git's object id. It is empty for content that git does not hold,
	// which then differs from everything until it is read.
	ID string
}

// A Kind is what an entry is.
type Kind uint8

// The kinds of entry.
const (
	Absent Kind = iota
	File
	Symlink
	Submodule
	Dir
)

// A Blob is a file's content, or the reason that this one file has none.
type Blob struct {
	Data []byte
	Err  error
}

// Exists reports whether the entry names anything.
func (e Entry) Exists() bool { return e.Kind != Absent }

// Same reports whether two entries are known to hold the same thing.
func (e Entry) Same(other Entry) bool {
	return e.Kind == other.Kind && e.ID == other.ID && (e.ID != "" || !e.Exists())
}

// Empty is the tree with no files.
var Empty Tree = empty{}

type empty struct{}

func (empty) List(dirs ...string) ([][]Entry, error) { return make([][]Entry, len(dirs)), nil }
func (empty) Read(entries ...Entry) ([]Blob, error)  { return make([]Blob, len(entries)), nil }

// A Statter is a tree that can look up one path more cheaply than it lists a folder.
type Statter interface {
	Stat(path string) (Entry, error)
}

// Stat returns the entry at a path, or the zero Entry.
func Stat(t Tree, name string) (Entry, error) {
	if statter, ok := t.(Statter); ok {
		return statter.Stat(name)
	}
	lists, err := t.List(Parent(name))
	if err != nil {
		return Entry{}, err
	}
	return Find(lists[0], name), nil
}

// Find returns the entry of a sorted list that has a path, or the zero Entry.
func Find(entries []Entry, name string) Entry {
	i, found := slices.BinarySearchFunc(entries, Entry{Path: name}, ByPath)
	if !found {
		return Entry{}
	}
	return entries[i]
}

// ByPath orders entries.
func ByPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }

// Parent returns the folder that holds a path, which is "" at the root.
func Parent(name string) string {
	dir, _ := path.Split(name)
	return strings.TrimSuffix(dir, "/")
}

// ReadOne returns the content of a single entry.
func ReadOne(t Tree, entry Entry) ([]byte, error) {
	blobs, err := t.Read(entry)
	if err != nil {
		return nil, err
	}
	return blobs[0].Data, blobs[0].Err
}

// Walk returns everything but folders under roots, sorted by path. It enters a
// folder below them only if enter is nil or says so.
func Walk(t Tree, enter func(dir string) bool, roots ...string) ([]Entry, error) {
	var files []Entry
	for dirs := roots; len(dirs) > 0; {
		lists, err := t.List(dirs...)
		if err != nil {
			return nil, err
		}
		dirs = nil
		for _, list := range lists {
			for _, entry := range list {
				if entry.Kind != Dir {
					files = append(files, entry)
				} else if enter == nil || enter(entry.Path) {
					dirs = append(dirs, entry.Path)
				}
			}
		}
	}
	slices.SortFunc(files, ByPath)
	return slices.Compact(files), nil
}

// Upward yields a path and each folder above it, ending with ".".
func Upward(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := name; yield(at) && at != "." && at != "/"; {
			at = path.Dir(at)
		}
	}
}

// Below is the part of a sorted list of paths that lies in a folder other than the root.
func Below(sorted []string, folder string) []string {
	from, _ := slices.BinarySearch(sorted, folder+"/")
	to, _ := slices.BinarySearch(sorted, folder+string('/'+1))
	return sorted[from:to]
}
