package index

import (
	"io/fs"
	"slices"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Reader is how one answer sees a tree. It belongs to one goroutine.
//
// Its methods return nothing where the tree or the index fails; [View.Err] then says so.
type Reader struct {
	view  *View
	rank  int
	reads []Key
}

// Depend records that the answer depends on a key, such as a versioned label.
func (r *Reader) Depend(key Key) {
	if len(r.reads) == cap(r.reads) && len(r.reads) > 1024 {
		r.reads = slices.Grow(r.distinctReads(), len(r.reads))
	}
	r.reads = append(r.reads, key)
}

func (r *Reader) distinctReads() []Key {
	slices.Sort(r.reads)
	r.reads = slices.Compact(r.reads)
	return r.reads
}

// Fork returns a reader of the same view that has read nothing yet.
func (r *Reader) Fork() *Reader { return &Reader{view: r.view, rank: r.rank} }

// List returns a folder's entries, sorted by path. The root is "". Their ids
// are no part of what is read.
func (r *Reader) List(dir string) []tree.Entry {
	r.Depend(listingKey(dir))
	return r.view.top.list(dir)
}

// Stat returns what kind of thing is at a path. It follows no symlink.
func (r *Reader) Stat(path string) tree.Kind {
	r.Depend(presenceKey(path))
	return r.view.top.entry(path).Kind
}

// Resolve follows every symlink on a path. The entry does not exist if the path
// leads nowhere, or out of the tree; in the second case the error says so.
func (r *Reader) Resolve(path string) (tree.Entry, error) {
	if !fs.ValidPath(path) || path == "." {
		return tree.Entry{}, nil
	}
	r.Depend(presenceKey(path))
	entry := r.view.top.entry(path)
	if isLinked := entry.Kind == tree.Symlink || !entry.Exists() && r.isBehindLink(path); !isLinked {
		return entry, nil
	}
	entry, _, err := tree.Resolve(recorded{r}, path)
	if !entry.Exists() {
		return tree.Entry{}, err
	}
	return entry, err
}

// isBehindLink reports whether the nearest thing above an absent path is a symlink.
func (r *Reader) isBehindLink(path string) bool {
	for dir := tree.Parent(path); dir != ""; dir = tree.Parent(dir) {
		if kind := r.Stat(dir); kind != tree.Absent {
			return kind == tree.Symlink
		}
	}
	return false
}

// recorded is a reader as a tree.
type recorded struct{ *Reader }

func (t recorded) Stat(path string) (tree.Entry, error) {
	t.Depend(presenceKey(path))
	return t.view.top.entry(path), nil
}

func (t recorded) List(dirs ...string) ([][]tree.Entry, error) {
	lists := make([][]tree.Entry, len(dirs))
	for i, dir := range dirs {
		lists[i] = t.Reader.List(dir)
	}
	return lists, nil
}

func (t recorded) Read(entries ...tree.Entry) ([]tree.Blob, error) {
	for _, entry := range entries {
		t.Depend(contentKey(entry.Path))
	}
	return t.view.read(entries), nil
}

// Text returns a file's content as UTF-8, or nil if it is absent or cannot be read.
func (r *Reader) Text(path string) []byte {
	entry, _ := r.Resolve(path)
	if entry.Kind != tree.File {
		return nil
	}
	r.Depend(contentKey(entry.Path))
	return tree.Text(r.view.read([]tree.Entry{entry})[0].Data)
}

// File returns a file's summary. It is nil for a file that is absent, or that is
// neither source nor config.
func (r *Reader) File(path string) *File {
	file := r.Peek(path)
	r.Open(path, file)
	return file
}

// Open records that all of a file is read, which [Reader.Peek] returned for a path.
func (r *Reader) Open(path string, file *File) {
	if r.Depend(contentKey(path)); file != nil && file.entry.Path != path {
		r.Depend(contentKey(file.entry.Path))
	}
}

// Peek is File without the dependency on the file's content. The caller must
// depend on a versioned label for each part of the file that it looks at.
func (r *Reader) Peek(path string) *File { return r.peek(path, summaryRecord) }

// PeekAbridged is Peek for the part of a summary that other files can refer to,
// which is much cheaper to decode.
func (r *Reader) PeekAbridged(path string) *File { return r.peek(path, abridgedRecord) }

func (r *Reader) peek(path string, kind recordKind) *File {
	entry, _ := r.Resolve(path)
	if entry.Kind != tree.File {
		return nil
	}
	return r.view.file(path, entry, kind)
}

// Prepare is a hint that the summaries of some files are about to be read.
func (r *Reader) Prepare(paths []string) { r.view.parseAll(paths, OnDemand) }

// Fetch is a hint that the texts of some files are about to be read.
func (r *Reader) Fetch(paths []string) {
	var entries []tree.Entry
	for _, path := range paths {
		if entry := r.view.top.entry(path); entry.Kind == tree.File {
			entries = append(entries, entry)
		}
	}
	r.view.read(entries)
}
