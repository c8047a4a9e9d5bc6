package index

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A File is the summary of the file at a path. It is safe for concurrent use.
type File struct {
	Path string
	// Fault is why the file cannot be read, or "". The summary is then empty.
	Fault string
	// Abridged marks a summary that has only what other files can refer to.
	Abridged bool
	*summary.File

	entry   tree.Entry
	words   []byte
	derived sync.Map
	// blob is the key of its records, and heldBy the ID of the last layer that was seen to have them.
	blob   Key
	heldBy atomic.Uint64
}

// Words decodes the file's words, which few readers need. An abridged file has none.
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

// An encodedFile is the records of a blob.
type encodedFile struct{ summary, words, abridged []byte }

func (v *View) blobKey(path string, entry tree.Entry) Key {
	return KeyOf(entry.ID, v.schema.Dialect(path))
}

// file returns the summary, whole or abridged, of an entry that is reached by a path.
func (v *View) file(path string, entry tree.Entry, kind recordKind) *File {
	cacheKey := KeyOf(entry.ID, path, entry.Path).as(kind)
	if file, ok := v.store.files.get(cacheKey); ok && file != nil && v.holdsFile(file) {
		return file
	}
	key := v.blobKey(path, entry)
	record := v.record(key, kind, path, entry)
	var stored storedFile
	if codec.Unmarshal(record, &stored) != nil {
		v.fail(ErrDamaged)
		return nil
	}
	if !stored.Understood {
		return nil
	}
	file := &File{Path: path, Fault: stored.Fault, Abridged: kind == abridgedRecord, File: &stored.Summary, entry: entry, blob: key}
	if !file.Abridged {
		file.words = v.record(key, wordsRecord, path, entry)
	}
	if !v.unreliable.Load() {
		v.store.files.put(cacheKey, file, len(record))
	}
	return file
}

func (v *View) holdsFile(file *File) bool {
	if file.heldBy.Load() != v.top.ID {
		if !v.holds(file.blob) {
			return false
		}
		file.heldBy.Store(v.top.ID)
	}
	return true
}

// holds reports whether a blob's summary need not be put in the layer that is being written.
func (v *View) holds(key Key) bool {
	if _, known := v.parsing.Load(key); known || v.draft == nil {
		return true
	}
	_, l := v.top.find(key.as(summaryRecord))
	return l != nil
}

func (l *layer) encoded(key Key) (file encodedFile, ok bool) {
	if file.summary, l = l.find(key.as(summaryRecord)); l != nil {
		file.words, file.abridged = l.get(key.as(wordsRecord)), l.get(key.as(abridgedRecord))
	}
	return file, l != nil
}

// record finds one of a blob's records, or else parses it once.
func (v *View) record(key Key, kind recordKind, path string, entry tree.Entry) []byte {
	if record, l := v.top.find(key.as(kind)); l != nil {
		return record
	}
	file := v.parseOnce(key, path, func() tree.Blob { return v.read([]tree.Entry{entry})[0] })
	switch kind {
	case wordsRecord:
		return file.words
	case abridgedRecord:
		return file.abridged
	}
	return file.summary
}

func (v *View) parseOnce(key Key, path string, content func() tree.Blob) encodedFile {
	parse, _ := v.parsing.LoadOrStore(key, sync.OnceValue(func() encodedFile {
		file, ok := v.donor.encoded(key)
		if !ok {
			file = v.parse(path, content())
		}
		if v.draft != nil {
			v.draft.records.put(key.as(wordsRecord), file.words)
			v.draft.records.put(key.as(abridgedRecord), file.abridged)
			v.draft.records.put(key.as(summaryRecord), file.summary)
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
	abridged := storedFile{Understood: stored.Understood, Fault: stored.Fault}
	if len(stored.Summary.Scopes) > 0 {
		abridged.Summary.Code = v.schema.Abridge(&stored.Summary.Code)
	}
	return encodedFile{codec.Marshal(&stored), codec.Marshal((*summary.WordList)(&stored.Summary.Words)), codec.Marshal(&abridged)}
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
const generationSize = 3 << 20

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
