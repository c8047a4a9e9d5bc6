package index

import (
	"errors"
	"sync"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A File is the summary of the file at a path. It is safe for concurrent use.
type File struct {
	Path string
	// Fault is why the file cannot be read, or "". The summary is then empty.
	Fault string
	*summary.File

	entry   tree.Entry
	words   []byte
	derived sync.Map
}

// Words decodes the file's words, which few readers need.
func (f *File) Words() (words summary.WordList) {
	_ = codec.Unmarshal(f.words, &words) // the checksum of its block has vouched for it
	return words
}

// WithWords returns the summary with its words in place.
func (f *File) WithWords() *summary.File {
	whole := *f.File
	whole.Words = f.Words()
	return &whole
}

// A Derivation is something worked out from one file alone, such as a table of
// its names, which is kept for as long as the file is.
type Derivation[T any] struct{ Compute func(*File) T }

// Of returns what is derived from a file.
func (d *Derivation[T]) Of(f *File) T {
	known, ok := f.derived.Load(d)
	if !ok {
		known, _ = f.derived.LoadOrStore(d, d.Compute(f))
	}
	return known.(T)
}

// A storedFile is a summary's record.
type storedFile struct {
	// Understood is false for a file that is neither source nor config.
	Understood bool
	Fault      string
	Summary    summary.File
}

// An encodedFile is the two records of a blob.
type encodedFile struct{ summary, words []byte }

func (v *View) blobKey(path string, entry tree.Entry) Key {
	return KeyOf(entry.ID, v.schema.Dialect(path))
}

// file returns the summary of an entry that is reached by a path.
func (v *View) file(path string, entry tree.Entry) *File {
	key := v.blobKey(path, entry)
	cacheKey := key.And(path).And(entry.Path)
	if file, ok := v.store.files.get(cacheKey); ok && v.holds(key) {
		return file
	}
	encoded := v.encoded(key, path, entry)
	var stored storedFile
	if codec.Unmarshal(encoded.summary, &stored) != nil {
		v.fail(ErrDamaged)
		return nil
	}
	var file *File
	if stored.Understood {
		file = &File{Path: path, Fault: stored.Fault, File: &stored.Summary, entry: entry, words: encoded.words}
	}
	if !v.unreliable.Load() {
		v.store.files.put(cacheKey, file, len(encoded.summary))
	}
	return file
}

// holds reports whether a blob's summary need not be put in the layer that is being written.
func (v *View) holds(key Key) bool {
	if _, known := v.parsing.Load(key); known || v.answers == nil {
		return true
	}
	_, l := v.top.find(key.as(summaryRecord))
	return l != nil
}

func (l *layer) encoded(key Key) (file encodedFile, ok bool) {
	if file.summary, l = l.find(key.as(summaryRecord)); l != nil {
		file.words = l.get(key.as(wordsRecord))
	}
	return file, l != nil
}

// encoded finds a blob's records, or else parses it once.
func (v *View) encoded(key Key, path string, entry tree.Entry) encodedFile {
	if file, ok := v.top.encoded(key); ok {
		return file
	}
	return v.parseOnce(key, path, func() tree.Blob { return v.read([]tree.Entry{entry})[0] })
}

func (v *View) parseOnce(key Key, path string, content func() tree.Blob) encodedFile {
	parse, _ := v.parsing.LoadOrStore(key, sync.OnceValue(func() encodedFile {
		file, ok := v.donor.encoded(key)
		if !ok {
			file = v.parse(path, content())
		}
		if v.answers != nil {
			v.answers.records.put(key.as(wordsRecord), file.words)
			v.answers.records.put(key.as(summaryRecord), file.summary)
		}
		return file
	}))
	return parse.(func() encodedFile)()
}

func (v *View) parse(path string, blob tree.Blob) encodedFile {
	parsed, err := (*summary.File)(nil), blob.Err
	if err == nil {
		parsed, err = v.schema.Summarize(v.ctx, path, tree.Text(blob.Data))
	}
	stored := storedFile{Understood: parsed != nil || err != nil}
	if _, mayPass := errors.AsType[Transient](err); mayPass || v.ctx.Err() != nil {
		v.unreliable.Store(true)
	}
	if err != nil {
		stored.Fault = err.Error()
	} else if parsed != nil {
		stored.Summary = *parsed
	}
	return encodedFile{codec.Marshal(&stored), codec.Marshal((*summary.WordList)(&stored.Summary.Words))}
}

// A fileCache keeps decoded files in two generations. When the young one is full
// the old one is dropped, so what is in use stays and the size is bounded.
type fileCache struct {
	mu         sync.Mutex
	young, old map[Key]cachedFile
	size       int
}

type cachedFile struct {
	file *File
	size int
}

// generationSize is in encoded bytes. Decoded, a summary takes about ten times that.
const generationSize = 6 << 20

func (c *fileCache) get(key Key) (*File, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known, ok := c.young[key]
	if !ok {
		if known, ok = c.old[key]; ok {
			c.add(key, known)
		}
	}
	return known.file, ok
}

func (c *fileCache) put(key Key, file *File, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, cachedFile{file, size})
}

func (c *fileCache) add(key Key, file cachedFile) {
	if c.size += file.size; c.young == nil || c.size > generationSize {
		c.old, c.young, c.size = c.young, map[Key]cachedFile{}, file.size
	}
	c.young[key] = file
}
